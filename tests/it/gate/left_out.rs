//! What was asked for and did not run exits 4. What the project chose to leave out does not.

use crate::support::projects::workspace_of;
use crate::support::scoped::shell_shop;
use crate::support::{sandbox, shop};

#[test]
fn a_missing_member_exits_4() {
    let root = sandbox();
    root.repo("shop").suite("true");
    root.file("regress.toml", "[workspace]\nrepos = ['shop', 'billing']\n");
    let ran = root.regress(&["full"]);
    ran.exits(4)
        .prints("Not run: billing — repo not found")
        .says("The exit code is 4. Something that was asked for did not run (not-run).");
    assert!(ran.summary().ends_with("; not accepted"), "{ran}");
}

#[test]
fn a_missing_command_or_folder_exits_4() {
    let root = workspace_of(&[("shop", "true"), ("site", "")]);
    let tokens = ["full:shop", "full:site"];
    let ran = root.regress(&tokens);
    ran.exits(4)
        .prints("Not run: site — no full-suite command found");
    root.file("site/regress.toml", "command = 'true'\ndir = 'gone'\n");
    let ran = root.regress(&tokens);
    ran.exits(4)
        .prints("Not run: site — run directory unavailable");
}

#[test]
fn a_repo_without_tests_is_the_projects_choice() {
    let root = workspace_of(&[("shop", "true"), ("site", "")]);
    root.dir("site")
        .strategy_rows(&[[".", "site", "none", "."]], "");
    let ran = root.regress(&["full"]);
    ran.exits(0).prints("Not run: site — no tests in repo");
}

#[test]
fn a_mistyped_token_exits_4_beside_one_that_passes() {
    let mut shop = shell_shop();
    shop.shell_test("test/refund.sh", &["UC-08"]).stamp();
    shop.regress(&["shop:UC-08"]).exits(0);
    for (token, reason) in [
        ("shop:UC-99", "unrecognized"),
        ("shpo:UC-08", "repo not found"),
    ] {
        shop.regress(&["shop:UC-08", token])
            .exits(4)
            .prints("Overall gate result: PASS")
            .prints(&format!("Unmapped scope (not run): {token} — {reason}"));
    }
}

#[test]
fn autopilot_does_not_pass_off_the_full_suite_for_a_word_it_did_not_understand() {
    let repo = shop();
    repo.suite("true").regress(&["--autopilot"]).exits(0);
    let ran = repo.regress(&["qa:uc08", "--autopilot"]);
    ran.exits(4).prints("Not run: qa:uc08 — unrecognized");
}
