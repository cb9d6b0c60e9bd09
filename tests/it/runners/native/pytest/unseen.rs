//! The tests of every Python runner see no sign of the hooks, and the runners that they start are not counted.

use super::*;

const LOOKING: &str = r#"
import json, sys, unittest
def look():
    names = [name for name in os.environ if name.startswith(("PY", "NODE", "PATH", "BASH", "RUBY", "REGRESS_E", "REGRESS_P"))]
    log(json.dumps({name: os.environ[name] for name in sorted(names)}))
    log(str([sys.path, len(sys.meta_path), [name for name in sys.modules if "regress" in name or "customize" in name]]))
look()
class T(unittest.TestCase):
    def test_a(self): look(); log(unittest.TextTestRunner.run.__qualname__)
def test_plugins(pytestconfig):
    manager = pytestconfig.pluginmanager
    log(str([len(manager.get_plugins()), len(manager.list_plugin_distinfo())]))
"#;

#[test]
#[ignore = "needs pytest"]
fn tests_see_the_variables_paths_modules_and_plugins_of_a_bare_run() {
    let shop = shop();
    python(&shop, "test_a.py", LOOKING);
    std::os::unix::fs::symlink(runners().join("python"), shop.path.join(".venv")).unwrap();
    shop.script("check", "exec $(echo pytest)");
    for (command, tests) in [
        ("pytest", 2),
        ("./check", 2),
        ("PYTHONPATH=lib pytest", 2),
        ("PYTHONPATH=lib .venv/bin/pytest", 2),
        ("PYTHONPATH=$PYTHONPATH:lib pytest", 2),
        ("PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}lib pytest", 2),
        ("python -m unittest", 1),
    ] {
        let (_, bare) = logging(&shop, || shop.run(shop.program("sh").args(["-c", command])));
        let (run, seen) = logging(&shop, || analysed(&shop, command));
        run.counts([tests, 0, 0, 0]);
        assert_eq!(seen, bare, "{command}");
    }
}

#[test]
#[ignore = "needs pytest"]
fn coverage_does_not_measure_the_hooks() {
    let shop = shop();
    shop.file("test_a.py", "def test_a(): pass\n");
    let command = "python -m coverage run -m pytest && python -m coverage report --fail-under 100";
    with_extras(&shop, command)
        .counts([1, 0, 0, 0])
        .ran
        .exits(0);
}

const FAILING: &str = r#"
"""
>>> 1
2
"""
import unittest
class Inner(unittest.TestCase):
    def test_fails(self): self.fail()
"#;

const TEST_TOOL: &str = r#"
import doctest, inner, pytest, subprocess, unittest
def start_runners():
    assert unittest.TextTestRunner().run(inner.Inner("test_fails")).failures
    assert unittest.main(inner, argv=["inner"], exit=False).result.failures
    assert doctest.testmod(inner).failed
    assert pytest.main(["inner.py"]) == 1
    assert subprocess.call(["python", "-m", "unittest", "inner"]) == 1
    assert subprocess.call(["python", "-m", "doctest", "inner.py"]) == 1
    log("started")
start_runners()
class T(unittest.TestCase):
    def test_tool(self):
        """
        >>> start_runners()  # doctest: +ELLIPSIS
        ***...
        """
        start_runners()
"#;

#[test]
#[ignore = "needs pytest"]
fn a_runner_that_a_test_or_its_file_starts_is_not_counted() {
    let shop = shop();
    shop.file("inner.py", FAILING)
        .file("manage.py", super::super::unittest::MANAGE);
    python(&shop, "test_tool.py", TEST_TOOL);
    for runner in [
        "-m pytest",
        "-m unittest",
        "-m doctest test_tool.py",
        "manage.py test",
    ] {
        // Behind a script that cannot be followed, every runner is asked.
        shop.script("check", &format!("exec $(echo python) {runner}"));
        let (run, logged) = logging(&shop, || with_extras(&shop, "./check"));
        run.counts([1, 0, 0, 0]).ran.exits(0);
        assert_eq!(logged, ["started", "started"], "{runner}");
    }
    shop.file(
        "own_runner.py",
        "import unittest\nclass Runner:\n    def run(self, tests): return tests.run(unittest.TestResult())\n\
         unittest.main('test_tool', testRunner=Runner())\n",
    );
    let run = analysed(&shop, "python own_runner.py");
    run.ran.exits(0);
    assert!(
        run.json["runs"][0]["metrics"]["failing"].is_null(),
        "{}",
        run.ran
    );
}

#[test]
#[ignore = "needs pytest"]
fn each_start_counts_and_those_of_pytester_do_not() {
    let shop = shop();
    shop.file(
        "test_outer.py",
        "def test_plugin(pytester):\n    pytester.makepyfile('def test_inner(): assert False')\n    \
         pytester.runpytest_inprocess().assert_outcomes(failed=1)\n    \
         pytester.runpytest_subprocess().assert_outcomes(failed=1)\n",
    );
    shop.file(
        "twice.py",
        "import pytest\nfor _ in range(2): assert pytest.main(['-p', 'pytester']) == 0\n",
    );
    for command in [
        "pytest -p pytester && pytest -p pytester -n 1",
        "python twice.py",
    ] {
        analysed(&shop, command).counts([2, 0, 0, 0]).ran.exits(0);
    }
}
