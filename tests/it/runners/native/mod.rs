//! The runners of Python, Go and Rust.

mod cargo;
mod go;
mod pytest;
mod unittest;

use serde_json::{Value, json};

use crate::support::results::Analysed;
use crate::support::{Dir, Ran};

/// What a map says of a test: its file, and further fields.
type Mapped<'a> = (&'a str, Value);

fn whole(file: &str) -> Mapped<'_> {
    (file, json!({}))
}

fn named<'a>(file: &'a str, placement: &str, identity: &str, selector: Option<&str>) -> Mapped<'a> {
    (
        file,
        json!({"placement": placement, "identity": identity, "selector": selector}),
    )
}

/// What `act` returns, and the tests that logged themselves meanwhile, sorted.
fn logging<T>(dir: &Dir, act: impl FnOnce() -> T) -> (T, Vec<String>) {
    let before = dir.logged().len();
    let value = act();
    let mut logged = dir.logged().split_off(before);
    logged.sort();
    (value, logged)
}

fn scoped(dir: &Dir, command: &str, tests: &[Mapped]) -> (Ran, Vec<String>) {
    let mut product = dir.product(&[[".", "shop", command, "."]], "");
    for (file, fields) in tests {
        product.maps_test(file, fields.clone(), &["UC-08"]);
    }
    product.stamp();
    logging(dir, || dir.regress(&["shop:UC-08"]))
}

/// A scoped run passes with just the `expected` tests, and its results account for the selection.
#[track_caller]
fn runs_exactly(dir: &Dir, command: &str, tests: &[Mapped], expected: &[&str]) -> Ran {
    let (ran, logged) = scoped(dir, command, tests);
    assert_eq!(logged, expected, "{command}\n{ran}");
    ran.exits(0)
        .never_says("nothing selected")
        .prints("Unmapped scope (not run): None");
    ran
}

#[track_caller]
fn matches_nothing(dir: &Dir, command: &str, test: Mapped) {
    let (ran, logged) = scoped(dir, command, &[test]);
    assert!(logged.is_empty(), "{logged:?}\n{ran}");
    assert!(
        ran.stdout.contains("mapping unresolved") && !ran.stdout.contains("PASS"),
        "{ran}"
    );
}

fn analysed(dir: &Dir, command: &str) -> Analysed {
    dir.suite(command).analyse(&["full"])
}

/// Analyses `command`, and shows that asking changed neither its end nor what ran.
#[track_caller]
fn undisturbed(dir: &Dir, command: &str, env: &[(&str, &str)]) -> Analysed {
    let settings = dir.suite(command).read("regress.toml");
    dir.file("regress.toml", settings + "results = false\n");
    let (plain, ran_plainly) = logging(dir, || {
        dir.run(
            dir.command(&["full", "--format", "json"])
                .envs(env.iter().copied()),
        )
    });
    dir.suite(command);
    let (asked, ran_when_asked) = logging(dir, || dir.analyse_with(&["full"], env));
    assert!(!ran_plainly.is_empty(), "{plain}");
    assert_eq!(ran_when_asked, ran_plainly, "{command}\n{}", asked.ran);
    let code = |json: &Value| json["runs"][0]["exit_code"].as_i64().unwrap();
    assert_eq!(
        code(&asked.json),
        code(&plain.json()),
        "{command}\n{}",
        asked.ran
    );
    asked
}

/// Gives `dir` a package script and a make target that run `command`; returns the three ways to start it.
fn every_way<'a>(dir: &Dir, command: &'a str) -> [&'a str; 3] {
    dir.scripts(&[("test", command)])
        .file("Makefile", format!(".PHONY: test\ntest:\n\t{command}\n"));
    [command, "npm test", "make test"]
}

/// The tests that the `rerun` command of a failure runs.
fn rerun(dir: &Dir, failure: &Value) -> Vec<String> {
    logging(dir, || {
        dir.run(
            dir.program("sh")
                .args(["-c", failure["rerun"].as_str().unwrap()]),
        )
    })
    .1
}

#[track_caller]
fn is_at(failure: &Value, file: &str, line: u64, message: &str) {
    assert_eq!(
        (&failure["file"], &failure["line"]),
        (&json!(file), &json!(line)),
        "{failure:#}"
    );
    assert!(
        failure["error"].as_str().unwrap().contains(message),
        "{failure:#}"
    );
}

/// One line of Python that defines `log(name)`.
const PYTHON_LOG: &str = "import os; log = lambda name: os.write(os.open(os.environ['RAN_LOG'], os.O_WRONLY | os.O_CREAT | os.O_APPEND), (name + '\\n').encode()) and None\n";

fn python(dir: &Dir, file: &str, body: &str) {
    dir.file(file, format!("{PYTHON_LOG}{body}"));
}
