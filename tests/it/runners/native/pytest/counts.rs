//! The counts are those of pytest's own summary.

use super::*;

#[test]
#[ignore = "needs pytest"]
fn a_test_that_a_plugin_tries_again_counts_once() {
    let shop = shop();
    for (plugin, three_times) in [
        ("flaky", "max_runs=3"),
        ("rerunfailures", "reruns=2"),
        ("pytest-retry", "retries=2"),
    ] {
        python(
            &shop,
            "test_a.py",
            &format!(
                "import pytest\ntries = iter(range(9))\npytestmark = pytest.mark.flaky({three_times})\n\
                 def test_later(): log('later'); assert next(tries)\n\
                 def test_never(): log('never'); assert False\n"
            ),
        );
        for workers in ["", "-p xdist -n 1"] {
            let command = format!("pytest -p {plugin} {workers}");
            let (run, logged) = logging(&shop, || with_extras(&shop, &command));
            assert_eq!(logged, ["later", "later", "never", "never", "never"]);
            run.counts([1, 1, 0, 0]).failure("test_never");
        }
        let run = with_extras(&shop, &format!("pytest -p {plugin} -k later"));
        run.counts([1, 0, 0, 0]).ran.exits(0);
    }
}

const MANY_RESULTS: &str = r#"
import pytest
@pytest.fixture
def till():
    yield
    raise OSError("till left open")
def test_closes(till): pass
def test_long(till): assert "a" * 900 + "X" + "b" * 900 == "a" * 900 + "Y" + "b" * 900
@pytest.mark.xfail
def test_mended(): pass
@pytest.mark.xfail(strict=True)
def test_mended_strictly(): pass
def test_parts(subtests):
    for n in range(3):
        with subtests.test(n=n): assert n == 0
@pytest.mark.parametrize("text", ["same", "same", '"\\\n'])
def test_cases(text): pass
"#;

#[test]
#[ignore = "needs pytest"]
fn teardown_errors_subtests_and_unexpected_passes_count_as_in_the_summary() {
    let shop = shop();
    shop.file("test_a.py", MANY_RESULTS);
    for command in ["pytest --color=yes", "pytest -n 2"] {
        let run = analysed(&shop, command);
        // 5 failed, 4 passed, 1 xpassed, 2 errors
        run.counts([5, 5, 2, 0]);
        is_at(run.failure("test_closes"), "test_a.py", 7, "till left open");
        is_at(run.failure("test_long"), "test_a.py", 8, "aaaXbbb");
        is_at(run.failure("test_parts"), "test_a.py", 13, "1 == 0 (n=");
    }
}

const TWO_TESTS: &str = "def test_a(): pass\ndef test_b(): pass\n";

#[test]
#[ignore = "needs pytest"]
fn a_conftest_that_ends_the_run_early_is_found_out() {
    let shop = shop();
    shop.file("test_a.py", TWO_TESTS);
    for (conftest, passed) in [
        ("sys.exit(0)", 0),
        ("os._exit(0)", 0),
        ("def pytest_configure(): pytest.exit('enough', 0)", 0),
        (
            "def pytest_runtest_teardown(item): item.session.shouldstop = 'enough'",
            1,
        ),
    ] {
        shop.file(
            "conftest.py",
            format!("import os, sys, pytest\n{conftest}\n"),
        );
        analysed(&shop, "pytest || true")
            .finds("aborted", "critical")
            .counts([passed, 0, 0, 0]);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_process_that_is_left_or_replaced_outside_the_tests_has_finished() {
    let shop = shop();
    shop.file("test_a.py", TWO_TESTS);
    for (conftest, command) in [
        ("def pytest_sessionfinish(): os._exit(0)", "pytest"),
        (
            "if 'SEED' not in os.environ:\n    os.environ['SEED'] = '1'\n    os.execv(sys.executable, sys.orig_argv)",
            "pytest -s",
        ),
        ("", "pytest --markers && pytest"),
        ("", "pytest --collect-only && pytest"),
    ] {
        shop.file("conftest.py", format!("import os, sys\n{conftest}\n"));
        let run = analysed(&shop, command);
        run.counts([2, 0, 0, 0]).does_not_find("aborted");
        run.ran.exits(0);
    }
}
