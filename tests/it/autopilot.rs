//! `--autopilot` and its log.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::projects::{LOG_FOLDER, workspace_of};
use crate::support::{Dir, sandbox, shop};

const LOG: &str = "make-it-work/run-regression-autopilot-log.jsonl";

/// The log's lines, each without its rationale.
fn decisions(dir: &Dir) -> Vec<Value> {
    let decision = |line| {
        let mut decision: Value = serde_json::from_str(line).unwrap();
        let rationale = decision
            .as_object_mut()
            .unwrap()
            .remove("rationale")
            .unwrap();
        assert!(rationale.as_str().unwrap().ends_with('.'));
        decision
    };
    dir.read(LOG).lines().map(decision).collect()
}

fn checkpoint(phase: &str, site: &str) -> Value {
    json!({"phase": phase, "site": site, "kind": "checkpoint", "chosen": null})
}

fn mode_choice() -> Value {
    json!({
        "phase": "Phase 0",
        "site": "mode-choice",
        "kind": "askUserQuestion",
        "question": "Run the full suite or a specific scope?",
        "options": ["Full suite (Recommended)", "Scoped to specific domain(s)/use-case(s)"],
        "multiSelect": false,
        "chosen": "Full suite (Recommended)",
    })
}

#[test]
fn a_call_without_decisions_empties_the_log_in_the_current_folder() {
    let shop = shop();
    shop.suite("true");
    let sub = shop.dir("src");
    sub.file(LOG, "earlier\n");
    let ran = sub.regress(&["full", "--autopilot"]);
    ran.exits(0)
        .says("0 decisions")
        .says(&format!("[WORK]/shop/src/{LOG}"));
    assert_eq!(sub.read(LOG), "");
    assert!(!shop.has("make-it-work"));
}

#[test]
fn without_autopilot_nothing_is_written() {
    let shop = shop();
    shop.suite("true").commit().regress(&["full"]).exits(0);
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
}

#[test]
fn no_usable_argument_means_the_full_suite() {
    let shop = shop();
    shop.suite(LOG_FOLDER);
    for (args, code) in [(&["--autopilot"][..], 0), (&["UC-08", "--autopilot"], 4)] {
        shop.regress(args)
            .exits(code)
            .prints("Gate result: PASS")
            .says("mode-choice");
        assert_eq!(decisions(&shop), [mode_choice()]);
    }
    assert_eq!(shop.logged().len(), 2);
}

#[test]
fn unrelated_clones_stop_before_the_mode_is_chosen() {
    let root = sandbox();
    root.repo("a");
    root.repo("b");
    root.regress(&["--autopilot"]).exits(2);
    assert_eq!(decisions(&root), [checkpoint("Phase 0", "repo-ambiguity")]);
}

#[test]
fn a_missing_command_stops_a_single_repo_even_on_a_terminal() {
    let shop = shop();
    shop.on_terminal(&["--autopilot"]).finish().exits(2);
    assert_eq!(
        decisions(&shop),
        [mode_choice(), checkpoint("Phase 1", "no-command")]
    );
}

#[test]
fn a_missing_command_in_a_workspace_is_no_decision() {
    let root = workspace_of(&[("a", ""), ("b", "true")]);
    root.regress(&["full", "--autopilot"]).exits(1);
    assert_eq!(root.read(LOG), "");
}

#[test]
fn the_log_is_there_even_without_a_project() {
    let dir = sandbox();
    dir.regress(&["full", "--autopilot"])
        .exits(2)
        .says("Could not identify the project root.");
    assert_eq!(dir.read(LOG), "");
}

#[test]
fn a_linked_log_is_replaced_and_its_target_kept() {
    let shop = shop();
    shop.suite("true")
        .file("precious", "kept")
        .dir("make-it-work");
    symlink("../precious", shop.path.join(LOG)).unwrap();
    shop.regress(&["--autopilot"]).exits(0);
    assert_eq!(shop.read("precious"), "kept");
    assert_eq!(decisions(&shop), [mode_choice()]);
}

#[test]
fn a_log_that_cannot_be_written_is_a_warning() {
    let (linked, blocked) = (shop(), shop());
    let elsewhere = linked.dir("elsewhere");
    symlink("elsewhere", linked.path.join("make-it-work")).unwrap();
    blocked.file("make-it-work", "a file");
    for shop in [linked, blocked] {
        let ran = shop.suite("true").regress(&["--autopilot", "-q"]);
        ran.exits(0)
            .says("warning: Could not write the autopilot log");
    }
    assert_eq!(elsewhere.path.read_dir().unwrap().count(), 0);
}
