//! Scoped runs start exactly the selected files and tests.

use serde_json::json;

use super::*;
use crate::support::results::Analysed;
use crate::support::scoped::Product;

fn product(dir: &Dir, command: &str) -> Product {
    dir.product(&[[".", "shop", command, "."]], "")
}

#[track_caller]
fn runs_exactly(kit: Kit, shop: &mut Product, expected: &[&str]) -> Analysed {
    let analysed = shop
        .stamp()
        .analyse_with(&["shop:UC-08"], &[("PATH", &kit.path())]);
    analysed
        .ran
        .exits(0)
        .prints("Unmapped scope (not run): None")
        .never_says("nothing selected");
    let (mut logged, mut expected) = (shop.logged(), expected.to_vec());
    logged.sort();
    expected.sort_unstable();
    assert_eq!(logged, expected, "{}", analysed.ran);
    assert_eq!(analysed.tests().len(), expected.len(), "{}", analysed.ran);
    analysed
}

for_each!(odd_names_run_and_their_namesakes_do_not:
    node = NODE, node_20 = NODE_20, jest = JEST, vitest = VITEST, mocha = MOCHA, playwright = PLAYWRIGHT, bun = BUN, deno = DENO);

fn odd_names_run_and_their_namesakes_do_not(kit: Kit) {
    let chosen = [
        "test/a.test.js",
        "test/[id].test.js",
        "test/(g)/it's $(b.test.js",
        "-c.test.js",
    ];
    let decoys = [
        "test/data.test.js",
        "test/i.test.js",
        "test/A.test.js",
        "test/[x]/test/a.test.js",
        "test/x-c.test.js",
    ];
    let mut shop = product(&kit.project(), "npm test");
    // Decoys first: where letter case does not count, `a` replaces `A`.
    for path in decoys.iter().chain(&chosen) {
        kit.logging_file(&shop, path);
    }
    for path in chosen {
        shop.maps(path, &["UC-08"]);
    }
    runs_exactly(kit, &mut shop, &chosen);
}

for_each!(the_scripts_own_paths_and_options_add_nothing:
    node = Kit { command: "node --test --test-concurrency 1 test/*.test.js", ..NODE },
    jest = Kit { command: "jest --ci test --reporters default summary --testPathIgnorePatterns x1 x2", ..JEST },
    jest_after_a_separator = Kit { command: "cross-env A=1 jest --test-timeout 9000 -- unit", ..JEST },
    vitest = Kit { command: "vitest run --globals test --silent", ..VITEST },
    vitest_in_a_folder = Kit { command: "vitest --dir test", ..VITEST },
    mocha = Kit { command: "mocha --recursive test --spec test/data.test.js --stage test", ..MOCHA },
    playwright = Kit { command: "playwright test test --project ''", ..PLAYWRIGHT },
    bun = Kit { command: "bun test --timeout 9000 test", ..BUN },
    deno = Kit { command: "deno test -A test -- test", ..DENO });

fn the_scripts_own_paths_and_options_add_nothing(kit: Kit) {
    let mut shop = product(&kit.project(), "npm test");
    kit.logging_file(&shop, "test/a.test.js");
    kit.logging_file(&shop, "test/data.test.js");
    shop.maps("test/a.test.js", &["UC-08"]).stamp();
    let ran = shop.regress(&["shop:UC-08"]);
    ran.exits(0);
    assert_eq!(shop.logged(), ["test/a.test.js"], "{ran}");
}

#[test]
#[ignore = "needs mocha"]
fn mocha_keeps_its_settings_but_not_their_files() {
    for (file, settings) in [
        (
            ".mocharc.yml",
            "spec: test/*.js\nrequire: ./setup.js\nparallel: true\njobs: 2",
        ),
        (
            ".mocharc.cjs",
            "module.exports = { spec: ['./test'], require: './setup.js' };",
        ),
        (
            "package.json",
            r#"{"scripts": {"test": "mocha"}, "mocha": {"spec": "test", "require": "./setup.js"}}"#,
        ),
    ] {
        let mut shop = product(
            &Kit {
                command: "mocha",
                ..MOCHA
            }
            .project(),
            "npm test",
        );
        shop.file(file, settings)
            .file("setup.js", "global.it2 = (...args) => it(...args);");
        for path in ["test/[id].js", "test/a,b.js", "test/i.js"] {
            shop.file(
                path,
                MOCHA.source(&format!("it2('works', () => log('{path}'));")),
            );
        }
        shop.maps("test/[id].js", &["UC-08"])
            .maps("test/a,b.js", &["UC-08"]);
        runs_exactly(MOCHA, &mut shop, &["test/[id].js", "test/a,b.js"]);
    }
}

