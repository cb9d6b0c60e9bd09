//! `regress accept`: a plan's criteria beside their tests.

use serde_json::json;

use crate::support::inputs::saved_every_way;
use crate::support::projects::workspace_of;
use crate::support::scoped::shell_shop;
use crate::support::{Dir, Ran, shop};

/// A repo whose suite is `node --test` on these tests.
fn shop_with(tests: &str, plan: &str) -> Dir {
    let shop = shop();
    let source = format!("const {{ test }} = require('node:test');\n{tests}\n");
    shop.suite("node --test")
        .file("cart.test.js", source)
        .file("plan.md", plan);
    shop
}

fn accept(shop: &Dir, more: &[&str]) -> Ran {
    shop.regress(&[&["accept", "--plan", "plan.md"], more].concat())
}

/// Each criterion as `id status: tests`.
fn criteria(shop: &Dir, code: i32) -> Vec<String> {
    let json = accept(shop, &["--format", "json"]).exits(code).json();
    let line = |it: &serde_json::Value| {
        format!("{} {}: {}", it["id"], it["status"], it["tests"]).replace('"', "")
    };
    Vec::from_iter(json["criteria"].as_array().unwrap().iter().map(line))
}

#[test]
#[ignore = "needs node"]
fn a_plan_whose_criteria_all_pass_is_accepted_and_left_as_it_is() {
    let plan = "- [ ] TE-1: adds\n  two items\n- [x] **M24** rounds\n";
    let shop = shop_with("test('TE-1 adds', () => {}); test('m24', () => {});", plan);
    accept(&shop, &[])
        .exits(0)
        .prints("Gate result: PASS")
        .prints("Criteria: 2 passed, 0 failed, 0 gaps")
        .prints("  passed  TE-1  adds two items")
        .prints("    pass: TE-1 adds (cart.test.js)")
        .never_says("Updated");
    assert_eq!(shop.read("plan.md"), plan);
}

#[test]
#[ignore = "needs node"]
fn nothing_passes_while_a_suite_lacks_a_prerequisite() {
    for (needs, code, plan) in [
        ("- **Env vars:** `WEB_URL`", 4, "- [ ] TE-1: adds\n"),
        ("- **Local run:** ci-only", 0, "- [x] TE-1: adds\n"),
    ] {
        let root = workspace_of(&[("api", "node --test"), ("web", "")]);
        root.file("plan.md", "- [ ] TE-1: adds\n")
            .file("api/a.test.js", "require('node:test')('TE-1', () => {});");
        root.dir("web").strategy_rows(
            &[[".", "web", "false", "."]],
            &format!("## Run Prerequisites\n\n### .\n\n{needs}"),
        );
        accept(&root, &["--tick"]).exits(code);
        assert_eq!(root.read("plan.md"), plan);
    }
}

#[test]
#[ignore = "needs node"]
fn a_name_must_hold_the_id_as_a_whole_word() {
    let names = [
        "TE-10",
        "note-1",
        "TE-1.5",
        "test_te_2_a",
        "[TE-3]",
        "UI-TE-1",
    ];
    let tests = names.map(|name| format!("test('{name}', () => {{}});"));
    let plan = ["TE-1", "TE-2", "TE-3", "UI-TE-1"].map(|id| format!("- [ ] {id}: a\n"));
    assert_eq!(
        criteria(&shop_with(&tests.join("\n"), &plan.concat()), 4),
        [
            "TE-1 gap: []",
            "TE-2 passed: [test_te_2_a]",
            "TE-3 passed: [[TE-3]]",
            "UI-TE-1 passed: [UI-TE-1]"
        ]
    );
}

#[test]
#[ignore = "needs node"]
fn a_comment_maps_only_the_test_below_it() {
    let tests = "// Maps to: TE-1, TE-2\n// Why it matters.\ntest('a', () => {\n});\ntest('b', () => {});\n\
        /**\n * Maps to: TE-3\n */\ntest('c', () => {});\n\
        // Maps to: TE-4\n// test('d', () => {});\n\ntest('e', () => {});";
    let plan = [1, 2, 3, 4].map(|number| format!("- [ ] TE-{number}\n"));
    assert_eq!(
        criteria(&shop_with(tests, &plan.concat()), 4),
        [
            "TE-1 passed: [a]",
            "TE-2 passed: [a]",
            "TE-3 passed: [c]",
            "TE-4 gap: []"
        ]
    );
}

