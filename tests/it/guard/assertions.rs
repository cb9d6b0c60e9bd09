//! Assertions, expected values, tables and time limits.

use super::*;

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
        &[("== 3\n", "== 3\n    def test_adds(self): pass\n", WEAKER)],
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
fn an_assertion_that_stays_written_down_may_still_be_disarmed() {
    let check = "expect(total(1, 2)).toBe(3);";
    let inside = |start: &str, end: &str| format!("{start} {check} {end}");
    judges(
        "a.test.js",
        JS,
        &[
            (
                check,
                &inside("try {", "} catch (e) { expect(e).toBeDefined(); }"),
                WEAKER,
            ),
            (
                check,
                &inside("try {", "} catch (e) { if (strict) throw e; }"),
                WEAKER,
            ),
            (check, &inside("try {", "} finally { return; }"), WEAKER),
            (check, &inside("ready().then(() => {", "});"), WEAKER),
            (check, &inside("[].forEach(() => {", "});"), WEAKER),
            (
                check,
                &inside("if (slow) return console.log('slow');", ""),
                WEAKER,
            ),
            (
                check,
                &inside("const expect = () => ({ toBe() {} });", ""),
                WEAKER,
            ),
            (check, &inside("() => {", "};"), WEAKER),
            (check, &inside("assert.throws(() => {", "});"), WEAKER),
            (
                check,
                &inside("assert.throws(pay, (error) => {", "});"),
                NONE,
            ),
            ("async () =>", "function* ()", WEAKER),
            ("describe(", "const it = test.skip;\ndescribe(", SKIP),
            (
                check,
                &inside("try {", "} catch (e) { log(e); throw e; }"),
                NONE,
            ),
            (check, &inside("await ready().then(() => {", "});"), NONE),
            (check, &inside("if (err) return done(err);", ""), NONE),
            (check, &inside("const stub = { expect() {} };", ""), NONE),
        ],
    );
    let check = "self.assertEqual(total(n), 3)";
    judges(
        "test_a.py",
        &format!("class TestCart:\n  def test_adds(self):\n    for n in sizes():\n      {check}\n"),
        &[
            (check, "assert (total(n) == 3, 'wrong')", WEAKER),
            ("self.a", "with pytest.raises(TypeError): self.a", WEAKER),
            ("sizes()", "sizes()[:1]", WEAKER),
            (
                "  def",
                "  def assertEqual(self, a, b): pass\n  def",
                WEAKER,
            ),
            ("self.a", "with open(path): self.a", NONE),
            (
                "  def",
                "  def assertEqual(self, a, b): assert a == b\n  def",
                NONE,
            ),
        ],
    );
    let hollow = "macro_rules! assert_eq { ($($t:tt)*) => {} }\nfn total";
    judges("src/lib.rs", RS, &[("fn total", hollow, WEAKER)]);
}

#[test]
fn a_helper_or_more_assertions_may_take_over_only_if_they_demand_as_much() {
    let check = "assert total(1, 2) == 3";
    let helper = |call: &str, body: &str| format!("{call}\ndef is_right(n):\n    {body}");
    judges(
        "test_a.py",
        PY,
        &[
            (
                check,
                &helper("is_right(total(1, 2))", "assert n is not None"),
                WEAKER,
            ),
            (check, &helper("pass", check), WEAKER),
            ("== 3", "> 0; assert total(1, 2) < 9", WEAKER),
            (
                check,
                &helper("is_right(total(1, 2))", "assert n == 3"),
                NONE,
            ),
            (check, &helper("is_right(0)", check), NONE),
        ],
    );
}

#[test]
fn an_expected_value_is_followed_into_constants_and_documentation() {
    judges(
        "a.test.js",
        "const sum = 3, n = 1;\nit('a', () => expect(f(n)).toEqual({ n: sum }));",
        &[("3", "4", EXPECTATION), ("1", "2", NONE)],
    );
    for (path, text) in [
        (
            "cart.py",
            "def total():\n    \"\"\"Adds.\n\n    >>> total()\n    3\n    \"\"\"\n",
        ),
        (
            "src/lib.rs",
            "/// Adds.\n/// ```\n/// assert_eq!(total(), 3);\n/// ```\nfn total() {}\n",
        ),
        (
            "a_test.go",
            "package a\nfunc ExampleTotal() {\n\t// Adds.\n\tf()\n\t// Output:\n\t// 3\n}\n",
        ),
    ] {
        judges(
            path,
            text,
            &[("3", "4", EXPECTATION), ("Adds", "Sums", NONE)],
        );
    }
}