#[test]
#[ignore = "needs mocha"]
fn mocha_leaves_out_the_files_of_an_exported_or_configured_variable() {
    let kit = Kit {
        command: "mocha",
        ..MOCHA
    };
    let mut shop = product(&kit.project(), "npm test");
    for path in ["test/a.js", "test/b.js"] {
        kit.logging_file(&shop, path);
    }
    shop.maps("test/a.js", &["UC-08"]).stamp();
    let ran = shop.run(
        shop.command(&["shop:UC-08"])
            .env("MOCHA_OPTIONS", "--spec test/b.js"),
    );
    assert_eq!(shop.logged(), ["test/a.js"], "{ran}");
    shop.file(
        "regress.toml",
        "[env]\nMOCHA_OPTIONS = '--spec test/b.js'\n",
    );
    let (ran, logged) = shop.logging(|| shop.regress(&["shop:UC-08"]));
    assert_eq!(logged, ["test/a.js"], "{ran}");
}

#[test]
#[ignore = "needs vitest"]
fn vitest_projects_compare_paths_from_their_own_root() {
    let mut shop = product(&VITEST.project(), "npm test");
    shop.file(
        "vitest.config.mjs",
        "export default { test: { projects: ['packages/*'] } };",
    );
    for path in [
        "packages/x/a.test.js",
        "packages/x/data.test.js",
        "packages/y/a.test.js",
    ] {
        VITEST.logging_file(&shop, path);
    }
    shop.maps("packages/x/a.test.js", &["UC-08"]);
    runs_exactly(VITEST, &mut shop, &["packages/x/a.test.js"]);
}

fn in_source_shop(identity: &str, selector: Option<&str>) -> Product {
    let mut shop = product(&VITEST.project(), "npm test");
    let tests = |file: &str| {
        let body = format!(
            "describe('cart', () => {{ it('pay', () => log('{file} pay')); it('pay twice', () => log('twice')); it('do not pay', () => log('not')); }});"
        );
        let source = Kit {
            imports: "const { describe, it } = import.meta.vitest;",
            ..VITEST
        }
        .source(&body);
        format!("if (import.meta.vitest) {{ {source} }}")
    };
    shop.file(
        "vitest.config.mjs",
        "export default { test: { includeSource: ['src/*.js'] } };",
    )
    .file("src/cart.js", tests("cart"))
    .file("src/other.js", tests("other"));
    shop.maps_test(
        "src/cart.js",
        json!({"placement": "embedded", "identity": identity, "selector": selector}),
        &["UC-08"],
    );
    shop
}

#[test]
#[ignore = "needs vitest"]
fn vitest_selects_a_test_in_a_source_file_however_it_is_named() {
    for selector in [
        None,
        Some("cart pay"),
        Some("src/cart.js > cart > pay"),
        Some("-t 'cart > pay'"),
    ] {
        runs_exactly(VITEST, &mut in_source_shop("pay", selector), &["cart pay"]);
    }
}

#[test]
#[ignore = "needs vitest"]
fn a_selector_that_matches_nothing_is_no_pass() {
    let mut shop = in_source_shop("pay", Some("refund"));
    let ran = shop.stamp().regress(&["shop:UC-08"]);
    ran.never_says("PASS");
    assert!(
        ran.stdout.contains("mapping unresolved") && shop.logged().is_empty(),
        "{ran}"
    );
}

for_each!(a_file_without_tests_is_unresolved: node = NODE, node_20 = NODE_20, mocha = MOCHA, bun = BUN, deno = DENO,
    jest = Kit { command: "jest --passWithNoTests --testPathIgnorePatterns empty", ..JEST },
    vitest = Kit { command: "vitest run --passWithNoTests", ..VITEST },
    playwright = Kit { command: "playwright test --pass-with-no-tests", ..PLAYWRIGHT });

fn a_file_without_tests_is_unresolved(kit: Kit) {
    let mut shop = product(&kit.project(), "npm test");
    shop.file("test/empty.test.js", "");
    shop.maps("test/empty.test.js", &["UC-08"]).stamp();
    let ran = shop.run(shop.command(&["shop:UC-08"]).env("PATH", kit.path()));
    ran.never_says("PASS");
    assert!(ran.stdout.contains("mapping unresolved"), "{ran}");
}

#[test]
#[ignore = "needs deno"]
fn deno_selects_an_example_by_its_lines_or_says_that_it_runs_all_of_the_file() {
    let example = |name| {
        format!(
            "/**\n * ```ts\n * Deno.writeTextFileSync(Deno.env.get('RAN_LOG')!, '{name}\\n', {{ append: true }});\n * ```\n */\nexport function {name}() {{}}\n"
        )
    };
    for (selector, expected) in [
        (Some("cart.ts$2-5.ts"), &["pay"][..]),
        (None, &["pay", "refund"]),
    ] {
        let mut shop = product(&shop(), "deno test -A --doc --no-check");
        shop.file("cart.ts", example("pay") + &example("refund"))
            .file("other.ts", example("other"));
        shop.maps_test(
            "cart.ts",
            json!({"placement": "documentation", "identity": "pay", "selector": selector}),
            &["UC-08"],
        );
        let analysed = runs_exactly(DENO, &mut shop, expected);
        assert_eq!(
            analysed.json["runs"][0]["widened_to"].is_string(),
            selector.is_none()
        );
    }
}
