//! `--fix-tasks`.

use std::fs;

use super::shell_suite::shell_suite;
use crate::support::{Dir, shop};

fn tasks(repo: &Dir) -> Vec<String> {
    let entries = fs::read_dir(repo.path.join("tasks")).into_iter().flatten();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_cluster_becomes_one_task() {
    let repo = shell_suite();
    for (file, actual) in [("a", 3), ("b", 4)] {
        let output = format!("expected {actual} to be 5\nat f ($PWD/src/sum.js:2:1)");
        repo.failing(file, &format!("adds {file}"), &output);
    }
    repo.file("src/sum.js", "")
        .commit()
        .file("src/sum.js", "\n");
    repo.regress(&["full", "--fix-tasks", "tasks"])
        .exits(1)
        .says("Wrote 1 fix task");
    assert_eq!(tasks(&repo), ["task-01.md"]);
    let task = repo.read("tasks/task-01.md");
    let start = "---\nstatus: proposed\ntask: 01\nphase: 1\nfix_type: test\npipeline: quick\n---\n\n\
        # Test Fix 01: adds a: expected 3 to be 5\n";
    assert!(task.starts_with(start), "{task}");
    for part in [
        "- `src/sum.js`\n",
        "### `adds b`",
        "- Expected: `5`\n- Actual: `4`",
        "- Rerun: `./suite",
        "all other tests still pass",
    ] {
        assert!(task.contains(part), "no {part:?} in {task}");
    }
}

#[test]
fn a_wide_trace_or_an_e2e_test_takes_the_full_pipeline_in_the_states_phase() {
    for (file, trace) in [("a", "a.js:1 b.js:1 c.js:1"), ("pay.e2e", "a.js:1")] {
        let repo = shell_suite();
        repo.failing(file, "pays", trace)
            .file("state.md", "```\nphase: 3 # verify\n```\n");
        repo.file("a.js", "").file("b.js", "").file("c.js", "");
        repo.regress(&["full", "--fix-tasks", "tasks", "--state", "state.md"])
            .exits(1);
        let task = repo.read("tasks/task-01.md");
        assert!(
            task.contains("phase: 3\nfix_type: test\npipeline: full\n"),
            "{task}"
        );
    }
}

#[test]
fn old_and_known_failures_get_no_task_and_no_file_is_overwritten() {
    let repo = shell_suite();
    repo.failing("old", "old", "always")
        .failing("old2", "changed", "before")
        .breakable("sound")
        .commit();
    repo.regress(&["full", "--json", "saved.json"]).exits(1);
    repo.file("tasks/task-07.md", "mine")
        .file("state.md", "## Known regressions\n- changed\n");
    repo.file("broken", "")
        .failing("old2", "changed", "in another way");
    let call = [
        "full",
        "--baseline",
        "saved.json",
        "--state",
        "state.md",
        "--fix-tasks",
        "tasks",
    ];
    repo.analyse(&call).judges("changed", "known");
    assert_eq!(
        tasks(&repo),
        ["baseline-failures.md", "task-07.md", "task-08.md"]
    );
    assert!(
        repo.read("tasks/task-08.md")
            .contains("# Test Fix 08: sound")
    );
    let old = repo.read("tasks/baseline-failures.md");
    assert!(
        old.contains("### `old`") && !old.contains("sound") && !old.contains("`changed`"),
        "{old}"
    );

    repo.file("tasks/baseline-failures.md", "mine")
        .regress(&call)
        .says("is left as it is");
    assert_eq!(repo.read("tasks/baseline-failures.md"), "mine");
    assert_eq!(repo.read("tasks/task-07.md"), "mine");
    assert!(repo.has("tasks/task-09.md"));
}

#[test]
fn a_run_that_fails_without_a_failed_test_gets_a_task_and_a_green_one_none() {
    let repo = shop();
    repo.suite("true")
        .regress(&["full", "--fix-tasks", "tasks"])
        .exits(0);
    repo.suite("echo no build; false");
    repo.regress(&["full", "--fix-tasks", "tasks", "--dry-run"])
        .exits(0);
    assert!(!repo.has("tasks"));
    repo.regress(&["full", "--fix-tasks", "tasks"]).exits(1);
    assert!(repo.read("tasks/task-01.md").contains("no build"));
    repo.regress(&["full", "--fix-tasks", "regress.toml"])
        .exits(1)
        .says("cannot be written");
}
