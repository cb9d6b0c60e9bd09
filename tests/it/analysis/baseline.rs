//! `--baseline` and the `tests-removed` finding.

use super::node_repo;
use crate::support::results::Analysed;
use crate::support::shop;

const BEFORE: &str = "test('adds', () => {}); test('rounds', () => {});";

/// Saves a baseline of [`BEFORE`], replaces its tests, adds a second file, and compares.
fn after(cart: &str, other: &str) -> Analysed {
    let repo = node_repo(BEFORE);
    repo.regress(&["full", "--json", "before.json"]).exits(0);
    repo.node_tests("test/cart.test.js", cart)
        .node_tests("test/other.test.js", other);
    repo.analyse(&["full", "--baseline", "before.json", "--strict"])
}

#[test]
#[ignore = "needs node"]
fn a_test_that_is_gone_is_named_although_the_count_is_the_same() {
    let analysed = after("test('adds', () => {});", "test('new', () => {});");
    analysed
        .finds("tests-removed", "critical")
        .ran
        .exits(4)
        .prints("  1 test of the baseline gone: rounds.");
}

#[test]
#[ignore = "needs node"]
fn a_newly_skipped_test_is_removed_too() {
    let analysed = after(
        "test('adds', () => {}); test.skip('rounds', () => {}); test('new', () => {});",
        "",
    );
    analysed
        .finds("tests-removed", "critical")
        .ran
        .prints("  1 test of the baseline now skipped: rounds.");
}

#[test]
#[ignore = "needs node"]
fn a_rename_within_a_file_is_a_warning_and_a_move_or_an_addition_is_nothing() {
    let renamed = after(
        "test('adds', () => {}); test('rounds half up', () => {});",
        "",
    );
    assert_eq!(renamed.severities("tests-removed"), ["warning"]);
    renamed.ran.exits(0);
    after(
        "test('adds', () => {});",
        "test('rounds', () => {}); test('new', () => {});",
    )
    .does_not_find("tests-removed")
    .ran
    .exits(0);
}

#[test]
#[ignore = "needs node"]
fn a_result_from_stdout_is_compared_by_its_counts() {
    let repo = node_repo(BEFORE);
    repo.file(
        "before.json",
        repo.regress(&["full", "--analyze", "--format", "json"])
            .stdout,
    );
    repo.analyse(&["full", "--baseline", "before.json"])
        .does_not_find("tests-removed");
    repo.node_tests("test/cart.test.js", "test('adds', () => {});");
    repo.analyse(&["full", "--baseline", "before.json"])
        .finds("tests-removed", "critical");
}

#[test]
fn a_baseline_that_is_no_analysed_result_stops_the_call_before_anything_runs() {
    let repo = shop();
    repo.suite("true").file(
        "plain.json",
        repo.regress(&["full", "--format", "json"]).stdout,
    );
    repo.suite("echo ran >> $RAN_LOG")
        .file("cut.json", "{\n\"runs\": [")
        .file("other.json", "{\"runs\": []}");
    for (file, cause) in [
        ("gone.json", "does not exist"),
        ("cut.json", "cut.json:2:"),
        ("other.json", "schema_version"),
        ("plain.json", "no test results"),
    ] {
        repo.regress(&["full", "--baseline", file])
            .exits(2)
            .says(cause)
            .says("--json FILE");
    }
    assert!(repo.logged().is_empty());
}
