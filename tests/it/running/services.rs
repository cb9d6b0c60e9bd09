//! Service checks and the run's folder, just before a run.

use nix::sys::signal::Signal;

use super::{project, strategy};
use crate::support::{Dir, STRATEGY, sandbox, shop};

const SUITE: &str = "echo suite >> $RAN_LOG";

fn needing(check: &str, run_from: &str) -> Dir {
    let repo = shop();
    let prerequisites =
        format!("### .\n\n- **Services:** `db` — `{check}`\n- **How to start:** `touch started`\n");
    repo.with_process_tools().file(
        STRATEGY,
        strategy(&[(".", "shop", SUITE, run_from)], &prerequisites),
    );
    repo
}

fn reason(repo: &Dir, options: &[&str]) -> serde_json::Value {
    let ran = repo.regress(&[&["full", "--format", "json"], options].concat());
    assert!(repo.logged().is_empty());
    ran.exits(3).json()["not_run"][0]["reason"].clone()
}

#[test]
fn a_check_runs_first_in_the_runs_folder_with_its_variables() {
    let repo = needing("echo $DB in ${PWD##*/} >> $RAN_LOG", "app");
    repo.file("regress.toml", "[env]\nDB = 'test'\n").dir("app");
    repo.regress(&["full"]).exits(0);
    assert_eq!(repo.logged(), ["test in app", "suite"]);
}

#[test]
fn a_service_that_is_down_is_explained_and_not_started() {
    let repo = needing("false", ".");
    assert_eq!(reason(&repo, &[]), "db unavailable");
    repo.regress(&["full"])
        .says("touch started")
        .never_says("ate result:");
    assert!(!repo.has("started"));
}

#[test]
fn a_check_that_hangs_is_ended() {
    let repo = needing("./linger check", ".");
    assert_eq!(reason(&repo, &[]), "db unavailable");
    assert!(!repo.lives("check"));
}

#[test]
fn a_check_that_is_cut_short_says_nothing_of_the_service() {
    let repo = needing("./linger check", ".");
    let call = repo.spawn(&["full"]);
    repo.await_file("check");
    call.signal(Signal::SIGINT);
    call.wait().exits(130).never_says("unavailable");
    let late = repo.regress(&["full", "--deadline", "1s", "--format", "json"]);
    assert_eq!(
        late.exits(1).never_says(" unavailable").json()["runs"][0]["timed_out"],
        true
    );
}

#[test]
fn a_missing_folder_is_reported_after_the_services() {
    assert_eq!(reason(&needing("false", "gone"), &[]), "db unavailable");
    assert_eq!(
        reason(&needing("test -d .git", "gone"), &[]),
        "run directory unavailable"
    );
}

#[test]
fn a_run_without_locations_needs_its_folder_too() {
    let repo = project("");
    repo.file(
        "regress.toml",
        format!("command = '{SUITE}'\ndir = 'gone'\n"),
    );
    assert_eq!(reason(&repo, &[]), "run directory unavailable");
}

#[test]
fn a_shared_command_runs_if_one_of_its_locations_is_ready() {
    let root = sandbox();
    root.file("CLAUDE.md", "- `shop`\n- `qa`\n").repo("qa");
    let rows = [
        (".", "shop", "none", "."),
        ("../qa/e2e", "qa", SUITE, "../qa"),
        ("../qa/api", "qa", SUITE, "../qa"),
    ];
    let shop = root.repo("shop");
    shop.file(
        STRATEGY,
        strategy(&rows, "### ../qa/e2e\n\n- **Services:** `web` — `false`\n"),
    );
    shop.regress(&["full:qa"])
        .exits(4)
        .prints("Not run: shop: ../qa/e2e — web unavailable");
    assert_eq!(root.logged(), ["suite"]);
}
