//! A narrowed call has the settings file and the root folder of the whole.

use super::*;

/// The whole command and a scoped run both log `expected`: the settings file and the root.
#[track_caller]
fn both_see(files: &[(&str, &str)], command: &str, expected: &str) -> Ran {
    let shop = shop();
    python(
        &shop,
        "tests/deep/test_a.py",
        "def test_a(pytestconfig, till):\n    file = pytestconfig.inipath\n    \
         name = os.path.relpath(file) if file and file.is_file() else None\n    \
         log(f'{name} in {os.path.relpath(pytestconfig.rootpath)}')\n",
    );
    shop.file("tests/test_b.py", "def test_b(): pass\n").file(
        "tests/conftest.py",
        "import pytest\n@pytest.fixture\ndef till(): pass\n",
    );
    for (path, text) in files {
        shop.file(path, text);
    }
    let bare = || shop.run(shop.program("sh").args(["-c", command]));
    assert_eq!(logging(&shop, bare).1, [expected]);
    runs_exactly(
        &shop,
        command,
        &[whole("tests/deep/test_a.py")],
        &[expected],
    )
}

#[test]
#[ignore = "needs pytest"]
fn settings_nearer_to_the_selected_file_do_not_take_over() {
    let deep = ("tests/deep/pytest.ini", "[pytest]\n");
    let top = ("pyproject.toml", "[tool.pytest.ini_options]\n");
    both_see(&[top, deep], "pytest", "pyproject.toml in .");
    both_see(&[deep], "pytest", "None in .");
    let middle = ("tests/tox.ini", "[pytest]\n");
    both_see(
        &[top, middle, deep],
        "pytest tests",
        "tests/tox.ini in tests",
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_nested_package_does_not_become_the_root() {
    both_see(&[("tests/deep/setup.py", "")], "pytest", "None in .");
    both_see(&[("tests/deep/pyproject.toml", "")], "pytest", "None in .");
}

#[test]
#[ignore = "needs pytest"]
fn nothing_is_added_where_pytest_finds_the_same_settings() {
    let files = [("pytest.ini", ""), ("tests/deep/pyproject.toml", "")];
    both_see(&files, "pytest", "pytest.ini in .")
        .prints("Suite(s) run: pytest tests/deep/test_a.py");
}
