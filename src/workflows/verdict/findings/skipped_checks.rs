//! Whether a `return` keeps anything from being checked. Hooks, clean-up and plain helpers return early for good reasons.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::words::mentions;

/// Words for checking something, or for running tests that do.
const CHECKING: &str = "assert expect should verify describe it test yield";

static OPENS_FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\b(?:def|func|fn|function|void)\b|\bdo\s*(?:$|\|)|=>\s*\{")
        .expect("the pattern is valid")
});

/// A test or a group of tests, by its call, its name, or the attribute on the line above.
static IS_TEST: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r#"\b(?:it|test|specify|describe|suite|Run)(?:\.(?:only|each|concurrent|serial))?\s*[('"]"#,
        r"\b(?:def|fn|function|void) test",
        r"\bfunc (?:\([a-zA-Z0-9_ *]*\) )?Test[a-zA-Z0-9_]*\((?:[a-z]+ \*testing\.T|\))",
        r"test\]|test\(|Test\]|@[a-zA-Z]*Test\b",
    ];
    Regex::new(&format!("(?-u){}", forms.join("|"))).expect("the pattern is valid")
});

/// Whether the return that is guarded on line `at` leaves a test, or skips a check or a callback in a helper.
pub fn skips_checks(lines: &[&str], at: usize) -> bool {
    let Some(start) = function_around(lines, at) else {
        return true;
    };
    let header = lines[start];
    let attributes = lines[..start].iter().rev();
    let attributes = attributes.take_while(|line| line.trim_start().starts_with(['@', '#']));
    if attributes
        .chain([&header])
        .any(|line| IS_TEST.is_match(line))
    {
        return true;
    }
    let parameters = header.split_once('(').map_or("", |(_, rest)| rest);
    let names = parameters.split(|c: char| !c.is_alphanumeric() && c != '_');
    let calls = Vec::from_iter(
        names
            .filter(|name| !name.is_empty())
            .map(|name| format!("{name}(")),
    );
    let is_inside = |line: &&&str| line.trim().is_empty() || indent(line) > indent(header);
    lines[at + 1..].iter().take_while(is_inside).any(|line| {
        let statement = line
            .trim_start()
            .trim_start_matches("return ")
            .trim_start_matches("await ");
        let first_call = statement.split('(').next().unwrap_or(statement);
        mentions(first_call, CHECKING) || calls.iter().any(|call| statement.starts_with(call))
    })
}

/// The line that opens the innermost function around line `at`, going by indentation.
fn function_around(lines: &[&str], at: usize) -> Option<usize> {
    let (before_guard, _) = lines[at].split_once("if").unwrap_or_default();
    if OPENS_FUNCTION.is_match(before_guard) {
        return Some(at);
    }
    let mut depth = indent(lines[at]);
    (0..at).rev().find(|&above| {
        let line = lines[above];
        // A line that starts with `)` ends a list of parameters.
        let encloses =
            indent(line) < depth && !line.trim().is_empty() && !line.trim_start().starts_with(')');
        depth = if encloses { indent(line) } else { depth };
        encloses && OPENS_FUNCTION.is_match(line)
    })
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn skips(source: &str) -> bool {
        let lines: Vec<&str> = source.lines().collect();
        skips_checks(
            &lines,
            lines
                .iter()
                .position(|line| line.contains("GUARD"))
                .unwrap(),
        )
    }

    #[test]
    fn leaving_a_test_or_a_checking_helper_counts() {
        for source in [
            "if (GUARD) return;",
            "it('saves', async () => {\n  if (GUARD) return;\n  save();\n});",
            "test('saves', () => { if (GUARD) return; save(); });",
            "def test_saves(\n    db,\n):\n    with db:\n        if GUARD:\n            return",
            "func TestSaves(t *testing.T) {\n\tif GUARD {\n\t\treturn\n\t}\n}",
            "#[tokio::test]\nasync fn saves() {\n    if GUARD { return; }\n}",
            "  @Test\n  void saves() {\n    if (GUARD) return;\n  }",
            "it 'saves' do\n  next unless GUARD\nend",
            "const withDb = (body) => {\n  if (GUARD) return;\n  await body(db);\n};",
            "def compare(rows):\n    if GUARD:\n        return\n    assert rows",
        ] {
            assert!(skips(source), "{source}");
        }
    }

    #[test]
    fn leaving_a_hook_or_a_plain_helper_does_not() {
        for source in [
            "def pytest_sessionfinish(session):\n    if GUARD:\n        return\n    write('test summary')\ndef test_a():\n    assert a",
            "describe('db', () => {\n  afterAll(() => {\n    if (GUARD) return;\n    close();\n  });\n  it('a', a);\n});",
            "func TestMain(m *testing.M) {\n\tif GUARD {\n\t\treturn\n\t}\n}",
            "fn init_logging() {\n    if GUARD { return; }\n    start();\n}",
        ] {
            assert!(!skips(source), "{source}");
        }
    }
}
