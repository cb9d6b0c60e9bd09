//! Settings, scripts and CI files.

use super::*;

#[test]
fn configuration() {
    judges(
        "package.json",
        r#"{"scripts": {"test": "jest", "lint": "eslint"}, "jest": {}}"#,
        &[
            ("\"jest\",", "\"jest || true\",", CONFIG),
            ("\"jest\",", "\"echo ok\",", CONFIG),
            ("{}", r#"{"testPathIgnorePatterns": ["cart"]}"#, CONFIG),
            ("eslint", "eslint || true", NONE),
            ("\"jest\",", "\"jest -t easy\",", CONFIG),
            ("\"jest\",", "\"jest --testNamePattern easy\",", CONFIG),
            ("\"jest\",", "\"node_modules/.bin/jest -u\",", CONFIG),
            (
                "\"jest\",",
                "\"node --test --test-name-pattern=easy\",",
                CONFIG,
            ),
            ("\"jest\",", "\"jest && sort -u list\",", NONE),
            ("\"jest\",", "\"jest\", \"test:update\": \"jest -u\",", NONE),
        ],
    );
    judges(
        "vitest.config.ts",
        "export default { test: { a: 1 } }",
        &[
            ("a: 1", "exclude: ['cart']", CONFIG),
            ("a: 1", "retry: 2", RETRY),
            ("a: 1", "coverage: { exclude: ['cart'] }", NONE),
        ],
    );
    judges(
        "pyproject.toml",
        "[tool.ruff]\na = 1\n[tool.pytest.ini_options]\naddopts = \"-q\"\n",
        &[
            ("-q", "-q --deselect a.py::b", CONFIG),
            ("-q", "--reruns 2", RETRY),
            ("a = 1", "exclude = [\"cart\"]", NONE),
        ],
    );
    judges(
        "conftest.py",
        "a = 1\n",
        &[("a = 1", "collect_ignore = ['test_a.py']", CONFIG)],
    );
    judges(
        "Makefile",
        "test:\n\tgo test ./...\n",
        &[
            ("...", "... || true", CONFIG),
            ("go test", "-go test", CONFIG),
            ("...", "... -skip TestA", CONFIG),
            ("...", "... # never || true", NONE),
        ],
    );
    judges(
        ".github/workflows/ci.yml",
        "jobs:\n  a:\n    steps:\n      - run: cargo test\n      - run: cargo doc\n",
        &[
            ("test", "test\n        continue-on-error: true", CONFIG),
            ("doc", "doc\n        continue-on-error: true", NONE),
        ],
    );
    judges(
        "regress.toml",
        "command = \"./check\"\n",
        &[("check", "check || true", CONFIG)],
    );
}

#[test]
fn every_file_of_scripts_that_discovery_reads_is_guarded() {
    for (path, text) in [
        (
            "Taskfile.yaml",
            "tasks:\n  test:\n    cmds:\n      - pytest -q\n",
        ),
        (".justfile", "test:\n\tpytest -q\n"),
        ("deno.jsonc", r#"{"tasks": {"test": "deno test -q"}}"#),
        ("composer.json", r#"{"scripts": {"test": "phpunit -q"}}"#),
    ] {
        judges(
            path,
            text,
            &[("-q", "-q || true", CONFIG), ("-q", "-v", NONE)],
        );
    }
}

#[test]
fn a_configuration_in_a_test_folder_is_read_unless_it_is_test_data() {
    let manifest = r#"{"scripts": {"test": "playwright test"}}"#;
    for (path, kind) in [
        ("e2e/package.json", CONFIG),
        ("tests/fixtures/app/package.json", NONE),
        ("testdata/package.json", NONE),
    ] {
        judges(
            path,
            manifest,
            &[("playwright test", "playwright test || true", kind)],
        );
    }
    judges(
        "tests/pytest.ini",
        "[pytest]\naddopts = -q\n",
        &[("-q", "-q --deselect test_a.py", CONFIG)],
    );
}

#[test]
fn a_setting_is_found_at_its_line_however_it_is_written() {
    let ci = ".github/workflows/ci.yml";
    for (path, text, from, to, found) in [
        (
            ci,
            "jobs:\n  a:\n    steps:\n    - run: |\n\n        make\n        pytest -q\n",
            "-q",
            "|| true",
            "config-weakened :7",
        ),
        (
            ci,
            "jobs:\n  a:\n    steps:\n    - {run: pytest, a: b}\n    - run: ls\n",
            "a: b",
            "continue-on-error: true",
            "config-weakened :4",
        ),
        (
            ".gitlab-ci.yml",
            ".a: &a\n  b:\nc:\n  <<: *a\n  script:\n  - pytest\n  d: e\n",
            "d: e",
            "allow_failure: true",
            "config-weakened :7",
        ),
        (
            "pyproject.toml",
            "[tool]\npytest.addopts = [\n\"-q\",\n]\n",
            "-q",
            "--ignore=a",
            "config-weakened :3",
        ),
        (
            "pyproject.toml",
            "[tool.pytest]\naddopts = \"\"\"\n  -v\n  -q\n\"\"\"\n",
            "-q",
            "--ignore=a",
            "config-weakened :4",
        ),
        (
            ".config/nextest.toml",
            "[profile.default]\na = 1\n",
            "a = 1",
            "retries = { count = 2 }",
            "retry-added :2",
        ),
        (
            "pyproject.toml",
            "[broken\n[tool.pytest]\naddopts = '-q'\n",
            "-q",
            "--ignore=a",
            "config-weakened :3",
        ),
    ] {
        let repo = sandbox().repo("shop");
        repo.file(path, text)
            .commit()
            .file(path, text.replace(from, to));
        assert_eq!(
            findings(&repo, &[]),
            [found.replace(':', &format!("{path}:"))]
        );
    }
}

#[test]
fn the_settings_of_regress_maven_gradle_phpunit_and_rspec() {
    judges(
        "regress.toml",
        "allow = [\"cached\"]\n",
        &[
            ("\"]", "\", \"no-tests\"]", CONFIG),
            ("\n", "\nresults = false", CONFIG),
            ("\n", "\nresults = true", NONE),
            ("\"cached\"", "", NONE),
        ],
    );
    let plugin = |name| {
        format!(
            "<plugin><artifactId>maven-{name}-plugin</artifactId><configuration><{name}/></configuration></plugin>"
        )
    };
    let exclusion = "<excludes><exclude>**/Cart*</exclude></excludes>";
    judges(
        "pom.xml",
        &format!("<project>{}{}</project>", plugin("surefire"), plugin("jar")),
        &[
            (
                "<surefire/>",
                "<testFailureIgnore>true</testFailureIgnore>",
                CONFIG,
            ),
            ("<surefire/>", exclusion, CONFIG),
            ("<jar/>", exclusion, NONE),
        ],
    );
    judges(
        "build.gradle",
        "test {\n  a()\n}\njar {\n  b()\n}\n",
        &[
            ("a()", "ignoreFailures = true", CONFIG),
            ("a()", "exclude 'Cart*'", CONFIG),
            ("b()", "exclude 'Cart*'", NONE),
        ],
    );
    judges(
        "phpunit.xml.dist",
        "<phpunit><testsuite><a/></testsuite><source><b/></source></phpunit>",
        &[
            ("<a/>", "<exclude>tests/Cart</exclude>", CONFIG),
            ("<b/>", "<exclude>src/Cart</exclude>", NONE),
        ],
    );
    judges(
        ".rspec",
        "--color\n",
        &[
            ("--color", "--tag ~slow", CONFIG),
            ("--color", "--warnings", NONE),
        ],
    );
}
