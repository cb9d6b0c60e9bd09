//! Commands that say "test" and are not run: for want of test files, secrets or a tool.

use super::{PY_TEST, WORKFLOW, chooses, finds_nothing, plans, repo, workflow};

#[test]
fn a_scaffold_s_script_with_no_test_file_is_no_suite() {
    for script in [
        "jest",
        "vitest run src",
        "react-scripts test",
        "node --test",
    ] {
        let repo = repo(&[("src/cart.js", "/a/.test(name)")]);
        finds_nothing(repo.scripts(&[("test", script)])).says("has no test file to run");
        chooses(
            repo.file("src/checks.js", "it('adds', () => {})"),
            if script.starts_with("react") {
                "CI=true npm test"
            } else {
                "npm test"
            },
        );
    }
    let step = workflow("python manage.py test");
    let stub = "from django.test import TestCase\n";
    finds_nothing(&repo(&[
        ("manage.py", ""),
        ("cart/tests.py", stub),
        (WORKFLOW, &step),
    ]));
    finds_nothing(&repo(&[
        ("Makefile", "test:\n\tgo test ./...\n"),
        ("main.go", ""),
    ]));
}

#[test]
fn tests_that_ci_runs_only_with_secrets_are_named() {
    let with_jobs = |free: &str, secret: &str| {
        let jobs = format!(
            "on: push\njobs:\n  a: {{steps: [{{run: {free}}}]}}\n  b:\n    steps:\n    - run: {secret}\n      env:\n        KEY: ${{{{ secrets.KEY }}}}\n"
        );
        repo(&[
            ("pyproject.toml", ""),
            ("tests/unit/test_a.py", PY_TEST),
            ("tests/cloud/test_b.py", PY_TEST),
            (WORKFLOW, &jobs),
        ])
    };
    for (free, secret) in [
        ("pytest tests/unit", "pytest tests/cloud"),
        ("pytest -m 'not cloud'", "pytest -m cloud"),
    ] {
        let named = format!("needs secrets (by hand: {secret})");
        plans(&with_jobs(free, secret), &[free], &[&named]);
    }
    plans(
        &with_jobs("pytest tests/unit", "pytest --cov"),
        &["pytest --cov"],
        &[],
    );
}

#[test]
fn a_plain_command_stands_in_for_docker_nix_or_earthly() {
    for (file, text, named) in [
        (
            "Makefile",
            "test:\n\tdocker compose run --rm app pytest\n".to_owned(),
            "Docker (by hand: make test)",
        ),
        (
            WORKFLOW,
            workflow("docker run app pytest"),
            "Docker (by hand: docker run app pytest)",
        ),
        (
            WORKFLOW,
            workflow("nix develop -c pytest"),
            "Nix (by hand: nix develop -c pytest)",
        ),
        (
            "Earthfile",
            "test:\n    RUN pytest\n".to_owned(),
            "Earthly (by hand: earthly +test)",
        ),
    ] {
        let repo = repo(&[(file, &text)]);
        plans(&repo, &[], &[&format!("needs {named}")]);
        repo.regress(&["full"]).exits(3).prints_text(named);
        plans(
            repo.file("tests/test_a.py", PY_TEST),
            &["python3 -m pytest"],
            &[],
        );
    }
}

#[test]
fn tests_that_only_a_container_has_are_named_beside_the_others() {
    let tasks = "tasks.test = 'pytest'\ntasks.test-api = 'docker compose run --rm scenarios'";
    let repo = repo(&[("mise.toml", tasks), ("tests/test_a.py", PY_TEST)]);
    plans(
        &repo,
        &["mise run test"],
        &["needs Docker (by hand: mise run test-api)"],
    );
}
