use super::{js_shop, python_shop};
use crate::support::projects::workspace_of;

#[test]
#[ignore = "needs mocha and pytest"]
fn the_runner_stops_and_the_rest_is_not_forgotten() {
    for shop in [
        python_shop("pytest"),
        python_shop("python3 -m unittest"),
        js_shop("mocha --recursive"),
    ] {
        shop.runs("--bail", 0, "adds rounds taxes");
        shop.breaks("adds").runs("full --bail", 1, "adds");
        shop.mends("adds").runs("--failed", 0, "adds rounds taxes");
    }
}

#[test]
#[ignore = "needs node and pytest"]
fn the_last_failure_goes_first_and_then_what_is_near_the_change() {
    for (shop, source) in [
        (js_shop("node --test"), "tax.js"),
        (python_shop("pytest"), "tax.py"),
    ] {
        shop.breaks("taxes").file(source, "\n");
        shop.runs("full --bail", 1, "taxes")
            .prints("Not run: shop — stopped at the first failure");
        shop.commit().runs("full --bail", 1, "taxes");
        shop.mends("taxes")
            .runs("full --bail", 0, "adds rounds taxes taxes");
        shop.runs("--failed", 3, "");
    }
}

#[test]
#[ignore = "needs node"]
fn node_starts_no_file_after_one_has_failed() {
    let shop = js_shop("node --test --test-concurrency=1");
    shop.runs("full --bail", 0, "adds rounds taxes");
    (shop.breaks("adds").runs("full --bail", 1, "adds rounds")).says("counts are partial");
    shop.mends("adds").runs("--failed", 0, "adds rounds taxes");
}

#[test]
#[ignore = "needs mocha"]
fn no_step_of_the_command_is_lost() {
    js_shop("mocha --recursive && false")
        .runs("full --bail", 1, "adds rounds taxes")
        .says("runs to its end");
}

#[test]
fn later_suites_do_not_start() {
    let logs = r#"echo site >> "$RAN_LOG""#;
    let root = workspace_of(&[("shop", "test -e mended"), ("site", logs)]);
    root.runs("full --bail", 1, "")
        .prints("Not run: site — stopped at the first failure");
    root.file("shop/mended", "").runs("--failed", 0, "site");
}

#[test]
fn it_excuses_nothing() {
    let root = workspace_of(&[("shop", "true")]);
    root.runs("full --bail --base main --fail-on regression", 2, "");
    root.runs("full --bail --shard 1/2", 2, "");
}
