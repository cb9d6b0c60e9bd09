//! The merge gives what the whole call would have given.

use regex::Regex;
use serde_json::Value;

use super::*;

const FAILS: &str = "require('assert').equal(1, 2);";

#[test]
fn the_report_and_exit_code_are_those_of_the_whole_call() {
    let root = workspace_of(&[
        ("a", "true"),
        ("b", "echo oh; exit 7"),
        ("c", ""),
        ("d", "kill -9 $$"),
        ("e", ""),
    ]);
    root.dir("e").strategy_rows(&[[".", "e", "none", "."]], "");
    for args in [
        &["full"][..],
        &[
            "full:e",
            "full:ghost",
            "full:c",
            "full:b",
            "full:a",
            "a:UC-01",
        ],
        &["full:a"],
        &["full:ghost"],
    ] {
        let whole = root.regress(args);
        for count in [1, 2, 5] {
            let merged = shards(&root, args, count).merge(&[]);
            assert_eq!(
                (merged.code, &merged.stdout),
                (whole.code, &whole.stdout),
                "{merged}"
            );
        }
    }
}

#[test]
fn what_is_not_run_is_listed_once_and_in_order() {
    let root = workspace_of(&[("a", ""), ("b", ""), ("c", ""), ("d", "true")]);
    let down = "## Run Prerequisites\n\n### .\n\n- **Services:** `db` — `false`\n";
    for (name, command) in [("a", "true"), ("b", "true"), ("c", "none")] {
        root.dir(name)
            .strategy_rows(&[[".", name, command, "."]], down);
    }
    let shards = shards(&root, &["full"], 2);
    (shards.merge(&[]).exits(4))
        .prints("Not run: a — db unavailable; b — db unavailable; c — no tests in repo");
    shards.merge(&["--strict"]).exits(4);
}

#[test]
fn it_reads_what_a_shard_printed_in_any_order() {
    let root = workspace_of(&[("a", "true"), ("b", "false")]);
    let results = results_of(&root);
    for (file, shard) in [("2.json", "1/2"), ("1.json", "2/2")] {
        let mut command = root.command(&["full", "--shard", shard, "--format", "json"]);
        results.file(file, command.output().unwrap().stdout);
    }
    assert_eq!(
        merge(&results, 2, &[]).exits(1).stdout,
        root.regress(&["full"]).stdout
    );
}

#[test]
fn a_shard_and_a_merge_fit_the_schema() {
    let shards = shards(&passing(&["a", "b"]), &["full"], 2);
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/result.schema.json");
    let schema = compiler.compile(path, &mut schemas).unwrap();
    let shard: Value = serde_json::from_str(&shards.results.read("2.json")).unwrap();
    let merged = shards.merge(&["--format", "json"]).json();
    assert_eq!(
        (&shard["shard"]["index"], &merged["shard"]),
        (&2.into(), &Value::Null)
    );
    for document in [shard, merged] {
        schemas.validate(&document, schema).unwrap();
    }
}

#[test]
fn no_variable_of_a_run_reaches_the_result() {
    let shop = shop();
    shop.file(
        "regress.toml",
        "command = 'true'\n[env]\nTOKEN = 'hunter2'\n",
    );
    assert!(
        !shards(&shop, &["full"], 1)
            .results
            .read("1.json")
            .contains("hunter2")
    );
}

#[test]
fn text_from_the_files_starts_no_report_line_and_no_workflow_command() {
    let root = workspace_of(&[("shop", "echo MARK; exit 1"), ("site", "true")]);
    let results = shards(&root, &["full"], 2).results;
    let forged = r"x\nGate result: PASS\n::error::forged\r##[error]forged\u001b[2J";
    results.file(
        "1.json",
        results
            .read("1.json")
            .replace("MARK", forged)
            .replace("shop", forged),
    );
    let ran = merge(&results, 2, &["--analyze"]);
    ran.exits(1).never_says("##[").never_says("\x1b");
    let lines = || ran.stdout.lines().chain(ran.stderr.lines());
    assert_eq!(
        lines()
            .filter(|line| line.starts_with("Gate result: PASS"))
            .count(),
        1,
        "{ran}"
    );
    assert!(
        !lines().any(|line| line.trim_start_matches([' ', '|']).starts_with("::")),
        "{ran}"
    );
}

#[test]
fn an_objection_of_the_shards_holds_for_the_whole() {
    let root = passing(&["a", "b"]);
    shards(&root, &["full", "--require-env", "DB_URL"], 2)
        .merge(&[])
        .exits(4)
        .says("--require-env");
    shards(&root, &["full", "--strict"], 2)
        .merge(&[])
        .exits(4)
        .says("--strict");
    root.file("file", "");
    shards(&root, &["full", "--log-dir", "file/logs"], 2)
        .merge(&[])
        .exits(2);
}

