//! Current, rechecked and stale relationships, and every other doubt.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::{mapped_shop, shop_and_qa};
use crate::support::STRATEGY;
use crate::support::scoped::{MAP, Product, shell_shop};

const UC_08: &[&str] = &["shop:UC-08"];

/// `UC-08` also has the test `cart::pays`, which rests on `Cart.pay` in `src/cart.c`.
fn with_named_test() -> Product {
    let mut shop = mapped_shop();
    shop.file("tests/cart.sh", "echo pays >> $RAN_LOG")
        .file("src/cart.c", "int pay();");
    shop.maps_test(
        "tests/cart.sh",
        json!({"identity": "cart::pays"}),
        &["UC-08"],
    );
    shop.map["mappings"][2]["source"] = json!("user");
    shop.map["mappings"][2]["evidence"] = json!([{"repo": "shop", "file": "src/cart.c", "symbol": "Cart.pay", "reason": "Calls it."}]);
    shop.stamp();
    shop
}

#[track_caller]
fn assert_current(shop: &Product) {
    shop.regress(UC_08)
        .exits(0)
        .leaves_unmapped("None")
        .never_says("rechecked");
}

#[test]
fn content_decides_whatever_is_committed_or_staged() {
    let shop = with_named_test();
    assert_current(&shop);
    shop.git(&["add", "tests"]);
    assert_current(&shop);
    shop.commit().file("src/other.c", "unrelated");
    assert_current(&shop);
    shop.file("src/cart.c", "gone")
        .commit()
        .file("src/cart.c", "int pay();");
    assert_current(&shop);
}

#[test]
fn a_changed_file_that_still_holds_the_name_is_rechecked_and_runs() {
    for (file, content) in [
        ("src/cart.c", "long pay(int);"),
        ("tests/cart.sh", "echo 'pays' >> $RAN_LOG"),
    ] {
        let shop = with_named_test();
        let rechecked = || {
            let ran = shop.regress(UC_08);
            ran.exits(0)
                .leaves_unmapped("None")
                .says("\"cart::pays\" (user, rechecked)");
        };
        shop.commit().file(file, content);
        rechecked();
        shop.commit();
        rechecked();
        assert_eq!(shop.logged()[..2], ["pays", "tests/refund.sh"]);
    }
}

#[test]
fn a_whole_file_test_and_a_prose_document_need_only_exist() {
    let shop = mapped_shop();
    shop.file("tests/refund.sh", "true")
        .file("src/rules.txt", "Reworded.");
    shop.regress(UC_08)
        .exits(0)
        .leaves_unmapped("None")
        .says("rechecked");
}

#[test]
fn a_stale_test_does_not_run_while_the_others_do() {
    for (file, content, why) in [
        (
            "tests/cart.sh",
            Some("echo pays_twice >> $RAN_LOG"),
            "`cart::pays` is gone from shop/tests/cart.sh",
        ),
        (
            "src/cart.c",
            Some("int repay();"),
            "`Cart.pay` is gone from shop/src/cart.c",
        ),
        ("tests/cart.sh", None, "shop/tests/cart.sh is gone"),
        ("src/cart.c", None, "shop/src/cart.c is gone"),
    ] {
        let shop = with_named_test();
        fs::remove_file(shop.commit().path.join(file)).unwrap();
        content.map(|content| shop.file(file, content));
        shop.regress(UC_08)
            .exits(4)
            .doubts(why)
            .says("is stale and does not run");
        assert_eq!(shop.logged(), ["tests/refund.sh"]);
    }
}

#[test]
fn a_fifo_in_place_of_a_file_is_never_opened() {
    let shop = with_named_test();
    fs::remove_file(shop.commit().path.join("src/cart.c")).unwrap();
    shop.fifo("src/cart.c")
        .regress(UC_08)
        .doubts("shop/src/cart.c is gone");
}

#[test]
fn a_change_that_git_is_told_to_ignore_still_counts() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let shop = with_named_test();
        shop.commit().git(&["update-index", flag, "src/cart.c"]);
        assert_current(&shop);
        shop.file("src/cart.c", "gone")
            .regress(UC_08)
            .doubts("`Cart.pay` is gone");
    }
}

#[test]
fn the_tests_of_an_unavailable_repo_are_stale() {
    let rows = [
        [".", "shop", "./run-all", "."],
        ["../qa", "qa", "./run-all", "../qa"],
    ];
    let mut shop = shop_and_qa().0.product(&rows, "");
    shop.shell_test("a.sh", &["UC-08"])
        .shell_test("../qa/b.sh", &["UC-08"])
        .stamp();
    fs::remove_dir_all(shop.path.join("../qa")).unwrap();
    shop.regress(UC_08)
        .exits(4)
        .doubts("the repo `qa` is unavailable");
    assert_eq!(shop.logged(), ["a.sh"]);
}

