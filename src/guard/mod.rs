//! Finds the ways in which a change made tests easier instead of the code better.

mod change;
mod role;

use std::path::{Path, PathBuf};

use crate::analyze::{Issue, IssueKind};
pub use change::{FileChange, changes_since};
use role::Role;

#[derive(Debug, Default)]
pub struct Review {
    pub issues: Vec<Issue>,
    /// The changed test files in languages that cannot be read.
    pub unchecked: Vec<PathBuf>,
}

/// An [`Issue`] before it is given its repo.
#[derive(Debug, PartialEq)]
struct Finding<'a> {
    path: &'a Path,
    line: usize,
    kind: IssueKind,
    description: String,
}

/// Judges the changed files of `repo`. With `tests_only`, a change to anything but tests is a finding too.
pub fn review(repo: &str, changes: &[FileChange], tests_only: bool) -> Review {
    let mut findings = Vec::new();
    let mut unchecked = Vec::new();
    for change in changes {
        match Role::of(&change.path) {
            Role::ForeignTest => unchecked.push(change.path.clone()),
            Role::Snapshot if change.before.is_some() => {
                findings.push(change.finding(IssueKind::SnapshotUpdated, "The snapshot changed"));
            }
            Role::Production if tests_only => {
                findings.push(change.finding(IssueKind::ProductionChanged, "This is no test file"));
            }
            _ => {}
        }
    }
    let issue = |found: Finding| {
        let location = format!("{}:{}", found.path.display(), found.line);
        Issue::new(found.kind, repo, found.description).at(Some(location))
    };
    Review {
        issues: findings.into_iter().map(issue).collect(),
        unchecked,
    }
}
