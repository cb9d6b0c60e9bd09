use super::StatementKind::{self, *};
use super::*;

fn parts(file: &str, source: &str) -> CodeParts {
    CodeParts::parse(Path::new(file), source).unwrap_or_else(|| panic!("{source}"))
}

fn fingerprints(file: &str, source: &str) -> [Vec<u64>; 2] {
    let CodeParts {
        functions,
        statements,
        ..
    } = parts(file, source);
    [
        functions.iter().map(|it| it.fingerprint).collect(),
        statements.iter().map(|it| it.fingerprint).collect(),
    ]
}

#[test]
fn comments_and_layout_make_no_difference() {
    for (file, one, other) in [
        (
            "a.py",
            "def f(a, b):\n    return g(a, 'x')",
            "# Sums.\ndef f(\n  a,\n  b,\n):\n\n  # Why.\n  return (g(a, \"x\"))  # So.\n",
        ),
        (
            "a.py",
            "from m import a, b\nX = a + \\\n 1",
            "from m import (\n    a,\n    b,\n)\nX = (a + 1)",
        ),
        (
            "a.js",
            "function f(a) { g(a, 'x'); }",
            "/** @param a */\nfunction f(a) {\n  g(\n a,\n \"x\",\n )\n}\n",
        ),
        (
            "a.tsx",
            "const A = () => <p>\n  Hi\n</p>;",
            "const A = () => (<p>\n      Hi\n    </p>)",
        ),
    ] {
        assert_eq!(
            fingerprints(file, one),
            fingerprints(file, other),
            "{other}"
        );
    }
}

#[test]
fn what_only_looks_like_layout_does() {
    for (file, one, other) in [
        (
            "a.py",
            "def f():\n    if a:\n        b()\n    c()",
            "def f():\n    if a:\n        b()\n        c()",
        ),
        ("a.py", "X = (a,)", "X = (a)"),
        ("a.jsx", "X = <p> Hi\n</p>", "X = <p>Hi\n</p>"),
        ("a.py", "X = a[b,]", "X = a[b]"),
        ("a.py", "X = (a + b) * c", "X = a + b * c"),
        ("a.py", "X = 'a  b'", "X = 'a b'"),
        ("a.py", "X = b'a'", "X = 'a'"),
        ("a.py", "X = f'{a:>4}'", "X = f'{a:>5}'"),
        ("a.py", "X = ' '", "X = ''"),
        ("a.py", "if A:\n    X = 1", "if B:\n    X = 1"),
        ("a.js", "const x = [a,,]", "const x = [a,]"),
        ("a.js", "const x = `a ${b}`", "const x = `a  ${b}`"),
        ("a.js", "const x = /a b/", "const x = /ab/"),
        (
            "a.js",
            "function f() { return\na }",
            "function f() { return a }",
        ),
        (
            "a.js",
            "function f() { for (;a;) {} }",
            "function f() { for (a;;) {} }",
        ),
        ("a.js", "function f() {}", "async function f() {}"),
        ("a.js", "function f() {}", "export function f() {}"),
        ("a.js", "let a;", "/** @jsx h */ let a;"),
        ("a.js", "import { a } from './m'", "import { a } from './n'"),
    ] {
        assert_ne!(
            fingerprints(file, one),
            fingerprints(file, other),
            "{other}"
        );
    }
}

#[test]
fn a_body_is_no_part_of_what_holds_it() {
    for (file, source) in [
        (
            "a.py",
            "class A:\n    def f(self):\n        def g():\n            return 1\n        return g",
        ),
        (
            "a.js",
            "class A { f() { return function g() { return 1; }; } }",
        ),
    ] {
        let ([functions, statements], edited) = (
            fingerprints(file, source),
            fingerprints(file, &source.replace('1', "2")),
        );
        assert!(
            functions[0] != edited[0][0] && functions[1] == edited[0][1] && statements == edited[1]
        );
        assert_eq!(parts(file, source).functions[0].name, "A.f.g");
    }
}

