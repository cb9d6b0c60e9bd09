//! How subcommands are typed, and `list`, `map show`, `map check` and `map stamp`.

use std::fs;

use serde_json::json;

use super::{MAP, PRODUCT, add_test, call, linked_shop, plain_shop};

#[test]
fn global_options_stand_anywhere() {
    let shop = linked_shop();
    for line in [
        "-C shop --format json -q -j 2 map check",
        "map -C shop --format json check -q -j 2",
        "-C shop map check -C tests --format=json",
    ] {
        assert_eq!(call(&shop.dir(".."), line).exits(0).json()["fresh"], true);
    }
}

#[test]
fn a_stop_exits_2_with_one_document() {
    let shop = plain_shop();
    for line in [
        "list",
        "map",
        "map check",
        "map link",
        "map lnik",
        "--dry-run init",
        "full -q init",
    ] {
        let ran = call(&shop, &format!("--format json {line}"));
        assert_eq!(ran.exits(2).json()["exit_code"], 2, "{line}");
    }
    call(&shop, "map stamp").exits(2).says("regress init");
    assert!(!shop.has(".claude"));
}

#[test]
fn show_goes_in_either_direction() {
    let shop = linked_shop();
    assert_eq!(
        call(&shop, "map show uc-1").stdout,
        format!(
            "shop:UC-01  Refund\n  current  user  shop/tests/a.sh\n{:19}`UC-01` in shop/{PRODUCT}: Linked by the user.\n",
            ""
        )
    );
    let tests =
        |subject| call(&shop, &format!("map show {subject} --format json")).json()["tests"].clone();
    assert_eq!(tests("shop:UC-01")[0]["file"], "tests/a.sh");
    assert_eq!(tests("tests/a.sh"), tests("shop:UC-01"));
    assert_eq!(tests(PRODUCT), tests("shop:UC-01"));
    assert_eq!(tests("tests/b.sh"), json!([]));
    call(&shop, "map show tests/no.sh").exits(2);
}

#[test]
fn check_fails_on_an_unassessed_test_until_it_is_stamped() {
    let shop = linked_shop();
    shop.script("tests/a.sh", ": changed");
    call(&shop, "map check").exits(0);
    add_test(&shop, "tests/c.sh");
    let problem = &call(&shop, "map check --format json").exits(1).json()["problems"][0];
    assert_eq!(
        (&problem["kind"], &problem["tokens"]),
        (&json!("unassessed"), &json!(["shop:UC-01"]))
    );
    call(&shop, "shop:UC-01")
        .says("shop/tests/c.sh")
        .says("regress map trace");
    call(&shop, "map stamp").exits(0);
    call(&shop, "map check")
        .exits(0)
        .prints("The test map of shop is fresh.");
}

#[test]
fn stamp_refuses_while_a_mapped_test_is_missing() {
    let shop = linked_shop();
    let before = shop.read(MAP);
    fs::remove_file(shop.path.join("tests/a.sh")).unwrap();
    assert!(
        call(&shop, "map check")
            .exits(1)
            .stdout
            .starts_with("missing  shop:UC-01: shop/tests/a.sh")
    );
    call(&shop, "map stamp")
        .exits(2)
        .says("shop/tests/a.sh is gone");
    assert_eq!(shop.read(MAP), before);
    call(&shop, "map reject UC-01 tests/a.sh").exits(0);
    call(&shop, "map stamp").exits(0);
    call(&shop, "map check").exits(0);
}

#[test]
fn a_missing_map_names_the_way_to_one() {
    let shop = linked_shop();
    fs::remove_file(shop.path.join(MAP)).unwrap();
    call(&shop, "shop:UC-01").exits(3).says("regress map trace");
    call(&shop, "map check").exits(1);
    call(&shop, "list")
        .exits(0)
        .prints("shop:UC-01  0      unassessed  Refund");
}
