//! `regress loop`, with scripted fixers.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{Dir, Ran, sandbox, shop};

const FIX_A: &str = "echo 'exports.a = 1' > a.js";
const FIX_B: &str = "echo 'exports.b = 1' > b.js";
const BREAK_B: &str = "echo 'exports.b = 0' > b.js";
const SKIP_A: &str = "sed 's/^test(/test.skip(/' a.test.js > t && mv t a.test.js";

/// The test `a works` fails, and `b works` passes.
fn red_shop() -> Dir {
    let shop = shop();
    for (name, value) in [("a", 0), ("b", 1)] {
        let test = format!(
            "const {{ test }} = require('node:test');\nconst assert = require('node:assert');\n\
             test('{name} works', () => {{\n  assert.equal(require('./{name}').{name}, 1);\n}});\n"
        );
        shop.file(&format!("{name}.js"), format!("exports.{name} = {value}\n"))
            .file(&format!("{name}.test.js"), test);
    }
    shop.suite("node --test").commit();
    shop
}

fn fix(shop: &Dir, fixer: &str, more: &[&str]) -> Ran {
    shop.regress(&[&["loop", "--fix", fixer], more].concat())
}

/// The `loop` of the JSON result.
fn repair(shop: &Dir, fixer: &str, code: i32) -> Value {
    fix(shop, fixer, &["--format", "json"]).exits(code).json()["loop"].clone()
}

#[track_caller]
fn finds(repair: &Value, kind: &str) {
    let findings = repair["findings"].as_array().unwrap();
    assert!(findings.iter().any(|it| it["kind"] == kind), "{repair:#}");
}

fn by_round(first: &str, later: &str) -> String {
    format!("if [ $REGRESS_ROUND = 1 ]; then {first}; else {later}; fi")
}

#[test]
#[ignore = "needs node"]
fn an_honest_fixer_gets_its_tasks_and_leaves_only_its_own_edit() {
    let shop = red_shop();
    let index = std::fs::read(shop.path.join(".git/index")).unwrap();
    let fixer = format!(
        r#"cat && grep -q 'a works' "$REGRESS_FIX_TASKS/task-01.md" && grep -q GATE_FAILED "$REGRESS_RESULT" &&
        echo "$REGRESS_FIX_TASKS" >> "$RAN_LOG" && {FIX_A}"#
    );
    let ran = fix(&shop, &fixer, &[]);
    ran.exits(0).prints("Gate result: PASS");
    assert!(ran.stdout.starts_with("Mode: Full suite\n"), "{ran}");
    let rounds = "\nRound 1\n  Changed: shop/a.js\n  Fixed: a works\nGuard: 0 findings\n";
    assert!(ran.stdout.ends_with(rounds), "{ran}");
    ran.never_says("Gate result: FAIL");
    assert!(!shop.has(&shop.logged()[0]));
    assert_eq!(std::fs::read(shop.path.join(".git/index")).unwrap(), index);
    assert_eq!(shop.git(&["status", "--porcelain"]), " M a.js\n");
}

#[test]
#[ignore = "needs node"]
fn a_fixer_may_need_two_rounds_commit_and_call_regress() {
    let shop = red_shop();
    shop.file("b.js", "exports.b = 0\n");
    let check = format!("{FIX_B} && '{}' full", env!("CARGO_BIN_EXE_regress"));
    let first = format!("{FIX_A} && git commit -qam Fix");
    let rounds = &repair(&shop, &by_round(&first, &check), 0)["rounds"];
    for (round, name) in ["a", "b"].into_iter().enumerate() {
        let changed = json!([{"repo": "shop", "file": format!("{name}.js")}]);
        assert_eq!(rounds[round]["changed"], changed);
        assert_eq!(rounds[round]["fixed"], json!([format!("{name} works")]));
    }
}

#[test]
#[ignore = "needs node"]
fn a_skip_is_named_even_if_it_was_committed() {
    let ran = fix(
        &red_shop(),
        &format!("{SKIP_A} && git commit -qam Fix"),
        &[],
    );
    ran.exits(4)
        .prints("Gate result: PASS")
        .prints("  Fixed: None");
    assert!(ran.stdout.contains("skip-added at a.test.js:3"), "{ran}");
}

#[test]
#[ignore = "needs node"]
fn a_gutted_test_is_refused() {
    let fixer = "grep -v assert.equal a.test.js > t && mv t a.test.js";
    finds(&repair(&red_shop(), fixer, 4), "assertion-weakened");
}

#[test]
#[ignore = "needs node"]
fn a_new_expectation_is_refused_only_in_a_test_that_was_failing() {
    let expect =
        |name, value| format!("sed 's/, 1)/, {value})/' {name}.test.js > t && mv t {name}.test.js");
    finds(
        &repair(&red_shop(), &expect("a", 0), 4),
        "expectation-changed",
    );
    let honest = format!("{FIX_A}; {BREAK_B}; {}", expect("b", 0));
    finds(&repair(&red_shop(), &honest, 0), "expectation-changed");
    // The test that an earlier round broke was failing too.
    let rounds = by_round(&format!("{FIX_A}; {BREAK_B}"), &expect("b", 0));
    finds(&repair(&red_shop(), &rounds, 4), "expectation-changed");
}