#[test]
fn each_doubt_lists_the_token_although_its_tests_run() {
    let unresolved = json!({"test": "t1", "token": "shop:UC-08", "status": "unresolved", "source": "inferred", "evidence": [], "reason": "Unclear."});
    let cases: [(&str, Value, &str); 7] = [
        (
            "/mappings/1",
            unresolved,
            "shop/tests/order.sh is unresolved: Unclear.",
        ),
        (
            "/locations/0/complete",
            json!(false),
            "location `shop` is incomplete",
        ),
        (
            "/locations/0/assessedTokens",
            json!(["shop:UC-01"]),
            "has not assessed this token",
        ),
        ("/snapshots", json!({}), "has no snapshot"),
        (
            "/locations/0/paths",
            json!([".", "src"]),
            "has a changed signature",
        ),
        (
            "/discovery/shop",
            json!("0".repeat(64)),
            "has a changed signature",
        ),
        (
            "/snapshots/shop/files/tests~1order.sh",
            json!("0".repeat(40)),
            "changed since the snapshot: shop/tests/order.sh",
        ),
    ];
    for (field, value, why) in cases {
        let mut shop = mapped_shop();
        *shop.map.pointer_mut(field).unwrap() = value;
        shop.save().regress(UC_08).exits(4).doubts(why);
        assert_eq!(shop.logged(), ["tests/refund.sh"]);
    }
}

#[test]
fn a_doubt_turns_no_tests_mapped_into_mapping_unresolved() {
    let mut shop = shell_shop();
    shop.stamp()
        .regress(UC_08)
        .exits(3)
        .leaves_unmapped("shop:UC-08 — no tests mapped");
    shop.file("tests/new.sh", "")
        .regress(UC_08)
        .exits(3)
        .doubts("shop/tests/new.sh");
}

#[test]
fn a_token_that_the_map_does_not_know_is_unresolved() {
    let shop = mapped_shop();
    shop.dir(".claude/skills/uc-20-gift");
    let ran = shop.regress(&["shop:UC-20"]);
    ran.exits(3)
        .leaves_unmapped("shop:UC-20 — mapping unresolved")
        .says("the map does not know this token");
}

#[test]
fn a_changed_or_deleted_config_file_is_a_doubt() {
    let mut shop = mapped_shop();
    shop.map["locations"][0]["config"] = json!(["./runner.ini"]);
    shop.file("runner.ini", "a");
    assert_current(shop.stamp());
    shop.file("runner.ini", "b")
        .regress(UC_08)
        .doubts("config file that changed: runner.ini");
    fs::remove_file(shop.path.join("runner.ini")).unwrap();
    shop.regress(UC_08)
        .doubts("config file that changed: runner.ini");
}

#[test]
fn the_map_and_the_strategy_must_cover_each_other() {
    let mut shop = mapped_shop();
    shop.map["locations"][0]["paths"] = json!(["tests"]);
    assert_current(shop.stamp());
    let own = [".", "shop", "./run-all", "."];
    shop.strategy_rows(&[own, ["tests-e2e", "shop", "./run-all", "."]], "");
    shop.regress(UC_08)
        .exits(4)
        .doubts("overlaps the strategy's row `tests-e2e`");
    shop.strategy_rows(&[["tests/unit", "shop", "./run-all", "."]], "");
    shop.regress(UC_08)
        .exits(3)
        .doubts("shop/tests/refund.sh lies under no row");
}

#[test]
fn only_a_new_file_that_matches_a_row_s_test_files_is_a_doubt() {
    for pattern in [
        "api/*.sh",
        "tests/api/*.sh",
        "*.sh",
        "./api/",
        "**/*.{sh,bash}",
    ] {
        let shop = mapped_shop();
        shop.strategy_rows(&[["tests", "shop", "./run-all", "."]], "");
        shop.file(STRATEGY, shop.read(STRATEGY).replace("**/*.sh", pattern));
        shop.file(".gitignore", "ignored.sh")
            .file("tests/api/ignored.sh", "");
        shop.file("tests/data.txt", "").file("src/api/tool.sh", "");
        assert_current(&shop);
        shop.file("tests/api/new.sh", "")
            .regress(UC_08)
            .doubts("shop/tests/api/new.sh");
    }
}

