//! `--changed` where nothing says what the tests use.

use super::{CHANGED, PYTEST, project, python_tests};

const LOGGING: &str = r#"echo all >> "$RAN_LOG""#;

#[test]
fn a_suite_that_cannot_be_measured_runs_whole_once_for_each_change() {
    let shop = project(LOGGING, &[("a.c", "")]);
    shop.selects(3, "").says("No change").never_says("PASS");
    shop.file("README.md", "# Shop")
        .selects(0, "")
        .prints("Overall gate result: PASS");
    shop.file("a.c", "1")
        .selects(0, "all")
        .prints("Mode: Scoped + full");
    shop.selects(0, "");
    shop.commit().selects(3, "");
    shop.file("a.c", "2").commit().selects(0, "all");
    shop.file("src/welcome.md", "").selects(0, "all");
}

#[test]
fn a_failed_suite_runs_again_with_no_change() {
    let shop = project(&format!("{LOGGING}; false"), &[]);
    shop.file("a.c", "").selects(1, "all");
    shop.commit().selects(1, "all");
}

#[test]
fn a_full_run_with_an_edit_does_not_vouch_for_the_commit_without_it() {
    let command = format!("{LOGGING}; grep -q mended a.c");
    let shop = project(&command, &[("a.c", "broken")]);
    shop.file("a.c", "mended").regress(&["full"]).exits(0);
    shop.git(&["stash", "-q"]);
    shop.selects(1, "all");
}

#[test]
fn the_files_of_the_call_itself_are_no_change() {
    let shop = project(LOGGING, &[]);
    shop.file("make-it-work/plan.json", "{}")
        .file("result.json", "{}");
    shop.runs_just(&["--changed", "--json", "result.json"], &[])
        .exits(3);
}

#[test]
fn ignore_changes_replaces_the_rule_for_documentation() {
    let settings =
        format!("command = '{LOGGING}'\nignore_changes = ['docs/', '*.png', '!docs/api.json']\n");
    let shop = project("", &[("regress.toml", &settings)]);
    shop.file("docs/a/b.txt", "")
        .file("src/logo.png", "")
        .selects(3, "");
    for file in ["README.md", "docs/api.json", "src/docs/a.js"] {
        shop.commit().file(file, "").selects(0, "all");
    }
    shop.file("regress.toml", "ignore_changes = ['[']")
        .regress(&CHANGED)
        .exits(2)
        .says("regress.toml:1: `ignore_changes`");
}

#[test]
fn it_takes_no_tokens() {
    let shop = project("true", &[]);
    shop.regress(&["--changed", "full"])
        .exits(2)
        .says("cannot be used with");
}

#[test]
fn a_repo_without_a_command_does_not_pass() {
    let shop = crate::support::shop();
    shop.file("a.c", "")
        .commit()
        .file("a.c", "1")
        .regress(&CHANGED)
        .exits(3);
}

#[test]
#[ignore = "needs pytest"]
fn only_edited_test_files_run_unless_another_imports_them() {
    let shop = project(
        PYTEST,
        &[
            ("test_a.py", &python_tests("", &[("a", "pass")])),
            ("test_b.py", &python_tests("N = 1", &[("b", "pass")])),
            (
                "test_c.py",
                &python_tests("from test_b import N", &[("c", "assert N == 1")]),
            ),
        ],
    );
    shop.replacing("test_a.py", "pass", "assert 1")
        .selects(0, "a");
    shop.replacing("test_b.py", "N = 1", "N = 22")
        .selects(1, "a b c");
}
