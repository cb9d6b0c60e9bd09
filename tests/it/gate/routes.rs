//! Every route to a verdict has the same gate.

use super::{FAILS, PASSES, SKIPS, node_repo};
use crate::support::{Dir, Ran};

const HIDDEN: &str = "node --test | cat";

fn merged(repo: &Dir, options: &[&str]) -> Ran {
    for shard in ["1", "2"] {
        let (shard, json) = (
            format!("--shard={shard}/2"),
            format!("--json=../{shard}.json"),
        );
        repo.regress(&["full", &shard, &json]);
    }
    repo.regress(&[&["merge", "../1.json", "../2.json"], options].concat())
}

#[test]
#[ignore = "needs node"]
fn a_scoped_run_fails_on_a_hidden_failure() {
    let repo = node_repo("", FAILS);
    repo.script("run.sh", r#"node --test "$@" || true"#)
        .file("regress.toml", "scoped_command = './run.sh {files}'");
    let (ran, _) = repo.run_mapped("./run.sh", &["test/cart.test.js"]);
    ran.exits(1).prints("Gate result: FAIL");
}

#[test]
#[ignore = "needs node"]
fn fail_on_regression_judges_a_hidden_failure_like_any_other() {
    let triage = ["full", "--base=main", "--fail-on=regression"];
    let repo = node_repo(HIDDEN, FAILS);
    repo.file("notes.txt", "harmless");
    repo.regress(&triage).exits(0).prints("Gate result: FAIL");

    let repo = node_repo(HIDDEN, "test('rounds', () => {});");
    let analysed = repo.node_tests("test/cart.test.js", FAILS).analyse(&triage);
    analysed.ran.exits(1);
    assert_eq!(analysed.failure("rounds")["verdict"], "regression");
}

#[test]
#[ignore = "needs node"]
fn an_excused_failure_does_not_excuse_what_did_not_run() {
    let repo = node_repo("node --test", FAILS);
    repo.file("notes.txt", "harmless");
    let args = [
        "full:shop",
        "full:shpo",
        "--base=main",
        "--fail-on=regression",
    ];
    repo.regress(&args).exits(4);
}

#[test]
#[ignore = "needs node"]
fn a_merge_fails_on_a_hidden_failure() {
    let repo = node_repo(HIDDEN, FAILS);
    let ran = merged(&repo, &[]);
    assert_eq!(ran.exits(1).summary(), "0 passed, 1 failed in T");
    merged(&repo, &["--allow=failures-with-exit-zero"]).exits(0);
}

#[test]
#[ignore = "needs node"]
fn a_merge_holds_the_parts_together_to_executing_a_test() {
    let repo = node_repo("node --test", SKIPS);
    repo.node_tests("test/tax.test.js", SKIPS);
    let ran = merged(&repo, &[]);
    ran.exits(3).prints("Not run: shop — no test executed");
    repo.node_tests("test/tax.test.js", PASSES);
    merged(&repo, &[]).exits(0).prints("Not run: None");
}

#[test]
#[ignore = "needs node"]
fn accept_ticks_nothing_while_something_did_not_run() {
    let repo = node_repo("node --test", "test('TE-1 adds', () => {});");
    let accept = ["accept", "--plan=plan.md", "--tick", "full:shop"];
    repo.file("plan.md", "- [ ] TE-1: adds\n");
    repo.regress(&[&accept[..], &["full:shpo"]].concat())
        .exits(4);
    assert_eq!(repo.read("plan.md"), "- [ ] TE-1: adds\n");
    repo.regress(&accept).exits(0);
    assert_eq!(repo.read("plan.md"), "- [x] TE-1: adds\n");
}

#[test]
#[ignore = "needs node"]
fn the_loop_hands_a_hidden_failure_to_the_fixer() {
    let repo = node_repo(HIDDEN, FAILS);
    let ran = repo.regress(&["loop", "--fix", r#"echo fixer >> "$RAN_LOG""#]);
    ran.exits(1);
    assert_eq!(repo.logged(), ["fixer"]);
}
