//! Which of the files that a test touches belong in its trace.

use std::path::{Path, PathBuf};

use crate::base::words::lists;
use crate::source::language::INSTALLED;

/// The real path of `file`, unless it is gone or a dependency's.
pub fn of_project(file: &Path) -> Option<PathBuf> {
    let file = file.canonicalize().ok().filter(|file| file.is_file())?;
    let is_foreign = file.iter().any(|part| is_foreign(&part.to_string_lossy()));
    (!is_foreign).then_some(file)
}

/// The project's files at or under `path`.
pub fn under(path: &Path) -> impl Iterator<Item = PathBuf> {
    walkdir::WalkDir::new(path)
        .into_iter()
        .filter_entry(|entry| !is_foreign(&entry.file_name().to_string_lossy()))
        .flatten()
        .filter_map(|entry| of_project(entry.path()))
}

fn is_foreign(folder: &str) -> bool {
    lists(INSTALLED, folder)
}
