//! Passing on a retry excuses nothing by itself.

use crate::support::{Dir, shop};

/// A repo on a branch whose test `shaky` fails in the runs that `rule.js` names, counted from 1 over all checkouts.
fn shaky(file: &str, failing: &str) -> Dir {
    let repo = shop();
    let test = "require('node:test')('shaky', () => {
  const fs = require('fs');
  fs.appendFileSync(process.env.RAN_LOG, 'shaky\\n');
  const run = fs.readFileSync(process.env.RAN_LOG, 'utf8').split('shaky').length - 1;
  const message = require('../rule')[run];
  if (message) throw new Error(message);
});";
    repo.suite("node --test").file(file, test);
    fails(&repo, failing).branch_off();
    repo
}

fn fails<'a>(repo: &'a Dir, runs: &str) -> &'a Dir {
    repo.file("rule.js", format!("module.exports = {{ {runs} }};\n"))
}

const FILE: &str = "test/shaky.test.js";

#[test]
#[ignore = "needs node"]
fn it_blocks_if_the_base_never_fails_like_that() {
    for at_base in ["", "5: 'refused'"] {
        let repo = shaky(FILE, at_base);
        let analysed = fails(&repo, "1: 'too late'").triage(&[]);
        analysed.judges("shaky", "flaky").ran.exits(1);
        analysed.ran.prints_text("was not seen at the base");
        assert_eq!(analysed.failure("shaky")["excused"], false);
        // The suite, the retry, the whole command again, and ten runs at the base.
        assert_eq!(repo.logged().len(), 13);
    }
}

#[test]
#[ignore = "needs node"]
fn it_is_excused_once_the_base_fails_like_that() {
    let repo = shaky(FILE, "1: 'too late', 7: 'too late'");
    let analysed = repo.file("notes.txt", "").triage(&[]);
    analysed.judges("shaky", "flaky").ran.exits(0);
    analysed.ran.says("failures: 1 flaky");
    assert_eq!(analysed.failure("shaky")["excused"], true);
    assert_eq!(repo.logged().len(), 7);
}

#[test]
#[ignore = "needs node"]
fn it_is_excused_if_an_earlier_call_saw_that_flake_on_the_base_commit() {
    for (is_clean, now, code) in [
        (true, "too late", 0),
        (true, "refused", 1),
        (false, "too late", 1),
    ] {
        let repo = shaky(FILE, &format!("1: 'too late', 4: '{now}'"));
        if !is_clean {
            repo.file("notes.txt", "");
        }
        repo.analyse(&["full", "--retry=1"])
            .judges("shaky", "flaky");
        let analysed = repo.file("notes.txt", "").triage(&[]);
        analysed.judges("shaky", "flaky").ran.exits(code);
    }
}

#[test]
#[ignore = "needs node"]
fn with_no_base_it_is_excused_only_if_it_is_listed() {
    let repo = shaky(FILE, "1: 'too late', 4: 'too late'");
    let retry = ["full", "--retry=1", "--fail-on=regression"];
    repo.analyse(&retry).judges("shaky", "flaky").ran.exits(1);
    repo.file("../state.md", "## Known regressions\n\n- `shaky`\n");
    let listed = repo.analyse(&[&retry[..], &["--state=../state.md"]].concat());
    listed.judges("shaky", "flaky").ran.exits(0);
}

#[test]
#[ignore = "needs node"]
fn under_checks_only_end_to_end_tests_are_retried_by_default() {
    let repo = shaky("e2e/shaky.test.js", "1: 'too late', 4: 'too late'");
    let ran = repo.regress(&["full", "--checks"]);
    ran.exits(1).says("failures: 1 flaky");
    assert_eq!(repo.logged().len(), 3);
    repo.regress(&["full", "--checks", "--retry=0"]).exits(1);
    assert_eq!(repo.logged().len(), 4);

    let repo = shaky(FILE, "1: 'too late'");
    repo.regress(&["full", "--checks"]).exits(1);
    assert_eq!(repo.logged().len(), 1);
}

/// A measured repo on a branch. `shaky` calls `pay`, runs `more`, and fails in the first run after [`break_once`].
fn measured(more: &str) -> Dir {
    let repo = shop();
    let test = format!(
        "const till = require('../till');
require('node:test')('shaky', () => {{
  till.pay(); {more};
  try {{ require('fs').rmdirSync(process.env.HOME + '/once'); }} catch {{ return; }}
  throw new Error('too late');
}});"
    );
    let other = "require('node:test')('other', () => require('../till').refund());";
    let till = "const FEE = 1;\nexports.pay = () => FEE;\nexports.refund = () => 2;\n";
    repo.suite("node --test")
        .file(".gitignore", "built.js\n")
        .file("built.js", "")
        .file("till.js", till)
        .file(FILE, test)
        .file("test/other.test.js", other)
        .branch_off();
    repo
}

fn break_once(repo: &Dir) -> &Dir {
    let home = repo.command(&[]);
    let (_, home) = home.get_envs().find(|(name, _)| *name == "HOME").unwrap();
    std::fs::create_dir(std::path::Path::new(home.unwrap()).join("once")).unwrap();
    repo
}

fn edit<'a>(repo: &'a Dir, old: &str, new: &str) -> &'a Dir {
    repo.file("till.js", repo.read("till.js").replace(old, new))
}

#[test]
#[ignore = "needs node"]
fn it_is_excused_if_it_ran_none_of_the_changed_code() {
    let repo = measured("");
    let analysed = break_once(edit(&repo, "=> 2", "=> 3")).triage(&["--record"]);
    analysed.judges("shaky", "flaky").ran.exits(0);
    analysed.ran.prints_text("It ran none of the changed code.");
    // The record is still current.
    break_once(&repo).triage(&[]).ran.exits(0);
    break_once(edit(&repo, "=> 3", "=> 4"))
        .triage(&[])
        .ran
        .exits(1);
}

#[test]
#[ignore = "needs node"]
fn it_blocks_if_it_may_have_run_changed_code() {
    for (more, old, new) in [
        ("", "=> FEE", "=> +FEE"),
        ("", "FEE = 1", "FEE = 5"),
        ("require('child_process').execSync('ls')", "=> 2", "=> 3"),
        ("require('../built.js')", "=> 2", "=> 3"),
    ] {
        let repo = measured(more);
        let analysed = break_once(edit(&repo, old, new)).triage(&["--record"]);
        analysed.judges("shaky", "flaky").ran.exits(1);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_python_test_is_judged_apart_from_its_file() {
    let till = "def pay():\n    return 1\ndef refund():\n    return 2\n";
    let tests = "import os, till
def test_refund():
    till.refund()
def test_shaky():
    till.pay()
    try:
        os.rmdir(os.environ['HOME'] + '/once')
    except OSError:
        return
    assert False
";
    for (changed, code) in [('2', 0), ('1', 1)] {
        let repo = shop();
        repo.suite("pytest")
            .file(".gitignore", "__pycache__\n")
            .file("till.py", till)
            .file("test_till.py", tests)
            .branch_off()
            .file("till.py", till.replace(changed, "30"));
        let analysed = break_once(&repo).triage(&["--record"]);
        analysed.judges("test_shaky", "flaky").ran.exits(code);
    }
}
