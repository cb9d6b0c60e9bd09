//! What an old failure can hide inside one runner: the tests after it, and faults that are no test's.

use crate::support::{Dir, shop};

/// In `repo`, the test `old` fails and stops the runner before `sound`, which wants `file` to say `yes`.
fn looks_behind_the_old_failure(repo: &Dir, file: &str) {
    let sound = repo.read(file);
    repo.branch_off().file(file, format!("{sound}\n"));
    repo.triage(&[]).judges("old", "pre-existing").ran.exits(0);

    repo.file(file, sound.replace("yes", "no"));
    let analysed = repo.triage(&[]);
    analysed.judges("sound", "regression").ran.exits(1);
}

/// The test `old` fails at the base too, and still the gate stays shut.
fn is_not_excused(repo: &Dir) {
    repo.branch_off().file("notes.txt", "A change.\n");
    repo.triage(&[]).judges("old", "pre-existing").ran.exits(1);
}

fn rust(command: &str) -> Dir {
    let repo = shop();
    repo.suite(command)
        .file(".gitignore", "target\nCargo.lock\n")
        .file(
            "Cargo.toml",
            "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
        )
        .file("src/lib.rs", "pub const RULE: &str = \"yes\";\n")
        .file("tests/a.rs", "#[test]\nfn old() { panic!(\"broken\") }\n")
        .file(
            "tests/b.rs",
            "#[test]\nfn sound() { assert_eq!(shop::RULE, \"yes\") }\n",
        );
    repo
}

#[test]
#[ignore = "needs cargo"]
fn cargo_goes_on_to_its_later_binaries() {
    looks_behind_the_old_failure(&rust("cargo test"), "src/lib.rs");
}

#[test]
#[ignore = "needs cargo nextest"]
fn nextest_goes_on() {
    looks_behind_the_old_failure(&rust("cargo nextest run -j 1"), "src/lib.rs");
}

#[test]
#[ignore = "needs cargo"]
fn a_failing_binary_with_its_own_harness_is_not_excused() {
    let repo = rust("cargo test");
    let manifest = repo.read("Cargo.toml") + "[[test]]\nname = \"b\"\nharness = false\n";
    repo.file("Cargo.toml", manifest)
        .file("tests/b.rs", "fn main() { std::process::exit(1) }\n");
    is_not_excused(&repo);
}

fn python(command: &str) -> Dir {
    let repo = shop();
    let tests = "import unittest\nimport rules\n\nclass Rules(unittest.TestCase):
    def test_old(self):\n        self.fail('broken')
    def test_sound(self):\n        self.assertEqual(rules.RULE, 'yes')\n";
    repo.suite(command)
        .file(".gitignore", "__pycache__\n")
        .file("rules.py", "RULE = 'yes'\n")
        .file("test_rules.py", tests);
    repo
}

#[test]
#[ignore = "needs pytest"]
fn pytest_goes_on_despite_its_addopts() {
    let repo = python("pytest");
    repo.file("pytest.ini", "[pytest]\naddopts = -qx\n");
    looks_behind_the_old_failure(&repo, "rules.py");
}

#[test]
#[ignore = "needs python"]
fn unittest_goes_on() {
    looks_behind_the_old_failure(&python("python3 -m unittest -vf"), "rules.py");
}

/// `head` comes before the two tests, which are in one file.
fn javascript(script: &str, head: &str) -> Dir {
    let repo = shop();
    let tests = "it('old', () => { throw new Error('broken'); });
it('sound', () => { require('assert').equal(require('../rules.js').rule, 'yes'); });\n";
    repo.with_node_modules()
        .scripts(&[("test", script)])
        .file(".gitignore", "node_modules\ncoverage\ntest-results\n")
        .file(
            "rules.js",
            "exports.rule = 'yes';\nexports.unused = () => {\n  return 1;\n};\n",
        )
        .file("test/rules.test.js", format!("{head}\n{tests}"));
    repo
}

