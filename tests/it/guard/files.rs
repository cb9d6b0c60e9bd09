//! Files that move, vanish or cannot be read.

use super::*;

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
    assert_eq!(
        findings(&repo, &["--tests-only"]),
        ["expectation-changed src/lib.rs:6"]
    );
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
        .prints("c.test.js: unchecked: Review this test file by hand. It cannot be read as text, or is too large.")
        .says("c.test.js: is neither UTF-8 nor UTF-16 with a byte-order mark. Save it as UTF-8.");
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
fn a_test_is_gone_where_its_runner_no_longer_looks() {
    let repo = sandbox().repo("shop");
    repo.file("tests/test_a.py", PY)
        .commit()
        .git(&["rm", "tests/test_a.py"]);
    repo.file("tests/old.py", format!("# Later.\n{PY}"));
    assert_eq!(findings(&repo, &[]), ["test-deleted tests/test_a.py:1"]);
    repo.file("tests/test_b.py", "from old import TestCart\n");
    assert_eq!(findings(&repo, &[]), [""; 0]);
    judges(
        "src/test/java/CartTest.java",
        "class CartTest { @Nested class Sums { @Test void adds() { assertEquals(3, total()); } } }",
        &[("@Nested", "", DELETED), ("@Nested", "static", NONE)],
    );
}

#[test]
fn tests_are_read_in_a_file_that_is_not_named_for_them() {
    let text = format!("const total = () => 3;\nif (import.meta.vitest) {{\n{JS}}}\n");
    judges(
        "src/cart.js",
        &text,
        &[("it(", "it.skip(", SKIP), ("=> 3", "=> sleep(3)", NONE)],
    );
}

#[test]
fn a_test_does_not_live_on_in_its_subtests_once_nothing_runs_it() {
    judges(
        "a_test.go",
        "package a\nfunc TestA(t *testing.T) {\n\tt.Run(\"b\", func(t *testing.T) { assert.Equal(t, 3, f()) })\n}\n",
        &[("TestA", "testA", DELETED), ("TestA", "TestB", NONE)],
    );
}

#[test]
fn a_test_in_a_function_that_nothing_calls_is_gone() {
    let test = "it('adds', () => {\n  expect(total(1, 2)).toBe(3);\n});\n";
    let declared = format!("function cartTests() {{\n{test}}}\n");
    let called = format!("{declared}describe('cart', cartTests);\n");
    judges(
        "a.test.js",
        test,
        &[(test, &declared, DELETED), (test, &called, NONE)],
    );
}

#[test]
fn a_retitled_test_must_keep_its_snapshot() {
    let test = "describe('cart', () => {\n  it('adds', () => {\n    expect(total(2, 2)).toMatchSnapshot();\n  });\n});\n";
    let entry = |title, value| format!("\nexports[`cart {title} 1`] = `{value}`;\n");
    let (repo, snapshots) = (sandbox().repo("shop"), "__snapshots__/cart.test.js.snap");
    repo.file("cart.test.js", test)
        .file(snapshots, entry("adds", 4))
        .commit();
    repo.file("cart.test.js", test.replace("adds", "adds two"));
    let left_behind = ["snapshot-updated cart.test.js:2"];
    assert_eq!(findings(&repo, &[]), left_behind);
    repo.file(snapshots, entry("adds", 4) + &entry("adds two", 5));
    assert_eq!(findings(&repo, &[]), left_behind);
    repo.file(snapshots, entry("adds", 4) + &entry("adds two", 4));
    assert_eq!(findings(&repo, &[]), [""; 0]);
}
