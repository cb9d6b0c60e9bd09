//! Vitest runs each file whose path contains a given one, in any letter case. The others have to be excluded.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::{Regex, RegexBuilder};

use crate::base::shell::Word;
use crate::base::{files, text};
use crate::runners::javascript::program::SettingsProgram;
use crate::runners::{RunnerCall, javascript};

/// Options that keep `files` from bringing in any other.
pub fn exclusions(call: &RunnerCall, files: &[&Path]) -> Vec<Word> {
    let dir = call.dir();
    let has_one_root = has_one_root(call);
    // Paths are compared from the root of a Vitest project, which may be any folder above a file.
    let from =
        |root: &Path, file: &Path| files::relative(file, root).to_string_lossy().to_lowercase();
    let mut filters: BTreeMap<&Path, Vec<String>> = BTreeMap::new();
    for file in files {
        let is_root = |root: &&Path| !has_one_root && root.starts_with(dir) && *root != dir;
        for root in file.ancestors().skip(1).filter(is_root).chain([dir]) {
            let filter = regex::escape(&from(root, file));
            filters.entry(root).or_default().push(filter);
        }
    }
    let any_of = |all: Vec<String>| {
        RegexBuilder::new(&all.join("|"))
            .size_limit(usize::MAX)
            .build()
    };
    let filters: BTreeMap<&Path, Regex> = filters
        .into_iter()
        .filter_map(|(root, filters)| Some((root, any_of(filters).ok()?)))
        .collect();
    let is_namesake = |other: &PathBuf| {
        let matches = |root| {
            filters
                .get(root)
                .is_some_and(|it| it.is_match(&from(root, other)))
        };
        other.ancestors().any(matches)
    };
    let exclusion = |mut other: PathBuf| {
        if has_one_root {
            other = files::relative(&other, dir);
        }
        let glob = text::escaped(&other.to_string_lossy(), r"\*?[]{}()!|");
        format!("--exclude={glob}")
    };
    let others = javascript::other_scripts(dir, files).into_iter();
    Word::literals(others.filter(is_namesake).map(exclusion))
}

/// Whether Vitest looks for tests from the call's folder, and from there alone.
fn has_one_root(call: &RunnerCall) -> bool {
    let is_own = |name: &str| name.starts_with("vite.") || name.starts_with("vitest.");
    let mut configurations =
        files::entries_named(call.dir(), |name| is_own(&name.to_string_lossy()));
    configurations.extend(call.arguments.values("-c --config").map(|it| call.path(it)));
    let moves_root = |file: &PathBuf| {
        file.file_stem() == Some("vitest.workspace".as_ref())
            || SettingsProgram::read(file).may_set("dir root projects workspace")
    };
    let mut given = call.arguments.options("--dir -r --root --workspace");
    given.next().is_none() && !configurations.iter().any(moves_root)
}
