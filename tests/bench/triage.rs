//! What `--base` costs beside a plain run: 20 files for `node --test`, each of which takes 100 ms.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use crate::Case;

const WITH_BASE: &[&str] = &["full", "--base", "main"];

pub const GREEN: Case = Case {
    name: "Triage: green, plain",
    prepare: |project| changed_to(project, -1),
    args: &["full"],
    proof: "Gate result: PASS",
    budget: None,
};

pub const GREEN_WITH_BASE: Case = Case {
    name: "Triage: green, --base",
    args: WITH_BASE,
    ..GREEN
};

pub const RED: Case = Case {
    name: "Triage: one failure, plain",
    prepare: |project| changed_to(project, 7),
    proof: "Gate result: FAIL",
    ..GREEN
};

pub const RED_WITH_BASE: Case = Case {
    name: "Triage: one failure, --base",
    args: WITH_BASE,
    proof: "passes at the base",
    ..RED
};

/// A committed green suite, and an uncommitted change that breaks the test with this number.
fn changed_to(project: &Path, broken: i32) -> io::Result<()> {
    fs::write(project.join("regress.toml"), "command = 'node --test'")?;
    fs::write(project.join("rules.js"), "exports.broken = null;")?;
    for number in 0..20 {
        let check = format!("require('assert').notEqual(require('./rules').broken, {number})");
        let test = format!(
            "require('node:test')('holds', async () => {{ await require('timers/promises').setTimeout(100); {check}; }});"
        );
        fs::write(project.join(format!("{number}.test.js")), test)?;
    }
    let commit =
        "git add -A && git -c user.name=Bench -c user.email=bench@example.com commit -qm Base";
    Command::new("sh")
        .args(["-c", commit])
        .current_dir(project)
        .status()?;
    fs::write(
        project.join("rules.js"),
        format!("exports.broken = {broken};"),
    )
}
