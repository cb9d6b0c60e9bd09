//! What `regress` adds to a suite, beside other programs that start one.

use std::path::Path;
use std::{fs, io};

use crate::project::Project;
use crate::race::{Contender, Goal, Race};

const PASS: &str = "Gate result: PASS";

const TESTX: &str = r#"
[[custom_adapter]]
name = "script"
detect = "suite"
command = "./suite"
output = "tap"
confidence = 0.99
"#;

pub const NO_OP: Race = Race {
    title: "A no-op suite",
    rounds: 1001,
    prepare: no_op,
};

pub const LOUD: Race = Race {
    title: "256 MiB of output",
    rounds: 21,
    prepare: loud,
};

pub const PARALLEL: Race = Race {
    title: "Suites of 1 s",
    rounds: 5,
    prepare: parallel,
};

/// A repo in which every wrapper starts the same script.
fn wrapped(dir: &Path, script: &str) -> io::Result<()> {
    Project::new(dir.to_owned())?
        .script("suite", script)?
        .file("regress.toml", "command = './suite'\n")?
        .file("Makefile", "test:\n\t./suite\n")?
        .file("justfile", "test:\n\t./suite\n")?
        .file("testx.toml", TESTX)?
        .commit()
        .map(drop)
}

fn no_op(dir: &Path) -> io::Result<Vec<Contender>> {
    const BARE: &str = "the script alone";
    wrapped(dir, "echo 'ok 1 - holds'")?;
    let peer = |name, words, proof| {
        let peer = Contender::new(name, dir, words);
        peer.printing(proof).goal(Goal::Beside(BARE))
    };
    Ok(vec![
        Contender::new(BARE, dir, &["suite"]).printing("holds"),
        Contender::regress("regress full", dir, &["full"], PASS)
            .goal(Goal::Beside(BARE))
            .goal(Goal::Times(1.0, "make test")),
        peer("make test", &["make", "test"], "holds"),
        peer("just test", &["just", "test"], "holds").optional(),
        peer("testx", &["testx"], "1 passed").optional(),
    ])
}

fn loud(dir: &Path) -> io::Result<Vec<Contender>> {
    const CAT: &str = "| cat";
    let line = format!("{:<63}", "# [info] GET /orders -> 200");
    wrapped(
        dir,
        &format!("yes '{line}' | head -c {}; echo 'ok 1 - holds'", 256 << 20),
    )?;
    // These pass their output on untouched, so something must read it.
    let piped = |name, command: &str| {
        Contender::new(name, dir, &["sh", "-c", &format!("{command} | cat")]).printing("holds")
    };
    Ok(vec![
        piped(CAT, "./suite"),
        Contender::regress("regress full", dir, &["full"], PASS)
            .goal(Goal::Times(1.2, CAT))
            .goal(Goal::Mebibytes(16)),
        Contender::new("testx", dir, &["testx"])
            .printing("1 passed")
            .goal(Goal::Beside(CAT))
            .optional(),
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