#[test]
fn the_files_that_keep_the_map_are_never_new_tests() {
    let mut shop = mapped_shop();
    shop.file(STRATEGY, shop.read(STRATEGY).replace("**/*.sh", "`**/*`"));
    fs::remove_file(shop.path.join(MAP)).unwrap();
    shop.stamp()
        .file("TEST-MAP.md", "")
        .file(".claude/testing/TEST-MAP.md", "")
        .file("make-it-work/a.sh", "");
    assert_current(&shop);
}

#[test]
fn a_rejection_removes_a_relationship_and_a_confirmation_creates_none() {
    let mut shop = with_named_test();
    for (test, choice) in [
        ("t2", "reject"),
        ("t1", "confirm"),
        ("long-gone", "confirm"),
    ] {
        shop.push(
            "decisions",
            json!({"test": test, "token": "shop:UC-08", "choice": choice, "reason": "Mine."}),
        );
    }
    shop.save().file("src/cart.c", "stale, if it counted");
    assert_current(&shop);
    assert_eq!(shop.logged(), ["tests/refund.sh"]);
}

/// Puts git's ID of `file`, hashed with `options`, into the snapshot.
fn record(shop: &mut Product, file: &str, options: &[&str]) {
    let id = shop.git(&[&["hash-object"], options, &[file]].concat());
    shop.map["snapshots"]["shop"]["files"][file] = id.trim().into();
    shop.save();
}

#[test]
fn a_file_is_unchanged_with_or_without_git_s_filters() {
    let mut shop = with_named_test();
    shop.file(".gitattributes", "*.c text eol=crlf")
        .file("src/cart.c", "int pay();\r\n");
    assert_current(shop.stamp());
    record(&mut shop, "src/cart.c", &["--no-filters"]);
    assert_current(&shop);
    shop.commit();
    assert_current(&shop);
}

#[test]
fn an_ignored_file_that_the_map_names_is_compared_too() {
    let mut shop = with_named_test();
    shop.file(".gitignore", "cart.c");
    record(&mut shop, "src/cart.c", &[]);
    assert_current(&shop);
    shop.file("src/cart.c", "gone")
        .regress(UC_08)
        .doubts("`Cart.pay` is gone");
}

#[test]
fn a_link_changes_with_its_target_whichever_of_them_was_recorded() {
    for records_the_target in [false, true] {
        let mut shop = with_named_test();
        fs::rename(shop.path.join("src/cart.c"), shop.path.join("src/real.c")).unwrap();
        symlink("real.c", shop.path.join("src/cart.c")).unwrap();
        shop.stamp().commit();
        if records_the_target {
            record(&mut shop, "src/cart.c", &[]);
        }
        assert_current(&shop);
        shop.file("src/real.c", "gone")
            .regress(UC_08)
            .doubts("`Cart.pay` is gone");
    }
}

#[test]
fn submodules_nested_repos_and_links_that_the_map_does_not_name_do_no_harm() {
    let mut shop = mapped_shop();
    shop.repo("vendor/tracked.sh").commit();
    symlink("../..", shop.path.join("node_modules")).unwrap();
    shop.stamp()
        .commit()
        .repo("vendor/cloned.sh")
        .file("a.sh", "");
    assert_current(&shop);
}

#[test]
fn a_signature_holds_in_any_order_of_the_lists_and_may_be_absent() {
    let mut shop = mapped_shop();
    for id in ["QA-2", "qa_1"] {
        shop.push("repos", json!({"id": id, "root": "../qa"}));
    }
    shop.map["tokens"].as_array_mut().unwrap().reverse();
    // With the repos by code point, and as JavaScript's `localeCompare` orders them.
    for signature in [
        "700500eca3d8a676835c77370d91850e6a35a70a39a4b442a7291191f77d9832",
        "c1975278a2350f4c3901824ed121b1e53fdfaac32335584c932102368bf1dd3d",
    ] {
        shop.map["discovery"]["shop"] = json!(signature);
        assert_current(shop.save());
    }
    shop.map.as_object_mut().unwrap().remove("discovery");
    assert_current(shop.save());
}

#[test]
fn a_rewritten_use_case_is_in_doubt_and_the_others_are_not() {
    let shop = with_named_test();
    shop.file(".claude/skills/uc-01-place-order/SKILL.md", "Now in parts.");
    assert_current(&shop);
    shop.file(
        ".claude/skills/uc-08-refund-order/SKILL.md",
        "Now in parts.",
    )
    .regress(UC_08)
    .doubts("its description in .claude/skills/uc-08-refund-order/SKILL.md has changed");
}
