//! Which row a test belongs to, prerequisites, merging, and the report's order.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use insta::assert_snapshot;
use serde_json::json;

use super::{mapped_shop, shop_and_qa};
use crate::support::scoped::{Product, shell_shop};
use crate::support::{STRATEGY, sandbox};

const OWN: [&str; 4] = [".", "shop", "./run-all", "."];
const API: [&str; 4] = ["../qa/api", "qa", "./run-all", "../qa"];
const E2E: [&str; 4] = ["../qa/e2e", "qa", "./run-all", "../qa"];

/// `UC-08` has a test in each of three rows. `e2e` is the prerequisites of the last.
fn three_rows(e2e: &str) -> Product {
    let needs = format!("## Run Prerequisites\n\n### ../qa/e2e\n\n{e2e}\n");
    let mut shop = shop_and_qa().0.product(&[OWN, API, E2E], &needs);
    shop.shell_test("../qa/e2e/refund.sh", &["UC-08", "UC-10"])
        .shell_test("../qa/api/refund.sh", &["UC-08", "domain-billing"])
        .shell_test("../qa/api/order.sh", &["UC-01"])
        .shell_test("tests/refund.sh", &["UC-08"])
        .stamp();
    shop
}

#[test]
fn a_token_runs_its_tests_in_every_repo_and_no_others() {
    let shop = three_rows("");
    let ran = shop.regress(&["shop:UC-08", "--progress", "none"]);
    assert_snapshot!(ran.exits(0).stdout, @r"
    Workspace: 2 runs
    Mode: Scoped

    Repo: shop
    Mode: Scoped
    Suite(s) run: ./run-files tests/refund.sh
    Gate result: PASS

    Repo: qa
    Mode: Scoped
    Suite(s) run: ./run-files api/refund.sh e2e/refund.sh
    Gate result: PASS

    Not run: None
    Unmapped scope (not run): None
    Overall gate result: PASS
    ");
    ran.says("shop:UC-08 selects qa/api/refund.sh (inferred). Evidence: `rules` in shop/src/rules.txt: Checks them.");
    assert_eq!(
        shop.logged(),
        [
            "tests/refund.sh",
            "../qa/api/refund.sh",
            "../qa/e2e/refund.sh"
        ]
    );
}

#[test]
fn scoped_blocks_come_first_and_the_lists_keep_the_order_of_the_request() {
    let shop = three_rows("- **Services:** `db` — `false`");
    shop.repo("../site")
        .strategy_rows(&[[".", "site", "none", "."]], "");
    shop.repo("../docs");
    shop.file("../qa/api/order.sh", "echo not ok; exit 1")
        .file("../qa/api/order.sh.orig", "");
    let words = [
        "full:site",
        "full:shop",
        "shop:UC-99",
        "shop:UC-01",
        "full:ghost",
        "shop:UC-10",
        "full:docs",
    ];
    assert_snapshot!(shop.regress(&words).exits(1).stdout, @r"
    Workspace: 2 runs
    Mode: Scoped + full

    Repo: qa
    Mode: Scoped
    Suite(s) run: ./run-files api/order.sh
    Gate result: FAIL
      | not ok

    Repo: shop
    Mode: Full suite
    Suite(s) run: ./run-all
    Gate result: PASS

    Not run: site — no tests in repo; shop: ../qa/e2e — db unavailable; docs — no full-suite command found
    Unmapped scope (not run): shop:UC-99 — unrecognized; full:ghost — repo not found; shop:UC-10 — mapping unresolved
    Overall gate result: FAIL
    ");
}

#[test]
fn blocks_are_in_token_order_then_row_order() {
    assert_eq!(
        three_rows("").outline(&["shop:UC-01", "shop:UC-08", "shop:domain-billing"]),
        [
            "qa ~ ./run-files api/order.sh api/refund.sh e2e/refund.sh ~ [WORK]/qa",
            "shop ~ ./run-files tests/refund.sh ~ [WORK]/shop"
        ]
    );
}

#[test]
fn selections_merge_across_prefixes() {
    let shop = three_rows("");
    let mut bank = shop
        .repo("../bank")
        .product(&[[".", "bank", "none", "."], API], "");
    bank.maps("../qa/api/order.sh", &["UC-01"])
        .maps("../qa/api/refund.sh", &["UC-01"])
        .stamp();
    let ran = shop.regress(&["shop:domain-billing", "bank:UC-01"]);
    ran.exits(0)
        .prints("Workspace: 1 runs")
        .leaves_unmapped("None");
    assert_eq!(shop.logged(), ["../qa/api/order.sh", "../qa/api/refund.sh"]);
}

#[test]
fn a_row_that_misses_a_prerequisite_is_not_run_and_its_matches_still_count() {
    for (needs, reason) in [
        ("- **Local run:** ci-only", "ci-only"),
        ("- **Env vars:** `SHOP_URL`", "env var SHOP_URL unset"),
        ("- **Services:** `db` — `false`", "db unavailable"),
    ] {
        let shop = three_rows(needs);
        let not_run = format!("Not run: shop: ../qa/e2e — {reason}");
        shop.regress(&["shop:UC-10"])
            .exits(3)
            .prints(&not_run)
            .leaves_unmapped("None");
        let ran = shop.regress(&["shop:UC-08", "shop:UC-10"]);
        ran.exits(if reason == "ci-only" { 0 } else { 4 })
            .prints(&not_run)
            .prints("Suite(s) run: ./run-files api/refund.sh");
        assert_eq!(shop.logged(), ["tests/refund.sh", "../qa/api/refund.sh"]);
        shop.regress(&["shop:UC-01"]).prints("Not run: None");
    }
}

#[test]
fn rows_with_different_prerequisites_merge_when_all_are_met() {
    let shop =
        three_rows("- **Services:** `db` — `echo checked >> \"$RAN_LOG\"`\n- **Local run:** slow");
    let words = ["shop:UC-10", "shop:domain-billing", "--include", "slow"];
    assert_eq!(shop.outline(&words).len(), 1);
    shop.regress(&words).exits(0).prints("Workspace: 1 runs");
    assert_eq!(
        shop.logged(),
        ["checked", "../qa/api/refund.sh", "../qa/e2e/refund.sh"]
    );
}

#[test]
fn a_row_with_no_folder_or_no_command_is_not_run() {
    for (row, reason) in [
        (
            [".", "shop", "./run-all", "gone"],
            "run directory unavailable",
        ),
        ([".", "shop", "none", "."], "no tests in repo"),
    ] {
        let shop = mapped_shop();
        shop.strategy_rows(&[row], "");
        let ran = shop.regress(&["shop:UC-08"]);
        ran.exits(3)
            .prints(&format!("Not run: shop: . — {reason}"))
            .leaves_unmapped("None");
    }
}

#[test]
fn a_test_belongs_to_the_deepest_location_by_real_path() {
    let shop = mapped_shop();
    symlink("tests", shop.path.join("alias")).unwrap();
    shop.strategy_rows(&[OWN, ["alias", "suite", "./run-all", "alias"]], "");
    assert_eq!(
        shop.outline(&["shop:UC-08"]),
        ["suite ~ ./run-files refund.sh ~ [WORK]/shop/tests"]
    );
}

#[test]
fn among_equal_locations_the_runner_decides_and_then_the_pattern() {
    let mut shop = shell_shop();
    shop.file("tests/a.test.js", "require('node:test')");
    shop.maps("tests/a.test.js", &["UC-01"]);
    shop.shell_test("tests/b.sh", &["UC-08"]).stamp();
    let rows = "| . | other | unit | **/*.js | ./run-other | . |\n| . | node | unit | lib/*.js | node --test | . |\n";
    shop.file(
        STRATEGY,
        shop.read(STRATEGY)
            .replace("| . | shop", &format!("{rows}| . | shop")),
    );
    assert_eq!(
        shop.outline(&["shop:UC-01", "shop:UC-08"]),
        [
            "node ~ node --test tests/a.test.js ~ [WORK]/shop",
            "shop ~ ./run-files tests/b.sh ~ [WORK]/shop"
        ]
    );
}

#[test]
fn rows_that_narrow_to_the_same_command_run_it_once() {
    let shop = mapped_shop();
    shop.strategy_rows(&[OWN, [".", "shop", "./run-other", "."]], "");
    shop.regress(&["shop:UC-08"])
        .exits(0)
        .prints("Workspace: 1 runs");
    assert_eq!(shop.logged(), ["tests/refund.sh"]);
}

#[test]
fn a_command_that_cannot_be_narrowed_stops_only_its_part_of_a_token() {
    let mut shop = three_rows("");
    let embedded = json!({"placement": "embedded", "identity": "pays", "selector": "pays"});
    shop.file("src/pay.c", "pays");
    shop.maps_test("src/pay.c", embedded, &["UC-08"]).stamp();
    fs::remove_file(shop.path.join("../qa/regress.toml")).unwrap();
    shop.regress(&["shop:UC-08"])
        .exits(4)
        .leaves_unmapped(
            "shop:UC-08 — embedded tests cannot be selected; \
             shop:UC-08 — matched files can't be passed to the runner",
        )
        .says("The broader `./run-all` in [WORK]/qa would cover them. To pass files to it, set `scoped_command`");
    assert_eq!(shop.logged(), ["tests/refund.sh"]);
}

#[test]
fn a_run_takes_its_settings_from_the_repo_that_it_runs_in() {
    let shop = three_rows("- **Env vars:** `SHOP_URL`");
    let settings =
        "scoped_command = 'echo $SHOP_URL {files} >> $RAN_LOG'\n[env]\nSHOP_URL = 'local'\n";
    shop.file("../qa/regress.toml", settings);
    shop.regress(&["shop:UC-10"]).exits(0);
    assert_eq!(shop.logged(), ["local e2e/refund.sh"]);
}

#[test]
fn a_scoped_command_needs_a_place_for_the_files() {
    let shop = mapped_shop();
    shop.file("regress.toml", "scoped_command = './run-all'");
    shop.regress(&["shop:UC-08"])
        .exits(2)
        .says("regress.toml:1: `scoped_command` has no `{files}`");
    assert!(shop.logged().is_empty());
}

#[test]
fn odd_file_names_are_compared_and_run_like_any_other() {
    let names = ["\"q\" $(x) [id].sh", "-n é.sh", "two\nlines.sh"];
    let mut shop = shell_shop();
    for name in names {
        shop.shell_test(name, &["UC-08"]);
    }
    shop.stamp()
        .regress(&["shop:UC-08"])
        .exits(0)
        .leaves_unmapped("None")
        .never_says("rechecked");
    assert_eq!(shop.logged().join("\n"), names.join("\n"));
}

#[test]
fn the_dry_run_and_json_show_the_selection_and_run_nothing() {
    let shop = mapped_shop();
    assert_snapshot!(shop.regress(&["shop:UC-08", "shop:UC-10", "--dry-run"]).exits(0).stdout, @r"
    Dry run: 1 command would run

    Repo: shop
    Command: ./run-files tests/refund.sh
    Folder: [WORK]/shop
    Source: .claude/skills/test-strategy/SKILL.md

    Not run: None
    Unmapped scope (not run): shop:UC-10 — no tests mapped
    ");
    let json = shop
        .regress(&["shop:UC-08", "--dry-run", "--format", "json"])
        .json();
    assert_eq!(json["runs"][0]["mode"], "scoped");
    assert_eq!(json["runs"][0].get("widened_to"), Some(&json!(null)));
    assert!(shop.logged().is_empty());
}

#[test]
fn a_long_selection_is_summarised_but_never_at_the_cost_of_a_doubt() {
    let mut shop = shell_shop();
    for index in 0..30 {
        shop.shell_test(&format!("tests/{index}.sh"), &["UC-08"]);
    }
    shop.stamp().file("tests/new.sh", "");
    shop.regress(&["shop:UC-08"])
        .doubts("shop/tests/new.sh")
        .says("21 more notes");
    shop.regress(&["shop:UC-08", "--dry-run"])
        .says("selects shop/tests/29.sh");
    shop.regress(&["shop:UC-08", "-q"]).never_says("selects");
}

#[test]
fn planned_layers_are_named_as_not_executed() {
    let shop = mapped_shop();
    shop.strategy_rows(
        &[OWN],
        "## Layers\n\n| Layer | Status |\n| - | - |\n| E2E | planned |\n",
    );
    shop.regress(&["shop:UC-08"])
        .exits(0)
        .says("layers not executed: E2E (planned)");
}

fn contents(dir: &Path) -> BTreeMap<std::path::PathBuf, (Vec<u8>, std::time::SystemTime)> {
    let entries = walkdir::WalkDir::new(dir).into_iter().map(Result::unwrap);
    let state = |path: &Path| {
        (
            fs::read(path).unwrap_or_default(),
            path.metadata().unwrap().modified().unwrap(),
        )
    };
    entries
        .map(|entry| (entry.path().to_owned(), state(entry.path())))
        .collect()
}

#[test]
fn a_scoped_run_changes_no_file_not_even_the_index() {
    let shop = three_rows("");
    shop.commit().dir("../qa").commit();
    // Saved again unchanged, which `git status` would record in the index.
    shop.file("tests/refund.sh", shop.read("tests/refund.sh"));
    shop.file("src/rules.txt", "New rules.")
        .file("../qa/api/new.sh", "");
    let root = shop.dir("..").path;
    let before = contents(&root);
    shop.regress(&["shop:UC-08"])
        .exits(4)
        .prints("Workspace: 2 runs");
    assert!(before == contents(&root));
}

#[test]
fn a_git_hook_s_variables_do_not_redirect_the_comparison() {
    let shop = mapped_shop();
    let other = sandbox().repo("other");
    shop.file("tests/new.sh", "");
    let mut command = shop.command(&["shop:UC-08"]);
    command
        .env("GIT_DIR", other.path.join(".git"))
        .env("GIT_WORK_TREE", &other.path);
    shop.run(&mut command).doubts("shop/tests/new.sh");
}
