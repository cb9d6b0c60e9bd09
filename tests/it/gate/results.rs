//! What a run's results make of its exit status.

use super::{FAILS, PASSES, SKIPS, mocha_repo, node_repo};
use crate::support::projects::workspace_of;
use crate::support::shop;

#[test]
#[ignore = "needs node"]
fn a_failed_test_fails_the_gate_whatever_hides_the_status() {
    for hiding in ["|| true", "| cat", "; echo done"] {
        let repo = node_repo(&format!("node --test {hiding}"), FAILS);
        let ran = repo.regress(&["full"]);
        ran.exits(1).prints("Gate result: FAIL");
        let why = "regress: the command exited 0, but 1 test failed";
        assert_eq!(ran.tail().last(), Some(&why), "{ran}");

        let json = repo.regress(&["full", "--format=json"]).json();
        assert_eq!(json["runs"][0]["result"], "fail");
        assert_eq!(json["runs"][0]["exit_code"], 0);
    }
}

#[test]
#[ignore = "needs node"]
fn a_hidden_status_is_no_fault_when_the_results_are_green() {
    let ran = node_repo("node --test | cat", PASSES).regress(&["full"]);
    ran.exits(0).never_says("warning");
    assert_eq!(ran.summary(), "1 passed in T");
}

#[test]
#[ignore = "needs mocha"]
fn a_runner_that_never_finishes_fails_the_gate() {
    let tests =
        "it('adds', () => {}); it('leaves', () => process.reallyExit(0)); it('is lost', () => {});";
    let ran = mocha_repo(&[tests]).regress(&["full"]);
    ran.exits(1);
    let why = "regress: the command exited 0, but `mocha` never finished its report";
    assert_eq!(ran.tail().last(), Some(&why), "{ran}");
    assert!(ran.summary().ends_with("the gate failed"), "{ran}");
}

#[test]
#[ignore = "needs mocha"]
fn a_focused_test_fails_the_gate() {
    let repo = mocha_repo(&["it.only('starts', () => {});", "it('adds', () => {});"]);
    let ran = repo.regress(&["full"]);
    let why = ran.exits(1).tail().pop().unwrap();
    assert!(
        why.contains("focused") && why.contains("test/0.js"),
        "{why}"
    );
    let near_miss = mocha_repo(&["it('mentions it.only( in its name', () => {});"]);
    near_miss.regress(&["full"]).exits(0);
}

#[test]
#[ignore = "needs node"]
fn a_run_that_executes_no_test_has_no_block() {
    let none_found = node_repo("node --test 'spec/**/*.js'", FAILS);
    for repo in [none_found, node_repo("node --test", SKIPS)] {
        let ran = repo.regress(&["full"]);
        assert_eq!(ran.exits(3).stdout, "Not run: shop — no test executed\n");
        assert_eq!(ran.summary(), "no test ran in T");
        repo.analyse(&["full"]).finds("no-tests", "critical");
    }
}

#[test]
#[ignore = "needs pytest"]
fn collecting_tests_is_not_executing_them() {
    let repo = shop();
    repo.suite("pytest --collect-only")
        .file("test_cart.py", "def test_adds(): pass\n");
    let ran = repo.regress(&["full"]);
    ran.exits(3).prints("Not run: shop — no test executed");
}

#[test]
#[ignore = "needs go, rspec and bats"]
fn listing_or_compiling_tests_is_not_executing_them() {
    let repo = shop();
    repo.file("go.mod", "module shop\n")
        .file(
            "a_test.go",
            "package shop\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n",
        )
        .file("spec/a_spec.rb", "RSpec.describe('cart') { it('adds') {} }")
        .file("a.bats", "@test 'adds' { true; }\n");
    for command in [
        "go test -list .",
        "go test -c",
        "rspec --dry-run",
        "bats --count a.bats",
    ] {
        repo.regress(&["full", "--command", command]).exits(3);
    }
    let then_runs = "bats --count a.bats && bats a.bats";
    repo.regress(&["full", "--command", then_runs]).exits(0);
}

#[test]
#[ignore = "needs node"]
fn beside_a_passed_block_no_test_executed_exits_4() {
    let root = workspace_of(&[("shop", "true"), ("site", "node --test")]);
    root.regress(&["full"])
        .exits(4)
        .prints("Not run: site — no test executed")
        .prints("Overall gate result: PASS");
}

#[test]
fn unread_results_pass_only_on_a_status_that_can_be_trusted() {
    let repo = shop();
    repo.script("test.sh", "echo '1 failed, as it should'");
    let trusted = repo.suite("./test.sh").regress(&["full"]);
    trusted.exits(0).never_says("warning");
    assert_eq!(trusted.summary(), "ran in T; test counts are unknown");

    repo.suite("./test.sh || true")
        .regress(&["full"])
        .exits(4)
        .prints("Gate result: PASS")
        .says("`|| true` hides the exit status");
}

#[test]
fn a_report_file_that_cannot_be_read_is_named() {
    let repo = shop();
    repo.suite("echo '<testsuite><testcase' > out.xml");
    let ran = repo.regress(&["full", "--reports=out.xml"]);
    ran.exits(0).says("shop passed, but the report out.xml");
    assert!(ran.summary().contains("unknown"), "{ran}");
}

#[test]
#[ignore = "needs node"]
fn another_critical_finding_exits_4_and_is_named() {
    node_repo("node --test", &[PASSES, SKIPS, SKIPS].concat())
        .regress(&["full"])
        .exits(4)
        .prints("Gate result: PASS")
        .prints("Not run: shop — mostly-skipped: 2 of 3 tests were skipped");
    let half = node_repo("node --test", &[PASSES, SKIPS].concat());
    half.regress(&["full"]).exits(0).prints("Not run: None");
}

#[test]
#[ignore = "needs jest"]
fn tests_that_the_commands_own_filter_passes_over_are_no_alarm() {
    let repo = shop();
    let tests = "for (const name of ['quick', 'slow', 'slower']) test(name, () => {});";
    repo.with_node_modules()
        .scripts(&[("test", "jest -t quick")])
        .file("a.test.js", tests);
    repo.regress(&["full"]).exits(0);
    repo.regress(&["full", "--strict"]).exits(4);
}

#[test]
fn the_suite_sees_settings_of_git_and_names_with_hyphens() {
    let repo = shop();
    repo.suite(r#"git config user.name >> "$RAN_LOG"; printenv INPUT_FIRST-NAME >> "$RAN_LOG""#);
    let variables = [
        ("GIT_CONFIG_COUNT", "1"),
        ("GIT_CONFIG_KEY_0", "user.name"),
        ("GIT_CONFIG_VALUE_0", "Builder"),
        ("INPUT_FIRST-NAME", "Kim"),
    ];
    repo.run(repo.command(&["full"]).envs(variables)).exits(0);
    assert_eq!(repo.logged(), ["Builder", "Kim"]);
}
