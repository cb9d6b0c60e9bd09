//! Imports between the top-level modules point one way.

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// A module may use only those before it.
const ORDER: &str = "error text secrets words plugin check_kind issue shell markdown platform scratch files seeded budget glob git language \
    manifest strategy workspace runner discover testmap plan exec tracing analyze guard triage accept repair \
    verdict merge render terminal cli main";

/// The first segment of each path from `crate::`, outside comments.
fn modules_used(source: &str) -> Vec<String> {
    let path = Regex::new(r"//.*|\bcrate::(\w+|\{[^;]*)").unwrap();
    let inner = Regex::new(r"::\{[^}]*\}|::\w+").unwrap();
    let paths = path.captures_iter(source).filter_map(|found| found.get(1));
    let heads: Vec<_> = paths
        .map(|found| inner.replace_all(found.as_str(), ""))
        .collect();
    let names = heads.iter().flat_map(|head| head.split(['{', '}', ',']));
    names
        .filter_map(|name| name.split_whitespace().next())
        .map(str::to_owned)
        .collect()
}

#[test]
fn every_form_of_import_is_seen() {
    let source =
        "use crate::{git::{self, Listing}, plan::Run, text}; // crate::cli\ncrate::exec::End";
    assert_eq!(modules_used(source), ["git", "plan", "text", "exec"]);
}

#[test]
fn a_module_uses_only_those_before_it() {
    let rank = |module: &str| {
        let rank = ORDER.split(' ').position(|listed| listed == module);
        rank.unwrap_or_else(|| panic!("give `{module}` its place in ORDER"))
    };
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = WalkDir::new(&src)
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    let mut backward = Vec::new();
    for file in files.filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let name = file.strip_prefix(&src).unwrap().to_str().unwrap();
        let own = rank(name.split(['/', '.']).next().unwrap());
        let used = modules_used(&fs::read_to_string(&file).unwrap());
        let later = used.iter().filter(|module| rank(module) > own);
        backward.extend(later.map(|module| format!("{name} uses {module}")));
    }
    assert!(backward.is_empty(), "{backward:#?}");
}
