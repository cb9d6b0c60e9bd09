//! Vitest runs each file whose path contains a given one, in any letter case. The others have to be excluded.

use std::collections::BTreeMap;
use std::path::Path;

use regex::{Regex, RegexBuilder};

use crate::base::files;
use crate::base::shell::Word;
use crate::runners::{RunnerCall, javascript};

/// Options that keep `files` from bringing in any other.
pub fn exclusions(call: &RunnerCall, files: &[&Path]) -> Vec<Word> {
    let dir = &*call.command.scope.dir;
    let has_one_root = has_one_root(call);
    // Paths are compared from the root of a Vitest project, which may be any folder above a file.
    let mut filters: BTreeMap<&Path, Vec<String>> = BTreeMap::new();
    for file in files {
        let roots = file
            .ancestors()
            .skip(1)
            .filter(|root| !has_one_root && root.starts_with(dir) && *root != dir);
        for root in roots.chain([dir]) {
            let filter = files::relative(file, root).to_string_lossy().to_lowercase();
            filters
                .entry(root)
                .or_default()
                .push(regex::escape(&filter));
        }
    }
    let filters: BTreeMap<&Path, Regex> = filters
        .into_iter()
        .filter_map(|(root, filters)| {
            Some((
                root,
                RegexBuilder::new(&filters.join("|"))
                    .size_limit(usize::MAX)
                    .build()
                    .ok()?,
            ))
        })
        .collect();
    let is_namesake = |other: &Path| {
        other.ancestors().any(|root| {
            filters.get(root).is_some_and(|filter| {
                filter.is_match(
                    &files::relative(other, root)
                        .to_string_lossy()
                        .to_lowercase(),
                )
            })
        })
    };
    let exclusion = |other: &Path| {
        let path = if has_one_root {
            files::relative(other, dir)
        } else {
            other.to_owned()
        };
        Word::literal(&format!(
            "--exclude={}",
            crate::base::text::escaped(&path.to_string_lossy(), r"\*?[]{}()!|")
        ))
    };
    javascript::other_scripts(dir, files)
        .iter()
        .filter(|other| is_namesake(other))
        .map(|other| exclusion(other))
        .collect()
}

/// Whether Vitest looks for tests from the call's folder, and from there alone.
fn has_one_root(call: &RunnerCall) -> bool {
    let scope = &call.command.scope;
    let by_name = files::entries_named(&scope.dir, |name| {
        ["vite.", "vitest."]
            .iter()
            .any(|start| name.to_string_lossy().starts_with(start))
    });
    let mut configurations = by_name.into_iter().chain(
        call.arguments
            .values("-c --config")
            .map(|path| scope.path(path)),
    );
    call.arguments
        .options("--dir -r --root --workspace")
        .next()
        .is_none()
        && !configurations.any(|path| {
            let text = files::text_or_empty(&path);
            path.file_stem()
                .is_some_and(|stem| stem == "vitest.workspace")
                || ["dir:", "root:", "projects", "workspace"]
                    .iter()
                    .any(|setting| text.contains(setting))
        })
}
