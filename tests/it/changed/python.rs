//! Which of pytest's and unittest's tests an edit reaches.

use super::{CHANGED, PYTEST, project, python_test, python_tests};
use crate::support::{Dir, runners};

const TILL: &str = "import math\nRATE = 2\n\ndef add(a, b):\n    return a + b\n\ndef taxed(n):\n    return math.floor(n * RATE)\n\n\
    class Drawer:\n    LIMIT = 3\n\n    def count(self):\n        return 0\n\n    def is_full(self):\n        return self.LIMIT < 1\n";

const CHECKS: [(&str, &str); 4] = [
    ("add", "assert till.add(1, 2) == 3"),
    ("count", "assert till.Drawer().count() == 0"),
    ("full", "assert not till.Drawer().is_full()"),
    ("taxed", "assert till.taxed(2) == 4"),
];

fn till(command: &str) -> Dir {
    let tests = python_tests("import till", &CHECKS);
    project(command, &[("till.py", TILL), ("test_till.py", &tests)])
}

fn selects_by_function(shop: &Dir) {
    shop.recorded().selects(3, "");
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
    shop.replacing("till.py", "a + b", "b + a");
    shop.regress(&["--changed", "--dry-run"])
        .says("calls `add` in till.py, which changed");
    shop.selects(0, "add").prints("Mode: Scoped");
    shop.selects(0, "").says("reaches no test");
    shop.replacing(
        "till.py",
        "def add(a, b):",
        "# Sums.\ndef add(\n    a,\n    b,\n):",
    )
    .selects(0, "");
    shop.replacing("till.py", "class", "def unused():\n    return 1\n\nclass")
        .selects(0, "");
    shop.replacing("till.py", "LIMIT = 3", "LIMIT = 4")
        .selects(0, "full");
    shop.replacing("till.py", "import math", "import cmath as math")
        .selects(1, "taxed");
    shop.replacing("till.py", "return 0", "return 1 - 1")
        .selects(1, "count taxed");
    shop.replacing("till.py", "cmath as ", "")
        .selects(0, "taxed");
    shop.replacing("till.py", "RATE = 2", "RATE = 30")
        .selects(1, "taxed");
}

#[test]
#[ignore = "needs pytest"]
fn pytest_selects_by_function() {
    selects_by_function(&till(PYTEST));
}

#[test]
#[ignore = "needs pytest"]
fn type_parameters_do_not_make_a_function_run_while_it_loads() {
    let shop = till(PYTEST);
    shop.replacing("till.py", "add(a, b)", "add[T](a: T, b: T)")
        .recorded()
        .replacing("till.py", "a + b", "a - b")
        .selects(1, "add");
}

#[test]
#[ignore = "needs pytest"]
fn an_ignored_package_reaches_the_tests_although_pytest_has_searched_for_packages_before() {
    let search = "import importlib.metadata as m; assert not m.entry_points(group='shop')";
    let tests = python_tests("", &[("other", "pass"), ("search", search)]);
    let shop = project(PYTEST, &[("test_a.py", &tests)]);
    shop.file(".git/info/exclude", "*.egg-info\n")
        .recorded()
        .file("cards.egg-info/PKG-INFO", "Name: cards\n")
        .file("cards.egg-info/entry_points.txt", "[shop]\na = b:c\n")
        .selects(1, "other search");
}

#[test]
#[ignore = "needs pytest"]
fn a_search_for_packages_does_not_tie_tests_to_the_other_files_of_a_folder() {
    let search = "import importlib.metadata as m; m.MetadataPathFinder().invalidate_caches(); m.entry_points()";
    let tests = python_tests("", &[("search", search)]);
    project(PYTEST, &[("test_a.py", &tests)])
        .recorded()
        .file("test_b.py", python_tests("", &[("new", "pass")]))
        .selects(0, "new");
}

#[test]
#[ignore = "needs pytest"]
fn the_workers_of_xdist_measure_and_skip_too() {
    let shop = till("python -m pytest -n 2");
    shop.recorded()
        .replacing("till.py", "a + b", "a - b")
        .selects(1, "add");
}

