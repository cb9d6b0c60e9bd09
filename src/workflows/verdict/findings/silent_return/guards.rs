//! The places at which code returns because a variable is missing, and so leaves something unchecked.

use std::path::Path;

use regex::regex;

use super::variables::VariableReads;
use crate::base::files;
use crate::base::words::{lists, mentions};
use crate::source::outline::{
    CallChain, Definition, DefinitionKind, Field, Grammar, NodeKind, Outline, SyntaxNode,
};

/// What a `return` gives back that is of no use.
const NOTHING: &str = "None null nil undefined Ok(()) Promise.resolve() done()";
/// Words for checking something, or for running tests that do.
const CHECKING: &str = "assert expect should verify describe it test";

/// The line of each such return in `text`, the content of `file`, and its variable.
pub fn early_returns(file: &Path, text: &str) -> Vec<(usize, String)> {
    // Most files need not be parsed.
    let reads = [
        "process.env",
        "environ",
        "etenv",
        "LookupEnv",
        "env::var",
        "env.get",
        "ENV[",
    ];
    if !reads.iter().any(|it| text.contains(it))
        || !(text.contains("return") || text.contains("next"))
    {
        return Vec::new();
    }
    let Some(outline) = Grammar::of(file).map(|grammar| Outline::shared(grammar, text)) else {
        return on_the_jvm(text);
    };
    let reads = VariableReads::of(&outline);
    let has_test_module = (outline.definitions.iter()).any(|it| is_built_for_tests(&outline, it));
    let early_return = |node| {
        let (variable, branch) = branch_when_missing(node, &reads)?;
        // Rust's tests share their file with the code under test.
        let mut around = outline.outwards(outline.definition_at(node.span().start));
        let is_test_code = !has_test_module
            || around
                .any(|(_, it)| it.kind == DefinitionKind::Test || is_built_for_tests(&outline, it));
        (is_test_code && returns_quietly(branch) && skips_checks(&outline, node))
            .then(|| (node.line(), variable.to_owned()))
    };
    outline
        .root()
        .descendants()
        .filter_map(early_return)
        .collect()
}

/// Kotlin and Groovy have no grammar here, so only a plain guard at the start of a test is seen.
fn on_the_jvm(text: &str) -> Vec<(usize, String)> {
    let guard = regex!(
        r#"@Test\b[^{}]*\{[^{}/]*?System\.getenv\("(\w+)"\)\s*(?:\?:|(?:== null|\.isNullOr\w+\(\))\s*\)\s*\{?)\s*return\b"#
    );
    let names = guard.captures_iter(text).filter_map(|found| found.get(1));
    names
        .map(|name| (files::line_of(text, name.start()), name.as_str().to_owned()))
        .collect()
}

fn is_built_for_tests(outline: &Outline, definition: &Definition) -> bool {
    let mut attributes = definition.attributes.iter().map(|&id| outline.node(id));
    attributes
        .any(|it| it.text().starts_with("#[cfg(test") || it.text().starts_with("#[cfg(all(test"))
}

/// If `node` chooses by a variable: that variable, and what runs when it is missing.
fn branch_when_missing<'t>(
    node: SyntaxNode<'t>,
    reads: &VariableReads<'t>,
) -> Option<(&'t str, SyntaxNode<'t>)> {
    match node.kind() {
        NodeKind::If | NodeKind::Unless => {
            let (condition, is_if) = (node.field(Field::Condition)?, node.is(NodeKind::If));
            let branch =
                |outcome, field| Some((reads.deciding(condition, outcome)?, node.field(field)?));
            branch(is_if, Field::Body).or_else(|| branch(!is_if, Field::Else))
        }
        // Rust's `let ... else`.
        NodeKind::Assignment => {
            let branch = node.field(Field::Else)?;
            Some((reads.value(node.field(Field::Right)?)?, branch))
        }
        NodeKind::Other if node.operator() == "match" => {
            let variable = reads.value(node.field(Field::Right)?)?;
            let is_for_missing = |arm: &SyntaxNode| {
                arm.tokens()
                    .next()
                    .is_some_and(|it| lists("Err None _", it.text()))
            };
            Some((
                variable,
                node.field(Field::Body)?.parts().find(is_for_missing)?,
            ))
        }
        _ => None,
    }
}