#[test]
#[ignore = "needs node"]
fn one_failure_fails_a_criterion_and_one_skip_leaves_a_gap() {
    let tests = "test('A1 a', () => {}); test('A1 b', () => { throw Error('no') });\n\
        test('A2 a', () => {}); test.skip('A2 b', () => {}); test.skip('A3', () => {}); test('A4', () => {});";
    let plan = "- [ ] A1\n- [ ] A2\n- [ ] A3\n- [ ] A4\n- [ ] OAuth2 works\n";
    let shop = shop_with(tests, plan);
    assert_eq!(
        criteria(&shop, 1),
        [
            "A1 failed: [A1 a,A1 b]",
            "A2 gap: [A2 a,A2 b]",
            "A3 gap: [A3]",
            "A4 passed: [A4]",
            "null gap: []"
        ]
    );
    accept(&shop, &["--tick"])
        .exits(1)
        .prints("Updated 1/5 criteria checkboxes in plan.md");
    assert_eq!(shop.read("plan.md"), plan.replace("[ ] A4", "[x] A4"));
}

#[test]
fn only_checkboxes_under_the_heading_and_outside_code_are_criteria() {
    let plan = "# Acceptance of refunds\n- [ ] T-1 a chore\n## Test Expectations\n- [ ] TE-1: a\n- TE-2\n\
        ```\n- [ ] TE-1\n```\n<!-- - [ ] TE-4 -->\n### More\n1. [-] `TE-5` b\n## Notes\n- [ ] N-1\n\
        ## Acceptance criteria\n* [X] **AC-1:** c\n";
    let shop = shop_with("", plan);
    shop.suite("true");
    assert_eq!(
        criteria(&shop, 4),
        ["TE-1 gap: []", "TE-5 gap: []", "AC-1 gap: []"]
    );
}

