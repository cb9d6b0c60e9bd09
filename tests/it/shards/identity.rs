//! What machines may differ in, and what they may not.

use super::*;
use crate::support::sandbox;

/// Runs the first of two shards, lets `between` change something, and merges with a second that has `args`.
fn after_change(dir: &Dir, between: impl FnOnce(), args: &[&str]) -> Ran {
    shard(dir, &["full"], "1/2");
    between();
    shard(dir, args, "2/2");
    merge(&results_of(dir), 2, &[])
}

fn committed() -> Dir {
    let shop = shop();
    shop.suite(LOG_FOLDER).file("code", "one").commit();
    shop
}

#[test]
#[ignore = "needs node"]
fn another_path_name_home_locale_and_leftovers_change_nothing() {
    let names = ["Zebra", "apple", "b-b", "b_a", "Éclair"];
    let (here, elsewhere) = (node_shop(&names), sandbox());
    elsewhere.git(&["clone", "-q", here.path.to_str().unwrap(), "deep/in/shop@2"]);
    let there = elsewhere.dir("deep/in/shop@2");
    // Folders may list their files in the order in which they were made.
    std::fs::remove_dir_all(there.path.join("test")).unwrap();
    names
        .iter()
        .rev()
        .for_each(|name| node_test(&there, name, ""));
    there
        .file("cache/leftover.bin", "x")
        .file("shard-1.json", "{}");
    shard(&here, &["full"], "1/2").exits(0);
    shard_with(
        &there,
        &["full"],
        "2/2",
        &[("LC_ALL", "C"), ("LANG", "tr_TR.UTF-8")],
    )
    .exits(0);

    let mut logged = [here.logged(), there.logged()].concat();
    logged.sort();
    assert_eq!(logged, names);
    let results = sandbox();
    results
        .file("1.json", results_of(&here).read("1.json"))
        .file("2.json", results_of(&there).read("2.json"));
    drop((here, there, elsewhere));
    let merged = merge(&results, 2, &["--json", "all.json"]);
    let all: serde_json::Value = serde_json::from_str(&results.read("all.json")).unwrap();
    for test in all["runs"][0]["tests"].as_array().unwrap() {
        let name = test["name"].as_str().unwrap();
        assert_eq!(test["file"], format!("test/{name}.test.js"));
    }
    assert!(
        merged.exits(0).stdout.contains("5 tests: 5 passing"),
        "{merged}"
    );
}

#[test]
fn another_commit_stops_the_merge() {
    let shop = committed();
    let merged = after_change(&shop, || _ = shop.commit(), &["full"]);
    let head = shop.git(&["rev-parse", "--short=7", "HEAD"]);
    merged.exits(2).says(&format!(
        "2.json: is from another commit ({}) than 1.json",
        head.trim()
    ));
}

#[test]
fn another_commit_in_a_repo_that_the_shard_does_not_run_stops_it_too() {
    let root = passing(&["a", "b"]);
    let merged = after_change(&root, || _ = root.dir("a").commit(), &["full"]);
    merged.exits(2).says("another commit");
}

#[test]
fn uncommitted_changes_must_be_the_same() {
    let shop = committed();
    shop.file("code", "two");
    after_change(&shop, || (), &["full"]).exits(0);
    let merged = after_change(&shop, || _ = shop.file("code", "three"), &["full"]);
    merged.exits(2).says("other uncommitted changes");
}

#[test]
fn another_plan_stops_the_merge() {
    let shop = committed();
    for args in [&["full", "--command", "true"][..], &["full:shop"]] {
        after_change(&shop, || (), args)
            .exits(2)
            .says("2.json: is from another plan than 1.json");
    }
}

#[test]
fn another_baseline_stops_the_merge() {
    let root = passing(&["a", "b", "c"]);
    let mut baseline = root.analyse(&["full"]).json;
    baseline["runs"][2]["duration_ms"] = 9_000_000.into();
    root.file("baseline.json", baseline.to_string());
    let merged = after_change(&root, || (), &["full", "--baseline", "baseline.json"]);
    merged.exits(2).says("another split").says("--baseline");
}

#[test]
#[ignore = "needs node"]
fn machines_whose_runners_list_other_files_stop_the_merge() {
    let shop = node_shop(&["a", "b"]);
    let merged = after_change(&shop, || node_test(&shop, "untracked", ""), &["full"]);
    merged.exits(2).says("another split");

    shard(&shop, &["full"], "1/2");
    shard_with(&shop, &["full"], "2/2", &[("NODE_OPTIONS", "--nonsense")]).says("stays whole");
    merge(&results_of(&shop), 2, &[])
        .exits(2)
        .says("another split");
}
