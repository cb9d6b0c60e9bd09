//! The checks of the jobs that run on pull requests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Check, Finder, Obstacle, judge, split};
use crate::base::error::InputError;
use crate::base::words::mentions;
use crate::base::{files, shell};
use crate::discover::Found;
use crate::discover::ci::{CiJob, CiScript, SYSTEMS, Trigger};
use crate::model::check_kind::CheckKind;
use crate::project::manifest::{UNKNOWN, yaml};
use crate::runners::{Step, StepKind, Via};

/// Words in the names of jobs and steps that ship something.
const SHIPPING: &str = "deploy deployment publish upload autofix";

/// Words in the names of actions that check something, beside those that name a kind.
const CHECKING_ACTIONS: &str = "check checks checker gosec cspell codespell typos zizmor analyze analysis audit review scan ci commit";

/// Words in the names of actions that only serve a job.
const SERVING_ACTIONS: &str = "checkout setup install toolchain cache upload download artifact login init autobuild reporter report results push auto";

/// Actions that wrap a command.
const WRAPPED: &[(&str, &str)] = &[
    ("golangci-lint-action", "golangci-lint run"),
    ("ruff-action", "ruff check"),
    ("psf/black", "black --check ."),
    ("crate-ci/typos", "typos"),
    ("cargo-deny-action", "cargo deny check"),
    ("staticcheck-action", "staticcheck ./..."),
    ("govulncheck-action", "govulncheck ./..."),
    ("actions-codespell", "codespell"),
    ("pre-commit/action", "pre-commit run --all-files"),
];

pub fn propose(finder: &mut Finder) -> Result<Vec<Check>, InputError> {
    let mut checks = Vec::new();
    for system in SYSTEMS {
        let mut pending: Vec<(PathBuf, bool)> = ((system.files)(finder.root).into_iter().rev())
            .map(|file| (file, false))
            .collect();
        let mut seen = BTreeSet::new();
        while let Some((file, is_called)) = pending.pop() {
            if seen.contains(&file) {
                continue;
            }
            let document = yaml::read(&file)?;
            if !is_called && !(system.is_for_changes)(&document) {
                continue;
            }
            seen.insert(file.clone());
            let jobs = system.read_jobs(finder.root, &file, &document)?;
            for job in jobs.iter().filter(|job| {
                job.trigger == Trigger::PullRequest
                    && !job.may_fail
                    && !job.deploys
                    && !ships(&job.name)
            }) {
                pending.extend(job.calls.iter().map(|call| (call.file.clone(), true)));
                for script in job
                    .steps
                    .iter()
                    .filter(|script| script.trigger == Trigger::PullRequest && !script.may_fail)
                {
                    checks.extend(of_step(finder, &file, job, script)?);
                }
            }
        }
    }
    Ok(checks)
}

fn ships(name: &str) -> bool {
    mentions(name, SHIPPING) && CheckKind::of_name(name).is_none()
}

fn of_step(
    finder: &mut Finder,
    file: &Path,
    job: &CiJob,
    script: &CiScript,
) -> Result<Vec<Check>, InputError> {
    let label = (script.label.as_ref().filter(|label| !label.contains("${{"))).unwrap_or(&job.name);
    let dir = files::normalize(&finder.root.join(&script.dir));
    if let Some(Obstacle::Action(action)) = &script.obstacle {
        return Ok(Vec::from_iter(of_action(action, label, &dir, file)));
    }
    if ships(label) || (mentions(label, "install setup") && CheckKind::of_name(label).is_none()) {
        return Ok(Vec::new());
    }
    // The matrix is resolved only where the step cannot do without it.
    let resolved: Vec<&String> = (script.readings.iter())
        .filter(|reading| !reading.contains(UNKNOWN))
        .collect();
    let readings = match script.readings.first() {
        Some(first) if resolved.first().is_none_or(|own| *own == first) => vec![first],
        _ => resolved,
    };
    let mut checks = Vec::new();
    for reading in readings {
        let tree = finder
            .follower
            .follow_from(file, &script.with_env(reading), &dir)?;
        finder.note_rewriters(&tree);
        let found = split::checks(&tree, label, file);
        if (found.iter()).any(|check| check.obstacle != Some(Obstacle::Unrecognized)) {
            checks.extend(found);
        } else if !mentions(label, judge::ASIDES) {
            checks.extend(by_label(&tree, script, label, file).map_or(found, |check| vec![check]));
        }
    }
    for check in &mut checks {
        let has_unknown = check.found.command.contains(UNKNOWN) || script.dir.contains(UNKNOWN);
        let is_rewrapped = shell::runs_strictly(&check.found.command) && script.obstacle.is_some();
        if has_unknown || is_rewrapped || matches!(script.obstacle, Some(Obstacle::Shell(_))) {
            check.found.command = script
                .written
                .clone()
                .unwrap_or(check.found.command.clone());
        }
        if script.dir.contains(UNKNOWN) {
            check.found.dir = finder.root.to_owned();
        }
        check.obstacle = (script.obstacle.clone())
            .or(has_unknown.then_some(Obstacle::Expression))
            .or((job.needs_services && check.kind.is_test()).then_some(Obstacle::Services))
            .or(check.obstacle.take());
    }
    Ok(checks)
}

/// A step that shows no check, but runs a program of the project's own or is named as one.
fn by_label(tree: &Step, script: &CiScript, label: &str, file: &Path) -> Option<Check> {
    let kind = CheckKind::of_name(label).filter(|_| !judge::says_it_changes(label));
    let is_named_tool =
        kind.is_some() && script.label.is_some() && tree.walk().any(judge::is_unknown_tool);
    if !judge::is_safe(tree) || !(is_named_tool || runs_own_program(tree)) {
        return None;
    }
    let mut check = split::whole(tree, kind.unwrap_or(CheckKind::Lint), label, file)?;
    if kind.is_none() && script.obstacle.is_none() {
        check.obstacle = Some(Obstacle::Unrecognized);
    }
    Some(check)
}

fn runs_own_program(tree: &Step) -> bool {
    let is_own = |step: &Step| {
        matches!(step.kind, StepKind::Wrapper(Via::ScriptFile, _))
            || crate::command::own_programs(step) > 0
    };
    tree.children().iter().any(is_own)
}

fn of_action(action: &str, label: &str, dir: &Path, file: &Path) -> Option<Check> {
    let name = action.split('@').next().unwrap_or(action);
    let command = WRAPPED
        .iter()
        .find(|(part, _)| name.contains(part))
        .map(|(_, command)| *command);
    let kind = CheckKind::of_name(name).or(CheckKind::of_name(label));
    let checks = kind.is_some() || mentions(name, CHECKING_ACTIONS);
    let serves = mentions(name, SERVING_ACTIONS)
        || mentions(name, SHIPPING)
        || mentions(name, "codecov coveralls");
    (command.is_some() || (checks && !serves)).then(|| Check {
        name: label.to_owned(),
        kind: kind.unwrap_or(CheckKind::Lint),
        found: Found::new(command.unwrap_or_default(), dir, file),
        obstacle: Some(Obstacle::Action(name.to_owned())),
    })
}
