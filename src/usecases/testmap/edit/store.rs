//! The right to write a repo's strategy, inventory and map: one writer at a time, and each file whole.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::Draft;
use crate::base::error::InputError;
use crate::base::files;
use crate::usecases::{Product, testmap};

/// In git's own folder, where what a killed writer leaves is no untracked file. The next writer removes it.
const DRAFT: &str = "regress-draft";

pub struct Store {
    root: PathBuf,
    draft: PathBuf,
    /// The repo's folder itself, so that there is no lock file to leave behind.
    _lock: File,
}

impl Store {
    /// Waits for any other writer of the repo at `root`.
    pub fn lock(root: &Path) -> Result<Self, InputError> {
        let git = git_folder(root).ok_or_else(|| {
            let cause = "a test map needs a git repo, and this is none";
            InputError::new(root, cause, "Run `git init` there first.")
        })?;
        let locked = File::open(root).and_then(|folder| folder.lock().map(|()| folder));
        let lock = locked.map_err(|error| {
            let cause = format!("cannot be locked against other writers: {error}");
            InputError::new(root, cause, "Check its permissions and its file system.")
        })?;
        let draft = git.join(DRAFT);
        // Usually there is none.
        let _ = fs::remove_file(&draft);
        Ok(Self {
            root: files::real_path(root),
            draft,
            _lock: lock,
        })
    }

    /// Brings the map, or an empty one, in step with `product`, and applies `change`.
    /// Only a valid map that differs is written.
    pub fn update<T>(
        &self,
        product: &Product,
        change: impl FnOnce(&mut Draft) -> Result<T, InputError>,
    ) -> Result<T, InputError> {
        let mut draft = Draft::open(&self.root)?;
        let before = draft.value();
        draft.sync(product)?;
        let result = change(&mut draft)?;
        let mut after = draft.finish()?;
        if after != before {
            after.sort_all_objects();
            self.write(testmap::PATH, format!("{after:#}\n").as_bytes())?;
        }
        Ok(result)
    }

    /// Whether there is anything at `path` in the repo, even a broken link.
    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    pub fn write(&self, path: &str, content: &[u8]) -> Result<(), InputError> {
        files::write_by_way_of(&self.draft, &self.root.join(path), content)
    }
}

/// In a worktree or submodule, `.git` is a file that names the folder.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let git = root.join(".git");
    if git.is_dir() {
        return Some(git);
    }
    let text = files::read_text(&git).ok()??;
    Some(root.join(text.strip_prefix("gitdir:")?.trim()))
}
