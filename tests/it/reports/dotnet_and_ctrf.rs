//! TRX, NUnit's and xUnit's XML, and CTRF. The samples are written from the formats' descriptions, and tell of one run.

use super::{assert_unknown, read};
use crate::support::inputs::saved_every_way;

const TRX: &str = include_str!("../../fuzz/seeds/reports/vstest.trx");
const NUNIT: &str = include_str!("../../fuzz/seeds/reports/nunit.xml");
const NUNIT_2: &str = include_str!("../../fuzz/seeds/reports/nunit2.xml");
const XUNIT: &str = include_str!("../../fuzz/seeds/reports/xunit.xml");
const CTRF: &str = include_str!("../../fuzz/seeds/reports/ctrf.json");

const ALL: [&str; 5] = [TRX, NUNIT, NUNIT_2, XUNIT, CTRF];

const TESTS: [&str; 4] = [
    "fail ?: Shop.CartTests.Rounds (2)",
    "pass ?: Shop.CartTests.Adds",
    "pass ?: Shop.CartTests.Rounds (1)",
    "skip ?: Shop.CartTests.Waits",
];

#[test]
fn each_format_gives_the_same_results() {
    for sample in ALL {
        let analysed = read(sample);
        assert_eq!(analysed.tests(), TESTS, "{sample}");
        assert_eq!(
            analysed.failure("Rounds")["error"],
            "Expected:<2>. Actual:<3>."
        );
        assert_eq!(
            analysed.json["runs"][0]["tests"][0]["duration_ms"],
            62_500.0
        );
        analysed.does_not_find("unexplained-skip").ran.exits(1);
    }
}

#[test]
fn they_read_alike_however_they_are_saved() {
    for sample in [TRX, CTRF] {
        let mut variants = saved_every_way(sample);
        variants.retain(|(how, _)| *how != "non-breaking spaces");
        for (how, bytes) in variants {
            assert_eq!(read(bytes).tests(), TESTS, "{how}");
        }
    }
}

#[test]
fn half_a_report_and_one_with_only_counts_are_unknown() {
    for sample in ALL {
        assert_unknown(&read(&sample.as_bytes()[..sample.len() / 2]), "is cut off");
    }
    for counts in [
        r#"<TestRun><ResultSummary><Counters total="2"/></ResultSummary></TestRun>"#,
        r#"<test-run total="2"/>"#,
        r#"<assembly total="2"/>"#,
        r#"{"results": {"summary": {"tests": 2}, "tests": []}}"#,
    ] {
        assert_unknown(&read(counts), "counts tests but lists none");
    }
}

#[test]
fn an_error_outside_the_tests_counts() {
    let xunits = r#"<errors><error type="test-class-cleanup"><failure><message>still open</message></failure></error></errors>"#;
    let nunits = NUNIT.replacen("\"Child\"", "\"TearDown\"", 1);
    for report in [
        TRX.replace("[FAIL]", "still open"),
        nunits.replace("One or more child tests had errors", "still open"),
        XUNIT.replace("<errors />", xunits),
    ] {
        read(report)
            .counts([2, 1, 1, 1])
            .ran
            .prints_text("still open");
    }
    let aborted = r#"<TestRun><Results><UnitTestResult testName="a" outcome="Passed"/></Results><ResultSummary outcome="Aborted"/></TestRun>"#;
    read(aborted).counts([1, 0, 1, 0]).ran.exits(1);
}

#[test]
fn an_outcome_that_is_not_known_is_no_pass() {
    for (sample, passed) in ALL
        .into_iter()
        .zip(["Passed", "Passed", "Success", "Pass", "passed"])
    {
        let odd = sample.replacen(&format!(": \"{passed}\""), ": \"Odd\"", 1);
        read(odd.replacen(&format!("=\"{passed}\""), "=\"Odd\"", 1))
            .counts([1, 1, 1, 1])
            .ran
            .prints_text("its outcome is `Odd`");
    }
}

#[test]
fn ctrf_may_spell_its_numbers_otherwise_and_is_told_what_it_lacks() {
    let report = r#"{"results": {"summary": {"tests": 1.0, "failed": "0"},
        "tests": [{"name": "a", "status": "passed", "duration": "12", "line": 3.0}]}}"#;
    read(report).counts([1, 0, 0, 0]).ran.exits(0);
    assert_unknown(
        &read(report.replace("name", "title")),
        "missing field `name`",
    );
}
