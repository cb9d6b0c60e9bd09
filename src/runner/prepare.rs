//! Makes a command fit to run unattended.

use std::path::Path;

use super::tools::Cure;
use super::{Follower, Hiding, Intent, Kind, Step, Suite, Via};
use crate::shell;

/// A command, made fit to run unattended.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prepared {
    /// Changed only where a runner would watch, or `make` would do nothing.
    pub command: String,
    pub notes: Vec<String>,
    /// The piece of shell, such as `|| true`, that keeps a failing test from failing the command.
    pub hidden_status: Option<String>,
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
    prepared.hidden_status = hidden_status(&tree);

    if let Some(watcher) = tree.suites().find(|suite| watches(suite)) {
        let cured = watch_cures(command, watcher).into_iter().find(|cured| {
            follower
                .follow(cured, dir)
                .is_ok_and(|tree| tree.runs_tests() && !tree.suites().any(watches))
        });
        let watcher = watcher.call.text();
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

fn watches(suite: &Suite) -> bool {
    matches!(suite.intent, Intent::Watch | Intent::WatchByDefault)
}

/// Commands that may run `watcher` once, the least changed first.
fn watch_cures(command: &str, watcher: &Suite) -> Vec<String> {
    let cure = watcher.runner.and_then(|runner| runner.profile().cure);
    let mut cures = match cure {
        // pnpm would pass a `--` on, and npm swallows options without one.
        Some(Cure::Option(option)) => vec![
            format!("{command} {option}"),
            format!("{command} -- {option}"),
        ],
        Some(Cure::Ci) => vec![shell::with_variables(&["CI=true".to_owned()], command)],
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
        matches!(step.kind, Kind::Wrapper(Via::Recipe { skippable: true }, _))
            && (!runs_tests || step.runs_tests())
    })
}

/// What hides the status of the tests, or where none are seen, of the last unknown program.
fn hidden_status(tree: &Step) -> Option<String> {
    let last_unknown = tree
        .walk()
        .filter(|step| matches!(step.kind, Kind::Unknown(_)))
        .last()
        .filter(|_| !tree.runs_tests());
    let matters = |step: &&Step| match last_unknown {
        Some(unknown) => step.walk().any(|inner| std::ptr::eq(inner, unknown)),
        None => step.runs_tests(),
    };
    tree.walk()
        .filter(|step| step.hidden_by.is_some())
        .find(matters)?
        .hidden_by
        .as_ref()
        .map(Hiding::to_string)
}
