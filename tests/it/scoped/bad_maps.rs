//! A map that cannot be trusted selects nothing, and the warning says where it is wrong.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::mapped_shop;
use crate::support::inputs::saved_every_way;
use crate::support::scoped::{MAP, Product};

#[track_caller]
fn assert_refused(shop: &Product, place: &str) {
    let ran = shop.regress(&["shop:UC-08", "-q"]);
    ran.exits(3)
        .doubts(place)
        .says("test-map.json")
        .never_says("ate result:");
    assert!(shop.logged().is_empty());
}

#[test]
fn a_file_that_is_no_json() {
    let shop = mapped_shop();
    let text = shop.read(MAP);
    for (content, place) in [
        (&text[..text.find("identity").unwrap()], "at `tests[0]`"),
        ("", "test-map.json:1: invalid JSON"),
        ("null", "expected a test map object"),
        (
            &format!("<<<<<<< HEAD\n{text}"),
            "test-map.json:1: invalid JSON",
        ),
        (&text.repeat(2), "trailing characters"),
        (
            &format!("{{\"extra\": {}", "[".repeat(100_000)),
            "invalid JSON",
        ),
        (
            &text.replace("\"mappings\"", "\"mapings\""),
            "missing field `mappings`",
        ),
    ] {
        shop.file(MAP, content);
        assert_refused(&shop, place);
    }
    let file = fs::File::create(shop.path.join(MAP)).unwrap();
    file.set_len(256 * 1024 * 1024 + 1).unwrap();
    assert_refused(&shop, "larger than the limit of 256 MiB");
    fs::remove_file(shop.path.join(MAP)).unwrap();
    shop.fifo(MAP);
    assert_refused(&shop, "is not a regular file");
}

#[test]
fn a_field_that_breaks_a_rule() {
    let mut shop = mapped_shop();
    let valid = shop.map.clone();
    let twice = |list: &str| json!([valid[list][0], valid[list][0]]);
    let decision =
        json!({"test": "t0", "token": "shop:UC-01", "choice": "reject", "reason": "No."});
    let cases: Vec<(&str, Value, &str)> = vec![
        ("/schemaVersion", json!(2), "`schemaVersion` is 2"),
        ("/tests", json!({}), "at `tests`"),
        (
            "/tests/1/placement",
            json!("inline"),
            "at `tests[1].placement`",
        ),
        ("/tests/1/selector", json!(5), "at `tests[1].selector`"),
        (
            "/locations/0/complete",
            json!("yes"),
            "at `locations[0].complete`",
        ),
        ("/tokens", twice("tokens"), "`tokens[1]` repeats"),
        ("/repos", twice("repos"), "`repos[1].id` repeats `shop`"),
        (
            "/locations",
            twice("locations"),
            "`locations[1].id` repeats",
        ),
        ("/tests", twice("tests"), "`tests[1].id` repeats `t0`"),
        (
            "/mappings",
            twice("mappings"),
            "`mappings[1]` repeats the pair",
        ),
        (
            "/decisions",
            json!([decision, decision]),
            "`decisions[1]` repeats",
        ),
        ("/productRepo", json!("bank"), "`productRepo` names `bank`"),
        (
            "/locations",
            json!([]),
            "`locations` has none in the product repo",
        ),
        ("/locations/0/repo", json!("qa"), "`locations` has none"),
        (
            "/locations/0/assessedTokens/0",
            json!("x"),
            "`locations[0].assessedTokens[0]` names `x`",
        ),
        (
            "/tests/1/location",
            json!("x"),
            "`tests[1].location` names `x`",
        ),
        (
            "/mappings/1/test",
            json!("x"),
            "`mappings[1].test` names `x`",
        ),
        (
            "/mappings/1/token",
            json!("x"),
            "`mappings[1].token` names `x`",
        ),
        (
            "/mappings/1/evidence/0/repo",
            json!("x"),
            "`mappings[1].evidence[0].repo`",
        ),
        (
            "/mappings/1/evidence",
            json!([]),
            "`mappings[1].evidence` is empty",
        ),
        (
            "/mappings/1/evidence/0/symbol",
            json!(" "),
            ".symbol` is empty",
        ),
        (
            "/mappings/1/evidence/0/reason",
            json!(""),
            ".reason` is empty",
        ),
        (
            "/mappings/1/status",
            json!("unresolved"),
            "`mappings[1].reason` is empty",
        ),
        ("/repos/0/root", json!("../shop"), "the root `.`"),
        (
            "/repos/0/root",
            json!(shop.path),
            "`repos[0].root` has the absolute path",
        ),
        (
            "/tests/1/file",
            json!("tests/../tests/order.sh"),
            "`tests[1].file` has the path",
        ),
        (
            "/tests/1/file",
            json!(shop.path.join("run-all")),
            "`tests[1].file` has the absolute",
        ),
        ("/tests/1/file", json!("tests\\order.sh"), "must use `/`"),
        ("/tests/1/file", json!("a\0b"), "holds a NUL"),
        (
            "/locations/0/paths/0",
            json!(".."),
            "`locations[0].paths[0]`",
        ),
        (
            "/locations/0/config",
            json!(["../a"]),
            "`locations[0].config[0]`",
        ),
        (
            "/mappings/1/evidence/0/file",
            json!("../a"),
            "`mappings[1].evidence[0].file`",
        ),
        (
            "/snapshots/shop/files",
            json!({"../a": "0"}),
            "`snapshots.shop.files`",
        ),
        (
            "/snapshots",
            json!({"x": {"head": "unborn", "files": {}}}),
            "`snapshots` names `x`",
        ),
    ];
    for (field, value, place) in cases {
        shop.map = valid.clone();
        *shop.map.pointer_mut(field).unwrap() = value;
        assert_refused(shop.save(), place);
    }
}

#[test]
fn a_path_that_leaves_its_repo_through_a_link() {
    for (link, target, place) in [
        (
            "tests/order.sh",
            "../../outside/order.sh",
            "`tests[1]` has the path `tests/order.sh`",
        ),
        (
            "src",
            "../outside",
            "`mappings[0]` has the path `src/rules.txt`",
        ),
    ] {
        let shop = mapped_shop();
        let path = shop.commit().path.join(link);
        shop.dir("../outside");
        fs::rename(&path, path.parent().unwrap().join(target)).unwrap();
        symlink(target, path).unwrap();
        assert_refused(&shop, place);
    }
}

#[test]
fn a_bad_map_leaves_a_full_run_alone() {
    let shop = mapped_shop();
    shop.file(MAP, "{");
    shop.regress(&["shop:UC-08", "full:shop"])
        .exits(4)
        .doubts("invalid JSON");
    assert_eq!(shop.logged(), ["everything"]);
}

#[test]
fn unknown_fields_loose_paths_and_any_way_of_saving_are_fine() {
    let mut shop = mapped_shop();
    shop.map["generator"] = json!({"name": "mine"});
    shop.map["tests"][0]["traces"] = json!([1]);
    shop.map["tests"][0]["file"] = json!("./tests//refund.sh");
    for (way, content) in saved_every_way(&shop.save().read(MAP)) {
        shop.file(MAP, content);
        let expected = ["shop ~ ./run-files tests/refund.sh ~ [WORK]/shop"];
        assert_eq!(shop.outline(&["shop:UC-08"]), expected, "{way}");
    }
}
