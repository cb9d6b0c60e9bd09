use super::{js_shop, python_shop};
use crate::support::projects::workspace_of;
use crate::support::shop;

#[test]
#[ignore = "needs node"]
fn files_and_folders_run_their_tests_through_the_script() {
    let shop = js_shop("node --test");
    shop.runs("test/cart.test.js", 0, "adds rounds")
        .prints("Suite(s) run: npm test -- test/cart.test.js");
    shop.file("test/tax/helper.js", "");
    shop.runs("test/tax", 0, "taxes").never_says("helper");
    shop.dir("test/tax").runs(".", 0, "taxes");
    shop.runs(".", 0, "adds rounds taxes");
    shop.runs("tax.js", 0, "adds rounds taxes")
        .says("no record says which tests use tax.js");
}

#[test]
#[ignore = "needs node"]
fn a_named_file_of_which_no_test_ran_does_not_pass() {
    let shop = js_shop("node --test");
    shop.file(
        "test/off.test.js",
        "require('node:test').skip('off', () => {});",
    );
    shop.runs("test/off.test.js", 3, "");
    shop.runs("test/off.test.js test/tax", 4, "taxes");
}

#[test]
#[ignore = "needs jest"]
fn a_part_is_not_held_to_the_coverage_threshold() {
    let shop = js_shop("jest --coverage");
    let settings =
        r#"{"collectCoverageFrom": ["tax.js"], "coverageThreshold": {"global": {"lines": 100}}}"#;
    shop.file("jest.config.json", settings)
        .file("tax.js", "exports.rate = 1;");
    shop.runs("test/tax", 0, "taxes");
    shop.runs("-k adds", 0, "adds");
}

#[test]
#[ignore = "needs pytest"]
fn a_path_goes_only_to_the_suite_that_runs_it() {
    let shop = python_shop("pytest");
    std::fs::remove_file(shop.path.join("regress.toml")).unwrap();
    shop.file(
        "pytest.ini",
        "[pytest]\npython_files = test_*.py check_*.py\n",
    )
    .file("tests/more/check_a.py", shop.read("tests/test_tax.py"));
    (shop.dir("web").scripts(&[("test", "node --test")])).file(
        "a.test.js",
        "require('node:test')('web', () => { throw 1; });",
    );
    shop.runs("tests/more", 0, "taxes");
    shop.runs("tests/test_cart.py", 0, "adds rounds");
    shop.runs("web", 1, "");
}

#[test]
fn a_command_that_cannot_be_narrowed_runs_nothing() {
    let shop = shop();
    shop.suite("true").file("a.test.js", "test('a', () => {})");
    shop.runs("a.test.js", 3, "").says("scoped_command");
    shop.runs("-k a", 3, "")
        .prints("Not run: shop — tests cannot be chosen by name");
}

#[test]
fn other_words_keep_their_meaning() {
    let root = workspace_of(&[("shop", r#"echo shop >> "$RAN_LOG""#), ("site", "false")]);
    root.runs("shop", 2, "").says("Did you mean `full:shop`?");
    root.regress(&["./shop"])
        .prints("Repo: shop")
        .never_says("Repo: site");
    let shop = root.dir("shop");
    shop.file("a_test.py", "").dir("full");
    shop.runs("full", 1, "shop");
    shop.runs("a_test.py b_test.py", 2, "")
        .says("`b_test.py` is not recognized: there is no such file");
    shop.runs("full a_test.py", 2, "")
        .says("a path cannot stand beside");
    shop.runs("a_test.py::test_a", 2, "")
        .says("`a_test.py -k test_a`");
}
