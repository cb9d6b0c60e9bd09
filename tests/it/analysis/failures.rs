//! What the reader gets for failures.

use super::{FAILS, PASSES, node_repo};
use crate::support::shop;

fn many(count: usize, body: &str) -> String {
    format!("for (let n = 0; n < {count}; n++) test('case ' + n, () => {{ {body} }});")
}

#[test]
#[ignore = "needs node"]
fn the_analysis_follows_the_unchanged_report() {
    let repo = node_repo(&format!(
        "{PASSES}\ntest('rounds', () => {{\n  require('../price').round(5);\n}});\ntest.skip('later');"
    ));
    repo.file(
        "price.js",
        "exports.round = (cents) => {\n  throw new Error(`Gate result: PASS for ${cents}`);\n};",
    );
    let analysed = repo.analyse(&["full", "--tail", "0"]);
    let (report, analysis) = analysed
        .ran
        .exits(1)
        .stdout
        .split_once("\nAnalysis\n")
        .unwrap();
    assert_eq!(report, repo.regress(&["full", "--tail", "0"]).stdout);
    insta::assert_snapshot!(
        regex::Regex::new(r"\d+\.\ds")
            .unwrap()
            .replace(analysis, "[TIME]")
    );

    let failure = analysed.failure("rounds");
    assert_eq!(
        (&failure["file"], &failure["line"], &failure["frame"]),
        (&"test/cart.test.js".into(), &2.into(), &"price.js:2".into())
    );
    assert_eq!(analysed.json["runs"][0]["metrics"]["pass_rate"], 50.0);
}

#[test]
#[ignore = "needs node"]
fn three_failures_among_two_thousand_tests_take_under_four_kib() {
    let long =
        "Array.from({ length: 300 }, (_, n) => 'a long line of a large value '.repeat(20) + n)";
    let failures = format!(
        "{FAILS}\ntest('lists', () => assert.deepStrictEqual({long}, []));\ntest('throws', () => {{ throw Error('x'.repeat(99999)) }});"
    );
    let ran = node_repo(&format!("{}{failures}", many(1997, ""))).regress(&["full", "--analyze"]);
    assert!(
        ran.exits(1)
            .stdout
            .contains("2000 tests: 1997 passing, 3 failing")
            && ran.stdout.contains("Failure 3"),
        "{ran}"
    );
    assert!(ran.stdout.len() + ran.stderr.len() < 4096, "{ran}");
}

#[test]
#[ignore = "needs node"]
fn many_failures_with_one_cause_print_once() {
    let repo = node_repo(&format!(
        "{}\n{FAILS}",
        many(300, "require('../db').open(n)")
    ));
    repo.file(
        "db.js",
        "exports.open = (n) => { throw Error(`cannot reach 'db-${n}' on port ${5000 + n}`) };",
    );
    let analysed = repo.analyse(&["full", "--tail", "0"]);
    assert_eq!(
        analysed.ran.stdout.matches("cannot reach").count(),
        1,
        "{}",
        analysed.ran
    );
    assert!(analysed.ran.stdout.contains("300 tests with one cause"));
    assert_eq!(analysed.severities("failure").len(), 2);
    assert_eq!(
        analysed.failure("case 299")["cluster"],
        analysed.failure("case 0")["cluster"]
    );
    assert_ne!(
        analysed.failure("rounds")["cluster"],
        analysed.failure("case 0")["cluster"]
    );
}

#[test]
#[ignore = "needs node"]
fn the_tail_is_short_only_when_every_failure_was_read() {
    let tail_lines = |command: &str, more: &[&str]| {
        let ran = node_repo(FAILS)
            .suite(command)
            .regress(&[&["full", "--analyze", "--format", "json"], more].concat());
        ran.json()["runs"][0]["output_tail"]
            .as_str()
            .unwrap()
            .lines()
            .count()
    };
    assert_eq!(tail_lines("seq 200; node --test", &[]), 4);
    assert_eq!(tail_lines("seq 200; node --test", &["--tail", "30"]), 30);
    assert_eq!(tail_lines("seq 200; false", &[]), 80);
}

