//! Files that are too large, too deep or no files at all, and small files that ask for endless work.

use std::fs::{
    File, {self},
};
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{Dir, STRATEGY, shop};

const MIB: u64 = 1024 * 1024;

const WORKFLOW: &str = ".github/workflows/ci.yml";
const GITLAB: &str = ".gitlab-ci.yml";
const CIRCLE: &str = ".circleci/config.yml";
const MAP: &str = ".claude/testing/test-map.json";
const USE_CASES: &str = ".claude/rules/product.md";

const FULL: &[&str] = &["full", "--dry-run"];
const CHECKS: &[&str] = &["full", "--dry-run", "--checks"];

/// A repo with a strategy and one use case.
fn with_strategy() -> Dir {
    let shop = shop();
    shop.file(
        STRATEGY,
        include_str!("../../fixtures/store/shop/.claude/skills/test-strategy/SKILL.md"),
    )
    .file(USE_CASES, "| ID | Name |\n| UC-1 | Pay |\n");
    shop
}

fn holding(file: &str, content: &str) -> Dir {
    let shop = shop();
    shop.file(file, content);
    shop
}

/// The lines for 0, 1, … `count - 1`.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// With `file` too large, a FIFO and a device in turn, the call stops and names it.
#[track_caller]
fn assert_guarded(repo: &Dir, file: &str, limit_in_mib: u64, args: &[&str]) {
    let path = repo.file(file, "").path.join(file);
    let refuses = |cause: &str| {
        repo.regress(args)
            .exits(2)
            .says(&format!("{file}: {cause}"))
            .never_says("Gate result");
        fs::remove_file(&path).unwrap();
    };
    let sparse = File::create(&path).unwrap();
    sparse.set_len(limit_in_mib * MIB + 1).unwrap();
    refuses(&format!("is larger than the limit of {limit_in_mib} MiB"));
    repo.fifo(file);
    refuses("is not a regular file");
    symlink("/dev/zero", &path).unwrap();
    refuses("is not a regular file");
}

#[track_caller]
fn assert_refused(repo: &Dir, args: &[&str], file: &str, limit: &str) {
    repo.regress(args)
        .exits(2)
        .says(&format!("{file}:"))
        .says(&format!("past the limit of {limit}"));
}

#[test]
fn manifests_and_ci_files_are_regular_files_of_at_most_8_mib() {
    for file in [
        "regress.toml",
        "package.json",
        "deno.json",
        "composer.json",
        "Cargo.toml",
        "pyproject.toml",
        "tox.ini",
        "Makefile",
        "justfile",
        "Taskfile.yml",
        WORKFLOW,
        GITLAB,
        CIRCLE,
    ] {
        assert_guarded(&shop(), file, 8, FULL);
    }
    assert_guarded(shop().suite("true"), WORKFLOW, 8, CHECKS);
}

