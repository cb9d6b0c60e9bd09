//! `--fail-on regression` excuses a failed block only when nothing can hide behind its failures.

use super::{BREAKS_SOUND, HARMLESS, with_old_failure};
use crate::support::{Dir, sandbox};

const OLD: &str = "node --test test/old.test.js";
const SOUND: &str = "node --test test/sound.test.js";

/// [`with_old_failure`], with a `./lint` that fails once `sound` is broken, and `files` on `main` too.
fn chained(command: &str, files: &[(&str, &str)]) -> Dir {
    let repo = with_old_failure(command);
    repo.script("lint", "! grep -q 'sound = false' rules.js");
    for (path, content) in files {
        repo.file(path, content);
    }
    repo.commit().git(&["branch", "-f", "main"]);
    repo
}

#[test]
#[ignore = "needs npm and make"]
fn the_stages_that_an_old_failure_hides_are_run_too() {
    let scripts =
        |scripts: serde_json::Value| serde_json::json!({ "scripts": scripts }).to_string();
    for (command, file, content) in [
        (&*format!("{OLD} && {SOUND}"), "x", String::new()),
        (&format!("{OLD} && ./lint"), "x", String::new()),
        (
            "npm test",
            "package.json",
            scripts(serde_json::json!({"test": OLD, "posttest": "./lint"})),
        ),
        (
            "make test",
            "Makefile",
            format!(".PHONY: test\ntest: first\n\t{SOUND}\nfirst:\n\t{OLD}\n"),
        ),
    ] {
        let repo = chained(command, &[(file, &content)]);
        repo.file("rules.js", HARMLESS).triage(&[]).ran.exits(0);
        let analysed = repo.file("rules.js", BREAKS_SOUND).triage(&[]);
        analysed.judges("old", "pre-existing").ran.exits(1);
        if format!("{command}{content}").contains(SOUND) {
            analysed.judges("sound", "regression");
        }
    }
}

#[test]
#[ignore = "needs npm-run-all"]
fn a_step_that_failed_side_by_side_with_the_tests_is_found() {
    let scripts =
        serde_json::json!({"scripts": {"test": "run-p -c lint old", "lint": "./lint", "old": OLD}})
            .to_string();
    let repo = chained(
        "npm test",
        &[("package.json", &scripts), (".gitignore", "node_modules")],
    );
    repo.with_node_modules()
        .file("rules.js", BREAKS_SOUND)
        .triage(&[])
        .judges("old", "pre-existing")
        .ran
        .exits(1);
}

#[test]
#[ignore = "needs node"]
fn what_cannot_be_followed_may_hide_anything() {
    let script = format!("set -e\n{OLD}\n./lint\n");
    let program =
        format!("require('child_process').execSync('{OLD} && ./lint', {{ stdio: 'inherit' }})");
    for command in [
        "sh run-tests.sh",
        "node run.js",
        &format!("for n in 1; do {OLD} && ./lint || exit 1; done"),
    ] {
        let repo = chained(command, &[("run-tests.sh", &script), ("run.js", &program)]);
        repo.file("rules.js", BREAKS_SOUND)
            .triage(&[])
            .judges("old", "pre-existing")
            .ran
            .exits(1);
    }
    let repo = chained(
        "sh run-tests.sh",
        &[("run-tests.sh", &format!("set -e\n./lint\n{OLD}\n"))],
    );
    repo.file("rules.js", HARMLESS).triage(&[]).ran.exits(0);
}

#[test]
#[ignore = "needs node"]
fn a_crash_a_timeout_or_a_load_error_beside_an_old_failure_is_never_excused() {
    let repo = chained(&format!("{OLD} || kill -KILL $$"), &[]);
    repo.file("rules.js", HARMLESS).triage(&[]).ran.exits(1);
    let repo = chained(&format!("{OLD} || sleep 60"), &[]);
    repo.file("rules.js", HARMLESS)
        .triage(&["--timeout", "5s"])
        .ran
        .exits(1);
    let repo = chained("node --test", &[("test/broken.test.js", "not javascript")]);
    repo.file("rules.js", HARMLESS)
        .triage(&[])
        .judges("old", "pre-existing")
        .judges("broken", "unknown")
        .ran
        .exits(1);
}

#[test]
#[ignore = "needs node"]
fn every_failed_block_of_a_workspace_must_be_explained() {
    let repo = with_old_failure("node --test");
    let root = repo.file("rules.js", HARMLESS).dir("..");
    root.file("AGENTS.md", "- `shop`\n- `site`\n");
    let site = root.repo("site");
    site.suite("true").branch_off();
    root.triage(&[])
        .judges("old", "pre-existing")
        .ran
        .exits(0)
        .prints("Overall gate result: FAIL");
    site.suite("false");
    root.triage(&[]).ran.exits(1);
    site.suite("true");
    root.triage(&["--require-env", "DB_URL"]).ran.exits(4);
}

#[test]
fn a_failure_with_no_test_is_never_excused() {
    let repo = sandbox().repo("shop");
    repo.suite("./check")
        .script("check", r#"[ -e "$HOME/seen" ] || ! touch "$HOME/seen""#)
        .branch_off()
        .file("new", "");
    repo.triage(&[]).judges("./check", "flaky").ran.exits(1);
}

#[test]
fn a_report_that_cannot_be_read_may_hide_anything() {
    let repo = super::shell_suite::shell_suite();
    let second = r#"mkdir -p out; echo '<testsuite><testcase name="b"/>' > out/second.xml
[ -e crash ] || echo '</testsuite>' >> out/second.xml"#;
    repo.script("ava", &format!("{second}\n{}", repo.read("suite")))
        .file(
            "regress.toml",
            "command = './ava'\nreports = ['out/*.xml']\n",
        )
        .failing("old", "old", "broken")
        .branch_off();
    repo.file("notes", "").triage(&[]).ran.exits(0);
    let analysed = repo.file("crash", "").triage(&[]);
    analysed.judges("old", "pre-existing").ran.exits(1);
}
