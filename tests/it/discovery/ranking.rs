//! Choosing among sources, languages and folders.

use super::{CRATE, PY_TEST, RUST_TEST, WORKFLOW, chooses, finds_nothing, plan, repo, workflow};

#[test]
fn among_equals_the_earlier_source_wins() {
    let repo = repo(&[("go.mod", ""), ("a_test.go", "")]);
    chooses(&repo, "go test ./...");
    chooses(
        repo.file(WORKFLOW, workflow("go test -race ./...")),
        "go test -race ./...",
    );
    chooses(
        repo.file("Taskfile.yml", "tasks: {test: go test ./...}"),
        "task test",
    );
    chooses(
        repo.file("justfile", "test:\n  go test ./...\n"),
        "just test",
    );
    chooses(
        repo.file("Makefile", "test:\n\tgo test ./...\n"),
        "make test",
    );
    chooses(repo.scripts(&[("test", "go test ./...")]), "npm test");
}

#[test]
fn a_later_source_wins_when_it_runs_the_same_tests_and_more() {
    let repo = repo(&[
        ("Makefile", "test:\n\tnpm test\n\tsh more-tests.sh\n"),
        ("more-tests.sh", "./compare"),
    ]);
    chooses(repo.scripts(&[("test", "jest")]), "make test");
}

#[test]
fn a_later_source_wins_when_it_reaches_more_test_files() {
    let repo = repo(&[
        ("test/unit/a.test.js", ""),
        ("test/api/a.test.js", ""),
        (WORKFLOW, &workflow("node --test")),
    ]);
    chooses(
        repo.scripts(&[("test", "node --test test/unit/*.test.js")]),
        "node --test",
    );
    chooses(
        repo.scripts(&[("test", "node --test test/*/*.test.js")]),
        "npm test",
    );
}

#[test]
fn what_an_entry_point_leaves_out_on_purpose_is_not_overruled_by_a_convention() {
    let files = [
        ("Makefile", "test:\n\tpytest -m 'not network'\n"),
        ("pyproject.toml", ""),
        ("tests/test_a.py", PY_TEST),
    ];
    chooses(&repo(&files), "make test");
}

#[test]
fn features_that_ci_switches_on_are_kept() {
    let files = [
        ("Cargo.toml", CRATE),
        ("src/lib.rs", RUST_TEST),
        (WORKFLOW, &workflow("cargo test --all-features")),
    ];
    chooses(&repo(&files), "cargo test --all-features");
}

#[test]
fn a_package_json_for_assets_is_passed_by() {
    chooses(
        repo(&[("go.mod", ""), ("a_test.go", "")]).scripts(&[("css", "sass ui")]),
        "go test ./...",
    );
}

#[test]
fn a_docs_site_is_ignored() {
    let repo = repo(&[("website/a.test.js", "")]);
    repo.dir("website")
        .scripts(&[("test", "jest"), ("start", "docusaurus start")]);
    finds_nothing(&repo).never_says("website");
}

#[test]
fn a_command_in_the_docs_is_suggested_and_never_run() {
    for file in [
        "README.md",
        "CONTRIBUTING.md",
        ".maister/docs/project/tech-stack.md",
    ] {
        let repo = repo(&[
            (file, "```sh\n$ pip install .\n$ sh run-tests.sh\n```\n"),
            ("run-tests.sh", "echo ran >> $RAN_LOG"),
        ]);
        repo.regress(&["full"])
            .exits(2)
            .says(&format!("`sh run-tests.sh` ({file})"))
            .never_says("pip install");
        assert!(repo.logged().is_empty());
    }
}

#[test]
fn a_target_that_runs_the_test_script_and_a_further_program_wins() {
    let repo = repo(&[
        ("Makefile", "test:\n\tnpm test\n\tsh cli.sh\n"),
        ("cli.sh", ""),
        ("report.sh", ""),
    ]);
    chooses(repo.scripts(&[("test", "jest")]), "make test");
    chooses(
        repo.file("Makefile", "test:\n\tnpm test\n\tsh report.sh\n"),
        "npm test",
    );
}

#[test]
fn a_go_build_tag_that_switches_tests_off_is_no_broader() {
    let repo = repo(&[
        ("go.mod", ""),
        ("a_test.go", ""),
        (WORKFLOW, &workflow("go test -tags wire ./...")),
    ]);
    chooses(&repo, "go test -tags wire ./...");
    chooses(
        repo.file("b_test.go", "//go:build !wire\n"),
        "go test ./...",
    );
}

#[test]
fn ctest_beats_a_makefiles_demo_where_ci_goes_by_it() {
    let repo = repo(&[
        ("Makefile", "test:\n\t./demo\n"),
        (
            "CMakeLists.txt",
            "enable_testing()\nadd_test(parse parse)\n",
        ),
    ]);
    chooses(&repo, "make test");
    repo.file(WORKFLOW, workflow("cmake -B out && cd out && make test"));
    assert_eq!(plan(&repo)["runs"][0]["source"], "CMakeLists.txt");
}

#[test]
fn a_go_workspace_is_one_suite() {
    let repo = repo(&[
        (
            "go.work",
            "go 1.22\n\nuse ./api\nuse (\n\t./cli // the client\n\t// ./old\n)\n",
        ),
        ("api/go.mod", ""),
        ("api/a_test.go", ""),
        ("cli/go.mod", ""),
        ("old/go.mod", ""),
    ]);
    chooses(&repo, "go test ./api/... ./cli/...");
}

#[test]
fn a_go_filter_is_one_in_every_spelling() {
    for filter in ["-run X", "--run X", "-test.run X", "--skip=X", "--short"] {
        let repo = repo(&[
            ("go.mod", ""),
            ("a_test.go", ""),
            ("Makefile", &format!("test:\n\tgo test {filter} ./...\n")),
            (WORKFLOW, &workflow("go test ./...")),
        ]);
        chooses(&repo, "go test ./...");
    }
}

#[test]
fn gotestsum_reaches_every_package_however_it_is_started() {
    for command in ["gotestsum", "go tool gotestsum"] {
        let repo = repo(&[
            ("go.mod", ""),
            ("pay/a_test.go", ""),
            ("Makefile", &format!("test:\n\t{command}\n")),
            (WORKFLOW, &workflow("go test ./...")),
        ]);
        chooses(&repo, "make test");
    }
}
