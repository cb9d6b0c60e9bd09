//! What `--changed` costs before a test runs, and how soon `--bail` shows a failure.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{io, thread};

use crate::measure;
use crate::project::Project;
use crate::race::{Contender, Goal, Race};

pub const CHOOSING: Race = Race {
    title: "Choosing tests from a record",
    rounds: 9,
    prepare: choosing,
};

pub const BAIL: Race = Race {
    title: "The first failure under --bail",
    rounds: 9,
    prepare: bail,
};

fn choosing(dir: &Path) -> io::Result<Vec<Contender>> {
    const STATUS: &str = "git status";
    const SMALL: &str = "5,000 tests in 2,000 files";
    let (small, large) = (dir.join("small"), dir.join("large"));
    for (dir, modules) in [(&small, 1_000), (&large, 10_000)] {
        recorded(dir, modules, "python -m unittest")?.file("shop/p0/m7.py", module("1 + n"))?;
    }
    let plan = |name, dir| {
        Contender::regress(
            name,
            dir,
            &["--changed", "--dry-run"],
            "calls `f0` in shop/p0/m7.py",
        )
    };
    Ok(vec![
        Contender::new(STATUS, &large, &["git", "status"]).printing("m7.py"),
        plan(SMALL, &small),
        plan("50,000 tests in 20,000 files", &large)
            .goal(Goal::Times(3.0, STATUS))
            .goal(Goal::Times(10.0, SMALL))
            .goal(Goal::Mebibytes(150)),
    ])
}

fn bail(dir: &Path) -> io::Result<Vec<Contender>> {
    const ONE: &str = "one small test file";
    recorded(dir, 500, "python -m pytest -q")?.file("shop/p4/m407.py", module("n - 1"))?;
    let bails =
        |name, args| Contender::regress(name, dir, args, "FAILED tests/p4/test_m407.py").failing();
    let one = ["python", "-m", "pytest", "-q", "tests/p0/test_m1.py"];
    Ok(vec![
        Contender::new(ONE, dir, &one).printing("5 passed"),
        bails("--changed --bail", &["--changed", "--bail"]).goal(Goal::Times(2.0, ONE)),
        bails("full --bail", &["full", "--bail"]).goal(Goal::Times(2.0, ONE)),
    ])
}

/// Five functions, the first of which returns `first`.
fn module(first: &str) -> String {
    let function = |at| {
        format!(
            "def f{at}(n):\n    return {}\n",
            if at == 0 { first } else { "n + 1" }
        )
    };
    (0..5).map(function).collect()
}

/// A committed Python project with a record, and five tests for each of its modules.
fn recorded(dir: &Path, modules: usize, command: &str) -> io::Result<Project> {
    let project = Project::new(dir.to_owned())?;
    let test =
        |at| format!("    def test_f{at}(self):\n        self.assertEqual(code.f{at}(1), 2)\n");
    let tests = String::from_iter((0..5).map(test));
    for number in 0..modules {
        let package = number / 100;
        let head = format!(
            "import unittest\nfrom shop.p{package} import m{number} as code\nclass Test(unittest.TestCase):\n"
        );
        project
            .file(&format!("shop/p{package}/m{number}.py"), module("n + 1"))?
            .file(
                &format!("tests/p{package}/test_m{number}.py"),
                head + &tests,
            )?
            .file(&format!("tests/p{package}/__init__.py"), "")?;
    }
    project
        .file("tests/__init__.py", "")?
        .file(".gitignore", "__pycache__\n.pytest_cache\n")?
        .file("regress.toml", format!("command = '{command}'"))?
        .commit()?;
    // Neither git nor the record trusts the times of a file that has just been written.
    thread::sleep(Duration::from_secs(3));
    project.git(&["status"])?;
    let mut record = Command::new(env!("CARGO_BIN_EXE_regress"));
    let ran = measure::apart(&mut record)
        .args(["full", "--record"])
        .current_dir(dir)
        .output()?;
    match ran.status.success() {
        true => Ok(project),
        false => Err(io::Error::other(String::from_utf8_lossy(&ran.stderr))),
    }
}
