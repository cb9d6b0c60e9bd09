//! From the changed files of one repo to its findings.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::failures::FailedTests;
use super::read::{ParsedTestFile, asserting_helpers, rust};
use super::role::{self, PathRole};
use super::{Finding, collection, compare, config, examples, hooks, snapshot, swallowed, unparsed};
use crate::model::issue::{Issue, IssueKind, Position};
use crate::source::change::{FileChange, Inexact};
use crate::source::language::test_files;
use crate::source::outline::{Grammar, Outline};

pub struct Review {
    pub issues: Vec<Issue>,
    /// The changed files that matter, but could not be read in full.
    pub unchecked: BTreeMap<PathBuf, Unchecked>,
}

/// Why a file could not be checked.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unchecked {
    Language,
    /// See [`Inexact`].
    Content,
    /// It cannot be parsed at this line.
    Syntax(usize),
}

/// What a change is meant to be.
#[derive(Clone, Copy)]
pub enum ChangePurpose<'a> {
    Any,
    /// A change to anything but tests is a finding too.
    TestsOnly,
    /// A fixer's answer to these failures.
    Fix(&'a FailedTests),
}

impl<'a> ChangePurpose<'a> {
    fn failures(self) -> Option<&'a FailedTests> {
        match self {
            Self::Fix(failed) => Some(failed),
            Self::Any | Self::TestsOnly => None,
        }
    }
}

/// Judges the changed files of `repo`, which lies at `root`.
pub fn review(repo: &str, root: &Path, changes: &[FileChange], intent: ChangePurpose) -> Review {
    let mut reviewer = Reviewer {
        intent,
        set_up_files: config::SetUpFiles::new(root, changes),
        findings: snapshot::findings(changes),
        unchecked: BTreeMap::new(),
        before: Vec::new(),
        after: Vec::new(),
    };
    let moves = collection::Moves::of(changes);
    changes
        .iter()
        .for_each(|change| reviewer.read(change, &moves));
    let Reviewer {
        mut findings,
        unchecked,
        before,
        after,
        set_up_files,
        ..
    } = reviewer;
    findings.extend(compare_tests(&before, &after, changes, &moves, intent));
    findings.extend(hooks::findings(&before, &after, |file| {
        set_up_files.has(file.path)
    }));
    let versions = before.iter().zip(&after);
    findings.extend(versions.filter_map(|(old, new)| snapshot::left_behind(root, old, new)));
    findings.extend(collection::dropped_modules(root, &before, &after));
    findings
        .sort_by(|a, b| (a.path, a.line, &a.description).cmp(&(b.path, b.line, &b.description)));
    findings.dedup();
    let issue = |found: Finding| {
        let location = Position::new(found.path, Some(found.line));
        let issue = Issue::new(found.kind, repo, found.description).at(Some(location));
        let severity = found.severity.unwrap_or(issue.severity);
        issue.with(severity)
    };
    Review {
        issues: findings.into_iter().map(issue).collect(),
        unchecked,
    }
}

struct Reviewer<'a> {
    intent: ChangePurpose<'a>,
    set_up_files: config::SetUpFiles<'a>,
    findings: Vec<Finding<'a>>,
    unchecked: BTreeMap<PathBuf, Unchecked>,
    /// The two versions of each file with test code, in the same order.
    before: Vec<ParsedTestFile<'a>>,
    after: Vec<ParsedTestFile<'a>>,
}

impl<'a> Reviewer<'a> {
    fn read(&mut self, change: &'a FileChange, moves: &collection::Moves) {
        let (path, grammar) = (&*change.path, Grammar::of(&change.path));
        let role = PathRole::of(path);
        let is_config = role != PathRole::Fixture && config::is_config(path);
        let is_set_up =
            || grammar.is_some() && !role::is_vendored(path) && self.set_up_files.has(path);
        // A runner may be set up to take files of any name. Rust's tests lie among other code.
        let has_failed = || {
            grammar != Some(Grammar::Rust)
                && self.intent.failures().is_some_and(|it| it.lie_in(path))
        };
        let is_test_code = role == PathRole::Test
            || (matches!(role, PathRole::Production | PathRole::Support) && is_set_up())
            || (grammar.is_some() && has_failed());
        let may_hold_tests = || role == PathRole::Production && may_hold_tests(change);
        if role == PathRole::ForeignTest && change.after.is_some() {
            self.unchecked.insert(path.to_owned(), Unchecked::Language);
        } else if role == PathRole::ForeignTest && !moves.has_moved(change) {
            self.findings.push(Finding::in_file(
                change,
                IssueKind::TestDeleted,
                "The test file is gone.",
            ));
        } else if let Some(grammar) = grammar.filter(|_| is_test_code || may_hold_tests()) {
            self.read_tests(change, grammar, is_test_code);
        }
        if let Some(grammar) =
            grammar.filter(|_| role != PathRole::Fixture && !role::is_vendored(path))
        {
            self.findings
                .extend(examples::findings(change, grammar, self.intent.failures()));
        }
        if is_config {
            self.findings.extend(config::findings(change));
        }
        if (is_test_code || is_config) && change.inexact().next().is_some() {
            self.unchecked.insert(path.to_owned(), Unchecked::Content);
        }
        match (self.intent, grammar) {
            (ChangePurpose::TestsOnly, _) if role == PathRole::Production => {
                self.findings.extend(production_change(change))
            }
            (ChangePurpose::Fix(failed), Some(grammar)) if change.before.is_some() => {
                self.findings
                    .extend(swallowed::findings(change, grammar, failed));
            }
            _ => {}
        }
    }

