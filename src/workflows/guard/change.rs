//! The two versions of each changed file.

use std::fs;
use std::path::{Path, PathBuf};

use super::Finding;
use crate::base::error::InputError;
use crate::base::git::history;
use crate::base::{files, plugin};
use crate::model::issue::IssueKind;

/// Stands for the content of a file that is too large to read.
const TOO_LARGE: &str = "\0too large";

#[derive(Debug, Clone)]
pub struct FileChange {
    /// Relative to the repo's root.
    pub path: PathBuf,
    /// `None` for a new file.
    pub before: Option<String>,
    /// `None` for a deleted file.
    pub after: Option<String>,
}

impl FileChange {
    pub(super) fn texts(&self) -> [&str; 2] {
        [&self.before, &self.after].map(|text| text.as_deref().unwrap_or_default())
    }

    pub(super) fn is_too_large(&self) -> bool {
        self.texts().contains(&TOO_LARGE)
    }

    /// The first line that differs, counted from 1.
    pub fn first_line(&self) -> usize {
        let [before, after] = self.texts().map(str::lines);
        before.zip(after).take_while(|(a, b)| a == b).count() + 1
    }

    /// A finding at the first line that differs.
    pub(super) fn finding(&self, kind: IssueKind, description: &str) -> Finding<'_> {
        Finding {
            path: &self.path,
            line: self.first_line(),
            kind,
            description: description.to_owned(),
        }
    }
}

/// How the working tree at `root` differs from the commit with this ID, untracked files included.
pub fn changes_since(root: &Path, commit: &str) -> Result<Vec<FileChange>, InputError> {
    let unreadable = || {
        let cause = format!("git cannot compare it with {commit}");
        InputError::new(root, cause, "Check `git status` there.")
    };
    let changed = history::changed_since(root, commit).ok_or_else(unreadable)?;
    let paths = Vec::from_iter(
        changed
            .into_iter()
            .filter(|path| !path.starts_with(plugin::FOLDER)),
    );
    let old = history::contents(root, commit, &paths).ok_or_else(unreadable)?;
    let change = |(path, old): (PathBuf, Option<Vec<u8>>)| {
        Ok(FileChange {
            before: old.map(|bytes| match bytes.len() as u64 {
                0..=files::TEXT_LIMIT => files::decode(bytes),
                _ => TOO_LARGE.to_owned(),
            }),
            after: current(&root.join(&path))?,
            path,
        })
    };
    paths.into_iter().zip(old).map(change).collect()
}

/// A link is its text, as it is for git. A folder or a pipe is empty.
pub fn current(path: &Path) -> Result<Option<String>, InputError> {
    let Ok(metadata) = path.symlink_metadata() else {
        return Ok(None);
    };
    if !metadata.is_file() {
        let target = fs::read_link(path).unwrap_or_default();
        return Ok(Some(target.to_string_lossy().into_owned()));
    }
    if metadata.len() > files::TEXT_LIMIT {
        return Ok(Some(TOO_LARGE.to_owned()));
    }
    files::read_text(path)
}
