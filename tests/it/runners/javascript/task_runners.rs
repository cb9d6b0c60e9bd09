//! Turborepo and Nx: results come through them, tests are not replayed, and a narrowed run builds first.

use serde_json::json;

use super::*;

const TURBO: Kit = Kit {
    command: "turbo run test",
    ..NODE
};
const NX: Kit = Kit {
    command: "nx run-many -t test",
    ..NODE
};

/// `cart` tests the build of `money`. Both tools hash `NODE_OPTIONS`, and Nx reads `MODE` from a file.
fn monorepo(kit: Kit) -> Dir {
    let shop = shop();
    let root = json!({"name": "shop", "private": true, "packageManager": "npm@11.0.0", "workspaces": ["packages/*"], "scripts": {"test": kit.command}});
    let lock = json!({"name": "shop", "lockfileVersion": 3, "packages": {
        "": {"name": "shop", "workspaces": ["packages/*"]},
        "packages/cart": {"version": "1.0.0", "dependencies": {"money": "*"}},
        "packages/money": {"version": "1.0.0"},
    }});
    let turbo = json!({"globalEnv": ["NODE_OPTIONS"], "globalPassThroughEnv": ["RAN_LOG"],
        "tasks": {"build": {"outputs": ["dist/**"]}, "test": {"dependsOn": ["^build"]}}});
    let nx = json!({"analytics": false, "useDaemonProcess": false, "targetDefaults": {
        "build": {"cache": true, "inputs": ["default", {"env": "NODE_OPTIONS"}], "outputs": ["{projectRoot}/dist"]},
        "test": {"cache": true, "dependsOn": ["^build"]},
    }});
    let build = "echo built >> \"$RAN_LOG\" && mkdir -p dist && cp total.js dist/";
    let money = json!({"name": "money", "version": "1.0.0", "scripts": {"build": build}});
    let cart = json!({"name": "cart", "version": "1.0.0", "dependencies": {"money": "*"}, "scripts": {"test": "node --test"}});
    let adds = "it('adds', () => { log(`adds ${process.env.MODE} ${process.env.NODE_OPTIONS}`); assert.equal(require('../money/dist/total.js'), 3); });";
    shop.file("package.json", root.to_string())
        .file("package-lock.json", lock.to_string())
        .file("turbo.json", format!("// Comments are allowed.\n{turbo}"))
        .file("nx.json", nx.to_string())
        .file(".env", "MODE=filed\n")
        .file(".gitignore", "node_modules\ndist\n.turbo\n.nx\n")
        .file("packages/money/package.json", money.to_string())
        .file("packages/money/total.js", "module.exports = 3;")
        .file("packages/cart/package.json", cart.to_string())
        .file("packages/cart/a.test.js", kit.source(adds))
        .with_node_modules();
    kit.logging_file(&shop.dir("packages/cart"), "b.test.js");
    shop.commit();
    shop
}

/// What the test `adds` logs.
fn adds(kit: Kit) -> &'static str {
    if kit.command == NX.command {
        "adds filed undefined"
    } else {
        "adds undefined undefined"
    }
}

fn call(kit: Kit, shop: &Dir, words: &[&str]) -> Analysed {
    let path = kit.path();
    let mut env = vec![
        ("PATH", &*path),
        ("TURBO_TELEMETRY_DISABLED", "1"),
        ("TURBO_NO_UPDATE_NOTIFIER", "1"),
    ];
    // Turborepo keeps it from its tasks.
    env.extend((kit.command == TURBO.command).then_some(("MODE", "undeclared")));
    shop.analyse_with(words, &env)
}

for_each!(tests_run_again_and_builds_are_replayed: turbo = TURBO, nx = NX);

fn tests_run_again_and_builds_are_replayed(kit: Kit) {
    let shop = monorepo(kit);
    let full = || {
        call(kit, &shop, &["full"])
            .counts([2, 0, 0, 0])
            .does_not_find("cached")
            .ran
            .exits(0);
    };
    assert_eq!(logged_by(&shop, full), [adds(kit), "b.test.js", "built"]);
    assert_eq!(logged_by(&shop, full), [adds(kit), "b.test.js"]);
}

for_each!(an_allowed_replay_is_named: turbo = TURBO, nx = NX);

fn an_allowed_replay_is_named(kit: Kit) {
    let shop = monorepo(kit);
    let words = ["full", "--allow", "cached"];
    call(kit, &shop, &words).does_not_find("cached");
    let logged = logged_by(&shop, || {
        call(kit, &shop, &words)
            .finds("cached", "warning")
            .ran
            .exits(0);
    });
    assert!(logged.is_empty(), "{logged:?}");
}

for_each!(a_narrowed_run_has_the_builds_and_variables_of_the_whole: turbo = TURBO, nx = NX);

fn a_narrowed_run_has_the_builds_and_variables_of_the_whole(kit: Kit) {
    let mut product = monorepo(kit).product(&[[".", "shop", "`npm test`", "."]], "");
    product.maps("packages/cart/a.test.js", &["UC-01"]).stamp();
    let logged = logged_by(&product, || {
        call(kit, &product, &["shop:UC-01"]).ran.exits(0);
    });
    assert_eq!(logged, [adds(kit), "built"]);
    product.file("packages/money/total.js", "module.exports = 4;");
    call(kit, &product, &["shop:UC-01"])
        .counts([0, 1, 0, 0])
        .ran
        .exits(1);
}
