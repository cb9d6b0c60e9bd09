//! CircleCI.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::{CiJob, CiScript, System, Trigger, inherit};
use crate::base::budget::Budget;
use crate::base::error::InputError;
use crate::discover::obstacle::{Obstacle, Os};
use crate::project::manifest::{UNKNOWN, first_present, yaml};

pub const SYSTEM: System = System {
    files: |root| {
        first_present(root, &[".circleci/config.yml", ".circleci/config.yaml"])
            .into_iter()
            .collect()
    },
    jobs,
    is_for_changes: |_| true,
};

fn jobs(_root: &Path, config: &Value, budget: &Budget) -> Result<Vec<CiJob>, InputError> {
    let uses = config.get("workflows").map(uses_in);
    let job = |(name, job): (&String, &Value)| {
        let (trigger, settings) = match &uses {
            Some(uses) => {
                (uses.get(name.as_str()).copied()).unwrap_or((Trigger::Occasion, &Value::Null))
            }
            None => (Trigger::PullRequest, &Value::Null),
        };
        // A step may name one of the file's own commands, which is steps again.
        let steps = yaml::items(&job["steps"]).into_iter().flat_map(|step| {
            let name = step
                .as_str()
                .or(yaml::entries(step).next().map(|(name, _)| name.as_str()))
                .unwrap_or_default();
            config["commands"]
                .get(name)
                .map_or(vec![step], |command| yaml::items(&command["steps"]))
        });
        CiJob {
            name: name.clone(),
            trigger,
            waits_for: (yaml::items(&settings["requires"]).into_iter())
                .filter_map(yaml::scalar)
                .collect(),
            needs_services: yaml::items(&job["docker"]).len() > 1,
            steps: steps
                .take_while(|step| inherit(budget, [*step, &job["environment"]]))
                .filter_map(|step| script(job, &step["run"], settings.get("context").is_some()))
                .collect(),
            ..CiJob::default()
        }
    };
    // An approval has no steps, but other jobs wait for it.
    let approvals = (uses.iter().flatten())
        .filter(|(_, (_, settings))| settings["type"] == "approval")
        .map(|(name, (trigger, _))| CiJob {
            name: (*name).to_owned(),
            trigger: *trigger,
            ..CiJob::default()
        });
    let of_orbs = (uses.iter().flatten())
        .filter(|(name, _)| name.contains('/'))
        .map(|(name, (trigger, _))| CiJob {
            trigger: *trigger,
            ..CiJob::from_elsewhere(name, name)
        });
    Ok(yaml::entries(&config["jobs"])
        .map(job)
        .chain(of_orbs)
        .chain(approvals)
        .collect())
}

/// For each job that a workflow starts, its most usual trigger and the settings that go with that.
fn uses_in(workflows: &Value) -> BTreeMap<&str, (Trigger, &Value)> {
    let mut uses = BTreeMap::new();
    for (_, workflow) in yaml::entries(workflows) {
        for entry in yaml::items(&workflow["jobs"]) {
            let configured = yaml::entries(entry).map(|(name, settings)| (name.as_str(), settings));
            for (name, settings) in configured.chain(entry.as_str().zip(Some(&Value::Null))) {
                let this = (trigger(workflow, settings), settings);
                let known = uses.entry(name).or_insert(this);
                *known = std::cmp::min_by_key(*known, this, |(trigger, _)| *trigger);
            }
        }
    }
    uses
}

fn trigger(workflow: &Value, settings: &Value) -> Trigger {
    let branches = &settings["filters"]["branches"];
    if workflow.get("triggers").is_some() || branches["ignore"] == "/.*/" {
        Trigger::Occasion
    } else if settings["type"] == "approval" {
        Trigger::OptIn
    } else if branches.get("only").is_some_and(|only| only != "/.*/") {
        Trigger::Push
    } else {
        Trigger::PullRequest
    }
}

/// A context is how CircleCI hands secrets to a job.
fn script(job: &Value, run: &Value, has_context: bool) -> Option<CiScript> {
    let text = run.get("command").unwrap_or(run).as_str()?;
    let checkout = job["working_directory"].as_str().unwrap_or("~/project");
    let dir = run["working_directory"].as_str().unwrap_or(".");
    let system = job.get("macos").and(Os::Mac.obstacle());
    Some(CiScript {
        label: yaml::scalar(&run["name"]),
        written: Some(text.to_owned()),
        only_inherits_secrets: has_context && system.is_none(),
        obstacle: system.or(has_context.then_some(Obstacle::Secrets)),
        readings: vec![without_parameters(text)],
        dir: dir
            .strip_prefix(checkout)
            .map_or(dir.to_owned(), |inside| format!(".{inside}")),
        env: [job, run]
            .into_iter()
            .flat_map(|level| yaml::scalars(&level["environment"]))
            .map(|(name, value)| (name, without_parameters(&value)))
            .collect(),
        ..CiScript::default()
    })
}

/// Marks each `<< parameters.x >>` as unknown.
fn without_parameters(text: &str) -> String {
    let mut pieces = text.split("<<");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| match piece.split_once(">>") {
        Some((parameter, rest)) if parameter.contains('.') && !parameter.contains('\n') => {
            text + UNKNOWN + rest
        }
        _ => text + "<<" + piece,
    })
}
