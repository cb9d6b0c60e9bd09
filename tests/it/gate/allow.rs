//! `--allow`, `allow` and `results = false`.

use super::{FAILS, PASSES, SKIPS, mocha_repo, node_repo};
use crate::support::{sandbox, shop};

#[test]
#[ignore = "needs node"]
fn an_allowed_kind_is_a_warning_that_the_summary_names() {
    let repo = node_repo("node --test || true", FAILS);
    let ran = repo.regress(&["full", "--allow", "failures-with-exit-zero"]);
    ran.exits(0)
        .prints("Gate result: PASS")
        .says("warning: shop: The command exited 0, but 1 test failed.");
    let summary = "0 passed, 1 failed in T; allowed: failures-with-exit-zero";
    assert_eq!(ran.summary(), summary);
    repo.analyse(&["full", "--strict", "--allow=failures-with-exit-zero"])
        .finds("failures-with-exit-zero", "warning")
        .ran
        .exits(0);
    repo.regress(&["full", "--allow=focused,aborted"]).exits(1);
}

#[test]
#[ignore = "needs node"]
fn allowing_a_kind_never_passes_a_command_that_failed() {
    let repo = node_repo("node --test", FAILS);
    let ran = repo.regress(&["full", "--allow=failures-with-exit-zero"]);
    ran.exits(1).never_says("allowed");
}

#[test]
#[ignore = "needs mocha"]
fn the_settings_file_allows_too() {
    let focused = mocha_repo(&["it.only('starts', () => {}); it('adds', () => {});"]);
    focused.file("regress.toml", "allow = ['focused']");
    focused.regress(&["full"]).exits(0).says("allowed: focused");

    let empty = node_repo("node --test", SKIPS);
    empty.file(
        "regress.toml",
        "command = 'node --test'\nallow = 'No_Tests'",
    );
    empty
        .regress(&["full"])
        .exits(0)
        .prints("Gate result: PASS");
}

#[test]
fn a_workspace_allows_its_missing_member() {
    let root = sandbox();
    root.repo("shop").suite("true");
    let settings = "allow = ['not-run']\n[workspace]\nrepos = ['shop', 'billing']\n";
    root.file("regress.toml", settings)
        .regress(&["full"])
        .exits(0)
        .prints("Not run: billing — repo not found")
        .says("allowed: not-run");
}

#[test]
fn an_unknown_kind_stops_the_call() {
    let repo = shop();
    let ran = repo.suite("true").regress(&["full", "--allow=focussed"]);
    ran.exits(2).says("the nearest is `focused`");
    repo.file("regress.toml", "command = 'true'\nallow = ['failure']")
        .regress(&["full"])
        .exits(2)
        .says("regress.toml:2: `allow`: `failure` is no kind that can be allowed");
}

#[test]
#[ignore = "needs node"]
fn without_results_the_suite_gets_no_hooks() {
    let log = r#"echo "[$NODE_OPTIONS$PYTHONPATH$REGRESS_EVENTS] $PATH" >> "$RAN_LOG""#;
    let repo = node_repo("", PASSES);
    repo.script("test.sh", &format!("{log}\nnode --test"))
        .file("regress.toml", "command = './test.sh'\nresults = false");
    let ran = repo.regress(&["full"]);
    assert_eq!(ran.exits(0).summary(), "ran in T; test counts are unknown");
    let bare = format!("[] {}", std::env::var("PATH").unwrap());
    assert_eq!(repo.logged(), [bare]);
}
