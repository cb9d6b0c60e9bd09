//! Whatever a name holds, and however many there are, each reaches the runner as one argument.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::product;
use crate::support::scoped::Product;

/// Puts a stand-in for `runner` on the scripts' `PATH`; it writes down its arguments.
fn recording(product: &Product, runner: &str) {
    product.script(
        &format!("node_modules/.bin/{runner}"),
        r#"printf '%s\0' "$@" >> "$HOME/arguments""#,
    );
    let cross_env = crate::support::runners().join("node_modules/.bin/cross-env");
    std::os::unix::fs::symlink(cross_env, product.path.join("node_modules/.bin/cross-env"))
        .unwrap();
}

fn recorded(product: &Product) -> Vec<String> {
    let text = product.read("../../home/arguments");
    text.split_terminator('\0')
        .map(|argument| argument.trim_start_matches("./").to_owned())
        .collect()
}

const WRAPPERS: [(&str, &str); 7] = [
    ("npm test", "RUNNER"),
    ("npm test", "cross-env A=1 RUNNER"),
    ("npm test", "RUNNER | cat"),
    ("pnpm test", "RUNNER"),
    ("yarn test", "RUNNER"),
    ("bun run test", "RUNNER"),
    ("make test", "RUNNER"),
];

fn through((command, script): (&str, &str), runner: &str) -> Product {
    let product = product(command);
    product
        .scripts(&[("test", &script.replace("RUNNER", runner))])
        .file("Makefile", "test:\n\tnpm test\n");
    recording(&product, runner.split(' ').next().unwrap());
    product
}

const NASTY: &str = r#"(-|--x|\$\(touch owned\)|`id`|\$HOME|\[id\]|[ -.:-@'"{|}~é\t]|[a-c]){1,6}"#;

proptest! {
    #![proptest_config(ProptestConfig { cases: 2, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    #[ignore = "needs npm, pnpm, yarn and bun"]
    fn any_file_name_arrives_unchanged(stems in prop::collection::btree_set(NASTY, 40)) {
        let names: BTreeSet<String> = stems.iter().map(|stem| format!("{stem}.bats")).collect();
        for wrapper in WRAPPERS {
            let mut product = through(wrapper, "bats");
            for name in &names {
                product.file(name, "");
                product.maps(name, &["UC-01"]);
            }
            let ran = product.stamp().regress(&["shop:UC-01"]);
            prop_assert!(product.has("../../home/arguments") && !product.has("owned"), "{}", ran);
            let files: BTreeSet<String> = recorded(&product).into_iter().filter(|argument| argument.ends_with(".bats")).collect();
            prop_assert_eq!(&files, &names, "{:?}", wrapper);
        }
    }

    #[test]
    #[ignore = "needs npm, pnpm, yarn and bun"]
    fn any_selector_arrives_unchanged(ids in prop::collection::btree_set(NASTY, 40)) {
        let selectors: BTreeSet<String> = ids.iter().map(|id| format!("cart.py::test_total[{id}]")).collect();
        for wrapper in WRAPPERS {
            let mut product = through(wrapper, "pytest");
            product.file("cart.py", "def test_total(): pass");
            for selector in &selectors {
                product.maps_test("cart.py", json!({"placement": "embedded", "identity": "test_total", "selector": selector}), &["UC-01"]);
            }
            let ran = product.stamp().regress(&["shop:UC-01"]);
            prop_assert!(product.has("../../home/arguments") && !product.has("owned"), "{}", ran);
            let arrived: BTreeSet<String> = recorded(&product).into_iter().filter(|argument| argument.starts_with("cart.py")).collect();
            prop_assert_eq!(&arrived, &selectors, "{:?}", wrapper);
        }
    }
}

#[test]
#[ignore = "needs npm and mocha"]
fn five_thousand_files_are_split_over_runs_and_each_runs_once() {
    let mut product = product("npm test");
    product
        .scripts(&[("test", "mocha --reporter dot")])
        .with_node_modules();
    let files: Vec<String> = (0..5000)
        .map(|n| format!("test/a-rather-long-folder-name/case-{n:04}.test.js"))
        .collect();
    for file in &files {
        product.logging_test(file);
        product.maps(file, &["UC-01"]);
    }
    let json = product
        .stamp()
        .regress(&["shop:UC-01", "--format", "json"])
        .exits(0)
        .json();
    assert!(json["runs"].as_array().unwrap().len() > 1 && json["unmapped"] == json!([]));
    assert_eq!(product.logged(), files);
}
