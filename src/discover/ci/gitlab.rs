//! GitLab CI.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::{CiJob, CiScript, System, Trigger, WorkflowCall, inherit, is_for_deployments};
use crate::base::budget::Budget;
use crate::base::error::InputError;
use crate::base::words::{lists, mentions};
use crate::discover::obstacle::{Obstacle, Os};
use crate::project::manifest::{first_present, yaml};

pub const SYSTEM: System = System {
    files: |root| {
        first_present(root, &[".gitlab-ci.yml"])
            .into_iter()
            .collect()
    },
    jobs,
    is_for_changes: |_| true,
};

const NOT_JOBS: &str =
    "default include stages variables workflow image services before_script after_script cache";

/// The most templates that one job's `extends` may lead through.
const MAX_TEMPLATES: usize = 32;

/// GitLab's limit for `!reference` tags that lead to further ones.
const MAX_REFERENCE_DEPTH: usize = 10;

fn jobs(root: &Path, pipeline: &Value, budget: &Budget) -> Result<Vec<CiJob>, InputError> {
    let mut entries = Map::new();
    for file in local_files(root, &pipeline["include"]) {
        let included = yaml::read(&file)?;
        if !inherit(budget, [&included]) {
            break;
        }
        entries.extend(included.as_object().cloned().unwrap_or_default());
    }
    entries.extend(pipeline.as_object().cloned().unwrap_or_default());
    let pipeline = Value::Object(entries);
    let own = yaml::entries(&pipeline)
        .filter(|(name, _)| !name.starts_with('.') && !lists(NOT_JOBS, name));
    let own = own.filter_map(|(name, definition)| job(root, &pipeline, name, definition, budget));
    let foreign = yaml::items(&pipeline["include"])
        .into_iter()
        .filter_map(|include| {
            let keys = ["template", "component", "remote", "file"];
            let name = keys
                .iter()
                .find_map(|key| yaml::items(&include[key]).first()?.as_str());
            name.or(include.as_str().filter(|it| it.contains("://")))
        });
    Ok(own
        .chain(foreign.map(|name| CiJob::from_elsewhere("include", name)))
        .collect())
}

