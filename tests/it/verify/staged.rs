//! `--staged`, and git's pre-commit hook.

use std::path::Path;

use super::*;

#[test]
#[ignore = "needs pytest"]
fn the_index_is_judged_and_nothing_is_touched() {
    let shop = hall();
    shop.regress(&["verify", "--staged"]).exits(0);
    shop.file("hall.py", BROKEN).git(&["add", "-A"]);
    shop.file("hall.py", HALL.replace("free - taken", "-taken + free"));
    let state = || {
        (
            shop.git(&["diff"]),
            shop.git(&["diff", "--cached"]),
            shop.git(&["count-objects"]),
        )
    };
    let before = state();
    let result = verified(&shop, &["--staged"], 1);
    assert_eq!(
        result["regressions"]["details"][0]["file"],
        "tests/test_hall.py"
    );
    assert_eq!(state(), before);

    shop.file("hall.py", format!("{MENDED}def rows():\n    return 4\n"))
        .file("tests/test_new.py", NEW_TEST)
        .git(&["add", "-A"]);
    shop.file("hall.py", BROKEN).file("tests/test_new.py", "");
    let result = verified(&shop, &["--staged"], 0);
    assert_eq!(proofs(&result), ["test_floor=proven"]);
    assert_eq!(untested(&result), ["hall.py:[4]"]);
}

#[test]
#[ignore = "needs pytest"]
fn the_pre_commit_hook_refuses_a_regression() {
    let shop = hall();
    shop.regress(&["hook", "install", "git"]).exits(0);
    let own = Path::new(env!("CARGO_BIN_EXE_regress")).parent().unwrap();
    let path = format!("{}:{}", own.display(), std::env::var("PATH").unwrap());
    let commit = || {
        shop.run(
            shop.program("git")
                .args(["commit", "-qam", "Change"])
                .env("PATH", &path),
        )
    };
    shop.file("hall.py", BROKEN);
    commit()
        .exits(1)
        .says("regression: tests/test_hall.py::test_some");
    shop.file("hall.py", MENDED);
    // Git adds to the `PATH` of a hook, which must not void the record.
    let doubled = format!("{path}:{path}");
    shop.run(shop.command(&["verify"]).env("PATH", doubled))
        .exits(0);
    let (committed, logged) = shop.logging(commit);
    committed.exits(0).never_says("PATH");
    assert_eq!(logged, ["some"], "only the changed lines are measured anew");
}

#[test]
#[ignore = "needs pytest"]
fn an_old_failure_is_excused_where_only_the_index_has_a_change() {
    let shop = hall();
    shop.file("tests/test_old.py", "def test_old():\n    assert 1 == 7\n")
        .commit();
    shop.file("hall.py", MENDED).git(&["add", "-A"]);
    shop.file("hall.py", HALL);
    shop.regress(&["verify", "--staged"])
        .exits(0)
        .prints_text("pre-existing");
}

#[test]
#[ignore = "needs pytest"]
fn a_first_commit_can_be_judged() {
    let shop = hall();
    shop.git(&["update-ref", "-d", "HEAD"]);
    shop.regress(&["verify", "--staged"]).exits(0);
}

#[test]
fn a_row_that_is_held_back_is_named_beside_unstaged_edits() {
    let shop = shop();
    let needs =
        "## Run Prerequisites\n\n### db\n\n- **Services:**\n  - `postgres` — check: `false`\n";
    for second in ["./run-all", "./run-all db"] {
        let rows = [
            ["unit", "shop", "./run-all", "."],
            ["db", "shop", second, "."],
        ];
        shop.strategy_rows(&rows, needs)
            .script("run-all", "true")
            .file("unit/a.sh", "")
            .file("db/a.sh", "")
            .commit();
        shop.file("code.c", second).git(&["add", "-A"]);
        let in_place = shop.regress(&["verify", "--staged"]);
        in_place.exits(4).prints_text("postgres");
        shop.file("notes.txt", second);
        let in_checkout = shop.regress(&["verify", "--staged"]);
        assert_eq!(in_checkout.exits(4).stdout, in_place.stdout);
    }
}

#[test]
fn every_row_of_a_strategy_runs_beside_unstaged_edits_and_beside_checks() {
    let shop = shop();
    let rows = [
        ["unit", "shop", "true", "."],
        ["db", "shop", "grep -q yes code.c", "."],
    ];
    shop.strategy_rows(&rows, "").file("code.c", "yes").commit();
    shop.file("code.c", "no").git(&["add", "-A"]);
    shop.regress(&["verify", "--checks"]).exits(1);
    shop.file("code.c", "yes");
    shop.regress(&["verify", "--staged"]).exits(1);
}

