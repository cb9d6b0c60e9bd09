//! `regress` tells a person, a CI job or a coding agent whether a change broke anything.
//!
//! `docs/architecture.md` shows how the modules fit together.

#![cfg_attr(fuzzing, no_main, allow(dead_code))]

mod base;
mod cli;
mod command;
mod discover;
mod execute;
#[cfg(any(test, fuzzing))]
#[path = "../tests/fuzz/harness.rs"]
mod fuzz;
mod model;
mod plan;
mod project;
mod report;
mod runners;
mod select;
mod source;
mod store;
mod usecases;
mod workflows;

fn main() -> std::process::ExitCode {
    runners::run_as_shim().unwrap_or_else(cli::main)
}
