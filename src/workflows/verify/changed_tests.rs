//! The tests that a change has added or edited, and the results that belong to each.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::runners::TestCase;
use crate::source::change::FileChange;
use crate::source::outline::{Definition, DefinitionKind, Grammar, Outline, Span};
use crate::workflows::guard::{self, PathRole};
use crate::workflows::verdict::is_case_of;

#[derive(Debug)]
pub struct ChangedTest {
    /// Relative to the repo's root.
    pub file: PathBuf,
    /// With those of the groups around it, from the outside in.
    pub names: Vec<String>,
    pub line: usize,
    lines: RangeInclusive<usize>,
    /// The base has no test of this name in the file.
    pub is_new: bool,
}

/// A test that has only moved, or of which only layout and comments differ, is not among them.
pub fn find(files: &[FileChange]) -> Vec<ChangedTest> {
    let parsed = Vec::from_iter(files.iter().filter_map(|file| {
        let grammar = Grammar::of(&file.path).filter(|&it| may_hold_tests(file, it))?;
        Some((
            file,
            file.texts().map(|text| Outline::shared(grammar, text)),
        ))
    }));
    let all_old = parsed.iter().flat_map(|(_, [old, _])| {
        let definitions = old.definitions.iter();
        definitions.map(move |it| code(old, &it.span))
    });
    let known = HashSet::<_>::from_iter(all_old);
    let mut found = Vec::new();
    for (file, [old, new]) in &parsed {
        let is_edited = |it: &&Definition| !known.contains(&code(new, &it.span));
        let old_names = HashSet::<_>::from_iter(old.tests().map(|it| old.qualified_name(it)));
        // A new case is often a row in a table beside the test.
        let tables = (new.definitions.iter()).filter(|it| it.kind == DefinitionKind::Value);
        let tables = HashSet::<_>::from_iter(tables.filter(is_edited).map(|it| &*it.name));
        for test in new.tests().filter(|it| !is_subtest(new, it)) {
            let names = new.qualified_name(test);
            if is_edited(&test) || code(new, &test.span).iter().any(|it| tables.contains(it)) {
                found.push(ChangedTest {
                    file: file.path.clone(),
                    is_new: !old_names.contains(&names),
                    names: names.into_iter().map(str::to_owned).collect(),
                    line: test.line,
                    lines: new.line(test.span.start)..=new.line(test.span.end.saturating_sub(1)),
                });
            }
        }
    }
    found
}

pub fn may_hold_tests(file: &FileChange, grammar: Grammar) -> bool {
    match PathRole::of(&file.path) {
        PathRole::Test => true,
        PathRole::Production => grammar == Grammar::Rust && !guard::is_vendored(&file.path),
        _ => false,
    }
}

fn is_subtest(outline: &Outline, test: &Definition) -> bool {
    (outline.outwards(test.parent)).any(|(_, it)| it.kind == DefinitionKind::Test)
}

/// The tokens in `span`.
fn code<'a>(outline: &'a Outline, span: &Span) -> Vec<&'a str> {
    let mut tokens = Vec::new();
    let mut offset = span.start;
    while let Some(node) = (outline.node_from(offset)).filter(|it| it.span().start < span.end) {
        let inside = node.tokens().take_while(|it| it.span().start < span.end);
        tokens.extend(inside.map(|it| it.text()));
        offset = node.span().end.max(offset + 1);
    }
    tokens
}

impl ChangedTest {
    /// Whether `case`, from a run in the repo at `root`, is this test or one of its cases.
    pub fn has(&self, case: &TestCase, root: &Path) -> bool {
        if case.outside_tests || case.file_in(root).is_some_and(|file| file != self.file) {
            return false;
        }
        match case.line.filter(|_| case.file.is_some()) {
            Some(line) => self.lines.contains(&(line as usize)),
            None => self.is_called(&case.name),
        }
    }

    fn is_called(&self, printed: &str) -> bool {
        is_case_of(&self.names, printed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::change::Content;

    fn changed(path: &str, before: &str, after: &str) -> Vec<ChangedTest> {
        find(&[FileChange {
            path: path.into(),
            before: Some(Content::of(before)),
            after: Some(Content::of(after)),
        }])
    }

    #[test]
    fn an_edit_a_new_row_and_a_new_test_count_and_layout_does_not() {
        let before = "ROWS = [1]\ndef test_a(): assert f(1)\ndef test_b(): assert f(2)\ndef test_c(): assert all(ROWS)\n";
        let after = "ROWS = [1, 2]\ndef test_b():\n    # Why.\n    assert f(2)\ndef test_a(): assert f(3)\ndef test_c(): assert all(ROWS)\ndef test_d(): assert f(4)\n";
        let found = changed("test_a.py", before, after);
        let found = Vec::from_iter(found.iter().map(|it| (&*it.names[0], it.is_new)));
        assert_eq!(
            found,
            [("test_a", false), ("test_c", false), ("test_d", true)]
        );
    }

    #[test]
    fn a_name_is_matched_whole() {
        let source = "#[cfg(test)] mod tests { #[test] fn adds() {} }";
        let [test] = &changed("src/a.rs", "", source)[..] else {
            panic!("one test is new");
        };
        assert!(test.is_called("a::tests::adds") && test.is_called("tests::adds::case_1"));
        assert!(!test.is_called("tests::adds_more") && !test.is_called("tests::it_adds"));
    }
}
