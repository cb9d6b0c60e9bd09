//! What a name or a label is believed about, and what only a body can show.

use super::{CRATE, PY_TEST, RUST_TEST, WORKFLOW, chooses, finds_nothing, repo, workflow};

#[test]
fn a_script_that_only_starts_a_runner_counts_under_any_name() {
    chooses(
        repo(&[]).scripts(&[("qa", "eslint . && jest")]),
        "npm run qa",
    );
    finds_nothing(repo(&[]).scripts(&[("ship", "jest && node bump.js")]));
}

#[test]
fn a_script_named_for_deploying_does_so_whatever_program_it_runs() {
    let scripts = [
        ("test", "jest"),
        ("test:all", "npm test && npm run deploy"),
        ("deploy", "node go.js"),
    ];
    chooses(repo(&[]).scripts(&scripts), "npm test");
}

#[test]
fn a_check_target_with_the_projects_own_program_is_a_last_resort() {
    let repo = repo(&[("t.sh", ""), ("check-headers.sh", "")]);
    for body in ["sh check-headers.sh", "flake8\n\tsh t.sh", "some-linter ."] {
        finds_nothing(repo.file("Makefile", format!("check:\n\t{body}\n")));
    }
    chooses(repo.file("Makefile", "check:\n\tsh t.sh\n"), "make check");
    chooses(
        repo.file("go.mod", "").file("a_test.go", ""),
        "go test ./...",
    );
}

#[test]
fn a_ci_step_labelled_as_tests_may_run_the_projects_own_program() {
    for (file, config) in [
        (
            WORKFLOW,
            "on: push\njobs: {all: {steps: [{run: sh a.sh}, {name: Run tests, run: sh t.sh}]}}",
        ),
        (
            ".gitlab-ci.yml",
            "pages: {script: sh a.sh}\ntest: {script: [sh setup.sh, sh t.sh]}",
        ),
        (
            ".circleci/config.yml",
            "jobs: {all: {steps: [{run: sh a.sh}, {run: {name: Tests, command: sh t.sh}}]}}",
        ),
    ] {
        chooses(
            &repo(&[(file, config), ("a.sh", ""), ("setup.sh", ""), ("t.sh", "")]),
            "sh t.sh",
        );
    }
}

#[test]
fn a_ci_line_that_says_test_and_is_no_suite_is_never_chosen() {
    for line in [
        "pytest tests/test_a.py::test_total",
        "pytest -k total",
        "go test -run ^TestTotal$ ./...",
        "go test --run ^TestTotal$ ./...",
        "go test -bench=. ./...",
        "pytest -c gone.ini",
        "cargo run --manifest-path test_app/Cargo.toml",
        "chown me test",
    ] {
        let repo = repo(&[(WORKFLOW, &workflow(line)), ("tests/test_a.py", PY_TEST)]);
        super::plans(&repo, &[super::PYTEST], &[]);
    }
}

#[test]
fn a_job_or_step_that_is_switched_off_is_no_evidence() {
    for job in [
        "{if: false, steps: [{run: pytest}]}",
        "{steps: [{if: '${{ false }}', run: pytest}]}",
    ] {
        finds_nothing(&repo(&[(
            WORKFLOW,
            &format!("on: push\njobs: {{test: {job}}}"),
        )]));
    }
}

#[test]
fn all_features_in_a_matrix_are_kept() {
    let config = "on: push\njobs:\n  test:\n    strategy: {matrix: {flags: ['', --all-features], to: [arm]}}\n    \
        steps:\n      - run: cargo test ${{ matrix.flags }} --target ${{ matrix.to }}\n";
    let files = [
        ("Cargo.toml", CRATE),
        ("src/lib.rs", RUST_TEST),
        (WORKFLOW, config),
    ];
    chooses(&repo(&files), "cargo test --all-features");
}

#[test]
fn gradles_build_gives_way_to_check() {
    let files = [
        ("gradlew", ""),
        ("build.gradle", ""),
        (WORKFLOW, &workflow("./gradlew build --info")),
    ];
    chooses(&repo(&files), "sh ./gradlew check --info");
}

#[test]
fn go_tests_that_also_run_benchmarks_are_tests() {
    let repo = repo(&[("Makefile", "test:\n\tgo test -bench=. ./...\n")]);
    chooses(&repo, "make test");
    finds_nothing(repo.file("Makefile", "test:\n\tgo test -run=xxx -bench=. ./...\n"));
}

#[test]
fn a_test_of_the_container_image_is_no_part_of_the_suite() {
    let makefile = "test-image:\n\t./probe\ntest-version:\n\tdocker pull base\n\t./version\ntest-unit:\n\tgo test ./...\n";
    chooses(&repo(&[("Makefile", makefile)]), "make test-unit");
}

#[test]
fn a_name_is_a_hook_only_if_there_is_something_to_hook_onto() {
    let scripts = [
        ("test:unit", "jest unit"),
        ("posttest:unit", "jest after"),
        ("postgres:test", "jest db"),
    ];
    chooses(
        repo(&[]).scripts(&scripts),
        "npm run test:unit && npm run postgres:test",
    );
    finds_nothing(repo(&[]).scripts(&[("prepublishOnly", "jest"), ("prepare", "jest")]));
}