#[test]
fn statements_are_sorted_by_what_they_may_do() {
    let table: [(&str, &str, &[StatementKind]); 14] = [
        (
            "a.py",
            "X = re.compile('a')\nY = load()\nos.environ['A'] = 'b'",
            &[Value, Effect, Effect],
        ),
        (
            "a.py",
            "from m import a, b\nfrom n import *",
            &[Import, Import, Wildcard],
        ),
        (
            "a.py",
            "@app.get('/')\ndef f(): pass\n@functools.cache\ndef g(): pass",
            &[Effect, Head],
        ),
        (
            "a.py",
            "class A:\n    N = 1\n    def __eq__(s, o): pass",
            &[Value, Value, Override],
        ),
        (
            "a.py",
            "class A(models.Model):\n    n = Field()\n    m = 1\n    def save(s): pass",
            &[Subclass, Effect, Attribute, Override],
        ),
        (
            "a.py",
            "try:\n    import a\nexcept ImportError:\n    a = None",
            &[Import, Value],
        ),
        ("a.py", "if __name__ == '__main__':\n    main()", &[Inert]),
        (
            "a.js",
            "const a = require('a'), n = 1, f = () => {}, app = express();",
            &[Import, Value, Head, Effect],
        ),
        (
            "a.js",
            "module.exports = { a, n: 1 }; exports.f = () => {};",
            &[Head, Value, Head],
        ),
        ("a.js", "module.exports = f; app.use(g);", &[Effect, Effect]),
        (
            "a.js",
            "export default function f() {}\nexport * from './m';",
            &[Head, Effect, Wildcard],
        ),
        (
            "a.js",
            "class A { static n = 1; m = 2; f() {} toJSON() {} }",
            &[Value, Value, Override, Head, Override],
        ),
        ("a.js", "describe('a', () => {});", &[Tests]),
        (
            "a.ts",
            "import type { T } from './m'; interface I {} export enum E { A }",
            &[Inert, Inert, Value],
        ),
    ];
    for (file, source, kinds) in table {
        assert_eq!(
            Vec::from_iter(parts(file, source).statements.iter().map(|it| it.kind)),
            kinds,
            "{source}"
        );
    }
}

#[test]
fn a_memo_is_told_from_other_assignments() {
    for (source, keeping) in [
        (
            "M = {}\ndef f(k):\n    if k not in M:\n        M[k] = g(k)\n    return M[k]",
            Keeping::Itself,
        ),
        (
            "def f(self):\n    if self.n is None:\n        self.n = g()\n    return self.n",
            Keeping::InObject,
        ),
        (
            "def f(self):\n    if self.till.n is None:\n        self.till.n = g()\n    return self.till.n",
            Keeping::Itself,
        ),
        (
            "def f(self):\n    if self.n:\n        self.n = g()",
            Keeping::No,
        ),
        (
            "def f(k):\n    m = {}\n    if k not in m:\n        m[k] = g(k)\n    return m",
            Keeping::No,
        ),
        (
            "M = None\ndef f():\n    global M\n    M = M or g()",
            Keeping::Itself,
        ),
        (
            "def f(self):\n    if self.n:\n        self.n = None\n    return 1",
            Keeping::No,
        ),
        (
            "def f(this):\n    if this:\n        this.set(1)\n    return this",
            Keeping::No,
        ),
        (
            "import sys\ndef f(a):\n    if a and sys.stdout:\n        sys.stdout = g(sys.stdout)",
            Keeping::No,
        ),
        (
            "import sys\ndef f(a):\n    if a:\n        sys.a.n = 1\n        sys.b.n = 1",
            Keeping::No,
        ),
        ("def f(self):\n    return self.parse_cache()", Keeping::No),
        ("def f():\n    return store.cached(1, g)", Keeping::Itself),
        (
            "def f():\n    def g(m: M):\n        if m:\n            m.set(1)",
            Keeping::No,
        ),
        ("@lru_cache(maxsize=2)\ndef f(): pass", Keeping::Cached),
        ("@numba.jit\ndef f(): pass", Keeping::Decorated),
    ] {
        assert_eq!(
            parts("a.py", source).functions[0].keeping,
            keeping,
            "{source}"
        );
    }
}

#[test]
fn invalid_and_very_deep_code_has_no_parts() {
    let deep = format!("x = {}1{}", "[".repeat(5000), "]".repeat(5000));
    for source in ["def f(:", &deep] {
        assert!(CodeParts::parse(Path::new("a.py"), source).is_none());
    }
}
