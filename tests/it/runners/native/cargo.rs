//! `cargo test` and nextest.

use super::*;
use crate::support::shop;

/// One line of Rust that defines `log(name)`.
const LOG: &str = "pub fn log(name: &str) { use std::io::Write; std::fs::File::options().append(true).create(true)\
                   .open(std::env::var(\"RAN_LOG\").unwrap()).unwrap().write_all(format!(\"{name}\\n\").as_bytes()).unwrap() }\n";

fn package(dir: &Dir, name: &str, more: &str, library: &str) {
    dir.file(
        "Cargo.toml",
        format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n{more}"),
    )
    .file(".gitignore", "target\nCargo.lock\n")
    .file("src/lib.rs", format!("{LOG}{library}"));
}

fn logs(name: &str, krate: &str, text: &str) -> String {
    format!("#[test] fn {name}() {{ {krate}::log(\"{text}\") }}\n")
}

/// A workspace whose root is a package too, with namesakes in every direction.
fn workspace() -> Dir {
    let shop = shop();
    let documented = |name: &str| {
        format!("/// ```\n/// shop::log(\"doc {name}\");\n/// ```\npub fn {name}() {{}}\n")
    };
    let unit = format!(
        "mod tests {{\n{}{}}}\nmod a;\nmod data;\n",
        logs("pay", "crate", "pay"),
        logs("pay_twice", "crate", "twice")
    );
    package(
        &shop,
        "shop",
        "[workspace]\nmembers = [\"till\"]\n",
        &[documented("pay"), documented("pay_twice"), unit].concat(),
    );
    shop.file("src/a.rs", logs("it", "crate", "a") + "mod inner;\n")
        .file("src/a/inner.rs", logs("it", "crate", "inner"))
        .file("src/data.rs", logs("it", "crate", "data"))
        .file(
            "tests/api.rs",
            format!("mod tests {{ {} }}", logs("pay", "shop", "api")),
        )
        .file("tests/empty.rs", "")
        .file("tests/it/main.rs", "mod a;\nmod data;\n")
        .file("tests/it/a.rs", logs("it", "shop", "it a"))
        .file("tests/it/data.rs", logs("it", "shop", "it data"));
    package(
        &shop.dir("till"),
        "till",
        "",
        &format!("mod tests {{ {} }}", logs("pay", "crate", "till pay")),
    );
    shop.file("till/tests/api.rs", logs("pay", "till", "till api"));
    shop
}

fn selects_files_modules_and_tests(shop: &Dir, command: &str) {
    let tests = [
        whole("till/tests/api.rs"),
        whole("tests/it/a.rs"),
        ("src/a.rs", json!({"placement": "embedded"})),
        named("src/lib.rs", "embedded", "pay", None),
    ];
    runs_exactly(shop, command, &tests, &["a", "it a", "pay", "till api"]);
    matches_nothing(
        shop,
        command,
        named("src/lib.rs", "embedded", "pay", Some("tests::gone")),
    );
    matches_nothing(shop, command, whole("tests/empty.rs"));
}

#[test]
#[ignore = "needs cargo"]
fn cargo_runs_only_what_is_selected() {
    let shop = workspace();
    let tests = analysed(&shop, "cargo test --workspace")
        .counts([12, 0, 0, 0])
        .tests();
    for test in [
        "pass till/tests/api.rs: pay",
        "pass tests/api.rs: tests::pay",
        "pass src/a/inner.rs: a::inner::it",
    ] {
        assert!(tests.contains(&test.to_owned()), "{tests:#?}");
    }
    selects_files_modules_and_tests(&shop, "cargo test -q --workspace --all-targets");
    let both = [
        named("src/lib.rs", "embedded", "pay", Some("shop::tests::pay")),
        named(
            "src/lib.rs",
            "documentation",
            "pay",
            Some("src/lib.rs - pay (line 99)"),
        ),
    ];
    for command in ["cargo test", "cargo test --lib && cargo test --doc"] {
        runs_exactly(&shop, command, &both, &["doc pay", "pay"]);
    }
}