#[test]
#[ignore = "needs pytest"]
fn a_new_import_of_an_ignored_module_fails_as_it_would_in_a_clone() {
    let shop = hall();
    shop.file(".git/info/exclude", "lib/\n")
        .file("lib/rows.py", "")
        .file("hall.py", format!("import lib.rows\n{HALL}"))
        .git(&["add", "-A"]);
    shop.regress(&["verify", "--staged"]).exits(1);
}

#[test]
#[ignore = "needs pytest"]
fn a_merge_is_not_blamed_for_what_it_brings_from_the_target() {
    let shop = hall();
    shop.git(&["checkout", "-qb", "mine"]);
    shop.file("hall.py", MENDED)
        .commit()
        .git(&["checkout", "-q", "main"]);
    shop.file("tests/test_hall.py", TESTS.replace("== 3", "> 0"));
    shop.commit().git(&["checkout", "-q", "mine"]);
    shop.git(&["merge", "-q", "--no-commit", "main"]);
    shop.regress(&["verify"]).exits(0);
    shop.regress(&["verify", "--staged"]).exits(0);
    shop.file("hall.py", "def seats(free, taken):\n    return 0\n");
    shop.regress(&["verify"]).exits(1);
}

#[test]
#[ignore = "needs pytest"]
fn a_new_test_of_ignored_data_fails_as_it_would_in_a_clone() {
    let shop = hall();
    shop.file(".git/info/exclude", "*.log\n")
        .file("tests/sample.log", "")
        .file(
            "tests/test_new.py",
            "def test_log():\n    open('tests/sample.log')\n",
        )
        .git(&["add", "-A"]);
    shop.regress(&["verify", "--staged"]).exits(1);
}

#[test]
#[ignore = "needs pytest"]
fn the_checkout_has_the_ignored_modules_that_are_older_than_the_unstaged_edits() {
    let shop = hall();
    let importing = |code| format!("import _version\n{code}");
    shop.file(".git/info/exclude", "_version.py\nconftest.py\n")
        .file("conftest.py", "collect_ignore = ['tests']\n")
        .file("_version.py", "")
        .file("hall.py", importing(HALL))
        .commit();
    shop.file("hall.py", importing(MENDED)).git(&["add", "-A"]);
    shop.file("notes.txt", "")
        .file("hall.py", importing(BROKEN));
    shop.regress(&["verify", "--staged"]).exits(0);
    shop.file("_version.py", "MADE_FROM = 'hall.py'\n");
    shop.regress(&["verify", "--staged"]).exits(1);
}

#[test]
#[ignore = "needs pytest"]
fn the_checkout_has_the_variables_but_no_ignored_module_that_new_code_names() {
    let shop = hall();
    let reading = format!("import os\nos.environ, open('tests/.env').close()\n{HALL}");
    shop.file(".git/info/exclude", ".env\nrows.py\n")
        .file("tests/.env", "")
        .file("parts/rows.py", "")
        .file("parts/__init__.py", "")
        .file("hall.py", reading)
        .git(&["add", "-A"]);
    shop.file("notes.txt", "")
        .regress(&["verify", "--staged"])
        .exits(0);
    shop.file(
        "hall.py",
        format!("from parts import (\n    rows,\n)\n{HALL}"),
    )
    .git(&["add", "hall.py"]);
    shop.regress(&["verify", "--staged"]).exits(1);
}

#[test]
#[ignore = "needs jest"]
fn a_snapshot_that_the_run_writes_must_be_staged() {
    let shop = shop();
    shop.with_node_modules()
        .file(".gitignore", "node_modules\n")
        .scripts(&[("test", "jest --ci=false")])
        .commit();
    for (file, matcher) in [
        ("a.test.js", "toMatchSnapshot"),
        ("b.test.js", "toMatchInlineSnapshot"),
    ] {
        shop.file(
            file,
            format!("test('adds', () => expect(1 + 2).{matcher}());\n"),
        )
        .git(&["add", "-A"]);
        assert_eq!(
            verified(&shop, &["--staged"], 4)["issues"][0]["kind"],
            "snapshot-updated"
        );
        shop.git(&["add", "-A"]);
        verified(&shop, &["--staged"], 0);
    }
}
