//! `--changed` by package graph. Each fixture test logs the name of its package.

mod cargo;
mod go;
mod javascript;
mod jvm;

use crate::support::{Dir, Ran};

/// Appends `line` to `file`, runs `--changed`, and puts the tree back. Gives the call and what it logged.
fn after_edit(shop: &Dir, file: &str, line: &str) -> (Ran, String) {
    let old = if shop.has(file) {
        shop.read(file)
    } else {
        String::new()
    };
    shop.file(file, format!("{old}\n{line}\n"));
    let mut command = shop.command(&["--changed"]);
    let tools = crate::support::runners().join("node_modules/.bin");
    let path = format!("{}:{}", std::env::var("PATH").unwrap(), tools.display());
    // With no store, nothing but the graph can select.
    command.env("REGRESS_CACHE_DIR", "").env("PATH", path);
    command
        .env("TURBO_TELEMETRY_DISABLED", "1")
        .env("GOTOOLCHAIN", "local");
    let (ran, logged) = shop.logging(|| shop.run(&mut command));
    shop.git(&["checkout", "-q", "."]);
    shop.git(&["clean", "-qfd"]);
    (ran, logged.join(" "))
}

/// A harmless edit of `file` passes, and runs just `packages`.
#[track_caller]
fn runs(shop: &Dir, file: &str, packages: &str) -> Ran {
    let (ran, logged) = after_edit(shop, file, "");
    assert_eq!(logged, packages, "{file}\n{ran}");
    if !packages.is_empty() {
        ran.exits(0);
    }
    ran
}
