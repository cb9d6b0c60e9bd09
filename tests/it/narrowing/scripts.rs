//! Package scripts.

use super::{SELECTED, is_refused, product, run, runs};
use crate::support::scoped::Product;

fn with_scripts(command: &str, scripts: &[(&str, &str)]) -> Product {
    let product = product(command);
    product.scripts(scripts).with_node_modules();
    product
}

const BIN: &str = r#"PATH="$PWD/node_modules/.bin:$PATH""#;

#[test]
#[ignore = "needs npm, pnpm, yarn and bun"]
fn files_are_appended_with_the_separator_that_each_manager_needs() {
    for (command, narrowed) in [
        ("npm test", "npm test -- test/a.test.js"),
        ("npm test --", "npm test -- test/a.test.js"),
        ("pnpm test", "pnpm test test/a.test.js"),
        ("yarn test", "yarn test test/a.test.js"),
        ("bun run test", "bun run test test/a.test.js"),
    ] {
        runs(
            product(command).scripts_of(&[("test", "node --test")]),
            narrowed,
            &[SELECTED],
        );
    }
}

impl Product {
    fn scripts_of(&mut self, scripts: &[(&str, &str)]) -> &mut Self {
        self.scripts(scripts);
        self
    }
}

#[test]
#[ignore = "needs npm and mocha"]
fn a_script_that_names_a_folder_or_glob_is_bypassed_with_its_options_environment_and_path() {
    for paths in ["test", "'test/**/*.js'", "test/*.test.js"] {
        let script = format!("cross-env MODE=fast mocha --timeout 9000 {paths}");
        let narrowed = format!("MODE=fast {BIN} mocha --timeout 9000 test/a.test.js");
        runs(
            &mut with_scripts("npm test", &[("test", &script)]),
            &narrowed,
            &["test/a.test.js fast"],
        );
    }
}

#[test]
#[ignore = "needs npm"]
fn a_build_step_and_a_pretest_hook_still_run_first() {
    let appended = "npm test -- test/a.test.js";
    runs(
        product("npm test").scripts_of(&[("test", "./build && node --test")]),
        appended,
        &["built", SELECTED],
    );
    runs(
        product("npm test").scripts_of(&[("pretest", "./build"), ("test", "node --test")]),
        appended,
        &["built", SELECTED],
    );
    runs(
        product("npm test").scripts_of(&[
            ("pretest", "./build"),
            ("test", "echo go && ./build && node --test test/*.js"),
        ]),
        "npm run pretest && ./build && node --test test/a.test.js",
        &["built", "built", SELECTED],
    );
}

#[test]
#[ignore = "needs npm and mocha"]
fn other_suites_and_later_steps_of_a_chain_do_not_run() {
    let scripts = [
        ("test", "npm run unit && npm run api && ./build"),
        ("unit", "./build && mocha other"),
        ("api", "node --test"),
    ];
    let mut product = with_scripts("npm test", &scripts);
    product.logging_test("other/b.js");
    run(&mut product).exits(0);
    assert_eq!(product.logged(), ["built", SELECTED]);
}

#[test]
#[ignore = "needs npm"]
fn arguments_are_appended_only_where_they_arrive() {
    for (body, narrowed) in [
        ("npm run unit --", "npm test -- test/a.test.js"),
        ("npm run unit", "npm run unit -- test/a.test.js"),
        ("node --test # all of them", "node --test test/a.test.js"),
        ("node --test | tee log", "node --test test/a.test.js"),
        ("node --test || true", "node --test test/a.test.js"),
        ("sh -c 'node --test'", "node --test test/a.test.js"),
        ("cd test && node --test", "npm test -- a.test.js"),
        (
            "cd test && node --test *.js",
            "cd test && node --test a.test.js",
        ),
    ] {
        runs(
            product("npm test").scripts_of(&[("test", body), ("unit", "node --test")]),
            narrowed,
            &[SELECTED],
        );
    }
}

