//! Each verdict, with real history and real runners.

use super::projects::Runner;
use super::{BREAKS_SOUND, HARMLESS, node_check, with_old_failure};
use crate::support::{Dir, sandbox, shop};

fn times(repo: &Dir, name: &str) -> usize {
    repo.logged().iter().filter(|line| *line == name).count()
}

/// One file holds every kind of failure; the change also moves its lines.
fn tells_the_verdicts_apart(runner: Runner) {
    let repo = shop();
    runner.manifest(&repo);
    runner.source(&repo, "broken flaky idle", 0);
    runner.tests(&repo, "mixed", &["old", "broken", "flaky"], 0);
    runner.tests(&repo, "apart", &["idle"], 0);
    repo.branch_off();
    runner.source(&repo, "flaky idle", 3);
    runner.tests(&repo, "mixed", &["fresh", "old", "broken", "flaky"], 2);
    let analysed = repo.triage(&[]);
    analysed
        .judges("old", "pre-existing")
        .judges("broken", "regression")
        .judges("fresh", "new-test")
        .judges("flaky", "flaky");
    analysed.ran.exits(1).prints("Gate result: FAIL");
    assert_eq!(analysed.failure("broken")["relation"], "related");
    // The suite, the retry, the confirmation, and ten runs at the base in search of the flaky failure.
    // `idle` runs only with the whole command.
    assert_eq!((times(&repo, "old"), times(&repo, "idle")), (13, 2));

    runner.source(&repo, "fresh broken flaky idle", 3);
    let excused = repo.commit().triage(&[]);
    excused
        .judges("old", "pre-existing")
        .ran
        .exits(0)
        .prints("Gate result: FAIL");
    assert_eq!(excused.json["outcome"], "GATE_FAILED");

    // Against HEAD only a note has changed, and with no base the caller's word is all there is.
    let name = excused.failure("old")["test_name"].as_str().unwrap();
    repo.file("NOTES.md", "").file(
        "../state.md",
        format!("```\nbase: none\n```\n\n## Known regressions\n\n- `{name}`\n"),
    );
    let known = repo.analyse(&["full", "--state", "../state.md"]);
    assert_eq!(
        known.judges("old", "known").failure("old")["relation"],
        "unrelated"
    );
    let lost = repo.analyse(&["full", "--base", "gone", "--retry", "0"]);
    assert_eq!(
        lost.judges("old", "unknown").failure("old")["relation"],
        "uncertain"
    );
}

#[test]
#[ignore = "needs npm"]
fn node() {
    tells_the_verdicts_apart(Runner::Node);
}

#[test]
#[ignore = "needs jest"]
fn jest() {
    tells_the_verdicts_apart(Runner::Jest);
}

#[test]
#[ignore = "needs pytest"]
fn pytest() {
    tells_the_verdicts_apart(Runner::Pytest);
}

#[test]
#[ignore = "needs go"]
fn go() {
    tells_the_verdicts_apart(Runner::Go);
}

#[test]
#[ignore = "needs cargo"]
fn cargo() {
    tells_the_verdicts_apart(Runner::Cargo);
}

#[test]
#[ignore = "needs npm, jest, pytest, go and cargo"]
fn scoped_runs_across_a_workspace_are_judged_each_at_its_own_base() {
    let root = sandbox();
    let runners = [
        ("shop", Runner::Node),
        ("web", Runner::Jest),
        ("qa", Runner::Pytest),
        ("pay", Runner::Go),
        ("core", Runner::Cargo),
    ];
    root.file(
        "AGENTS.md",
        runners.map(|(name, _)| format!("- `{name}`\n")).concat(),
    );
    let repos = runners.map(|(name, _)| root.repo(name));
    let folders = runners.map(|(name, _)| {
        if name == "shop" {
            ".".to_owned()
        } else {
            format!("../{name}")
        }
    });
    let rows: Vec<[&str; 4]> = runners
        .iter()
        .zip(&folders)
        .map(|((name, runner), folder)| [folder, *name, runner.command(), folder])
        .collect();
    let mut product = repos[0].product(&rows, "");
    for (((_, runner), repo), folder) in runners.iter().zip(&repos).zip(&folders) {
        runner.manifest(repo);
        runner.source(repo, "broken", 0);
        runner.tests(repo, "apart", &["idle"], 0);
        let path = format!(
            "{folder}/{}",
            runner.tests(repo, "mixed", &["old", "broken"], 0)
        );
        product.maps(path.trim_start_matches("./"), &["UC-08"]);
    }
    product.stamp();
    for ((_, runner), repo) in runners.iter().zip(&repos) {
        runner.source(repo.branch_off(), "", 0);
    }
    let analysed = root.analyse(&["shop:UC-08", "--base", "main"]);
    assert_eq!(analysed.json["runs"].as_array().unwrap().len(), 5);
    for run in analysed.json["runs"].as_array().unwrap() {
        let verdict_of = |name| {
            run["failures"]
                .as_array()
                .unwrap()
                .iter()
                .find(|failure| failure["test_name"].as_str().unwrap().ends_with(name))
                .map(|failure| &failure["verdict"])
        };
        assert_eq!(
            [verdict_of("old"), verdict_of("broken")],
            [Some(&"pre-existing".into()), Some(&"regression".into())],
            "{run:#}"
        );
    }
    assert_eq!(times(&root, "idle"), 0);
}

