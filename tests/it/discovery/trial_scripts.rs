//! Scripts that are named as tests, and are there to try something by hand.

use super::{JS_TEST, PY_TEST, PYTEST, WORKFLOW, finds_nothing, plans, repo, workflow};

const PRINTS: &str =
    "def test_mail():\n    print(send())\n\nif __name__ == '__main__':\n    test_mail()\n";
const CALLS: &str = "def test_up():\n    assert requests.get('http://localhost:8000').ok\n";

#[test]
fn pytest_is_kept_from_them() {
    let repo = repo(&[("requirements.txt", ""), ("test_mail.py", PRINTS)]);
    let named = "is for trying things by hand";
    finds_nothing(&repo).says(named);
    repo.file("tests/test_a.py", PY_TEST);
    plans(&repo, &[&format!("{PYTEST} tests")], &[named]);
    repo.file("test_b.py", PY_TEST);
    plans(
        &repo,
        &[&format!("{PYTEST} --ignore=test_mail.py")],
        &[named],
    );
}

#[test]
fn a_test_that_calls_a_running_application_is_named() {
    let repo = repo(&[
        ("requirements.txt", ""),
        ("tests/test_a.py", PY_TEST),
        ("tests/test_live.py", CALLS),
    ]);
    let command = format!("{PYTEST} --ignore=tests/test_live.py");
    let named = format!("running application (by hand: {PYTEST} tests/test_live.py)");
    plans(&repo, &[&command], &[&named]);
    repo.file(
        "tests/test_live.py",
        format!("@responses.activate\n{CALLS}"),
    );
    plans(&repo, &[PYTEST], &[]);
}

#[test]
fn a_package_script_that_only_tries_something_is_named_unless_ci_runs_it() {
    for (code, reason) in [
        ("console.log(render())", "is for trying things by hand"),
        ("send(process.env.MAIL_API_KEY)", "needs services"),
        (
            "assert(fetch('http://localhost:3000'))",
            "needs a browser or a running",
        ),
    ] {
        let repo = repo(&[("a.test.js", JS_TEST), ("scripts/test-mail.js", code)]);
        repo.scripts(&[("test", "jest"), ("test:mail", "node scripts/test-mail.js")]);
        plans(&repo, &["npm test"], &[reason]);
    }
    let both = ["npm test", "npm run test:mail"];
    let repo = repo(&[
        ("a.test.js", JS_TEST),
        ("scripts/test-mail.js", "assert(render())"),
    ]);
    repo.scripts(&[("test", "jest"), ("test:mail", "node scripts/test-mail.js")]);
    plans(&repo, &both, &[]);
    repo.file("scripts/test-mail.js", "console.log(expected(t.name))")
        .file(WORKFLOW, workflow("npm run test:mail"));
    plans(&repo, &both, &[]);
}

#[test]
fn a_tool_that_only_says_test_does_not_repeat_a_suite() {
    let makefile = "test:\n\tpytest\nact-test:\n\tact -j test\n";
    let repo = repo(&[
        ("Makefile", makefile),
        ("tests/test_a.py", PY_TEST),
        ("package.json", "{}"),
        ("tests/e2e/a.spec.js", JS_TEST),
        (WORKFLOW, &workflow("docker run -v /tmp:/spec differ")),
    ]);
    plans(&repo, &["make test"], &["in tests/e2e needs a browser"]);
}

#[test]
fn a_package_s_test_script_is_named_if_it_cannot_fail_or_drives_a_browser() {
    for (folder, code, reason) in [
        (
            "bot",
            "console.log(settings)",
            "is for trying things by hand",
        ),
        (
            ".",
            "const driver = require('puppeteer')",
            "needs a browser",
        ),
    ] {
        let repo = repo(&[("go.mod", ""), ("a_test.go", "")]);
        repo.dir(folder)
            .scripts(&[("test", "node test.js")])
            .file("test.js", code);
        plans(&repo, &["go test ./..."], &[reason]);
    }
}

#[test]
fn a_script_that_fails_only_by_a_crash_is_not_run() {
    let script = "try {\n  console.log(search('tea'));\n} catch (error) {\n  console.error(error);\n  process.exit(1);\n}\n";
    let shop = repo(&[("scripts/test-search.js", script)]);
    shop.scripts(&[("test:search", "node scripts/test-search.js")]);
    plans(&shop, &[], &["is for trying things by hand"]);
}

#[test]
fn nodes_own_runner_is_kept_from_such_scripts() {
    let shop = repo(&[
        ("package.json", "{}"),
        ("scripts/test-mail.js", "console.log(await send());"),
        (
            "cart.test.js",
            "import test from 'node:test';\ntest('a', () => {});",
        ),
    ]);
    plans(&shop, &["node --test cart.test.js"], &[]);
    shop.file("scripts/test-tide.mjs", "assert.equal(tide(), 2);");
    plans(
        &shop,
        &["node --test cart.test.js scripts/test-tide.mjs"],
        &[],
    );
}

#[test]
fn a_script_with_assertions_beside_a_suite_is_named() {
    let shop = repo(&[
        ("a.test.js", JS_TEST),
        ("scripts/test-tide.mjs", "assert.equal(tide(), 2);"),
    ]);
    shop.scripts(&[("test", "jest")]);
    plans(&shop, &["npm test"], &["is for trying things by hand"]);
}