/// Whether `branch` returns nothing of use, without skipping or failing.
fn returns_quietly(branch: SyntaxNode) -> bool {
    let is_bare_return = |node: SyntaxNode| {
        node.is(NodeKind::Return)
            && node.parts().all(|value| lists(NOTHING, value.text()))
            && function_around(node) == function_around(branch)
    };
    let is_loud = |node: SyntaxNode| {
        let signal =
            regex!(r"(?i-u)skip|^(?:raise|todo|pending|omit|abort)$|panic|fatal|fail|assum");
        node.is(NodeKind::Throw)
            || CallChain::ending_at(node).is_some_and(|call| signal.is_match(call.last_word()))
    };
    branch.descendants().any(is_bare_return) && !branch.descendants().any(is_loud)
}

fn function_around(node: SyntaxNode) -> Option<SyntaxNode> {
    node.ancestors().find(|it| it.is(NodeKind::Function))
}

/// Whether a return at `guard` leaves a test, or skips a check or a callback in a helper.
///
/// Hooks, clean-up and plain helpers return early for good reasons.
fn skips_checks(outline: &Outline, guard: SyntaxNode) -> bool {
    let Some(function) = function_around(guard) else {
        return true;
    };
    let body = function.field(Field::Body).map(SyntaxNode::id);
    let is_its_test = |(_, it): (usize, &Definition)| {
        matches!(it.kind, DefinitionKind::Test | DefinitionKind::Suite) && it.body == body
    };
    let parameters = function
        .field(Field::Parameters)
        .into_iter()
        .flat_map(SyntaxNode::tokens);
    let parameters = Vec::from_iter(parameters.map(SyntaxNode::value));
    let is_checking_call = |call: CallChain| {
        let is_returned = call
            .node
            .wrapped()
            .parent()
            .is_some_and(|it| it.is(NodeKind::Return));
        let first_call = call.links.iter().position(|it| it.is_called());
        let start = &call.links[..first_call.map_or(0, |at| at + 1)];
        (call.node.is_statement() || is_returned)
            && (start.iter().any(|link| mentions(link.name, CHECKING))
                || matches!(start, [only] if parameters.contains(&only.name)))
    };
    let checks = |node: SyntaxNode| {
        node.is(NodeKind::Assert)
            || node.text() == "yield"
            || CallChain::ending_at(node).is_some_and(is_checking_call)
    };
    let mut later = function
        .descendants()
        .filter(|it| it.span().start > guard.span().start);
    outline
        .outwards(outline.definition_at(guard.span().start))
        .any(is_its_test)
        || later.any(checks)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row is a file's extension and its text.
    fn finds(rows: &[(&str, &str)], is_found: bool) {
        let wrong = rows.iter().filter(|(extension, text)| {
            let found = early_returns(&Path::new("a").with_extension(extension), text);
            let names = Vec::from_iter(found.iter().map(|(_, name)| name));
            names != Vec::from_iter(is_found.then_some("DB"))
        });
        assert_eq!(Vec::from_iter(wrong), [&("", ""); 0]);
    }

    #[test]
    fn quiet_returns_are_found_in_each_language() {
        let rows = [
            ("js", "if (!process.env.DB) return;"),
            (
                "js",
                "const isOn = process.env.DB === 'on'; it('a', () => { if (!isOn) return; });",
            ),
            (
                "js",
                "const has = !!process.env.DB; it('a', () => { if (!has) return; });",
            ),
            (
                "js",
                "let url; before(() => { url = process.env.DB; }); it('a', () => { if (!url) return; });",
            ),
            (
                "js",
                "const url = process.env['DB'];\ntest(() => {\n  if (!url) {\n    console.log('skip(fatal)');\n    return;\n  }\n})",
            ),
            (
                "ts",
                "const { DB } = process.env; it('a', () => { if (\nundefined ===\nDB\n) { return } })",
            ),
            (
                "jsx",
                "it('a', () => { show(<p>image/*\n* </p>); if (a || !process.env.DB) return; });",
            ),
            (
                "py",
                "def test():\n    if not os.environ.get(\"DB\"):\n        return\n    check()",
            ),
            ("py", "def test_a():\n    if 'DB' not in os.environ: return"),
            (
                "py",
                "url = os.getenv('DB')\ndef test_a(\n    db,\n):\n    with db:\n        if url is None:\n            return None",
            ),
            (
                "go",
                "func TestA(t *testing.T) {\n\tif os.Getenv(\"DB\") == \"\" {\n\t\treturn\n\t}\n}",
            ),
            (
                "go",
                "func TestA(t *testing.T) {\n\tif _, ok := os.LookupEnv(\"DB\"); !ok {\n\t\treturn\n\t}\n}",
            ),
            (
                "rs",
                "#[tokio::test] async fn a() { let Ok(url) = std::env::var(\"DB\") else { return; }; }",
            ),
            (
                "rs",
                "#[test] fn a() { if env::var(\"DB\").is_err() {\n    return Ok(());\n} }",
            ),
            (
                "rs",
                "#[test] fn a() { let url = match env::var(\"DB\").ok() { Some(url) => url, None => return }; }",
            ),
            ("rb", "it 'saves' do\n  next unless ENV['DB']\nend"),
            ("rb", "def test_a\n  return if ENV['DB'].nil?\nend"),
            (
                "java",
                "class A { @Test void a() { String url = System.getenv(\"DB\"); if (url == null) return; } }",
            ),
            (
                "php",
                "<?php class A { function testA() { $url = getenv('DB'); if (empty($url)) { return; } } }",
            ),
            (
                "kt",
                "@Test\nfun a() {\n  val url = System.getenv(\"DB\") ?: return\n}",
            ),
        ];
        finds(&rows, true);
    }

    #[test]
    fn skips_failures_defaults_and_text_are_not() {
        let rows = [
            ("js", "if (!process.env.DB) return t.skip('no database');"),
            ("js", "if (!process.env.DB) {\n  this.skip();\n  return;\n}"),
            ("js", "if (!process.env.DB) throw Error();\nreturn;"),
            ("js", "if (!process.env.DB) return 'localhost';"),
            ("js", "if (process.env.DB) return;"),
            (
                "js",
                "const url = process.env.DB || 'localhost';\nif (!url) return;",
            ),
            (
                "js",
                "/*\nif (!process.env.DB) return;\n*/ write(`\nif (!process.env.DB) return;\n`);",
            ),
            (
                "js",
                "it('a', () => { const url = process.env.DB; });\nit('b', () => { const url = f(); if (!url) return; });",
            ),
            (
                "py",
                "if not os.getenv('DB'):\n    pytest.skip('no database')\n    return",
            ),
            (
                "py",
                "script = '''\nif not os.getenv('DB'):\n    return\n'''",
            ),
            ("rb", "script = <<~RUBY\n  return unless ENV['DB']\nRUBY\n"),
            (
                "rs",
                "fn f() { if env::var(\"DB\").is_err() { return; } assert!(a); }\n#[cfg(test)]\nmod tests {}",
            ),
        ];
        finds(&rows, false);
    }

    #[test]
    fn outside_a_test_only_a_skipped_check_or_callback_counts() {
        let checking = [
            (
                "js",
                "const withDb = async (body) => {\n  if (!process.env.DB) return;\n  await body(db);\n};",
            ),
            (
                "py",
                "def compare(rows):\n    if not os.getenv('DB'):\n        return\n    assert rows",
            ),
        ];
        finds(&checking, true);
        let plain = [
            (
                "py",
                "def pytest_sessionfinish(session):\n    if not os.getenv('DB'):\n        return\n    write('test summary')\ndef test_a():\n    assert a",
            ),
            (
                "js",
                "describe('db', () => {\n  afterAll(() => {\n    if (!process.env.DB) return;\n    close();\n  });\n  it('a', a);\n});",
            ),
            (
                "go",
                "func TestMain(m *testing.M) {\n\tif os.Getenv(\"DB\") == \"\" {\n\t\treturn\n\t}\n}",
            ),
            (
                "rs",
                "fn init_logging() {\n    if env::var(\"DB\").is_err() { return; }\n    start();\n}",
            ),
        ];
        finds(&plain, false);
    }
}
