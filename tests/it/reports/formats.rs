//! JUnit XML, TAP and Jest-style JSON, as tools write them.

use super::{assert_unknown, read};
use crate::support::inputs::saved_every_way;
use crate::support::results::Analysed;
use crate::support::shop;

const JUNIT: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="99" failures="0">
<testsuite name="outer" file="t/cart.py"><testsuite name="inner" tests="none">
<testcase classname="Cart" name="café" time="1,024.12"/>
<testcase classname="Cart" name="café" time="0,160" line="x" line="y"/>
<testcase classname="Cart" name="pays" line="7" time=soon><failure message="1 &lt; 2 &#27;[31m&amp; &nbsp;">a < b</failure>
<rerunFailure message="again"><stackTrace>x</stackTrace></rerunFailure><system-out>[[ATTACHMENT|shot.png]]</system-out></testcase>
</testsuite>
<testcase name="flaky"><flakyFailure message="once"/><system-out><![CDATA[</testcase><testcase name="fake"/>]]></system-out></testcase>
<testcase name="broken" line="9"><error>Boom
    at f (t/cart.js:1:2)</error></testcase>
<testcase name="later"><skipped message="no bank"/></testcase>
<testcase name="off" status="notrun"/>
</testsuite>
</testsuites>
"#;

#[test]
fn junit_cases_are_counted_whatever_the_attributes_say() {
    let analysed = read(JUNIT.replace("a < b", "a < b \x00\x08"));
    analysed
        .counts([3, 1, 1, 2])
        .finds("failures-with-exit-zero", "critical")
        .fails_at("Cart.pays", "t/cart.py:7", "1 < 2 & &nbsp;");
    assert_eq!(analysed.failure("broken")["error"], "Boom");
    assert_eq!(analysed.failure("pays")["artifacts"][0], "shot.png");
    let durations = [0, 1].map(|index| {
        analysed.json["runs"][0]["tests"][index]["duration_ms"]
            .as_f64()
            .map(f64::round)
    });
    assert_eq!(durations, [Some(1_024_120.0), Some(160.0)]);
}

#[test]
fn junit_reads_alike_in_utf_8_and_marked_utf_16() {
    let expected = read(JUNIT).tests();
    let mut variants = saved_every_way(JUNIT);
    variants.retain(|(how, _)| *how != "non-breaking spaces");
    variants.push(("false UTF-16", JUNIT.replace("UTF-8", "utf-16").into()));
    for (how, bytes) in variants {
        assert_eq!(read(bytes).tests(), expected, "{how}");
    }
}

#[test]
fn a_stray_byte_costs_no_result_and_another_encoding_is_named() {
    let latin = Vec::from_iter(JUNIT.chars().map(|c| c as u8));
    let expected = read(JUNIT.replace('é', "\u{fffd}")).tests();
    assert_eq!(read(latin).counts([3, 1, 1, 2]).tests(), expected);
    let unmarked = Vec::from_iter(JUNIT.encode_utf16().flat_map(u16::to_le_bytes));
    assert_unknown(
        &read(unmarked),
        "is neither UTF-8 nor UTF-16 with a byte-order mark; have it written as UTF-8",
    );
}

#[test]
fn junit_needs_no_root_and_expands_no_entities() {
    let report = r#"<!DOCTYPE x [<!ENTITY e SYSTEM "sample"><!ENTITY f "&e;&e;">]>
        <testsuite><testcase name="&f;"/></testsuite><testsuite name="setup"><error message="no database"/></testsuite>"#;
    assert_eq!(read(report).tests(), ["error ?: setup", "pass ?: &f;"]);
}

fn printed(output: &str) -> Analysed {
    let shop = shop();
    shop.file("sample", output)
        .script("node_modules/.bin/tape", "cat sample");
    shop.analyse(&["full", "--command", "node_modules/.bin/tape t.js"])
}

#[test]
fn tap_is_read_from_files_and_from_output() {
    let tap = "TAP version 14
# Subtest: cart
    ok 1 - adds \\# SKIP
    not ok 2 - pays
      ---
      message: 'wrong sum'
      at:
        file: t/cart.js
        line: 7
      stack: |
        ok 9 - no test
      ...
    1..2
not ok 1 - cart
noise
ok 2 - bank # SKIP no bank
not ok 3 - refunds # todo later
ok 4
1..4
";
    for analysed in [read(tap), read(tap.replace('\n', "\r")), printed(tap)] {
        assert_eq!(
            analysed.tests(),
            [
                "fail t/cart.js: cart > pays",
                "pass ?: cart > adds # SKIP",
                "pass ?: test 4",
                "skip ?: bank",
                "skip ?: refunds"
            ]
        );
        analysed
            .fails_at("pays", "t/cart.js:7", "wrong sum")
            .does_not_find("results-unavailable")
            .does_not_find("aborted")
            .does_not_find("unexplained-skip");
    }
}

#[test]
fn tapes_assertions_are_named_after_their_test() {
    let tape = "TAP version 13\n# cart\nok 1 adds\nnot ok 2 should be equal\n  ---\n    operator: equal\n    expected: 2\n    actual:   1\n    \
        at: Test.<anonymous> (t.js:4:5)\n  ...\n\n1..2\n# tests 2\n# pass  1\n# fail  1\n";
    printed(tape).counts([1, 1, 0, 0]).fails_at(
        "cart should be equal",
        "t.js:4",
        "expected: 2\nactual: 1",
    );
}

#[test]
fn tap_that_ends_early_is_aborted() {
    for tap in [
        "1..3\nok 1\n",
        "TAP version 13\nok 1\n",
        "1..1\nok 1\nBail out! no database\n",
    ] {
        printed(tap).finds("aborted", "critical");
        read(tap).finds("aborted", "critical");
    }
    printed("1..1\nok 1\n1..2\nok 1\nok 2\nok 1\n1..1\n")
        .counts([4, 0, 0, 0])
        .does_not_find("aborted");
    printed("1..0 # SKIP no bank\n").finds("no-tests", "critical");
    super::assert_unknown(
        &printed("ok 1 file copied\nok  \tshop\t0.1s\n"),
        "reported no results",
    );
}

#[test]
fn jest_style_json_is_read() {
    let report = r#"{"numTotalTests": 3, "testResults": [
        {"name": "a.test.js", "status": "failed", "assertionResults": [
            {"fullName": "cart adds", "status": "passed", "duration": null},
            {"ancestorTitles": ["cart"], "title": "pays", "status": "failed", "location": {"line": 7}, "failureMessages": ["Error: no\n    at x (a.test.js:7:1)"]},
            {"title": "later", "status": "todo"}]},
        {"name": "b.test.js", "status": "failed", "message": "Cannot find module 'x'", "assertionResults": []}]}"#;
    let analysed = read(report);
    analysed
        .counts([1, 1, 1, 1])
        .fails_at("cart pays", "a.test.js:7", "Error: no");
    assert_eq!(
        analysed.failure("b.test.js")["error"],
        "Cannot find module 'x'"
    );
}
