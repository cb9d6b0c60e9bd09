//! What `regress` adds to a suite that has no known runner.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use crate::project::Project;
use crate::race::{Contender, Goal, Race};

const PASS: &str = "Gate result: PASS";

pub const NO_OP: Race = Race {
    title: "A no-op suite",
    rounds: 201,
    prepare: no_op,
};

pub const LOUD: Race = Race {
    title: "256 MiB of output",
    rounds: 5,
    prepare: loud,
};

pub const PARALLEL: Race = Race {
    title: "Suites of 1 s",
    rounds: 3,
    prepare: parallel,
};

/// A repo whose suite is `script`.
fn wrapped(dir: &Path, script: &str) -> io::Result<()> {
    Project::new(dir.to_owned())?
        .script("suite", script)?
        .file("regress.toml", "command = './suite'\n")?
        .commit()
        .map(drop)
}

fn no_op(dir: &Path) -> io::Result<Vec<Contender>> {
    const BARE: &str = "the script alone";
    wrapped(dir, "echo 'it holds'")?;
    Ok(vec![
        Contender::new(BARE, dir, &["suite"]).printing("holds"),
        Contender::regress("regress full", dir, &["full"], PASS)
            .goal(Goal::Longer(Duration::from_millis(10), BARE)),
    ])
}

fn loud(dir: &Path) -> io::Result<Vec<Contender>> {
    const CAT: &str = "| cat";
    let line = format!("{:<63}", "# [info] GET /orders -> 200");
    wrapped(
        dir,
        &format!("yes '{line}' | head -c {}; echo 'it holds'", 256 << 20),
    )?;
    Ok(vec![
        Contender::new(CAT, dir, &["sh", "-c", "./suite | cat"]).printing("holds"),
        Contender::regress("regress full", dir, &["full"], PASS)
            .goal(Goal::Beside(CAT))
            .goal(Goal::Mebibytes(16)),
    ])
}

fn parallel(dir: &Path) -> io::Result<Vec<Contender>> {
    const ONE: &str = "one script alone";
    let names: Vec<_> = (1..=8).map(|number| format!("repo-{number}")).collect();
    for name in &names {
        wrapped(&dir.join(name), "sleep 1")?;
    }
    let members = format!("[workspace]\nrepos = {names:?}\n");
    fs::write(dir.join("regress.toml"), members)?;
    let args = &["full", "-j", "8"];
    Ok(vec![
        Contender::new(ONE, &dir.join("repo-1"), &["suite"]),
        Contender::regress("eight under -j 8", dir, args, "Workspace: 8 repos")
            .goal(Goal::Times(1.1, ONE)),
    ])
}
