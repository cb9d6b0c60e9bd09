//! `--changed` runs the checks that stand beside the runner in a command.

use super::*;

/// A traced product with a second row, whose test alone loads `other/b.js`. `eslint` fails once `broken` exists.
fn traced(command: &str, scripts: &[(&str, &str)]) -> Product {
    let shop = shop();
    let loading = |name: &str| {
        format!(
            "require('./{name}.js'); require('node:test')('logs', () => require('fs').appendFileSync(process.env.RAN_LOG, '{name}\\n'));"
        )
    };
    shop.file(".gitignore", "node_modules\nbroken\n")
        .file("web/a.js", "exports.a = 1;")
        .file("web/a.test.js", loading("a"))
        .file("web/apart.test.js", "require('node:test')('is not reached', () => {});")
        .file("other/b.js", "exports.b = 1;")
        .file("other/b.test.js", loading("b"))
        .file("web/Makefile", ".PHONY: test unit lint\ntest: unit lint\nunit:\n\tnode --test\nlint:\n\tnode_modules/.bin/eslint .\n")
        .script("web/node_modules/.bin/eslint", "echo linted >> \"$RAN_LOG\"; test ! -e broken")
        .script("web/node_modules/.bin/codecov", "echo uploaded >> \"$RAN_LOG\"")
        .script("web/coverage-report", "echo reported >> \"$RAN_LOG\"");
    let tools = crate::support::runners().join("node_modules/.bin");
    for tool in ["run-s", "run-p"] {
        std::os::unix::fs::symlink(
            tools.join(tool),
            shop.path.join("web/node_modules/.bin").join(tool),
        )
        .unwrap();
    }
    shop.dir("web").scripts(scripts);
    let command = format!("`{command}`");
    let rows = [
        ["web", "shop", &command, "web"],
        ["other", "shop", "`node --test`", "other"],
    ];
    let mut product = shop.product(&rows, "");
    product
        .maps("web/a.test.js", &["UC-01"])
        .maps("web/apart.test.js", &["UC-08"])
        .maps("other/b.test.js", &["UC-01"])
        .stamp();
    product.regress(&["map", "trace"]).exits(0);
    product.commit();
    product
}

#[track_caller]
fn change_runs(product: &Product, file: &str, code: i32, expected: &[&str]) {
    let before = product.logged().len();
    product.file(file, "exports.changed = 2;");
    let ran = product.regress(&["--changed"]);
    ran.exits(code);
    let mut logged = product.logged().split_off(before);
    logged.sort();
    assert_eq!(logged, expected, "{ran}");
}

#[test]
#[ignore = "needs node and make"]
fn a_check_runs_once_wherever_it_stands_and_whether_or_not_a_test_is_reached() {
    let (unit, lint) = (("unit", "node --test"), ("lint", "eslint ."));
    let chain = "node --test && eslint . && ./coverage-report && codecov";
    let cases: [(&str, &[(&str, &str)]); 6] = [
        ("npm test", &[("test", chain)]),
        (
            "npm test",
            &[("test", "node --test"), ("posttest", "npm run lint"), lint],
        ),
        (
            "npm test",
            &[("test", "node --test"), ("pretest", "eslint .")],
        ),
        ("npm test", &[("test", "run-s unit lint"), unit, lint]),
        ("npm test", &[("test", "run-p lint unit"), unit, lint]),
        ("make test", &[]),
    ];
    for (command, scripts) in cases {
        let product = traced(command, scripts);
        change_runs(&product, "web/a.js", 0, &["a", "linted"]);
        product.file("web/broken", "");
        change_runs(&product, "other/b.js", 1, &["b", "linted"]);
    }
}

#[test]
#[ignore = "needs node"]
fn a_check_whose_failure_the_command_ignores_is_left_out() {
    let product = traced("npm test", &[("test", "node --test && (eslint . || true)")]);
    product.file("web/broken", "");
    change_runs(&product, "other/b.js", 0, &["b"]);
}
