//! No secret reaches a report, a file or an annotation.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use walkdir::WalkDir;

use super::node_repo;
use crate::support::{Dir, shop};

/// With characters that JSON, XML and Markdown each escape.
const SECRET: &str = r#"made"up<&_value"#;

fn texts_in(dir: &Dir) -> Vec<String> {
    let files = WalkDir::new(&dir.path).into_iter().map(Result::unwrap);
    (files.filter(|entry| entry.file_type().is_file()))
        .map(|file| fs::read_to_string(file.path()).unwrap())
        .collect()
}

#[test]
#[ignore = "needs node"]
fn a_value_is_masked_in_every_output() {
    let test = "const it = process.env.API_TOKEN; \
        test(`signs in as ${it}`, () => { console.log(it); throw new Error(`refused: ${it}`); });";
    let repo = node_repo("node --test", test);
    let files = "--json=../out/r.json --junit=../out/r.xml --html=../out/r.html --markdown=../out/r.md \
        --fix-tasks=../out/tasks --github";
    let calls = [
        "",
        "--stream --tail=99",
        "--format=json",
        files,
        "--shard=1/1 --json=../out/s.json",
    ];
    let mut texts = Vec::new();
    for options in calls {
        let mut command = repo.command(&["full"]);
        command
            .args(options.split_whitespace())
            .env("API_TOKEN", SECRET)
            .env("GITHUB_STEP_SUMMARY", "../out/summary.md");
        texts.push(repo.run(&mut command).exits(1).to_string());
    }
    texts.extend(texts_in(&repo.dir("../out")));
    assert_eq!(texts.len(), 12);
    for text in texts {
        assert!(
            text.contains("refused: ***")
                && !text.contains("value\\\"")
                && !text.contains("_value"),
            "{text}"
        );
    }
}

#[test]
#[ignore = "needs node"]
fn a_masked_name_still_matches_its_baseline() {
    let repo = node_repo(
        "node --test",
        "test(`signs in as ${process.env.API_TOKEN}`, () => {});",
    );
    let call = |option| repo.run(repo.command(&["full", option]).env("API_TOKEN", SECRET));
    call("--json=../first.json").exits(0);
    call("--baseline=../first.json")
        .exits(0)
        .never_says("tests-removed");
}

#[test]
fn secrets_that_the_project_sets_are_masked_too() {
    let repo = shop();
    let settings = "command = 'MYSQL_PWD=made-up-1 make test'\n\
        [env]\nDB = 'pg://kim:made-up-2@db/shop'\nREGION = 'made-plain'";
    repo.file("regress.toml", settings)
        .file(".env", "export GH_PAT=\"made-up-3\" # for the sandbox\n")
        .file("Makefile", "test:\n\tSENTRY_DSN=made-up-4 sh test.sh\n")
        .file(
            "test.sh",
            ". ./.env; echo $MYSQL_PWD $DB $GH_PAT $SENTRY_DSN $REGION; exit 1",
        );
    for options in [
        ["full", "--progress=json"],
        ["full", "--dry-run"],
        ["full", "--format=json"],
    ] {
        repo.regress(&options).never_says("made-up");
    }
    repo.regress(&["full"])
        .prints("Suite(s) run: MYSQL_PWD=*** make test")
        .prints("  | *** pg://kim:***@db/shop *** *** made-plain");
}

#[test]
fn a_password_that_is_an_ordinary_word_leaves_the_report_whole() {
    let repo = shop();
    let mut command = repo.suite("test 1 = 1").command(&["full"]);
    command.env("DB_PASSWORD", "test").env("API_KEY", "shop");
    let ran = repo.run(&mut command);
    ran.prints("Repo: shop").prints("Suite(s) run: test 1 = 1");
}

#[test]
fn a_log_is_raw_and_for_its_owner_only() {
    let repo = shop();
    let mut command = repo
        .suite("echo $API_TOKEN")
        .command(&["full", "--log-dir=logs"]);
    repo.run(command.env("API_TOKEN", SECRET)).exits(0);
    assert_eq!(repo.read("logs/01-shop.log").trim(), SECRET);
    let log = fs::metadata(repo.path.join("logs/01-shop.log")).unwrap();
    assert_eq!(log.permissions().mode() & 0o777, 0o600);
}
