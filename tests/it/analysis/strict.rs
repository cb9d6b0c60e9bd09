//! `--strict`: exit 4 in place of 0.

use super::{FAILS, PASSES, node_repo};
use crate::support::shop;

#[test]
#[ignore = "needs node"]
fn only_a_green_gate_is_objected_to_and_it_stays_green() {
    node_repo(PASSES)
        .regress(&["full", "--strict"])
        .exits(0)
        .prints("Analysis");
    node_repo(FAILS).regress(&["full", "--strict"]).exits(1);
    let ran = shop()
        .suite("true")
        .regress(&["full", "--strict", "--format", "json", "-q"]);
    ran.exits(4).says("--strict");
    assert_eq!(
        (&ran.json()["outcome"], &ran.json()["exit_code"]),
        (&"PASSED".into(), &4.into())
    );
}

#[test]
fn results_that_cannot_be_read_are_objected_to() {
    shop()
        .suite("true")
        .regress(&["full", "--strict"])
        .exits(4)
        .prints("Gate result: PASS")
        .says("could not be read");
}

#[test]
#[ignore = "needs node"]
fn what_the_project_chose_to_leave_out_is_objected_to() {
    let repo = node_repo(PASSES);
    let root = repo.dir("..");
    root.repo("site")
        .strategy_rows(&[[".", "site", "none", "."]], "");
    root.repo("qa").strategy_rows(
        &[[".", "qa", "true", "."]],
        "## Run Prerequisites\n### .\n- **Local run:** slow",
    );
    root.regress(&["full:shop", "full:site", "--strict"])
        .exits(0);
    root.regress(&["full:shop", "full:qa"]).exits(0);
    root.regress(&["full:shop", "full:qa", "--strict", "--allow=not-run"])
        .exits(0);
    root.regress(&["full:shop", "full:qa", "--strict"])
        .exits(4)
        .says("not run");
    let nothing = root.regress(&["full:qa", "--strict", "--format", "json"]);
    assert!(nothing.exits(3).json()["status"].is_null());
}
