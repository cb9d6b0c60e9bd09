//! Writing a file whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::error::InputError;

/// Writes `path` whole or not at all, and creates its folders.
pub fn write_whole(path: &Path, content: &[u8]) -> Result<(), InputError> {
    let write = || -> io::Result<()> {
        // A link is written through, as a shell's `>` would.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let existing = fs::metadata(&path).ok();
        if existing
            .as_ref()
            .is_some_and(|existing| !existing.is_file())
        {
            return Err(io::Error::other("it is not a regular file"));
        }
        let draft = draft_of(&path, content)?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        Ok(draft.persist(&path).map(drop)?)
    };
    write().map_err(|error| unwritable(path, &error))
}

/// As [`write_whole`], but false and without effect if something is at `path`.
pub fn write_new(path: &Path, content: &[u8]) -> Result<bool, InputError> {
    let draft = draft_of(path, content).map_err(|error| unwritable(path, &error))?;
    match draft.persist_noclobber(path) {
        Ok(_) => Ok(true),
        Err(refusal) if refusal.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(refusal) => Err(unwritable(path, &refusal.error)),
    }
}

/// A file with `content` beside `path`.
fn draft_of(path: &Path, content: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let dir = path
        .parent()
        .filter(|dir| !dir.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    fs::create_dir_all(dir)?;
    let mut draft = tempfile::Builder::new()
        .prefix(".regress-")
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(dir)?;
    draft.write_all(content)?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

pub fn unwritable(path: &Path, error: &io::Error) -> InputError {
    InputError::new(
        path,
        format!("cannot be written: {error}"),
        "Check the path, its permissions and the free space.",
    )
}
