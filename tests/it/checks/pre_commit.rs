//! pre-commit's hooks, run without it.

use super::{checks, lists, project, steps, workflow};

const CONFIG: &str = "exclude: ^app/migrations/
repos:
  - repo: https://example.com/hooks
    hooks:
      - {id: ruff, args: [--fix, --select=E]}
      - {id: ruff-format, files: ^tests/}
      - {id: trailing-whitespace}
      - {id: commit-words, stages: [commit-msg]}
  - repo: local
    hooks:
      - {id: style, entry: cargo fmt, language: system, pass_filenames: false}
      - {id: absent, entry: absent-lint, language: system}
";

fn with_hooks() -> crate::support::Dir {
    let shop = project();
    for file in [
        "app/cart.py",
        "app/migrations/first.py",
        "tests/unit/cart.py",
    ] {
        shop.file(file, "");
    }
    shop.file(".pre-commit-config.yaml", CONFIG).commit();
    shop
}

#[test]
fn known_linters_only_check_and_the_other_hooks_are_listed() {
    let shop = with_hooks();
    workflow(&shop, "  lint: {steps: [{uses: pre-commit/action@v3}]}");
    shop.file("failing", "ruff check");
    let ran = checks(&shop);
    lists(
        ran.exits(1),
        "lint (trailing-whitespace, absent) installs, publishes or rewrites files (by hand: pre-commit run --all-files)",
    );
    assert_eq!(
        shop.logged(),
        [
            "ruff format --check --force-exclude tests",
            "cargo fmt --check",
            "ruff check --no-fix --force-exclude --select=E app/cart.py tests",
            "cargo test"
        ]
    );
}

#[test]
fn a_step_may_name_its_hook() {
    let shop = with_hooks();
    steps(
        &shop,
        &["pre-commit install", "pre-commit run style --all-files"],
    );
    checks(&shop).exits(0).prints("Not run: None");
    assert_eq!(shop.logged(), ["cargo fmt --check", "cargo test"]);
}
