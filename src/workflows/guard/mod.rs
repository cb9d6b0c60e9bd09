//! `regress guard`: the ways in which a change made tests easier instead of the code better. Nothing is run.
//!
//! `review` sorts the changed files by their `role`. Test code is cut into `tokens`, from which `languages` and `unit`
//! read each test; `pairing` finds its old version, and `compare` holds the two against each other, with `flow` and
//! `strength` for its assertions. `config` compares the `settings` of other files, and `snapshot` recorded output.

mod compare;
mod config;
mod flow;
mod languages;
mod pairing;
mod review;
mod role;
mod settings;
mod snapshot;
mod strength;
mod tokens;
mod unit;

use std::path::Path;

pub use review::review;

use super::repos;
use super::verdict::{Stop, StopKind};
use crate::base::{files, git, plugin};
use crate::model::issue::{Issue, IssueKind};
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
    pub unchecked: Vec<String>,
}

impl Guarded {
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
        let review = review(&repo.name, &changes, tests_only);
        for file in &changes {
            match file.after.as_ref().and_then(|it| it.inexact.as_ref()) {
                Some(Inexact::Unreadable(error)) => return Err(error.clone().into()),
                Some(Inexact::NotText(_)) if review.unchecked.contains(&file.path) => {
                    note(Note::warning(
                        files::not_text(&repo.root.join(&file.path)).to_string(),
                    ));
                }
                _ => {}
            }
        }
        guarded.changed_files += changes.len();
        guarded.issues.extend(review.issues);
        for file in review.unchecked {
            let path = guarded.path(&repo.name, &file.to_string_lossy());
            guarded.unchecked.push(path);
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
}

impl<'a> Finding<'a> {
    /// At the first changed line.
    fn in_file(change: &'a FileChange, kind: IssueKind, description: &str) -> Self {
        Self {
            path: &change.path,
            line: change.first_line(),
            kind,
            description: description.to_owned(),
        }
    }
}
