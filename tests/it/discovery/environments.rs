//! Python's tests run in the project's own environment.

use super::{PY_TEST, plans, repo};
use crate::support::Dir;

fn with_tests(files: &[(&str, &str)]) -> Dir {
    let repo = repo(files);
    repo.file("tests/test_a.py", PY_TEST);
    repo
}

#[test]
fn uv_is_asked_for_the_extra_or_group_that_has_pytest() {
    for (project, command) in [
        ("[dependency-groups]\ndev = ['pytest']", "uv run pytest"),
        (
            "[dependency-groups]\nqa = ['pytest>=8']",
            "uv run --group qa pytest",
        ),
        (
            "[dependency-groups]\nqa = ['pytest']\ndev = [{include-group = 'qa'}]",
            "uv run pytest",
        ),
        (
            "[project.optional-dependencies]\ndev = ['pytest']",
            "uv run --extra dev pytest",
        ),
    ] {
        let repo = with_tests(&[("pyproject.toml", project), ("uv.lock", "")]);
        plans(&repo, &[command], &[]);
    }
}

#[test]
fn a_recipe_that_takes_any_python_gets_the_project_s() {
    for (line, sign, command) in [
        ("pytest", "uv.lock", "uv run make test"),
        (
            "python3 -m pytest",
            ".venv/bin/python",
            "PATH=\"$PWD/.venv/bin:$PATH\" make test",
        ),
        ("uv run pytest", "uv.lock", "make test"),
        (".venv/bin/pytest", ".venv/bin/python", "make test"),
        ("pytest", "README.md", "make test"),
    ] {
        let makefile = format!("test:\n\t{line}\n");
        let repo = with_tests(&[("pyproject.toml", ""), ("Makefile", &makefile), (sign, "")]);
        plans(&repo, &[command], &[]);
    }
}

#[test]
fn a_recipe_that_enters_a_folder_gets_the_python_of_that_folder() {
    for (sign, command) in [
        ("api/uv.lock", "uv run --project api make test"),
        (
            "api/.venv/bin/python",
            "PATH=\"$PWD/api/.venv/bin:$PATH\" make test",
        ),
    ] {
        let repo = repo(&[
            ("Makefile", "test:\n\tcd api && python -m pytest\n"),
            ("api/pyproject.toml", ""),
            ("api/tests/test_a.py", PY_TEST),
            (sign, ""),
        ]);
        plans(&repo, &[command], &[]);
    }
}
