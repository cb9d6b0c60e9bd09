//! Failures that a command expects or retries, and those that only look so.

use crate::support::{Dir, shop};

/// `test_flaky` fails once for each value of `$A`. `bad/` always fails.
fn flaky_shop() -> Dir {
    let shop = shop();
    shop.file(
        "tests/test_a.py",
        "import os\ndef test_steady(): pass\ndef test_flaky():\n    \
         had_failed = os.path.exists('seen')\n    open('seen', 'w')\n    assert had_failed\n",
    )
    .file("bad/test_bad.py", "def test_bad(): assert 0\n")
    .file("pytest.ini", "[pytest]\ntestpaths = tests\n");
    shop
}

#[track_caller]
fn ends(shop: &Dir, command: &str, counts: [u64; 4], code: i32) {
    std::fs::remove_file(shop.path.join("seen")).ok();
    let analysed = shop.analyse(&["full", "--command", command]);
    analysed.counts(counts).ran.exits(code);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_is_retried_into_a_pass_counts_once() {
    let shop = flaky_shop();
    shop.script("bin/retry", "\"$@\" || \"$@\"");
    for command in [
        "pytest || pytest --lf",
        "for i in 1 2 3; do pytest && break; done",
        "pytest -x || pytest -x",
        "bin/retry pytest",
    ] {
        ends(&shop, command, [2, 0, 0, 0], 0);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_later_pass_that_is_no_retry_keeps_the_failure() {
    let shop = flaky_shop();
    for (command, counts) in [
        ("A=1 pytest; A=2 pytest", [3, 1, 0, 0]),
        ("for a in 1 2; do A=$a pytest; done", [3, 1, 0, 0]),
        ("A=1 pytest; A=2 pytest || A=2 pytest --lf", [3, 1, 0, 0]),
        ("pytest || pytest -k steady", [2, 1, 0, 0]),
        ("pytest bad || pytest bad --lf || true", [0, 1, 0, 0]),
    ] {
        ends(&shop, command, counts, 1);
    }
}

#[test]
#[ignore = "needs pytest and make"]
fn an_expected_failure_is_none() {
    let shop = flaky_shop();
    shop.file(
        "Makefile",
        ".PHONY: test\ntest:\n\tpytest -k steady\n\t@pytest bad; test $$? -eq 1\n",
    )
    .script("check.sh", "if out=$(pytest bad); then exit 1; fi");
    ends(&shop, "! pytest bad", [1, 0, 0, 0], 0);
    ends(&shop, "make test", [2, 0, 0, 0], 0);
    ends(&shop, "pytest -k steady && sh check.sh", [2, 0, 0, 0], 0);
    ends(&shop, "pytest tests; ! pytest bad", [2, 1, 0, 0], 1);
    ends(
        &shop,
        "if ! pytest bad; then echo failed; fi",
        [0, 1, 0, 0],
        1,
    );
}

#[test]
fn a_repeated_case_of_a_report_is_a_retry_only_if_the_runner_passes() {
    let shop = shop();
    let (failed, passed) = (
        r#"<testcase name="a"><failure/></testcase>"#,
        r#"<testcase name="a"/>"#,
    );
    for (cases, command, counts, code) in [
        ([failed, passed], "cp sample r.xml", [1, 0, 0, 0], 0),
        ([passed, passed], "cp sample r.xml", [2, 0, 0, 0], 0),
        ([passed, failed], "cp sample r.xml", [1, 1, 0, 0], 1),
        ([failed, passed], "cp sample r.xml; exit 1", [1, 1, 0, 0], 1),
        ([failed, passed], "./run-tests || true", [1, 1, 0, 0], 1),
    ] {
        shop.file(
            "sample",
            format!("<testsuite>{}</testsuite>", cases.concat()),
        )
        .script("run-tests", "cp sample r.xml; exit 1");
        let analysed = shop.analyse(&["full", "--command", command, "--reports", "r.xml"]);
        analysed.counts(counts).ran.exits(code);
    }
}
