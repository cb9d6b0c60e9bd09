//! make targets and just recipes.

use super::{SELECTED, is_refused, product, run, runs};
use crate::support::scoped::Product;

fn with_file(command: &str, name: &str, content: &str) -> Product {
    let product = product(command);
    product.file(name, content);
    product
}

#[test]
#[ignore = "needs make, just and node"]
fn the_recipe_s_runner_is_called_after_its_prerequisites() {
    let makefile = ".PHONY: test compile\ntest: compile\n\t@echo testing\n\t@node --test\ncompile:\n\t./build\n";
    runs(
        &mut with_file("make test", "Makefile", makefile),
        "make compile && node --test test/a.test.js",
        &["built", SELECTED],
    );
    let justfile =
        "export MODE := 'fast'\ntest *args: compile\n  node --test {{args}}\ncompile:\n  ./build\n";
    runs(
        &mut with_file("just test", "justfile", justfile),
        "just compile && MODE=fast node --test test/a.test.js",
        &["built", "test/a.test.js fast"],
    );
}

#[test]
#[ignore = "needs make, node and pytest"]
fn a_recipe_with_variables_and_two_runners_runs_only_the_one_that_is_needed() {
    let makefile = "PY ?= python3\nFLAGS := -q\nexport MODE = slow lane\nexport API_TOKEN = hunter2\n\
        test:\n\t$(PY) -m pytest $(FLAGS) py\n\tnode --test $(wildcard test/*.js)\n";
    let mut product = with_file("make test", "Makefile", makefile);
    for name in ["pay", "pay_twice"] {
        let log = format!(
            "open(os.environ['RAN_LOG'], 'a').write('{name} ' + os.environ['API_TOKEN'] + '\\n')"
        );
        product.file(
            &format!("py/test_{name}.py"),
            format!("import os\ndef test_it(): {log}\n"),
        );
    }
    product.maps("py/test_pay.py", &["UC-01"]);
    runs(
        &mut product,
        "MODE='slow lane' node --test test/a.test.js",
        &["test/a.test.js slow lane"],
    );
    product
        .regress(&["shop:UC-01"])
        .exits(0)
        .prints("Suite(s) run: MODE='slow lane' python3 -m pytest -q py/test_pay.py")
        .never_says("hunter2");
    assert_eq!(
        product.logged(),
        ["test/a.test.js slow lane", "pay hunter2"]
    );
}

#[test]
#[ignore = "needs make and npm"]
fn each_recipe_line_keeps_its_own_folder_and_its_own_way_of_failing() {
    let makefile = "test:\n\t-rm missing\n\tcd test && touch made\n\ttest -e made || ./build\n\t$(MAKE) unit\nunit:\n\tnpm test\n";
    let mut product = with_file("make test", "Makefile", makefile);
    product.scripts(&[("test", "node --test")]);
    let ran = run(&mut product);
    assert!(
        ran.exits(0)
            .stdout
            .contains("&& npm test -- test/a.test.js\n"),
        "{ran}"
    );
    assert_eq!(product.logged(), ["built", SELECTED]);
    assert!(product.has("test/made"));
}

#[test]
#[ignore = "needs make"]
fn a_failing_preparation_fails_the_run() {
    let mut product = with_file("make test", "Makefile", "test:\n\tfalse\n\tnode --test\n");
    run(&mut product).exits(1).prints("Gate result: FAIL");
    assert!(product.logged().is_empty());
}

#[test]
fn a_recipe_that_only_make_can_work_out_is_refused() {
    is_refused(&mut with_file(
        "make test",
        "Makefile",
        "test:\n\tnode --test $(lastword $(sort b a))\n",
    ));
}
