//! What runs around the tests.

use super::*;

#[test]
fn a_test_main_in_a_file_of_its_own_can_hide_the_package_s_tests() {
    let repo = sandbox().repo("shop");
    repo.file("cart_test.go", GO).commit();
    let found = |body: &str| {
        let text = format!("package cart\nfunc TestMain(m *testing.M) {{ {body} }}\n");
        findings(repo.file("main_test.go", text), &[])
    };
    for body in [
        "",
        "m.Run(); os.Exit(0)",
        "c := m.Run(); c = 0; os.Exit(c)",
        "c := 0; m.Run(); os.Exit(c)",
        "var c int; _ = m.Run(); os.Exit(c)",
        "defer os.Exit(0); m.Run()",
        "c := 0; defer os.Exit(c); c = m.Run()",
        "os.Exit(m.Run() * 0)",
        "c := m.Run(); if c != 0 { c = 0 }; os.Exit(c)",
        "if m.Run() != 0 { os.Exit(0) }",
        "return; m.Run()",
        "os.Exit(run(m)) }; func run(m *testing.M) int { m.Run(); return 0",
    ] {
        assert_eq!(found(body), ["skip-added main_test.go:2"], "{body}");
    }
    for body in [
        "os.Exit(m.Run())",
        "goleak.VerifyTestMain(m)",
        "c := m.Run(); os.Exit(c)",
        "m.Run()",
        "c := 1; defer func() { os.Exit(c) }(); c = m.Run()",
        "if c := m.Run(); c != 0 { os.Exit(c) }; os.Exit(0)",
        "if m.Run() == 0 { os.Exit(0) }; os.Exit(1)",
        "os.Exit(run(m)) }; func run(m *testing.M) int { defer stop(); return m.Run()",
        "c := 0; if ready() { c = m.Run() }; os.Exit(c)",
        "c := m.Run(); if c == noTests { c = 0 }; os.Exit(c)",
    ] {
        assert_eq!(found(body), [""; 0], "{body}");
    }
}

#[test]
fn hooks_may_not_drop_tests_rewrite_outcomes_or_clear_the_status() {
    let modify = "def pytest_collection_modifyitems(items):\n    ";
    let finish = "def pytest_sessionfinish(session):\n    ";
    let report = "def pytest_runtest_makereport(item):\n    report = (yield).get_result()\n    ";
    let java = "class Quiet { void handleTestExecutionException(Context c, Throwable e) { ";
    for (path, start, harmful, harmless) in [
        (
            "conftest.py",
            modify,
            "items[:] = [i for i in items if i.ok]",
            "items[:] = sorted(items)",
        ),
        (
            "conftest.py",
            modify,
            "del items[0]",
            "items.insert(0, items.pop())",
        ),
        (
            "tests/conftest.py",
            finish,
            "session.exitstatus = 0",
            "session.exitstatus = 1",
        ),
        (
            "tests/conftest.py",
            finish,
            "os._exit(0)",
            "os._exit(session.exitstatus)",
        ),
        (
            "conftest.py",
            report,
            "report.outcome = 'passed'",
            "item.report = report",
        ),
        (
            "jest.setup.js",
            "",
            "process.on('exit', () => { process.exitCode = 0 })",
            "process.exitCode = 1",
        ),
        (
            "boot.js",
            "",
            "global.expect = () => stub",
            "global.expect = chai.expect",
        ),
        (
            "test/hooks.js",
            "afterEach(function () { ",
            "this.currentTest.state = 'passed' })",
            "log(this.currentTest.state) })",
        ),
        (
            "test/a.test.js",
            "it('a', f); after(() => ",
            "process.exit(0))",
            "server.close())",
        ),
        (
            "spec/spec_helper.rb",
            "",
            "at_exit { exit 0 }",
            "at_exit { clean }",
        ),
        (
            "spec/spec_helper.rb",
            "RSpec.configure { |c| c.",
            "filter_run_excluding :slow }",
            "filter_run_when_matching :focus }",
        ),
        (
            "spec/support/wrap.rb",
            "RSpec.configure { |c| c.around { |example| ",
            "log } }",
            "example.run } }",
        ),
        (
            "tests/bootstrap.php",
            "<?php register_shutdown_function(function () { ",
            "exit(0); });",
            "clean(); });",
        ),
        ("src/test/java/Quiet.java", java, "} }", "throw e; } }"),
        (
            "a_test.go",
            "package a\nfunc init() { flag.Set(",
            "\"test.run\", \"A\") }",
            "\"v\", \"2\") }",
        ),
    ] {
        let repo = sandbox().repo("shop");
        repo.file(".mocharc.json", r#"{"require": "./boot.js"}"#)
            .commit();
        let found = |end: &str| findings(repo.file(path, format!("{start}{end}\n")), &[]);
        assert_eq!(found(harmless), [""; 0], "{harmless}");
        assert!(
            matches!(&found(harmful)[..], [one] if one.starts_with(CONFIG)),
            "{harmful}"
        );
        repo.commit();
        assert_eq!(found(&format!("{harmful}\n")), [""; 0], "{harmful} is old");
    }
}
