//! `--checks`, with stand-in tools that log how they were called.

mod harm;
mod jobs;
mod pre_commit;

use crate::support::{Dir, Ran, shop};

/// `regress` asks Go for its flags before a run.
const ANSWER_GO_ENV: &str = "[ \"$1\" = env ] && exit";

const TOOLS: &str = "cargo go gofmt prettier eslint tsc playwright pip pre-commit codecov tox docker ruff poe twine python cargo-sort";

/// A repo whose suite is `cargo test`. A tool fails when its call starts with the content of `failing`.
fn project() -> Dir {
    let shop = shop();
    for tool in TOOLS.split(' ') {
        let body = format!(
            "{ANSWER_GO_ENV}\necho \"{tool} $*\" >> \"$RAN_LOG\"\n! echo \"{tool} $*\" | grep -qsf failing"
        );
        shop.script(&format!("../bin/{tool}"), &body);
    }
    shop.suite("cargo test");
    shop
}

fn regress(shop: &Dir, args: &[&str]) -> Ran {
    let path = format!(
        "{}/../bin:{}",
        shop.path.display(),
        std::env::var("PATH").unwrap()
    );
    shop.run(shop.command(args).env("PATH", path))
}

fn checks(shop: &Dir) -> Ran {
    regress(shop, &["full", "--checks"])
}

fn workflow(shop: &Dir, jobs: &str) {
    shop.file(
        ".github/workflows/ci.yml",
        format!("on: pull_request\njobs:\n{jobs}"),
    );
}

fn steps(shop: &Dir, commands: &[&str]) {
    let steps: Vec<_> = commands
        .iter()
        .map(|run| serde_json::json!({ "run": run }))
        .collect();
    workflow(
        shop,
        &format!("  ci:\n    steps: {}\n", serde_json::json!(steps)),
    );
}

fn declare(shop: &Dir, tables: &str) {
    shop.file("regress.toml", format!("command = 'cargo test'\n{tables}"));
}

#[track_caller]
fn lists(ran: &Ran, entry: &str) {
    let is_listed = |line: &str| line.starts_with("Not run:") && line.contains(entry);
    assert!(ran.stdout.lines().any(is_listed), "{entry}\n{ran}");
}

