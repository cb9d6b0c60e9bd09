//! From the changed files of one repo to its findings.

use std::path::{Path, PathBuf};

use super::role::PathRole;
use super::tokens::Tokens;
use super::{Finding, compare, config, languages, snapshot, unit};
use crate::model::issue::{Issue, IssueKind, Position};
use crate::source::change::{FileChange, Inexact};
use crate::source::language::{Language, test_files};

pub struct Review {
    pub issues: Vec<Issue>,
    /// The changed files that matter, but could not be read in full, for their language, size or encoding.
    pub unchecked: Vec<PathBuf>,
}

/// Judges the changed files of `repo`. With `tests_only`, a change to anything but tests is a finding too.
pub fn review(repo: &str, changes: &[FileChange], tests_only: bool) -> Review {
    let mut findings = Vec::new();
    let mut unchecked = Vec::new();
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for change in changes {
        let (role, language) = (PathRole::of(&change.path), Language::of(&change.path));
        let is_rust = language == Some(Language::Rust);
        match (role, language) {
            (PathRole::Snapshot, _) => findings.extend(snapshot::finding(change, changes)),
            (PathRole::Test, _) if change.inexact().any(|why| *why == Inexact::TooLarge) => {}
            (PathRole::ForeignTest, _) if change.after.is_none() && !has_moved(change, changes) => {
                findings.push(Finding::in_file(
                    change,
                    IssueKind::TestDeleted,
                    "The test file is gone.",
                ));
            }
            (PathRole::ForeignTest, _) => unchecked.push(change.path.clone()),
            (PathRole::Test | PathRole::Production, Some(language))
                if role == PathRole::Test || is_rust =>
            {
                let [old, new] = change
                    .texts()
                    .map(|text| unit::read(&change.path, language, text, role == PathRole::Test));
                before.extend(old);
                after.extend(new.into_iter().filter(|_| !is_put_aside(change, changes)));
            }
            _ => {}
        }
        let is_config = role != PathRole::Fixture && config::is_config(&change.path);
        if is_config {
            findings.extend(config::findings(change));
        }
        if (role == PathRole::Test || is_config) && change.inexact().next().is_some() {
            unchecked.push(change.path.clone());
        }
        if tests_only && role == PathRole::Production {
            findings.extend(production_change(change, is_rust));
        }
    }
    let is_deleted = |path: &Path| {
        changes
            .iter()
            .any(|change| change.after.is_none() && change.path == path)
    };
    findings.extend(compare::findings(&before, &after, is_deleted));
    findings
        .sort_by(|a, b| (a.path, a.line, &a.description).cmp(&(b.path, b.line, &b.description)));
    findings.dedup();
    unchecked.dedup();
    let issue = |found: Finding| {
        let location = Position::new(found.path, Some(found.line));
        Issue::new(found.kind, repo, found.description).at(Some(location))
    };
    Review {
        issues: findings.into_iter().map(issue).collect(),
        unchecked,
    }
}

fn has_moved(gone: &FileChange, changes: &[FileChange]) -> bool {
    let mut new = changes.iter().filter(|change| change.before.is_none());
    new.any(|new| new.after == gone.before || new.path.file_name() == gone.path.file_name())
}

/// Whether a test file was only renamed, to a name that its runner does not look for.
fn is_put_aside(new: &FileChange, changes: &[FileChange]) -> bool {
    let is_named = test_files::may_be_searched_for;
    new.before.is_none()
        && !is_named(&new.path)
        && Language::of(&new.path) != Some(Language::Rust)
        && changes.iter().any(|old| {
            old.after.is_none()
                && old.before == new.after
                && is_named(&old.path)
                && old.path.parent() == new.path.parent()
        })
}

/// In Rust, only the code outside `#[cfg(test)]` counts.
fn production_change(change: &FileChange, is_rust: bool) -> Option<Finding<'_>> {
    let finding = Finding::in_file(
        change,
        IssueKind::ProductionChanged,
        "This is a change outside the tests.",
    );
    if !is_rust || change.inexact().next().is_some() {
        return Some(finding);
    }
    let [old, new] = change.texts().map(|text| {
        let tokens = Tokens::read(Language::Rust, text);
        let code = languages::production_code(&tokens).into_iter();
        Vec::from_iter(code.filter_map(|at| tokens.get(at).copied()))
    });
    let same = (old.iter().zip(&new))
        .take_while(|(a, b)| (a.kind, a.text) == (b.kind, b.text))
        .count();
    let line = new.get(same).or(old.get(same))?.line;
    Some(Finding { line, ..finding })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::source::change::Content;

    const SOURCE: &str = r##"(it|test|\.skip|\.each|expect|assert|def test_a|fn a|func TestA|t\.Fatal|if |try|except|return|#\[test\]|#\[|@|r#|//|/\*|\$\{|- |[-(){}\[\]"'`\/:;,.=!é1]|
|
  | ){0,40}"##;

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn any_text_is_read_and_is_no_weaker_than_itself(old in SOURCE, new in SOURCE) {
            for path in ["a.test.ts", "test_a.py", "src/a.rs", "tests/a.rs", "a_test.go", "a.snap", "package.json", "tox.ini", "Makefile"] {
                let issues = |after: &String| {
                    let change = FileChange { path: path.into(), before: Some(Content::of(&old)), after: Some(Content::of(after)) };
                    review("shop", &[change], false).issues
                };
                prop_assert!(issues(&new).iter().all(|issue| issue.location.is_some()));
                prop_assert_eq!(issues(&old), []);
            }
        }
    }
}
