//! Of two commands, the one that loses no tests and asks least of the machine.

use super::{CRATE, PY_TEST, RUST_TEST, WORKFLOW, chooses, plans, repo, workflow};

#[test]
fn each_further_project_of_a_runner_adds_tests() {
    let scripts = [
        ("test", "vitest run --project api --project cli"),
        ("test:api", "vitest run --project api"),
    ];
    chooses(repo(&[]).scripts(&scripts), "npm test");
}

#[test]
fn a_part_does_not_replace_a_test_script_whose_own_program_it_drops() {
    let repo = repo(&[("compare.js", ""), ("a/a.test.js", ""), ("b/b.test.js", "")]);
    let scripts = [
        ("test", "jest a && node --expose-gc compare.js"),
        ("test:cov", "jest --coverage"),
    ];
    chooses(repo.scripts(&scripts), "npm test && npm run test:cov");
}

#[test]
fn a_cargo_plugin_is_not_needed_for_the_same_test_files() {
    let repo = repo(&[("Cargo.toml", CRATE), ("src/lib.rs", RUST_TEST)]);
    repo.file("ci/test.sh", "cargo hack test --each-feature\ncargo test\n");
    chooses(repo.file(WORKFLOW, workflow("sh ci/test.sh")), "cargo test");
    let makefile = "test:\n\tcargo test\ntest-all:\n\tcargo hack test --each-feature\n";
    chooses(repo.file("Makefile", makefile), "make test");
}

#[test]
fn a_plain_command_beats_a_join_that_reaches_no_more() {
    let config = workflow("python tests/test_a.py && pytest tests/test_b.py");
    let repo = repo(&[
        ("pytest.ini", ""),
        ("tests/test_a.py", PY_TEST),
        ("tests/test_b.py", PY_TEST),
    ]);
    chooses(repo.file(WORKFLOW, config), "python3 -m pytest");
}

#[test]
fn a_stray_member_does_not_outweigh_all_features() {
    let manifest = format!("{CRATE}[workspace]\nmembers = ['smoke']\n");
    let repo = repo(&[
        ("Cargo.toml", &manifest),
        ("smoke/Cargo.toml", CRATE),
        ("smoke/src/lib.rs", RUST_TEST),
        (WORKFLOW, &workflow("cargo test --all-features")),
    ]);
    for index in 0..10 {
        repo.file(&format!("tests/t{index}.rs"), RUST_TEST);
    }
    chooses(
        &repo,
        "cargo test --all-features && (cd smoke && cargo test)",
    );
}

#[test]
fn a_variable_for_the_workflow_s_own_scripts_is_filled_in_and_not_passed_on() {
    let config = "on: push\nenv: {EXTRA: --all-features, TOOL_VERSION: 4}\njobs: {test: {steps: [{run: cargo test $EXTRA}]}}";
    chooses(&repo(&[(WORKFLOW, config)]), "cargo test --all-features");
}

#[test]
fn tox_gets_its_environment_before_the_runner_s_arguments() {
    let config = workflow("tox -- -v");
    chooses(&repo(&[(WORKFLOW, &config)]), "tox -e py -- -v");
}

#[test]
fn a_linter_s_rules_for_pytest_do_not_make_it_the_runner() {
    let repo = repo(&[
        ("pyproject.toml", "[tool.ruff.lint.flake8-pytest-style]\n"),
        (
            "test_a.py",
            "class A(TestCase):\n    def test_a(self): pass\n",
        ),
    ]);
    chooses(&repo, "python3 -m unittest discover");
}

#[test]
fn a_cmake_switch_is_found_in_any_form_of_option() {
    for option in [
        "cmake_dependent_option(SHOP_TESTS\n  \"Tests (slow)\" OFF\n  \"A;B\" OFF)",
        "option(SHOP_TESTS \"Tests\")",
    ] {
        let lists = format!("{option}\nenable_testing()\nadd_test(a a)\n");
        repo(&[("CMakeLists.txt", &lists)])
            .regress(&["full", "--dry-run"])
            .prints("Command: cmake -S . -B build -DSHOP_TESTS=ON && cmake --build build && ctest --test-dir build --output-on-failure --no-tests=error");
    }
}

#[test]
fn nested_modules_that_one_job_tests_are_joined() {
    for (folder, word) in [("plugin", "plugin"), ("-P", "./-P")] {
        let config = format!(
            "on: push\njobs: {{test: {{steps: [{{run: go test ./...}}, {{run: go test ./..., working-directory: '{folder}'}}]}}}}"
        );
        let repo = repo(&[
            ("go.mod", ""),
            ("a_test.go", ""),
            (&format!("{folder}/go.mod"), ""),
            (&format!("{folder}/a_test.go"), ""),
            (WORKFLOW, &config),
        ]);
        chooses(
            &repo,
            &format!("go test ./... && (cd {word} && go test ./...)"),
        );
    }
}

#[test]
fn what_an_earlier_job_built_is_not_asked_for() {
    for line in ["tox --installpkg dist/*.whl", "tox --installpkg=dist/a.whl"] {
        chooses(&repo(&[(WORKFLOW, &workflow(line))]), "tox -e py");
    }
}

#[test]
fn tox_gets_a_factor_that_installs_the_framework() {
    let settings =
        "[testenv]\ncommands = pytest\ndependency_groups =\n  test\n  web2: web2\n  web3: web3\n";
    let repo = repo(&[("tox.ini", settings), (WORKFLOW, &workflow("tox"))]);
    chooses(&repo, "tox -e py-web2");
}

#[test]
fn an_upload_to_a_test_track_is_no_suite() {
    let workflow = "on: push\njobs:\n  test:\n    steps:\n      - run: fastlane uploadToInternalTest\n      - run: ./deploy-to-test.sh\n";
    let shop = repo(&[
        (".github/workflows/ci.yml", workflow),
        ("native/sum_test.zig", ""),
    ]);
    shop.script("deploy-to-test.sh", "rsync -a . \"$HOST\"");
    shop.regress(&["full", "--dry-run"])
        .exits(2)
        .never_says("Command:");
}

#[test]
fn a_script_for_all_tests_that_installs_loses_to_the_plain_one() {
    let shop = repo(&[
        (
            "all-tests.js",
            "execSync('npm install'); execSync('npm test');",
        ),
        ("cart.test.js", "test('total', () => {});"),
    ]);
    shop.scripts(&[("test:all", "node all-tests.js"), ("test", "jest")]);
    plans(&shop, &["npm test"], &[]);
}

#[test]
fn a_broken_makefile_stops_the_call_only_if_it_may_run_tests() {
    let shop = repo(&[
        ("Makefile", "serve:\n  node app.js\n"),
        ("cart.test.js", ""),
    ]);
    shop.scripts(&[("test", "jest")]);
    plans(&shop, &["npm test"], &[]);
    shop.file("Makefile", "test:\n  node app.js\n");
    let ran = shop.regress(&["full", "--dry-run"]);
    ran.exits(2).says("indented with spaces");
}