#[test]
#[ignore = "needs cargo and nextest"]
fn a_file_that_cannot_be_parsed_runs_with_its_whole_crate() {
    let shop = shop();
    package(&shop, "shop", "", "mod a;\nmod b;\n");
    // The compiler takes this syntax, and the grammar does not.
    let odd = logs("it", "crate", "a") + "#[cfg(any())] macro new_style() {}\n";
    shop.file("src/a.rs", odd)
        .file("src/b.rs", logs("it", "crate", "b"));
    let [a, b] = ["src/a.rs", "src/b.rs"].map(|file| [(file, json!({"placement": "embedded"}))]);
    for command in ["cargo test", "cargo nextest run"] {
        runs_exactly(&shop, command, &a, &["a", "b"])
            .says("widened to all tests of the crate shop");
        runs_exactly(&shop, command, &b, &["b"]).never_says("widened");
    }
}

#[test]
#[ignore = "needs nextest"]
fn nextest_runs_only_what_is_selected() {
    selects_files_modules_and_tests(
        &workspace(),
        "cargo nextest run --workspace -E 'not test(slow)'",
    );
}

fn with_every_outcome() -> Dir {
    let shop = shop();
    let library = "#[test] fn pay() { log(\"pay\"); assert_eq!(1, 2) }\n\
                   #[test] fn pay_twice() { log(\"twice\"); std::process::Command::new(\"echo\").arg(\"test fake ... ok\").status().unwrap(); }\n\
                   #[test] fn errs() -> Result<(), &'static str> { Err(\"no till\") }\n\
                   #[test] #[ignore = \"later\"] fn skipped() {}\n\
                   /// ```\n/// shop::log(\"doc\"); assert!(false);\n/// ```\npub fn total() {}\n";
    package(&shop, "shop", "", library);
    shop
}

#[track_caller]
fn explains_failures(shop: &Dir, run: &Analysed) {
    run.does_not_find("unexplained-skip");
    assert!(
        run.tests()
            .contains(&"pass src/lib.rs: pay_twice".to_owned()),
        "{:#?}",
        run.tests()
    );
    is_at(run.failure("pay"), "src/lib.rs", 2, "left: 1");
    let mut attempts = rerun(shop, run.failure("pay"));
    attempts.dedup();
    assert_eq!(attempts, ["pay"]);
}

#[test]
#[ignore = "needs cargo"]
fn cargos_results_survive_quiet_and_noisy_runs() {
    let shop = with_every_outcome();
    for command in every_way(&shop, "cargo test --lib").into_iter().chain([
        "cargo test -v --lib",
        "cargo --color always test -q --lib",
        "cargo --config net.offline=true t --lib -- -q",
        "cargo test --lib -- --nocapture --test-threads=1",
    ]) {
        explains_failures(&shop, analysed(&shop, command).counts([1, 2, 0, 1]));
    }
    let run = undisturbed(&shop, "cargo test -q --no-fail-fast", &[]);
    is_at(
        run.counts([1, 3, 0, 1]).failure("errs"),
        "src/lib.rs",
        4,
        "no till",
    );
    is_at(
        run.failure("total"),
        "src/lib.rs",
        6,
        "assertion failed: false",
    );
    assert_eq!(rerun(&shop, run.failure("total")), ["doc"]);
}

#[test]
#[ignore = "needs cargo"]
fn tests_that_cargo_counts_and_does_not_name_are_unknown() {
    let shop = shop();
    package(&shop, "shop", "", &logs("pay", "crate", "pay"));
    // The shim does not see through an alias.
    shop.file(".cargo/config.toml", "[alias]\nterse = \"test -- -q\"\n");
    let run = analysed(&shop, "cargo test --doc && cargo terse");
    run.finds("results-unavailable", "warning");
    assert!(run.json["runs"][0]["metrics"].is_null(), "{}", run.ran);
}

#[test]
#[ignore = "needs nextest"]
fn nextests_results_count_a_retried_test_once() {
    let shop = with_every_outcome();
    for command in every_way(&shop, "cargo nextest run --no-fail-fast --retries 1") {
        explains_failures(&shop, analysed(&shop, command).counts([1, 2, 0, 1]));
    }
    shop.file(
        ".config/nextest.toml",
        "[profile.default]\nfail-fast = false\njunit.path = \"own.xml\"\n",
    );
    undisturbed(&shop, "cargo nextest run --status-level fail", &[]).counts([1, 2, 0, 1]);
    assert!(
        shop.read("target/nextest/default/own.xml")
            .contains("pay_twice")
    );
    package(&shop, "shop", "", "fn broken() { absent() }\n");
    is_at(
        analysed(&shop, "cargo nextest run")
            .counts([0, 0, 1, 0])
            .failure(""),
        "src/lib.rs",
        2,
        "cannot find function `absent`",
    );
}

