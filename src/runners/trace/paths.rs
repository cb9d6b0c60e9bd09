//! Which of the files that a test touches belong in its trace.

use std::path::{Path, PathBuf};

use crate::base::words::lists;
use crate::runners::signs;
use crate::source::language::{INSTALLED, Language};

/// These decide how every test runs, and tools read them unseen. In one test's trace they would
/// seem to concern that test alone; in none, a change to them runs everything. So do lock files
/// and the runners' own.
const SETTINGS: &str = "package.json pnpm-workspace.yaml pyproject.toml setup.cfg tox.ini requirements.txt \
                        go.mod go.work go.work.sum regress.toml";

/// The starts of further such names.
const SETTINGS_STEMS: &str = "tsconfig. jsconfig. vite.config. babel.config. .babelrc .swcrc .pnp.";

/// The real path of `file`, unless it is gone, a dependency's, or a tool's settings.
pub fn of_project(file: &Path) -> Option<PathBuf> {
    let file = file.canonicalize().ok().filter(|file| file.is_file())?;
    let name = file.file_name()?.to_string_lossy();
    let is_settings = lists(SETTINGS, &name)
        || Language::of_lock(&name).is_some()
        || signs::is_own_file(&name)
        || (SETTINGS_STEMS.split_whitespace()).any(|stem| name.starts_with(stem));
    let is_foreign = file.iter().any(|part| is_foreign(&part.to_string_lossy()));
    (!is_settings && !is_foreign).then_some(file)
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
    lists(INSTALLED, folder) || folder.ends_with(".egg-info")
}
