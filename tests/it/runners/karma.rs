//! Karma with jsdom for a browser, and Angular with Vitest.

use serde_json::json;

use crate::support::{Dir, runners, shop};

fn project(script: &str) -> Dir {
    let shop = shop();
    let installed = runners().join("angular/node_modules");
    std::os::unix::fs::symlink(installed, shop.path.join("node_modules")).unwrap();
    shop.scripts(&[("test", script)]);
    shop
}

fn spec(group: &str, tests: &str) -> String {
    format!("describe('{group}', () => {{\n  {tests}\n}});\n")
}

fn with_karma() -> Dir {
    let shop = project("karma start");
    let settings = "module.exports = (config) => config.set({ frameworks: ['jasmine'], files: ['src/**/*.spec.js'], \
        plugins: ['karma-jasmine', 'karma-jsdom-launcher'], browsers: ['jsdom'], singleRun: true });";
    shop.file("karma.conf.js", settings);
    shop
}

const PASSES: &str = "it('pays', () => expect(1).toBe(1));";
const FAILS: &str = "it('pays', () => expect(1).toBe(2));";

#[test]
#[ignore = "needs angular"]
fn karmas_specs_are_read_with_their_files() {
    let shop = with_karma();
    shop.file("src/a/cart.spec.js", spec("Cart", PASSES))
        .file("src/b/cart.spec.js", spec("Cart", FAILS))
        .file("src/stock.spec.js", spec("Stock", &format!("x{PASSES}")));
    let analysed = shop.analyse(&["full"]);
    analysed.fails_at("Cart pays", "src/b/cart.spec.js:2", "Expected 1 to be 2");
    let tests = [
        "fail src/b/cart.spec.js: Cart pays",
        "pass src/a/cart.spec.js: Cart pays",
        "skip src/stock.spec.js: Stock pays",
    ];
    assert_eq!(analysed.does_not_find("focused").tests(), tests);
}

#[test]
#[ignore = "needs angular"]
fn a_focused_spec_is_no_pass() {
    let shop = with_karma();
    shop.file("src/cart.spec.js", spec("Cart", &format!("f{PASSES}")))
        .file("src/stock.spec.js", spec("Stock", FAILS));
    shop.analyse(&["full"])
        .finds("focused", "critical")
        .ran
        .exits(1);
}

/// A workspace of two applications, `shop` at its root and `admin` below it.
fn with_angular() -> Dir {
    let shop = project("ng test");
    let application = |root: &str| {
        let build = json!({"browser": format!("{root}src/main.ts"), "tsConfig": "tsconfig.json"});
        let targets = json!({
            "build": {"builder": "@angular/build:application", "options": build, "configurations": {"development": {}}},
            "test": {"builder": "@angular/build:unit-test", "options": {"tsConfig": "tsconfig.json"}},
        });
        json!({"projectType": "application", "root": root, "sourceRoot": format!("{root}src"), "architect": targets})
    };
    let projects = json!({"shop": application(""), "admin": application("admin/")});
    let cli = json!({"analytics": false, "cache": {"enabled": false}});
    let compiler = json!({"module": "preserve", "target": "ES2022", "skipLibCheck": true, "types": ["vitest/globals"]});
    shop.file(
        "angular.json",
        json!({"version": 1, "cli": cli, "projects": projects}).to_string(),
    )
    .file(
        "tsconfig.json",
        json!({"compilerOptions": compiler}).to_string(),
    )
    .file("src/main.ts", "export {};")
    .file("admin/src/main.ts", "export {};");
    shop
}

#[test]
#[ignore = "needs angular"]
fn each_of_angulars_projects_is_read_and_a_file_runs_alone() {
    let shop = with_angular();
    shop.file("src/cart.spec.ts", spec("Cart", PASSES))
        .file("admin/src/user.spec.ts", spec("User", FAILS))
        .file("admin/src/role.spec.ts", spec("Role", PASSES));
    let analysed = shop.analyse(&["full"]);
    analysed.counts([2, 1, 0, 0]).fails_at(
        "User > pays",
        "admin/src/user.spec.ts:2",
        "expected 1 to be 2",
    );
    let alone = shop.analyse(&["admin/src/role.spec.ts"]);
    alone.ran.exits(0);
    assert_eq!(alone.tests(), ["pass admin/src/role.spec.ts: Role > pays"]);
}
