//! unittest, doctest and Django's runner.

use super::*;
use crate::support::shop;

/// A Django project in one file.
pub(super) const MANAGE: &str = "from django import conf, core\nimport django.core.management\n\
    conf.settings.configure()\nif __name__ == '__main__': core.management.execute_from_command_line()\n";

fn case(dir: &Dir, file: &str, imports: &str) {
    python(
        dir,
        &format!("tests/{file}.py"),
        &format!(
            "import unittest{imports}\nclass T(unittest.TestCase):\n    def test_it(self): log('{file}')\n"
        ),
    );
}

#[test]
#[ignore = "needs python"]
fn only_the_selected_files_run_with_the_imports_that_discovery_gives_them() {
    let shop = shop();
    shop.file("tests/deep/__init__.py", "")
        .file("tests/helper.py", "");
    for file in ["test_a", "test_b", "test_data", "deep/test_a"] {
        case(&shop, file, "");
    }
    let tests = [whole("tests/test_a.py"), whole("tests/test_b.py")];
    for command in [
        "python -m unittest",
        "python -m unittest discover -v -s tests -p 'test_*.py'",
        "python -m unittest tests.test_data",
    ] {
        runs_exactly(&shop, command, &tests, &["test_a", "test_b"]);
    }
    case(&shop, "test_a", ", helper");
    runs_exactly(
        &shop,
        "python -m unittest discover tests",
        &tests,
        &["test_a", "test_b"],
    );
    runs_exactly(
        &shop,
        "python -m unittest discover -s tests",
        &[whole("tests/deep/test_a.py")],
        &["deep/test_a"],
    );
    matches_nothing(&shop, "python -m unittest", whole("tests/helper.py"));
    matches_nothing(
        &shop,
        "python -m unittest",
        named(
            "tests/test_b.py",
            "embedded",
            "test_it",
            Some("T.test_gone"),
        ),
    );
}

#[test]
#[ignore = "needs python"]
fn results_count_a_test_once_however_many_subtests_fail() {
    let shop = shop();
    python(
        &shop,
        "tests/test_pay.py",
        "import unittest\nclass Pay(unittest.TestCase):\n    \
         def test_pay(self): log('pay'); self.assertEqual(1, 2)\n    \
         def test_pay_twice(self):\n        'Prints.'\n        log('twice'); print('ok')\n    \
         def test_errs(self): raise OSError('no till')\n    \
         def test_parts(self):\n        for n in range(3):\n            with self.subTest(n=n): self.assertEqual(n, 0)\n    \
         @unittest.skip('later')\n    def test_skipped(self): pass\n",
    );
    for command in every_way(&shop, "PYTHONPATH=src python -m unittest discover -s tests") {
        let run = undisturbed(&shop, command, &[]);
        run.counts([1, 2, 1, 1]);
        assert!(
            run.tests()
                .contains(&"pass tests/test_pay.py: test_pay.Pay.test_pay_twice".to_owned())
        );
        is_at(
            run.failure("test_parts"),
            "tests/test_pay.py",
            9,
            "1 != 0 (n=1)",
        );
        is_at(run.failure("test_errs"), "tests/test_pay.py", 8, "no till");
        assert_eq!(rerun(&shop, run.failure("Pay.test_pay")), ["pay"]);
    }
}

#[test]
#[ignore = "needs python"]
fn broken_modules_fixtures_and_early_exits_are_reported() {
    let shop = shop();
    shop.file("test_a.py", "\ndef broken(:\n");
    for command in ["python -m unittest", "python -m unittest test_a.py"] {
        is_at(
            analysed(&shop, command).counts([0, 0, 1, 0]).failure(""),
            "test_a.py",
            2,
            "SyntaxError",
        );
    }
    let with = |body: &str| {
        shop.file("test_a.py", format!("import os, unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n    {body}\n"))
    };
    with("@classmethod\n    def setUpClass(cls): raise OSError('no till')");
    is_at(
        analysed(&shop, "python -m unittest")
            .counts([0, 0, 1, 0])
            .failure("setUpClass"),
        "test_a.py",
        5,
        "no till",
    );
    with("def test_b(self): os._exit(0)");
    analysed(&shop, "python -m unittest")
        .finds("aborted", "critical")
        .counts([1, 0, 0, 0]);
}

#[test]
#[ignore = "needs python"]
fn doctest_runs_the_module_of_a_test_and_says_so() {
    let shop = shop();
    let documented =
        |name: &str| format!("def {name}():\n    \"\"\"\n    >>> log('{name}')\n    \"\"\"\n");
    python(
        &shop,
        "pay.py",
        &(documented("pay") + &documented("pay_twice") + "def bare(): pass\n"),
    );
    python(
        &shop,
        "data.py",
        "def wrong():\n    \"\"\"\n    >>> 1 + 1\n    3\n    \"\"\"\n",
    );
    let command = "python -m doctest pay.py data.py";
    let run = analysed(&shop, command);
    is_at(
        run.counts([2, 1, 0, 0]).failure("data.wrong"),
        "data.py",
        3,
        "Expected: 3\nGot: 2",
    );
    runs_exactly(
        &shop,
        command,
        &[named("pay.py", "documentation", "pay", None)],
        &["pay", "pay_twice"],
    )
    .says("the doctests of pay.py");
    let (ran, _) = scoped(
        &shop,
        command,
        &[named("pay.py", "documentation", "bare", None)],
    );
    assert!(ran.stdout.contains("mapping unresolved"), "{ran}");
}

#[test]
#[ignore = "needs python"]
fn a_file_that_ends_the_process_as_it_loads_is_found_out() {
    let shop = shop();
    shop.file("fine.py", "'''\n>>> 1\n1\n'''\n");
    for exit in ["sys.exit(0)", "os._exit(0)"] {
        shop.file("test_a.py", format!("import os, sys\n{exit}\n"));
        for command in [
            "python -m unittest test_a",
            "python -m doctest fine.py test_a.py",
        ] {
            analysed(&shop, command).finds("aborted", "critical");
        }
    }
    analysed(&shop, "python -m unittest -h && python -m doctest fine.py")
        .does_not_find("aborted")
        .ran
        .exits(0);
}

#[test]
#[ignore = "needs python"]
fn django_reports_its_tests_also_from_parallel_workers() {
    let shop = shop();
    shop.file("manage.py", MANAGE).file(
        "test_a.py",
        "from django.test import SimpleTestCase\n\
         class A(SimpleTestCase):\n    def test_a(self): pass\n\
         class B(SimpleTestCase):\n    def test_a(self): self.skipTest('later')\n    def test_b(self): pass\n",
    );
    for command in [
        "python manage.py test",
        "python manage.py test --parallel 2",
    ] {
        let run = super::pytest::with_extras(&shop, command);
        run.counts([2, 0, 0, 1]).ran.exits(0);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_doctest_that_the_map_describes_in_words_is_selected_by_its_file() {
    let shop = shop();
    python(
        &shop,
        "fare.py",
        "def fare():\n    '''\n    >>> log('fare')\n    '''\n",
    );
    for command in ["python -m doctest fare.py", "pytest --doctest-modules"] {
        let mapped = |identity| named("fare.py", "documentation", identity, Some("fare.py"));
        runs_exactly(&shop, command, &[mapped("fare doctest")], &["fare"]);
        let (ran, _) = scoped(&shop, command, &[mapped("gone")]);
        assert_ne!(ran.code, Some(0), "{ran}");
    }
}