#[test]
#[ignore = "needs node"]
fn a_green_run_starts_no_second_suite_and_only_an_excuse_takes_the_whole_base() {
    let repo = with_old_failure("node --test");
    repo.file("rules.js", format!("{HARMLESS}exports.old = true;"))
        .triage(&[])
        .ran
        .exits(0);
    assert_eq!(repo.logged().len(), 3);
    for (retries, runs_of_old) in [("0", 3), ("1", 4), ("3", 6)] {
        let repo = with_old_failure("node --test");
        repo.file("rules.js", HARMLESS)
            .triage(&["--retry", retries])
            .judges("old", "pre-existing");
        assert_eq!(
            (times(&repo, "old"), times(&repo, "sound")),
            (runs_of_old, 2)
        );
    }
    let repo = with_old_failure("node --test");
    repo.file("rules.js", BREAKS_SOUND).triage(&[]).ran.exits(1);
    assert_eq!((times(&repo, "sound"), times(&repo, "other")), (3, 1));
}

#[test]
#[ignore = "needs node"]
fn without_fail_on_no_verdict_changes_the_exit_code() {
    let repo = with_old_failure("node --test");
    repo.file("rules.js", HARMLESS)
        .analyse(&["full", "--base", "main"])
        .judges("old", "pre-existing")
        .ran
        .exits(1);
    assert!(repo.analyse(&["full"]).failure("old")["verdict"].is_null());
    repo.analyse(&["full", "--retry", "1"])
        .judges("old", "unknown");
}

#[test]
#[ignore = "needs node"]
fn a_test_in_a_new_file_is_new_and_one_that_was_skipped_is_unknown() {
    let repo = with_old_failure("node --test");
    repo.file("test/fresh.test.js", node_check("fresh"))
        .triage(&[])
        .judges("fresh", "new-test")
        .ran
        .exits(1);
    repo.file(
        "test/fresh.test.js",
        "require('node:test').skip('fresh', () => {});",
    )
    .commit()
    .git(&["branch", "-f", "main"]);
    repo.file("test/fresh.test.js", node_check("fresh"))
        .triage(&[])
        .judges("fresh", "unknown")
        .ran
        .exits(1);
}

#[test]
#[ignore = "needs node"]
fn an_old_failure_with_a_new_cause_is_unknown() {
    let repo = with_old_failure("node --test");
    repo.file("rules.js", format!("{HARMLESS}Object.defineProperty(exports, 'old', {{ get() {{ throw new TypeError('new') }} }});"));
    repo.triage(&[]).judges("old", "unknown").ran.exits(1);
}

#[test]
#[ignore = "needs node"]
fn an_old_failure_whose_line_changed_in_a_submodule_is_unknown() {
    let rule =
        |check: &str| format!("module.exports = () => {{ if ({check}) throw new Error('no') }};\n");
    let root = crate::support::sandbox();
    root.repo("origin").file("index.js", rule("1 < 2")).commit();
    let repo = root.repo("shop");
    let allowed = ["-c", "protocol.file.allow=always"];
    repo.git(&[&allowed[..], &["submodule", "add", "../origin", "rules"]].concat());
    repo.suite("node --test")
        .file(
            "test/old.test.js",
            "require('node:test')('old', require('../rules'));",
        )
        .branch_off();
    repo.file("NOTES.md", "")
        .triage(&[])
        .judges("old", "pre-existing");
    repo.file("rules/index.js", rule("2 < 3"));
    repo.triage(&[]).judges("old", "unknown").ran.exits(1);
}

#[test]
#[ignore = "needs node"]
fn a_second_failing_test_of_the_same_name_is_not_excused() {
    let repo = with_old_failure("node --test");
    repo.file("test/old.test.js", "for (const key of ['old', 'sound']) require('node:test')('old', () => require('assert').ok(require('../rules')[key]));");
    repo.file("test/sound.test.js", "")
        .commit()
        .git(&["branch", "-f", "main"]);
    repo.file("rules.js", BREAKS_SOUND)
        .triage(&[])
        .judges("old", "unknown")
        .ran
        .exits(1);
}

#[test]
#[ignore = "needs mocha"]
fn a_test_that_now_fails_only_after_another_is_a_regression_and_not_flaky() {
    let repo = shop();
    repo.scripts(&[("test", "mocha")])
        .with_node_modules()
        .file(".gitignore", "node_modules")
        .file("cart.js", "exports.add = () => {};");
    repo.file("test/a.js", "it('adds', () => require('../cart').add());");
    repo.file(
        "test/b.js",
        "it('starts empty', () => require('assert').ok(!require('../cart').count));",
    )
    .branch_off();
    repo.file("cart.js", "exports.add = () => { exports.count = 1 };");
    repo.triage(&["--retry", "2"])
        .judges("starts empty", "regression")
        .ran
        .exits(1);
}

