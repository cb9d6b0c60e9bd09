//! The executor: what a suite starts with, how it ends, and what becomes of its output.

mod endings;
mod environment;
mod jobs;
#[cfg(target_os = "linux")]
mod linux;
mod output;
mod progress;
mod services;
mod terminal;

use crate::support::{Dir, sandbox, shop};

/// The repo `shop` with this suite.
fn project(command: &str) -> Dir {
    let repo = shop();
    repo.suite(command).with_process_tools();
    repo
}

/// A workspace whose members have these names and suites.
fn workspace(members: &[(&str, &str)]) -> Dir {
    let root = sandbox();
    let names: Vec<_> = members.iter().map(|(name, _)| name).collect();
    root.file("regress.toml", format!("[workspace]\nrepos = {names:?}\n"));
    for (name, command) in members {
        root.repo(name).suite(command).with_process_tools();
    }
    root
}

/// A strategy with these rows of Test Locations, and this text under Run Prerequisites.
fn strategy(rows: &[(&str, &str, &str, &str)], prerequisites: &str) -> String {
    let rows: String = rows
        .iter()
        .map(|(location, repo, command, from)| {
            format!("| {location} | {repo} | unit | **/*.t | {command} | {from} |\n")
        })
        .collect();
    format!(
        "## Test Locations\n\n| Location | Repo | Layers | Test files | Full-suite command | Run from |\n\
         | --- | --- | --- | --- | --- | --- |\n{rows}\n## Run Prerequisites\n\n{prerequisites}\n\n## Test Map\n"
    )
}
