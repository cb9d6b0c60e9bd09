//! A narrowed run is held against its results.

use super::{SELECTED, product, run};

#[test]
#[ignore = "needs node"]
fn a_run_that_executes_nothing_gets_no_block() {
    for content in [
        "// no test",
        "require('node:test').skip('later', () => {});",
    ] {
        let mut product = product("node --test");
        product.file(SELECTED, content);
        let ran = run(&mut product);
        ran.exits(3)
            .prints("Workspace: 0 runs")
            .prints("Unmapped scope (not run): shop:UC-08 — mapping unresolved");
        ran.says("no test of it was executed: test/a.test.js")
            .never_says("ate result:");
    }
}

#[test]
#[ignore = "needs node"]
fn one_file_dropped_among_several_unresolves_only_its_token() {
    let mut product = product("node --test");
    product.file("test/empty.test.js", "");
    product.maps("test/empty.test.js", &["UC-01"]).stamp();
    let ran = product.regress(&["shop:UC-01", "shop:UC-99", "shop:UC-08"]);
    ran.exits(4)
        .prints(
            "Unmapped scope (not run): shop:UC-01 — mapping unresolved; shop:UC-99 — unrecognized",
        )
        .prints("Overall gate result: PASS");
    assert_eq!(product.logged(), [SELECTED]);
}

#[test]
#[ignore = "needs node"]
fn a_file_that_does_not_load_is_a_failure_and_no_fault_of_the_map() {
    let mut product = product("node --test");
    product.file(SELECTED, "syntax error");
    run(&mut product)
        .exits(1)
        .prints("Unmapped scope (not run): None");
}

#[test]
#[ignore = "needs node"]
fn tests_that_ran_unasked_get_a_warning() {
    let mut product = product("./run-tests.sh");
    product
        .script("run-tests.sh", "node --test")
        .file("regress.toml", "scoped_command = './run-tests.sh {files}'");
    run(&mut product)
        .exits(0)
        .says("3 tests ran that nothing selected");
}

#[test]
#[ignore = "needs node"]
fn a_failed_test_under_exit_zero_fails_the_run() {
    let mut product = product("./run-tests.sh");
    product
        .script("run-tests.sh", "node --test \"$@\"\nexit 0")
        .file("regress.toml", "scoped_command = './run-tests.sh {files}'");
    run(&mut product).exits(0);
    product.file(SELECTED, "require('node:test')('a', () => { throw 1; });");
    run(&mut product)
        .exits(1)
        .prints("  | regress: the command exited 0, but 1 test failed");
}

#[test]
#[ignore = "needs node"]
fn a_file_that_ran_in_part_fails_the_run() {
    for (command, tests) in [
        (
            "node --test",
            "it('a', () => {}); it('b', () => new Promise(() => setTimeout(process.exit, 200, 0)));",
        ),
        ("node --test --test-only", "it.only('a', () => {});"),
    ] {
        let mut product = product(command);
        product.file(
            SELECTED,
            format!(
                "const {{ it }} = require('node:test'); {tests} it('c', () => {{ throw 1; }});"
            ),
        );
        run(&mut product).exits(1).prints("Gate result: FAIL");
    }
}