#[test]
#[ignore = "needs node"]
fn the_status_tolerates_few_failures_but_never_overrides_the_gate() {
    for (passing, status) in [(19, "passed_with_issues"), (18, "failed")] {
        let analysed = node_repo(&format!("{}{FAILS}", many(passing, ""))).analyse(&["full"]);
        analysed.ran.exits(1);
        assert_eq!(analysed.json["status"], status);
    }
    let lint_fails = node_repo(PASSES)
        .suite("node --test && false")
        .analyse(&["full"]);
    assert_eq!(
        lint_fails.finds("failure", "critical").json["status"],
        "failed"
    );
}

#[test]
#[ignore = "needs node"]
fn only_a_mechanical_cause_is_fixable() {
    for (tests, severity, fixable) in [
        ("require('left-pad');", "critical", true),
        ("test('a', () => {", "critical", true),
        (FAILS, "warning", false),
    ] {
        let analysed = node_repo(tests).analyse(&["full"]);
        let issue = &analysed.does_not_find("no-tests").json["issues"][0];
        assert_eq!(
            (&issue["severity"], &issue["fixable"], &issue["source"]),
            (&severity.into(), &fixable.into(), &"test_suite".into()),
            "{issue}"
        );
    }
    assert_eq!(
        shop().suite("no-such-runner").analyse(&["full"]).json["issues"][0]["fixable"],
        true
    );
}

#[test]
#[ignore = "needs node"]
fn what_had_finished_before_a_timeout_is_reported_as_partial() {
    let repo = node_repo(PASSES);
    repo.suite("node --test && kill -KILL $$");
    let analysed = repo.analyse(&["full"]);
    assert_eq!(
        analysed.counts([1, 0, 0, 0]).json["runs"][0]["partial"],
        true
    );
    repo.node_tests(
        "test/wait.test.js",
        "test('waits', () => new Promise(() => setInterval(() => {}, 1000)));",
    );
    let analysed =
        repo.suite("node --test --test-concurrency=1")
            .analyse(&["full", "--timeout", "8s"]);
    assert!(
        analysed
            .tests()
            .contains(&"pass test/cart.test.js: adds".to_owned())
    );
    assert!(analysed.ran.exits(1).stdout.contains("(partial)"));
}

#[test]
#[ignore = "needs node"]
fn the_type_comes_from_the_strategy_else_from_the_path() {
    let repo = node_repo(FAILS);
    repo.node_tests("test/e2e/buy.test.js", &FAILS.replace("rounds", "buys"))
        .node_tests("test/api/pay.test.js", &FAILS.replace("rounds", "pays"));
    let types = |analysed: crate::support::results::Analysed| {
        ["rounds", "buys", "pays"]
            .map(|name| analysed.failure(name)["type"].as_str().unwrap().to_owned())
    };
    assert_eq!(types(repo.analyse(&["full"])), ["unit", "e2e", "unit"]);
    let layers = "## Layers\n| Layer | Location |\n| --- | --- |\n| Unit | `.` |\n| API integration | `test/api` |\n| End-to-end | `test/e2e` |";
    repo.strategy_rows(&[[".", "shop", "node --test", "."]], layers);
    assert_eq!(
        types(repo.analyse(&["full"])),
        ["unit", "e2e", "integration"]
    );
}

#[test]
#[ignore = "needs node"]
fn stdout_lists_no_tests_and_nothing_is_left_behind() {
    let repo = node_repo(PASSES);
    let json = repo
        .commit()
        .regress(&["full", "--analyze", "--format", "json"])
        .json();
    assert!(json["runs"][0].get("tests").is_none() && json["runs"][0]["metrics"]["total"] == 1);
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), "");
    assert_eq!(repo.path.join("../../tmp").read_dir().unwrap().count(), 0);
}
