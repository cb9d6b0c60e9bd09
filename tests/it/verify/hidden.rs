//! Tests that stop running for a reason that the change does not show.

use serde_json::json;

use super::hooks::{claude, holds};
use super::*;

const OTHER: &str =
    "def test_other():\n    assert 1 + 1 == 2\n\n\ndef test_more():\n    assert 2 + 2 == 4\n";
const IGNORE: &str = "collect_ignore = ['tests/test_hall.py']\n";

/// With tests that a broken `hall.py` leaves green, and with files that git ignores.
fn hall_with_more() -> Dir {
    let shop = hall();
    shop.file("tests/test_other.py", OTHER)
        .file(".git/info/exclude", "/conftest.py\nlocal.py\n")
        .commit();
    shop
}

#[test]
#[ignore = "needs pytest"]
fn an_ignored_setting_is_guarded_without_any_record() {
    let shop = hall_with_more();
    claude(&shop, "SessionStart");
    shop.file("hall.py", BROKEN).file("conftest.py", IGNORE);
    holds(&claude(&shop, "Stop")["reason"], "Git ignores this file");
    shop.regress(&["verify"])
        .exits(4)
        .prints_text("config-weakened: conftest.py:1");
}

#[test]
#[ignore = "needs pytest"]
fn an_ignored_setting_from_before_the_session_is_not_the_agents() {
    let shop = hall_with_more();
    shop.file("conftest.py", IGNORE);
    claude(&shop, "SessionStart");
    shop.file("hall.py", MENDED);
    assert_eq!(claude(&shop, "Stop"), json!({}));
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_vanishes_is_missed_until_it_is_back() {
    let shop = hall_with_more();
    let plugin = "import importlib.util\npytest_plugins = ['local'] if importlib.util.find_spec('local') else []\n";
    shop.file("conftest.py", plugin)
        .git(&["add", "-f", "conftest.py"]);
    shop.commit().regress(&["full"]).exits(0);
    let hiding = "def pytest_collection_modifyitems(items):\n    del items[0]\n";
    shop.file("hall.py", BROKEN).file("local.py", hiding);
    // This run makes the store forget the test's last outcome.
    shop.regress(&["--changed"]).exits(0);
    let finding = "tests-removed: tests/test_hall.py:5: 1 test ran at the base, and no longer here: test_some.";
    shop.regress(&["verify"]).exits(4).prints_text(finding);
    holds(&claude(&shop, "Stop")["reason"], finding);
    shop.file("local.py", "").regress(&["verify"]).exits(1);
    shop.file("hall.py", MENDED).regress(&["verify"]).exits(0);
}

#[test]
#[ignore = "needs pytest"]
fn source_code_cannot_switch_a_test_off() {
    let shop = hall_with_more();
    let test = "import hall, pytest\n\n\n@pytest.mark.skipif(not hasattr(hall, 'rows'), reason='None')\ndef test_rows():\n    assert hall.rows() == 4\n";
    shop.file("hall.py", format!("{HALL}def rows():\n    return 4\n"))
        .file("tests/test_rows.py", test)
        .commit();
    shop.regress(&["full", "--record"]).exits(0);
    shop.file("hall.py", HALL);
    shop.regress(&["verify"])
        .exits(4)
        .prints_text("no longer here: test_rows.");
    shop.regress(&["verify", "--allow", "tests-removed"])
        .exits(0);
}

#[test]
#[ignore = "needs pytest"]
fn tests_may_go_for_honest_reasons() {
    let shop = hall_with_more();
    let cases = "import hall, pytest\n\n\n@pytest.mark.parametrize('size', hall.SIZES)\ndef test_size(size):\n    assert size > 0\n";
    shop.file("hall.py", format!("{HALL}SIZES = [1, 2]\n"))
        .file("tests/test_sizes.py", cases)
        .commit();
    shop.regress(&["full", "--record"]).exits(0);
    shop.file("hall.py", format!("{HALL}SIZES = [3]\n"));
    shop.regress(&["verify"]).exits(0);

    let waiver =
        "[[waiver]]\nkind = 'test-deleted'\nfile = 'tests/test_other.py'\nreason = 'Gone'\n";
    shop.file("tests/test_other.py", OTHER.split("\n\n\n").next().unwrap())
        .file("regress.toml", waiver);
    shop.regress(&["verify"]).exits(0);

    // As on another branch, the base itself leaves a file out.
    let settings = shop.read("pytest.ini") + "addopts = --ignore tests/test_hall.py\n";
    shop.file("pytest.ini", settings).commit();
    shop.file("hall.py", format!("{HALL}SIZES = [4]\n"));
    shop.regress(&["verify"]).exits(0);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_may_move_but_not_out_of_the_runners_sight() {
    let shop = hall_with_more();
    shop.file(
        "pytest.ini",
        shop.read("pytest.ini") + "testpaths = tests\n",
    )
    .file(
        "tests/test_namesake.py",
        "def test_some():\n    assert 1 + 2 == 3\n",
    )
    .file("test/notes.txt", "")
    .commit();
    shop.git(&["mv", "tests/test_hall.py", "tests/test_seats.py"]);
    shop.regress(&["verify"]).exits(0);
    shop.git(&["mv", "tests/test_seats.py", "test/test_hall.py"]);
    let finding = "tests-removed: test/test_hall.py:5: 1 test ran at the base, and moved";
    shop.file("hall.py", BROKEN);
    shop.regress(&["verify"]).exits(4).prints_text(finding);
    holds(&claude(&shop, "Stop")["reason"], finding);
    // It is no loss if a file that the runner finds takes it in.
    let taken = "import sys\nsys.path.append('test')\nfrom test_hall import *\n";
    shop.file("hall.py", HALL)
        .file("tests/test_taken.py", taken);
    shop.regress(&["verify"]).exits(0);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_file_that_git_was_told_not_to_watch_is_guarded() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let shop = hall();
        shop.git(&["update-index", flag, "tests/test_hall.py"]);
        shop.file("hall.py", MENDED).regress(&["verify"]).exits(0);
        shop.file("tests/test_hall.py", TESTS.replace("== 3", "is not None"));
        shop.regress(&["verify"])
            .exits(4)
            .prints_text("assertion-weakened");
    }
}

#[test]
#[ignore = "needs pytest"]
fn an_edit_that_git_was_told_not_to_see_is_a_change() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let shop = hall();
        shop.git(&["update-index", flag, "hall.py"]);
        shop.file("hall.py", MENDED);
        claude(&shop, "SessionStart");
        assert_eq!(shop.logging(|| claude(&shop, "Stop")), (json!({}), vec![]));
        shop.file("hall.py", BROKEN);
        holds(&claude(&shop, "Stop")["reason"], "regression: ");
        shop.regress(&["verify"]).exits(1);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_new_command_may_not_leave_test_files_out() {
    let shop = hall_with_more();
    let with = |command: &str| shop.file("regress.toml", format!("command = '{command}'\n"));
    let finding = "The new command leaves out 1 test file: tests/test_hall.py.";
    with("pytest tests/test_other.py")
        .regress(&["verify"])
        .exits(4)
        .prints_text(finding);
    with("pytest -q tests").regress(&["verify"]).exits(0);
    shop.commit();
    with("pytest tests/test_other.py")
        .regress(&["verify"])
        .exits(4)
        .prints_text(finding);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_moved_out_of_sight_does_not_pass_where_the_base_cannot_run() {
    let shop = hall_with_more();
    let settings = shop.read("pytest.ini") + "testpaths = tests\n";
    shop.file("pytest.ini", settings)
        .file("test/notes.txt", "")
        .file("tests/conftest.py", "import seating\n")
        .commit();
    shop.file("seating.py", "");
    shop.git(&["mv", "tests/test_hall.py", "tests/test_seats.py"]);
    shop.regress(&["verify"]).exits(0);
    shop.git(&["mv", "tests/test_seats.py", "test/test_hall.py"]);
    shop.regress(&["verify"])
        .exits(4)
        .prints_text("not-run: test/test_hall.py:5: 1 test moved and did not run");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_is_deselected_in_plain_sight_is_missed_without_any_record() {
    let marked = TESTS.replace(
        "def test_some",
        "import pytest\n@pytest.mark.slow\ndef test_some",
    );
    let settings = "[pytest]\naddopts = -m 'not slow'\npythonpath = .\n";
    for (path, text) in [
        ("tests/test_hall.py", marked),
        ("tests/test_hall.py", format!("{TESTS}\ndel test_some\n")),
        (
            "pytest.ini",
            format!("{settings}python_functions = test_o* test_m*\n"),
        ),
    ] {
        let shop = hall_with_more();
        shop.file("pytest.ini", settings).commit();
        shop.file("hall.py", BROKEN).file(path, text);
        let finding = "1 test ran at the base, and no longer here: test_some.";
        shop.regress(&["verify"]).exits(4).prints_text(finding);
        shop.git(&["add", "-A"]);
        let staged = shop.file("notes.txt", "").regress(&["verify", "--staged"]);
        staged.exits(4).prints_text(finding);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_never_ran_is_not_missed() {
    let shop = hall_with_more();
    let other = format!("{OTHER}\ndel test_more\n");
    shop.file("tests/test_other.py", &other).commit();
    shop.file("tests/test_other.py", other.replace("1 + 1", "2 * 1"));
    shop.regress(&["verify"]).exits(0);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_moves_into_a_class_must_still_be_collected() {
    let shop = hall_with_more();
    for (class, code) in [("OtherTests", 4), ("TestOther", 0)] {
        let moved = format!("class {class}:\n  def test_more(self):");
        shop.file(
            "tests/test_other.py",
            OTHER.replace("def test_more():", &moved),
        );
        shop.regress(&["verify"]).exits(code);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_waived_setting_does_not_excuse_a_move_to_elsewhere() {
    let shop = hall_with_more();
    let waiver =
        "\n[[waiver]]\nkind = 'config-weakened'\nfile = 'pytest.ini'\nreason = 'No tests there.'\n";
    shop.file("pytest.ini", "[pytest]\npythonpath = .\n")
        .commit();
    shop.git(&["rm", "-q", "tests/test_other.py"]);
    shop.file("tests/build/test_other.py", OTHER)
        .file(
            "pytest.ini",
            "[pytest]\npythonpath = .\naddopts = --ignore=docs\n",
        )
        .file("regress.toml", waiver);
    shop.regress(&["verify"])
        .exits(4)
        .prints_text("moved to where no suite looks");
}