#[test]
#[ignore = "needs npm-run-all, c8 and nyc"]
fn prefixes_and_script_runners_are_passed_through() {
    for body in [
        "run-s build unit",
        "npx run-s build unit",
        "./build && c8 mocha test",
        "./build && nyc --silent mocha",
        "./build && env A=1 npx mocha test",
    ] {
        let mut product = with_scripts(
            "npm test",
            &[("test", body), ("build", "./build"), ("unit", "mocha test")],
        );
        let ran = run(&mut product);
        ran.exits(0).prints("Unmapped scope (not run): None");
        assert_eq!(product.logged(), ["built", SELECTED], "{ran}");
    }
}

#[test]
#[ignore = "needs npm, pnpm and yarn"]
fn a_monorepo_runs_each_owning_package_through_its_own_script_in_its_folder() {
    for (command, script, own) in [
        (
            "npm test",
            "./build && npm test --workspaces",
            "npm test -- a.test.js",
        ),
        (
            "pnpm test",
            "./build && pnpm -r test",
            "pnpm test a.test.js",
        ),
        (
            "yarn test",
            "./build && yarn workspaces run test",
            "yarn test a.test.js",
        ),
        (
            "npm test",
            "./build && turbo run test",
            "npm test -- a.test.js",
        ),
    ] {
        let mut product = product(command);
        product.file("package.json", serde_json::json!({"private": true, "workspaces": ["packages/*"], "scripts": {"test": script}}).to_string());
        for package in ["cart", "idle", "pay"] {
            product
                .dir(&format!("packages/{package}"))
                .scripts(&[("test", "node --test")]);
            product
                .logging_test(&format!("packages/{package}/a.test.js"))
                .logging_test(&format!("packages/{package}/data.test.js"));
        }
        product
            .maps("packages/cart/a.test.js", &["UC-01"])
            .maps("packages/pay/a.test.js", &["UC-01"])
            .stamp();
        let json = product
            .regress(&["shop:UC-01", "--format", "json"])
            .exits(0)
            .json();
        assert_eq!(
            product.logged(),
            [
                "built",
                "packages/cart/a.test.js",
                "built",
                "packages/pay/a.test.js"
            ]
        );
        assert_eq!(json["runs"][1]["cwd"], "[WORK]/shop/packages/pay");
        assert_eq!(
            json["runs"][1]["command"],
            format!("(cd ../.. && ./build) && {own}")
        );
        // No package owns this one.
        product.regress(&["shop:UC-08"]).exits(3);
    }
}

#[test]
#[ignore = "needs pnpm, yarn and mocha"]
fn a_program_that_a_manager_starts_in_another_folder_gets_paths_from_there() {
    for (command, narrowed) in [
        (
            "yarn --cwd web mocha",
            "yarn --cwd web mocha test/a.test.js",
        ),
        (
            "pnpm --dir=web mocha",
            "pnpm --dir=web mocha test/a.test.js",
        ),
        (
            "pnpm -C web exec mocha",
            "pnpm -C web exec mocha test/a.test.js",
        ),
        (
            "yarn --cwd web mocha test",
            "cd web && yarn mocha test/a.test.js",
        ),
        (
            "pnpm --dir=web mocha test",
            "cd web && pnpm mocha test/a.test.js",
        ),
    ] {
        let mut product = product(command);
        product.dir("web").scripts(&[]).with_node_modules();
        product
            .logging_test("web/test/a.test.js")
            .logging_test("web/test/data.test.js");
        product.maps("web/test/a.test.js", &["UC-01"]).stamp();
        let ran = product.regress(&["shop:UC-01"]);
        ran.exits(0).prints(&format!("Suite(s) run: {narrowed}"));
        assert_eq!(product.logged(), ["web/test/a.test.js"], "{ran}");
    }
}

#[test]
fn what_cannot_be_followed_to_a_runner_is_never_run_unscoped() {
    for body in [
        "./run-tests.sh",
        "node run.js",
        "for n in 1 2; do node --test; done",
        "tsc && mocha dist/test",
        "ava",
        "yarn --cwd test exec mocha",
    ] {
        let mut product = product("npm test");
        product
            .scripts(&[("test", body)])
            .script("run-tests.sh", "node --test \"$@\"");
        is_refused(&mut product);
    }
}
