//! Each ecosystem's own command.

use super::{CRATE, PY_TEST, RUST_TEST, WORKFLOW, chooses, finds_nothing, plans, repo, workflow};

const UNITTEST: &str =
    "import unittest\nclass Cart(unittest.TestCase):\n    def test_total(self): pass\n";

type File = (&'static str, &'static str);

/// A manifest and what stands beside it, a test file, and the command.
const CASES: &[(&[File], File, &str)] = &[
    (
        &[("Cargo.toml", CRATE)],
        ("src/lib.rs", RUST_TEST),
        "cargo test",
    ),
    (
        &[
            ("Cargo.toml", "[workspace]\nmembers = ['a']\n"),
            ("a/Cargo.toml", CRATE),
        ],
        ("a/src/lib.rs", RUST_TEST),
        "cargo test",
    ),
    (
        &[("Cargo.toml", "[package]\n[workspace]\nmembers = ['a']\n")],
        ("src/lib.rs", RUST_TEST),
        "cargo test --workspace",
    ),
    (
        &[(
            "Cargo.toml",
            "[package]\n[workspace]\n[dependencies]\na.path = 'a'\n",
        )],
        ("src/lib.rs", RUST_TEST),
        "cargo test --workspace",
    ),
    (
        &[("go.mod", "")],
        ("cart/cart_test.go", ""),
        "go test ./...",
    ),
    (
        &[("pyproject.toml", "")],
        ("tests/test_cart.py", PY_TEST),
        "python3 -m pytest",
    ),
    (
        &[("pyproject.toml", ""), ("uv.lock", "")],
        ("tests/test_cart.py", PY_TEST),
        "uv run pytest",
    ),
    (
        &[("pyproject.toml", ""), ("poetry.lock", "")],
        ("tests/test_cart.py", PY_TEST),
        "poetry run pytest",
    ),
    (
        &[("setup.py", ""), (".venv/bin/python", "")],
        ("tests/test_cart.py", PY_TEST),
        ".venv/bin/python -m pytest",
    ),
    (
        &[("setup.py", ""), ("tests/__init__.py", "")],
        ("tests/test_cart.py", UNITTEST),
        "python3 -m unittest discover",
    ),
    (
        &[("setup.py", "")],
        ("tests/test_cart.py", UNITTEST),
        "python3 -m unittest discover -s tests",
    ),
    (
        &[("tox.ini", "[testenv]\ncommands = python runner.py\n")],
        ("tests/test_cart.py", UNITTEST),
        "tox -e py",
    ),
    (
        &[("manage.py", "")],
        ("cart/tests.py", UNITTEST),
        "python3 manage.py test",
    ),
    (
        &[
            ("manage.py", ""),
            ("pytest.ini", "[pytest]\npython_files = tests.py\n"),
        ],
        ("cart/tests.py", UNITTEST),
        "python3 -m pytest",
    ),
    (
        &[("pom.xml", ""), (".mvn/jvm.config", "")],
        ("src/test/java/com/example/CartTest.java", ""),
        "mvn test",
    ),
    (
        &[("pom.xml", ""), ("mvnw", "")],
        ("src/test/java/CartIT.java", ""),
        "sh ./mvnw verify",
    ),
    (
        &[("build.gradle", ""), ("gradlew", "")],
        ("src/test/java/CartTest.java", ""),
        "sh ./gradlew test",
    ),
    (
        &[("build.gradle.kts", "")],
        ("src/commonTest/kotlin/CartTest.kt", ""),
        "gradle check",
    ),
    (
        &[("Shop.sln", "")],
        ("Shop.Tests/CartTests.cs", ""),
        "dotnet test",
    ),
    (
        &[("Gemfile", "")],
        ("spec/cart_spec.rb", ""),
        "bundle exec rspec",
    ),
    (
        &[("Gemfile", ""), ("Rakefile", "Rake::TestTask.new\n")],
        ("test/cart_test.rb", ""),
        "bundle exec rake test",
    ),
    (
        &[(
            "composer.json",
            r#"{"scripts": {"test": ["@lint", "phpunit"], "lint": "phpcs"}}"#,
        )],
        ("tests/CartTest.php", ""),
        "composer test",
    ),
    (
        &[("composer.json", "{}"), ("phpunit.xml", "")],
        ("tests/CartTest.php", ""),
        "vendor/bin/phpunit",
    ),
    (
        &[("phpunit.dist.xml", "")],
        ("tests/CartTest.php", ""),
        "phpunit",
    ),
    (&[("mix.exs", "")], ("test/cart_test.exs", ""), "mix test"),
    (
        &[(
            "deno.jsonc",
            "// c\n{\"tasks\": {\"test\": \"deno test -A --ignore=npm\",}}",
        )],
        ("cart_test.ts", ""),
        "deno task test",
    ),
    (&[("deno.json", "{}")], ("cart_test.ts", ""), "deno test"),
    (
        &[("CMakeLists.txt", "enable_testing()\n")],
        ("test/cart.c", ""),
        "cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure --no-tests=error",
    ),
    (
        &[("CMakeLists.txt", "include(KDECMakeSettings)\n")],
        ("test/cart.c", ""),
        "cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure --no-tests=error",
    ),
];

#[test]
fn a_manifest_with_tests_gives_the_ecosystem_s_command() {
    for (manifests, (test, content), command) in CASES {
        chooses(repo(manifests).file(test, content), command);
    }
}

#[test]
fn a_manifest_without_tests_gives_nothing() {
    for (manifests, ..) in CASES {
        finds_nothing(&repo(manifests));
    }
}

#[test]
fn tests_that_need_a_manifest_give_nothing_without_one() {
    for (_, test, _) in CASES.iter().filter(|(_, test, _)| !test.0.ends_with(".py")) {
        finds_nothing(&repo(&[*test]));
    }
}

#[test]
fn tests_of_dependencies_and_ignored_files_do_not_count() {
    let files = [
        ("go.mod", ""),
        ("vendor/a/a_test.go", ""),
        ("gen/a_test.go", ""),
        (".gitignore", "gen/\n"),
        ("testdata/a_test.go", ""),
    ];
    finds_nothing(&repo(&files));
}

#[test]
fn meson_is_set_up_where_it_declares_a_test() {
    let repo = repo(&[
        ("meson.build", "project('shop', 'c')\nsubdir('checks')"),
        (
            "subprojects/zip/meson.build",
            "project('zip')\ntest('a', a)",
        ),
    ]);
    finds_nothing(&repo);
    let command = "meson setup build && meson test -C build";
    chooses(repo.file("checks/meson.build", "test('a', a)"), command);
    chooses(repo.file(WORKFLOW, workflow("meson test -C out")), command);
}

#[test]
fn bazel_runs_every_language_unless_the_project_has_another_build() {
    let repo = repo(&[("MODULE.bazel", ""), ("cart/BUILD", "py_library()")]);
    finds_nothing(&repo);
    repo.file("cart/BUILD", "py_test()\njava_test()")
        .file("cart/test_a.py", PY_TEST)
        .file("cart/test/ATest.java", "@Test");
    plans(&repo, &["bazel test //..."], &[]);
    let go = super::repo(&[
        ("MODULE.bazel", ""),
        ("BUILD", "go_test()"),
        ("go.mod", ""),
        ("a_test.go", ""),
    ]);
    plans(&go, &["go test ./..."], &[]);
}
