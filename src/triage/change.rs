//! A repo as it was before the call: its commit, its base, and what has changed since.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone)]
pub struct RepoState {
    pub name: String,
    /// Absolute, with links resolved.
    pub root: PathBuf,
    pub head: Option<String>,
    pub fingerprint: Option<String>,
    pub base: Base,
    /// Relative to `root`. `None` if the change cannot be identified.
    pub changed: Option<BTreeSet<PathBuf>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Base {
    NotAsked,
    /// The merge base's commit ID.
    At(String),
    /// Why there is none, and the git command that mends it.
    Unavailable(String),
}

impl RepoState {
    /// `base` is the value of `--base`.
    pub fn read(name: &str, root: &Path, base: Option<&str>) -> Self {
        let git = |arguments: &[&str]| {
            let output = std::process::Command::new("git")
                .args(arguments)
                .current_dir(root)
                .output()
                .ok()?;
            output
                .status
                .success()
                .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
        };
        let commit = base.and_then(|base| git(&["merge-base", base, "HEAD"]));
        let changed = git(&["diff", "--name-only", commit.as_deref().unwrap_or("HEAD")])
            .zip(git(&["ls-files", "-o", "--exclude-standard"]));
        Self {
            name: name.to_owned(),
            root: root.to_owned(),
            head: git(&["rev-parse", "HEAD"]),
            fingerprint: None,
            base: base.map_or(Base::NotAsked, |_| {
                commit.map_or(
                    Base::Unavailable("There is no merge base.".to_owned()),
                    Base::At,
                )
            }),
            changed: changed.map(|(tracked, new)| {
                tracked
                    .lines()
                    .chain(new.lines())
                    .map(PathBuf::from)
                    .collect()
            }),
        }
    }

    pub fn is_unchanged(&self) -> bool {
        self.changed.as_ref().is_none_or(BTreeSet::is_empty)
    }

    pub fn has_changed(&self, file: &Path) -> bool {
        self.changed
            .as_ref()
            .is_none_or(|changed| changed.contains(file))
    }
}
