//! Where am I? The project root, the members of a workspace, and the repo that a prefix names.

pub mod config;
mod setting;

use std::path::{Path, PathBuf};

use crate::error::InputError;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repo {
    /// The name of its folder.
    pub name: String,
    /// Absolute, with links resolved.
    pub root: PathBuf,
}

/// The surroundings of the folder that `regress` was started in.
#[derive(Debug)]
pub struct Project {
    /// The repo that the current folder lies in.
    pub current: Option<Repo>,
    pub scope: Scope,
    pub notes: Vec<String>,
}

/// What a bare `full` covers.
#[derive(Debug)]
pub enum Scope {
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

impl Project {
    /// Looks around `cwd`. `None` when nothing there marks a project.
    pub fn find(cwd: &Path, _has_command: bool) -> Result<Option<Self>, InputError> {
        let name = cwd
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let repo = Repo {
            name,
            root: cwd.to_owned(),
        };
        Ok(Some(Self {
            current: Some(repo.clone()),
            scope: Scope::Single(repo),
            notes: Vec::new(),
        }))
    }

    /// The repo that a token's prefix names.
    pub fn repo_named(&self, prefix: &str) -> Result<Option<Repo>, InputError> {
        Ok(self
            .current
            .clone()
            .filter(|repo| prefix == "." || repo.name == prefix))
    }
}
