//! `--format json`, and the exit codes that go with each outcome.

use serde_json::{Value, json};

use crate::support::projects::workspace_of;
use crate::support::{Dir, sandbox, shop};

#[track_caller]
fn result(dir: &Dir, args: &[&str], code: i32, outcome: &str) -> Value {
    let json = dir
        .regress(&[args, &["--format", "json"]].concat())
        .exits(code)
        .json();
    assert_eq!(
        (&json["outcome"], &json["exit_code"]),
        (&json!(outcome), &json!(code))
    );
    json
}

#[test]
fn the_document_holds_the_whole_report() {
    let root = workspace_of(&[("shop", "echo oh; echo no; exit 7"), ("site", "")]);
    let mut json = result(
        &root,
        &["full:shop", "full:site", "full:ghost"],
        1,
        "GATE_FAILED",
    );
    assert!(json["runs"][0]["duration_ms"].take().is_u64());
    assert!(json["runs"][0]["suites"][0]["duration_ms"].take().is_u64());
    assert_eq!(json["repos"].take()[0]["repo"], "shop");
    let issues = json["issues"].take();
    let kinds = issues.as_array().unwrap().iter().map(|it| &it["kind"]);
    let expected = ["failure", "not-run", "unmapped", "results-unavailable"];
    assert_eq!(Vec::from_iter(kinds), expected);
    assert_eq!(
        json,
        json!({
            "schema_version": 1, "outcome": "GATE_FAILED", "exit_code": 1, "stop": null,
            "runs": [{
                "repo": "shop", "mode": "full", "kind": "test", "command": "echo oh; echo no; exit 7",
                "cwd": "[WORK]/shop", "source": "regress.toml", "result": "fail", "exit_code": 7,
                "signal": null, "timed_out": false, "duration_ms": null, "output_tail": "oh\nno",
                "widened_to": null, "services": [], "reason": null, "passed_over": [],
                "suites": [{
                    "command": "echo oh; echo no; exit 7", "cwd": "[WORK]/shop", "source": "regress.toml",
                    "result": "fail", "exit_code": 7, "duration_ms": null, "metrics": null,
                }],
                "metrics": null, "partial": false, "failures": [], "fully_explained": null, "unexplained_reason": null,
            }],
            "not_run": [{"repo": "site", "location": null, "reason": "no full-suite command found"}],
            "unmapped": [{"token": "full:ghost", "reason": "repo not found"}],
            "notes": [], "warnings": [], "rejected_arguments": [],
            "status": "failed", "issue_counts": {"critical": 3, "warning": 1, "info": 0}, "issues": null,
            "regressions": {"count": 0, "details": []}, "repos": null,
        })
    );
}

#[test]
fn each_outcome_has_its_exit_code() {
    let shop = shop();
    shop.suite("true").file("file", "");
    result(&shop, &["full"], 0, "PASSED");
    result(&shop, &["full:ghost"], 3, "GATE_NO_RESULT");
    result(&shop, &["full:ghost", "--dry-run"], 3, "PLANNED");
    assert!(result(&shop, &["full", "--dry-run"], 0, "PLANNED")["runs"][0]["result"].is_null());
    result(&shop, &["full", "--log-dir", "file/logs"], 2, "PASSED");
    result(
        &shop,
        &["full", "--log-dir", "file/logs", "--command", "false"],
        1,
        "GATE_FAILED",
    );
}

#[test]
fn a_stop_has_a_kind_and_a_message() {
    let broken = shop();
    broken.file("regress.toml", "command = ");
    for (dir, args, kind, start) in [
        (
            sandbox(),
            &["full"][..],
            "no-project",
            "Could not identify the project root.",
        ),
        (
            shop(),
            &[],
            "mode-choice",
            "Run the full suite or a specific scope?",
        ),
        (
            shop(),
            &["full"],
            "no-command",
            "Could not find a full-suite test command",
        ),
        (
            broken,
            &["full", "--dry-run"],
            "invalid-input",
            "[WORK]/shop/regress.toml:1: ",
        ),
    ] {
        let json = result(&dir, args, 2, "STOPPED");
        assert_eq!(json["stop"]["kind"], kind);
        assert!(
            json["stop"]["message"].as_str().unwrap().starts_with(start),
            "{json}"
        );
        assert_eq!(json["runs"], json!([]));
    }
}

#[test]
fn a_run_without_an_exit_code_says_why() {
    let root = workspace_of(&[("a", "kill -KILL $$"), ("b", "sleep 600"), ("c", "")]);
    root.file("b/regress.toml", "command = 'sleep 600'\ntimeout = '100ms'");
    let json = result(&root, &["full"], 1, "GATE_FAILED");
    let runs = json["runs"].as_array().unwrap();
    assert!(
        runs.iter()
            .all(|run| run["result"] == "fail" && run["exit_code"].is_null())
    );
    assert_eq!(runs[0]["signal"], 9);
    assert_eq!(runs[1]["timed_out"], true);
    assert!(runs[2]["command"].is_null() && runs[2]["reason"].is_string());
    assert_eq!(json["warnings"].as_array().unwrap().len(), 1);
}

#[test]
fn values_are_exact_yet_no_command_to_a_ci_system() {
    let ran = shop().regress(&["##[error]\n\"", "--format", "json"]);
    assert_eq!(
        ran.never_says("##[").json()["rejected_arguments"],
        json!(["##[error]\n\""])
    );
}
