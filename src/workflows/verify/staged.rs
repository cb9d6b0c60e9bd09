//! `--staged`: the index of the current repo, as a commit.

use std::path::{Path, PathBuf};

use crate::base::git::loose::LooseCommits;
use crate::base::git::{base, history};
use crate::source::change::Change;
use crate::source::{Base, RepoState};
use crate::workflows::repos;
use crate::workflows::verdict::{Stop, StopKind};

pub struct Staged {
    root: PathBuf,
    commit: String,
    /// How the working tree differs from it.
    unstaged: Change,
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
            if let Some(head) = history::commit(&other.root, "HEAD") {
                base::pin(&other.root, head);
            }
        }
        let head = history::commit(&root, "HEAD");
        if head.is_none() {
            base::pin(&root, commits.over(&root, None, &[]).map_err(stop)?);
        }
        let commit = commits.of_index(&root, head.as_deref()).map_err(stop)?;
        Ok(Self {
            unstaged: Change::since(&root, &commit)?,
            root,
            commit,
        })
    }

    /// If so, the tests can run in the working tree.
    pub fn is_working_tree(&self) -> bool {
        self.unstaged.is_empty()
    }

    /// `None` where the working tree holds the same.
    pub(super) fn commit_of(&self, root: &Path) -> Option<&str> {
        (root == self.root && !self.is_working_tree()).then_some(&self.commit)
    }

    /// The `repos` with the index as their base, for a checkout of it. None if the working tree will do.
    pub(super) fn stand_ins(&self, repos: &[RepoState]) -> Vec<RepoState> {
        let stand_in = |repo: &RepoState| match self.commit_of(&repo.root) {
            Some(commit) => RepoState {
                base: Base::At(commit.to_owned()),
                changed: Some(self.unstaged.clone()),
                ..repo.clone()
            },
            None => repo.clone(),
        };
        let needed = repos.iter().filter(|_| !self.is_working_tree());
        needed.map(stand_in).collect()
    }
}
