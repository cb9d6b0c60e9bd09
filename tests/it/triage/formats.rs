//! Verdicts, relation and risk in every output format.

use serde_json::Value;

use super::shell_suite::shell_suite;
use super::{BREAKS_SOUND, HARMLESS, with_old_failure};
use crate::support::Dir;

const FILES: [&str; 7] = [
    "--junit",
    "r.xml",
    "--html",
    "r.html",
    "--markdown",
    "r.md",
    "--github",
];

/// Since `saved.json`, `near` and `remote` have broken; `ancient` failed before. Only `near` is related.
fn with_three_failures() -> Dir {
    let repo = shell_suite();
    repo.failing("ancient", "ancient", "always")
        .breakable("near")
        .breakable("remote")
        .commit();
    repo.regress(&["full", "--json", "saved.json"]).exits(1);
    repo.file("broken", "").file("near.js", "");
    repo
}

#[track_caller]
fn in_order(text: &str, parts: &[&str]) {
    parts
        .iter()
        .fold(text, |rest, part| match rest.split_once(part) {
            Some((_, rest)) => rest,
            None => panic!("{part:?} is missing or out of order in\n{text}"),
        });
}

fn verdict_in_junit(repo: &Dir, test: &str) -> String {
    let xml = repo.read("r.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let named = |node: &roxmltree::Node, name| node.attribute("name") == Some(name);
    let case = document
        .descendants()
        .find(|node| named(node, test))
        .expect(&xml);
    assert!(
        case.children().any(|node| node.has_tag_name("failure")),
        "{xml}"
    );
    let verdict = case
        .descendants()
        .find(|node| named(node, "verdict"))
        .expect(&xml);
    verdict.attribute("value").unwrap().to_owned()
}

#[test]
fn every_format_gives_verdicts_with_the_highest_risk_first() {
    let repo = with_three_failures();
    let result = repo.analyse(&[&["full", "--baseline", "saved.json"], &FILES[..]].concat());
    let ran = result
        .ran
        .exits(1)
        .prints("  Verdict: regression. It fails here, and passes in the baseline.");
    let order = [
        "remote",
        "regression",
        "passes in the baseline",
        "unrelated",
        "high",
        "near",
        "regression",
        "named after near.js",
        "medium",
        "ancient",
        "pre-existing",
        "low",
    ];
    for text in [&ran.stdout, &repo.read("r.md"), &repo.read("r.html")] {
        in_order(
            text,
            &[&["Not fully explained: not every failure"], &order[..]].concat(),
        );
    }
    in_order(&ran.stderr, &[&["::error"], &order[..]].concat());
    assert_eq!(verdict_in_junit(&repo, "remote"), "regression");
    assert_eq!(verdict_in_junit(&repo, "ancient"), "pre-existing");
    in_order(
        &repo.read("r.xml"),
        &[
            r#"tests="3" failures="3""#,
            "Not fully explained",
            "Verdict: regression",
        ],
    );

    let json = &result.json;
    assert_eq!(json["regressions"]["count"], 2);
    let first = &json["regressions"]["details"][0];
    assert_eq!(
        [
            &first["repo"],
            &first["test_name"],
            &first["regression_risk"]
        ],
        ["shop", "remote", "high"]
    );
    assert_eq!(json["runs"][0]["fully_explained"], false);
    assert!(json["runs"][0]["unexplained_reason"].is_string());
}

#[test]
fn three_long_failures_with_their_verdicts_fit_in_4_kib() {
    let repo = shell_suite();
    let fail = |word: &str| {
        for name in ["a", "b", "c"] {
            repo.failing(
                name,
                &name.repeat(500),
                &format!("{name} {}", word.repeat(500)),
            );
        }
    };
    fail("before");
    repo.commit()
        .regress(&["full", "--json", "saved.json"])
        .exits(1);
    fail("after");
    let ran = repo.regress(&["full", "--baseline", "saved.json"]);
    let analysis = ran.stdout.split_once("\nAnalysis\n").unwrap().1;
    assert_eq!(analysis.matches("another cause").count(), 3, "{ran}");
    assert!(analysis.len() < 4096, "{} bytes", analysis.len());
}

#[test]
fn progress_tells_a_further_run_from_the_gate() {
    let repo = shell_suite();
    repo.breakable("sound").branch_off().file("broken", "");
    let ran = repo.regress(&["full", "--base", "main", "--progress", "json"]);
    let events = ran
        .stderr
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let (gate, further): (Vec<_>, Vec<_>) = events.partition(|event| event["purpose"].is_null());
    assert_eq!(gate.len(), 2, "{ran}");
    assert_eq!(gate[1]["result"], "fail");
    assert_eq!(further[0]["purpose"], "retry");
    for event in &further {
        let activity = event["activity"].as_str().unwrap();
        assert!(
            event["result"].is_null() && !activity.contains("passed"),
            "{event}"
        );
    }
    repo.regress(&["full", "--base", "main"])
        .says("The retry of the failed tests of shop ended after");
}

#[test]
#[ignore = "needs node"]
fn an_excused_gate_never_looks_green() {
    let repo = with_old_failure("node --test");
    repo.regress(&["full", "--json", "saved.json"]).exits(1);
    repo.file("rules.js", HARMLESS);
    let call = [
        "full",
        "--baseline",
        "saved.json",
        "--fail-on",
        "regression",
    ];
    let result = repo.analyse(&[&call[..], &FILES].concat());
    (result.ran.exits(0).prints("Gate result: FAIL"))
        .says("The exit code is 0. The gate failed, but")
        .says("::warning title=regress%3A Failed%2C but excused")
        .never_says("::error");
    assert!(result.ran.stdout.contains("  Fully explained: "));
    assert_eq!(result.json["runs"][0]["fully_explained"], true);
    assert!(
        repo.read("r.md")
            .starts_with("# Test results: Failed, but excused\n")
    );
    assert!(
        repo.read("r.html")
            .contains(r#"verdict doubt"><h1>Failed, but excused"#)
    );
    assert_eq!(verdict_in_junit(&repo, "old"), "pre-existing");
}

#[test]
#[ignore = "needs node"]
fn a_failure_in_a_later_stage_reaches_the_junit_file() {
    let repo = with_old_failure("node --test test/old.test.js && node --test test/sound.test.js");
    repo.regress(&["full", "--json", "saved.json"]).exits(1);
    repo.file("rules.js", BREAKS_SOUND);
    let result = repo.analyse(&["full", "--baseline", "saved.json", "--junit", "r.xml"]);
    assert_eq!(
        result.failure("sound")["verdict"],
        verdict_in_junit(&repo, "sound")
    );
    assert!(repo.read("r.xml").contains(r#"tests="2" failures="2""#));
}

#[test]
fn the_html_test_list_links_each_failure_to_its_own_cluster() {
    let repo = super::shell_suite::shell_suite();
    repo.failing("a_old", "old", "long broken")
        .breakable("new")
        .branch_off();
    repo.file("broken", "")
        .triage(&["--html", "../r.html"])
        .ran
        .exits(1);
    let page = repo.read("../r.html");
    for link in [
        r##"<td><a href="#failure-1">new</a>"##,
        r##"<td><a href="#failure-2">old</a>"##,
    ] {
        assert!(page.contains(link), "{page}");
    }
}
