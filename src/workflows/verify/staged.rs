//! `--staged`: the index of the current repo, as a commit.

use std::path::{Path, PathBuf};

use crate::base::git::loose::LooseCommits;
use crate::base::git::{base, history, listing};
use crate::base::words::{has_name, mentions};
use crate::source::change::Change;
use crate::source::language::Language;
use crate::source::{Base, RepoState};
use crate::workflows::repos;
use crate::workflows::verdict::{Stop, StopKind};

pub struct Staged {
    root: PathBuf,
    commit: String,
    /// How the working tree differs from it.
    unstaged: Change,
    /// The working tree may have a module for it that a clone lacks.
    may_import_ignored: bool,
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
        Ok(Self {
            unstaged: Change::since(&root, &commit)?,
            may_import_ignored: may_import_ignored(&root),
            root,
            commit,
        })
    }

    /// If so, the tests can run in the working tree.
    pub fn is_working_tree(&self) -> bool {
        self.unstaged.is_empty() && !self.may_import_ignored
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

/// Whether a new import in the working tree names a source file or a folder that git ignores.
fn may_import_ignored(root: &Path) -> bool {
    let change = history::commit(root, "HEAD").and_then(|it| Change::since(root, &it).ok());
    let files = change.and_then(|it| it.read().ok()).unwrap_or_default();
    let sources = files.iter().filter(|it| Language::of(&it.path).is_some());
    let imports = Vec::from_iter(sources.flat_map(|file| {
        let [old, new] = file.texts();
        let imports = new
            .lines()
            .filter(|it| mentions(it, "import from require mod include"));
        imports.filter(move |it| !old.contains(it))
    }));
    let is_named = |path: &PathBuf| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        (Language::of(path).is_some() || root.join(path).is_dir())
            && imports.iter().any(|it| has_name(it, &name))
    };
    !imports.is_empty() && listing::ignored(root).is_ok_and(|it| it.iter().any(is_named))
}
