//! Several suites of one repo, run with the real tools.

use super::repo;
use crate::support::Dir;

/// A test that logs `name`, and fails if `FAULT` is that name.
fn node_test(name: &str) -> String {
    format!(
        "require('node:test')('TE-1 {name}', () => {{
  require('fs').appendFileSync(process.env.RAN_LOG, '{name}\\n');
  require('assert').notEqual(process.env.FAULT, '{name}');
}});"
    )
}

fn node_root_and_python_api() -> Dir {
    let python = "import os\ndef test_te_1_api():\n    open(os.environ['RAN_LOG'], 'a').write('api\\n')\n    assert os.environ.get('FAULT') != 'api'\n";
    let repo = repo(&[
        ("test/a.test.js", &node_test("root")),
        ("api/pyproject.toml", ""),
        ("api/tests/test_a.py", python),
    ]);
    repo.scripts(&[("test", "node --test")]);
    repo
}

#[test]
#[ignore = "needs node and pytest"]
fn each_suite_runs_once_whichever_fails() {
    let repo = node_root_and_python_api();
    for (fault, code) in [("none", 0), ("root", 1), ("api", 1)] {
        let (ran, log) = repo.logging(|| repo.run(repo.command(&["full"]).env("FAULT", fault)));
        ran.exits(code);
        assert_eq!(log, ["api", "root"]);
    }
}

#[test]
#[ignore = "needs node and pytest"]
fn a_criterion_is_ticked_only_if_its_tests_pass_in_every_suite() {
    let repo = node_root_and_python_api();
    repo.file("plan.md", "- [ ] TE-1: totals the cart\n")
        .commit();
    for (fault, mark) in [("api", "[ ]"), ("none", "[x]")] {
        let arguments = ["accept", "--plan", "plan.md", "--tick"];
        repo.run(repo.command(&arguments).env("FAULT", fault));
        assert!(repo.read("plan.md").contains(mark), "{fault}");
    }
}

#[test]
#[ignore = "needs node"]
fn checks_run_no_suite_twice_and_call_none_that_they_run_left_out() {
    let repo = repo(&[
        ("test/a.test.js", &node_test("unit")),
        ("contract/a.test.js", &node_test("contract")),
        ("e2e/a.test.js", &node_test("e2e")),
    ]);
    repo.scripts(&[
        ("test", "node --test test/a.test.js"),
        ("test:contract", "node --test contract/a.test.js"),
        ("test:e2e", "node --test e2e/a.test.js"),
    ]);
    let (ran, log) = repo.logging(|| repo.regress(&["full"]));
    ran.exits(0).prints(
        "Not run: shop — the suite of 1 JavaScript test file in e2e needs a browser or a running application (by hand: npm run test:e2e)",
    );
    assert_eq!(log, ["contract", "unit"]);
    let (ran, log) = repo.logging(|| repo.regress(&["full", "--checks", "--strict"]));
    ran.exits(0).prints("Not run: None");
    assert_eq!(log, ["contract", "e2e", "unit"]);
}
