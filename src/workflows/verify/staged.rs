//! `--staged`: the index of the current repo, as a commit.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::change::RepoChange;
use crate::base::files;
use crate::base::git::loose::{LooseCommits, TreeFile};
use crate::base::git::{base, history, listing};
use crate::base::words::{has_name, mentions};
use crate::model::issue::{Issue, IssueKind, Position};
use crate::source::change::{Change, FileChange};
use crate::source::language::Language;
use crate::source::{Base, RepoState};
use crate::usecases::testmap::role;
use crate::workflows::guard::{self, PathRole};
use crate::workflows::repos;
use crate::workflows::verdict::{Stop, StopKind};

pub struct Staged {
    root: PathBuf,
    commit: String,
    /// How the working tree differs from it.
    unstaged: Change,
    /// The working tree may have a file for it that a clone lacks.
    may_need_ignored: bool,
    /// `commit` with the ignored files that any working tree of the project has, such as a generated `_version.py`.
    runnable: String,
}

impl Staged {
    /// Also makes `HEAD` the base of each repo at `cwd`.
    pub fn read(cwd: &Path, commits: &LooseCommits) -> Result<Self, Stop> {
        let root = repos::one(cwd, None)?.root;
        let stop = |error| {
            let cause = format!("The index cannot be read: {error}. Check `git status`.");
            Stop::new(StopKind::InvalidInput, &cause)
        };
        for other in repos::every(cwd)? {
            let merged = base::merging_in(&other.root);
            if let Some(head) = merged.or_else(|| history::commit(&other.root, "HEAD")) {
                base::pin(&other.root, head);
            }
        }
        let head = history::commit(&root, "HEAD");
        if head.is_none() {
            base::pin(&root, commits.over(&root, None, &[]).map_err(stop)?);
        }
        let commit = commits.of_index(&root, head.as_deref()).map_err(stop)?;
        let unstaged = Change::since(&root, &commit)?;
        let new_lines = new_lines(&root);
        let ignored = listing::ignored(&root).unwrap_or_default();
        let may_need_ignored = ignored.iter().any(|it| is_needed_by(&new_lines, it, &root));
        let mut runnable = commit.clone();
        if may_need_ignored || !unstaged.is_empty() {
            let local = local_files(&root, &ignored, &unstaged, &new_lines);
            if !local.is_empty() {
                runnable = commits.over(&root, Some(&commit), &local).map_err(stop)?;
            }
        }
        Ok(Self {
            root,
            commit,
            unstaged,
            may_need_ignored,
            runnable,
        })
    }

    /// If so, the tests can run in the working tree.
    pub fn is_working_tree(&self) -> bool {
        self.unstaged.is_empty() && !self.may_need_ignored
    }

    /// `None` where the working tree holds the same.
    pub(super) fn commit_of(&self, root: &Path) -> Option<&str> {
        (root == self.root && !self.is_working_tree()).then_some(&self.commit)
    }

    /// The `repos` with the index as their base, for a checkout of it. None if the working tree will do.
    pub(super) fn stand_ins(&self, repos: &[RepoState]) -> Vec<RepoState> {
        let stand_in = |repo: &RepoState| match self.commit_of(&repo.root) {
            Some(_) => RepoState {
                base: Base::At(self.runnable.clone()),
                changed: Some(self.unstaged.clone()),
                ..repo.clone()
            },
            None => repo.clone(),
        };
        let needed = repos.iter().filter(|_| !self.is_working_tree());
        needed.map(stand_in).collect()
    }

    /// Jest and Vitest write a missing snapshot and pass, but fail in CI if the commit lacks it.
    pub(super) fn new_snapshots(&self, changes: &[RepoChange]) -> Vec<Issue> {
        let own = changes.iter().find(|it| it.repo.root == self.root);
        let Some(change) = own.filter(|it| self.is_working_tree() && !it.tests.is_empty()) else {
            return Vec::new();
        };
        let written = Change::since(&self.root, &self.commit).and_then(|it| it.read());
        let is_snapshot = |file: &&FileChange| {
            let [old, new] = file
                .texts()
                .map(|it| it.matches("InlineSnapshot()").count());
            PathRole::of(&file.path) == PathRole::Snapshot || new < old
        };
        let finding = |file: &FileChange| {
            let description = "The run has written a snapshot that is not staged.".to_owned();
            Issue {
                suggestion: "Check it, and add it to the commit.".to_owned(),
                ..Issue::new(IssueKind::SnapshotUpdated, &change.repo.name, description)
                    .at(Some(Position::new(&file.path, None)))
            }
        };
        written
            .iter()
            .flatten()
            .filter(is_snapshot)
            .map(finding)
            .collect()
    }
}

/// The lines of source code that the working tree has gained since `HEAD`.
fn new_lines(root: &Path) -> Vec<String> {
    let change = history::commit(root, "HEAD").and_then(|it| Change::since(root, &it).ok());
    let files = change.and_then(|it| it.read().ok()).unwrap_or_default();
    let sources = files.iter().filter(|it| Language::of(&it.path).is_some());
    let gained = sources.flat_map(|file| {
        let [old, new] = file.texts();
        let old = HashSet::<_>::from_iter(old.lines().map(str::trim));
        new.lines().filter(move |it| !old.contains(it.trim()))
    });
    gained.map(str::to_owned).collect()
}

fn holds_variables(file: &Path) -> bool {
    files::name_of(file).starts_with(".env")
}

fn naming<'l>(lines: &'l [String], module: &'l Path) -> impl Iterator<Item = &'l String> {
    let name = module.file_stem().unwrap_or_default().to_string_lossy();
    lines.iter().filter(move |it| has_name(it, &name))
}

/// Whether one of `lines` imports the ignored module at `path`, or names it as data for tests.
fn is_needed_by(lines: &[String], path: &Path, root: &Path) -> bool {
    if Language::of(path).is_some() || root.join(path).is_dir() {
        return naming(lines, path).any(|it| mentions(it, "import from require mod include"));
    }
    let quoted = ['"', '\'', '`'].map(|quote| format!("{}{quote}", files::name_of(path)));
    let is_named = || {
        lines
            .iter()
            .any(|line| quoted.iter().any(|it| line.contains(it)))
    };
    role::is_in_test_folder(path) && !holds_variables(path) && is_named()
}

/// Those of the `ignored` files that a checkout needs as much as the working tree does, and that owe nothing to the change.
fn local_files(
    root: &Path,
    ignored: &[PathBuf],
    unstaged: &Change,
    new_lines: &[String],
) -> Vec<TreeFile> {
    let written = |file: &PathBuf| files::last_touched(&root.join(file));
    let sources = unstaged.into_iter().filter(|it| Language::of(it).is_some());
    let first_edit = sources.filter_map(written).min();
    let is_old_module = |file: &PathBuf| {
        Language::of(file).is_some()
            && first_edit.is_none_or(|edit| written(file) < Some(edit))
            && naming(new_lines, file).next().is_none()
    };
    // What could change which tests run stays out, as it does of a clone.
    let is_for_tests =
        |file: &Path| PathRole::of(file) != PathRole::Production || guard::is_config(file);
    let local = (ignored.iter())
        .filter(|it| holds_variables(it) || (is_old_module(it) && !is_for_tests(it)));
    local
        .filter_map(|it| TreeFile::read(root, it).ok()?)
        .collect()
}