#[test]
#[ignore = "needs python"]
fn unittest_selects_by_function() {
    let methods =
        CHECKS.map(|(name, body)| python_test(name, "self", body).replace('\n', "\n    "));
    let tests = format!(
        "import till, unittest\nclass Till(unittest.TestCase):{}",
        methods.concat()
    );
    selects_by_function(&project(
        "python -m unittest",
        &[("till.py", TILL), ("test_till.py", &tests)],
    ));
}

#[test]
#[ignore = "needs Debian's Python, which has no sys.monitoring"]
fn an_older_python_is_measured_too() {
    let methods =
        CHECKS.map(|(name, body)| python_test(name, "self", body).replace('\n', "\n    "));
    let tests = format!(
        "import till, unittest\nclass Till(unittest.TestCase):{}",
        methods.concat()
    );
    let shop = project(
        "/usr/bin/python3 -m unittest",
        &[("till.py", TILL), ("test_till.py", &tests)],
    );
    shop.recorded()
        .replacing("till.py", "a + b", "a - b")
        .selects(1, "add");
}

#[test]
#[ignore = "needs pytest"]
fn new_and_edited_tests_run_and_deleted_ones_are_forgotten() {
    let shop = till(PYTEST);
    shop.recorded();
    let more = shop.read("test_till.py") + &python_test("more", "", "assert till.add(0, 0) == 0");
    shop.file("test_till.py", more).selects(0, "more");
    shop.file("test_new.py", python_tests("", &[("new", "assert False")]))
        .selects(1, "new");
    shop.file("test_new.py", "").selects(0, "");
    shop.replacing("test_till.py", "== 3", "== 4")
        .selects(1, "add");
    shop.replacing(
        "test_till.py",
        "def test_add",
        "import pytest\n@pytest.mark.skip\ndef test_add",
    )
    .selects(0, "");
    shop.replacing("test_till.py", "@pytest.mark.skip\n", "")
        .selects(1, "add");
}

#[test]
#[ignore = "needs pytest"]
fn code_that_no_test_calls_must_still_load() {
    let shop = till(PYTEST);
    shop.replacing("till.py", "class", "def unused():\n    return 1\n\nclass")
        .recorded();
    shop.catches("till.py", "return 1", "nonlocal nothing")
        .catches("till.py", "return 1", "return (")
        .catches("till.py", "def unused()", "def unused(a=missing)")
        .catches("till.py", "import math", "import math, missing");
}

#[test]
#[ignore = "needs pytest"]
fn files_folders_and_absent_paths_select_their_users() {
    let tests = [
        ("absent", "assert not os.path.exists('local.cfg')"),
        ("lists", "assert len(os.listdir('pages')) == 1"),
        ("other", "pass"),
        ("reads", "assert open('rates.txt').read() == '7'"),
    ];
    let files = [
        ("test_files.py", &*python_tests("", &tests)),
        ("rates.txt", "7"),
        ("pages/a.md", ""),
        ("README.md", ""),
    ];
    let shop = project(PYTEST, &files);
    shop.recorded().file("README.md", "# Shop").selects(0, "");
    shop.file("rates.txt", "8")
        .selects(1, "reads")
        .says("reads rates.txt, which changed");
    shop.file("rates.txt", "7").selects(0, "reads");
    shop.file("pages/b.md", "").selects(1, "lists");
    shop.git(&["clean", "-qf", "pages"]);
    shop.selects(0, "lists");
    shop.file(".git/info/exclude", "local.cfg\n")
        .file("local.cfg", "")
        .selects(1, "absent");
    shop.file("unknown.bin", "")
        .selects(1, "absent lists other reads")
        .says("something may use it unseen");
}

#[test]
#[ignore = "needs pytest"]
fn a_variable_selects_the_tests_whose_code_names_it() {
    let source = "import os\ndef currency():\n    return os.getenv('SHOP_CURRENCY', 'EUR')\n";
    let tests = python_tests(
        "import till",
        &[
            ("currency", "assert till.currency() == 'EUR'"),
            ("other", "pass"),
        ],
    );
    let shop = project(PYTEST, &[("till.py", source), ("test_till.py", &tests)]);
    shop.recorded();
    let with = |name, value| shop.logging(|| shop.run(shop.command(&CHANGED).env(name, value)));
    assert_eq!(with("UNHEARD_OF", "1").1, [""; 0]);
    let (ran, logged) = with("SHOP_CURRENCY", "JPY");
    ran.exits(1);
    assert_eq!(logged, ["currency"]);
    assert_eq!(with("TZ", "Asia/Tokyo").1, ["currency", "other"]);
}

