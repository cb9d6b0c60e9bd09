//! Tests inside source files: several commands on one file, and a run that is wider than its selection.

use serde_json::json;

use crate::support::scoped::Product;
use crate::support::shop;

/// A crate whose unit tests and doc tests each have a row.
fn cart() -> Product {
    let shop = shop();
    shop.file("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n")
        .file("src/lib.rs", "pub mod cart;")
        .file("src/cart.rs", "/// ```\n/// shop::cart::pay();\n/// ```\npub fn pay() {}\n#[cfg(test)]\nmod tests { #[test] fn pays() {} }\n");
    shop.product(
        &[
            [".", "shop", "cargo test --lib", "."],
            [".", "shop", "cargo test --doc", "."],
        ],
        "",
    )
}

#[test]
fn different_commands_on_one_file_both_run() {
    let mut shop = cart();
    for (placement, name) in [
        ("embedded", "cart::tests::pays"),
        ("documentation", "cart::pay"),
    ] {
        let test = json!({"placement": placement, "identity": name, "selector": name});
        shop.maps_test("src/cart.rs", test, &["UC-08"]);
    }
    let plan = shop.stamp().outline(&["shop:UC-08"]);
    let [unit, doc] = &plan[..] else {
        panic!("{plan:?}")
    };
    assert!(
        unit.contains("--lib") && unit.contains("cart::tests::pays"),
        "{unit}"
    );
    assert!(
        doc.contains("--doc") && doc.ends_with("pay ~ [WORK]/shop"),
        "{doc}"
    );
}

#[test]
fn a_wider_scope_is_announced_even_under_quiet() {
    let mut shop = shop().product(&[[".", "shop", "deno test --doc", "."]], "");
    shop.file(
        "cart.ts",
        "/**\n * ```ts\n * pay();\n * ```\n */\nexport function pay() {}\n",
    );
    let test = json!({"placement": "documentation", "identity": "pay"});
    shop.maps_test("cart.ts", test, &["UC-08"]).stamp();
    let json = shop
        .regress(&["shop:UC-08", "--dry-run", "--format", "json"])
        .json();
    let scope = json["runs"][0]["widened_to"].as_str().unwrap();
    shop.regress(&["shop:UC-08", "--dry-run", "-q"])
        .prints(&format!("Widened to: {scope}"))
        .says(&format!("the run is widened to {scope}"));
}
