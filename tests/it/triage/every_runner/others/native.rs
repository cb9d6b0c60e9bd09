//! Go and Rust.

use super::{also_blocks, is_never_excused};
use crate::support::Dir;

const GO_TESTS: &str = r#"package shop

import ("os"; "testing")

func fault(name string) bool { text, _ := os.ReadFile("fault.txt"); return string(text) == name }

var isOpen bool

func Test_old(t *testing.T) {
	log, _ := os.OpenFile(os.Getenv("RAN_LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	log.WriteString("old\n")
	isOpen = true
	t.Cleanup(func() { if fault("teardown") { t.Error("still open") } })
	t.Run("row", func(t *testing.T) { if fault("subtest") { t.Error("wrong") } })
	got := 1
	if fault("value") { got = 3 }
	t.Errorf("got %d, want 2", got)
	if fault("crash") { os.Exit(1) }
}

func TestSound(t *testing.T) {}
"#;

const GO_MAIN: &str = r#"package shop

import ("log"; "os"; "testing")

func TestMain(m *testing.M) {
	code := m.Run()
	if fault("after-old") && isOpen { log.Fatal("still open") }
	if fault("silent") || (fault("leak") && code == 0) { code = 1 }
	os.Exit(code)
}
"#;

pub fn go(repo: &Dir) {
    repo.suite("go test ./...")
        .file("go.mod", "module shop\n\ngo 1.21\n")
        .file("shop_test.go", GO_TESTS);
}

#[test]
#[ignore = "needs go"]
fn a_test_main_has_its_say() {
    let write = |repo: &Dir| {
        go(repo);
        repo.file("main_test.go", GO_MAIN);
    };
    also_blocks(write, &["after-old", "silent", "leak"]);
}

#[test]
#[ignore = "needs go"]
fn each_failed_call_of_a_command_gets_its_own_account() {
    let write = |repo: &Dir| {
        go(repo);
        // The second call has no test left once the old failure is passed over.
        let other = GO_TESTS
            .replace("\"fault.txt", "\"../fault.txt")
            .replace("TestSound", "unused");
        repo.suite("go test .; go test ./other")
            .file("other/shop_test.go", other)
            .file("other/main_test.go", GO_MAIN);
    };
    also_blocks(write, &["leak"]);
}

#[test]
#[ignore = "needs go"]
fn an_old_exit_in_a_go_test_hides_later_tests() {
    is_never_excused(go, "crash", "did not get to its end");
}

const RUST_TESTS: &str = r#"use std::io::Write;

fn fault(name: &str) -> bool { std::fs::read_to_string("fault.txt").unwrap() == name }

struct Worker;

impl Drop for Worker {
    fn drop(&mut self) {
        std::thread::spawn(|| assert!(!fault("teardown"), "still open")).join().ok();
        if fault("crash") { std::process::abort() }
    }
}

extern "C" { fn atexit(handler: extern "C" fn()) -> i32; }
extern "C" fn last_word() { if fault("at-exit") { std::process::abort() } }

#[test]
fn old() {
    let log = std::fs::File::options().create(true).append(true).open(std::env::var("RAN_LOG").unwrap());
    writeln!(log.unwrap(), "old").unwrap();
    unsafe { atexit(last_word) };
    let _worker = Worker;
    let got = if fault("value") { 3 } else { 1 };
    for (row, got) in [if fault("subtest") { 1 } else { 2 }, got].into_iter().enumerate() {
        assert_eq!(got, 2, "row {row}");
    }
}

#[test]
fn sound() {}
"#;

pub fn cargo(repo: &Dir) {
    repo.suite("cargo test --lib --no-fail-fast")
        .file(".gitignore", "target\nCargo.lock\n")
        .file(
            "Cargo.toml",
            "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
        )
        .file("src/lib.rs", format!("#![cfg(test)]\n{RUST_TESTS}"));
}

pub fn nextest(repo: &Dir) {
    cargo(repo);
    repo.suite("cargo nextest run --no-fail-fast");
}

#[test]
#[ignore = "needs cargo"]
fn a_rust_binary_that_dies_after_its_summary_is_not_excused() {
    is_never_excused(cargo, "at-exit", "ended with status 134");
}
