//! pytest.

mod counts;
mod settings;
mod unseen;

use super::*;
use crate::support::{runners, shop};

/// Analyses `command` with Django, coverage and the retry plugins at hand. A plugin is loaded only by `-p`.
pub(super) fn with_extras(dir: &Dir, command: &str) -> Analysed {
    let extras = runners().join("python-extras");
    let env = [
        ("PYTHONPATH", extras.to_str().unwrap()),
        ("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1"),
    ];
    dir.suite(command).analyse_with(&["full"], &env)
}

fn with_decoys() -> Dir {
    let shop = shop();
    for name in [
        "test_a",
        "test_data",
        "deep/tests/test_a",
        "test_[id]",
        "test_i",
        "test_it's $(x)",
    ] {
        python(
            &shop,
            &format!("tests/{name}.py"),
            &format!("def test_it(): log(\"{name}\")\n"),
        );
    }
    for package in ["deep", "deep/tests"] {
        shop.file(&format!("tests/{package}/__init__.py"), "");
    }
    shop
}

fn with_every_outcome() -> Dir {
    let shop = shop();
    shop.file("src/prices.py", "PRICE = 2\n")
        .file("pytest.ini", "[pytest]\npythonpath = src\n");
    python(
        &shop,
        "tests/test_pay.py",
        "import pytest, prices\n\
         def test_passes(): log('passes')\n\
         @pytest.mark.parametrize('n', [2, 'a b'])\n\
         def test_price(n):\n    log(f'price {n}')\n    assert prices.PRICE == n\n\
         @pytest.fixture\n\
         def till(): raise OSError('no till')\n\
         def test_errs(till): pass\n\
         @pytest.mark.skip(reason='later')\n\
         def test_skipped(): pass\n\
         @pytest.mark.xfail\n\
         def test_known(): assert False\n",
    );
    shop
}

#[test]
#[ignore = "needs pytest"]
fn only_the_selected_files_run_whatever_paths_the_command_has() {
    let shop = with_decoys();
    let tests = [whole("tests/test_a.py"), whole("tests/test_it's $(x).py")];
    let expected = ["test_a", "test_it's $(x)"];
    for command in [
        "pytest",
        "python -m pytest -q tests",
        "pytest -n 2 --basetemp tests/tmp tests/",
        "UV_OFFLINE=1 uv run --no-project pytest tests",
    ] {
        runs_exactly(&shop, command, &tests, &expected);
    }
    shop.file(
        "pytest.ini",
        "[pytest]\naddopts = -k 'test_it and not no' tests\n",
    );
    runs_exactly(&shop, "pytest", &tests, &expected);
}

#[test]
#[ignore = "needs pytest"]
fn a_file_with_brackets_is_reached_through_its_folder() {
    runs_exactly(
        &with_decoys(),
        "pytest",
        &[whole("tests/test_[id].py"), whole("tests/test_a.py")],
        &["test_[id]", "test_a"],
    );
}

#[test]
#[ignore = "needs pytest"]
fn embedded_tests_and_doctests_run_by_name() {
    let shop = shop();
    let documented =
        |name: &str| format!("def {name}():\n    \"\"\"\n    >>> log('doc {name}')\n    \"\"\"\n");
    let tests = "class TestPay:\n    def test_pay(self): log('pay')\n    def test_pay_twice(self): log('twice')\n";
    python(
        &shop,
        "till/pay.py",
        &[&documented("pay"), &documented("pay_twice"), tests].concat(),
    );
    shop.file("till/__init__.py", "");
    let tests = [
        named("till/pay.py", "documentation", "pay", None),
        named("till/pay.py", "embedded", "test_pay", None),
    ];
    runs_exactly(
        &shop,
        "pytest --doctest-modules till",
        &tests,
        &["doc pay", "pay"],
    );
    matches_nothing(
        &shop,
        "pytest",
        named(
            "till/pay.py",
            "embedded",
            "test_pay",
            Some("till/pay.py::test_gone"),
        ),
    );
    matches_nothing(&shop, "pytest", whole("till/__init__.py"));
}