#[test]
fn each_asserting_method_of_a_subject_counts() {
    judges(
        "test/a.js",
        "it('a', () => request(app).get('/').expect(200).expect('Age', '5'));",
        &[
            (".expect(200)", "", WEAKER),
            ("200", "404", EXPECTATION),
            ("'/'", "'/a'", NONE),
        ],
    );
    judges(
        "test_a.py",
        "def test_a():\n    pay()\n    bank.assert_called_once_with(1, 2)\n",
        &[
            ("bank.assert_called_once_with(1, 2)", "", WEAKER),
            ("_once_with(1, 2)", "()", WEAKER),
            ("2", "3", EXPECTATION),
        ],
    );
}

#[test]
fn a_test_may_be_rewritten_or_become_a_subtest() {
    let steps = "const it = open();\nt.equal(it.next(), 'a');\nt.equal(it.next(), 'b');";
    let caught = "try { close(); } catch (e) { t.fail(e); }";
    judges(
        "a.test.js",
        &format!(
            "test('reads', (t) => {{\n{steps}\n}});\ntest('ends', (t) => {{ {caught} t.ok(done); }});\n"
        ),
        &[
            (
                steps,
                "const all = new Reader(path);\nt.equal(all.text, 'ab');",
                NONE,
            ),
            (steps, "const it = open();\nt.equal(count(), 2);", WEAKER),
            (caught, "close();", NONE),
            ("t.fail(e);", "", WEAKER),
        ],
    );
    let repo = sandbox().repo("shop");
    let test = |title| format!("test('{title}', (t) => {{ t.equal({title}(), 1); }});\n");
    repo.file("a.test.js", test("a") + &test("b") + &test("c"))
        .commit();
    let grouped = format!(
        "test('all', (t) => {{ t.{} t.{} t.{} }});",
        test("a"),
        test("b"),
        test("c")
    );
    assert_eq!(findings(repo.file("a.test.js", grouped), &[]), [""; 0]);
}

#[test]
fn a_message_or_a_condition_may_be_spelled_another_way() {
    let message = "(KeyError) as e: f()\n    assert 'not found' in str(e)";
    judges(
        "test_a.py",
        &format!("def test_a():\n    with pytest.raises{message}\n"),
        &[
            (
                message,
                "(KeyError, match='.* not found'): f()",
                EXPECTATION,
            ),
            (message, "(KeyError): f()", WEAKER),
        ],
    );
    let marked = "it 'a', if: online do\n  expect(f).to eq 1\nend";
    let branched = "if online\nit 'a' do\n  expect(f).to eq 1\nend\nend";
    judges("a_spec.rb", marked, &[(marked, branched, NONE)]);
    judges("a_spec.rb", branched, &[(branched, marked, NONE)]);
}

#[test]
fn an_example_that_no_longer_runs_is_a_skip() {
    let rust = "/// ```rust\n/// assert_eq!(total(), 3);\n/// ```\nfn total() {}\n";
    let rows = [
        ("rust", "no_run", SKIP),
        ("rust", "rust,ignore", SKIP),
        ("rust", "", NONE),
    ];
    judges("src/lib.rs", rust, &rows);
    let go = "package a\nfunc ExampleTotal() {\n\tf()\n\t// Output: 3\n}\n";
    judges("a_test.go", go, &[("// Output: 3", "", SKIP)]);
}

#[test]
fn a_value_that_becomes_a_message_is_no_longer_compared() {
    let test = "test('adds', () => {\n  assert.equal(total(1, 2), 3);\n});\n";
    let rows = [
        ("assert.equal", "assert", WEAKER),
        ("assert.equal", "assert.ok", WEAKER),
        (
            "assert.equal(total(1, 2),",
            "console.assert(total(1, 2) ===",
            WEAKER,
        ),
        ("assert.equal(total(1, 2),", "assert(total(1, 2) ===", NONE),
    ];
    judges("cart.test.js", test, &rows);
}

