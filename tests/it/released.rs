//! The settings, strategy, map and result in `fixtures/released/` were written by a release, and must open whole.

use crate::support::{Dir, Ran, shop};

const RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/released/0.1.0");

/// The call, and the tests that ran in it. They log to `$RAN`.
fn call(repo: &Dir, args: &[&str]) -> (Ran, Vec<String>) {
    let log = repo.path.join("../../ran.log");
    repo.logging(|| repo.run(repo.command(args).env("RAN", log)))
}

#[test]
#[ignore = "needs node"]
fn the_files_of_0_1_0_open_whole() {
    let repo = shop();
    let copy = ["-R", &format!("{RELEASE}/shop/."), "."];
    repo.run(repo.program("cp").args(copy)).exits(0);
    repo.commit();
    let selects_the_traced_and_the_linked_test = || {
        let (ran, logged) = call(&repo, &["shop:UC-01"]);
        ran.exits(0);
        assert_eq!(logged, ["linked", "refunds"]);
    };
    selects_the_traced_and_the_linked_test();
    call(&repo, &["map", "check"]).0.exits(0);
    call(&repo, &["map", "trace"]).0.exits(0);
    let map = repo.read(".claude/testing/test-map.json");
    assert!(map.contains("Pays before a refund"), "{map}");
    selects_the_traced_and_the_linked_test();

    let broken = repo.read("src/till.js").replace("return 2", "return 20");
    repo.file("src/till.js", broken);
    call(&repo, &["--changed"]).0.exits(1);
    let baseline = format!("{RELEASE}/result.json");
    let (ran, _) = call(&repo, &["full", "--baseline", &baseline, "--format=json"]);
    assert_eq!(ran.json()["regressions"]["count"], 2, "{ran}");
}
