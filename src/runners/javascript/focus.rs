//! Finds a `.only` in the sources, for the runners whose report just leaves out the tests that it holds back.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::base::files;
use crate::runners::TestCase;

struct Patterns {
    comment_or_string: Regex,
    focus: Regex,
    /// Up to the bracket of its arguments.
    skipped_group: Regex,
    /// A test that is meant to run, up to the quote of its title.
    test: Regex,
}

static PATTERNS: LazyLock<Option<Patterns>> = LazyLock::new(|| {
    Some(Patterns {
        comment_or_string: Regex::new(
            r#"//.*|(?s:/\*.*?\*/)|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?s:\\.|[^`\\])*`"#,
        )
        .ok()?,
        focus: Regex::new(
            r"\b(?:it|test|describe)(?:\.\w+)*\.only\b|\bDeno\.test\([^(){}]*\{[^{}]*\bonly:\s*true",
        )
        .ok()?,
        skipped_group: Regex::new(r"\b(?:describe\.(?:skip|todo)|xdescribe)\s*\(").ok()?,
        test: Regex::new(
            r#"(?m)(?:^|[\s;{])(?:it|test|Deno\.test)(?:\.concurrent|\.serial|\.failing)?(?:\(\s*(?:\{\s*name:\s*)?(["'`] *["'`])?|\.each\b)"#,
        )
        .ok()?,
    })
});

/// Where a `.only` stands, as `file:line`, in a file that declares more than its part of `tests`.
pub fn among(tests: &[TestCase]) -> Option<String> {
    let mut names: BTreeMap<&Path, Vec<&str>> = BTreeMap::new();
    for test in tests {
        let file = test.file.as_deref().unwrap_or(Path::new(""));
        names.entry(file).or_default().push(&test.name);
    }
    names.iter().find_map(|(file, names)| {
        let line = holding_back(&files::text_or_empty(file), names)?;
        Some(format!("{}:{line}", file.display()))
    })
}

/// The line of a `.only` in `text`, if a test is missing from the reported `names`.
fn holding_back(text: &str, names: &[&str]) -> Option<usize> {
    let patterns = text.contains("only").then(|| PATTERNS.as_ref())??;
    let mut code = (patterns.comment_or_string.replace_all(text, blanked)).into_owned();
    while let Some(group) = patterns.skipped_group.find(&code) {
        let span = group.start()..group.end() + closing(&code[group.end()..]);
        code.replace_range(span.clone(), &" ".repeat(span.len()));
    }
    let focus = patterns.focus.find(&code)?;
    let title = |test: &Captures| {
        let quoted = test.get(1)?.range();
        let title = text.get(quoted.start + 1..quoted.end - 1)?;
        Some(title).filter(|title| !title.contains(['\\', '$']))
    };
    let declared = Vec::from_iter(patterns.test.captures_iter(&code).map(|test| title(&test)));
    let is_missing = |title: &&str| !names.iter().any(|name| name.ends_with(title));
    // A test whose title is computed can only be counted.
    let focused = code.matches("test.only").count() + code.matches("it.only").count();
    let lacks_computed = declared.contains(&None) && declared.len() + focused > names.len();
    (declared.iter().flatten().any(is_missing) || lacks_computed)
        .then(|| files::line_of(text, focus.start()))
}

/// Where the bracket closes that was opened just before `code`.
fn closing(code: &str) -> usize {
    let mut depth = 1;
    let closes = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    };
    code.find(closes).unwrap_or(code.len())
}

/// As many blanks as the match has bytes, between its quotes if it is a string.
fn blanked(found: &Captures) -> String {
    let text = &found[0];
    match text.get(..1).filter(|quote| *quote != "/") {
        Some(quote) => format!("{quote}{}{quote}", " ".repeat(text.len() - 2)),
        None => " ".repeat(text.len()),
    }
}

#[cfg(test)]
mod tests {
    use super::holding_back;

    #[test]
    fn a_focus_counts_only_where_a_test_is_missing() {
        for (text, line) in [
            ("test('b', f);\ntest.only('a', f);", Some(2)),
            ("test.only('a', f); test.each([1])('b %i', f);", Some(1)),
            (
                "Deno.test({ name: 'a', only: true, fn }); Deno.test('é', f);",
                Some(1),
            ),
            (
                "test.only('a', f); test.skip('b', f); // test('c', f)",
                None,
            ),
            ("describe.only('g', () => { it('a', f); });", None),
            ("test('a', () => 'test.only('); if (no) test('b', f);", None),
        ] {
            assert_eq!(holding_back(text, &["g > a"]), line, "{text}");
        }
    }
}
