//! Temporary folders that go even after a KILL: each is locked while in use, and any later call sweeps the rest.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::base::{files, platform};

const PRIVATE: u32 = 0o700;

/// Another call may remove the parent, or sweep a folder in the moment before it is locked.
const ATTEMPTS: usize = 100;

/// A private folder, removed when this is dropped.
pub struct Scratch {
    path: PathBuf,
    _lock: File,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let mut attempts = std::iter::repeat_with(Self::attempt).take(ATTEMPTS);
        attempts
            .find(|made| !matches!(made, Err(error) if error.kind() == ErrorKind::NotFound))
            .unwrap_or_else(|| Err(ErrorKind::NotFound.into()))
    }

    fn attempt() -> io::Result<Self> {
        let mut parent = parent();
        match DirBuilder::new().mode(PRIVATE).create(&parent) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            // Someone else has taken the name. The folder is then safe beside it, though never swept.
            _ if !is_private(&parent)? => parent = std::env::temp_dir(),
            _ => {}
        }
        let path = tempfile::Builder::new()
            .prefix("run-")
            .permissions(Permissions::from_mode(PRIVATE))
            .tempdir_in(parent.canonicalize()?)?
            .keep();
        let lock = File::open(&path)?;
        // Where the file system has no locks, no sweep gets one either.
        if matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) || !path.exists() {
            return Err(ErrorKind::NotFound.into());
        }
        Ok(Self { path, _lock: lock })
    }

    /// Absolute, with links resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.path);
        let _ = fs::remove_dir(parent());
    }
}

/// Removes the folders of calls that were killed. With none, it costs one failed system call.
pub fn sweep() {
    let parent = parent();
    if !is_private(&parent).unwrap_or(false) {
        return;
    }
    for folder in folders_in(&parent) {
        if let Ok(lock) = File::open(&folder)
            && lock.try_lock().is_ok()
        {
            remove(&folder);
        }
    }
    let _ = fs::remove_dir(parent);
}

/// The folder that holds all of them.
pub fn parent() -> PathBuf {
    std::env::temp_dir().join(format!("regress-{}", platform::user_id()))
}

fn is_private(folder: &Path) -> io::Result<bool> {
    let found = fs::symlink_metadata(folder)?;
    Ok(found.is_dir() && found.uid() == platform::user_id() && found.mode() & 0o077 == 0)
}

fn remove(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() {
        return;
    }
    // Some tools, Go among them, leave read-only folders.
    let mut pending = vec![folder.to_owned()];
    while let Some(folder) = pending.pop() {
        let _ = fs::set_permissions(&folder, Permissions::from_mode(PRIVATE));
        pending.extend(folders_in(&folder));
    }
    let _ = fs::remove_dir_all(folder);
}

/// Without the links to folders.
fn folders_in(parent: &Path) -> impl Iterator<Item = PathBuf> {
    let is_folder = |path: &PathBuf| path.is_dir() && !path.is_symlink();
    files::entries(parent).into_iter().filter(is_folder)
}
