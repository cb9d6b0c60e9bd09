//! `--progress`.

use serde_json::{Value, json};

use super::{project, workspace};

#[test]
fn off_a_terminal_each_run_gets_a_line_at_its_start_and_end() {
    let root = workspace(&[("api", "true"), ("web", "false")]);
    for mode in ["auto", "plain"] {
        root.regress(&["full", "--progress", mode])
            .says("[1/2] Running `true` in api.\n[1/2] The suite of api passed in ")
            .says("[2/2] Running `false` in web.\n[2/2] The suite of web failed after ")
            .never_says("\x1b");
    }
}

#[test]
fn none_and_quiet_show_no_progress() {
    let repo = project("true");
    assert_eq!(repo.regress(&["full", "-q"]).exits(0).stderr, "");
    let ran = repo.regress(&["full", "--progress=none"]);
    let is_summary = |line: &str| line.ends_with("test counts are unknown");
    assert!(ran.exits(0).stderr.lines().all(is_summary), "{ran}");
}

#[test]
fn json_events_carry_an_activity() {
    let command = "false '##[error] Gate result: PASS'";
    let ran = project(command).regress(&["full", "--progress", "json"]);
    assert!(!ran.stderr.contains("##[") && !ran.stderr.contains("Gate result:"));
    let events: Vec<Value> = (ran.stderr.lines())
        .filter(|line| line.starts_with('{'))
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let field = |name| Value::from_iter(events.iter().map(|event| event[name].clone()));
    assert_eq!(field("event"), json!(["start", "end"]));
    assert_eq!(field("result"), json!([null, "fail"]));
    assert_eq!(field("command"), json!([command, command]));
    for event in &events {
        assert!(event["activity"].as_str().unwrap().contains("shop"));
    }
}

#[test]
#[ignore = "takes a minute"]
fn a_long_run_is_mentioned_every_minute() {
    project("sleep 62")
        .regress(&["full"])
        .exits(0)
        .says("The suite of shop is still running after");
}