#[test]
#[ignore = "needs pytest"]
fn names_are_followed_through_aliases_strings_and_reflection() {
    let shop = project(
        PYTEST,
        &[
            ("shop/__init__.py", "from .base import *\n"),
            (
                "shop/base.py",
                "A = 1\nB = 2\nC = 3\nD = 4\nDOUBLE = A * 2\nCASES = [1, 2]\nclass Plan:\n    SEATS = 5\ndef used():\n    return B, C, D, Plan.SEATS\n",
            ),
            (
                "shop/alias.py",
                "from shop.base import B as OTHER\ndef other():\n    return OTHER\n",
            ),
            (
                "test_names.py",
                &python_tests(
                    "import pytest, shop, shop.alias\nfrom shop import base",
                    &[
                        ("alias", "assert shop.alias.other() == 2"),
                        ("derived", "assert shop.DOUBLE == 2"),
                        ("plain", "pass"),
                        ("string", "assert getattr(shop, 'C') == 3"),
                    ],
                ),
            ),
            (
                "test_computed.py",
                &python_tests(
                    "from shop import base",
                    &[(
                        "computed",
                        "assert getattr(base, 'd'.upper()) == 4 and 5 in vars(base.Plan).values()",
                    )],
                ),
            ),
            (
                "test_cases.py",
                "import pytest, shop\n@pytest.mark.parametrize('n', shop.CASES)\ndef test_small(n):\n    assert n < 3\n",
            ),
        ],
    );
    shop.recorded();
    for (old, new) in [
        ("A = 1", "A = 9"),
        ("B = 2", "B = 9"),
        ("C = 3", "C = 9"),
        ("D = 4", "D = 9"),
        ("= 5", "= 9"),
        ("[1, 2]", "[1, 2, 3]"),
    ] {
        shop.catches("shop/base.py", old, new);
    }
}

#[test]
#[ignore = "needs pytest"]
fn settings_dependencies_and_new_modules_run_what_they_can_reach() {
    let tests = python_tests(
        "import decimal, helper",
        &[
            ("a", "assert helper.N == 1 and decimal.Decimal"),
            ("b", "pass"),
        ],
    );
    let shop = project(
        "PYTHONPATH=../site-packages python -m pytest -q",
        &[
            ("test_a.py", &tests),
            ("../site-packages/helper.py", "N = 1\n"),
        ],
    );
    shop.recorded()
        .catches("../site-packages/helper.py", "1", "22");
    shop.file("pytest.ini", "[pytest]\n")
        .selects(0, "a b")
        .says("pytest.ini holds settings");
    shop.file("conftest.py", "").selects(0, "a b");
    shop.file("decimal.py", "").regress(&CHANGED).exits(1);
}

#[test]
#[ignore = "needs pytest"]
fn a_new_conftest_counts_even_if_git_ignores_it() {
    let tests = python_tests("", &[("a", "pass")]);
    let shop = project(PYTEST, &[("tests/deep/test_a.py", &tests)]);
    let spoiler = "def pytest_runtest_call():\n    assert False\n";
    shop.file(".git/info/exclude", "conftest.py\n").recorded();
    shop.file("tests/conftest.py", spoiler)
        .regress(&CHANGED)
        .exits(1);
}

#[test]
#[ignore = "needs pytest"]
fn a_doctest_is_a_test_like_any_other() {
    let source = "N = 2\ndef half(n):\n    '''\n    >>> half(4), N\n    (2, 2)\n    '''\n    return n // 2\n";
    let tests = python_tests("import sums", &[("zero", "assert sums.half(0) == 0")]);
    let shop = project(
        "python -m pytest --doctest-modules",
        &[("sums.py", source), ("test_sums.py", &tests)],
    );
    shop.recorded()
        .catches("sums.py", "// 2", "// 3")
        .catches("sums.py", "(2, 2)", "(2, 3)")
        .catches("sums.py", "N = 2", "N = 33");
}

