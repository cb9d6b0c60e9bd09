//! CircleCI.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::{CiJob, CiScript, System, inherit};
use crate::base::budget::Budget;
use crate::base::error::InputError;
use crate::discover::obstacle::Os;
use crate::project::manifest::{UNKNOWN, first_present, yaml};

pub const SYSTEM: System = System {
    files: |root| {
        first_present(root, &[".circleci/config.yml", ".circleci/config.yaml"])
            .into_iter()
            .collect()
    },
    jobs,
    on_pull_request: |_| true,
};

fn jobs(_root: &Path, config: &Value, budget: &Budget) -> Result<Vec<CiJob>, InputError> {
    let gates = config.get("workflows").map(jobs_on_branches);
    let job = |(name, job): (&String, &Value)| {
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
            is_routine: true,
            is_gate: gates
                .as_ref()
                .is_none_or(|gates| gates.contains(name.as_str())),
            calls: None,
            needs_services: yaml::items(&job["docker"]).len() > 1,
            steps: steps
                .take_while(|step| inherit(budget, [*step, &job["environment"]]))
                .filter_map(|step| script(job, &step["run"]))
                .collect(),
        }
    };
    Ok(yaml::entries(&config["jobs"]).map(job).collect())
}

/// The jobs that a workflow starts for any branch, and not by the clock.
fn jobs_on_branches(workflows: &Value) -> BTreeSet<&str> {
    let is_for_any_branch = |job: &Value| {
        let branches = &job["filters"]["branches"];
        branches.get("only").is_none_or(|only| only == "/.*/") && branches["ignore"] != "/.*/"
    };
    yaml::entries(workflows)
        .filter(|(_, workflow)| workflow.get("triggers").is_none())
        .flat_map(|(_, workflow)| yaml::items(&workflow["jobs"]))
        .flat_map(|entry| {
            let configured = yaml::entries(entry).filter(|(_, job)| is_for_any_branch(job));
            configured
                .map(|(name, _)| name.as_str())
                .chain(entry.as_str())
        })
        .collect()
}

fn script(job: &Value, run: &Value) -> Option<CiScript> {
    let text = run.get("command").unwrap_or(run).as_str()?;
    let checkout = job["working_directory"].as_str().unwrap_or("~/project");
    let dir = run["working_directory"].as_str().unwrap_or(".");
    Some(CiScript {
        label: yaml::scalar(&run["name"]),
        written: Some(text.to_owned()),
        obstacle: job.get("macos").and(Os::Mac.obstacle()),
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
