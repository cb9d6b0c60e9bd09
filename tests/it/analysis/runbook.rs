//! The end of the analysis and of the Markdown: how to run what was not run.

use super::{PASSES, node_repo};
use crate::support::shop;

#[test]
fn a_check_and_a_suite_each_get_their_need_and_their_command() {
    let repo = shop();
    repo.scripts(&[("test", "node --test test/cart.test.js")])
        .node_tests("test/cart.test.js", PASSES)
        .file("web/package.json", r#"{"scripts": {"test": "playwright test"}}"#)
        .file("web/buy.spec.js", "import { test } from '@playwright/test';")
        .file(
            ".github/workflows/ci.yml",
            "on: push\njobs: {a: {steps: [{name: Audit, run: go vet, env: {KEY: '${{ secrets.KEY }}'}}]}}",
        );
    let ran = repo.regress(&["full", "--checks", "--markdown", "r.md"]);
    let text = "
Runbook
  1. shop — Audit
     Needs: the secrets that CI has
     Run: go vet
  2. shop — the suite of 1 JavaScript test file in web
     Needs: a browser or a running application
     Run: cd web && npm test
";
    assert!(ran.exits(0).stdout.ends_with(text), "{ran}");
    let markdown = "
## Runbook

- shop — Audit
  - Needs: the secrets that CI has
  - Run: `go vet`
- shop — the suite of 1 JavaScript test file in web
  - Needs: a browser or a running application
  - Run: `cd web && npm test`
";
    assert!(
        repo.read("r.md").ends_with(markdown),
        "{}",
        repo.read("r.md")
    );
}

#[test]
fn a_row_of_the_strategy_gets_its_own_command() {
    for (bullets, needs) in [
        (
            "- **Local run:** slow",
            "to be asked for, with --include slow",
        ),
        ("- **Env vars:** `PAY_URL`", "the variable PAY_URL"),
        (
            "- **Services:** `db` — `false`\n- **How to start:** `make up`",
            "the service db. How to start: `make up`",
        ),
    ] {
        let repo = shop();
        repo.file("api/suite.sh", "").strategy_rows(
            &[[".", "shop", "sh suite.sh", "api"]],
            &format!("## Run Prerequisites\n\n### .\n\n{bullets}"),
        );
        repo.regress(&["full", "--analyze"])
            .exits(3)
            .prints(&format!("     Needs: {needs}"))
            .prints("     Run: cd api && sh suite.sh");
    }
}

#[test]
fn an_unmapped_token_points_to_the_full_suite_and_a_whole_call_has_no_runbook() {
    let repo = node_repo(PASSES);
    repo.strategy_rows(&[[".", "shop", "node --test", "."]], "");
    repo.regress(&["shop:UC-1", "--analyze"])
        .prints("     Run: regress full:shop");
    repo.regress(&["full:shop", "--analyze"])
        .exits(0)
        .never_says("Runbook");
}