#[test]
fn a_bad_plan_stops_the_call_before_anything_runs() {
    let shop = shop();
    shop.suite(r#"echo ran >> "$RAN_LOG""#);
    accept(&shop, &[]).exits(2).says("does not exist");
    shop.regress(&["accept"]).exits(2).says("--plan");
    for (plan, cause) in [
        ("- [ ] TE-1\n- [ ] te_1\n", "repeated from line 1"),
        ("Prose.\n- TE-1\n", "has no criteria"),
        ("- [ ] T-1\n## Acceptance\n", "has no criteria"),
        ("- [ ] T-1\n\n```\n- [ ] T-2\n", "never closed"),
    ] {
        shop.file("plan.md", plan);
        let ran = accept(&shop, &["--format", "json"]);
        assert_eq!(ran.exits(2).says(cause).json()["outcome"], "STOPPED");
    }
    assert!(shop.logged().is_empty());
}

#[test]
#[ignore = "needs node"]
fn ticking_changes_no_other_byte_however_the_plan_was_saved() {
    let plan =
        "# Plän\n\n```\n- [ ] TE-1\n```\n\n- [ ] TE-1: ਊ keeps [ ] this\n- [ ] TE-2\n- [X] TE-3\n";
    let shop = shop_with("test('TE-1 TE-3', () => {});", plan);
    let ticked = saved_every_way(&plan.replace("[ ] TE-1:", "[x] TE-1:"));
    for ((way, before), (_, after)) in saved_every_way(plan).into_iter().zip(ticked) {
        shop.file("plan.md", before);
        accept(&shop, &["--tick"])
            .exits(4)
            .prints("Updated 1/3 criteria checkboxes in plan.md");
        let now = std::fs::read(shop.path.join("plan.md")).unwrap();
        assert_eq!(now, after, "{way}");
    }
}

#[test]
#[ignore = "needs node"]
fn ticking_replaces_the_file_whole_and_keeps_edits_made_during_the_run() {
    let tests = "test('TE-1 TE-2', () => require('fs').copyFileSync('edited.md', 'plan.md'));";
    let shop = shop_with(tests, "- [ ] TE-1: a\n- [ ] TE-2: b\n");
    let edited = "New words.\n\n- [ ] TE-2: harder\n- [ ] TE-1: a\n";
    shop.file("edited.md", edited);
    std::fs::hard_link(shop.path.join("plan.md"), shop.path.join("old.md")).unwrap();
    let ran = accept(&shop, &["--tick", "--format", "json"]);
    ran.exits(0).says("Updated 1/2 criteria checkboxes");
    assert_eq!(ran.json()["criteria"][0]["text"], "a");
    assert_eq!(shop.read("plan.md"), edited.replace("[ ] TE-1", "[x] TE-1"));
    assert_eq!(shop.read("old.md"), edited);
}

#[test]
fn tokens_and_options_work_on_either_side_of_the_subcommand() {
    let mut shop = shell_shop();
    shop.shell_test("tests/refund.sh", &["UC-08"]);
    shop.file("plan.md", "- [ ] TE-1\n");
    shop.stamp();
    accept(&shop, &["--dry-run", "--tick"]).exits(0);
    accept(&shop, &["shop:UC-08"])
        .exits(4)
        .prints("Mode: Scoped");
    assert_eq!(shop.logged(), ["tests/refund.sh"]);
    let line = "-C shop --command false accept --plan plan.md --json out.json";
    let args = Vec::from_iter(line.split(' '));
    shop.dir("..").regress(&args).exits(1);
    let saved: serde_json::Value = serde_json::from_str(&shop.read("out.json")).unwrap();
    assert_eq!(saved["criteria"][0]["tests"], json!([]));
}

#[test]
fn a_criterion_is_a_gap_when_a_runner_did_not_get_to_all_its_tests() {
    for (suite, code, status) in [
        (
            r"printf 'TAP version 13\n1..2\nok 1 A1 a\nok 2 A1 b\n'",
            0,
            "passed",
        ),
        (r"printf 'TAP version 13\n1..2\nok 1 A1 a\n'", 1, "gap"),
        (
            r"printf 'TAP version 13\n1..3\nok 1 A1 a\nnot ok 2 c\nBail out!\n'; false",
            1,
            "gap",
        ),
    ] {
        let shop = shop();
        shop.script("check", suite)
            .suite("./check")
            .file("plan.md", "- [ ] A1\n");
        let found = criteria(&shop, code);
        assert!(
            found[0].starts_with(&format!("A1 {status}:")),
            "{suite}: {found:?}"
        );
    }
}

#[test]
#[ignore = "needs node and mocha"]
fn a_focus_or_a_file_that_does_not_load_ticks_nothing() {
    let shop = shop_with("test('A1 a', () => {});", "- [ ] A1\n");
    shop.file("other.test.js", "((");
    accept(&shop, &["--tick"]).exits(1);
    shop.with_node_modules()
        .suite("node_modules/.bin/mocha focused.js")
        .file(
            "focused.js",
            "it.only('A1 a', () => {}); it('A1 b', () => {});",
        );
    accept(&shop, &["--tick"]).exits(1);
    accept(&shop, &["--tick", "--allow=focused"]).exits(4);
    assert_eq!(shop.read("plan.md"), "- [ ] A1\n");
}

#[test]
#[ignore = "needs node"]
fn a_call_that_never_started_may_hold_tests_of_any_criterion() {
    let tests = "test('A1 a', () => {}); test('other', () => { throw 1; });";
    let shop = shop_with(tests, "- [ ] A1\n");
    shop.file(
        "later.test.js",
        "require('node:test')('A1 b', () => { throw 1; });",
    )
    .suite("node --test cart.test.js && node --test later.test.js");
    assert!(criteria(&shop, 1)[0].starts_with("A1 gap:"));
}
