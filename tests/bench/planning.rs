//! What a plan costs in a large repo and in a large workspace.

use std::path::Path;
use std::time::Duration;
use std::{fs, io, thread};

use serde_json::{Map, Value, json};

use crate::project::Project;
use crate::race::{Contender, Goal, Race};

const USE_CASES: usize = 100;

const STRATEGY: &str = "\
## Repo ID

`shop`

## Test Locations

| Location | Repo | Layers | Test files | Full-suite command | Run from |
| --- | --- | --- | --- | --- | --- |
| . | shop | unit | `test/**/*.test.js` | `npm test` | . |

## Test Map
";

const PACKAGE: &str = r#"{"scripts": {"build": "tsc", "lint": "eslint .", "test": "node --test"}}"#;

const WORKFLOW: &str = "\
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: npm ci
      - run: npm run lint
      - run: npm test
";

pub const SCOPED: Race = Race {
    title: "Planning a scoped run",
    rounds: 9,
    prepare: scoped,
};

pub const WORKSPACE: Race = Race {
    title: "Planning a workspace",
    rounds: 21,
    prepare: workspace,
};

fn scoped(dir: &Path) -> io::Result<Vec<Contender>> {
    const STATUS: &str = "git status";
    const ONE: &str = "100 of 10,000 tests";
    let (small, large) = (dir.join("small/shop"), dir.join("large/shop"));
    mapped_repo(&small, 10_000)?;
    mapped_repo(&large, 100_000)?;
    let one = &["--dry-run", "shop:UC-7"];
    let tokens = tokens();
    let all: Vec<_> = ["--dry-run"]
        .into_iter()
        .chain(tokens.iter().map(|token| &**token))
        .collect();
    let plan = Contender::regress;
    Ok(vec![
        Contender::new(STATUS, &small, &["git", "status"]).printing("working tree clean"),
        plan(ONE, &small, one, "test/99/9907.test.js").goal(Goal::Times(3.0, STATUS)),
        plan("all 10,000 tests", &small, &all, "test/99/9999.test.js").goal(Goal::Beside(STATUS)),
        Contender::new("git status, ten times the size", &large, &["git", "status"])
            .goal(Goal::Beside(STATUS)),
        plan(
            "1,000 of 100,000 tests",
            &large,
            one,
            "test/999/99907.test.js",
        )
        .goal(Goal::Times(12.0, ONE)),
    ])
}

/// A source file and a test file for each test, and a fresh map in which each test belongs to one use case.
fn mapped_repo(dir: &Path, count: usize) -> io::Result<()> {
    let project = Project::new(dir.to_owned())?;
    let use_cases: String = (0..USE_CASES).map(|id| format!("| UC-{id} |\n")).collect();
    project
        .file("package.json", PACKAGE)?
        .file(".claude/skills/test-strategy/SKILL.md", STRATEGY)?
        .file(
            ".claude/rules/product.md",
            format!("| ID |\n| --- |\n{use_cases}"),
        )?;
    let (mut tests, mut mappings) = (Vec::new(), Vec::new());
    for number in 0..count {
        let folder = number / 100;
        let (source, file) = (
            format!("src/{folder}/{number}.js"),
            format!("test/{folder}/{number}.test.js"),
        );
        project
            .file(&source, format!("exports.rule{number} = () => {number};\n"))?
            .file(&file, format!("test('holds rule {number}', () => {{}});\n"))?;
        let id = format!("t{number}");
        tests.push(json!({
            "id": id, "location": "unit", "file": file, "identity": format!("holds rule {number}"),
            "placement": "separate", "granularity": "test", "selector": null, "layer": "Unit",
        }));
        mappings.push(json!({
            "test": id, "token": format!("shop:UC-{}", number % USE_CASES), "status": "mapped", "source": "inferred",
            "evidence": [{"repo": "shop", "file": source, "symbol": format!("rule{number}"), "reason": "Asserts its result."}],
        }));
    }
    project.git(&["add", "-A"])?;
    let map = json!({
        "schemaVersion": 1,
        "productRepo": "shop",
        "tokens": tokens(),
        "repos": [{"id": "shop", "root": "."}],
        "locations": [{
            "id": "unit", "repo": "shop", "paths": ["test"], "config": ["package.json"],
            "complete": true, "assessedTokens": tokens(),
        }],
        "tests": tests,
        "mappings": mappings,
        "decisions": [],
        "snapshots": {"shop": {"head": "unborn", "files": blob_ids(&project)?}},
    });
    project.file(".claude/testing/test-map.json", format!("{map:#}\n"))?;
    // Git rereads every file that is as new as its index.
    thread::sleep(Duration::from_secs(1));
    project.commit()?.git(&["status"]).map(drop)
}

fn tokens() -> Vec<String> {
    (0..USE_CASES).map(|id| format!("shop:UC-{id}")).collect()
}

fn blob_ids(project: &Project) -> io::Result<Map<String, Value>> {
    let listing = project.git(&["ls-files", "--format=%(objectname) %(path)"])?;
    let entries = listing.lines().filter_map(|line| line.split_once(' '));
    Ok(entries.map(|(id, path)| (path.into(), id.into())).collect())
}

/// The command of each repo has to be discovered.
fn workspace(dir: &Path) -> io::Result<Vec<Contender>> {
    const ONE: &str = "one repo";
    let (alone, many) = (dir.join("alone"), dir.join("many"));
    npm_repo(&alone)?;
    let mut orientation = String::new();
    for number in 0..200 {
        npm_repo(&many.join(format!("service-{number}")))?;
        orientation += &format!("- `service-{number}`\n");
    }
    fs::write(many.join("AGENTS.md"), orientation)?;
    let args = &["full", "--dry-run"];
    Ok(vec![
        Contender::regress(ONE, &alone, args, "npm test"),
        Contender::regress("200 repos", &many, args, "service-199").goal(Goal::Times(100.0, ONE)),
    ])
}

fn npm_repo(dir: &Path) -> io::Result<()> {
    let project = Project::new(dir.to_owned())?;
    for number in 0..10 {
        project
            .file(&format!("src/{number}.js"), "exports.rule = () => 1;\n")?
            .file(
                &format!("test/{number}.test.js"),
                "require('node:test')('holds', () => {});\n",
            )?;
    }
    project
        .file("package.json", PACKAGE)?
        .file(".github/workflows/ci.yml", WORKFLOW)?
        .commit()
        .map(drop)
}
