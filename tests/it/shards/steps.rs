//! Nothing that a command does gets lost when it is split.

use super::runners::python;
use super::*;

#[test]
fn what_cannot_be_split_stays_whole_with_the_reason() {
    let shop = shop();
    shop.script("run.sh", "jest")
        .file(".c8rc.json", r#"{"check-coverage": true}"#)
        .file(
            "vitest.config.js",
            "export default { test: { coverage: { thresholds: { lines: 9 } } } }",
        )
        .file(".coveragerc", "[report]\nfail_under = 90\n");
    for (command, why) in [
        ("jest && pytest", "more than one runner"),
        ("./run.sh", "cannot be followed"),
        ("bats test", "bats cannot list its tests"),
        (
            "jest && node verify.js",
            "`node verify.js` cannot be run apart",
        ),
        ("jest && codecov", "`codecov` cannot be run apart"),
        ("jest && git diff --exit-code", "cannot be run apart"),
        ("jest | tee log", "cannot be run apart"),
        ("jest || true", "cannot be run apart"),
        (
            "coverage run -m pytest && coverage report",
            "cannot be run apart",
        ),
        ("jest $FILES", "`$FILES` cannot be shared out"),
        ("pytest test_a.py::test_one", "cannot be shared out"),
        ("go test -work ./a ./b", "`./a` cannot be shared out"),
        ("node --test --test-isolation=none", "cannot be shared out"),
        ("node --test --test-coverage-lines=90", "coverage threshold"),
        (
            "jest --coverage --coverageThreshold={}",
            "coverage threshold",
        ),
        ("vitest run --coverage", "coverage threshold"),
        ("c8 mocha", "coverage threshold"),
        ("pytest --cov=shop", "coverage threshold"),
    ] {
        let ran = shop.regress(&["full", "--dry-run", "--shard", "2/2", "--command", command]);
        ran.says("stays whole, as").says(why).exits(3);
    }
}

/// `build` and `lint` are stand-ins for programs that `regress` knows by name.
fn with_steps(lint_status: u8) -> Dir {
    let shop = node_shop(&["a", "b"]);
    shop.suite("npm test")
        .scripts(&[
            ("pretest", "tsc"),
            ("test", "node --test && eslint ."),
            ("posttest", "prettier --check ."),
        ])
        .script("node_modules/.bin/tsc", "echo build >> $RAN_LOG")
        .script(
            "node_modules/.bin/eslint",
            &format!("echo lint | tee -a $RAN_LOG; exit {lint_status}"),
        )
        .script("node_modules/.bin/prettier", "echo format >> $RAN_LOG");
    shop
}

#[test]
#[ignore = "needs node"]
fn earlier_steps_run_everywhere_and_later_checks_once() {
    let shards = shards(&with_steps(0), &["full"], 2);
    assert_eq!(
        shards.logged,
        [
            vec!["a", "build", "build", "format", "lint"],
            vec!["b", "build", "build"]
        ]
    );
    shards
        .merge(&["--strict"])
        .exits(0)
        .prints("Suite(s) run: npm test");
}

#[test]
#[ignore = "needs node"]
fn a_later_check_that_fails_fails_the_merged_run() {
    let merged = shards(&with_steps(1), &["full"], 2).merge(&[]);
    merged
        .exits(1)
        .prints("Gate result: FAIL")
        .prints("  | lint");
}

#[test]
#[ignore = "needs node"]
fn a_make_recipe_is_split_with_its_prerequisites() {
    let shop = node_shop(&[]);
    for name in ["a", "b"] {
        node_test(&shop, name, "require('fs').unlinkSync('built');");
    }
    shop.suite("make test").file(
        "Makefile",
        ".PHONY: test build\ntest: build\n\tnode --test\nbuild:\n\ttouch built\n",
    );
    shards(&shop, &["full"], 2).share(&["a", "b"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_part_that_exits_0_without_running_a_file_fails() {
    let shop = python("pytest", &["a", "b", "c", "d"]);
    shop.file(
        "tests/conftest.py",
        "def pytest_collection_modifyitems(config, items):\n    if not config.option.collectonly:\n        \
         items[:] = [item for item in items if item.name != 'test_d']\n",
    );
    let shards = shards(&shop, &["full"], 2);
    let why = "  | regress: the command exited 0, but reported no test of tests/test_d.py";
    (shards.ran[1].exits(1).prints(why)).never_says("result: PASS");
    shards
        .merge(&[])
        .exits(1)
        .prints("Gate result: FAIL")
        .prints(why);
    shards.merge(&["--fail-on", "regression"]).exits(1);
}

#[test]
#[ignore = "needs pytest"]
fn a_part_of_skipped_tests_is_no_finding_unless_the_whole_is() {
    let skipped = "import pytest\n@pytest.mark.skip(reason='later')\ndef test_it(): pass\n";
    let shop = python("pytest", &["a", "b"]);
    shop.file("tests/test_c.py", skipped);
    shards(&shop, &["full"], 3).merge(&["--strict"]).exits(0);
    shop.file("tests/test_a.py", skipped)
        .file("tests/test_b.py", skipped);
    let shards = shards(&shop, &["full"], 3);
    shards
        .merge(&[])
        .exits(3)
        .prints("Not run: shop — no test executed");
}

#[test]
#[ignore = "needs pytest"]
fn a_part_that_exits_0_with_a_failed_test_fails() {
    let why = "  | regress: the command exited 0, but 1 test failed";
    let shop = python("pytest", &["a"]);
    shop.file("tests/test_b.py", "def test_it(): assert False\n")
        .file(
            "tests/conftest.py",
            "def pytest_sessionfinish(session): session.exitstatus = 0\n",
        );
    let shards = shards(&shop, &["full"], 2);
    shards.ran[0].exits(0);
    shards.ran[1].exits(1).prints(why);
    shards.merge(&[]).exits(1).prints(why);
}

#[test]
#[ignore = "needs node"]
fn a_part_that_one_machine_could_not_start_fails_the_merged_run() {
    let shop = node_shop(&["a", "b"]);
    // The service goes down once the second shard has listed the tests.
    let check = r#"test -z "$DOWN" || mkdir "$DOWN""#;
    shop.strategy_rows(
        &[[".", "shop", "node --test", "."]],
        &format!("## Run Prerequisites\n\n### .\n\n- **Services:** `db` — `{check}`\n"),
    );
    shard(&shop, &["full"], "1/2").exits(0);
    shard_with(&shop, &["full"], "2/2", &[("DOWN", "down")]).exits(3);
    merge(&results_of(&shop), 2, &[])
        .exits(1)
        .prints("  | regress: a shard did not run its part (db unavailable)")
        .prints("Not run: shop — db unavailable");
}

#[test]
#[ignore = "needs node"]
fn strict_with_a_base_keeps_the_run_whole_and_finds_a_deleted_file() {
    let shop = node_shop(&["a", "b", "gone"]);
    shop.git(&["rm", "-q", "test/gone.test.js"]);
    let shards = shards(&shop, &["full", "--strict", "--base", "HEAD"], 2);
    shards.ran[0].says("stays whole");
    assert!(shards.merge(&[]).exits(4).stdout.contains("gone: gone"));
}