#[test]
#[ignore = "needs cargo"]
fn a_compile_error_and_an_early_exit_are_found() {
    let shop = shop();
    package(&shop, "shop", "", "fn broken() { absent() }\n");
    is_at(
        analysed(&shop, "cargo test")
            .counts([0, 0, 1, 0])
            .failure(""),
        "src/lib.rs",
        2,
        "cannot find function `absent`",
    );
    package(
        &shop,
        "shop",
        "",
        "#[test] fn a() {}\n#[test] fn b() { std::process::exit(0) }\n#[test] fn c() { panic!() }\n",
    );
    shop.file("tests/api.rs", "#[test] fn d() {}\n");
    analysed(&shop, "cargo test -- --test-threads=1")
        .finds("aborted", "critical")
        .counts([2, 0, 0, 0]);
}

fn small_crate(more: &str) -> Dir {
    let shop = crate::support::shop();
    let manifest = "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";
    shop.file("Cargo.toml", format!("{manifest}{more}"));
    shop
}

#[test]
fn a_harness_of_the_projects_own_is_neither_unfinished_nor_empty() {
    let shop = small_crate("[[test]]\nname = \"own\"\nharness = false\n");
    shop.file("src/lib.rs", "").file(
        "tests/own.rs",
        "fn main() { println!(\"running 2 tests\"); assert!(option_env!(\"FAIL\").is_none()); }",
    );
    let alone = analysed(&shop, "cargo test");
    assert!(alone.json["runs"][0]["metrics"].is_null(), "{}", alone.ran);
    alone.ran.exits(0);
    shop.file("src/lib.rs", "/// ```\n/// ```\n#[test] fn sums() {}\n/// ```\n/// assert!(true);\n/// ```\npub fn a() {}");
    analysed(&shop, "cargo test")
        .counts([2, 0, 0, 0])
        .ran
        .exits(0);
    analysed(&shop, "FAIL=1 cargo test || true")
        .counts([1, 0, 1, 0])
        .ran
        .exits(1);
}

#[test]
fn a_cargo_that_a_test_starts_does_not_count() {
    let start = "std::process::Command::new(env!(\"CARGO\")).arg(\"test\").current_dir(\"inner\").status().unwrap();";
    let shop = small_crate("[[test]]\nname = \"own\"\nharness = false\n");
    shop.file(
        "inner/Cargo.toml",
        "[package]\nname = \"inner\"\nversion = \"0.1.0\"\n[workspace]",
    )
    .file(
        "inner/src/lib.rs",
        "#[test] fn bad() { panic!() } #[test] fn good() {}",
    )
    .file(
        "src/lib.rs",
        format!("#[test] fn starts() {{ {start} }} #[test] fn sums() {{}}"),
    )
    .file("tests/own.rs", format!("fn main() {{ {start} }}"));
    for command in ["cargo test", "cargo test --lib -- --test-threads 1"] {
        let run = analysed(&shop, command);
        run.counts([2, 0, 0, 0]).ran.exits(0);
        assert_eq!(
            run.tests(),
            ["pass src/lib.rs: starts", "pass src/lib.rs: sums"]
        );
    }
}

#[test]
fn a_rerun_of_cargo_is_a_retry_and_a_failure_keeps_what_it_printed() {
    let shop = small_crate("");
    shop.file(
        "src/lib.rs",
        "#[test] fn sums() { println!(\"Now:\\nnine pears\"); assert!(std::fs::create_dir(\"seen\").is_err(), \"differs\"); }",
    )
    .file("tests/later.rs", "#[test] fn ships() {}")
    .file(".cargo/config.toml", "term.quiet = true");
    let stopped = analysed(&shop, "cargo test");
    assert_eq!(stopped.json["runs"][0]["partial"], true, "{}", stopped.ran);
    assert_eq!(
        stopped.failure("sums")["error"],
        "differs\n\nNow:\nnine pears"
    );
    let retried = analysed(&shop, "rmdir seen; cargo test || cargo test");
    retried.counts([2, 0, 0, 0]).ran.exits(0);
}

#[test]
fn what_another_command_fails_to_compile_is_no_failed_test() {
    let shop = small_crate("");
    shop.file(
        "src/lib.rs",
        "#[test] fn sums() {}\n#[cfg(not(test))] compile_error!(\"no\");",
    );
    let run = analysed(&shop, "cargo check || true; cargo test --lib");
    run.counts([1, 0, 0, 0]).ran.exits(0);
}
