//! A repo as it was before the call: its commit, its base, and what has changed since.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::change::Change;
use crate::base::git::base::{self, NoBase};
use crate::base::git::history;
use crate::base::plugin;

#[derive(Debug, Clone)]
pub struct RepoState {
    pub name: String,
    /// Absolute, with links resolved.
    pub root: PathBuf,
    pub branch: Option<String>,
    pub head: Option<String>,
    pub fingerprint: Option<String>,
    /// See [`Revision::contents`].
    pub contents: Vec<String>,
    pub base: Base,
    /// Since the base, or else since `HEAD`. `None` if it cannot be identified.
    pub changed: Option<Change>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Base {
    NotAsked,
    /// The merge base's commit ID.
    At(String),
    Unavailable(NoBase),
}

/// A repo as it was before the run.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Revision {
    pub repo: String,
    /// Null when `HEAD` is detached.
    pub branch: Option<String>,
    pub head: Option<String>,
    /// The commit that is the merge base. Null without `--base`, or if there is none.
    pub base: Option<String>,
    /// A hash of all that differs from `head`. Null outside a git repo.
    pub worktree_fingerprint: Option<String>,
    /// A hash of its files, committed or not, and another if the run changed them. A baseline is told apart by these.
    #[serde(default)]
    pub contents: Vec<String>,
}

impl RepoState {
    /// `base` is the value of `--base`.
    pub fn read(name: &str, root: &Path, base: Option<&str>) -> Self {
        let head = history::commit(root, "HEAD");
        let base = base.map_or(Base::NotAsked, |asked| {
            base::find(name, root, Some(asked)).map_or_else(Base::Unavailable, Base::At)
        });
        let since = match &base {
            Base::NotAsked => head.as_ref(),
            Base::At(commit) => Some(commit),
            Base::Unavailable(_) => None,
        };
        Self {
            name: name.to_owned(),
            root: root.to_owned(),
            branch: history::branch(root),
            fingerprint: history::fingerprint(root),
            contents: Vec::new(),
            changed: since.and_then(|commit| Change::since(root, commit).ok()),
            head,
            base,
        }
    }

    /// Takes the call's own files out of the change. `is_own` gets absolute paths.
    pub fn without(mut self, is_own: impl Fn(&Path) -> bool) -> Self {
        if let Some(changed) = &mut self.changed {
            changed.retain(|file| is_content(&self.root, file, &is_own));
        }
        self.contents = Vec::from_iter(self.content(is_own));
        self
    }

    /// Its revision, with the content that the call's runs have left.
    pub fn revision_after(&self, is_own: impl Fn(&Path) -> bool) -> Revision {
        let mut revision = self.revision();
        revision.contents.extend(self.content(is_own));
        revision.contents.dedup();
        revision
    }

    fn content(&self, is_own: impl Fn(&Path) -> bool) -> Option<String> {
        history::content_id(&self.root, &|file| is_content(&self.root, file, &is_own))
    }

    pub fn revision(&self) -> Revision {
        Revision {
            repo: self.name.clone(),
            branch: self.branch.clone(),
            head: self.head.clone(),
            base: match &self.base {
                Base::At(commit) => Some(commit.clone()),
                Base::NotAsked | Base::Unavailable(_) => None,
            },
            worktree_fingerprint: self.fingerprint.clone(),
            contents: self.contents.clone(),
        }
    }

    pub fn is_unchanged(&self) -> bool {
        self.changed.as_ref().is_some_and(Change::is_empty)
    }

    /// `file` is relative to the root. A changed submodule is listed as its folder.
    pub fn may_have_changed(&self, file: &Path) -> bool {
        (self.changed.as_ref())
            .is_none_or(|changed| file.ancestors().any(|path| changed.contains(path)))
    }
}

fn is_content(root: &Path, file: &Path, is_own: impl Fn(&Path) -> bool) -> bool {
    !file.starts_with(plugin::FOLDER) && !is_own(&root.join(file))
}