#[test]
#[ignore = "needs mocha"]
fn mocha_goes_on_despite_its_configuration() {
    let repo = javascript("mocha", "");
    repo.file(".mocharc.json", r#"{ "bail": true }"#);
    looks_behind_the_old_failure(&repo, "rules.js");
}

#[test]
#[ignore = "needs mocha"]
fn a_failing_mocha_hook_is_not_excused() {
    let repo = javascript("mocha", "beforeEach(() => { throw new Error('broken'); });");
    is_not_excused(&repo);
}

#[test]
#[ignore = "needs mocha"]
fn a_failing_global_teardown_is_not_excused() {
    let repo = javascript("mocha -r ./down.js", "");
    repo.file(
        "down.js",
        "exports.mochaGlobalTeardown = () => { throw new Error('stuck'); };\n",
    );
    is_not_excused(&repo);
}

#[test]
#[ignore = "needs jest"]
fn jest_goes_on_to_its_later_files() {
    let repo = javascript("jest -i --bail", "");
    let tests = repo.read("test/rules.test.js");
    let (old, sound) = tests.trim().split_once('\n').unwrap();
    // Jest starts with the largest file.
    repo.file("jest.config.js", "module.exports = { bail: 1 };\n")
        .file("test/a.test.js", format!("{old}{}", "\n".repeat(200)))
        .file("test/rules.test.js", sound);
    looks_behind_the_old_failure(&repo, "rules.js");
}

#[test]
#[ignore = "needs vitest"]
fn vitest_goes_on_despite_its_configuration() {
    let repo = javascript("vitest run", "");
    repo.file(
        "vitest.config.mjs",
        "export default { test: { globals: true, bail: 1 } };\n",
    );
    looks_behind_the_old_failure(&repo, "rules.js");
}

#[test]
#[ignore = "needs playwright"]
fn playwright_goes_on_despite_its_configuration() {
    let repo = javascript(
        "playwright test",
        "const it = require('@playwright/test').test;",
    );
    repo.file(
        "playwright.config.js",
        "module.exports = { maxFailures: 1 };\n",
    )
    .suite("npm test");
    looks_behind_the_old_failure(&repo, "rules.js");
}

#[test]
#[ignore = "needs jest, mocha and c8"]
fn a_missed_coverage_threshold_is_not_excused() {
    for (script, head) in [
        ("jest --coverage", ""),
        ("c8 --check-coverage --lines 100 mocha", ""),
        (
            "node --test --experimental-test-coverage --test-coverage-lines=100",
            "const { it } = require('node:test');",
        ),
    ] {
        let repo = javascript(script, head);
        repo.file(
            "jest.config.js",
            "module.exports = { coverageThreshold: { global: { lines: 100 } } };\n",
        );
        is_not_excused(&repo);
    }
}

#[test]
#[ignore = "needs node"]
fn a_node_test_file_that_exits_midway_is_not_excused() {
    let head = "const { it, after } = require('node:test');
after(() => new Promise(() => setImmediate(() => process.exit(1))));";
    is_not_excused(&javascript("node --test", head));
}

fn go(command: &str, old: &str) -> Dir {
    let repo = shop();
    let tests = format!(
        "package shop\n\nimport \"testing\"\n\nfunc Test_old(t *testing.T) {{ {old}(\"broken\") }}
func Test_sound(t *testing.T) {{ if Rule != \"yes\" {{ t.Fatal(Rule) }} }}\n"
    );
    repo.suite(command)
        .file("go.mod", "module shop\n\ngo 1.21\n")
        .file("rules.go", "package shop\n\nvar Rule = \"yes\"\n")
        .file("rules_test.go", tests);
    repo
}

#[test]
#[ignore = "needs go"]
fn go_goes_on() {
    looks_behind_the_old_failure(&go("go test -failfast ./...", "t.Fatal"), "rules.go");
}

#[test]
#[ignore = "needs go"]
fn go_goes_on_despite_a_configured_variable() {
    let repo = go("go test ./...", "t.Fatal");
    let config = repo.read("regress.toml") + "\n[env]\nGOFLAGS = '-failfast'\n";
    looks_behind_the_old_failure(repo.file("regress.toml", config), "rules.go");
}

#[test]
#[ignore = "needs go"]
fn a_go_panic_is_not_excused() {
    is_not_excused(&go("go test ./...", "panic"));
}

#[test]
#[ignore = "needs go"]
fn a_rerun_takes_nothing_from_the_cache_of_go() {
    let repo = go("go test -failfast ./...", "t.Fatal");
    // Go does not see what a child process touches, so it would replay this test.
    let logs = r#"package other

import ("os/exec"; "testing")

func TestOther(t *testing.T) { exec.Command("/bin/sh", "-c", "echo other >> $RAN_LOG").Run() }
"#;
    repo.file("other/other_test.go", logs)
        .branch_off()
        .file("notes.txt", "A change.\n");
    repo.run(
        repo.program("go")
            .args(["test", "-failfast=false", "./other"]),
    )
    .exits(0);
    let (analysed, logged) = repo.logging(|| repo.triage(&[]));
    analysed.ran.exits(0);
    assert!(logged.contains(&"other".to_owned()), "{}", analysed.ran);
}

#[test]
#[ignore = "needs rspec"]
fn rspec_goes_on_despite_its_configuration() {
    let repo = shop();
    let specs = "require_relative '../rules'\nRSpec.describe 'rules' do
  it('old') { raise 'broken' }\n  it('sound') { expect(RULE).to eq 'yes' }\nend\n";
    repo.suite("rspec")
        .file(".rspec", "--fail-fast\n")
        .file("rules.rb", "RULE = 'yes'\n")
        .file("spec/rules_spec.rb", specs);
    looks_behind_the_old_failure(&repo, "rules.rb");
}

#[test]
#[ignore = "needs phpunit"]
fn phpunit_that_stops_is_not_excused() {
    let repo = shop();
    let test = "<?php class ATest extends PHPUnit\\Framework\\TestCase { function test_old() { $this->fail('broken'); } }";
    repo.suite("phpunit tests")
        .file(
            "phpunit.xml",
            r#"<phpunit stopOnFailure="true" cacheResult="false"/>"#,
        )
        .file("tests/ATest.php", test);
    is_not_excused(&repo);
}

#[test]
#[ignore = "needs phpunit"]
fn what_else_phpunit_is_set_to_fail_on_is_not_excused() {
    let class = |more: &str| {
        format!(
            "<?php class ATest extends PHPUnit\\Framework\\TestCase {{ function test_old() {{ $this->fail('broken'); }}\n{more} }}"
        )
    };
    let risky = "function test_new() {}";
    let warns = "function test_new() { $this->addWarning('odd'); $this->assertTrue(true); }";
    for (option, setting, new, code) in [
        ("", "failOnRisky='true'", risky, 1),
        ("--fail-on-risky", "", risky, 1),
        ("", "failOnWarning='true'", warns, 1),
        ("", "failOnWarning='true'", risky, 0),
        ("", "failOnRisky='false'", risky, 0),
    ] {
        let repo = shop();
        repo.suite(&format!("phpunit {option} tests"))
            .file(
                "phpunit.xml",
                format!("<phpunit {setting} cacheResult='false'/>"),
            )
            .file("tests/ATest.php", class(""))
            .branch_off()
            .file("tests/ATest.php", class(new));
        repo.triage(&[])
            .judges("old", "pre-existing")
            .ran
            .exits(code);
    }
}

#[test]
#[ignore = "needs jest"]
fn an_obsolete_snapshot_is_not_excused() {
    let repo = javascript("jest --ci", "");
    let gone = "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`gone 1`] = `1`;\n";
    repo.file("test/__snapshots__/rules.test.js.snap", gone);
    is_not_excused(&repo);
}
