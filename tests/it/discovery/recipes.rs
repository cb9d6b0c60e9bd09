//! Makefiles, justfiles and Taskfiles.

use super::{chooses, finds_nothing, repo};

#[test]
fn make_targets_are_followed_through_prerequisites_variables_and_includes() {
    for (makefile, command) in [
        (
            "test: fast cli\nfast:\n\tpytest\ncli:\n\t./smoke\n",
            "make test",
        ),
        (
            "GO ?= go\ntest:\n\t@$(GO) test $(shell go list ./...)\n",
            "make test",
        ),
        ("include rules.mk\n", "make test"),
        ("check:\n\tcargo test\n", "make check"),
        (
            "test:\n\tpytest a\ntest-all: test\n\tpytest b\n",
            "make test-all",
        ),
        ("test:\n\t$(MAKE) -C lib run\n", "make test"),
        (
            "test:\n\tfor m in a b; do (cd $$m && go test ./...) || exit 1; done\n",
            "make test",
        ),
    ] {
        let files = [
            ("Makefile", makefile),
            ("rules.mk", "test:\n\tpytest\n"),
            ("lib/Makefile", "run:\n\tpytest\n"),
        ];
        chooses(&repo(&files), command);
    }
}

#[test]
fn a_target_with_no_rule_or_no_tests_is_no_test_command() {
    for makefile in [
        "all:\n\tcc -o app app.c\n",
        ".PHONY: test\n",
        "%:\n\t./dispatch $@\n",
        "check:\n\tflake8 app\n",
        "test:\n\t@echo none yet\n",
        "test: build\nbuild:\n\t./configure\n",
        "ifdef NEVER_SET\ntest:\n\tpytest\nendif\n",
        "test: upload\n\tpytest\nupload:\n\ttwine upload dist/*\n",
    ] {
        finds_nothing(&repo(&[
            ("Makefile", makefile),
            ("test.sh", ""),
            ("test/data.txt", ""),
        ]));
    }
}

#[test]
fn a_script_file_is_read_to_see_what_it_does() {
    let with_script = |body| {
        let repo = repo(&[("Makefile", "check:\n\t./bin/verify\n")]);
        repo.script("bin/verify", body);
        repo
    };
    chooses(
        &with_script("set -e\nruff check .\npytest \"$@\""),
        "make check",
    );
    finds_nothing(&with_script("ruff check ."));
    finds_nothing(&with_script("dotnet test\ndotnet nuget push out/*"));
}

#[test]
fn discovery_executes_nothing() {
    let makefile = "X := $(shell touch made)\ninclude gen.mk\ngen.mk:\n\ttouch made\ntest:\n\t+touch made\n\tpytest $(X)\n";
    let repo = repo(&[
        ("Makefile", makefile),
        ("justfile", "x := `touch made`\ntest:\n  pytest {{x}}\n"),
    ]);
    chooses(&repo, "make test");
    assert!(!repo.has("made"));
}

#[test]
fn just_recipes_are_read_with_their_parameters_and_attributes() {
    for justfile in [
        "@test *flags:\n    cargo test {{flags}}\n",
        "[windows]\ntest:\n    echo no\n[unix]\ntest:\n    cargo test\n",
        "set shell := [\"bash\", \"-c\"]\ntest: \\\n  (one 'a') \\\n  (one 'b')\none part:\n  #!/usr/bin/env bash\n  cargo test {{part}}\n",
        "py := ''\ntest args=\"-x tests\":\n  uv run {{ if py != '' { '-p ' + py } else { '' } }} pytest {{args}}\n",
    ] {
        chooses(&repo(&[("Justfile", justfile)]), "just test");
    }
    finds_nothing(&repo(&[(
        "justfile",
        "test name:\n    cargo test {{name}}\n",
    )]));
}

#[test]
fn tasks_are_followed_and_forced_when_they_could_be_skipped() {
    let tasks = "version: '3'\nvars: {GO: go}\ntasks:\n  test:\n    cmds:\n      - task: unit\n  unit: '{{.GO}} test ./...'\n";
    chooses(&repo(&[("Taskfile.yml", tasks)]), "task test");
    let cached = "tasks:\n  test:\n    sources: ['*.go']\n    cmds: [go test ./...]\n";
    chooses(&repo(&[("Taskfile.yml", cached)]), "task --force test");
    finds_nothing(&repo(&[(
        "Taskfile.yml",
        "tasks:\n  test:\n    cmds: [go vet ./...]\n",
    )]));
}
