use super::{blocks_each, project};
use crate::support::{Dir, runners};

const SHOP: &str = "import os

with open(os.path.join(os.path.dirname(__file__), 'fault.txt')) as file:
    FAULT = file.read()

def start():
    with open(os.environ['RAN_LOG'], 'a') as log:
        log.write('old\\n')

def price(row):
    if row == 1:
        return 8 if FAULT == 'value' else 7
    return 9 if FAULT == 'subtest' else row

def close():
    if FAULT == 'teardown':
        raise RuntimeError('still open')

def rest():
    if FAULT == 'crash':
        os._exit(1)
";

const TEST_CASE: &str = "import unittest
import shop

class Prices(unittest.TestCase):
    def test_old(self):
        shop.start()
        self.addCleanup(shop.close)
        for row in (1, 2):
            with self.subTest(row=row):
                self.assertEqual(shop.price(row), row)
        shop.rest()

    def test_runs_later(self):
        pass
";

const TEST_FUNCTIONS: &str = "import pytest
import shop

@pytest.fixture
def till():
    yield
    shop.close()

def test_old(till, subtests):
    shop.start()
    for row in (1, 2):
        with subtests.test(row=row):
            assert shop.price(row) == row
    shop.rest()

def test_runs_later():
    pass
";

fn write(repo: &Dir, command: &str, tests: &str) {
    repo.suite(command)
        .file(".gitignore", "__pycache__\n")
        .file("shop.py", SHOP)
        .file("test_shop.py", tests);
}

pub fn pytest(repo: &Dir) {
    write(repo, "python -m pytest", TEST_FUNCTIONS);
}

pub fn pytest_with_xdist(repo: &Dir) {
    write(repo, "python -m pytest -n 1", TEST_FUNCTIONS);
}

pub fn unittest(repo: &Dir) {
    write(repo, "python -m unittest", TEST_CASE);
}

pub fn django(repo: &Dir) {
    write(repo, "python manage.py test", TEST_CASE);
    let manage = format!(
        "import sys
sys.path.append({:?})
from django.conf import settings
from django.core.management import execute_from_command_line
settings.configure()
execute_from_command_line()\n",
        runners().join("python-extras")
    );
    repo.file("manage.py", manage);
}

pub fn doctest(repo: &Dir) {
    let examples = "def old():
    '''
    >>> import shop; shop.start()
    >>> shop.price(1)
    1
    >>> shop.price(2)
    2
    >>> shop.close()
    >>> shop.rest()
    '''

def runs_later():
    '''
    >>> 1
    1
    '''
";
    write(repo, "python -m doctest test_shop.py", examples);
}

#[test]
#[ignore = "needs pytest"]
fn pytests_last_hooks_have_their_say() {
    let repo = project(pytest);
    let hooks = "import shop

def pytest_sessionfinish(session, exitstatus):
    if shop.FAULT == 'always' or (shop.FAULT == 'if-green' and exitstatus == 0):
        session.exitstatus = 1
";
    blocks_each(repo.file("conftest.py", hooks), &["always", "if-green"]);
}

#[test]
#[ignore = "needs pytest"]
fn an_exit_handler_that_ends_python_is_not_excused() {
    let handler = "import atexit, os, shop\nif shop.FAULT.isdigit(): atexit.register(os._exit, int(shop.FAULT))\n";
    for write in [pytest, unittest] {
        let repo = project(write);
        let tests = repo.read("test_shop.py") + handler;
        blocks_each(repo.file("test_shop.py", tests), &["1", "3"]);
    }
}

#[test]
#[ignore = "needs pytest"]
fn what_else_fails_pytest_is_not_excused() {
    let repo = project(pytest);
    let fixtures = "import warnings, pytest, shop

@pytest.fixture(scope='session', autouse=True)
def session(request):
    request.config.add_cleanup(lambda: 1 / (shop.FAULT != 'cleanup'))
    yield
    request.session.testsfailed += shop.FAULT == 'counted'
    if shop.FAULT == 'warning':
        warnings.warn('going away')
";
    repo.suite("python -m pytest --max-warnings 0")
        .file("conftest.py", fixtures);
    blocks_each(&repo, &["cleanup", "counted", "warning"]);
}

#[test]
#[ignore = "needs pytest"]
fn an_old_crash_of_an_xdist_worker_is_not_excused() {
    let repo = project(pytest);
    repo.suite("python -m pytest -n 1 --max-worker-restart 0")
        .file("fault.txt", "crash")
        .branch_off()
        .file("notes.txt", "A harmless change.\n");
    repo.triage(&[]).judges("old", "pre-existing").ran.exits(1);
}

#[test]
#[ignore = "needs pytest"]
fn a_failure_that_a_plugin_retries_is_excused() {
    let extras = runners().join("python-extras");
    for options in [
        "pytest_rerunfailures --reruns 1",
        "pytest_retry.retry_plugin --retries 1",
        "flaky.flaky_pytest_plugin --force-flaky",
    ] {
        let repo = project(pytest);
        let settings = format!("[pytest]\npythonpath = {}\n", extras.display());
        repo.suite(&format!(
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -p {options}"
        ))
        .file("pytest.ini", settings)
        .file(
            "test_shop.py",
            "def test_old(): assert 1 == 2\ndef test_sound(): pass\n",
        );
        blocks_each(&repo, &[]);
    }
}

#[test]
#[ignore = "needs Django"]
fn an_error_in_djangos_own_teardown_is_not_excused() {
    let repo = project(django);
    let runner = "import shop
from django.test.runner import DiscoverRunner

class Runner(DiscoverRunner):
    def teardown_databases(self, *args, **kwargs):
        assert shop.FAULT != 'database'
";
    repo.suite("python manage.py test --testrunner=runner.Runner")
        .file("runner.py", runner);
    blocks_each(&repo, &["database"]);
}
