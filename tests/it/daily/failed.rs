use super::{js_shop, python_shop};

#[test]
#[ignore = "needs node, jest and pytest"]
fn failures_run_until_they_pass() {
    for shop in [
        js_shop("node --test"),
        js_shop("jest"),
        python_shop("pytest"),
    ] {
        shop.breaks("rounds").breaks("taxes");
        shop.runs("full", 1, "adds rounds taxes");
        shop.runs("-k adds", 0, "adds");
        shop.mends("taxes").runs("--failed", 1, "rounds taxes");
        shop.mends("rounds").runs("--failed", 0, "rounds");
        shop.runs("--failed", 3, "").says("nothing to run");
    }
}

#[test]
#[ignore = "needs node"]
fn a_path_or_a_name_chooses_among_them() {
    let shop = js_shop("node --test");
    shop.breaks("adds").breaks("rounds").breaks("taxes");
    shop.runs("full", 1, "adds rounds taxes");
    shop.runs("--failed test/tax", 1, "taxes");
    shop.runs("--failed -k adds", 1, "adds");
}

#[test]
#[ignore = "needs node and pytest"]
fn what_a_failure_kept_from_running_runs_too() {
    let shop = python_shop("pytest -x");
    shop.breaks("adds").runs("full", 1, "adds");
    shop.mends("adds").breaks("taxes");
    shop.runs("--failed", 1, "adds rounds taxes");

    let shop = js_shop("node --test && test ! -e lint.broken");
    shop.breaks("adds").breaks("lint");
    shop.runs("full", 1, "adds rounds taxes");
    shop.mends("adds")
        .runs("test/cart.test.js", 0, "adds rounds");
    shop.runs("--failed", 1, "adds rounds taxes");
    shop.mends("lint").runs("--failed", 0, "adds rounds taxes");
    shop.runs("--failed", 3, "");
}

#[test]
#[ignore = "needs pytest"]
fn a_renamed_test_is_found_through_its_file() {
    let shop = python_shop("pytest");
    shop.breaks("rounds").runs("full", 1, "adds rounds taxes");
    let renamed = (shop.read("tests/test_cart.py")).replace("test_rounds", "test_rounds_up");
    shop.file("tests/test_cart.py", renamed);
    shop.runs("--failed", 1, "adds rounds");
    shop.runs("--failed", 1, "rounds");
}

#[test]
#[ignore = "needs node"]
fn a_file_that_does_not_load_runs_again_alone() {
    let shop = js_shop("node --test");
    let whole = shop.read("test/cart.test.js");
    shop.file("test/cart.test.js", "(").runs("full", 1, "taxes");
    shop.file("test/cart.test.js", whole)
        .runs("--failed", 0, "adds rounds");
}
