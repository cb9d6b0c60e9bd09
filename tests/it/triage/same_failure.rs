//! A failure is old only if it is the same one, with the same values.

use super::{HARMLESS, with_old_failure};
use crate::support::{Dir, shop};

/// A repo on a branch whose test `old` runs `body`, with `value` from `value.js`.
fn old_test(body: &str, value: &str) -> Dir {
    let repo = shop();
    let test = format!(
        "const assert = require('assert'), value = require('../value');
require('node:test')('old', async () => {{\n{body}\n}});\n"
    );
    repo.suite("node --test").file("test/old.test.js", test);
    set(&repo, value).branch_off();
    repo
}

fn set<'a>(repo: &'a Dir, value: &str) -> &'a Dir {
    repo.file("value.js", format!("module.exports = {value};\n"))
}

#[test]
#[ignore = "needs node"]
fn a_value_that_only_looks_random_must_be_the_same() {
    let before =
        "['1200', '30ms', '2031-01-01T10:00:00Z', '91c0d2aa-0b1c-4f55', 'localhost:41000']";
    let repo = old_test("throw new Error(`got ${value}`);", before);
    for (old, new) in [
        ("1200", "1300"),
        ("30ms", "40ms"),
        ("T10", "T11"),
        ("4f55", "4f56"),
        ("41000", "42000"),
        ("'1200'", "require('crypto').randomInt(2000, 1e9)"),
    ] {
        let analysed = set(&repo, &before.replace(old, new)).triage(&[]);
        analysed.judges("old", "unknown").ran.exits(1);
        analysed.ran.prints_text("There it says: got 1200");
    }
}

#[test]
#[ignore = "needs node"]
fn what_varies_between_runs_of_one_tree_is_no_difference() {
    let body = "const server = require('net').createServer().listen(0, '127.0.0.1');
await new Promise((done) => server.on('listening', done));
const { port } = server.address(); server.close();
const folder = require('fs').mkdtempSync(require('os').tmpdir() + '/job-');
const second = new Date().toISOString().slice(0, 19);
throw new Error([port, folder, __dirname, second, Date.now(), crypto.randomUUID(), `${performance.now()}ms`].join(' '));";
    let repo = old_test(body, "1");
    repo.regress(&["full", "--json", "../before.json"]).exits(1);
    set(&repo, "2");
    repo.triage(&[]).judges("old", "pre-existing").ran.exits(0);
    let saved = ["--baseline=../before.json", "--fail-on=regression"];
    repo.regress(&[&["full"], &saved[..]].concat()).exits(0);
}

#[test]
#[ignore = "needs node"]
fn the_same_words_from_another_line_of_the_test_are_another_failure() {
    let body = "const check = (row) => assert.fail('no');
let row = 1;
if (value === row) check();
row = 2;
if (value === row) check();";
    let repo = old_test(body, "2");
    set(&repo, "1").triage(&[]).judges("old", "unknown");
    let moved = format!("// if (value === row)\n{}", repo.read("test/old.test.js"));
    set(&repo, "2").file("test/old.test.js", moved);
    repo.triage(&[]).judges("old", "pre-existing").ran.exits(0);
}

#[test]
#[ignore = "needs node"]
fn a_difference_in_the_part_that_reports_cut_counts() {
    let body = "throw new Error(['a\\n'.repeat(4000), value, 'z\\n'.repeat(4000)].join(' '));";
    let repo = old_test(body, "1");
    repo.regress(&["full", "--json", "../before.json"]).exits(1);
    let saved = ["full", "--baseline=../before.json", "--fail-on=regression"];
    set(&repo, "0 + 1").regress(&saved).exits(0);
    set(&repo, "2").regress(&saved).exits(1);
    repo.triage(&[]).ran.exits(1);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_passed_at_the_base_only_thanks_to_another_is_a_regression() {
    let repo = shop();
    repo.suite("python3 -m pytest")
        .file(".gitignore", "__pycache__\n")
        .file("cart.py", "items = []\ndef add(): items.append(1)\n")
        .file("test_a.py", "import cart\ndef test_adds(): cart.add()\n")
        .file(
            "test_b.py",
            "import cart\ndef test_has(): assert cart.items",
        )
        .branch_off()
        .file("cart.py", "items = []\ndef add(): pass\n");
    let analysed = repo.triage(&[]);
    analysed.judges("test_has", "regression").ran.exits(1);
}

#[test]
#[ignore = "needs node"]
fn a_later_stage_with_the_same_test_is_judged_by_itself() {
    let repo = old_test("assert.ok(value.includes(process.env.LAND));", "'us'");
    repo.suite("LAND=eu node --test && LAND=us node --test")
        .commit()
        .git(&["branch", "-f", "main"]);
    set(&repo, "'us, uk'").triage(&[]).ran.exits(0);
    set(&repo, "'uk'").triage(&[]).ran.exits(1);
}

#[test]
#[ignore = "needs node"]
fn a_baseline_of_the_tree_under_test_excuses_nothing_however_git_came_to_it() {
    let repo = with_old_failure("node --test");
    repo.file("new.js", "");
    let leaves_a_file = "require('fs').writeFileSync('left.txt', 'ran');";
    repo.file("test/leaves.test.js", leaves_a_file);
    repo.regress(&["full", "--json", "saved.json"]).exits(1);
    let call = || repo.regress(&["full", "--baseline=saved.json", "--fail-on=regression"]);
    call().exits(1).prints_text("taken on the very tree");
    repo.commit();
    call().exits(1).prints_text("taken on the very tree");
    repo.commit();
    call().exits(1);
    repo.file("rules.js", HARMLESS);
    call().exits(0);
}
