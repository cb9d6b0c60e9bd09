//! Each finding, with a project that has it and a near miss that has not.

use super::{FAILS, PASSES, node_repo};
use crate::support::results::Analysed;
use crate::support::{Dir, shop};

fn full(repo: &Dir) -> Analysed {
    repo.analyse(&["full"])
}

#[test]
#[ignore = "needs node"]
fn a_healthy_suite_has_none() {
    let analysed = full(&node_repo(PASSES));
    assert_eq!(analysed.json["issues"], serde_json::json!([]));
    assert_eq!(analysed.json["status"], "passed");
    assert_eq!(
        analysed.json["issue_counts"],
        serde_json::json!({"critical": 0, "warning": 0, "info": 0})
    );
}

#[test]
#[ignore = "needs node"]
fn no_tests() {
    let analysed = full(&node_repo(""));
    analysed.finds("no-tests", "critical").ran.exits(3);
    assert!(analysed.json["status"].is_null());
    full(shop().suite("true")).does_not_find("no-tests");
}

#[test]
#[ignore = "needs node"]
fn mostly_skipped() {
    let skip = "test('later', { skip: 'no database' }, () => {});";
    full(&node_repo(&format!("{PASSES}{skip}{skip}"))).finds("mostly-skipped", "critical");
    full(&node_repo(&format!("{PASSES}{skip}"))).does_not_find("mostly-skipped");
}

#[test]
#[ignore = "needs node"]
fn failures_with_exit_zero() {
    full(node_repo(FAILS).suite("node --test || true"))
        .finds("failures-with-exit-zero", "critical")
        .ran
        .exits(1);
    full(&node_repo(FAILS)).does_not_find("failures-with-exit-zero");
    full(&node_repo(&format!(
        "{PASSES} test('later', {{ todo: true }}, () => assert.fail());"
    )))
    .does_not_find("failures-with-exit-zero");
}

fn mocha_repo(tests: &str) -> Dir {
    let repo = shop();
    repo.with_node_modules()
        .scripts(&[("test", "mocha")])
        .file("test/cart.js", tests);
    repo
}

#[test]
#[ignore = "needs mocha"]
fn aborted() {
    let exits_with = |code| {
        mocha_repo(&format!(
            "it('a', () => {{}}); it('b', () => process.exit({code})); it('c', () => {{}});"
        ))
    };
    let analysed = full(&exits_with(0));
    analysed.finds("aborted", "critical").ran.exits(1);
    assert_eq!(analysed.json["runs"][0]["partial"], true);
    full(&exits_with(1)).does_not_find("aborted").ran.exits(1);
}

#[test]
#[ignore = "needs mocha"]
fn focused() {
    full(&mocha_repo("it.only('a', () => {}); it('b', () => {});")).finds("focused", "critical");
    full(&mocha_repo(
        "// it.only('a')\nit('has it.only( in its name', () => {}); it('b', () => {});",
    ))
    .does_not_find("focused");
}

#[test]
#[ignore = "needs node"]
fn missing_env() {
    let repo = node_repo(PASSES);
    let arguments = ["full", "--require-env", "DB_URL,API_KEY"];
    for env in [&[("DB_URL", "x")][..], &[("DB_URL", "x"), ("API_KEY", "")]] {
        let analysed = repo.analyse_with(&arguments, env);
        analysed
            .finds("missing-env", "critical")
            .ran
            .exits(4)
            .prints("Gate result: PASS")
            .prints("  Counts as not run: API_KEY unset");
        assert_eq!(analysed.json["outcome"], "PASSED");
    }
    repo.file(
        "regress.toml",
        "command = 'node --test'\n[env]\nAPI_KEY = 'k'\n",
    );
    repo.analyse_with(&arguments, &[("DB_URL", "x")])
        .does_not_find("missing-env")
        .ran
        .exits(0);
}

#[test]
#[ignore = "needs node"]
fn silent_return() {
    let repo = node_repo("test('saves', () => {\n  if (!process.env.DB_URL) return;\n});");
    let analysed = full(&repo);
    analysed.finds("silent-return", "critical");
    assert_eq!(
        analysed.json["issues"][0]["location"],
        "test/cart.test.js:2"
    );
    assert_eq!(
        repo.analyse_with(&["full"], &[("DB_URL", "x")])
            .severities("silent-return"),
        ["warning"]
    );
    assert_eq!(
        full(repo.suite("DB_URL=x node --test")).severities("silent-return"),
        ["warning"]
    );

    for harmless in [
        "test('logs', () => { if (!process.env.DEBUG) return; });",
        "test('child', () => { if (!process.env.AGAIN) return; }); const env = \"AGAIN=1\";",
        "test('sample', () => String(`\nif (!process.env.DB_URL) return;\n`));",
    ] {
        full(&node_repo(harmless)).does_not_find("silent-return");
    }

    let skips =
        "test('saves', (t) => {\n  if (!process.env.DB_URL) return t.skip('no database');\n});";
    let repo = node_repo(&format!("{PASSES}{skips}"));
    full(repo.file(
        "src/db.js",
        "function connect() { if (!process.env.DB_URL) return; }",
    ))
    .does_not_find("silent-return");
}

