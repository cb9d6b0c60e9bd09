//! The record itself: where it is kept, what it holds, and when it is not trusted.

use std::fs;
use std::path::PathBuf;

use super::{CHANGED, project};
use crate::support::Dir;

const SOURCE: &str = "exports.add = (a, b) => a + b;\nexports.half = (n) => n / 2;\n";

fn sums() -> Dir {
    let shop = project("node --test", &[("sums.js", SOURCE)]);
    shop.node_test("add", "assert.equal(require('../sums').add(1, 2), 3)")
        .node_test("half", "assert.equal(require('../sums').half(4), 2)")
        .commit();
    shop
}

fn stored(shop: &Dir) -> Vec<PathBuf> {
    let command = shop.command(&[]);
    let folder = command
        .get_envs()
        .find(|(name, _)| *name == "REGRESS_CACHE_DIR");
    let entries = walkdir::WalkDir::new(folder.unwrap().1.unwrap())
        .into_iter()
        .flatten();
    entries
        .map(|it| it.into_path())
        .filter(|it| it.is_file())
        .collect()
}

#[test]
#[ignore = "needs node"]
fn the_first_call_runs_everything_and_records() {
    let shop = sums();
    shop.selects(3, "");
    shop.replacing("sums.js", "a + b", "b + a")
        .selects(0, "add half")
        .says("no record says");
    shop.replacing("sums.js", "n / 2", "n * 0.5")
        .selects(0, "half");
}

