//! Where am I? The project root, the members of a workspace, and the repo that a prefix names.

pub mod check;
pub mod config;
pub mod manifest;
mod members;
mod orientation;
mod path_globs;
mod repo;
pub mod service;
mod setting;
pub mod strategy;

use std::path::{Path, PathBuf};

pub use repo::Repo;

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
    fn name(&self) -> &str {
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

    /// The repo that a token's prefix names.
    pub fn repo_named(&self, prefix: &str) -> Result<Option<Repo>, InputError> {
        let current = self.current.as_ref();
        if prefix == "." || current.is_some_and(|repo| repo.name == prefix) {
            return Ok(current.cloned());
        }
        if prefix.is_empty() || prefix == ".." || prefix.contains('/') {
            return Ok(None);
        }
        let workspace_root = match &self.scope {
            DefaultRepos::Workspace { root, .. } => Some(root),
            DefaultRepos::Single(_) | DefaultRepos::Clones(_) => None,
        };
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
        let DefaultRepos::Workspace { root, members } = &self.scope else {
            return Ok(None);
        };
        let mut namesakes = members.iter().filter(|member| member.name() == name);
        match (namesakes.next(), namesakes.next()) {
            (member, None) => Ok(member),
            _ => Err(InputError::new(
                &root.join(config::FILE_NAME),
                format!("several members are named `{name}`"),
                "Start inside the one you mean, or rename a folder.",
            )),
        }
    }
}

/// The repos in which the strategy of the repo at `root` keeps tests.
pub fn test_repos(root: &Path) -> Vec<Repo> {
    let Ok(strategy::StrategyFile::Current(strategy)) = strategy::load(root) else {
        return Vec::new();
    };
    let enclosing = |row: &strategy::Row| {
        let location = root.join(&row.location).canonicalize().ok()?;
        Repo::at(git::top_level(&location)?)
    };
    strategy.rows.iter().filter_map(enclosing).collect()
}

#[cfg(test)]
mod tests;
