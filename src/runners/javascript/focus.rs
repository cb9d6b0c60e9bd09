//! Finds a `.only` in the sources, for the runners whose report just leaves out the tests that it holds back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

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
    names.iter().find_map(|(&file, names)| {
        let (grammar, text) = (Grammar::of(file)?, files::text_or_empty(file));
        let own = holding_back(grammar, &text, names).map(|line| (file.to_owned(), line));
        let (file, line) = own.or_else(|| in_helper(file, &text, names))?;
        Some(format!("{}:{line}", file.display()))
    })
}

/// A module that `file` imports, and the line of a `.only` in it, if it has added a test to `names` and another is missing.
fn in_helper(file: &Path, text: &str, names: &[&str]) -> Option<(PathBuf, usize)> {
    let imports = regex!(r#"["'](\.\.?/[^"']+)["']"#).captures_iter(text);
    let mut helpers = imports.filter_map(|it| super::imported_file(file, &it[1]));
    helpers.find_map(|helper| {
        let outline = mentioning_focus(Grammar::of(&helper)?, &files::text_or_empty(&helper))?;
        let (line, own) = (focus_line(&outline)?, Outline::read(file)?);
        let is_added = |name: &&str| own.tests().all(|test| !name.ends_with(&test.name));
        // As in `only ? test.only(name, body) : test(name, body)`.
        let has_choice = outline.tests().filter(|it| it.is_name_computed).count() > 1;
        let holds_back = !has_choice && (lacks_test(&own, names) || lacks_test(&outline, names));
        (names.iter().any(is_added) && holds_back).then(|| (files::normalize(&helper), line))
    })
}

fn mentioning_focus(grammar: Grammar, text: &str) -> Option<Arc<Outline>> {
    (regex!(r"(?-u)\bonly\b").is_match(text)).then(|| Outline::shared(grammar, text))
}

/// The line of a `.only` in `text`, if a test is missing from the reported `names`.
fn holding_back(grammar: Grammar, text: &str, names: &[&str]) -> Option<usize> {
    let outline = mentioning_focus(grammar, text)?;
    if !outline.errors().is_empty() {
        // Which tests it has is not known, so any focus may hold one back.
        let focus = regex!(
            r"\b(?:it|test|describe)(?:\.\w+)*\.only\b|\bDeno\.test\([^(){}]*\{[^{}]*\bonly:\s*true"
        )
        .find(text)?;
        return Some(files::line_of(text, focus.start()));
    }
    focus_line(&outline).filter(|_| lacks_test(&outline, names))
}

/// Tells whether the definition with this index is outside all that is skipped.
fn unskipped(outline: &Outline) -> impl Fn(Option<usize>) -> bool {
    // A test that is expected to fail runs all the same.
    let skips = |mark: &&Mark| mark.kind.is_skip() && !mark.label.ends_with("failing");
    let skipped = BTreeSet::from_iter(outline.marks.iter().filter(skips).flat_map(|it| it.owner));
    move |index| !outline.outwards(index).any(|(at, _)| skipped.contains(&at))
}

fn focus_line(outline: &Outline) -> Option<usize> {
    let runs = unskipped(outline);
    let focus = (outline.marks.iter()).find(|it| it.kind == MarkKind::Focus && runs(it.owner));
    focus.map(|it| it.line)
}

/// Whether a test that should run is missing from the reported `names`.
fn lacks_test(outline: &Outline, names: &[&str]) -> bool {
    let runs = unskipped(outline);
    let (computed, titled): (Vec<_>, Vec<_>) = (outline.definitions.iter().enumerate())
        .filter(|(at, it)| it.kind == DefinitionKind::Test && runs(Some(*at)))
        .map(|(_, test)| test)
        .partition(|test| test.is_name_computed);
    let is_missing = |title: &str| !names.iter().any(|name| name.ends_with(title));
    // A test whose title is computed can only be counted.
    let lacks_computed = !computed.is_empty() && computed.len() + titled.len() > names.len();
    titled.iter().any(|test| is_missing(&test.name)) || lacks_computed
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
