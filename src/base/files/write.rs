//! Writing a file whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

use crate::base::error::InputError;

/// Writes `path` whole or not at all, and creates its folders.
pub fn write_whole(path: &Path, content: &[u8]) -> Result<(), InputError> {
    replace(path, content, draft_beside).map_err(|error| unwritable(path, &error))
}

/// As [`write_whole`], but a writer that is killed leaves its remains at `draft`, not beside `path`.
pub fn write_by_way_of(draft: &Path, path: &Path, content: &[u8]) -> Result<(), InputError> {
    // The draft's folder may be read-only, or on another file system.
    let open = |path: &Path| draft_at(draft).or_else(|_| draft_beside(path));
    match replace(path, content, open) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => write_whole(path, content),
        result => result.map_err(|error| unwritable(path, &error)),
    }
}

/// As [`write_whole`], but false and without effect if something is at `path`.
pub fn write_new(path: &Path, content: &[u8]) -> Result<bool, InputError> {
    let draft = filled(path, content, draft_beside).map_err(|error| unwritable(path, &error))?;
    match draft.persist_noclobber(path) {
        Ok(_) => Ok(true),
        Err(refusal) if refusal.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(refusal) => Err(unwritable(path, &refusal.error)),
    }
}

fn replace(
    path: &Path,
    content: &[u8],
    open: impl FnOnce(&Path) -> io::Result<NamedTempFile>,
) -> io::Result<()> {
    // A link is written through, as a shell's `>` would.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let existing = fs::metadata(&path).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let draft = filled(&path, content, open)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    Ok(draft.persist(&path).map(drop)?)
}

/// A draft of `path` that holds `content`. It is removed if it is dropped.
fn filled(
    path: &Path,
    content: &[u8],
    open: impl FnOnce(&Path) -> io::Result<NamedTempFile>,
) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder_of(path))?;
    let draft = open(path)?;
    draft.as_file().write_all(content)?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    drafts().prefix(".regress-").tempfile_in(folder_of(path))
}

fn draft_at(path: &Path) -> io::Result<NamedTempFile> {
    let name = path.file_name().unwrap_or_default();
    (drafts().prefix(name).rand_bytes(0)).tempfile_in(folder_of(path))
}

/// Drafts get the permissions of any new file, not those of a temporary one.
fn drafts<'a>() -> Builder<'a, 'static> {
    let mut builder = Builder::new();
    builder.permissions(fs::Permissions::from_mode(0o666));
    builder
}

fn folder_of(path: &Path) -> &Path {
    let folder = path.parent().filter(|dir| !dir.as_os_str().is_empty());
    folder.unwrap_or(Path::new("."))
}

pub fn unwritable(path: &Path, error: &io::Error) -> InputError {
    InputError::new(
        path,
        format!("cannot be written: {error}"),
        "Check the path, its permissions and the free space.",
    )
}
