//! A failure can be understood from the default output.

use super::{FAILS, PASSES, SKIPS, node_repo};
use crate::support::shop;

const NOISE: &str = "node --test; status=$?; seq 200; exit $status";

#[test]
#[ignore = "needs node"]
fn the_tail_shows_the_failures_and_not_the_last_lines() {
    let repo = node_repo(NOISE, &[PASSES, FAILS, SKIPS].concat());
    let ran = repo.regress(&["full"]);
    let tail = ran.exits(1).tail();
    assert_eq!(tail[0], "FAILED rounds (test/cart.test.js:1)");
    assert!(
        tail.contains(&"  1 !== 2") && !tail.contains(&"200"),
        "{ran}"
    );
    assert_eq!(ran.summary(), "1 passed, 1 failed, 1 skipped in T");
    assert_eq!(repo.regress(&["full", "--tail=2"]).tail(), ["199", "200"]);
}

#[test]
#[ignore = "needs node"]
fn many_long_failures_keep_to_the_limits_and_are_counted() {
    let tests = "for (let n = 0; n < 300; n++) test(`case ${n}`, () => { \
        throw new Error(Array.from({ length: 99 }, (_, at) => `${n}.${at} `.repeat(40)).join('\\n')); });";
    let ran = node_repo("node --test", tests).regress(&["full"]);
    let tail = ran.tail();
    assert!(tail.len() <= 80 && ran.stdout.len() < 17 * 1024, "{ran}");
    let shown = tail
        .iter()
        .filter(|line| line.starts_with("FAILED"))
        .count();
    let rest = format!(
        "And {} more failures; `--format json` has all.",
        300 - shown
    );
    assert!(shown > 3 && tail.last() == Some(&&*rest), "{ran}");
}

#[test]
#[ignore = "needs jest"]
fn the_part_that_differs_is_never_cut() {
    let order = "const order = (town) => ({ ...Object.fromEntries(Array.from({ length: 900 }, \
        (_, n) => [`field${n}`, n])), field500: town });";
    for shape in ["order", "(town) => JSON.stringify(order(town))"] {
        let test = format!(
            "{order} const of = {shape}; test('is whole', () => expect(of('Bergen')).toEqual(of('Porto')));"
        );
        let repo = shop();
        repo.with_node_modules()
            .scripts(&[("test", "jest --expand")])
            .file("order.test.js", test);
        let analysed = repo.analyse(&["full"]);
        let (_, analysis) = analysed.ran.stdout.split_once("\nAnalysis\n").unwrap();
        let error = analysed.failure("is whole")["error"].as_str().unwrap();
        for text in [&repo.regress(&["full"]).stdout, analysis, error] {
            assert!(text.contains("Bergen") && text.contains("Porto"), "{text}");
        }
    }
}

#[test]
#[ignore = "needs node"]
fn after_a_crash_the_end_of_the_output_follows_the_failures() {
    let repo = node_repo("node --test; echo waiting; kill -TERM $$", FAILS);
    let ran = repo.regress(&["full"]);
    let tail = ran.tail();
    assert!(
        tail[0].starts_with("FAILED rounds") && tail.contains(&"waiting"),
        "{ran}"
    );
}

#[test]
#[ignore = "needs node"]
fn a_person_gets_colour_and_the_failing_line() {
    let repo = node_repo(
        "node --test",
        "test('rounds', () => {\n  assert.strictEqual(0.5, 1);\n});",
    );
    let source = "> assert.strictEqual(0.5, 1);";
    repo.regress(&["full"])
        .never_says(source)
        .never_says("\x1b");
    let ran = repo.regress(&["full", "--color=always"]);
    let is_coloured = |text| {
        ran.tail()
            .iter()
            .any(|it| it.starts_with('\x1b') && it.contains(text))
    };
    assert!(is_coloured("FAILED rounds") && is_coloured(source), "{ran}");
}

#[test]
#[ignore = "needs node"]
fn json_always_has_metrics_failures_and_issues() {
    let repo = node_repo("node --test", FAILS);
    let json = repo.regress(&["full", "--format=json"]).json();
    assert_eq!(json["runs"][0]["metrics"]["failing"], 1);
    assert_eq!(json["runs"][0]["failures"][0]["test_name"], "rounds");
    assert_eq!(json["issues"][0]["kind"], "failure");

    let plan = repo.regress(&["full", "--format=json", "--dry-run"]).json();
    assert_eq!(
        plan["runs"][0].get("metrics"),
        Some(&serde_json::Value::Null)
    );
    assert_eq!(plan["runs"][0]["failures"], serde_json::json!([]));
    assert_eq!(plan["issues"], serde_json::json!([]));
}