fn job(
    root: &Path,
    pipeline: &Value,
    name: &str,
    definition: &Value,
    budget: &Budget,
) -> Option<CiJob> {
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
    let items = |value| resolved(pipeline, value, budget, 0);
    let parts = setting("before_script")
        .into_iter()
        .chain([setting("script").or(setting("trigger").and(Some(&Value::Null)))?]);
    let parts: Vec<&Value> = parts.flat_map(items).collect();
    let lines: Vec<&str> = parts.iter().filter_map(|part| part.as_str()).collect();
    let tables = levels
        .iter()
        .rev()
        .flat_map(|level| items(&level["variables"]));
    let variables = tables.flat_map(yaml::entries);
    let variables = variables.filter_map(|(name, value)| Some((name, *items(value).first()?)));
    let mentioned =
        |key, words| setting(key).is_some_and(|value| mentions(&value.to_string(), words));
    let has_secrets = setting("secrets").or(setting("id_tokens")).is_some();
    let script = CiScript {
        obstacle: (setting("tags").and_then(|tags| Os::named_in(&tags.to_string())?.obstacle()))
            .or(has_secrets.then_some(Obstacle::Secrets)),
        readings: vec![lines.join("\n")],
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
    // What refers to a file that is not in the repo cannot be read.
    let unread = parts.iter().filter_map(|part| part.get(0)?.as_str());
    let unread = unread.map(|template| CiScript {
        obstacle: Some(Obstacle::Action(template.to_owned())),
        ..CiScript::default()
    });
    let by_only = match setting("only") {
        Some(only) if only.is_object() && only.get("refs").is_none() => Trigger::PullRequest,
        Some(_) if mentioned("only", "merge branches pushes") => Trigger::PullRequest,
        Some(_) if mentioned("only", "main master develop") => Trigger::Push,
        Some(_) => Trigger::Occasion,
        None if mentioned("except", "merge") => Trigger::Push,
        None => Trigger::PullRequest,
    };
    let when = setting("when").unwrap_or(&Value::Null);
    let by_rules = setting("rules").map_or(of_when(when), |rules| {
        let each = items(rules).into_iter().map(|rule| of_rule(rule, when));
        each.min().unwrap_or_default()
    });
    Some(CiJob {
        name: name.to_owned(),
        trigger: by_only.max(by_rules),
        may_fail: mentioned("allow_failure", "true"),
        deploys: setting("environment").is_some_and(is_for_deployments),
        needs_services: setting("services").is_some(),
        calls: setting("trigger").map_or(Vec::new(), |trigger| child_pipelines(root, trigger)),
        steps: unread.chain([script]).collect(),
        ..CiJob::default()
    })
}

fn child_pipelines(root: &Path, trigger: &Value) -> Vec<WorkflowCall> {
    let call = |file| WorkflowCall {
        file,
        inputs: Default::default(),
    };
    local_files(root, &trigger["include"]).map(call).collect()
}

/// The repo's own files among those that `include` names.
fn local_files(root: &Path, include: &Value) -> impl Iterator<Item = PathBuf> {
    let paths =
        (yaml::items(include).into_iter()).filter_map(|it| it.get("local").unwrap_or(it).as_str());
    (paths.filter(|path| !path.contains("://"))).map(|path| root.join(path.trim_start_matches('/')))
}

/// The items of `value`, with what each `!reference` stands for in its place. One that leads nowhere stays a list.
fn resolved<'a>(
    pipeline: &'a Value,
    value: &'a Value,
    budget: &Budget,
    depth: usize,
) -> Vec<&'a Value> {
    let Value::Array(list) = value else {
        return yaml::items(value);
    };
    // The parser drops the tag, so a reference is known by the keys that it names.
    let target = (list.iter()).try_fold(pipeline, |level, key| level.get(key.as_str()?));
    let is_template = |name: &str| name.starts_with('.') && !name.contains(['/', ' ']);
    let names_template = list
        .first()
        .and_then(Value::as_str)
        .is_some_and(is_template);
    match target.filter(|_| list.len() > 1 || names_template) {
        Some(target) if depth < MAX_REFERENCE_DEPTH && inherit(budget, [target]) => {
            resolved(pipeline, target, budget, depth + 1)
        }
        Some(_) => Vec::new(),
        None if list.len() > 1 && names_template => vec![value],
        None => (list
            .iter()
            .flat_map(|item| resolved(pipeline, item, budget, depth)))
        .collect(),
    }
}

fn of_when(when: &Value) -> Trigger {
    match when.as_str() {
        Some("manual") => Trigger::OptIn,
        Some("never" | "on_failure") => Trigger::Occasion,
        _ => Trigger::PullRequest,
    }
}

/// When `rule` starts a job whose own setting is `when`.
fn of_rule(rule: &Value, when: &Value) -> Trigger {
    let of_alternative = |condition: &str| {
        let is_switch = |name: &str| !name.starts_with("CI_") && !name.starts_with("{CI_");
        match condition {
            _ if condition.contains("!=") => Trigger::PullRequest,
            _ if mentions(condition, "labels message title") && !condition.contains("!~") => {
                Trigger::OptIn
            }
            _ if mentions(condition, "merge") => Trigger::PullRequest,
            _ if mentions(condition, "tag schedule web") => Trigger::Occasion,
            _ if mentions(condition, "default main master") => Trigger::Push,
            _ if condition.split('$').skip(1).any(is_switch) => Trigger::OptIn,
            _ => Trigger::PullRequest,
        }
    };
    let alternatives = rule["if"].as_str().unwrap_or_default().split("||");
    let by_condition = alternatives.map(of_alternative).min().unwrap_or_default();
    by_condition.max(of_when(rule.get("when").unwrap_or(when)))
}
