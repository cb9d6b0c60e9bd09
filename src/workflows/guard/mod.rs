//! `regress guard`: the ways in which a change made tests easier instead of the code better. Nothing is run.
//!
//! `review` sorts the changed files by their `role`. It has `read` reduce the outline of test code to its tests, which
//! `compare` holds against their old versions. `hooks` looks at what runs around the tests, `collection` at what is no
//! longer picked up, `config` at settings, `snapshot` at recorded output and `examples` at doctests. `unparsed` says when
//! syntax errors leave a doubt, and a `waiver` lets a finding through.
//! For `regress loop`, `failures` knows what the fixer was started for, and `swallowed` finds an empty catch.

mod collection;
mod compare;
mod config;
mod examples;
mod failures;
mod hooks;
mod read;
mod review;
mod role;
mod snapshot;
mod swallowed;
mod unparsed;
mod waiver;

use std::path::Path;

pub use config::is_config;
pub use failures::FailedTests;
pub use read::rust;
pub use review::{ChangePurpose, Unchecked, review};
pub use role::{PathRole, is_vendored};
pub use waiver::Waivers;

use super::repos;
use super::verdict::{Exit, Objection, Stop, StopKind};
use crate::base::{files, git, plugin};
use crate::model::issue::{Issue, IssueKind, Severity};
use crate::model::note::Note;
use crate::source::change::{Change, FileChange, Inexact};

/// What was found in all repos.
pub struct Guarded {
    /// The value of `--base`.
    pub base: String,
    pub has_several_repos: bool,
    pub changed_files: usize,
    pub issues: Vec<Issue>,
    /// See [`review::Review::unchecked`]. Each is as [`Guarded::path`] gives it.
    pub unchecked: Vec<(String, Unchecked)>,
}

impl Guarded {
    pub fn exit(&self) -> Exit {
        let has_findings = self.issues.iter().any(|it| it.severity != Severity::Info);
        match has_findings || self.unchecked.is_empty() {
            true => Exit::failed_if(has_findings),
            false => Exit::Objected(Objection::UncheckedTests),
        }
    }

    /// `place` is relative to `repo`, which is named only among several.
    pub fn path(&self, repo: &str, place: &str) -> String {
        match self.has_several_repos {
            true => format!("{repo}/{place}"),
            false => place.to_owned(),
        }
    }
}

/// Reviews the repos at `cwd`, each since its merge base with `base`.
pub fn run(cwd: &Path, base: &str, tests_only: bool, note: &dyn Fn(Note)) -> Result<Guarded, Stop> {
    let repos = repos::in_scope(cwd)?;
    let mut guarded = Guarded {
        base: base.to_owned(),
        has_several_repos: repos.len() != 1,
        changed_files: 0,
        issues: Vec::new(),
        unchecked: Vec::new(),
    };
    for repo in &repos {
        let commit = git::base::find(&repo.name, &repo.root, Some(base))
            .map_err(|problem| Stop::new(StopKind::InvalidInput, &problem.to_string()))?;
        let mut change = Change::since(&repo.root, &commit)?;
        change.retain(|file| !file.starts_with(plugin::FOLDER));
        let changes = change.read()?;
        let intent = if tests_only {
            ChangePurpose::TestsOnly
        } else {
            ChangePurpose::Any
        };
        let review = review(&repo.name, &repo.root, &changes, intent);
        for file in &changes {
            match file.after.as_ref().and_then(|it| it.inexact.as_ref()) {
                Some(Inexact::Unreadable(error)) if review.unchecked.contains_key(&file.path) => {
                    note(Note::warning(error.to_string()));
                }
                Some(Inexact::Unreadable(error)) => return Err(error.clone().into()),
                Some(Inexact::NotText(_)) if review.unchecked.contains_key(&file.path) => {
                    note(Note::warning(
                        files::not_text(&repo.root.join(&file.path)).to_string(),
                    ));
                }
                _ => {}
            }
        }
        guarded.changed_files += changes.len();
        let (waivers, mut issues) = (Waivers::of(&repo.root, &changes)?, review.issues);
        issues.iter_mut().for_each(|issue| waivers.apply(issue));
        waivers
            .notes(&repo.root, &issues)
            .into_iter()
            .for_each(note);
        guarded.issues.extend(issues);
        for (file, why) in review.unchecked {
            let path = guarded.path(&repo.name, &file.to_string_lossy());
            guarded.unchecked.push((path, why));
        }
    }
    Ok(guarded)
}

/// An [`Issue`] before it is given its repo.
#[derive(Debug, PartialEq)]
struct Finding<'a> {
    path: &'a Path,
    line: usize,
    kind: IssueKind,
    description: String,
    /// Where it is not the usual one of its kind.
    severity: Option<Severity>,
}

impl<'a> Finding<'a> {
    fn new(path: &'a Path, line: usize, kind: IssueKind, description: String) -> Self {
        Self {
            path,
            line,
            kind,
            description,
            severity: None,
        }
    }

    /// At the first changed line.
    fn in_file(change: &'a FileChange, kind: IssueKind, description: &str) -> Self {
        Self::new(
            &change.path,
            change.first_line(),
            kind,
            description.to_owned(),
        )
    }
}