#[test]
#[ignore = "needs node"]
fn a_commit_or_another_branch_is_a_change_like_any_other() {
    let shop = sums();
    shop.recorded().git(&["switch", "-qc", "work"]);
    shop.replacing("sums.js", "a + b", "a - b")
        .commit()
        .selects(1, "add");
    shop.selects(1, "add").says("failed when it last ran");
    let triaged = shop.regress(&["--changed", "--base", "main", "--format", "json"]);
    assert!(
        triaged
            .exits(1)
            .stdout
            .contains(r#""verdict": "regression""#),
        "{triaged}"
    );
    shop.git(&["switch", "-q", "main"]);
    shop.selects(0, "add");
    shop.selects(3, "");
}

#[test]
#[ignore = "needs node"]
fn another_checkout_can_use_the_record() {
    let shop = sums();
    shop.recorded().git(&["clone", "-q", ".", "../other"]);
    let other = shop.dir("../other");
    other
        .replacing("sums.js", "n / 2", "n / 3")
        .selects(1, "half");
}

#[test]
#[ignore = "needs node"]
fn a_damaged_or_absent_store_only_makes_more_run() {
    let shop = sums();
    shop.recorded().replacing("sums.js", "a + b", "a - b");
    let (ran, logged) =
        shop.logging(|| shop.run(shop.command(&CHANGED).env("REGRESS_CACHE_DIR", "")));
    ran.exits(1);
    assert_eq!(logged, ["add", "half"]);
    for file in stored(&shop) {
        let mut bytes = fs::read(&file).unwrap();
        *bytes.last_mut().unwrap() ^= 1;
        fs::write(file, bytes).unwrap();
    }
    shop.selects(1, "add half");
}

#[test]
#[ignore = "needs node"]
fn a_failure_of_a_plain_run_counts() {
    let shop = sums();
    shop.node_test(
        "half",
        "assert.ok(!process.env.GITHUB_SHA || !require('../sums'))",
    )
    .commit()
    .recorded();
    shop.run(shop.command(&["full"]).env("GITHUB_SHA", "1"))
        .exits(1);
    shop.selects(0, "half");
}

#[test]
#[ignore = "needs node"]
fn an_edit_during_the_run_is_not_taken_for_tested() {
    let shop = sums();
    let edits = "assert.equal(require('../sums').add(1, 2), 3); fs.writeFileSync('sums.js', fs.readFileSync('.git/next'))";
    shop.node_test("add", edits)
        .node_test("half", "")
        .file(".git/next", SOURCE.replace("a + b", "a - b"));
    shop.commit().recorded().selects(1, "add");
}

#[test]
#[ignore = "needs node"]
fn it_holds_no_secret_and_no_source() {
    const SECRET: &str = "ghp_0123456789abcdefghijklmnopqrstuvwxyz";
    let shop = sums();
    shop.file(".env", format!("API_TOKEN={SECRET}\n"))
        .file("sums.js", format!("{SOURCE}exports.token = '{SECRET}';\n"))
        .file(
            "test/token.test.js",
            "require('node:test')(process.env.API_TOKEN, () => {});",
        );
    shop.run(shop.command(&["full", "--record"]).env("API_TOKEN", SECRET))
        .exits(0);
    let bytes = Vec::from_iter(
        stored(&shop)
            .iter()
            .flat_map(|file| fs::read(file).unwrap()),
    );
    let text = String::from_utf8_lossy(&bytes);
    assert!(text.contains("sums.js") && !text.contains(SECRET) && !text.contains("a + b"));
}

#[test]
#[ignore = "needs node"]
fn what_the_command_builds_may_stem_from_any_file() {
    let shop = sums();
    shop.scripts(&[("pretest", "cp sums.js built.js"), ("test", "node --test")])
        .suite("npm test")
        .file(".git/info/exclude", "built.js\n")
        .node_test("built", "assert.equal(require('../built').half(4), 2)")
        .node_test("half", "")
        .commit()
        .recorded();
    shop.replacing("sums.js", "n / 2", "n / 3")
        .selects(1, "add built");
}

#[test]
#[ignore = "needs node"]
fn a_program_may_use_what_git_ignores() {
    let shop = sums();
    shop.file(".git/info/exclude", "dist\n")
        .file("dist/cli.js", "")
        .node_test(
            "cli",
            "require('child_process').execSync('node dist/cli.js')",
        )
        .commit()
        .recorded()
        .selects(3, "");
    shop.file("dist/cli.js", "throw 1").selects(1, "cli");
}

#[test]
#[ignore = "needs node"]
fn a_source_file_stands_for_the_tests_that_use_it() {
    let shop = sums();
    shop.file("mail.js", "exports.FROM = 'shop';\n")
        .node_test("mail", "require('../mail').FROM")
        .commit()
        .recorded();
    shop.runs_just(&["mail.js"], &["mail"]).exits(0);
    shop.runs_just(&["sums.js"], &["add", "half"]).exits(0);
    shop.node_test("new", "require('../mail')")
        .runs_just(&["mail.js"], &["mail", "new"]);
}

#[test]
#[ignore = "needs node"]
fn bail_leaves_the_tests_that_it_did_not_come_to_due() {
    let shop = sums();
    shop.node_test("other", "").commit().recorded();
    shop.replacing("sums.js", "a + b", "a - b")
        .replacing("sums.js", "n / 2", "n / 3");
    shop.regress(&["--changed", "--bail"]).exits(1);
    shop.replacing("sums.js", "a - b", "b + a")
        .selects(1, "add half other");
}

#[test]
#[ignore = "needs node"]
fn a_change_reaches_the_tests_of_other_repos() {
    let work = crate::support::sandbox();
    let (shop, qa) = (work.repo("shop"), work.repo("qa"));
    work.file("regress.toml", "[workspace]\nrepos = ['shop', 'qa']\n");
    shop.suite("node --test")
        .file("sums.js", SOURCE)
        .node_test("own", "")
        .commit();
    qa.suite("node --test")
        .node_test("alone", "")
        .node_test(
            "half",
            "assert.equal(require('../../shop/sums').half(4), 2)",
        )
        .commit();
    work.recorded().selects(3, "");
    shop.replacing("sums.js", "n / 2", "n / 3");
    work.selects(1, "half");
}
