//! The checks of the jobs that CI runs for a change.

use std::collections::BTreeSet;
use std::path::Path;

use super::order::EarlierSteps;
use super::{Check, Finder, Obstacle, actions, doubt, judge, purpose, split};
use crate::base::error::InputError;
use crate::base::words::{lists, mentions};
use crate::base::{files, shell};
use crate::discover::Found;
use crate::discover::ci::{CiJob, CiScript, SYSTEMS, System, Trigger, WorkflowCall};
use crate::model::check_kind::CheckKind;
use crate::project::manifest::{UNKNOWN, yaml};
use crate::runners::{NonTestCommand, Step, StepKind, Via};

/// Words in the names of files, jobs and steps that ship something.
const SHIPPING: &str = "deploy deployment publish release upload autofix pages";

/// The files of CI systems whose steps are not read.
const UNREAD: &[&str] = &[
    ".travis.yml",
    "Jenkinsfile",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    ".drone.yml",
    ".woodpecker.yml",
    ".woodpecker",
    ".buildkite",
    "appveyor.yml",
    ".cirrus.yml",
];

pub fn propose(finder: &mut Finder) -> Result<Vec<Check>, InputError> {
    let mut checks = Vec::new();
    for system in SYSTEMS {
        for file in (system.files)(finder.root) {
            let document = yaml::read(&file)?;
            if (system.is_for_changes)(&document) {
                let jobs = system.read_jobs(finder.root, &file, &document)?;
                let mut reader = FileReader {
                    finder,
                    system,
                    seen: BTreeSet::new(),
                };
                checks.extend(reader.of_jobs(&file, &jobs, None)?);
            }
        }
    }
    let unread = UNREAD.iter().filter(|name| finder.root.join(name).exists());
    checks.extend(unread.map(|name| {
        let found = Found::new("", finder.root, &finder.root.join(name));
        Check::new(name, CheckKind::Lint, found, Some(Obstacle::UnreadFile))
    }));
    Ok(checks)
}

/// Reads one CI file, and those that it calls.
struct FileReader<'a, 'f> {
    finder: &'a mut Finder<'f>,
    system: &'a System,
    seen: BTreeSet<WorkflowCall>,
}

impl FileReader<'_, '_> {
    /// `outer` is what holds back the job that calls `file`.
    fn of_jobs(
        &mut self,
        file: &Path,
        jobs: &[CiJob],
        outer: Option<&Obstacle>,
    ) -> Result<Vec<Check>, InputError> {
        // Where no job waits for a pull request, those for a push are the gate.
        let has_pull_requests = jobs.iter().any(|job| job.trigger == Trigger::PullRequest);
        let gate = if has_pull_requests {
            Trigger::PullRequest
        } else {
            Trigger::Push
        };
        let file_name = file.file_stem().unwrap_or_default().to_string_lossy();
        let mut checks = Vec::new();
        for job in jobs.iter().filter(|job| job.trigger < Trigger::Occasion) {
            let only_builds = !doubt::promises_a_check(&job.name)
                || CheckKind::of_name(&job.name) == Some(CheckKind::Build);
            let is_shipping = only_builds && (job.deploys || ships(&job.name) || ships(&file_name));
            let builds_to_ship =
                only_builds && (mentions(&job.name, SHIPPING) || mentions(&job.name, "push"));
            let is_shipping =
                is_shipping || (builds_to_ship && job.trigger != Trigger::PullRequest);
            let measures =
                only_builds && mentions(&format!("{file_name} {}", job.name), purpose::BENCHMARKS);
            let obstacle = (outer.cloned())
                .or(by_condition(job.trigger, job.may_fail, gate))
                .or(measures.then_some(Obstacle::Benchmark));
            let deployment = is_shipping.then_some(Obstacle::Deployment);
            for call in &job.calls {
                if self.seen.len() < MAX_CALLS && self.seen.insert(call.clone()) {
                    let called =
                        (self.system).read_jobs(self.finder.root, &call.file, &call.read()?)?;
                    let outer = obstacle.as_ref().or(deployment.as_ref());
                    checks.extend(self.of_jobs(&call.file, &called, outer)?);
                }
            }
            let mut earlier = EarlierSteps::default();
            for script in job
                .steps
                .iter()
                .filter(|script| script.trigger < Trigger::Occasion)
            {
                let obstacle =
                    (obstacle.clone()).or(by_condition(script.trigger, script.may_fail, gate));
                for mut check in of_step(self.finder, file, job, script, &mut earlier)? {
                    // What a deployment does beside its tests and plain checks is how it ships.
                    if is_shipping && !check.kind.is_test() && !self.is_plain(&check)? {
                        continue;
                    }
                    // Its tests may be aimed at what it has shipped, and its build is made for that.
                    let deployment = deployment
                        .clone()
                        .filter(|_| check.kind >= CheckKind::Build);
                    check.obstacle = obstacle.clone().or(deployment).or(check.obstacle);
                    checks.push(check);
                }
            }
        }
        Ok(checks)
    }

