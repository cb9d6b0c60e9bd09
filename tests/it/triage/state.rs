//! `--state`.

use super::shell_suite::shell_suite;
use crate::support::{Dir, shop};

const LOG: &str = "make-it-work/run-regression-autopilot-log.jsonl";
const STATE: &str = "make-it-work/42/state.md";

fn state(repo: &Dir, keys: &str, known: &str) {
    let text = format!(
        "# State\n\n```yaml\n{keys}\n```\n\n## Known regressions\n\n{known}\n\n## Notes\n\n- adds\n"
    );
    repo.file(STATE, format!("\u{feff}{}", text.replace('\n', "\r\n")));
}

#[test]
fn base_and_plan_are_defaults_and_the_file_is_never_written() {
    let repo = shell_suite();
    repo.failing("a", "adds up", "no").branch_off().commit();
    repo.file("make-it-work/42/plan.md", "Mend adds up.")
        .file("other.md", "Nothing.");
    let commit = |name| repo.git(&["rev-parse", name]).trim().to_owned();
    for plan in ["make-it-work/42/plan.md", "\"plan.md\""] {
        state(
            &repo,
            &format!("base: main   # the target\nplan: {plan} # why"),
            "None",
        );
        let before = repo.read(STATE);
        let result = repo.analyse(&["full", "--state", STATE]);
        result.relates("adds", "related", "The plan");
        assert_eq!(result.json["repos"][0]["base"], commit("main"));
        assert_eq!(repo.read(STATE), before);
    }
    let result = repo.analyse(&[
        "full", "--state", STATE, "--base", "work", "--plan", "other.md",
    ]);
    result.relates("adds", "unrelated", "");
    assert_eq!(result.json["repos"][0]["base"], commit("work"));

    state(&repo, "base:  # not yet\nplan: none", "- None.");
    let result = repo.analyse(&["full", "--state", STATE]);
    assert!(result.failure("adds")["verdict"].is_null());
}

#[test]
fn autonomy_turns_autopilot_on_and_off_and_its_log_grows() {
    let repo = shop();
    repo.suite("true").file(LOG, "{\"site\":\"earlier\"}");
    state(&repo, "autonomy: autonomous", "None");
    for _ in 0..2 {
        repo.regress(&["--state", STATE])
            .exits(0)
            .says("Autopilot made 1 decision");
    }
    let log = repo.read(LOG);
    let site = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["site"].clone();
    assert_eq!(
        Vec::from_iter(log.lines().map(site)),
        ["earlier", "mode-choice", "mode-choice"]
    );

    state(&repo, "autonomy: guided", "None");
    repo.regress(&["--state", STATE, "--autopilot"])
        .exits(2)
        .never_says("Autopilot");
    state(&repo, "autonomy: bold", "None");
    repo.regress(&["--state", STATE])
        .exits(2)
        .says("`autonomy: bold` is ignored");
    assert_eq!(repo.read(LOG), log);
}

#[test]
fn an_item_names_a_test_only_by_its_whole_name_and_its_own_file() {
    let repo = shell_suite();
    repo.failing("a", "adds", "no")
        .file("tests/b.sh", "# adds (twice)\n")
        .commit();
    let naming = [
        "adds",
        "`adds`",
        "**adds**: since May",
        "\"adds\" — see the tracker",
        "adds - slow",
        "adds (tests/a.sh)",
        "adds in tests/a.sh",
        "`adds` in `a.sh`",
        "tests/a.sh: adds",
        "`tests/a.sh::adds`",
        "`./tests/a.sh:1` > `adds`",
    ];
    let not_naming = [
        "add",
        "adds up",
        "adds_up",
        "re-adds",
        "adds (twice)",
        "adds (twice) — slow",
        "`adds - slow`",
        "cart > adds",
        "adds > twice",
        "`adds` > `twice`",
        "adds[1]",
        "tests/b.sh: adds",
        "adds (other/a.sh)",
        "tests/a.sh",
        "other — like `adds`",
        "other\n  - adds",
    ];
    for (items, verdict) in [(&naming[..], "known"), (&not_naming[..], "unknown")] {
        for item in items {
            state(&repo, "phase: 2", &format!("- {item}"));
            let result = repo.analyse(&["full", "--state", STATE]);
            assert_eq!(result.failure("adds")["verdict"], verdict, "{item}");
        }
    }
}

#[test]
fn a_state_file_that_cannot_be_used_stops_the_call() {
    let repo = shop();
    repo.suite("echo ran >> \"$RAN_LOG\"");
    let stops = |cause| {
        repo.regress(&["full", "--state", STATE])
            .exits(2)
            .says(cause);
    };
    stops("state.md: the state file does not exist");
    repo.file(STATE, "Just prose.\n");
    stops("no fenced block");
    repo.file(STATE, "```\nbase: main\n");
    stops("never closed");
    state(&repo, "plan: lost.md", "None");
    stops("lost.md");
    assert!(repo.logged().is_empty());
}