#[test]
#[ignore = "needs pytest and coverage"]
fn a_part_of_the_suite_is_not_held_to_the_coverage_of_the_whole() {
    let extras = runners().join("python-extras");
    let coverage = format!(
        "PYTHONPATH=$PYTHONPATH:{} python -m coverage",
        extras.display()
    );
    let shop = till(&format!(
        "{coverage} run --include=till.py -m pytest -q && {coverage} report --fail-under=100"
    ));
    shop.file(".git/info/exclude", ".coverage\n").recorded();
    shop.replacing("till.py", "a + b", "b + a")
        .regress(&CHANGED)
        .exits(0);
}

#[test]
#[ignore = "needs Django"]
fn django_selects_by_function_and_minds_its_settings_and_templates() {
    let settings = "SECRET_KEY = 'x'\nINSTALLED_APPS = ['till']\nUSE_TZ = True\n\
        TEMPLATES = [{'BACKEND': 'django.template.backends.django.DjangoTemplates', 'APP_DIRS': True}]\n";
    let manage = "import os, sys\nos.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\n\
        from django.core.management import execute_from_command_line\nexecute_from_command_line(sys.argv)\n";
    let checks = [
        ("a_page", "assert 'Hello' in render_to_string('page.html')"),
        ("add", "assert sums.add(1, 2) == 3"),
        ("b_page", "assert 'Kim' in render_to_string('page.html')"),
        ("zone", "assert timezone.now().tzinfo"),
    ];
    let methods =
        checks.map(|(name, body)| python_test(name, "self", body).replace('\n', "\n    "));
    let tests = format!(
        "from django.template.loader import render_to_string\nfrom django.test import SimpleTestCase\n\
         from django.utils import timezone\nfrom till import sums\nclass Till(SimpleTestCase):{}",
        methods.concat()
    );
    let shop = project(
        "",
        &[
            ("manage.py", manage),
            ("settings.py", settings),
            ("till/__init__.py", ""),
            ("till/sums.py", TILL),
            ("till/tests.py", &tests),
            ("till/templates/page.html", "Hello Kim"),
        ],
    );
    let extras = runners().join("python-extras");
    shop.file(
        "regress.toml",
        format!(
            "command = 'python manage.py test'\n[env]\nPYTHONPATH = '{}'\n",
            extras.display()
        ),
    );
    shop.recorded()
        .replacing("till/sums.py", "a + b", "b + a")
        .selects(0, "add");
    shop.catches("till/templates/page.html", "Kim", "Lee")
        .catches("settings.py", "USE_TZ = True", "USE_TZ = False");
}

#[test]
#[ignore = "needs pytest"]
fn a_decorated_function_inside_another_is_known_by_its_own_body() {
    let source = "import functools\ndef doubled(f):\n    @functools.wraps(f)\n    def wrapper():\n        return f() * 2\n    \
        return wrapper\n@doubled\ndef total():\n    return 3\n\
        def rate():\n    class Rate:\n        @staticmethod\n        def get():\n            return 7\n    return Rate.get()\n";
    let tests = python_tests(
        "import till",
        &[
            ("total", "assert till.total() == 6"),
            ("rate", "assert till.rate() == 7"),
            ("other", "pass"),
        ],
    );
    let shop = project(PYTEST, &[("till.py", source), ("test_a.py", &tests)]);
    shop.recorded()
        .catches("till.py", "* 2", "* 20")
        .replacing("till.py", "return 7", "return 70")
        .selects(1, "rate");
}

#[test]
#[ignore = "needs pytest"]
fn the_settings_of_other_tools_reach_only_the_tests_that_read_them() {
    let tests = [
        ("image", "assert open('Dockerfile').read()"),
        ("other", "pass"),
    ];
    let shop = project(
        PYTEST,
        &[
            ("Dockerfile", "FROM a\n"),
            ("test_a.py", &python_tests("", &tests)),
        ],
    );
    shop.recorded().file(".flake8", "[flake8]\n");
    shop.file("ruff.toml", "").selects(0, "");
    shop.file("Dockerfile", "").selects(1, "image");
    shop.file("rates.bin", "1").selects(1, "image other");
}