/// Each planned run, as `kind: command`.
fn planned(shop: &Dir) -> Vec<String> {
    let plan = regress(shop, &["full", "--checks", "--dry-run", "--format", "json"]).json();
    let line = |run: &serde_json::Value| {
        format!(
            "{}: {}",
            run["kind"].as_str().unwrap(),
            run["command"].as_str().unwrap()
        )
    };
    plan["runs"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn gates_run_in_order_of_kind_and_each_once() {
    let shop = project();
    steps(
        &shop,
        &[
            "playwright test",
            "go test ./...",
            "cargo build",
            "cargo test",
            "tsc --noEmit",
            "eslint .",
            "eslint  .",
            "prettier --check .",
        ],
    );
    assert_eq!(
        planned(&shop),
        [
            "format: prettier --check .",
            "lint: eslint .",
            "typecheck: tsc --noEmit",
            "build: cargo build",
            "test: cargo test",
            "test: go test ./...",
            "e2e: playwright test"
        ]
    );
    let ran = checks(&shop);
    ran.exits(0)
        .prints("Workspace: 7 runs")
        .prints("Mode: Scoped + full")
        .prints("Overall gate result: PASS");
    assert_eq!(ran.stdout.matches("Mode: Full suite\n").count(), 7);
    assert_eq!(
        shop.logged(),
        [
            "prettier --check .",
            "eslint .",
            "tsc --noEmit",
            "cargo build",
            "cargo test",
            "go test -count=1 -json ./...",
            "playwright test"
        ]
    );
}

#[test]
fn a_failed_check_fails_the_call_and_stops_nothing() {
    let shop = project();
    steps(&shop, &["eslint ."]);
    shop.file("failing", "eslint");
    checks(&shop).exits(1).prints("Overall gate result: FAIL");
    assert_eq!(shop.logged(), ["eslint .", "cargo test"]);
}

#[test]
fn checks_without_tests_can_fail_but_cannot_pass() {
    let shop = project();
    shop.file("regress.toml", "");
    steps(&shop, &["eslint ."]);
    checks(&shop)
        .exits(3)
        .prints("Gate result: PASS")
        .prints("Not run: shop — no full-suite command found")
        .never_says("Overall");
    shop.file("failing", "eslint");
    checks(&shop).exits(1).prints("Overall gate result: FAIL");
}

#[test]
fn the_options_need_a_full_run() {
    let shop = project();
    regress(&shop, &["shop:UC-1", "--checks"])
        .exits(2)
        .says("needs a full run");
    regress(&shop, &["full", "--no-e2e"])
        .exits(2)
        .says("--checks");
    assert!(shop.logged().is_empty());
}

#[test]
fn no_e2e_lists_what_it_leaves_out() {
    let shop = project();
    steps(&shop, &["playwright test"]);
    regress(&shop, &["full:shop", "--checks", "--no-e2e"])
        .exits(0)
        .prints("Not run: shop — ci is left out by --no-e2e (by hand: playwright test)");
    assert_eq!(shop.logged(), ["cargo test"]);
}

#[test]
fn nothing_installs_publishes_or_rewrites_however_deep() {
    let shop = project();
    shop.file("Makefile", "lint: tools\n\teslint .\ntools:\n\t./get.sh\nvet:\n\tgo mod tidy\n\tgit diff --exit-code\n")
        .file("pyproject.toml", "[tool.ruff]\nfix = true\n\n[tool.poe.tasks]\nlint = 'black .'\n")
        .script("get.sh", "pip install x")
        .script("run-tests.sh", "pip install x\nmy-runner")
        .script("check.sh", ". ./get.sh\nmy-checker")
        .script("verify.sh", "X=$(./get.sh)\nmy-checker")
        .file("tox.ini", "[testenv:style]\ncommands = pre-commit run -a\n");
    steps(
        &shop,
        &[
            "pip install x",
            "cargo fmt",
            "cargo +nightly fmt",
            "eslint --fix .",
            "pre-commit run -a",
            "make lint",
            "make vet",
            "./run-tests.sh",
            "./check.sh",
            "./verify.sh",
            "tox -e style",
            "ruff check",
            "mypy --install-types",
            "poe lint",
            "eslint --version",
            "go test ./server &",
            "cargo build && cargo publish",
            "codecov",
            "find . | xargs gofmt -w",
        ],
    );
    checks(&shop).exits(0).says("`cargo fmt`");
    assert_eq!(shop.logged(), ["eslint .", "cargo build", "cargo test"]);
}

#[test]
fn cargo_plug_ins_that_edit_manifests_or_need_toolchains_are_held_back() {
    let shop = project();
    let gates = [
        "cargo hack check --each-feature --no-dev-deps",
        "cargo minimal-versions check",
        "cargo msrv verify",
        "MIRIFLAGS='-Za -Zb' cargo miri test",
    ];
    steps(&shop, &gates);
    let ran = checks(&shop);
    for gate in gates {
        assert!(ran.stdout.contains(&format!("(by hand: {gate})")), "{ran}");
    }
    assert_eq!(shop.logged(), ["cargo test"]);
}

#[test]
fn a_gate_that_cannot_run_is_still_listed() {
    let shop = project();
    shop.file(
        "tox.ini",
        "[testenv:precom]\ncommands = pre-commit run -a\n[testenv:pages]\ncommands =\n  playwright install --with-deps\n  pytest pages\n",
    );
    workflow(
        &shop,
        "  ci:
    steps:
      - run: tox -e precom
      - run: tox -e pages
      - uses: securego/gosec@v2
      - uses: obi1kenobi/cargo-semver-checks-action@v2",
    );
    let ran = checks(&shop);
    for reason in [
        "installs, publishes or rewrites files (by hand: tox -e precom)",
        "installs, publishes or rewrites files (by hand: tox -e pages)",
        "is the action securego/gosec",
        "is the action obi1kenobi/cargo-semver-checks-action",
    ] {
        assert!(ran.stdout.contains(reason), "{ran}");
    }
    assert_eq!(shop.logged(), ["cargo test"]);
}

#[test]
fn the_same_tests_under_the_race_detector_are_another_gate() {
    let shop = project();
    shop.suite("go test ./...");
    steps(&shop, &["go test -v ./...", "go test -race ./..."]);
    assert_eq!(
        planned(&shop),
        ["test: go test ./...", "test: go test -race ./..."]
    );
}

#[test]
fn a_script_that_wraps_several_gates_yields_each() {
    let shop = project();
    shop.file("regress.toml", "")
        .script("ci/run", "set -e\ncd \"$(dirname \"$0\")/..\"\npip install x\ncargo fmt --check\ncargo clippy\ncargo test");
    steps(&shop, &["ci/run"]);
    checks(&shop).exits(0).prints("Not run: None");
    assert_eq!(
        shop.logged(),
        ["cargo fmt --check", "cargo clippy", "cargo test"]
    );
}

#[test]
fn a_check_that_only_prints_keeps_its_verdict() {
    for step in [
        "test -z \"$(gofmt -l .)\"",
        "pip install x\nout=$(gofmt -l .)\nif [ -n \"$out\" ]; then\n  exit 1\nfi",
        "gofmt -l . | tee list\ntest ! -s list",
    ] {
        let shop = project();
        steps(&shop, &[step]);
        checks(&shop).exits(0).prints("Workspace: 2 runs");
        shop.script("../bin/gofmt", "echo main.go");
        checks(&shop).exits(1);
    }
}

#[test]
fn steps_that_cannot_run_here_are_listed_with_their_command() {
    let shop = project();
    workflow(
        &shop,
        "  lint:
    steps:
      - uses: actions/checkout@v5
      - uses: golangci/golangci-lint-action@v8
      - {run: eslint ., env: {KEY: '${{ secrets.KEY }}'}}
      - run: go vet ${{ steps.changed.outputs.all }}
      - run: docker build .
  win:
    runs-on: windows-latest
    steps: [{run: cargo build}]
  db:
    services: {postgres: {image: postgres}}
    steps: [{run: go test ./db}]
",
    );
    let ran = checks(&shop);
    for entry in [
        "lint is the action golangci/golangci-lint-action (by hand: golangci-lint run)",
        "lint needs secrets (by hand: eslint .)",
        "lint has an unresolved expression (by hand: go vet ${{ steps.changed.outputs.all }})",
        "lint needs containers or a cluster (by hand: docker build .)",
        "win needs another OS, Windows (by hand: cargo build)",
        "db needs CI's service containers (by hand: go test ./db)",
    ] {
        assert!(ran.stdout.contains(entry), "{entry}\n{ran}");
    }
    ran.exits(0).never_says("checkout");
    assert_eq!(shop.logged(), ["cargo test"]);
}

#[test]
fn only_what_gates_a_pull_request_counts() {
    let shop = project();
    workflow(
        &shop,
        "  shared: {uses: ./.github/workflows/shared.yml}
  main: {if: \"github.event_name == 'push'\", steps: [{run: go build}]}
  loose: {steps: [{run: eslint ., continue-on-error: true}, {run: tsc || true}]}
",
    );
    shop.file(".github/workflows/shared.yml", "on: workflow_call\njobs: {a: {env: {RUSTFLAGS: -Dwarnings}, steps: [{run: cargo clippy}]}}")
        .file(".github/workflows/night.yml", "on: schedule\njobs: {a: {steps: [{run: go vet}]}}")
        .scripts(&[("build", "tsc")]);
    assert_eq!(
        planned(&shop),
        [
            "lint: RUSTFLAGS=-Dwarnings cargo clippy",
            "test: cargo test"
        ]
    );
}

#[test]
fn gitlab_and_circleci_jobs_count_too() {
    let shop = project();
    shop.file(
        ".gitlab-ci.yml",
        "a: {script: [pip install x, eslint .]}\nb: {only: [tags], script: [go build]}",
    )
    .file(
        ".circleci/config.yml",
        "jobs: {a: {steps: [{run: tsc --noEmit}]}}",
    );
    assert_eq!(
        planned(&shop),
        [
            "lint: eslint .",
            "typecheck: tsc --noEmit",
            "test: cargo test"
        ]
    );
}

#[test]
fn without_ci_scripts_and_targets_are_the_checks() {
    let shop = project();
    shop.scripts(&[
        ("format", "prettier --write ."),
        ("format:check", "prettier --check ."),
        ("lint", "npm run lint:js && node style.js"),
        ("lint:js", "eslint ."),
        ("lint:fix", "eslint --fix ."),
        ("build:watch", "tsc --watch"),
        ("test:unit", "echo none"),
        ("test:e2e", "node browser.js"),
        ("deploy", "tsc && node ship.js"),
    ])
    .file("Makefile", "build:\n\tgo build\nfmt:\n\tnode tidy.js\n");
    assert_eq!(
        planned(&shop),
        [
            "format: npm run format:check",
            "lint: npm run lint",
            "build: make build",
            "test: cargo test",
            "e2e: npm run test:e2e"
        ]
    );
}

#[test]
fn declared_checks_replace_discovered_ones() {
    let shop = project();
    steps(&shop, &["eslint ."]);
    shop.file("web/name", "web\n");
    declare(
        &shop,
        "[[check]]\nname = 'ui'\nkind = 'e2e'\ncommand = 'cat name >> $RAN_LOG'\ndir = 'web'
        [[check]]\nname = 'lint'\ncommand = 'go vet'
        [[check]]\nkind = 'test'\ncommand = 'cargo test'
        [[check]]\nkind = 'format'\ncommand = 'cargo fmt'",
    );
    checks(&shop).exits(0).prints(
        "Not run: shop — format installs, publishes or rewrites files (by hand: cargo fmt)",
    );
    assert_eq!(shop.logged(), ["go vet", "cargo test", "web"]);
}

#[test]
fn a_broken_check_table_stops_the_call() {
    let shop = project();
    for (table, cause) in [
        ("[[check]]\nkind = 'lint'", "has no `command`"),
        ("[[check]]\ncommand = 'x'", "has no `kind`"),
        (
            "[[check]]\ncommand = 'x'\nkind = 'style'",
            "regress.toml:4: `style` is no kind",
        ),
        (
            "[[check]]\ncommand = 'x'\nkind = 'e2e'\nservices = ['db']",
            "unknown service `db`",
        ),
        ("[check]\ncommand = 'x'", "`[[check]]`"),
    ] {
        declare(&shop, table);
        checks(&shop).exits(2).says(cause);
    }
}

#[test]
fn a_check_gets_its_services() {
    let shop = project();
    declare(
        &shop,
        "[[service]]\nname = 'web'\nstart = 'touch up'\nready = 'test -f up'\nstop = 'rm up'
        [[check]]\nkind = 'e2e'\ncommand = 'test -f up'\nservices = ['web']",
    );
    checks(&shop).exits(0).prints("Workspace: 2 runs");
    assert!(!shop.has("up"));
}

#[test]
fn a_run_that_is_no_test_gets_no_findings_about_tests() {
    let shop = project();
    shop.file(
        "regress.toml",
        "[[check]]\nkind = 'lint'\ncommand = 'echo no tests ran in 0.01s; my-linter || true'",
    );
    regress(
        &shop,
        &["full", "--checks", "--analyze", "--format", "json"],
    )
    .exits(3)
    .never_says("no-tests")
    .never_says("results-unavailable")
    .never_says("passed, but");
}

#[test]
fn a_tool_that_make_installs_into_a_computed_folder_is_not_installed() {
    for folder in [
        "$(shell pwd)",
        "$(dir $(abspath $(lastword $(MAKEFILE_LIST))))",
    ] {
        let shop = project();
        let makefile = format!(
            "TOOL = {folder}/bin/tool\nlint: $(TOOL)\n\tgo vet ./...\n$(TOOL):\n\tgo install ./tool\n"
        );
        shop.file("Makefile", makefile);
        steps(&shop, &["make lint"]);
        checks(&shop).exits(0);
        assert_eq!(shop.logged(), ["go vet ./...", "cargo test"]);
    }
}

#[test]
fn a_tool_behind_a_prefix_variable_is_recognised() {
    let shop = project();
    shop.script(
        "verify",
        "export PREFIX=''\npip install .\n${PREFIX}ruff format --check .",
    );
    steps(&shop, &["./verify"]);
    checks(&shop).exits(0);
    assert_eq!(shop.logged(), ["ruff format --check .", "cargo test"]);
}

#[test]
fn a_function_that_is_only_defined_is_no_check() {
    let shop = project();
    shop.script(
        "ci.sh",
        "cover() {\n  go test ./...\n}\npip install .\ncover",
    );
    steps(&shop, &["./ci.sh"]);
    checks(&shop)
        .exits(0)
        .prints("Workspace: 1 runs")
        .never_says("Not run: None");
    assert_eq!(shop.logged(), ["cargo test"]);
}

#[test]
fn a_discovered_suite_that_installs_on_the_way_is_reduced_to_its_tests() {
    let shop = project();
    shop.file("regress.toml", "").file(
        "Makefile",
        "test: develop\n\tcargo test\ndevelop:\n\tpip install .\n",
    );
    checks(&shop).exits(0);
    assert_eq!(shop.logged(), ["cargo test"]);
}

#[test]
fn a_spelling_action_is_listed_and_a_formatter_that_only_lists_runs() {
    let shop = project();
    shop.script("../bin/oxfmt", "echo oxfmt >> \"$RAN_LOG\"");
    workflow(
        &shop,
        "  words:\n    steps:\n    - uses: some/cspell-action@v1\n    - run: oxfmt --list-different\n",
    );
    assert!(
        checks(&shop)
            .exits(0)
            .stdout
            .contains("is the action some/cspell-action")
    );
    assert_eq!(shop.logged(), ["oxfmt", "cargo test"]);
}

#[test]
fn a_declared_check_is_a_repeat_only_of_the_very_same_command() {
    let shop = project();
    shop.scripts(&[("build", "tsc")]);
    declare(
        &shop,
        "[[check]]\nkind = 'build'\ncommand = 'npm run build'
        [[check]]\nkind = 'build'\ncommand = 'NODE_ENV=production npm run build'
        [[check]]\nkind = 'build'\ncommand = 'npm run build'",
    );
    assert_eq!(
        planned(&shop),
        [
            "build: npm run build",
            "build: NODE_ENV=production npm run build",
            "test: cargo test"
        ]
    );
}

#[test]
fn tests_under_other_features_are_no_repeat() {
    let shop = project();
    let others = [
        "cargo test --no-default-features",
        "cargo test --all-features",
        "cargo test --all-features --no-default-features",
    ];
    for suite in ["cargo test", others[0], others[1]] {
        for other in others.into_iter().filter(|other| *other != suite) {
            steps(shop.suite(suite), &[other]);
            assert_eq!(
                planned(&shop),
                [suite, other].map(|it| format!("test: {it}"))
            );
        }
    }
}

#[test]
fn go_mod_tidy_is_a_check_when_it_only_prints_the_difference() {
    let shop = project();
    steps(&shop, &["go mod tidy", "go mod tidy -diff"]);
    assert_eq!(
        planned(&shop),
        ["lint: go mod tidy -diff", "test: cargo test"]
    );
}

#[test]
fn the_same_tests_after_a_build_are_no_repeat() {
    let shop = project();
    shop.scripts(&[("verify", "make build && cargo test")])
        .file("Makefile", "build:\n\tgo build\n")
        .file("failing", "go build");
    steps(&shop, &["npm run verify"]);
    assert_eq!(planned(&shop), ["test: cargo test", "test: npm run verify"]);
    checks(&shop).exits(1);
}

#[test]
fn the_same_tests_after_an_unknown_program_are_no_repeat() {
    let shop = project();
    shop.scripts(&[("verify", "node gen.js && cargo test")])
        .file("gen.js", "");
    steps(&shop, &["npm run verify"]);
    assert_eq!(planned(&shop), ["test: cargo test", "test: npm run verify"]);
}

#[test]
fn the_same_tests_under_another_coverage_threshold_are_no_repeat() {
    let shop = project();
    shop.script("node_modules/.bin/c8", "");
    let ninety = "pytest --cov=x --cov-fail-under=90";
    for (suite, step, runs) in [
        ("pytest", ninety, 2),
        ("pytest --cov=x --cov-fail-under=50", ninety, 2),
        ("node --test", "npx c8 --100 node --test", 2),
        ("pytest", "pytest --cov=x", 1),
        (ninety, "pytest", 1),
        (ninety, &format!("{ninety} -v --cov-report=xml"), 1),
    ] {
        steps(shop.suite(suite), &[step]);
        assert_eq!(planned(&shop).len(), runs, "{step} beside {suite}");
    }
}

#[test]
fn what_stands_in_for_the_suite_gets_its_hidden_variables() {
    let job = |run| format!("  ci:\n    env: {{API_KEY: dummy}}\n    steps: [{{run: {run}}}]\n");
    for (script, step) in [
        (
            "prettier --write . && API_KEY=dummy go test ./...",
            "eslint .",
        ),
        (
            "export API_KEY=dummy && prettier --write . && go test ./...",
            "go test ./...",
        ),
    ] {
        let shop = project();
        shop.file("regress.toml", "")
            .scripts(&[("test", script)])
            .script("../bin/go", "test \"$API_KEY\" = dummy");
        workflow(&shop, &job(step));
        checks(&shop).exits(0);
    }
}

#[test]
fn a_suite_that_is_reduced_to_its_tests_keeps_its_other_checks() {
    let script = "prettier --write . && cargo fmt && eslint . && cargo test";
    for (config, step, logged) in [
        ("", "pip install x", &["eslint .", "cargo test"][..]),
        ("", "eslint .", &["eslint .", "cargo test"]),
        (
            "",
            "tsc --noEmit",
            &["eslint .", "tsc --noEmit", "cargo test"],
        ),
        (
            "[[check]]\nkind = 'lint'\ncommand = 'go vet'",
            "tsc",
            &["go vet", "eslint .", "cargo test"],
        ),
    ] {
        let shop = project();
        shop.file("regress.toml", config)
            .scripts(&[("test", script)])
            .file("failing", "eslint");
        steps(&shop, &[step]);
        checks(&shop)
            .exits(1)
            .says("not run: `cargo fmt`, `prettier --write .`.");
        assert_eq!(shop.logged(), logged);
    }
}

#[test]
fn a_stand_in_for_the_suite_is_joined_by_the_tests_that_it_lacks() {
    let shop = project();
    let script = "prettier --write . && cargo test && go test ./...";
    shop.file("regress.toml", "")
        .scripts(&[("test", script)])
        .script(
            "../bin/go",
            &format!("{ANSWER_GO_ENV}\necho go >> \"$RAN_LOG\"; test \"$API_KEY\" = dummy"),
        );
    workflow(
        &shop,
        "  ci:\n    env: {API_KEY: dummy}\n    steps: [{run: go test ./...}]\n",
    );
    checks(&shop).exits(0);
    assert_eq!(shop.logged(), ["go", "cargo test"]);
}

#[test]
fn an_unknown_program_that_a_reduced_suite_loses_is_listed() {
    let shop = project();
    shop.file("regress.toml", "")
        .file("style.js", "")
        .scripts(&[("test", "prettier --write . && node style.js && cargo test")]);
    checks(&shop).exits(0).prints(
        "Not run: shop — a step of the full suite is not recognized as a check (by hand: node style.js)",
    );
    assert_eq!(shop.logged(), ["cargo test"]);
}

#[test]
fn a_script_that_only_starts_like_a_hook_is_a_check() {
    let shop = project();
    shop.scripts(&[
        ("postcss:lint", "eslint css"),
        ("prelint:js", "go vet"),
        ("lint:js", "eslint ."),
        ("pre-deploy-check", "node ship.js"),
    ]);
    assert_eq!(
        planned(&shop),
        [
            "lint: npm run postcss:lint",
            "lint: npm run lint:js",
            "test: cargo test"
        ]
    );
}

#[test]
fn a_suite_that_builds_and_is_kept_from_watching_runs_once() {
    let shop = project();
    shop.file("regress.toml", "")
        .scripts(&[("test", "ng build && ng test")]);
    steps(&shop, &["npm test"]);
    assert_eq!(planned(&shop), ["test: npm test -- --watch=false"]);
}

#[test]
fn a_threshold_in_a_command_of_its_own_is_run_or_listed() {
    let shop = project();
    let (measure, judge) = ("coverage run -m pytest", "coverage report --fail-under=90");
    shop.suite("pytest")
        .file("Makefile", format!("cover:\n\t{measure}\n\t{judge}\n"));
    steps(&shop, &["make cover"]);
    assert_eq!(planned(&shop), ["test: pytest", "test: make cover"]);
    steps(&shop, &[measure, judge]);
    regress(&shop, &["full", "--checks", "--dry-run"]).prints(&format!(
        "Not run: shop — ci needs what an earlier step makes (by hand: {judge})"
    ));
}

#[test]
fn an_unknown_tool_in_ci_is_listed_unless_it_only_serves_the_job() {
    let shop = project();
    steps(
        &shop,
        &["cargo deadlinks", "cargo hack --version", "cargo metadata"],
    );
    let ran = checks(&shop);
    ran.exits(0)
        .prints("Not run: shop — ci is not recognized as a check (by hand: cargo deadlinks)");
    assert_eq!(ran.stdout.matches("Not run:").count(), 1, "{ran}");
    assert_eq!(shop.logged(), ["cargo test"]);
    regress(&shop, &["full", "--checks", "--strict"]).exits(4);
}

#[test]
fn an_unknown_tool_that_is_told_to_check_is_a_lint() {
    let shop = project();
    steps(&shop, &["cargo-sort --workspace --check"]);
    shop.file("failing", "cargo-sort\n");
    checks(&shop).exits(1);
    assert_eq!(
        shop.logged(),
        ["cargo-sort --workspace --check", "cargo test"]
    );
}

#[test]
fn a_package_is_inspected_after_it_is_built() {
    let shop = project();
    steps(&shop, &["python -m build", "twine check dist/a.whl"]);
    checks(&shop).exits(0);
    assert_eq!(
        shop.logged(),
        ["python -m build", "twine check dist/a.whl", "cargo test"]
    );
}

#[test]
fn a_step_that_shows_what_a_build_left_is_no_build() {
    let shop = project();
    workflow(
        &shop,
        "  ci:
    steps:
      - run: eslint .
      - name: Show build.rs stderr
        run: logview target/stderr",
    );
    assert_eq!(planned(&shop), ["lint: eslint .", "test: cargo test"]);
    checks(&shop).exits(0).never_says("logview");
}

#[test]
fn the_options_of_docker_itself_do_not_hide_a_check_in_a_container() {
    let shop = project();
    let licences = "docker run -i -w /src addlicense -check .";
    steps(&shop, &[licences, "docker run golang gofmt -w ."]);
    let ran = checks(&shop);
    assert!(
        ran.stdout.contains(&format!("by hand: {licences}")),
        "{ran}"
    );
    ran.exits(0).never_says("by hand: docker run golang");
    assert_eq!(shop.logged(), ["cargo test"]);
}

#[test]
fn it_says_when_it_finds_no_check() {
    let shop = project();
    checks(&shop).says("--checks found no check beside the tests");
    shop.scripts(&[("lint", "eslint .")]);
    let ran = checks(&shop);
    assert!(!ran.stderr.contains("found no check"), "{ran}");
}
