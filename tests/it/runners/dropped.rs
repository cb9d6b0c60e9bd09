//! Tests that a `TestMain` or the shell keeps from running.

use crate::support::{Dir, shop};

#[track_caller]
fn drops(shop: &Dir, command: &str, dropped: Option<&str>) {
    let ran = shop.regress(&["full", "--command", command]);
    ran.exits(if dropped.is_some() { 4 } else { 0 });
    assert_eq!(
        ran.stdout.contains("dropped by"),
        dropped.is_some(),
        "{ran}"
    );
    assert!(ran.stdout.contains(dropped.unwrap_or_default()), "{ran}");
}

#[test]
#[ignore = "needs go"]
fn a_test_main_that_never_runs_its_tests_is_named() {
    let shop = shop();
    let package = |name: &str, body: &str| {
        let head =
            "package p\nimport (\"flag\"; \"os\"; \"testing\")\nvar _, _ = flag.Parse, os.Exit\n";
        shop.file(&format!("{name}/a_test.go"), format!("{head}{body}"));
    };
    shop.file("go.mod", "module shop\n\ngo 1.21\n");
    package("cart", "func TestCart(t *testing.T) {}");
    package("empty", "func TestMain(m *testing.M) {}");
    shop.file(
        "empty/b_test.go",
        "//go:build slow\n\npackage p\nimport \"testing\"\nfunc TestSlow(t *testing.T) {}",
    );
    package(
        "ledger",
        "func TestMain(m *testing.M) { flag.Parse(); if testing.Short() { return }; os.Exit(0) }\nfunc TestSum(t *testing.T) {}",
    );
    drops(&shop, "go test ./...", Some("ledger"));
    drops(&shop, "go test -tags slow ./cart ./empty", Some("empty"));
    for command in [
        "go test ./cart ./empty",
        "go test -run Cart ./...",
        "go test -short ./...",
    ] {
        drops(&shop, command, None);
    }
}

#[test]
#[ignore = "needs mocha"]
fn a_file_that_the_shell_keeps_from_the_runner_is_named() {
    let shop = shop();
    shop.with_node_modules()
        .file("test/util/text.js", "it('trims', () => {});")
        .file(
            "test/helper.js",
            "exports.isOk = (text) => /ok/.test(text);",
        )
        .file("test/fixtures/bad/a.js", "it('is a sample', () => {});");
    let through_npm =
        |script: &str, dropped| drops(shop.scripts(&[("test", script)]), "npm test", dropped);
    through_npm("mocha test/**/*.js", None);

    shop.file("test/cart.js", "it('adds', () => {});");
    through_npm("mocha test/**/*.js", Some("test/cart.js"));
    for script in [
        "mocha 'test/**/*.js'",
        "mocha test/*.js test/**/*.js",
        "mocha test/**/*.js && mocha test/cart.js",
        "mocha test/**/*.js --ignore test/cart.js",
    ] {
        through_npm(script, None);
    }
    shop.file(".mocharc.json", r#"{"ignore": ["**/cart.js"]}"#);
    through_npm("mocha test/**/*.js", None);
}