#[test]
#[ignore = "needs pytest"]
fn results_have_names_files_lines_and_a_rerun_command() {
    let shop = with_every_outcome();
    for command in every_way(&shop, "pytest")
        .into_iter()
        .chain(["pytest -q -n 2"])
    {
        let run = analysed(&shop, command);
        run.counts([2, 1, 1, 2]).does_not_find("unexplained-skip");
        assert!(
            run.tests()
                .contains(&"pass tests/test_pay.py: tests/test_pay.py::test_passes".to_owned())
        );
        is_at(
            run.failure("test_price[a b]"),
            "tests/test_pay.py",
            4,
            "assert 2 == 'a b'",
        );
        is_at(run.failure("test_errs"), "tests/test_pay.py", 10, "no till");
        assert_eq!(rerun(&shop, run.failure("test_price")), ["price a b"]);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_replaced_pythonpath_changes_neither_the_run_nor_the_results() {
    let shop = with_every_outcome();
    shop.file("lib/extra.py", "")
        .file("tests/conftest.py", "import extra\n");
    std::os::unix::fs::symlink(runners().join("python"), shop.path.join(".venv")).unwrap();
    shop.script("check", "PYTHONPATH=lib PYTEST_ADDOPTS=-q exec pytest");
    shop.file(
        "Makefile",
        "PYTHONPATH ?= lib\nexport PYTHONPATH\n.PHONY: test\ntest:\n\t.venv/bin/pytest\n",
    );
    let spaced = shop.dir("../a tmp").path;
    for command in [
        "PYTHONPATH=lib .venv/bin/python -m pytest -n 2",
        "PYTHONPATH=$PYTHONPATH:lib .venv/bin/pytest",
        "./check",
        "make test",
    ] {
        undisturbed(&shop, command, &[("TMPDIR", spaced.to_str().unwrap())]).counts([2, 1, 1, 2]);
    }
}

#[test]
#[ignore = "needs pytest"]
fn the_projects_own_report_options_and_sitecustomize_stay() {
    let shop = with_every_outcome();
    python(
        &shop,
        "lib/sitecustomize.py",
        "if 'pytest' in ' '.join(__import__('sys').orig_argv): log('customized')\n",
    );
    let run = undisturbed(
        &shop,
        "pytest",
        &[
            ("PYTHONPATH", "lib"),
            ("PYTEST_ADDOPTS", "--junitxml=own.xml -k passes"),
        ],
    );
    run.counts([1, 0, 0, 0]);
    assert!(
        shop.read("own.xml").contains("test_passes")
            && shop.logged().contains(&"customized".to_owned())
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_test_outside_the_root_folder_has_its_file() {
    let shop = shop();
    shop.file("settings/pytest.ini", "")
        .file("a/test_a.py", "def test_a(): pass\n")
        .file("b/test_b.py", "def test_b(): pass\n");
    for workers in ["", "-n 1"] {
        let command = format!("pytest -c settings/pytest.ini {workers} a/test_a.py b/test_b.py");
        let tests = analysed(&shop, &command).tests();
        let files = Vec::from_iter(tests.iter().filter_map(|test| test.split(':').next()));
        assert_eq!(files, ["pass a/test_a.py", "pass b/test_b.py"]);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_file_that_cannot_be_loaded_is_one_error() {
    let shop = shop();
    shop.file("test_a.py", "\ndef test_a(:\n");
    is_at(
        analysed(&shop, "pytest")
            .counts([0, 0, 1, 0])
            .failure("test_a.py"),
        "test_a.py",
        2,
        "SyntaxError",
    );
    shop.file("conftest.py", "\n\nimport absent\n");
    is_at(
        analysed(&shop, "pytest")
            .counts([0, 0, 1, 0])
            .failure("conftest.py"),
        "conftest.py",
        3,
        "No module named 'absent'",
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_ends_the_process_is_found_out() {
    let shop = shop();
    for exit in ["os._exit(0)", "pytest.exit('enough', returncode=0)"] {
        shop.file("test_a.py", format!("import os, pytest\ndef test_a(): pass\ndef test_b(): {exit}\ndef test_c(): assert False\n"));
        analysed(&shop, "pytest")
            .finds("aborted", "critical")
            .counts([1, 0, 0, 0]);
    }
}
