//! Telling repos from other folders, without starting git.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::error::InputError;
use crate::base::files;
use crate::base::git::is_repo;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repo {
    /// The name of its folder.
    pub name: String,
    /// Absolute, with links resolved.
    pub root: PathBuf,
}

impl Repo {
    /// The folder at `path`, if there is one. A link keeps its own name.
    pub(super) fn at(path: &Path) -> Option<Self> {
        let root = path.canonicalize().ok().filter(|root| root.is_dir())?;
        Some(Self {
            name: folder_name(path),
            root,
        })
    }
}

pub fn folder_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
        .into_owned()
}

/// The subfolders of `dir` that are repos, sorted by name.
pub fn repos_in(dir: &Path) -> Vec<Repo> {
    files::entries(dir)
        .iter()
        .filter(|path| is_repo(path))
        .filter_map(|path| Repo::at(path))
        .collect()
}

/// The folders that the repo's `.gitmodules` lists.
pub fn submodules(repo: &Repo) -> Result<HashSet<PathBuf>, InputError> {
    let text = files::read_text(&repo.root.join(".gitmodules"))?.unwrap_or_default();
    Ok(text
        .lines()
        .filter_map(|line| line.split_once('='))
        .filter(|(key, _)| key.trim().eq_ignore_ascii_case("path"))
        .map(|(_, path)| files::normalize(&repo.root.join(path.trim().trim_matches('"'))))
        .collect())
}