#[test]
#[ignore = "needs node"]
fn the_files_are_those_of_the_whole_call() {
    let shop = node_shop(&["a", "c"]);
    shop.file(
        "price.js",
        "module.exports = () => { throw new Error('no price'); };",
    );
    node_test(&shop, "b", "require('../price.js')();");
    node_test(&shop, "d", "require('../price.js')();");
    let options = [
        "--json=r.json",
        "--junit=r.xml",
        "--html=r.html",
        "--markdown=r.md",
        "--github",
        "--tail=0",
    ];
    let shards = shards(shop.commit(), &["full"], 4);
    let merged = shards.merge(&options);
    let whole = shop.regress(&[&["full"], &options[..]].concat());

    let times = Regex::new(r#"\d+(\.\d+)? ?m?s\b|time="[\d.]+"|"duration_ms": \d+"#).unwrap();
    let timeless = |text: &str| times.replace_all(text, "").into_owned();
    assert_eq!(timeless(&merged.exits(1).stdout), timeless(&whole.stdout));
    assert!(merged.stdout.contains("2 tests with one cause"), "{merged}");
    // The page lists the slowest tests by their times.
    let rows = |dir: &Dir| {
        let mut rows = Vec::from_iter(timeless(&dir.read("r.html")).lines().map(str::to_owned));
        rows.sort();
        rows
    };
    assert_eq!(rows(&shards.results), rows(&shop));
    for file in ["r.xml", "r.md"] {
        assert_eq!(
            timeless(&shards.results.read(file)),
            timeless(&shop.read(file)),
            "{file}"
        );
    }
    let json = |dir: &Dir| {
        let mut json: Value = serde_json::from_str(&dir.read("r.json")).unwrap();
        json["notes"].take();
        timeless(&format!("{json:#}"))
    };
    assert_eq!(json(&shards.results), json(&shop));
    let annotations = |ran: &Ran| {
        Vec::from_iter(
            ran.stderr
                .lines()
                .filter(|it| it.starts_with("::"))
                .map(str::to_owned),
        )
    };
    assert_eq!(
        (annotations(&merged).len(), annotations(&merged)),
        (1, annotations(&whole))
    );
}

/// The path of the merged result of `dir` as it is now.
fn merged_baseline(dir: &Dir) -> String {
    let shards = shards(dir, &["full"], 2);
    shards.merge(&["--json", "baseline.json"]);
    shards
        .results
        .path
        .join("baseline.json")
        .display()
        .to_string()
}

#[test]
#[ignore = "needs node"]
fn only_the_merge_looks_for_removed_tests() {
    let shop = node_shop(&["a", "b", "gone"]);
    let baseline = merged_baseline(&shop);
    shop.git(&["rm", "-q", "test/gone.test.js"]);
    let shards = shards(&shop, &["full", "--baseline", &baseline], 2);
    shards.ran[0].never_says("tests-removed");
    let merged = shards.merge(&["--strict", "--baseline", &baseline]);
    merged
        .exits(4)
        .prints("  1 test of the baseline gone: gone.");
    shards
        .merge(&["--strict"])
        .exits(4)
        .prints("  Give `regress merge` the same --baseline.");
}

#[test]
#[ignore = "needs node"]
fn fail_on_regression_goes_by_the_shards_verdicts() {
    let shop = node_shop(&["a", "b"]);
    node_test(&shop, "old", FAILS);
    shop.commit().file("README", "changed");
    let lenient = ["--fail-on", "regression"];
    let against_base = ["full", "--base", "HEAD"];
    let old = shards(&shop, &against_base, 2);
    old.merge(&[]).exits(1);
    old.merge(&lenient).exits(0).prints("Gate result: FAIL");
    let old = shards(&shop, &[&against_base[..], &lenient].concat(), 2);
    old.merge(&[]).exits(0);
    old.merge(&["--fail-on", "failure"]).exits(1);
    shards(&shop, &["full"], 2).merge(&lenient).exits(1);

    node_test(&shop, "b", "throw new Error('new');");
    let new =
        shards(&shop, &against_base, 2).merge(&[&lenient[..], &["--format", "json"]].concat());
    assert_eq!(new.exits(1).json()["regressions"]["count"], 1);
}

#[test]
#[ignore = "needs node"]
fn a_baseline_given_only_to_the_merge_gives_verdicts() {
    let shop = node_shop(&["a", "b"]);
    node_test(&shop, "old", FAILS);
    let baseline = merged_baseline(shop.commit());
    let lenient = ["--baseline", &baseline, "--fail-on", "regression"];
    shards(shop.commit(), &["full"], 2).merge(&lenient).exits(1);
    shop.file("notes.txt", "A change.\n");
    shards(shop.commit(), &["full"], 2).merge(&lenient).exits(0);
    node_test(&shop, "b", "throw new Error('new');");
    shards(&shop, &["full"], 2).merge(&lenient).exits(1);
}
