//! Makes a command fit to run unattended.

use std::path::Path;

use super::{Follower, promises_tests};
use crate::base::shell;
use crate::runners::{
    DisableWatch, Hiding, Intent, NonTestCommand, RunnerCall, Step, StepKind, Via,
};

/// A command, made fit to run unattended.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prepared {
    /// Changed only where a runner would watch, or `make` would do nothing.
    pub command: String,
    pub notes: Vec<String>,
    /// The piece of shell, such as `|| true`, that keeps a failing test from failing the command.
    pub hidden_status: Option<String>,
    /// It starts runners only to list or compile their tests, and nothing else that could run any.
    pub only_lists: bool,
}

/// Looks into `command`, to be run in `dir`. What cannot be followed is left as it is.
pub fn prepare(command: &str, dir: &Path) -> Prepared {
    let mut prepared = Prepared {
        command: command.to_owned(),
        ..Prepared::default()
    };
    let mut follower = Follower::default();
    let Ok(tree) = follower.follow(command, dir) else {
        return prepared;
    };
    prepared.hidden_status = hidden_status(&tree, dir);
    prepared.only_lists = tree.doing(NonTestCommand::Listing).is_some()
        && (tree.walk())
            .all(|step| matches!(step.kind, StepKind::Wrapper(..) | StepKind::NonTest(_)));

    if let Some(watcher) = tree.runner_calls().find(|call| watches(call)) {
        let cured = watch_cures(command, watcher).into_iter().find(|cured| {
            follower
                .follow(cured, dir)
                .is_ok_and(|tree| tree.runs_tests() && !tree.runner_calls().any(watches))
        });
        let watcher = watcher.command.text();
        prepared.notes.push(match &cured {
            Some(_) => format!("`{watcher}` would watch for changes, so it is made to run once."),
            None => format!("`{watcher}` watches for changes, and may run until the timeout."),
        });
        prepared.command = cured.unwrap_or(prepared.command);
    }
    if let Some(skipped) = skippable(&tree) {
        let command = &prepared.command;
        let forced = force_cures(command).into_iter().find(|forced| {
            follower
                .follow(forced, dir)
                .is_ok_and(|tree| skippable(&tree).is_none())
        });
        prepared.notes.push(match &forced {
            Some(_) => format!(
                "`{}` could be skipped as up to date, so it is forced.",
                skipped.source
            ),
            None => format!("`{}` may be skipped as up to date.", skipped.source),
        });
        prepared.command = forced.unwrap_or(prepared.command);
    }
    prepared
}

fn watches(call: &RunnerCall) -> bool {
    matches!(call.intent, Intent::Watch | Intent::WatchByDefault)
}

/// Commands that may run `watcher` once, the least changed first.
fn watch_cures(command: &str, watcher: &RunnerCall) -> Vec<String> {
    let disable_watch = watcher
        .runner
        .and_then(|runner| runner.profile().disable_watch);
    let mut cures = match disable_watch {
        // pnpm would pass a `--` on, and npm swallows options without one.
        Some(DisableWatch::Option(option)) => vec![
            format!("{command} {option}"),
            format!("{command} -- {option}"),
        ],
        Some(DisableWatch::Ci) => vec![shell::with_variables(&["CI=true".to_owned()], command)],
        None => Vec::new(),
    };
    let without_flag: Vec<&str> = command
        .split(' ')
        .filter(|word| !matches!(*word, "--watch" | "--watchAll"))
        .collect();
    cures.push(without_flag.join(" "));
    cures
}

fn force_cures(command: &str) -> Vec<String> {
    let with_option = |program: &str, option: &str| {
        command
            .strip_prefix(program)
            .map(|rest| format!("{program}{option} {rest}"))
    };
    let inherited = shell::with_variables(&["MAKEFLAGS=B".to_owned()], command);
    with_option("make ", "-B")
        .into_iter()
        .chain(with_option("task ", "--force"))
        .chain([inherited])
        .collect()
}

fn skippable(tree: &Step) -> Option<&Step> {
    let runs_tests = tree.runs_tests();
    tree.walk().find(|step| {
        matches!(
            step.kind,
            StepKind::Wrapper(Via::Recipe { skippable: true }, _)
        ) && (!runs_tests || step.runs_tests())
    })
}

/// What hides the status of the tests, or where none are seen, of the last unknown program.
fn hidden_status(tree: &Step, dir: &Path) -> Option<String> {
    let is_suite = |step: &Step| matches!(step.kind, StepKind::Tests(_));
    let is_sure =
        |step: &Step| matches!(&step.kind, StepKind::Tests(call) if is_surely_tests(call));
    let is_unknown = |step: &&Step| matches!(step.kind, StepKind::Unknown(_));
    let outside = if tree.walk().any(is_sure) {
        hiding(tree, &is_sure)
    } else if tree.runs_tests() {
        hiding(tree, &is_suite)
    } else {
        let last = tree.walk().filter(is_unknown).last();
        last.and_then(|last| hiding(tree, &|step| std::ptr::eq(step, last)))
    };
    // This one also looks into `$(...)`, and into scripts that show no known runner.
    let inside = || {
        hiding(
            &Follower::thorough().follow(&tree.source, dir).ok()?,
            &is_sure,
        )
    };
    outside.or_else(inside).map(|hiding| hiding.to_string())
}

/// In `dropdb test || true`, only an operand speaks of tests.
fn is_surely_tests(call: &RunnerCall) -> bool {
    let length = 1 + usize::from(call.command.is_interpreter());
    let named = call
        .command
        .words
        .iter()
        .filter(|word| !word.text.starts_with('-'));
    call.runner.is_some() || named.take(length).any(|word| promises_tests(&word.text))
}

/// What hides the status of the first step that `matters`. The piece that stands nearest to it says most.
fn hiding(step: &Step, matters: &dyn Fn(&Step) -> bool) -> Option<Hiding> {
    let inner = (step.children().iter()).find_map(|step| hiding(step, matters));
    let own = (step.hidden_by.clone()).filter(|_| step.walk().any(matters));
    match inner {
        None | Some(Hiding::Compound(_)) => own.or(inner),
        nearer => nearer,
    }
}
