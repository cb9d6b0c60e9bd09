use serde_json::{Value, json};

use super::{after_edit, runs};
use crate::support::{Dir, shop};

const NAMES: [&str; 4] = ["money", "cart", "label", "apart"];

/// `cart` declares `money`, and `label` reaches into `cart`.
fn monorepo(scripts: Value) -> Dir {
    let shop = shop();
    let root =
        json!({"name": "shop", "private": true, "workspaces": ["packages/*"], "scripts": scripts});
    shop.file("package.json", root.to_string())
        .file(".gitignore", "node_modules\ndist\n.turbo\n.nx\n");
    for name in NAMES {
        let dependencies = if name == "cart" {
            json!({"@shop/money": "*"})
        } else {
            json!({})
        };
        let manifest = json!({"name": format!("@shop/{name}"), "version": "1.0.0", "dependencies": dependencies, "scripts": {"test": "node --test"}});
        let test = format!(
            "require('node:test')('logs', () => {{ require('./index.js'); require('fs').appendFileSync(process.env.RAN_LOG, '{name}\\n'); }});"
        );
        let package = shop.dir(&format!("packages/{name}"));
        package
            .file("package.json", manifest.to_string())
            .file("index.js", "")
            .file("a.test.js", test);
    }
    shop.file("packages/label/index.js", "require('../cart');")
        .commit();
    shop
}

#[test]
#[ignore = "needs node, pnpm and yarn"]
fn each_package_manager_runs_the_packages_that_are_reached() {
    for script in [
        "npm test --workspaces",
        "pnpm -r test",
        "yarn workspaces run test",
    ] {
        let shop = monorepo(json!({"test": script}));
        if script.starts_with("pnpm") {
            shop.file(
                "pnpm-workspace.yaml",
                "packages: ['packages/*']\nverifyDepsBeforeRun: false\n",
            )
            .commit();
        }
        runs(&shop, "packages/money/index.js", "cart label money");
    }
}

#[test]
#[ignore = "needs node"]
fn one_suite_for_each_package() {
    let shop = monorepo(json!({}));
    // With no script that they share, no one command runs them all.
    for name in NAMES {
        let file = format!("packages/{name}/package.json");
        shop.file(
            &file,
            shop.read(&file)
                .replace("\"test\"", &format!("\"test:{name}\"")),
        );
    }
    runs(shop.commit(), "packages/cart/index.js", "cart label")
        .says("packages/label/index.js names packages/cart/index.js, which changed");
    runs(&shop, "packages/apart/README.md", "");
    runs(&shop, "package.json", "apart cart label money");
    after_edit(&shop, "packages/apart/index.js", "throw 1;")
        .0
        .exits(1);
}

#[test]
#[ignore = "needs node"]
fn undeclared_imports_aliases_and_shared_files_tie_packages() {
    let shop = monorepo(json!({"test": "npm test --workspaces"}));
    let aliases = json!({"compilerOptions": {"paths": {"~lib/*": ["./packages/*/index.js"]}}});
    shop.file("tsconfig.base.json", aliases.to_string()).file(
        "shared/load.js",
        "exports.load = () => require('@shop/label');",
    );
    for import in ["@shop/label/index.js", "~lib/label", "../../shared/load"] {
        shop.file(
            "packages/apart/index.js",
            format!("const load = () => require('{import}');"),
        )
        .commit();
        runs(&shop, "packages/label/index.js", "apart label");
    }
}

#[test]
#[ignore = "needs node"]
fn linters_and_the_builds_that_others_need_still_run() {
    let shop =
        monorepo(json!({"lint": "./eslint .", "test": "npm run lint && npm test --workspaces"}));
    let money = json!({"name": "@shop/money", "scripts": {"pretest": "mkdir -p dist && cp index.js dist", "test": "node --test"}});
    shop.script("eslint", "echo lint >> \"$RAN_LOG\"")
        .file("packages/money/package.json", money.to_string())
        .file("packages/cart/index.js", "require('../money/dist');")
        .commit();
    runs(&shop, "packages/cart/index.js", "cart label lint money");
    runs(&shop, "README.md", "lint");
}

#[test]
#[ignore = "needs turbo and nx"]
fn a_task_runner_is_told_the_packages() {
    for script in ["turbo run test", "nx run-many -t test"] {
        let shop = monorepo(json!({"test": script}));
        let mut root: Value = serde_json::from_str(&shop.read("package.json")).unwrap();
        root["packageManager"] = json!("npm@11.0.0");
        let lock = json!({"name": "shop", "lockfileVersion": 3, "packages": {"": {"name": "shop", "workspaces": ["packages/*"]}}});
        shop.file("package.json", root.to_string())
            .file("package-lock.json", lock.to_string())
            .file(
                "turbo.json",
                json!({"globalPassThroughEnv": ["RAN_LOG"], "tasks": {"test": {}}}).to_string(),
            )
            .file(
                "nx.json",
                json!({"analytics": false, "useDaemonProcess": false}).to_string(),
            )
            .with_node_modules()
            .file(
                "packages/bare/package.json",
                json!({"name": "bare"}).to_string(),
            )
            .commit();
        runs(&shop, "packages/cart/index.js", "cart label");
        runs(&shop, "packages/bare/index.js", "").exits(0);
    }
}

#[test]
#[ignore = "needs node"]
fn a_path_in_shared_settings_means_each_packages_own_file() {
    let shop = monorepo(json!({"test": "npm test --workspaces"}));
    shop.file("build.config.base.js", "exports.entry = 'src/main.js';")
        .file(
            "packages/money/build.config.js",
            "require('../../build.config.base');",
        )
        .file("packages/apart/src/main.js", "")
        .commit();
    runs(
        &shop,
        "packages/apart/src/main.js",
        "apart cart label money",
    );
    shop.file("packages/money/src/main.js", "").commit();
    runs(&shop, "packages/apart/src/main.js", "apart");
    shop.file(
        "build.config.base.js",
        "exports.entry = 'packages/apart/src/main.js';",
    )
    .commit();
    runs(
        &shop,
        "packages/apart/src/main.js",
        "apart cart label money",
    );
}
