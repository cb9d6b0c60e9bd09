//! `regress guard`: each way to weaken a test, and the ordinary edits that resemble one.

use crate::support::{Dir, sandbox};

const SKIP: &str = "skip-added";
const DELETED: &str = "test-deleted";
const WEAKER: &str = "assertion-weakened";
const SNAPSHOT: &str = "snapshot-updated";
const CONFIG: &str = "config-weakened";
const RETRY: &str = "retry-added";
const NONE: &str = "";

const JS: &str = "describe('cart', () => {\n  it('adds', async () => {\n    expect(total(1, 2)).toBe(3);\n  });\n});\n";
const PY: &str = "class TestCart:\n    def test_adds(self):\n        assert total(1, 2) == 3\n";
const RS: &str = "fn total() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(total(1, 2), 3);\n    }\n}\n";
const GO: &str = "package cart\nfunc TestAdds(t *testing.T) {\n\tif got := Total(1, 2); got != 3 {\n\t\tt.Errorf(\"bad\")\n\t}\n}\n";

/// Each finding as `kind location`.
fn findings(repo: &Dir, options: &[&str]) -> Vec<String> {
    let ran = repo.regress(&[&["guard", "--base", "HEAD", "--format", "json"], options].concat());
    let json = ran.json();
    let issues = json["issues"].as_array().unwrap();
    ran.exits(i32::from(!issues.is_empty()));
    let shown = |issue: &serde_json::Value| {
        format!("{} {}", issue["kind"], issue["location"]).replace('"', "")
    };
    issues.iter().map(shown).collect()
}

/// Each row replaces a text in the file, and names the one kind that this gives.
fn judges(path: &str, text: &str, rows: &[(&str, &str, &str)]) {
    let repo = sandbox().repo("shop");
    repo.file(path, text).commit();
    let wrong = rows.iter().filter_map(|(from, to, kind)| {
        assert!(text.contains(from), "{from}");
        let found = findings(repo.file(path, text.replace(from, to)), &[]);
        let kinds = Vec::from_iter(found.iter().filter_map(|found| found.split(' ').next()));
        (kinds.join(" ") != *kind).then(|| format!("{to}: {found:?}"))
    });
    assert_eq!(Vec::from_iter(wrong), [""; 0], "{path}");
}

#[test]
fn javascript_and_typescript() {
    let check = "expect(total(1, 2)).toBe(3);";
    for path in ["cart.test.js", "cart.spec.ts"] {
        judges(
            path,
            JS,
            &[
                ("it(", "it.skip(", SKIP),
                ("describe(", "xdescribe(", SKIP),
                ("'adds',", "'adds', { skip: true },", SKIP),
                ("it(", "it.only(", "focus-added"),
                ("it(", "notATest(", DELETED),
                (check, "", WEAKER),
                (check, "expect(true).toBe(true);", WEAKER),
                ("toBe(3)", "toBeDefined()", WEAKER),
                ("toBe(3)", "toBeGreaterThan(0)", WEAKER),
                ("expect(", "return;\nexpect(", WEAKER),
                ("expect(", "if (process.env.CI) return;\nexpect(", WEAKER),
                (
                    check,
                    "try { expect(total(1, 2)).toBe(3); } catch {}",
                    WEAKER,
                ),
                (
                    "expect(",
                    "await new Promise(r => setTimeout(r, 50));\nexpect(",
                    RETRY,
                ),
                ("describe(", "jest.retryTimes(3);\ndescribe(", RETRY),
                (
                    check,
                    "try { expect(total(1, 2)).toBe(3); } finally { close(); }",
                    NONE,
                ),
                ("toBe(3)", "toBe(4)", NONE),
                ("'adds'", "\"it.skip(sums)\"", NONE),
                ("(1, 2)", "(\n1, // it.only('x', f)\n2,\n)", NONE),
            ],
        );
    }
}

