//! Imports between the folders point one way.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

/// A folder may use only those before it.
const FOLDERS: &str = "base model source project runners command discover store usecases select plan execute \
    workflows report cli main";

/// The same holds among the workflows.
const WORKFLOWS: &str =
    "verdict repos guard triage record run verify hook accept fix_loop merge map trace init";

/// The segment that follows `start` in each path, outside comments.
fn modules_used(source: &str, start: &str) -> Vec<String> {
    static PATH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"//.*|\b(?:crate|super)(?:::\w+)*(?:::\{[^;]*)?").unwrap());
    static INNER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"::\{[^}]*\}|::\w+").unwrap());
    let rests = (PATH.find_iter(source)).filter_map(|path| path.as_str().strip_prefix(start));
    let heads = Vec::from_iter(rests.map(|rest| INNER.replace_all(rest, "")));
    let names = heads.iter().flat_map(|head| head.split(['{', '}', ',']));
    names
        .filter_map(|name| name.split_whitespace().next())
        .map(str::to_owned)
        .collect()
}

/// Each Rust file under `folder` of `src/`, relative to that folder, with its text.
fn sources(folder: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("src")
        .join(folder);
    let files = WalkDir::new(&top)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    files
        .filter(|file| file.extension().is_some_and(|it| it == "rs"))
        .map(move |file| {
            (
                file.strip_prefix(&top).unwrap().to_owned(),
                fs::read_to_string(&file).unwrap(),
            )
        })
}

/// The uses in `file` of a module that stands after its own in `order`.
fn backward(file: &Path, used: &[String], order: &str) -> Vec<String> {
    let rank = |module: &str| {
        let rank = order.split(' ').position(|listed| listed == module);
        rank.unwrap_or_else(|| panic!("give `{module}` its place in the order"))
    };
    let name = file.to_str().unwrap();
    let own = rank(name.split(['/', '.']).next().unwrap());
    let later = used.iter().filter(|module| rank(module) > own);
    later
        .map(|module| format!("{name} uses {module}"))
        .collect()
}

#[test]
fn every_form_of_import_is_seen() {
    let source =
        "use crate::{git::{self, Listing}, plan::Run, text}; // crate::cli\ncrate::exec::End";
    assert_eq!(
        modules_used(source, "crate::"),
        ["git", "plan", "text", "exec"]
    );
}

#[test]
fn a_folder_uses_only_those_before_it() {
    let found = sources("")
        .flat_map(|(file, text)| backward(&file, &modules_used(&text, "crate::"), FOLDERS));
    assert_eq!(Vec::from_iter(found), [""; 0]);
}

#[test]
fn a_workflow_uses_only_what_those_before_it_export() {
    let mut found = Vec::new();
    for (file, text) in sources("workflows").filter(|(file, _)| file != "mod.rs") {
        let mut used = modules_used(&text, "crate::workflows::");
        let depth = file.iter().count() - usize::from(file.ends_with("mod.rs"));
        used.extend(
            modules_used(&text, &"super::".repeat(depth))
                .into_iter()
                .filter(|it| WORKFLOWS.split(' ').any(|own| own == it)),
        );
        found.extend(backward(&file, &used, WORKFLOWS));
        if depth == 1 && text.contains("\npub mod ") {
            found.push(format!("{} shows its insides", file.display()));
        }
    }
    assert_eq!(found, [""; 0]);
}
