//! Files that `regress merge` does not take for the shards of one call.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::*;
use crate::support::inputs::saved_every_way;

/// Two shards, of which the second failed.
fn two() -> (Dir, Dir) {
    let root = workspace_of(&[("a", "true"), ("b", "false")]);
    let results = shards(&root, &["full"], 2).results;
    (root, results)
}

#[track_caller]
fn stops(results: &Dir, cause: &str) {
    let ran = merge(results, 2, &[]);
    ran.exits(2)
        .says("2.json")
        .says(cause)
        .never_says("ate result:");
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_missing_or_repeated_shard() {
    let (root, results) = two();
    let ran = results.regress(&["merge", "1.json", "--format", "json"]);
    assert_eq!(
        ran.exits(2).says("A shard is missing: 2/2").json()["outcome"],
        "STOPPED"
    );
    results
        .regress(&["merge"])
        .exits(2)
        .says("nothing to merge");
    results
        .regress(&["merge", "1.json", "2.json", "1.json"])
        .exits(2)
        .says("repeats shard 1/2");
    shard(&root, &["full"], "2/3");
    stops(&results, "is shard 2/3, but 1.json is shard 1/2");
    results.file("2.json", results.read("1.json"));
    stops(&results, "repeats shard 1/2, which 1.json holds");
}

#[test]
fn a_result_that_is_no_finished_shard() {
    let (root, results) = two();
    for (args, cause) in [
        (&["full"][..], "is not the result of a shard"),
        (&["full", "--shard", "2/2", "--dry-run"], "is of a dry run"),
        (&["--shard", "2/2"], "stopped before its report"),
    ] {
        results.file(
            "2.json",
            root.regress(&[args, &["--format", "json"]].concat()).stdout,
        );
        stops(&results, cause);
    }
}

#[test]
fn an_interrupted_shard_never_merges_to_a_pass() {
    let root = workspace_of(&[("a", "true"), ("b", "./linger started")]);
    let (slow, results) = (root.dir("b"), results_of(&root));
    slow.with_process_tools();
    shard(&root, &["full"], "1/2").exits(0);
    let running = root.spawn(&["full", "--shard", "2/2", "--json", "../results/2.json"]);
    slow.await_file("started");
    running.signal(Signal::SIGTERM);
    running.wait().exits(143);
    stops(&results, "was interrupted");

    shard(&root, &["full", "--deadline", "300ms"], "2/2").exits(1);
    merge(&results, 2, &[])
        .exits(1)
        .prints("Overall gate result: FAIL");
}

#[test]
fn a_file_that_is_cut_off_foreign_oversized_or_no_file() {
    let (_root, results) = two();
    let whole = results.read("2.json");
    let deep = "[".repeat(100_000);
    for text in [
        "",
        &whole[..whole.len() / 2],
        &whole[..whole.len() - 3],
        "<testsuites/>",
        "{}",
        "[]",
        &deep,
    ] {
        results.file("2.json", text);
        stops(
            &results,
            "Give the file that `regress --shard I/N --json FILE` wrote.",
        );
    }
    let path = results.path.join("2.json");
    std::fs::File::create(&path)
        .unwrap()
        .set_len((1 << 30) + 1)
        .unwrap();
    stops(&results, "1024 MiB");
    std::fs::remove_file(&path).unwrap();
    stops(&results, "does not exist");
    stops(results.fifo("2.json"), "not a regular file");
}

#[test]
fn a_result_reads_alike_however_it_was_saved() {
    let (_root, results) = two();
    let expected = merge(&results, 2, &[]).stdout;
    let saved = saved_every_way(&results.read("2.json")).into_iter();
    // Those are no JSON.
    for (how, bytes) in saved.filter(|(how, _)| *how != "non-breaking spaces") {
        assert_eq!(
            merge(results.file("2.json", bytes), 2, &[]).stdout,
            expected,
            "{how}"
        );
    }
}

#[test]
fn a_result_that_was_changed() {
    let (_root, results) = two();
    let original: Value = serde_json::from_str(&results.read("2.json")).unwrap();
    let contradiction = "has a verdict that contradicts its runs";
    for (edits, cause) in [
        (
            json!({"/outcome": "PASSED", "/exit_code": 0}),
            contradiction,
        ),
        (
            json!({"/outcome": "PASSED", "/runs/0/result": "pass", "/runs/0/exit_code": 0}),
            contradiction,
        ),
        (
            json!({"/outcome": "GATE_NO_RESULT", "/runs": []}),
            contradiction,
        ),
        (
            json!({"/shard/version": "0.0.0"}),
            "was written by regress 0.0.0",
        ),
        (json!({"/shard/index": 3}), "no usable record"),
        (json!({"/shard/record": null}), "no usable record"),
        (json!({"/shard/record/blocks": []}), "no usable record"),
    ] {
        let mut result = original.clone();
        for (pointer, value) in edits.as_object().unwrap() {
            *result.pointer_mut(pointer).unwrap() = value.clone();
        }
        stops(results.file("2.json", result.to_string()), cause);
    }
    let renumbered = results
        .read("1.json")
        .replace(r#""index": 1"#, r#""index": 2"#);
    merge(results.file("2.json", renumbered), 2, &[])
        .exits(2)
        .says("do not add up");
}

#[test]
fn a_stop_replaces_the_files_of_an_earlier_merge_but_never_a_shards() {
    let (_root, results) = two();
    results.file("all.json", r#"{"outcome": "PASSED"}"#);
    results
        .regress(&["merge", "1.json", "--json", "all.json"])
        .exits(2);
    assert!(results.read("all.json").contains("STOPPED"));

    let first = results.read("1.json");
    results
        .regress(&["merge", "--json", "1.json", "2.json"])
        .exits(2)
        .says("would be overwritten");
    results
        .regress(&["merge", "--json", "1.json", "2.json", "--stirct"])
        .exits(2);
    assert_eq!(results.read("1.json"), first);
}

#[test]
fn options_that_need_a_checkout_are_refused() {
    let (_root, results) = two();
    for option in [
        "--base=main",
        "--retry=1",
        "--shard=1/2",
        "--dry-run",
        "--require-env=A",
    ] {
        merge(&results, 2, &[option])
            .exits(2)
            .says(option.split('=').next().unwrap());
    }
}
