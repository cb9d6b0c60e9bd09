//! `regress` tells a person, a CI job or a coding agent whether a change broke anything.
//!
//! `docs/architecture.md` shows how the modules fit together.

#![cfg_attr(fuzzing, no_main, allow(dead_code))]

mod accept;
mod analyze;
mod budget;
mod check_kind;
mod cli;
mod discover;
mod error;
mod exec;
mod files;
#[cfg(any(test, fuzzing))]
#[path = "../tests/fuzz/harness.rs"]
mod fuzz;
mod git;
mod glob;
mod guard;
mod issue;
mod language;
mod manifest;
mod markdown;
mod merge;
mod plan;
mod platform;
mod plugin;
mod render;
mod repair;
mod runner;
mod scratch;
mod secrets;
#[cfg(test)]
mod seeded;
mod shell;
mod strategy;
mod terminal;
mod testmap;
mod text;
mod tracing;
mod triage;
mod verdict;
mod words;
mod workspace;

fn main() -> std::process::ExitCode {
    runner::run_as_shim().unwrap_or_else(cli::main)
}