    fn read_tests(&mut self, change: &'a FileChange, grammar: Grammar, is_test_file: bool) {
        if change
            .inexact()
            .any(|why| !matches!(why, Inexact::NotText(_)))
        {
            self.unchecked
                .insert(change.path.clone(), Unchecked::Content);
            return;
        }
        let path = &*change.path;
        let [old, new] = change
            .texts()
            .map(|text| ParsedTestFile::parse(path, grammar, text, is_test_file));
        // What lies among the tests and shows none may be broken on purpose.
        let is_meant_to_run = test_files::may_be_test_code(path)
            || self.set_up_files.has(path)
            || [&old, &new]
                .iter()
                .any(|it| it.outline.tests().next().is_some());
        let line = unparsed::line_in_doubt(&old.outline, &new.outline)
            .filter(|_| is_meant_to_run && change.after.is_some());
        if let Some(line) = line {
            self.unchecked
                .insert(path.to_owned(), Unchecked::Syntax(line));
            // What the parser lost would look deleted.
            return;
        }
        self.before.push(old);
        self.after.push(new);
    }
}

fn compare_tests<'a>(
    before: &'a [ParsedTestFile],
    after: &'a [ParsedTestFile],
    changes: &[FileChange],
    moves: &collection::Moves,
    intent: ChangePurpose,
) -> Vec<Finding<'a>> {
    let helpers = asserting_helpers(before.iter().chain(after));
    let [old, mut new] = [before, after]
        .map(|files| Vec::from_iter(files.iter().flat_map(|file| file.units(&helpers))));
    new.retain(|unit| !moves.is_put_aside(unit.path));
    let deleted = HashSet::from_iter(
        changes
            .iter()
            .filter(|it| it.after.is_none())
            .map(|it| &*it.path),
    );
    compare::findings(&old, &new, &deleted, intent.failures())
}

/// Whether a file that is not named as a test is worth parsing for tests.
fn may_hold_tests(change: &FileChange) -> bool {
    let has = |signs: &[&str]| {
        change
            .texts()
            .iter()
            .any(|text| signs.iter().any(|it| text.contains(it)))
    };
    !role::is_vendored(&change.path)
        && match Grammar::of(&change.path) {
            Some(Grammar::Rust) => has(&["test"]),
            Some(Grammar::JavaScript | Grammar::TypeScript) => {
                has(&["import.meta.vitest", "node:test", "Deno.test("])
            }
            _ => false,
        }
}

/// In Rust, only the code outside `#[cfg(test)]` counts.
fn production_change(change: &FileChange) -> Option<Finding<'_>> {
    let finding = Finding::in_file(
        change,
        IssueKind::ProductionChanged,
        "This is a change outside the tests.",
    );
    if Grammar::of(&change.path) != Some(Grammar::Rust) || change.inexact().next().is_some() {
        return Some(finding);
    }
    let outlines = change
        .texts()
        .map(|text| Outline::parse(Grammar::Rust, text));
    let [old, new] = outlines.each_ref().map(rust::production_code);
    let same = old
        .iter()
        .zip(&new)
        .take_while(|(a, b)| a.text() == b.text())
        .count();
    let line = new.get(same).or(old.get(same))?.line();
    Some(Finding { line, ..finding })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::error::InputError;
    use crate::source::change::Content;

    const SOURCE: &str = r##"(it|test|\.skip|\.each|expect|assert|def test_a|fn a|func TestA|t\.Fatal|if |try|except|return|#\[test\]|#\[|@|r#|//|/\*|\$\{|- |[-(){}\[\]"'`\/:;,.=!é1]|
|
  | ){0,40}"##;

    #[test]
    fn a_test_file_that_cannot_be_opened_is_unchecked_and_not_deleted() {
        let path = PathBuf::from("test_a.py");
        let error = InputError::new(&path, "permission denied", "Check it.");
        let change = FileChange {
            path: path.clone(),
            before: Some(Content::of("def test_a(): assert f()")),
            after: Some(Content {
                text: String::new(),
                inexact: Some(Inexact::Unreadable(error)),
            }),
        };
        let review = review("shop", Path::new("/nowhere"), &[change], ChangePurpose::Any);
        assert_eq!(review.issues, []);
        assert_eq!(review.unchecked, [(path, Unchecked::Content)].into());
    }

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn any_text_is_read_and_is_no_weaker_than_itself(old in SOURCE, new in SOURCE) {
            for path in ["a.test.ts", "test_a.py", "src/a.rs", "tests/a.rs", "a_test.go", "ATest.java", "a_spec.rb", "ATest.php", "pom.xml", "build.gradle", "a.snap", "package.json", "tox.ini", "Makefile"] {
                let issues = |after: &String| {
                    let change = FileChange { path: path.into(), before: Some(Content::of(&old)), after: Some(Content::of(after)) };
                    review("shop", Path::new("/nowhere"), &[change], ChangePurpose::Any).issues
                };
                prop_assert!(issues(&new).iter().all(|issue| issue.location.is_some()));
                prop_assert_eq!(issues(&old), []);
            }
        }
    }
}
