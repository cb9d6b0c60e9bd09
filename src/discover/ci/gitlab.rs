//! GitLab CI.

use std::path::Path;

use serde_json::{Map, Value};

use super::{CiJob, CiScript, System, inherit};
use crate::base::budget::Budget;
use crate::base::error::InputError;
use crate::base::words::{lists, mentions};
use crate::discover::obstacle::Os;
use crate::project::manifest::{first_present, yaml};

pub const SYSTEM: System = System {
    files: |root| {
        first_present(root, &[".gitlab-ci.yml"])
            .into_iter()
            .collect()
    },
    jobs,
    on_pull_request: |_| true,
};

const NOT_JOBS: &str =
    "default include stages variables workflow image services before_script after_script cache";

/// The most templates that one job's `extends` may lead through.
const MAX_TEMPLATES: usize = 32;

fn jobs(root: &Path, pipeline: &Value, budget: &Budget) -> Result<Vec<CiJob>, InputError> {
    let mut entries = Map::new();
    for include in yaml::items(&pipeline["include"]) {
        if let Some(path) = include
            .get("local")
            .unwrap_or(include)
            .as_str()
            .filter(|path| !path.contains("://"))
        {
            let included = yaml::read(&root.join(path.trim_start_matches('/')))?;
            if !inherit(budget, [&included]) {
                break;
            }
            entries.extend(included.as_object().cloned().unwrap_or_default());
        }
    }
    entries.extend(pipeline.as_object().cloned().unwrap_or_default());
    let pipeline = Value::Object(entries);
    let own = yaml::entries(&pipeline)
        .filter(|(name, _)| !name.starts_with('.') && !lists(NOT_JOBS, name));
    Ok(own
        .filter_map(|(name, definition)| job(&pipeline, name, definition, budget))
        .collect())
}

fn job(pipeline: &Value, name: &str, definition: &Value, budget: &Budget) -> Option<CiJob> {
    // The job, then what it extends, then the defaults: the first that has a key counts.
    let mut levels = vec![definition];
    for index in 0..MAX_TEMPLATES {
        let Some(level) = levels.get(index) else {
            break;
        };
        let templates = yaml::items(&level["extends"])
            .into_iter()
            .rev()
            .filter_map(|name| pipeline.get(name.as_str()?));
        levels.extend(templates.take_while(|template| inherit(budget, [*template])));
    }
    let globals = ["default", "variables", "before_script", "services"];
    inherit(budget, globals.map(|key| &pipeline[key])).then_some(())?;
    levels.extend([&pipeline["default"], pipeline]);
    let setting = |key: &str| levels.iter().find_map(|level| level.get(key));
    let lines = setting("before_script")
        .into_iter()
        .chain([setting("script")?])
        .flat_map(yaml::items)
        .filter_map(Value::as_str);
    let variables = levels
        .iter()
        .rev()
        .flat_map(|level| yaml::entries(&level["variables"]));
    let mentioned =
        |key, words| setting(key).is_some_and(|value| mentions(&value.to_string(), words));
    let script = CiScript {
        obstacle: setting("tags").and_then(|tags| Os::named_in(&tags.to_string())?.obstacle()),
        readings: vec![
            lines
                .collect::<Vec<_>>()
                .join("\n")
                .replace("${CI_PROJECT_DIR}", ".")
                .replace("$CI_PROJECT_DIR", "."),
        ],
        dir: ".".to_owned(),
        env: variables
            .filter_map(|(name, value)| {
                Some((
                    name.clone(),
                    yaml::scalar(value.get("value").unwrap_or(value))?,
                ))
            })
            .collect(),
        ..CiScript::default()
    };
    let only_elsewhere = setting("only").is_some() && !mentioned("only", "merge branches pushes");
    Some(CiJob {
        is_gate: !mentioned("when", "manual never")
            && !mentioned("allow_failure", "true")
            && !mentioned("except", "merge")
            && !only_elsewhere
            && setting("environment").is_none()
            && setting("rules").is_none_or(admit_merge_requests),
        calls: None,
        name: name.to_owned(),
        is_routine: !mentioned("when", "manual") && !mentioned("only", "tags schedules"),
        needs_services: setting("services").is_some(),
        steps: vec![script],
    })
}

/// Whether one of `rules` starts a job for more than tags, schedules or a named branch.
fn admit_merge_requests(rules: &Value) -> bool {
    yaml::items(rules).into_iter().any(|rule| {
        let condition = rule["if"].as_str().unwrap_or_default();
        let is_elsewhere = !condition.contains("!=")
            && mentions(condition, "tag schedule default main master web");
        !["never", "manual"].contains(&rule["when"].as_str().unwrap_or("always"))
            && (mentions(condition, "merge") || !is_elsewhere)
    })
}
