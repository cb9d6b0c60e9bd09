//! Patterns for a repo's test files: wide enough for the next test, and narrow enough to leave other files out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::inventory::RepoFiles;
use crate::base::glob::Glob;
use crate::source::language::{Language, test_files};

/// `listed` are the files that git sees in the repo at `root`.
pub fn test_globs<'a>(root: &Path, listed: impl Iterator<Item = &'a str>) -> Vec<String> {
    let inventory = RepoFiles::of(root);
    let found: BTreeSet<_> = (inventory.files.iter())
        .filter_map(|file| file.path.strip_prefix(root).ok()?.to_str())
        .collect();
    let is_test = |file: &&str| found.contains(file) || (found.is_empty() && is_shell_test(file));
    let (tests, others): (BTreeSet<_>, BTreeSet<_>) = listed.partition(is_test);
    let mut chosen: BTreeMap<String, Glob> = BTreeMap::new();
    for test in tests {
        if chosen.values().any(|glob| glob.is_match(test)) {
            continue;
        }
        let mut globs: Vec<_> = candidates(test).into_iter().filter_map(compile).collect();
        let is_exact = |glob: &Glob| !others.iter().any(|file| glob.is_match(file));
        // Any Rust source may get tests.
        let is_rust = Language::of(Path::new(test)) == Some(Language::Rust);
        let best = globs.iter().position(|(_, glob)| is_rust || is_exact(glob));
        globs.truncate(best.map_or(globs.len(), |best| best + 1));
        chosen.extend(globs.pop());
    }
    chosen.into_keys().collect()
}

fn compile(pattern: String) -> Option<(String, Glob)> {
    let glob = Glob::new(&pattern).ok()?;
    (!pattern.contains('\n')).then_some((pattern, glob))
}

fn is_shell_test(file: &str) -> bool {
    let (folder, name) = file.rsplit_once('/').unwrap_or(("", file));
    let is_in_test_folder = folder
        .split('/')
        .any(|part| ["test", "tests"].contains(&part));
    name.ends_with(".sh")
        && (is_in_test_folder
            || test_files::pattern(name).is_some_and(|_| !name.starts_with("run")))
}

/// Patterns that match `file`, from the widest to the narrowest.
fn candidates(file: &str) -> Vec<String> {
    let (folder, name) = file.rsplit_once('/').unwrap_or(("", file));
    let mark = test_files::pattern(name);
    let mut globs = Vec::from_iter(mark.iter().map(|mark| format!("**/{mark}")));
    if folder.is_empty() {
        globs.push(escape(name));
        return globs;
    }
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let name = mark.unwrap_or_else(|| format!("*.{extension}"));
    let ends = (folder.match_indices('/').map(|(at, _)| at)).chain([folder.len()]);
    globs.extend(ends.map(|end| format!("{}/**/{name}", escape(&folder[..end]))));
    globs.push(format!("{}/{name}", escape(folder)));
    globs
}

/// A comma would end a pattern in the strategy's cell.
fn escape(literal: &str) -> String {
    globset::escape(literal).replace(',', "?")
}
