//! A repo's several suites all run, and are reported as one block.

use super::{FAILS, PASSES, SKIPS};
use crate::support::{Dir, shop};

const JOINED: &str = "(cd backend && npm test) && (cd frontend && npm test)";

fn two_apps(backend: &str, frontend: &str) -> Dir {
    let repo = shop();
    for (name, tests) in [("backend", backend), ("frontend", frontend)] {
        let log = format!("require('fs').appendFileSync(process.env.RAN_LOG, '{name}\\n');");
        repo.dir(name)
            .scripts(&[("test", "node --test")])
            .node_tests("test/a.test.js", &format!("{log} {tests}"));
    }
    repo.commit();
    repo
}

#[test]
#[ignore = "needs node"]
fn each_runs_though_another_fails_and_the_repo_keeps_one_block() {
    let repo = two_apps(FAILS, PASSES);
    let ran = repo.regress(&["full"]);
    ran.exits(1).prints(&format!("Suite(s) run: {JOINED}"));
    assert_eq!(repo.logged(), ["backend", "frontend"]);
    assert_eq!(ran.stdout.matches("Gate result").count(), 1, "{ran}");
    assert_eq!(ran.tail()[0], "regress: (cd backend && npm test) failed");
    assert_eq!(ran.summary(), "1 passed, 1 failed in T");
}

#[test]
#[ignore = "needs node"]
fn json_has_one_run_that_lists_them_and_whose_commands_can_be_pasted() {
    let repo = two_apps(PASSES, FAILS);
    let analysed = repo.analyse(&["full"]);
    analysed.counts([1, 1, 0, 0]);
    let [run] = &analysed.json["runs"].as_array().unwrap()[..] else {
        panic!("{}", analysed.json)
    };
    assert_eq!([&run["command"], &run["result"]], [JOINED, "fail"]);
    assert_eq!(run["cwd"], repo.path.to_str().unwrap());
    let results = [0, 1].map(|at| &run["suites"][at]["result"]);
    assert_eq!(results, ["pass", "fail"]);
    assert_eq!(repo.logged_by_rerun(&analysed, "rounds"), ["frontend"]);
    let (_, pasted) = repo.logging(|| repo.run(repo.program("sh").args(["-c", JOINED])));
    assert_eq!(pasted, ["backend", "frontend"]);
}

#[test]
#[ignore = "needs node"]
fn one_that_executes_no_test_does_not_hide_behind_the_other() {
    let ran = two_apps(PASSES, SKIPS).regress(&["full"]);
    ran.exits(4)
        .prints("Not run: shop: frontend — no test executed");
}

#[test]
#[ignore = "needs node"]
fn an_old_failure_in_one_does_not_excuse_a_new_one_in_the_other() {
    let triage = ["full", "--base=main", "--fail-on=regression"];
    let repo = two_apps(FAILS, "test('rounds', () => {});");
    repo.file("notes.txt", "harmless").regress(&triage).exits(0);
    repo.node_tests("frontend/test/a.test.js", FAILS);
    repo.regress(&triage).exits(1);
}

#[test]
#[ignore = "needs node"]
fn shards_share_them_and_the_merge_joins_them_again() {
    let repo = two_apps(PASSES, FAILS);
    repo.regress(&["full", "--shard=1/2", "--json=../1.json"]);
    repo.regress(&["full", "--shard=2/2", "--json=../2.json"]);
    assert_eq!(repo.logged().len(), 2);
    let ran = repo.regress(&["merge", "../1.json", "../2.json"]);
    ran.exits(1).prints(&format!("Suite(s) run: {JOINED}"));
}