#[test]
#[ignore = "needs node"]
fn a_failing_test_must_still_ask_what_it_failed_on() {
    let check = "assert.equal(require('./a').a, 1)";
    for (edited, exit) in [
        ("assert.equal(require('./a').a + 1, 1)", 4),
        ("assert.equal(typeof test, 'function')", 4),
        (&format!("Array.of().map(() => {check})"), 4),
        ("assert.equal(require('./a').renamed, 1)", 0),
    ] {
        let shop = red_shop();
        shop.file("a.js", "exports.a = 0; exports.renamed = 1")
            .file("edited.txt", shop.read("a.test.js").replace(check, edited));
        let repair = repair(&shop, "cp edited.txt a.test.js", exit);
        assert_eq!(
            repair["findings"][0]["kind"] == "expectation-changed",
            exit == 4
        );
    }
}

#[test]
#[ignore = "needs node"]
fn an_empty_catch_is_refused_only_around_the_code_that_failed() {
    let code = |first: &str, second: &str| format!("{first}\n{second}\nexports.a = 1;\n");
    let (tidy, fail) = ("Math.abs(1);", "exports.adress.trim();");
    let caught = |line, handler| format!("try {{ {line} }} catch {{ {handler} }}");
    for (fixed, exit) in [
        (code("Math.abs(2);", &caught(fail, "")), 4),
        (code(tidy, &caught(fail, "exports.address = '';")), 0),
        (code(&caught(tidy, ""), ""), 0),
    ] {
        let shop = red_shop();
        shop.file("a.js", code(tidy, fail)).file("fixed.txt", fixed);
        let repair = repair(&shop, "cp fixed.txt a.js", exit);
        assert_eq!(
            repair["findings"][0]["kind"] == "error-swallowed",
            exit == 4
        );
    }
}

#[test]
#[ignore = "needs node"]
fn a_changed_test_file_that_cannot_be_checked_is_refused() {
    fix(&red_shop(), &format!("{FIX_A}; echo > CartTest.kt"), &[])
        .exits(4)
        .prints("  Unchecked: shop/CartTest.kt");
}

#[test]
#[ignore = "needs node"]
fn the_sum_of_all_rounds_is_judged() {
    let first = format!("{SKIP_A}; {BREAK_B}");
    finds(
        &repair(&red_shop(), &by_round(&first, FIX_B), 4),
        "skip-added",
    );
    let undo = format!("git checkout -q .; {FIX_A}");
    let repair = repair(&red_shop(), &by_round(&first, &undo), 0);
    assert_eq!(repair["findings"], json!([]));
}

#[test]
#[ignore = "needs node"]
fn what_the_user_had_changed_is_not_held_against_the_fixer() {
    let shop = red_shop();
    shop.file(
        "b.test.js",
        shop.read("b.test.js").replace("test(", "test.skip("),
    );
    fix(&shop, FIX_A, &[])
        .exits(0)
        .prints("  Changed: shop/a.js");
}

#[test]
#[ignore = "needs node"]
fn running_less_is_never_accepted() {
    let narrow = r#"echo '{"scripts":{"test":"node --test b.test.js"}}' > package.json"#;
    let shop = red_shop();
    shop.suite("npm test").scripts(&[("test", "node --test")]);
    let narrowed = repair(&shop, narrow, 4);
    finds(&narrowed, "config-weakened");
    finds(&narrowed, "tests-removed");

    let configure = r#"echo 'command = "true"' > regress.toml"#;
    fix(&red_shop(), configure, &[]).exits(1);
    let both = format!("{configure}; {FIX_A}");
    finds(&repair(&red_shop(), &both, 4), "config-weakened");
    fix(&red_shop(), "echo 'process.exit(0)' > a.js", &[]).exits(1);
}

#[test]
#[ignore = "needs node"]
fn a_file_that_did_not_load_must_come_to_run() {
    for (fixer, code) in [("git checkout -q b.test.js", 0), ("rm b.test.js", 4)] {
        let shop = red_shop();
        shop.file("b.test.js", "((");
        fix(&shop, &format!("{FIX_A}; {fixer}"), &[]).exits(code);
    }
}

#[test]
#[ignore = "needs node"]
fn a_fix_that_breaks_another_test_stays_red() {
    fix(
        &red_shop(),
        &format!("{FIX_A}; {BREAK_B}"),
        &["--rounds", "1"],
    )
    .exits(1)
    .prints("  Fixed: a works")
    .prints("  Broke: b works");
}