    /// Whether `check` can run, and starts only tools that we know.
    fn is_plain(&mut self, check: &Check) -> Result<bool, InputError> {
        let tree = self.finder.follow(&check.found.command, &check.found.dir)?;
        Ok(check.obstacle.is_none() && !tree.walk().any(judge::is_unknown_tool))
    }
}

/// GitHub's limit for the workflows that one file calls.
const MAX_CALLS: usize = 50;

/// What keeps a job or step from being part of the `gate`.
fn by_condition(trigger: Trigger, may_fail: bool, gate: Trigger) -> Option<Obstacle> {
    match trigger {
        Trigger::OptIn => Some(Obstacle::OptIn),
        _ if trigger > gate => Some(Obstacle::AfterMerge),
        _ => may_fail.then_some(Obstacle::MayFail),
    }
}

fn ships(name: &str) -> bool {
    mentions(name, SHIPPING) && !doubt::promises_a_check(name) && !mentions(name, "ci")
}

fn of_step(
    finder: &mut Finder,
    file: &Path,
    job: &CiJob,
    script: &CiScript,
    earlier: &mut EarlierSteps,
) -> Result<Vec<Check>, InputError> {
    let label = (script.label.as_ref().filter(|label| !label.contains("${{"))).unwrap_or(&job.name);
    let dir = files::normalize(&finder.root.join(&script.dir));
    if let Some(Obstacle::Action(action)) = &script.obstacle {
        earlier.has_built |= action.contains("download-artifact");
        let dir = if dir.is_dir() { &dir } else { finder.root };
        return Ok(Vec::from_iter(actions::check(action, label, dir, file)));
    }
    let only_serves =
        ships(label) || (mentions(label, "install setup") && !doubt::promises_a_check(label));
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
        let tree = finder.follow_from(file, &script.with_env(reading), &dir)?;
        finder.note_rewriters(&tree);
        earlier.note_services(&tree);
        let found = split::checks(&tree, label, file);
        if only_serves {
            let counts = |check: &Check| match &check.obstacle {
                Some(obstacle) => *obstacle == Obstacle::Database,
                None => !ships(label),
            };
            checks.extend(found.into_iter().filter(counts));
        } else if found.is_empty() && tree.walk().any(hides_a_check) {
            checks.extend(
                split::whole(&tree, CheckKind::Lint, label, file).map(|check| Check {
                    obstacle: judge::harm(&tree)
                        .or(tree.walk().any(generates).then_some(Obstacle::SideEffects))
                        .or(Some(Obstacle::Unrecognized)),
                    ..check
                }),
            );
        } else if (found.iter()).any(|check| check.obstacle != Some(Obstacle::Unrecognized)) {
            checks.extend(found);
        } else if !mentions(label, judge::ASIDES) {
            let whole = by_label(&tree, script, label, file)
                .or_else(|| unrecognized(&tree, found.len(), label, file));
            checks.extend(whole.map_or(found, |check| vec![check]));
        } else if mentions(label, purpose::BENCHMARKS) {
            checks.extend(found);
        }
    }
    for check in &mut checks {
        let tree = finder.follow_from(file, &check.found.command, &check.found.dir)?;
        // `mvn install` has become `mvn verify`.
        let has_tasks = judge::words(&tree)
            .first()
            .is_some_and(|it| judge::takes_tasks(it));
        if has_tasks && check.obstacle == Some(Obstacle::Unrecognized) && tree.runs_tests() {
            check.obstacle = judge::harm(&tree).or(doubt::about(&tree, true));
        }
        let has_unknown = check.found.command.contains(UNKNOWN) || script.dir.contains(UNKNOWN);
        // No linter needs a secret.
        let is_spared = script.only_inherits_secrets
            && check.kind < CheckKind::Build
            && !tree.walk().any(judge::is_unknown_tool);
        let of_script = script.obstacle.clone().filter(|_| !is_spared);
        let is_rewrapped = shell::runs_strictly(&check.found.command) && of_script.is_some();
        if let Some(written) = &script.written
            && (has_unknown || is_rewrapped || matches!(of_script, Some(Obstacle::Shell(_))))
        {
            written.clone_into(&mut check.found.command);
            check.found.dir.clone_from(&dir);
        }
        if script.dir.contains(UNKNOWN) {
            check.found.dir = finder.root.to_owned();
        }
        let measures = mentions(label, purpose::BENCHMARKS)
            && CheckKind::of_name(label).is_none_or(CheckKind::is_test);
        let is_for_other_versions = check.kind.is_test() && job.is_for_prereleases();
        check.obstacle = (check
            .obstacle
            .take_if(|it| matches!(it, Obstacle::Database | Obstacle::Benchmark)))
        .or(measures.then_some(Obstacle::Benchmark))
        .or(of_script)
        .or(has_unknown.then_some(Obstacle::Expression))
        .or((job.needs_services && check.kind.is_test()).then_some(Obstacle::Services))
        .or(check.obstacle.take())
        .or(is_for_other_versions.then_some(Obstacle::EarlierStep));
        earlier.add(check, &tree);
    }
    Ok(checks)
}

