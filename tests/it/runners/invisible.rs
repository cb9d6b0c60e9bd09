//! What tests see of the asking for results, and the runners that they start themselves.

use crate::support::{Dir, shop};

/// Saves the variables, and starts a runner that fails and prints TAP.
const INNER: &str = "env | sort > \"$SEEN\"\ncd \"$INNER\"\npytest -q\ngo test\nprintf '1..1\\nnot ok 1 - inner\\n'\ntrue";

/// Runs `command`, whose one test starts `$INNER/run`, from a script that might start any runner.
#[track_caller]
fn nothing_shows(shop: &Dir, command: &str) {
    let inner = shop.dir("../inner");
    inner
        .script("run", INNER)
        .file("test_a.py", "def test_inner(): assert 0\n")
        .file("go.mod", "module inner\n")
        .file(
            "a_test.go",
            "package p\nimport \"testing\"\nfunc TestInner(t *testing.T) { t.Fail() }\n",
        );
    shop.script("prepare", "true");
    let (folder, seen) = (
        inner.path.display().to_string(),
        inner.path.join("seen").display().to_string(),
    );
    let variables = [("INNER", &*folder), ("SEEN", &*seen)];
    let command = format!("./prepare && {command}");
    let analysed = shop.analyse_with(&["full", "--command", &command], &variables);
    analysed.counts([1, 0, 0, 0]).ran.exits(0);
    let asked = inner.read("seen");

    shop.run(shop.program("sh").args(["-c", &command]).envs(variables))
        .exits(0);
    let bare = inner.read("seen");
    let is_added = |line: &&str| {
        !bare.lines().any(|known| known == *line)
            && ![
                "BATS_",
                "OLDPWD=",
                "SHLVL=",
                "npm_config_yes=",
                "REGRESS_RUNNING",
            ]
            .iter()
            .any(|start| line.starts_with(start))
    };
    assert_eq!(Vec::from_iter(asked.lines().filter(is_added)), [""; 0]);
}

#[test]
#[ignore = "needs go and pytest"]
fn go() {
    let shop = shop();
    shop.file("go.mod", "module shop\n\ngo 1.21\n").file(
        "a_test.go",
        "package p\nimport (\"os\"; \"os/exec\"; \"testing\")\nfunc TestA(t *testing.T) {\n\
         if testing.Verbose() { t.Fatal(\"verbose\") }\n\
         run := exec.Command(os.Getenv(\"INNER\") + \"/run\"); run.Stdout = os.Stdout; run.Run()\n}\n",
    );
    nothing_shows(&shop, "go test");
    let verbose = shop.analyse(&["full", "--command", "go test -v"]);
    verbose.counts([0, 1, 0, 0]);
}

#[test]
#[ignore = "needs go and pytest"]
fn cargo() {
    let shop = shop();
    shop.file("Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n").file(
        "src/main.rs",
        "fn main() {}\n#[test] fn a() { std::process::Command::new(std::env::var(\"INNER\").unwrap() + \"/run\").status().unwrap(); }",
    );
    nothing_shows(&shop, "cargo test -q");
}

#[test]
#[ignore = "needs rspec, go and pytest"]
fn rspec() {
    let shop = shop();
    shop.file(
        "spec/a_spec.rb",
        "RSpec.describe('a') { it('runs') { system(ENV['INNER'] + '/run') } }",
    );
    nothing_shows(&shop, "rspec");
}

#[test]
#[ignore = "needs phpunit, go and pytest"]
fn phpunit() {
    let shop = shop();
    shop.file("phpunit.xml", "<phpunit failOnWarning=\"true\"/>").file(
        "ATest.php",
        "<?php class ATest extends PHPUnit\\Framework\\TestCase { function testA() { exec(getenv('INNER') . '/run'); $this->assertTrue(true); } }",
    );
    nothing_shows(&shop, "phpunit --version && phpunit ATest.php");
}

#[test]
#[ignore = "needs bats, go and pytest"]
fn bats() {
    let shop = shop();
    shop.file("a.bats", "@test a {\n  \"$INNER/run\"\n}\n");
    nothing_shows(&shop, "bats a.bats");
}

#[test]
#[ignore = "needs node"]
fn a_shim_passes_on_names_that_a_shell_would_drop() {
    let shop = shop();
    shop.file("a.test.js", "require('node:test')('a', () => require('node:assert').equal(process.env['FIRST-NAME'], 'Kim'));")
        .suite("env FIRST-NAME=Kim node --test");
    // No `#!` line can hold a path with a blank.
    let temporary = shop.dir("../with blank").path.display().to_string();
    shop.analyse(&["full"]).counts([1, 0, 0, 0]);
    shop.analyse_with(&["full"], &[("TMPDIR", &temporary)])
        .counts([1, 0, 0, 0]);
}

#[test]
#[ignore = "needs pytest"]
fn a_version_manager_that_falls_back_on_the_path_reaches_the_real_program() {
    let shop = shop();
    shop.file("test_a.py", "def test_a(): pass\n")
        .script(
            "shims/pytest",
            "exec \"$(PATH=$(echo \"$PATH\" | sed \"s|${0%/*}:||\") command -v pytest)\" \"$@\"",
        )
        .suite("pytest");
    let path = format!(
        "{}/shims:{}",
        shop.path.display(),
        std::env::var("PATH").unwrap()
    );
    shop.analyse_with(&["full", "--timeout", "60"], &[("PATH", &path)])
        .counts([1, 0, 0, 0]);
}

#[test]
#[ignore = "needs pytest"]
fn a_runner_that_the_tests_of_an_unread_one_start_does_not_count() {
    let shop = shop();
    shop.file("test_a.py", "def test_inner(): assert 0\n")
        .script("prepare", "true")
        .file(
            "bin/ctest",
            "#!/usr/bin/env python3\nimport os\nos.system('pytest')\n",
        );
    shop.run(shop.program("chmod").args(["+x", "bin/ctest"]))
        .exits(0);
    let analysed = shop.analyse(&["full", "--command", "./prepare && bin/ctest"]);
    assert!(
        analysed.json["runs"][0]["metrics"].is_null(),
        "{}",
        analysed.ran
    );
    analysed.ran.exits(0);
}
