//! tox's settings.

use std::path::{Path, PathBuf};

use crate::base::{files, shell};
use crate::project::manifest::python::has_tool;
use crate::project::manifest::{first_present, ini};

/// The files that may hold them. The first two are tox's own.
pub const FILE_NAMES: [&str; 4] = ["tox.ini", "tox.toml", "setup.cfg", "pyproject.toml"];

pub fn own_file(dir: &Path) -> Option<PathBuf> {
    first_present(dir, &FILE_NAMES[..2])
}

pub fn has_settings(dir: &Path) -> bool {
    dir.join("tox.toml").exists()
        || has_tool(dir, &["tox"])
        || ["tox.ini", "setup.cfg"]
            .iter()
            .any(|name| ini::section(&files::text_or_empty(&dir.join(name)), "[testenv").is_some())
}

/// Whether `dir` holds a Python project that has moved on from tox.
pub fn is_given_up(dir: &Path) -> bool {
    dir.join("pyproject.toml").exists() && own_file(dir).is_none() && !has_settings(dir)
}

/// False where `tox.ini` gives commands only to named environments, so that `tox -e py` passes without running any.
pub fn has_plain_environment(dir: &Path) -> bool {
    let settings = files::text_or_empty(&dir.join("tox.ini"));
    let Some(base) = ini::section(&settings, "[testenv]") else {
        return ini::section(&settings, "[testenv").is_none();
    };
    (lines_of(base, "commands").into_iter())
        .filter_map(|command| command.split_whitespace().next())
        .any(|word| !word.starts_with('#') && (!word.ends_with(':') || word.starts_with('!')))
}

/// The current Python, with the first factor that picks a dependency group: without one, no framework is installed.
pub fn environment(dir: &Path) -> String {
    let settings = files::text_or_empty(&dir.join("tox.ini"));
    let is_versioned = |factor: &&str| {
        shell::is_name(factor)
            && !factor.starts_with("py")
            && factor.ends_with(|c: char| c.is_ascii_digit())
    };
    let groups = lines_of(ini::entries(settings.lines()), "dependency_groups");
    (groups.into_iter().skip(1))
        .filter_map(|line| Some(line.split_once(':')?.0))
        .find(is_versioned)
        .map_or("py".to_owned(), |factor| format!("py-{factor}"))
}

fn lines_of<'a>(entries: Vec<ini::IniEntry<'a>>, key: &str) -> Vec<&'a str> {
    let entry = entries.into_iter().find(|(own, _)| *own == key);
    entry.map(|(_, lines)| lines).unwrap_or_default()
}
