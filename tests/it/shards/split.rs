//! Which shard runs what.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::support::sandbox;

#[test]
fn whole_runs_are_dealt_out_and_a_shard_prints_the_token_shape() {
    let shards = shards(&passing(&["a", "b", "c"]), &["full"], 2);
    assert_eq!(shards.logged, [vec!["a", "c"], vec!["b"]]);
    let expected = format!(
        "Workspace: 1 runs\nMode: Scoped + full\n\nRepo: b\nMode: Full suite\nSuite(s) run: {LOG_FOLDER}\nGate result: PASS\n\n\
         Not run: None\nUnmapped scope (not run): None\nOverall gate result: PASS\n"
    );
    assert!(shards.ran[1].exits(0).stdout.starts_with(&expected));
}

#[test]
fn an_empty_shard_exits_3_and_the_merge_accepts_it() {
    let shop = shop();
    shop.suite(LOG_FOLDER);
    let shards = shards(&shop, &["full"], 3);
    shards.stay_whole(&["shop"], "cannot be followed to a known runner");
    (shards.ran[2].exits(3).says("Shard 3/3 has nothing to run")).never_says("ate result:");
    shards.merge(&[]).exits(0).prints("Gate result: PASS");
}

#[test]
fn a_bad_value_is_a_usage_error() {
    let root = passing(&["a", "b"]);
    for value in [
        "0/3",
        "4/3",
        "1/0",
        "abc",
        "1",
        "1/2/3",
        "-1/2",
        "/",
        "",
        "1/99999999999",
    ] {
        let ran = root.regress(&["full", &format!("--shard={value}"), "--format", "json"]);
        assert_eq!(
            ran.exits(2).says("expected I/N").json()["stop"]["kind"],
            "usage"
        );
    }
    assert!(root.logged().is_empty());
}

#[test]
fn accept_and_loop_refuse_it() {
    let shop = shop();
    shop.suite(LOG_FOLDER)
        .file("plan.md", "- [ ] TE-1: works\n");
    for errand in [["accept", "--plan", "plan.md"], ["loop", "--fix", "true"]] {
        let shard = ["--shard", "1/2"];
        for args in [
            [&errand[..], &shard].concat(),
            [&shard[..], &errand].concat(),
        ] {
            shop.regress(&args).exits(2).says("--shard");
        }
    }
    assert!(shop.logged().is_empty());
}

