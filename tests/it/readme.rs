//! What the README shows is what the binary does.

use std::path::Path;

use crate::support::sandbox;

const README: &str = include_str!("../../README.md");

/// Runs the README's `fixtures/try` line with these arguments, and finds its report in the README.
#[track_caller]
fn shows_the_report_of(arguments: &str) {
    assert!(README.contains(&format!("fixtures/try {arguments}")));
    let dir = sandbox();
    let mut command = dir.program(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/try"));
    let ran = dir.run(
        command
            .args(arguments.split(' '))
            .env("REGRESS", env!("CARGO_BIN_EXE_regress")),
    );
    assert!(
        README.contains(&format!("```\n{}```", ran.exits(0).stdout)),
        "{ran}"
    );
}

#[test]
#[ignore = "needs node"]
fn a_verdict() {
    shows_the_report_of("hall verify");
}

#[test]
#[ignore = "needs cargo"]
fn a_full_run() {
    shows_the_report_of("tally full");
}

#[test]
#[ignore = "needs node"]
fn a_scoped_run() {
    shows_the_report_of("store shop:UC-08");
}
