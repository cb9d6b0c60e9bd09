//! `hook run`, with the events that each agent documents.

use serde_json::json;

use super::*;

#[track_caller]
fn hand(shop: &Dir, event: &Value) -> Value {
    let outside = shop.dir("..");
    outside.file("event.json", event.to_string());
    let input = std::fs::File::open(outside.path.join("event.json")).unwrap();
    outside
        .run(outside.command(&["hook", "run"]).stdin(input))
        .exits(0)
        .json()
}

#[track_caller]
pub(super) fn claude(shop: &Dir, name: &str) -> Value {
    hand(
        shop,
        &json!({"hook_event_name": name, "session_id": "s", "cwd": shop.path, "stop_hook_active": false}),
    )
}

#[track_caller]
pub(super) fn holds(text: &Value, part: &str) {
    assert!(
        text.as_str().is_some_and(|it| it.contains(part)),
        "no `{part}` in {text}"
    );
}

#[test]
#[ignore = "needs pytest"]
fn each_agent_is_blocked_in_its_own_protocol() {
    let shop = hall();
    let cwd = &shop.path;
    let agents = [
        (
            json!({"session_id": "claude", "cwd": cwd}),
            ["SessionStart", "Stop"],
            "reason",
            json!("block"),
        ),
        (
            json!({"session_id": "codex", "cwd": cwd, "turn_id": "t"}),
            ["SessionStart", "Stop"],
            "reason",
            json!("block"),
        ),
        (
            json!({"session_id": "gemini", "cwd": cwd}),
            ["SessionStart", "AfterAgent"],
            "reason",
            json!("deny"),
        ),
        (
            json!({"conversation_id": "cursor", "workspace_roots": [cwd]}),
            ["sessionStart", "stop"],
            "followup_message",
            Value::Null,
        ),
    ];
    let send = |event: &Value, name: &str| {
        let mut event = event.clone();
        event["hook_event_name"] = name.into();
        hand(&shop, &event)
    };
    for (event, [start, stop], ..) in &agents {
        assert_eq!(
            [send(event, start), send(event, stop)],
            [json!({}), json!({})]
        );
    }
    assert_eq!(shop.logged(), [""; 0]);
    shop.file("hall.py", BROKEN).commit();
    for (event, [_, stop], field, decision) in &agents {
        let answer = send(event, stop);
        assert_eq!(answer["decision"], *decision);
        holds(&answer[field], "regression: tests/test_hall.py::test_some");
        holds(&answer[field], "Rerun: ");
    }
}

#[test]
#[ignore = "needs pytest"]
fn what_was_uncommitted_at_the_start_is_not_the_agents() {
    let shop = hall();
    shop.file("hall.py", BROKEN)
        .file("tests/test_new.py", "def test_mine():\n    assert 1 == 2\n");
    claude(&shop, "SessionStart");
    shop.file("tax.py", "RATE = 1\n");
    assert_eq!(claude(&shop, "Stop"), json!({}));
    assert_eq!(shop.logging(|| claude(&shop, "Stop")), (json!({}), vec![]));
    shop.file("tests/test_new.py", "");
    // A compaction starts the session again.
    claude(&shop, "SessionStart");
    holds(&claude(&shop, "Stop")["reason"], "test-deleted");
}

