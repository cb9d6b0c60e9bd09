//! Where am I? The project root, the members of a workspace, and the repo that a prefix names.
//!
//! `members` finds the repos that belong together, by `regress.toml` or an `orientation` file. `config` is that file, read
//! through `setting`, with its `check` and `service` tables. `strategy` and `manifest` read the files that define commands.

pub mod check;
pub mod config;
pub mod manifest;
mod members;
mod orientation;
mod path_globs;

pub mod service;
mod setting;
pub mod strategy;
pub mod waiver;

use std::path::{Path, PathBuf};

use itertools::Itertools;

use self::strategy::StrategyFile;
use crate::base::error::InputError;
use crate::base::git;

/// The surroundings of the folder that `regress` was started in.
#[derive(Debug)]
pub struct Project {
    /// The repo that the current folder lies in.
    pub current: Option<Repo>,
    pub scope: DefaultRepos,
    pub notes: Vec<String>,
    cwd: PathBuf,
}

/// What a bare `full` covers.
#[derive(Debug)]
pub enum DefaultRepos {
    Single(Repo),
    Workspace {
        root: PathBuf,
        members: Vec<Member>,
    },
    /// Repos side by side that nothing ties together.
    Clones(Vec<Repo>),
}

#[derive(Debug)]
pub enum Member {
    Present(Repo),
    /// Listed in `regress.toml`, but not there.
    Missing {
        name: String,
    },
}

impl Member {
    pub fn name(&self) -> &str {
        let (Self::Present(Repo { name, .. }) | Self::Missing { name }) = self;
        name
    }

    pub fn repo(&self) -> Option<&Repo> {
        match self {
            Self::Present(repo) => Some(repo),
            Self::Missing { .. } => None,
        }
    }
}

/// The members that are there.
pub fn present(members: &[Member]) -> impl Iterator<Item = &Repo> {
    members.iter().filter_map(Member::repo)
}

impl Project {
    /// Looks around `cwd`. `None` when nothing there marks a project.
    pub fn find(cwd: &Path, has_command: bool) -> Result<Option<Self>, InputError> {
        let cwd = cwd.canonicalize().map_err(|error| {
            InputError::new(
                cwd,
                format!("cannot be entered: {error}"),
                "Start from another folder.",
            )
        })?;
        let mut notes = Vec::new();
        let mut current = git::top_level(&cwd).and_then(Repo::at);
        let below = match &current {
            Some(repo) if repo.root == cwd => None,
            enclosing => members::below(&cwd, enclosing.as_ref(), &mut notes)?,
        };
        let is_marked = || has_command || cwd.join(config::FILE_NAME).symlink_metadata().is_ok();
        if current.is_none() && below.is_none() && is_marked() {
            current = Repo::at(&cwd);
        }
        let scope = match (below, &current) {
            (Some(scope), _) => scope,
            (None, Some(repo)) => members::around(repo, &mut notes)?,
            (None, None) => return Ok(None),
        };
        Ok(Some(Self {
            current,
            scope,
            notes,
            cwd,
        }))
    }

    /// The root of its workspace, and the members; none of either outside a workspace.
    pub fn workspace(&self) -> (Option<&PathBuf>, &[Member]) {
        match &self.scope {
            DefaultRepos::Workspace { root, members } => (Some(root), members),
            DefaultRepos::Single(_) | DefaultRepos::Clones(_) => (None, &[]),
        }
    }

    /// The repo that a token's prefix names.
    pub fn repo_named(&self, prefix: &str) -> Result<Option<Repo>, InputError> {
        let current = self.current.as_ref();
        if prefix == "." || current.is_some_and(|repo| repo.name == prefix) {
            return Ok(current.cloned());
        }
        if prefix.is_empty() || prefix == ".." || prefix.contains('/') {
            return Ok(None);
        }
        let (workspace_root, _) = self.workspace();
        let folders: Vec<_> = [Some(&self.cwd), workspace_root]
            .into_iter()
            .flatten()
            .filter_map(|dir| Repo::at(&dir.join(prefix)))
            .collect();
        // A plain folder comes last: a source folder `billing/` must not stand in for the repo `billing`.
        if let Some(repo) = folders.iter().find(|folder| git::is_repo(&folder.root)) {
            return Ok(Some(repo.clone()));
        }
        if let Some(member) = self.member_named(prefix)? {
            return Ok(member.repo().cloned());
        }
        match current {
            Some(repo) if strategy::repo_id(&repo.root)?.as_deref() == Some(prefix) => {
                Ok(Some(repo.clone()))
            }
            _ => Ok(folders.into_iter().next()),
        }
    }

    fn member_named(&self, name: &str) -> Result<Option<&Member>, InputError> {
        let (Some(root), members) = self.workspace() else {
            return Ok(None);
        };
        let namesakes = members.iter().filter(|member| member.name() == name);
        namesakes.at_most_one().map_err(|_| {
            let cause = format!("several members are named `{name}`");
            let next_step = "Start inside the one you mean, or rename a folder.";
            InputError::new(&root.join(config::FILE_NAME), cause, next_step)
        })
    }
}

/// The repos in which the strategy of the repo at `root` keeps tests.
pub fn test_repos(root: &Path) -> Vec<Repo> {
    let strategy = strategy::load(root).ok().and_then(StrategyFile::current);
    let enclosing = |row: &strategy::Row| {
        let location = root.join(&row.location).canonicalize().ok()?;
        Repo::at(git::top_level(&location)?)
    };
    strategy
        .iter()
        .flat_map(|it| &it.rows)
        .filter_map(enclosing)
        .collect()
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repo {
    /// The name of its folder.
    pub name: String,
    /// Absolute, with links resolved.
    pub root: PathBuf,
}

impl Repo {
    /// The folder at `path`, if there is one. A link keeps its own name.
    fn at(path: &Path) -> Option<Self> {
        let root = path.canonicalize().ok().filter(|root| root.is_dir())?;
        Some(Self {
            name: folder_name(path),
            root,
        })
    }
}

fn folder_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    name.to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests;