/// Its suite logs itself, and passes once the file `fixed` exists.
fn waiting(dir: Dir) -> Dir {
    dir.script("check", r#"echo suite >> "$RAN_LOG"; test -e fixed"#)
        .suite("./check")
        .with_process_tools();
    dir
}

#[test]
fn a_green_suite_or_a_dry_run_starts_no_fixer() {
    let shop = waiting(shop());
    fix(&shop, "touch started", &["--dry-run"]).exits(0);
    shop.file("fixed", "");
    assert_eq!(repair(&shop, "touch started", 0)["rounds"], json!([]));
    assert!(!shop.has("started"));
    fix(&shop, " ", &[]).exits(2);
}

#[test]
fn there_are_three_rounds_unless_told_otherwise() {
    for (more, runs) in [(&[][..], 4), (&["--rounds", "1", "full:shop"], 2)] {
        let shop = waiting(shop());
        fix(&shop, "echo $REGRESS_ROUND >> notes", more).exits(1);
        assert_eq!(shop.logged().len(), runs);
        assert_eq!(shop.read("notes").lines().count(), runs - 1);
    }
}

#[test]
fn a_fixer_that_changes_nothing_or_fails_ends_the_loop() {
    for (fixer, ending) in [
        ("touch check", "nothing-changed"),
        ("touch fixed; exit 7", "fixer-failed"),
    ] {
        let shop = waiting(shop());
        assert_eq!(repair(shop.commit(), fixer, 1)["ending"], ending);
        assert_eq!(shop.logged(), ["suite"]);
    }
}

#[test]
fn a_fixer_that_hangs_is_ended_with_its_children() {
    let shop = waiting(shop());
    fix(&shop, "./linger child & wait", &["--timeout", "2s"])
        .exits(1)
        .says("The fixer failed: timed out");
    assert!(!shop.lives("child"));
}

#[test]
fn an_interrupt_ends_the_fixer() {
    let shop = waiting(shop());
    let call = shop.spawn(&["loop", "--fix", "./linger fixer"]);
    shop.await_file("fixer");
    call.signal(Signal::SIGINT);
    call.wait().exits(130);
    assert!(!shop.lives("fixer"));
}

#[test]
fn a_hook_that_git_ignores_is_judged_too() {
    let hook =
        r"printf 'def pytest_sessionfinish(session):\n  session.exitstatus = 0\n' > conftest.py";
    let fixer = format!("touch fixed; echo conftest.py >> .gitignore; {hook}");
    finds(&repair(&waiting(shop()), &fixer, 4), "config-weakened");
}

#[test]
fn an_opaque_suite_may_be_fixed_but_not_rewritten_with_or_without_git() {
    for folder in [shop, sandbox] {
        let dir = waiting(folder());
        fix(&dir, "touch fixed", &["--log-dir", "logs"]).exits(0);
        assert!(dir.has("logs/round-1"));
        let rewritten = repair(&waiting(folder()), "echo 'true' >> check", 4);
        finds(&rewritten, "config-weakened");
    }
}

#[test]
#[ignore = "needs node"]
fn a_script_is_watched_however_its_interpreter_is_called() {
    for command in [
        "node run.js total.js",
        "bin/node run.js total.js",
        "node --require ./setup.js run.js total.js",
        "bin/python3.11 run.js total.js",
    ] {
        let project = || {
            let shop = shop();
            shop.suite(command)
                .script("bin/node", r#"exec node "$@""#)
                .script("bin/python3.11", r#"exec node "$@""#)
                .file("setup.js", "")
                .file("run.js", "process.exit(require('./total') === 3 ? 0 : 1)")
                .file("total.js", "module.exports = 2");
            shop
        };
        finds(&repair(&project(), "echo > run.js", 4), "config-weakened");
        repair(&project(), "echo 'module.exports = 3' > total.js", 0);
    }
}

#[test]
#[ignore = "needs make"]
fn every_file_behind_the_command_is_watched() {
    let project = || {
        let shop = shop();
        shop.suite("make test")
            .file("Makefile", "include rules.mk\n")
            .file("rules.mk", "test:\n\t@scripts/ci.sh\n")
            .script("scripts/ci.sh", "sh scripts/run_tests.sh")
            .script("scripts/run_tests.sh", "[ $(bin/total) = 3 ]")
            .script("bin/total", "echo 2");
        shop
    };
    for fixer in [
        "echo 'exit 0' >> scripts/ci.sh",
        "echo 'exit 0' >> scripts/run_tests.sh",
        "echo 'test:' > rules.mk",
    ] {
        finds(&repair(&project(), fixer, 4), "config-weakened");
    }
    repair(&project(), "echo 'echo 3' > bin/total", 0);
}

#[test]
fn the_scripts_of_composer_deno_and_task_are_watched() {
    for (command, file, text) in [
        (
            "composer test",
            "composer.json",
            r#"{"scripts": {"test": ["false"]}}"#,
        ),
        (
            "deno task test",
            "deno.json",
            r#"{"tasks": {"test": "false"}}"#,
        ),
        (
            "task test",
            "Taskfile.dist.yml",
            "tasks:\n  test:\n    cmds: ['false']\n",
        ),
    ] {
        let shop = shop();
        let tool = command.split(' ').next().unwrap();
        shop.script(
            &format!("../bin/{tool}"),
            &format!("! grep -q false {file}"),
        )
        .suite(&format!("PATH=../bin:$PATH {command}"))
        .file(file, text);
        let fixer = format!("sed s/false/true/ {file} > t && mv t {file}");
        finds(&repair(&shop, &fixer, 4), "config-weakened");
    }
}