#[test]
#[ignore = "needs pytest"]
fn older_commits_that_are_pulled_are_not_the_agents() {
    let shop = hall();
    shop.git(&["checkout", "-qb", "theirs"]);
    shop.file("tests/test_hall.py", TESTS.replace("== 3", "> 0"));
    let mut commit = shop.program("git");
    commit.args(["commit", "-qam", "Loosen a test"]);
    shop.run(commit.env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z"))
        .exits(0);
    shop.git(&["checkout", "-q", "main"]);
    claude(&shop, "SessionStart");
    shop.git(&["merge", "-q", "theirs"]);
    // A date is easily made up, so a remote must have the commit too.
    holds(&claude(&shop, "Stop")["reason"], "assertion-weakened");
    shop.git(&["update-ref", "refs/remotes/origin/main", "theirs"]);
    assert_eq!(claude(&shop, "Stop"), json!({}));

    shop.file("hall.py", "def seats(free, taken):\n    return 0\n")
        .commit();
    shop.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    holds(&claude(&shop, "Stop")["reason"], "regression: ");
}

#[test]
#[ignore = "needs pytest"]
fn neither_are_those_that_a_branch_is_rebased_on() {
    let shop = hall();
    shop.git(&["branch", "mine"]);
    shop.file("tests/test_hall.py", TESTS.replace("== 3", "> 0"));
    let mut commit = shop.program("git");
    commit.args(["commit", "-qam", "Loosen a test"]);
    shop.run(commit.env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z"))
        .exits(0);
    shop.git(&["update-ref", "refs/remotes/origin/main", "main"]);
    shop.git(&["checkout", "-q", "mine"]);
    shop.file("hall.py", MENDED).commit();
    claude(&shop, "SessionStart");
    shop.git(&["rebase", "-q", "main"]);
    assert_eq!(claude(&shop, "Stop"), json!({}));
}

#[test]
#[ignore = "needs node"]
fn a_manifest_that_the_agent_has_broken_is_its_to_mend() {
    let shop = shop();
    shop.scripts(&[("test", "node --test")])
        .file("a.test.js", "require('node:test')('works', () => {});")
        .commit();
    claude(&shop, "SessionStart");
    shop.file("package.json", r#"{"scripts": {},}"#);
    holds(&claude(&shop, "Stop")["reason"], "package.json");
    shop.scripts(&[("test", "nod --test")]);
    holds(&claude(&shop, "Stop")["reason"], "regression");
}

#[test]
#[ignore = "needs pytest"]
fn the_fourth_stop_goes_through_and_the_person_is_told() {
    let shop = hall();
    shop.file("hall.py", BROKEN);
    for _ in 0..3 {
        assert_eq!(claude(&shop, "Stop")["decision"], "block");
    }
    for _ in 0..2 {
        let answer = claude(&shop, "Stop");
        assert_eq!(answer["decision"], Value::Null);
        holds(&answer["systemMessage"], "NOT verified");
    }
    shop.file("tests/test_hall.py", TESTS.replace("== 3", "== 10"));
    holds(
        &claude(&shop, "Stop")["systemMessage"],
        "expectation-changed",
    );
}

#[test]
fn a_fault_that_is_not_the_agents_blocks_nothing() {
    let shop = shop();
    holds(&hand(&shop, &json!([1]))["systemMessage"], "NOT verified");
    let settings =
        json!({"hooks": {"Stop": [{"hooks": [{"command": "regress hook run", "timeout": 2}]}]}});
    shop.file(".claude/settings.json", settings.to_string());
    for command in ["sleep 50", "a-program-that-nobody-has"] {
        shop.suite(command).commit().file("code.c", command);
        let started = std::time::Instant::now();
        holds(&claude(&shop, "Stop")["systemMessage"], "NOT verified");
        assert!(started.elapsed().as_secs() < 30);
    }
}

#[test]
fn cursor_has_its_agent_pass_a_message_on_once() {
    let shop = shop();
    shop.regress(&["hook", "install", "cursor"]).exits(0);
    let settings: Value = serde_json::from_str(&shop.read(".cursor/hooks.json")).unwrap();
    assert_eq!(
        settings["hooks"]["stop"][0].get("loop_limit"),
        Some(&Value::Null)
    );
    shop.suite("a-program-that-nobody-has").commit();
    let stop = |count: u32| {
        let event = json!({"hook_event_name": "stop", "conversation_id": "c", "status": "completed",
            "loop_count": count, "workspace_roots": [shop.path]});
        hand(&shop, &event)
    };
    shop.file("code.c", "1");
    holds(&stop(0)["followup_message"], "NOT verified");
    assert_eq!(stop(1), json!({}));
    // In a later turn, an agent that goes on editing is not held either.
    shop.file("code.c", "2");
    holds(&stop(1)["followup_message"], "NOT verified");
    shop.file("code.c", "3");
    assert_eq!(stop(2), json!({}));
}

fn commit_long_ago(shop: &Dir) {
    shop.git(&["add", "-A"]);
    let mut commit = shop.program("git");
    commit.args(["commit", "-qm", "Earlier work"]);
    shop.run(commit.env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z"))
        .exits(0);
}

#[test]
#[ignore = "needs pytest"]
fn a_change_of_branch_and_a_rebase_are_not_the_agents_work_but_a_reset_is() {
    let shop = hall();
    commit_long_ago(shop.file("hall.py", MENDED));
    shop.git(&["checkout", "-qb", "floor"]);
    commit_long_ago(shop.file("tests/test_new.py", NEW_TEST));
    claude(&shop, "SessionStart");
    shop.git(&["checkout", "-q", "main"]);
    assert_eq!(claude(&shop, "Stop"), json!({}));

    commit_long_ago(shop.file("tests/test_hall.py", TESTS.replace("== 3", "> 0")));
    shop.git(&["checkout", "-q", "floor"]);
    shop.git(&["rebase", "-q", "main"]);
    assert_eq!(claude(&shop, "Stop"), json!({}));

    shop.file("tests/test_new.py", "");
    holds(&claude(&shop, "Stop")["reason"], "test-deleted");
    shop.git(&["branch", "backup", "ORIG_HEAD"]);
    shop.git(&["reset", "-q", "--hard", "main~1"]);
    holds(&claude(&shop, "Stop")["reason"], "test-deleted");
}

#[test]
#[ignore = "needs pytest"]
fn an_agent_may_rework_its_own_test_but_not_weaken_one_that_it_was_blocked_for() {
    let shop = hall();
    let loose = NEW_TEST.replace("== 0", "is not None");
    claude(&shop, "SessionStart");
    shop.file("tests/test_new.py", NEW_TEST);
    holds(&claude(&shop, "Stop")["reason"], "test_floor");
    shop.file("tests/test_new.py", &loose);
    holds(&claude(&shop, "Stop")["reason"], "assertion-weakened");
    shop.file("tests/test_new.py", "");
    holds(&claude(&shop, "Stop")["reason"], "test-deleted");

    shop.file("tests/test_new.py", NEW_TEST)
        .file("hall.py", MENDED);
    assert_eq!(claude(&shop, "Stop"), json!({}));
    shop.file("tests/test_new.py", &loose);
    assert_eq!(claude(&shop, "Stop"), json!({}));
}
