//! Narrowing through the wrappers around a runner. Each runner's own forms are in `runners`.

mod arguments;
mod checks;
mod outcome;
mod recipes;
mod scripts;

use crate::support::scoped::Product;
use crate::support::{Dir, Ran, shop};

const SELECTED: &str = "test/a.test.js";
const DECOYS: [&str; 3] = [
    "test/data.test.js",
    "test/i.test.js",
    "test/sub/test/a.test.js",
];

impl Dir {
    /// A test for `node --test`, Jest or Mocha that logs its path, and `$MODE` if that is set.
    fn logging_test(&self, path: &str) -> &Self {
        let line = serde_json::json!(path);
        let log = format!(
            "require('fs').appendFileSync(process.env.RAN_LOG, [{line}, process.env.MODE].join(' ').trim() + '\\n')"
        );
        self.file(
            path,
            format!("(globalThis.it || require('node:test'))('logs', () => {{ {log} }});\n"),
        )
    }
}

/// A product whose one row has `command`, with [`SELECTED`] mapped to `UC-08` beside decoys.
fn product(command: &str) -> Product {
    let shop = shop();
    shop.file(".gitignore", "node_modules\n")
        .script("build", "echo built >> \"$RAN_LOG\"");
    for path in DECOYS.iter().chain([&SELECTED]) {
        shop.logging_test(path);
    }
    let mut product = shop.product(
        &[[
            ".",
            "shop",
            &format!("`{}`", command.replace('|', "\\|")),
            ".",
        ]],
        "",
    );
    product.maps(SELECTED, &["UC-08"]);
    product
}

fn run(product: &mut Product) -> Ran {
    product.stamp().regress(&["shop:UC-08"])
}

/// The scoped run passes as `command`, and exactly `logged` was logged.
#[track_caller]
fn runs(product: &mut Product, command: &str, logged: &[&str]) {
    let ran = run(product);
    ran.exits(0)
        .prints(&format!("Suite(s) run: {command}"))
        .prints("Unmapped scope (not run): None");
    assert_eq!(product.logged(), logged, "{ran}");
}

#[track_caller]
fn is_refused(product: &mut Product) {
    run(product).exits(3).prints(
        "Unmapped scope (not run): shop:UC-08 — matched files can't be passed to the runner",
    );
    assert!(product.logged().is_empty());
}