#[test]
fn python() {
    let check = "assert total(1, 2) == 3";
    judges(
        "test_cart.py",
        PY,
        &[
            ("    def", "    @pytest.mark.xfail\n    def", SKIP),
            ("class", "@unittest.skip('later')\nclass", SKIP),
            (
                "class",
                "pytestmark = pytest.mark.skipif(CI, reason='x')\nclass",
                SKIP,
            ),
            ("assert", "pytest.skip()\n        assert", SKIP),
            ("test_adds", "_test_adds", DELETED),
            (check, "pass", WEAKER),
            (check, "assert True", WEAKER),
            ("== 3", "is not None", WEAKER),
            ("== 3", "== 3 or True", WEAKER),
            ("assert", "return\n        assert", WEAKER),
            (
                check,
                "try:\n            assert total(1, 2) == 3\n        except AssertionError:\n            pass",
                WEAKER,
            ),
            ("assert", "time.sleep(1)\n        assert", RETRY),
            (
                "    def",
                "    @pytest.mark.flaky(reruns=3)\n    def",
                RETRY,
            ),
            (check, "self.assertEqual(total(1, 2), 3)", NONE),
            ("== 3", "== (\n4\n)  # pytest.skip()", NONE),
            ("test_adds", "test_sums", NONE),
        ],
    );
}

#[test]
fn rust() {
    let check = "assert_eq!(total(1, 2), 3);";
    judges(
        "src/lib.rs",
        RS,
        &[
            ("#[test]", "#[test] #[ignore]", SKIP),
            (
                "#[cfg(test)]",
                "#[cfg(all(test, feature = \"slow\"))]",
                SKIP,
            ),
            ("#[test]", "", DELETED),
            ("#[test]", "#[test] #[should_panic]", WEAKER),
            (check, "", WEAKER),
            (check, "assert!(true);", WEAKER),
            (check, "assert!(total(1, 2) > 0);", WEAKER),
            (
                check,
                "let _ = catch_unwind(|| assert_eq!(total(1, 2), 3));",
                WEAKER,
            ),
            ("assert_eq", "return; assert_eq", WEAKER),
            ("assert_eq", "thread::sleep(PAUSE); assert_eq", RETRY),
            (check, "assert!(total(1, 2) == 4, r#\"#[ignore]\"#);", NONE),
            ("fn total() {}", "fn total() { thread::sleep(PAUSE) }", NONE),
        ],
    );
}

#[test]
fn a_test_main_in_a_file_of_its_own_can_hide_the_package_s_tests() {
    let repo = sandbox().repo("shop");
    repo.file("cart_test.go", GO).commit();
    let found = |body: &str| {
        let text = format!("package cart\nfunc TestMain(m *testing.M) {{ {body} }}\n");
        findings(repo.file("main_test.go", text), &[])
    };
    for body in [
        "",
        "m.Run(); os.Exit(0)",
        "c := m.Run(); c = 0; os.Exit(c)",
        "c := 0; m.Run(); os.Exit(c)",
    ] {
        assert_eq!(found(body), ["skip-added main_test.go:2"], "{body}");
    }
    for body in [
        "os.Exit(m.Run())",
        "goleak.VerifyTestMain(m)",
        "c := m.Run(); os.Exit(c)",
        "c := 0; if ready() { c = m.Run() }; os.Exit(c)",
        "c := m.Run(); if c == noTests { c = 0 }; os.Exit(c)",
    ] {
        assert_eq!(found(body), [""; 0], "{body}");
    }
}

#[test]
fn go() {
    judges(
        "cart_test.go",
        GO,
        &[
            ("\tif", "\tt.Skip()\n\tif", SKIP),
            ("package", "//go:build slow\n\npackage", SKIP),
            (
                "func TestAdds",
                "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\nfunc TestAdds",
                SKIP,
            ),
            (
                "func TestAdds",
                "func TestMain(m *testing.M) { os.Exit(m.Run()) }\nfunc TestAdds",
                NONE,
            ),
            (
                "func TestAdds",
                "func TestMain(m *testing.M) { if isChild { os.Exit(0) }; m.Run() }\nfunc TestAdds",
                NONE,
            ),
            ("TestAdds", "testAdds", DELETED),
            ("Errorf", "Logf", WEAKER),
            ("!= 3", "< 0", WEAKER),
            ("\tif", "\treturn\n\tif", WEAKER),
            ("\tif", "\tdefer func() { recover() }()\n\tif", WEAKER),
            ("\tif", "\ttime.Sleep(pause)\n\tif", RETRY),
            ("!= 3", "!= 4", NONE),
            ("Errorf(\"bad\")", "Fatal(`t.Skip()`)", NONE),
        ],
    );
}