#[test]
#[ignore = "needs node"]
fn a_clean_checkout_of_the_base_itself_excuses_nothing() {
    let repo = with_old_failure("node --test");
    let analysed = repo.triage(&[]);
    analysed.judges("old", "unknown").ran.exits(1);
    assert!(
        analysed.failure("old")["verdict_evidence"]
            .as_str()
            .unwrap()
            .contains("the very tree")
    );
}

#[test]
#[ignore = "needs node"]
fn a_file_that_no_longer_loads_is_a_regression() {
    let repo = with_old_failure("node --test");
    repo.file("test/sound.test.js", "not javascript")
        .triage(&[])
        .judges("sound", "regression")
        .ran
        .exits(1);
}

#[test]
#[ignore = "needs go"]
fn a_package_that_now_panics_as_it_starts_is_a_regression() {
    let repo = shop();
    Runner::Go.manifest(&repo);
    Runner::Go.source(&repo, "", 0);
    Runner::Go.tests(&repo, "cart", &["old"], 0);
    repo.branch_off()
        .file("start.go", "package shop\nfunc init() { panic(1) }\n");
    repo.triage(&[]).judges("shop", "regression").ran.exits(1);
}

#[test]
fn a_suite_that_now_hangs_is_a_regression() {
    let repo = shop();
    repo.suite("./check")
        .script("check", "true")
        .branch_off()
        .script("check", "sleep 60");
    repo.triage(&["--timeout", "3s"])
        .judges("./check", "regression")
        .ran
        .exits(1);
}

#[test]
fn without_per_test_results_whole_runs_are_compared() {
    for (at_base, verdict) in [("true", "regression"), ("false", "unknown")] {
        let repo = shop();
        repo.suite("./check")
            .script("check", at_base)
            .branch_off()
            .script("check", "exit 3");
        repo.triage(&[]).judges("./check", verdict).ran.exits(1);
    }
}

#[test]
#[ignore = "needs node"]
fn a_saved_result_gives_the_same_verdicts_with_no_base_run() {
    let repo = with_old_failure("node --test");
    repo.regress(&["full", "--json", "../before.json"]).exits(1);
    let arguments = [
        "full",
        "--baseline",
        "../before.json",
        "--fail-on",
        "regression",
    ];
    repo.analyse(&arguments)
        .judges("old", "unknown")
        .ran
        .exits(1);
    repo.file("rules.js", HARMLESS)
        .analyse(&arguments)
        .judges("old", "pre-existing")
        .ran
        .exits(0);
    repo.file("rules.js", BREAKS_SOUND)
        .file("test/fresh.test.js", node_check("fresh"));
    repo.analyse(&arguments)
        .judges("old", "pre-existing")
        .judges("sound", "regression")
        .judges("fresh", "new-test")
        .ran
        .exits(1);
    assert_eq!(times(&repo, "old"), 4);
}

#[test]
#[ignore = "needs node"]
fn under_strict_a_green_run_is_held_against_the_whole_base_suite() {
    let repo = with_old_failure("node --test");
    repo.git(&["rm", "-q", "test/old.test.js"]);
    repo.triage(&[]).ran.exits(0);
    repo.triage(&["--strict"])
        .finds("tests-removed", "critical")
        .ran
        .exits(4);
    repo.analyse(&["full", "--base", "gone"]).ran.exits(0);
    repo.analyse(&["full", "--base", "gone", "--strict"])
        .finds("results-unavailable", "warning")
        .ran
        .exits(4);
}

#[test]
fn other_checks_neither_stop_nor_disturb_the_search_for_removed_tests() {
    let repo = super::shell_suite::shell_suite();
    let config = repo.read("regress.toml") + "[[check]]\nkind = 'lint'\ncommand = 'true'\n";
    repo.file("regress.toml", config)
        .breakable("adds")
        .breakable("rounds")
        .branch_off();
    repo.regress(&["full", "--checks", "--json", "../before.json"])
        .exits(0);
    let strict =
        |past: [&str; 2]| repo.analyse(&[&["full", "--checks", "--strict"][..], &past].concat());
    let pasts = [["--baseline", "../before.json"], ["--base", "main"]];
    repo.file("notes", "A change.\n");
    for past in pasts {
        strict(past)
            .does_not_find("results-unavailable")
            .ran
            .exits(0);
    }
    repo.git(&["rm", "-q", "tests/rounds.sh"]);
    for past in pasts {
        strict(past).finds("tests-removed", "critical").ran.exits(4);
    }
}

#[test]
fn a_change_that_git_cannot_list_is_not_taken_for_none() {
    let repo = super::shell_suite::shell_suite();
    repo.breakable("adds").breakable("rounds").branch_off();
    repo.git(&["rm", "-q", "tests/rounds.sh"]);
    repo.file(".git/index", "damaged");
    repo.analyse(&["full", "--strict", "--base", "main"])
        .finds("results-unavailable", "warning")
        .ran
        .exits(4);
    let analysed = repo.file("broken", "").triage(&[]);
    analysed
        .judges("adds", "unknown")
        .ran
        .never_says("the very tree");
}