#[test]
fn so_are_the_files_that_they_include() {
    for (file, content, included) in [
        ("Makefile", "include more.mk", "more.mk"),
        ("justfile", "import 'more.just'", "more.just"),
        ("package.json", "{}", "pnpm-workspace.yaml"),
        ("package.json", r#"{"workspaces": ["web"]}"#, "lerna.json"),
        (GITLAB, "include: more.yml", "more.yml"),
        (WORKFLOW, "jobs: {a: {steps: [uses: ./a]}}", "a/action.yml"),
    ] {
        assert_guarded(&holding(file, content), included, 8, FULL);
    }
}

#[test]
fn so_is_markdown_of_every_kind() {
    assert_guarded(&shop(), STRATEGY, 8, FULL);
    assert_guarded(&shop(), "README.md", 8, FULL);
    for rules in [USE_CASES, ".claude/rules/architecture.md"] {
        assert_guarded(&with_strategy(), rules, 8, &["list"]);
    }
    let skill = ".claude/skills/UC-1-pay/SKILL.md";
    assert_guarded(with_strategy().commit(), skill, 8, &["map", "trace"]);
    for call in [
        ["full", "--plan"],
        ["accept", "--plan"],
        ["full", "--state"],
    ] {
        let args = [&call[..], &["given.md"]].concat();
        assert_guarded(shop().suite("true"), "given.md", 8, &args);
    }
    let repo = holding("state.md", "```\nplan: plan.md\n```\n");
    let args = ["full", "--state", "state.md"];
    assert_guarded(repo.suite("true"), "plan.md", 8, &args);
}

#[test]
fn a_map_may_have_256_mib_and_a_baseline_1024() {
    let repo = with_strategy();
    assert_guarded(&repo, MAP, 256, &["map", "check"]);
    assert_guarded(&repo, MAP, 256, &["map", "stamp"]);
    assert_guarded(&repo, "a.json", 1024, &["full", "--baseline", "a.json"]);
}

#[test]
fn a_scoped_run_selects_nothing_from_a_map_past_the_limit() {
    let repo = with_strategy();
    let sparse = File::create(repo.path.join("a.json")).unwrap();
    sparse.set_len(256 * MIB + 1).unwrap();
    repo.regress(&["shop:UC-1", "--map", "a.json"])
        .exits(3)
        .says("a.json: is larger than the limit of 256 MiB");
    let mut command = repo.command(&["shop:UC-1", "--map", "-"]);
    repo.run(command.stdin(File::open("/dev/zero").unwrap()))
        .exits(3)
        .says("<stdin>: is larger than the limit of 256 MiB");
}

#[test]
fn a_report_that_is_too_large_too_deep_or_a_device_leaves_the_results_unknown() {
    for (command, flaw) in [
        (
            "dd if=/dev/null of=r.xml bs=1 seek=1073741825",
            "r.xml is larger than the limit of 1024 MiB",
        ),
        ("ln -s /dev/zero r.xml", "it is not a regular file"),
        (
            "printf '<testsuite>%.0s' $(seq 100000) > r.xml",
            "r.xml nests suites past the limit of 256 levels",
        ),
    ] {
        let analysed = shop().analyse(&["full", "--command", command, "--reports", "r.xml"]);
        let ran = &analysed.finds("results-unavailable", "warning").ran;
        assert!(ran.stdout.contains(flaw), "{ran}");
    }
}

#[test]
fn nesting_is_bounded() {
    let lists = "[".repeat(100_000);
    for (file, content, levels) in [
        ("package.json", format!("{{\"name\": {lists}"), 128),
        ("regress.toml", format!("a = {lists}"), 80),
        ("pyproject.toml", "a.".repeat(100_000) + "a = 1", 80),
        (GITLAB, lists.clone(), 64),
        (WORKFLOW, "- ".repeat(100_000), 64),
    ] {
        let repo = holding(file, &content);
        assert_refused(&repo, FULL, file, &format!("{levels} levels"));
    }
    let (open, close) = ("( ".repeat(60), " )".repeat(60));
    let targets = lines(60, |n| format!("t{n}:\n\t{open}make t{}{close}", n + 1));
    let repo = holding("Makefile", &format!("test: t0\n{targets}"));
    assert_refused(&repo, FULL, "Makefile", "256 levels");
}

#[test]
fn aliases_are_bounded_by_what_they_expand_to() {
    let doubling = lines(30, |n| format!("a{}: &a{0} [*a{n}, *a{n}]", n + 1));
    let repo = holding(GITLAB, &format!("a0: &a0 [x]\n{doubling}"));
    assert_refused(&repo, FULL, GITLAB, "250000 values");

    let copies = format!("a: &a {}\nb: [{}]", "x".repeat(99_999), "*a,".repeat(999));
    assert_refused(&holding(GITLAB, &copies), FULL, GITLAB, "32 MiB");

    let jobs = lines(150, |n| format!("test{n}: {{<<: *job}}"));
    let repo = holding(GITLAB, &format!(".job: &job {{script: pytest}}\n{jobs}"));
    repo.file("test_a.py", "").regress(FULL).exits(0);
}

#[test]
fn variables_and_templates_cannot_fill_the_memory() {
    let long = "x".repeat(60_000);
    let words = |letter: char| lines(20_000, |n| format!("{letter}{n}")).replace('\n', " ");
    let jobs = |job: &str| lines(5000, |n| format!("  test{n}: {job}"));
    for (file, content) in [
        (
            "Makefile",
            format!("A := {long}\n") + &lines(5000, |n| format!("B{n} := $(A)")),
        ),
        (
            "Makefile",
            format!("test:\n\t$(foreach a,{},{long})", "a ".repeat(20_000)),
        ),
        ("Makefile", format!("{}: {}", words('a'), words('b'))),
        (
            "justfile",
            format!("a := 'x'\n{}", "a := a + a\n".repeat(15))
                + &lines(5000, |n| format!("b{n} := a")),
        ),
        (
            "Taskfile.yml",
            format!("tasks: {{test: a}}\nvars:\n  A: {long}\n") + &jobs("'{{.A}}'"),
        ),
        (
            "package.json",
            json!({"scripts": {"test": lines(20_000, |n| format!("A{n}=1"))}}).to_string(),
        ),
        (
            WORKFLOW,
            format!("env: {{A: {long}}}\njobs:\n") + &jobs("{steps: [run: a]}"),
        ),
        (
            GITLAB,
            format!("  .a: {{script: {long}}}\n") + &jobs("{extends: .a}"),
        ),
        (
            CIRCLE,
            format!("commands: {{a: {{steps: [run: {long}]}}}}\njobs:\n") + &jobs("{steps: [a]}"),
        ),
    ] {
        assert_refused(&holding(file, &content), FULL, file, "128 MiB");
    }
}

#[test]
fn scripts_cannot_multiply_their_arguments_or_their_calls_without_end() {
    let long_comment = format!("sh NEXT; sh NEXT # {}", "x".repeat(60_000));
    for body in [r#"sh NEXT "$@" "$@""#, &long_comment] {
        let repo = shop();
        for n in 0..30 {
            repo.file(
                &format!("{n}.sh"),
                body.replace("NEXT", &format!("{}.sh", n + 1)),
            );
        }
        repo.scripts(&[("test", "sh 0.sh a")]);
        assert_refused(&repo, FULL, ".sh", "128 MiB");
    }
    let repo = holding("Makefile", "test:\n\t$(MAKE) test A=$(A)a\n");
    assert_refused(&repo, FULL, "Makefile", "64 levels");
}

#[test]
fn commands_and_rules_are_not_compared_in_pairs_without_end() {
    let workflow = |program: &str| {
        let steps = lines(2001, |n| format!("    - run: {program}={n}"));
        format!("on: pull_request\njobs:\n  a:\n    steps:\n{steps}")
    };
    let targets = lines(2001, |n| format!("test-{n}:\n\tpytest"));
    for (file, content) in [
        ("Makefile", targets),
        (WORKFLOW, workflow("pytest --maxfail")),
    ] {
        let repo = holding(file, &content);
        assert_refused(repo.file("test_a.py", ""), FULL, file, "2000 commands");
    }
    let repo = holding(WORKFLOW, &workflow("eslint --max-warnings"));
    assert_refused(repo.suite("true"), CHECKS, WORKFLOW, "2000 commands");

    let needs = lines(5000, |n| format!("test: a{n}"));
    let patterns = lines(500, |n| format!("%.{n:0>99}: b"));
    let repo = holding("Makefile", &(needs + &patterns));
    assert_refused(&repo, FULL, "Makefile", "128 MiB");
}

#[test]
fn cycles_between_recipes_are_detected() {
    for (file, content) in [
        ("Makefile", "test:\n\tmake a\na:\n\tmake test\n"),
        ("justfile", "test:\n  just a\na: test\n"),
        ("Taskfile.yml", "tasks: {test: {deps: [a]}, a: task test}"),
        ("deno.json", r#"{"tasks": {"test": "deno task test"}}"#),
        ("composer.json", r#"{"scripts": {"test": "@test"}}"#),
    ] {
        let repo = holding(file, content);
        repo.file("a_test.ts", "").file("tests/ATest.php", "");
        repo.regress(FULL).exits(2).says(file).says("cycle");
    }
    let repo = holding("justfile", "import 'justfile'\n");
    assert_refused(&repo, FULL, "justfile", "64 imports");
}

#[test]
fn a_bottomless_value_is_unknown_and_the_rest_is_still_read() {
    let nested = |open: &str, core: &str, close: &str, depth| {
        [&open.repeat(depth), core, &close.repeat(depth)].concat()
    };
    let quoted = nested("quote(", "\"'\"", ")", 100);
    let globs = [300, 100_000].map(|depth| nested("{a,", "", "}", depth));
    for (file, content, command) in [
        (
            "justfile",
            format!("a := {quoted}\ntest:\n  pytest"),
            "just test",
        ),
        (
            "Makefile",
            format!("A := {}\ntest:\n\tpytest", nested("$(", "", ")", 100_000)),
            "make test",
        ),
        (
            "package.json",
            json!({"scripts": {"test": "jest; pnpm -r test"}, "workspaces": globs}).to_string(),
            "npm test",
        ),
        (
            WORKFLOW,
            format!(
                "on: pull_request\njobs:\n  a:\n    steps: [run: pytest, run: a {}]",
                nested("$(", "", ")", 50_000)
            ),
            "pytest",
        ),
    ] {
        let outline = holding(file, &content).outline(&["full", "--checks"]);
        assert!(outline[0].contains(command), "{file}: {outline:?}");
    }
}

#[test]
fn a_wide_table_with_a_long_title_costs_no_more_for_each_row() {
    let header = format!(
        "| ID | {} {}|\n",
        "a".repeat(1 << 20),
        "| a ".repeat(50_000)
    );
    let rows = lines(20_000, |n| format!("| UC-{n} | Pay |"));
    let ran = with_strategy()
        .file(USE_CASES, header + &rows)
        .regress(&["list"]);
    assert_eq!(ran.exits(0).stdout.matches("UC-").count(), 20_000);
}

#[test]
fn what_the_tests_of_a_report_share_is_cut_before_each_gets_a_copy() {
    let long = "a".repeat(100_000);
    for report in [
        format!("<testsuite file='{long}'><testcase name='b'/></testsuite>"),
        json!({"testResults": [{"name": long, "assertionResults": [{"status": "passed"}]}]})
            .to_string(),
        format!("    ok 1 - b\nok 1 - {long}\n1..1\n"),
        format!(
            "TAP version 13\n# {long}\nok 1 b\n1..1\n{}",
            "# pass  1\n".repeat(99)
        ),
    ] {
        let repo = holding("sample", &report);
        let analysed = (repo.suite("cp sample report")).analyse(&["full", "--reports", "report"]);
        let test = analysed.json["runs"][0]["tests"][0].to_string();
        assert!((1024..2048).contains(&test.len()), "{test}");
    }
}
