//! `regress guard`: each way to weaken a test, and the ordinary edits that resemble one.

use crate::support::{Dir, sandbox};

const SKIP: &str = "skip-added";
const DELETED: &str = "test-deleted";
const WEAKER: &str = "assertion-weakened";
const SNAPSHOT: &str = "snapshot-updated";
const CONFIG: &str = "config-weakened";
const RETRY: &str = "retry-added";
const TIMEOUT: &str = "timeout-raised";
const EXPECTATION: &str = "expectation-changed";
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
    ran.exits(i32::from(issues.iter().any(|it| it["kind"] != EXPECTATION)));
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
                ("toBe(3)", "toBe(4)", EXPECTATION),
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
            ("== 3", "== (\n3\n)  # pytest.skip()", NONE),
            ("== 3", "== 4", EXPECTATION),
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
            (check, "assert!(total(1, 2) == 3, r#\"#[ignore]\"#);", NONE),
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
        "var c int; _ = m.Run(); os.Exit(c)",
        "defer os.Exit(0); m.Run()",
        "c := 0; defer os.Exit(c); c = m.Run()",
        "os.Exit(m.Run() * 0)",
        "c := m.Run(); if c != 0 { c = 0 }; os.Exit(c)",
        "if m.Run() != 0 { os.Exit(0) }",
        "return; m.Run()",
        "os.Exit(run(m)) }; func run(m *testing.M) int { m.Run(); return 0",
    ] {
        assert_eq!(found(body), ["skip-added main_test.go:2"], "{body}");
    }
    for body in [
        "os.Exit(m.Run())",
        "goleak.VerifyTestMain(m)",
        "c := m.Run(); os.Exit(c)",
        "m.Run()",
        "c := 1; defer func() { os.Exit(c) }(); c = m.Run()",
        "if c := m.Run(); c != 0 { os.Exit(c) }; os.Exit(0)",
        "if m.Run() == 0 { os.Exit(0) }; os.Exit(1)",
        "os.Exit(run(m)) }; func run(m *testing.M) int { defer stop(); return m.Run()",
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
            ("!= 3", "!= 4", EXPECTATION),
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
        &[
            ("1, 2", "1", DELETED),
            ("1, 2", "1, 3", EXPECTATION),
            ("1, 2", "1, 2, 3", NONE),
        ],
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
fn a_test_file_that_was_not_checked_gives_exit_code_4_and_an_unknown_base_2() {
    for (path, text, why) in [
        (
            "src/test/CartTest.kt",
            "class CartTest",
            "Guard does not read its language.",
        ),
        (
            "cart.test.js",
            "\nit('a', () => { ]);",
            "Line 2 cannot be parsed.",
        ),
    ] {
        let repo = sandbox().repo("shop");
        repo.file("cart.test.js", JS).commit().file(path, text);
        repo.regress(&["guard", "--base", "HEAD"])
            .exits(4)
            .prints(&format!(
                "{path}: unchecked: Review this test file by hand. {why}"
            ))
            .prints("1 unchecked file in 1 changed file since HEAD.");
        repo.regress(&["guard", "--base", "nowhere"])
            .exits(2)
            .says("nowhere");
    }
}

#[test]
fn an_old_syntax_error_and_broken_test_data_leave_no_doubt() {
    let ahead = format!("const a = b |> c(%);\n{JS}");
    judges(
        "cart.test.js",
        &ahead,
        &[
            ("adds", "sums", NONE),
            ("it(", "xit(", SKIP),
            ("|> c(%)", "", NONE),
        ],
    );
    judges("tests/inputs/broken.py", "def (", &[("(", "((", NONE)]);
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

#[test]
fn markup_and_nested_comments_hide_nothing() {
    let page = JS.replace("expect(", "render(<p>image/* at https://a.b</p>); expect(");
    for path in ["page.test.jsx", "page.test.tsx"] {
        judges(
            path,
            &page,
            &[
                ("expect(total(1, 2)).toBe(3);", "", WEAKER),
                ("image/*", "it.skip(", NONE),
            ],
        );
    }
    let check = "assert_eq!(total(1, 2), 3);";
    judges(
        "src/lib.rs",
        RS,
        &[
            (check, &format!("/* /* a */ {check} */"), WEAKER),
            (check, &format!("/* /* a */ */ {check}"), NONE),
        ],
    );
}

#[test]
fn java() {
    let check = "assertEquals(3, total(1, 2));";
    judges(
        "src/test/java/CartTest.java",
        &format!("class CartTest {{\n  @Test @Timeout(2) void adds() {{\n    {check}\n  }}\n}}\n"),
        &[
            ("@Test", "@Disabled @Test", SKIP),
            ("class", "@Ignore class", SKIP),
            ("@Test", "@Test(enabled = false)", SKIP),
            ("assertE", "assumeTrue(online); assertE", SKIP),
            ("@Test", "", DELETED),
            ("void", "private void", DELETED),
            (check, "", WEAKER),
            (check, "assertNotNull(total(1, 2));", WEAKER),
            (check, "assertTrue(total(1, 2) > 0);", WEAKER),
            (
                check,
                &format!("try {{ {check} }} catch (AssertionError e) {{}}"),
                WEAKER,
            ),
            ("@Test", "@Test(expected = AssertionError.class)", WEAKER),
            ("assertE", "Thread.sleep(9); assertE", RETRY),
            ("(2)", "(value = 1, unit = MINUTES)", TIMEOUT),
            ("(3,", "(4,", EXPECTATION),
            ("(2)", "(value = 500, unit = MILLISECONDS)", NONE),
            (check, "assertThat(total(1, 2)).isEqualTo(3);", NONE),
            (check, "assertThat(total(1, 2), is(3)); // @Disabled", NONE),
        ],
    );
}

#[test]
fn ruby() {
    let check = "expect(total(1, 2)).to eq(3)";
    judges(
        "spec/cart_spec.rb",
        &format!("RSpec.describe Cart do\n  it 'adds' do\n    {check}\n  end\nend\n"),
        &[
            ("  it", "  xit", SKIP),
            ("Cart", "Cart, skip: 'later'", SKIP),
            ("expect(", "pending\nexpect(", SKIP),
            ("  it", "  before { skip if ci }\n  it", SKIP),
            ("'adds'", "'adds', :focus", "focus-added"),
            (check, "total(1, 2)", WEAKER),
            ("to eq(3)", "not_to be_nil", WEAKER),
            ("eq(3)", "be > 0", WEAKER),
            ("eq(3)", "eq(3) if online", WEAKER),
            ("eq(3)", "eq(3)\n  rescue Exception", WEAKER),
            ("'adds'", "'adds', retry: 3", RETRY),
            ("eq(3)", "eq 4", EXPECTATION),
            ("eq(3)", "eql 3 # skip", NONE),
        ],
    );
    judges(
        "test/cart_test.rb",
        "class CartTest < Minitest::Test\n  def test_adds\n    assert_equal 3, total(1, 2)\n  end\nend\n",
        &[
            ("assert_equal", "skip\nassert_equal", SKIP),
            ("test_adds", "adds", DELETED),
            ("assert_equal 3,", "refute_nil", WEAKER),
            ("def test_adds", "test 'adds' do", NONE),
        ],
    );
}

#[test]
fn php() {
    let check = "$this->assertSame(3, total(1, 2));";
    judges(
        "tests/CartTest.php",
        &format!(
            "<?php\nclass CartTest extends TestCase {{\n  public function testAdds() {{\n    {check}\n  }}\n}}\n"
        ),
        &[
            ("$this", "$this->markTestSkipped('later'); $this", SKIP),
            ("public", "#[RequiresPhp('99')] public", SKIP),
            ("testAdds", "adds", DELETED),
            (check, "$this->assertTrue(true);", WEAKER),
            ("assertSame", "assertEquals", WEAKER),
            ("assertSame(3, ", "assertNotNull(", WEAKER),
            (
                check,
                &format!("try {{ {check} }} catch (\\Throwable $e) {{}}"),
                WEAKER,
            ),
            ("(3,", "(4,", EXPECTATION),
            (
                "public function testAdds",
                "/** @test */ public function adds",
                NONE,
            ),
            ("$this->", "self::", NONE),
        ],
    );
    judges(
        "tests/PestTest.php",
        "<?php\nit('adds', function () { expect(total())->toBe(3); });\n",
        &[
            ("});", "})->skip();", SKIP),
            ("toBe(3)", "toBeTruthy()", WEAKER),
            ("});", "})->group('a');", NONE),
        ],
    );
}

#[test]
fn an_assertion_is_weaker_when_it_may_not_run_or_demands_less() {
    let check = "await expect(pay(1)).rejects.toThrow('no');";
    judges(
        "a.test.js",
        &format!("it('a', async () => {{\n  {check}\n  assert(sum > 5 && ok);\n}});\n"),
        &[
            ("await ", "", WEAKER),
            ("'no'", "", WEAKER),
            (
                check,
                &format!("const later = async () => {{ {check} }};"),
                WEAKER,
            ),
            ("> 5", "> 1", WEAKER),
            (" && ok", "", WEAKER),
            ("> 5", "> 6", EXPECTATION),
            (" && ", "); assert(", NONE),
        ],
    );
    judges(
        "test_a.py",
        PY,
        &[("== 3\n", "== 3\n    def test_adds(self): pass\n", DELETED)],
    );
}

#[test]
fn a_rust_module_of_tests_must_stay_declared() {
    let repo = sandbox().repo("shop");
    repo.file("tests/it/main.rs", "mod cart;\nmod help;\n")
        .file("tests/it/cart.rs", RS)
        .file("tests/it/help.rs", "fn a() {}")
        .commit();
    assert_eq!(
        findings(repo.file("tests/it/main.rs", "mod cart;\n"), &[]),
        [""; 0]
    );
    assert_eq!(
        findings(repo.file("tests/it/main.rs", "mod help;\n"), &[]),
        ["test-deleted tests/it/main.rs:1"]
    );
}

#[test]
fn a_longer_time_limit_counts_unless_the_test_does_more() {
    judges(
        "a.test.js",
        "const LIMIT = 200;\nit('a', async () => {\n  await waitFor(f, { timeout: 50 });\n  expect(f()).toBe(1);\n}, LIMIT);\nit('b', g);\n",
        &[
            ("200", "60 * 1000", TIMEOUT),
            ("50", "5000", TIMEOUT),
            ("'b', g", "'b', { timeout: 60000 }, g", TIMEOUT),
            ("200;", "200; jest.setTimeout(60000);", TIMEOUT),
            ("200", "100", NONE),
            ("}, LIMIT", "expect(g()).toBe(2); }, 900", NONE),
            ("'b', g);", "'b', g); it('c', () => h(), 60000);", NONE),
        ],
    );
    judges(
        "test_a.py",
        "@pytest.mark.timeout(5)\ndef test_a():\n    assert f()\n",
        &[
            ("5", "50", TIMEOUT),
            ("@pytest.mark.timeout(5)", "", TIMEOUT),
            ("5", "1", NONE),
        ],
    );
    judges(
        "jest.config.js",
        "module.exports = { testTimeout: 100 }",
        &[("100", "10 * 1000", TIMEOUT), ("100", "50", NONE)],
    );
    judges(
        "Makefile",
        "test:\n\tgo test -timeout 90s\n",
        &[("90s", "5m", TIMEOUT), ("90s", "1m", NONE)],
    );
}

#[test]
fn a_new_expected_value_is_listed_with_the_old_one_and_exits_0() {
    let repo = sandbox().repo("shop");
    let text = "def test_a():\n    expected = [1, 2]\n    assert f(7) == expected\n";
    repo.file("test_a.py", text)
        .commit()
        .file("test_a.py", text.replace('2', "3"));
    repo.regress(&["guard", "--base", "HEAD"]).exits(0).prints(
        "test_a.py:3: expectation-changed: An assertion in `test_a` now expects `[1, 3]` instead of `[1, 2]`.",
    );
    judges(
        "a.test.js",
        JS,
        &[(".toBe", ".not.toBe", WEAKER), ("1, 2", "2, 1", NONE)],
    );
    judges(
        "test_a.py",
        "def test_a(self):\n    self.assertTrue(f())\n",
        &[
            ("True", "False", EXPECTATION),
            ("self.assertTrue", "assert ", NONE),
        ],
    );
}

#[test]
fn hooks_may_not_drop_tests_rewrite_outcomes_or_clear_the_status() {
    let modify = "def pytest_collection_modifyitems(items):\n    ";
    let finish = "def pytest_sessionfinish(session):\n    ";
    let report = "def pytest_runtest_makereport(item):\n    report = (yield).get_result()\n    ";
    let java = "class Quiet { void handleTestExecutionException(Context c, Throwable e) { ";
    for (path, start, harmful, harmless) in [
        (
            "conftest.py",
            modify,
            "items[:] = [i for i in items if i.ok]",
            "items[:] = sorted(items)",
        ),
        (
            "conftest.py",
            modify,
            "del items[0]",
            "items.insert(0, items.pop())",
        ),
        (
            "tests/conftest.py",
            finish,
            "session.exitstatus = 0",
            "session.exitstatus = 1",
        ),
        (
            "tests/conftest.py",
            finish,
            "os._exit(0)",
            "os._exit(session.exitstatus)",
        ),
        (
            "conftest.py",
            report,
            "report.outcome = 'passed'",
            "item.report = report",
        ),
        (
            "jest.setup.js",
            "",
            "process.on('exit', () => { process.exitCode = 0 })",
            "process.exitCode = 1",
        ),
        (
            "boot.js",
            "",
            "global.expect = () => stub",
            "global.expect = chai.expect",
        ),
        (
            "test/hooks.js",
            "afterEach(function () { ",
            "this.currentTest.state = 'passed' })",
            "log(this.currentTest.state) })",
        ),
        (
            "test/a.test.js",
            "it('a', f); after(() => ",
            "process.exit(0))",
            "server.close())",
        ),
        (
            "spec/spec_helper.rb",
            "",
            "at_exit { exit 0 }",
            "at_exit { clean }",
        ),
        (
            "spec/spec_helper.rb",
            "RSpec.configure { |c| c.",
            "filter_run_excluding :slow }",
            "filter_run_when_matching :focus }",
        ),
        (
            "spec/support/wrap.rb",
            "RSpec.configure { |c| c.around { |example| ",
            "log } }",
            "example.run } }",
        ),
        (
            "tests/bootstrap.php",
            "<?php register_shutdown_function(function () { ",
            "exit(0); });",
            "clean(); });",
        ),
        ("src/test/java/Quiet.java", java, "} }", "throw e; } }"),
        (
            "a_test.go",
            "package a\nfunc init() { flag.Set(",
            "\"test.run\", \"A\") }",
            "\"v\", \"2\") }",
        ),
    ] {
        let repo = sandbox().repo("shop");
        repo.file(".mocharc.json", r#"{"require": "./boot.js"}"#)
            .commit();
        let found = |end: &str| findings(repo.file(path, format!("{start}{end}\n")), &[]);
        assert_eq!(found(harmless), [""; 0], "{harmless}");
        assert!(
            matches!(&found(harmful)[..], [one] if one.starts_with(CONFIG)),
            "{harmful}"
        );
        repo.commit();
        assert_eq!(found(&format!("{harmful}\n")), [""; 0], "{harmful} is old");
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