#[test]
#[ignore = "needs node"]
fn silent_return_in_a_helper() {
    let repo = node_repo("test('saves', () => require('./support/db').withDatabase(() => {}));");
    repo.suite("node --test test/cart.test.js");
    repo.file(
        "test/support/db.js",
        "exports.withDatabase = (check) => {\n  if (!process.env.DB_URL) return;\n  check();\n};",
    );
    assert_eq!(
        full(&repo).finds("silent-return", "critical").json["issues"][0]["location"],
        "test/support/db.js:2"
    );
}

#[test]
#[ignore = "needs npm"]
fn suite_left_out() {
    let repo = shop();
    repo.scripts(&[("test", "node --test")])
        .node_tests("a.test.js", PASSES)
        .node_tests("b.test.js", PASSES);
    full(&repo).does_not_find("suite-left-out");
    repo.scripts(&[("test", "node --test"), ("test:e2e", "playwright test")])
        .file("e2e/buy.spec.js", "");
    assert_eq!(full(&repo).severities("suite-left-out"), ["warning"]);
    let contract = ("test:contract", "npm ci && node --test contract/c.test.js");
    repo.scripts(&[("test", "node --test a.test.js b.test.js"), contract])
        .node_tests("contract/c.test.js", PASSES);
    full(&repo).finds("suite-left-out", "critical").ran.exits(4);
    full(repo.suite("npm test")).does_not_find("suite-left-out");
}

#[test]
#[ignore = "needs mocha"]
fn instant_tests() {
    let with = |path, body| {
        let repo = mocha_repo("it('unit', () => {});");
        repo.scripts(&[("test", "mocha --recursive")])
            .file(path, format!("it('a', {body}); it('b', () => {{}});"));
        full(&repo)
    };
    with("test/integration/db.js", "() => {}").finds("instant-tests", "warning");
    with("test/integration/db.js", "(done) => setTimeout(done, 50)").does_not_find("instant-tests");
    with("test/price.js", "() => {}").does_not_find("instant-tests");
}

#[test]
#[ignore = "needs go"]
fn cached() {
    let repo = shop();
    repo.file("go.mod", "module shop\n").file(
        "a_test.go",
        "package shop\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n",
    );
    full(&repo).does_not_find("cached");
    full(&repo).does_not_find("cached");
    let allowing = || repo.analyse(&["full", "--allow=cached"]);
    allowing().ran.exits(0);
    let replayed = allowing();
    replayed.finds("cached", "warning").counts([1, 0, 0, 0]);
    replayed.ran.exits(0).says("allowed: cached");
    full(repo.suite("go test -count=1 ./...")).does_not_find("cached");
}

#[test]
#[ignore = "needs node"]
fn unexplained_skip() {
    full(&node_repo(&format!(
        "{PASSES} test.skip('later', () => {{}});"
    )))
    .finds("unexplained-skip", "warning");
    full(&node_repo(&format!(
        "{PASSES} test('later', {{ skip: 'flaky' }}, () => {{}});"
    )))
    .does_not_find("unexplained-skip");
}

#[test]
fn results_unavailable_is_not_zero() {
    let analysed = full(
        shop()
            .script("run-tests.sh", "true")
            .suite("./run-tests.sh"),
    );
    analysed
        .finds("results-unavailable", "warning")
        .ran
        .exits(0)
        .prints("Analysis");
    assert!(analysed.json["runs"][0]["metrics"].is_null());
    assert!(analysed.ran.stdout.contains("Results could not be read"));
}

#[test]
#[ignore = "needs node"]
fn results_are_read_through_an_opaque_script_but_not_invented_for_a_second_one() {
    let repo = node_repo(PASSES);
    repo.file(
        "run.js",
        "require('child_process').execSync('node --test', { stdio: 'inherit' })",
    )
    .file("smoke-test.js", "");
    full(repo.suite("node run.js"))
        .counts([1, 0, 0, 0])
        .does_not_find("results-unavailable");
    let analysed = full(repo.suite("node --test test/cart.test.js && node smoke-test.js"));
    assert_eq!(
        analysed.finds("results-unavailable", "warning").json["runs"][0]["partial"],
        true
    );
}

#[test]
#[ignore = "needs node"]
fn silent_return_through_a_name_of_any_length() {
    let name = "a".repeat(1 << 20);
    let test = format!(
        "test('saves', () => {{\n  const {name} = process.env.DB_URL;\n  if (!{name}) return;\n}});"
    );
    full(&node_repo(&test)).finds("silent-return", "critical");
}

#[test]
#[ignore = "needs node and make"]
fn one_report_vouches_for_one_call() {
    let repo = node_repo(PASSES);
    let call = "node --test test/cart.test.js";
    repo.file("test/more.test.js", repo.read("test/cart.test.js"))
        .file(
            "Makefile",
            format!("test: a b\na b: unit\nunit:\n\t{call}\n"),
        );
    for command in [
        format!("{call} && node --test test/more.test.js"),
        format!("if true; then {call}; else node --test; fi"),
        format!("{call} || node --test"),
        "make test".to_owned(),
    ] {
        full(repo.suite(&command)).does_not_find("results-unavailable");
    }
    let unheard = "REGRESS_EVENTS= node --test --test-reporter=dot test/more.test.js";
    let analysed = full(repo.suite(&format!("{call} && {unheard}")));
    analysed.finds("results-unavailable", "warning");
    assert_eq!(analysed.json["runs"][0]["partial"], true);
}