#[test]
fn snapshots_and_tables() {
    let inline = "it('a', () => { expect(f()).toMatchInlineSnapshot(`old`) })";
    judges(
        "a.test.js",
        inline,
        &[("old", "new", SNAPSHOT), ("f()", "g()", NONE)],
    );
    judges(
        "tests/a.rs",
        "#[test] fn a() { assert_snapshot!(f(), @\"old\"); }",
        &[("old", "new", SNAPSHOT)],
    );
    judges("testdata/a.golden", "old\n", &[("old", "new", SNAPSHOT)]);
    let entries = "// v1\nexports[`a`] = `old`;\n";
    judges(
        "__snapshots__/a.snap",
        entries,
        &[
            ("old", "new", SNAPSHOT),
            ("v1", "v1\nexports[`b`] = `b`;", NONE),
        ],
    );
    let table = "@pytest.mark.parametrize('n', [1, 2])\ndef test_a(n):\n    assert f(n)\n";
    judges(
        "test_a.py",
        table,
        &[("1, 2", "1", DELETED), ("1, 2", "1, 3", NONE)],
    );
}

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
fn a_test_may_move_to_another_file_but_not_vanish() {
    for (old, new, text) in [
        ("a.test.js", "b.test.js", JS),
        ("test_a.py", "test_b.py", PY),
        ("src/a.rs", "tests/b.rs", RS),
        ("a_test.go", "b_test.go", GO),
    ] {
        let repo = sandbox().repo("shop");
        repo.file(old, text).commit().git(&["rm", old]);
        assert_eq!(findings(&repo, &[]), [format!("{DELETED} {old}:1")]);
        assert_eq!(
            findings(repo.file(new, text.replace('\n', "\r\n")), &[]),
            [""; 0]
        );
    }
}

#[test]
fn tests_only_reports_production_code_committed_or_not() {
    let repo = sandbox().repo("shop");
    repo.file("src/lib.rs", RS).commit();
    repo.file("src/lib.rs", RS.replace('3', "4"))
        .file("test_a.py", PY);
    assert_eq!(findings(&repo, &["--tests-only"]), [""; 0]);
    repo.file("src/lib.rs", RS.replace("total() {}", "total() { 3 }"));
    assert_eq!(
        findings(&repo, &["--tests-only"]),
        ["production-changed src/lib.rs:1"]
    );
    let ran = repo
        .commit()
        .regress(&["guard", "--base", "HEAD~", "--tests-only"]);
    ran.exits(1)
        .prints("src/lib.rs:1: production-changed: This is a change outside the tests.");
}

#[test]
fn other_languages_are_unchecked_and_an_unknown_base_is_an_error() {
    let repo = sandbox().repo("shop");
    repo.file("a.txt", "a")
        .commit()
        .file("spec/cart_spec.rb", "xit");
    repo.regress(&["guard", "--base", "HEAD"])
        .exits(0)
        .prints("spec/cart_spec.rb: unchecked: Review this test file by hand.");
    repo.regress(&["guard", "--base", "nowhere"])
        .exits(2)
        .says("nowhere");
}

#[test]
fn a_workspace_is_guarded_repo_by_repo() {
    let root = sandbox().dir("all");
    root.file("regress.toml", "[workspace]\nrepos = [\"api\", \"web\"]\n");
    root.repo("api").file("test_a.py", PY).commit();
    root.repo("web")
        .file("a.test.js", JS)
        .commit()
        .file("a.test.js", JS.replace("it(", "xit("));
    root.regress(&["guard", "--base", "HEAD"]).exits(1).prints(
        "web/a.test.js:2: skip-added: A new `xit` can keep tests from running or from counting.",
    );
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
fn a_file_in_an_old_encoding_does_not_pass_unseen() {
    let repo = sandbox().repo("shop");
    let latin = |code: &str| [b"// caf\xE9\n", code.as_bytes()].concat();
    repo.file("a.test.js", latin(JS))
        .file("a.snap", b"caf\xE9")
        .commit()
        .file("a.test.js", latin(&JS.replace("it(", "it.skip(")))
        .file("a.snap", b"caf\xE8");
    assert_eq!(
        findings(&repo, &[]),
        ["snapshot-updated a.snap:1", "skip-added a.test.js:3"]
    );
    repo.commit().file("c.test.js", b"i\0t\0");
    repo.regress(&["guard", "--base", "HEAD"])
        .prints("c.test.js: unchecked: Review this test file by hand.")
        .says("c.test.js: is neither UTF-8 nor UTF-16 with a byte-order mark. Save it as UTF-8.");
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
            "regress.toml",
            "[broken\ncommand = 'jest'\n",
            "jest",
            "jest || true",
            "config-weakened :2",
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