/// Edits the result of the whole call, so that no test depends on real time.
fn baseline(dir: &Dir, edit: impl Fn(&mut Value)) -> String {
    let mut json = dir.analyse(&["full"]).json;
    json["runs"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(edit);
    let results = results_of(dir);
    results.file("baseline.json", json.to_string());
    results.path.join("baseline.json").display().to_string()
}

#[test]
fn a_baseline_balances_whole_runs() {
    let root = passing(&["a", "b", "c", "d"]);
    let baseline = baseline(&root, |run| {
        // Version 0.1.0 printed these only with an analysis.
        for field in ["metrics", "partial", "failures"] {
            run.as_object_mut().unwrap().remove(field).unwrap();
        }
        run["duration_ms"] = json!(if run["repo"] == "c" { 9000 } else { 1000 });
    });
    let shards = shards(&root, &["full", "--baseline", &baseline], 2);
    assert_eq!(shards.logged, [vec!["c"], vec!["a", "b", "d"]]);
    shards.merge(&["--baseline", &baseline]).exits(0);
}

#[test]
#[ignore = "needs node"]
fn a_baseline_balances_files_and_a_new_file_still_runs() {
    let shop = node_shop(&["a", "b", "c", "d"]);
    let baseline = baseline(&shop, |run| {
        run["duration_ms"] = json!(0);
        for test in run["tests"].as_array_mut().unwrap() {
            test["duration_ms"] = json!(if test["name"] == "c" { 9000 } else { 100 });
        }
    });
    node_test(&shop, "new", "");
    let shards = shards(&shop, &["full", "--strict", "--baseline", &baseline], 2);
    assert_eq!(shards.logged, [vec!["c"], vec!["a", "b", "d", "new"]]);
    for ran in &shards.ran {
        ran.exits(0).never_says("tests-removed");
    }
    shards.merge(&["--baseline", &baseline]).exits(0);
}

#[test]
#[ignore = "needs node"]
fn files_are_split_only_where_runs_are_fewer_than_shards() {
    let root = workspace_of(&[("one", "node --test"), ("two", LOG_FOLDER)]);
    for name in ["a", "b"] {
        node_test(&root.dir("one"), name, "");
    }
    assert_eq!(
        shards(&root, &["full"], 2).logged,
        [vec!["a", "b"], vec!["two"]]
    );
    let shards = shards(&root, &["full"], 3);
    assert_eq!(shards.logged, [["two"], ["a"], ["b"]]);
    shards.ran[1]
        .prints("Mode: Scoped")
        .prints("Suite(s) run: node --test test/a.test.js");
}

#[test]
fn a_dry_run_asks_no_runner_and_says_what_would_be_split() {
    let root = workspace_of(&[("one", "npm test"), ("two", LOG_FOLDER)]);
    root.dir("one")
        .scripts(&[("pretest", LOG_FOLDER), ("test", "jest")]);
    let plan = |shard| root.regress(&["full", "--dry-run", "--shard", shard]);
    (plan("1/3").exits(0).says("`npm test` would be split")).prints("Repo: two");
    plan("2/3").prints("Repo: one").never_says("Repo: two");
    assert!(root.logged().is_empty());
}

#[test]
fn checks_are_dealt_out_and_end_to_end_tests_stay_with_the_build() {
    let check = |kind| format!("[[check]]\nkind = '{kind}'\ncommand = 'echo {kind} >> $RAN_LOG'\n");
    let checks = ["lint", "build", "e2e"].map(check).concat();
    let shop = shop();
    shop.file(
        "regress.toml",
        format!("command = 'echo test >> $RAN_LOG'\n{checks}"),
    );
    let shards = shards(&shop, &["full", "--checks"], 3);
    assert_eq!(
        shards.logged,
        [vec!["build", "e2e"], vec!["lint"], vec!["test"]]
    );
    assert_eq!(
        shards.merge(&[]).exits(0).stdout,
        shop.regress(&["full", "--checks"]).stdout
    );
}

#[test]
#[ignore = "needs node"]
fn a_scoped_run_is_split_by_its_files() {
    let shop = node_shop(&["a", "b", "c", "other"]);
    let mut product = shop.product(&[[".", "shop", "node --test", "."]], "");
    for name in ["a", "b", "c"] {
        product.maps(&format!("test/{name}.test.js"), &["UC-08"]);
    }
    product.stamp();
    let tokens = ["shop:UC-08", "shop:UC-99"];
    let shards = shards(&shop, &tokens, 2);
    assert_eq!(shards.all_logged(), ["a", "b", "c"]);
    assert!(!shards.logged.iter().any(Vec::is_empty));
    shards.ran[1].prints("Mode: Scoped");
    let merged = shards.merge(&[]);
    merged.exits(4).prints("Gate result: PASS");
    assert_eq!(merged.stdout, shop.regress(&tokens).stdout);
}

#[test]
#[ignore = "needs node"]
fn changed_is_split_like_any_plan() {
    let shop = node_shop(&["a", "b"]);
    shop.file("data.txt", "old")
        .commit()
        .file("data.txt", "new");
    let shards = shards(&shop, &["--changed"], 2);
    shards.share(&["a", "b"]);
    assert_eq!(
        shards.merge(&[]).stdout,
        shop.regress(&["--changed"]).stdout
    );
}

#[test]
#[ignore = "needs node"]
fn each_shard_starts_the_services_of_its_part() {
    let shop = node_shop(&[]);
    for name in ["a", "b"] {
        node_test(
            &shop,
            name,
            "await fetch(`http://127.0.0.1:${process.env.PORT}`);",
        );
    }
    let server = "require('http').createServer((_, reply) => reply.end()).listen(process.env.PORT, '127.0.0.1');";
    shop.file("server.js", server).file(
        "regress.toml",
        "command = 'node --test'\nservices = ['web']\n[[service]]\nname = 'web'\nstart = 'node server.js'\nport_env = 'PORT'\n",
    );
    let merged = shards(&shop, &["full"], 2)
        .share(&["a", "b"])
        .merge(&["--format", "json"]);
    assert_eq!(merged.json()["runs"][0]["services"], json!(["web"]));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, max_shrink_iters: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// A repo with no files has a suite that cannot be split.
    #[test]
    #[ignore = "needs node"]
    fn the_shards_together_run_everything_exactly_once(files in prop::collection::vec(0..5_usize, 1..4), count in 1..6_usize) {
        let (root, mut expected) = (sandbox(), Vec::new());
        let names: Vec<String> = (0..files.len()).map(|at| format!("repo{at}")).collect();
        root.file("regress.toml", format!("[workspace]\nrepos = {names:?}\n"));
        for (name, &files) in names.iter().zip(&files) {
            let repo = root.repo(name);
            repo.suite(if files == 0 { LOG_FOLDER } else { "node --test" });
            let tests: Vec<String> = (0..files).map(|file| format!("{name}-{file}")).collect();
            tests.iter().for_each(|test| node_test(&repo, test, ""));
            expected.extend(tests.into_iter().chain((files == 0).then(|| name.clone())));
        }
        let shards = shards(&root, &["full"], count);
        prop_assert_eq!(shards.all_logged(), expected);
        let (merged, whole) = (shards.merge(&[]), root.regress(&["full"]));
        prop_assert_eq!(&merged.exits(0).stdout, &whole.stdout);
    }
}

#[test]
#[ignore = "needs node"]
fn a_scoped_part_that_executes_nothing_leaves_its_token_unmapped_as_in_the_whole() {
    let shop = node_shop(&["a"]);
    shop.file("test/b.test.js", "require('node:test').skip('later');");
    let mut product = shop.product(&[[".", "shop", "node --test", "."]], "");
    product.maps("test/a.test.js", &["UC-08"]);
    product.maps("test/b.test.js", &["UC-08"]);
    product.stamp();
    let shards = shards(&shop, &["shop:UC-08"], 2);
    shards.ran[1].exits(3);
    assert_eq!(
        shards.merge(&[]).exits(4).stdout,
        shop.regress(&["shop:UC-08"]).stdout
    );
}