/// Whether `step` is taken for something else, though it can fail on a change or makes sources for later steps.
fn hides_a_check(step: &Step) -> bool {
    let words = judge::words(step);
    match step.non_test() {
        Some(NonTestCommand::Publish) => {
            words.iter().any(|word| judge::takes_tasks(word))
                && mentions(&step.source, "build check test verify")
        }
        Some(NonTestCommand::Idle) => false,
        _ => {
            words
                .iter()
                .any(|word| ["check", "verify"].contains(word) || word.starts_with("--check"))
                || generates(step)
        }
    }
}

fn generates(step: &Step) -> bool {
    step.children().is_empty() && mentions(&judge::name(step), "generate codegen")
}

/// A step that shows no check, but runs a program of the project's own or is named as one.
fn by_label(tree: &Step, script: &CiScript, label: &str, file: &Path) -> Option<Check> {
    let kind = CheckKind::of_name(label).filter(|_| !judge::says_it_changes(label));
    let is_named_tool = CheckKind::of_name(label).is_some()
        && script.label.is_some()
        && tree.walk().any(judge::is_unknown_tool);
    if !judge::is_safe(tree) || !(is_named_tool || runs_own_program(tree)) {
        return None;
    }
    let mut check = split::whole(tree, kind.unwrap_or(CheckKind::Lint), label, file)?;
    if kind.is_none() && script.obstacle.is_none() {
        check.obstacle = Some(Obstacle::Unrecognized);
    }
    Some(check)
}

/// A step as one entry, if it has several `unknown` programs, or judges with nothing but `test`, `grep` and `diff`.
fn unrecognized(tree: &Step, unknown: usize, label: &str, file: &Path) -> Option<Check> {
    let is_verdict = |step: &Step| {
        step.hidden_by.is_none()
            && matches!(&step.kind, StepKind::Unknown(call) if lists("test [ [[ grep diff cmp", call.program()))
    };
    let judges = tree.children().last().is_some_and(is_verdict)
        || tree.walk().any(|step| step.source == "exit 1");
    let is_listed = unknown > 1 || (unknown == 0 && judges);
    let mut check = split::whole(tree, CheckKind::Lint, label, file)
        .filter(|_| is_listed && judge::is_safe(tree))?;
    check.obstacle.get_or_insert(Obstacle::Unrecognized);
    Some(check)
}

fn runs_own_program(tree: &Step) -> bool {
    let is_own = |step: &Step| {
        matches!(step.kind, StepKind::Wrapper(Via::ScriptFile, _))
            || crate::command::own_programs(step) > 0
    };
    tree.children().iter().any(is_own)
}
