//! Finding the full-suite command, on small invented repos.

mod ci;
mod conventions;
mod for_real;
mod hidden_status;
mod inputs;
mod local;
mod names;
mod ranking;
mod recipes;
mod safer;
mod scripts;

use serde_json::Value;

use crate::support::{Dir, shop};

/// A repo with these files. Their content matters only where it is given.
fn repo(files: &[(&str, &str)]) -> Dir {
    let repo = shop();
    for (path, content) in files {
        repo.file(path, content);
    }
    repo
}

fn plan(repo: &Dir) -> Value {
    repo.regress(&["full", "--dry-run", "--format", "json"])
        .json()
}

#[track_caller]
fn chooses(repo: &Dir, command: &str) {
    let plan = plan(repo);
    assert_eq!(plan["runs"][0]["command"], command, "{plan:#}");
}

#[track_caller]
fn finds_nothing(repo: &Dir) -> crate::support::Ran {
    let ran = repo.regress(&["full", "--dry-run"]);
    ran.exits(2)
        .says("Could not find a full-suite test command for `shop`.");
    ran
}

const PY_TEST: &str = "def test_total():\n    assert True\n";
const RUST_TEST: &str = "#[test]\nfn total() {}\n";
const CRATE: &str = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\n";

const WORKFLOW: &str = ".github/workflows/ci.yml";

fn workflow(command: &str) -> String {
    format!("on: push\njobs:\n  test:\n    steps: [{{run: {command}}}]\n")
}