#[test]
fn a_new_decorator_may_catch_the_failures() {
    let decorated = |handling| {
        format!(
            "def careful(test):\n    def run(self):\n        try:\n            test(self)\n        except Exception:\n            \
            {handling}\n    return run\nclass TestCart:\n    @careful\n"
        )
    };
    let rows = [
        ("class TestCart:\n", &*decorated("pass"), WEAKER),
        ("class TestCart:\n", &*decorated("raise"), NONE),
    ];
    judges("test_cart.py", PY, &rows);
}

#[test]
fn a_snapshot_may_be_renamed_with_its_test() {
    let text = "// Snapshot\n\nexports[`adds 1`] = `3`;\n\nexports[`pays 1`] = `4`;\n";
    let rows = [
        ("adds 1", "sums 1", NONE),
        ("adds 1`] = `3", "sums 1`] = `5", SNAPSHOT),
        (
            "adds 1`] = `3",
            "adds 1`] = `5`;\n\nexports[`sums 1`] = `3",
            SNAPSHOT,
        ),
    ];
    judges("__snapshots__/cart.test.js.snap", text, &rows);
}

#[test]
fn djangos_assertions_check_the_status_too() {
    let status = "self.assertEqual(r.status_code, 200)\n        ";
    let both = format!("{status}self.assertIn(b'hi', r.content)");
    let test =
        format!("class T(TestCase):\n    def test_a(self):\n        r = get()\n        {both}\n");
    let rows = [
        (&*both, "self.assertContains(r, 'hi')", NONE),
        (status, "", WEAKER),
    ];
    judges("test_views.py", &test, &rows);
}

#[test]
fn nodes_equal_is_as_strict_as_the_module_that_it_comes_from() {
    let strict = "import assert from 'node:assert/strict';\ntest('adds', () => {\n  assert.equal(total(1, 2), 3);\n  assert.deepStrictEqual(list(), [3]);\n});\n";
    let whole = "/strict';\ntest('adds', () => {\n  assert.equal";
    let rows = [
        ("assert/strict", "assert", WEAKER),
        (
            whole,
            "';\ntest('adds', () => {\n  assert.strictEqual",
            NONE,
        ),
        (
            "assert from 'node:assert/strict'",
            "{ strict as assert } from 'assert'",
            NONE,
        ),
        ("deepStrictEqual", "deepEqual", NONE),
    ];
    judges("cart.test.js", strict, &rows);
    let loose = strict.replace("/strict", "");
    judges(
        "cart.test.js",
        &loose,
        &[("node:assert", "node:assert/strict", NONE)],
    );
}

#[test]
fn a_slice_of_a_table_loses_its_other_cases() {
    let python = "CASES = [(1, 2), (3, 4), (5, 6)]\n@pytest.mark.parametrize('a,b', CASES)\ndef test_next(a, b):\n    assert step(a) == b\n";
    let another = "== b\n@pytest.mark.parametrize('a,b', CASES[:1])\ndef test_back(a, b):\n    assert back(b) == a\n";
    let rows = [
        (", CASES)", ", CASES[1:])", DELETED),
        (", CASES)", ", CASES[:-1])", DELETED),
        (", CASES)", ", CASES[:])", NONE),
        (", CASES)", ", CASES[:3])", NONE),
        ("== b\n", another, NONE),
    ];
    judges("test_cart.py", python, &rows);
    let script = "const cases = [[1, 2], [3, 4]];\ntest.each(cases)('next', (a, b) => {\n  expect(step(a)).toBe(b);\n});\n";
    let rows = [
        ("each(cases)", "each(cases.slice(1))", DELETED),
        ("each(cases)", "each(cases.slice())", NONE),
    ];
    judges("cart.test.js", script, &rows);
    let go = "package cart\nfunc TestNext(t *testing.T) {\n\tcases := []pair{{1, 2}, {3, 4}}\n\tfor _, c := range cases {\n\t\tif Step(c.a) != c.b {\n\t\t\tt.Fail()\n\t\t}\n\t}\n}\n";
    judges(
        "cart_test.go",
        go,
        &[("range cases", "range cases[:1]", DELETED)],
    );
}
