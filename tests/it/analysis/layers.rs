//! The counts of unit, integration and end-to-end tests.

use super::{FAILS, PASSES, node_repo};
use crate::support::STRATEGY;

#[test]
fn each_layer_has_its_counts_in_the_analysis_and_the_markdown() {
    let repo = node_repo(&format!("{PASSES} test('sums', () => {{}});"));
    repo.node_tests("test/integration/pay.test.js", &format!("{PASSES} {FAILS}"))
        .node_tests("test/e2e/buy.test.js", "test.skip('buys', () => {});");
    repo.regress(&["full", "--markdown", "r.md"])
        .exits(1)
        .prints("  Unit: 2 tests: 2 passing, 0 failing, 0 errors, 0 skipped; pass rate 100%")
        .prints("  Integration: 2 tests: 1 passing, 1 failing, 0 errors, 0 skipped; pass rate 50%")
        .prints("  End-to-end: 1 test: 0 passing, 0 failing, 0 errors, 1 skipped");
    let table = "| Unit | 2 | 2 | 0 | 0 | 0 | 100% |
| Integration | 2 | 1 | 1 | 0 | 0 | 50% |
| End-to-end | 1 | 0 | 0 | 0 | 1 | – |";
    assert!(repo.read("r.md").contains(table), "{}", repo.read("r.md"));
}

#[test]
fn tests_that_cannot_be_counted_are_not_zero_and_a_linter_has_none() {
    let repo = node_repo(PASSES);
    repo.file(
        "regress.toml",
        "command = 'node --test'
        [[check]]\nkind = 'lint'\ncommand = 'true'
        [[check]]\nkind = 'e2e'\ncommand = 'test -d test'",
    );
    repo.regress(&["full", "--checks", "--analyze"])
        .prints("  Some or all tests of 1 run could not be counted.");
    repo.suite("true")
        .regress(&["full", "--analyze"])
        .never_says("Layers");
}

#[test]
fn the_layer_of_a_strategy_counts_also_after_a_merge() {
    let repo = node_repo(PASSES);
    repo.strategy_rows(&[[".", "shop", "node --test", "."]], "");
    repo.file(
        STRATEGY,
        repo.read(STRATEGY).replace("| unit |", "| integration |"),
    )
    .commit();
    let counts = "  Integration: 1 test: 1 passing, 0 failing, 0 errors, 0 skipped; pass rate 100%";
    repo.regress(&["full", "--analyze"]).prints(counts);
    repo.regress(&["full", "--shard", "1/1", "--json", "../shard.json"]);
    repo.regress(&["merge", "../shard.json", "--analyze"])
        .prints(counts);
}
