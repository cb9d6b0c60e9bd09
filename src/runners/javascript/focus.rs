//! Finds a `.only` in the sources, for the runners whose report just leaves out the tests that it holds back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::regex;

use crate::base::files;
use crate::runners::TestCase;
use crate::source::outline::{DefinitionKind, Grammar, Mark, MarkKind, Outline};

/// Where a `.only` stands, as `file:line`, in a file that declares more than its part of `tests`.
pub fn among(tests: &[TestCase]) -> Option<String> {
    let mut names: BTreeMap<&Path, Vec<&str>> = BTreeMap::new();
    for test in tests {
        let file = test.file.as_deref().unwrap_or(Path::new(""));
        names.entry(file).or_default().push(&test.name);
    }
    names.iter().find_map(|(file, names)| {
        let line = holding_back(Grammar::of(file)?, &files::text_or_empty(file), names)?;
        Some(format!("{}:{line}", file.display()))
    })
}

/// The line of a `.only` in `text`, if a test is missing from the reported `names`.
fn holding_back(grammar: Grammar, text: &str, names: &[&str]) -> Option<usize> {
    let outline =
        (regex!(r"(?-u)\bonly\b").is_match(text)).then(|| Outline::shared(grammar, text))?;
    if !outline.errors().is_empty() {
        // Which tests it has is not known, so any focus may hold one back.
        let focus = regex!(
            r"\b(?:it|test|describe)(?:\.\w+)*\.only\b|\bDeno\.test\([^(){}]*\{[^{}]*\bonly:\s*true"
        )
        .find(text)?;
        return Some(files::line_of(text, focus.start()));
    }
    // A test that is expected to fail runs all the same.
    let skips = |mark: &&Mark| mark.kind.is_skip() && !mark.label.ends_with("failing");
    let skipped = BTreeSet::from_iter(outline.marks.iter().filter(skips).flat_map(|it| it.owner));
    let runs = |index| !outline.outwards(index).any(|(at, _)| skipped.contains(&at));
    let focus = (outline.marks.iter()).find(|it| it.kind == MarkKind::Focus && runs(it.owner))?;
    let (computed, titled): (Vec<_>, Vec<_>) = (outline.definitions.iter().enumerate())
        .filter(|(at, it)| it.kind == DefinitionKind::Test && runs(Some(*at)))
        .map(|(_, test)| test)
        .partition(|test| test.is_name_computed);
    let is_missing = |title: &str| !names.iter().any(|name| name.ends_with(title));
    // A test whose title is computed can only be counted.
    let lacks_computed = !computed.is_empty() && computed.len() + titled.len() > names.len();
    (titled.iter().any(|test| is_missing(&test.name)) || lacks_computed).then_some(focus.line)
}

#[cfg(test)]
mod tests {
    use super::*;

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
            (
                "show(<p>image/*</p>);\ntest.only('a', f); test('b', f); /* */",
                Some(2),
            ),
            ("test.only('a', f); x(/'/); test('b', f);", Some(1)),
            ("test('b', f); ((\ntest.only('a', f);", Some(2)),
            (
                "describe.skip('s', () => { x(/\\)/); it.only('b', f); }); test('c', f);",
                None,
            ),
            ("describe.only('g', () => { it('a', f); });", None),
            ("test('a', () => 'test.only('); if (no) test('b', f);", None),
        ] {
            assert_eq!(
                holding_back(Grammar::JavaScript, text, &["g > a"]),
                line,
                "{text}"
            );
        }
    }
}
