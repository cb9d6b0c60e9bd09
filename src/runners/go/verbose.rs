//! Keeps `testing.Verbose()` false in tests. `-json` turns it on, and go has no option to part the two.
//!
//! The compiler gets an overlay: a copy of each test file that asks, with the same lines. The project is not touched.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;

use ignore::{DirEntry, WalkBuilder};

use super::source;
use crate::base::files;
use crate::base::words::lists;
use crate::source::language::test_files::is_go_test;
use crate::source::outline::{Grammar, NodeKind, Outline};

const QUESTION: &str = "testing.Verbose()";

/// The option that makes it so for the tests which go sees from `dir`, if any of them asks. Its files go into `scratch`.
pub fn overlay(dir: &Path, scratch: &Path) -> Option<OsString> {
    let mut replaced = BTreeMap::new();
    for (_, module) in source::modules(dir) {
        let is_own = |entry: &DirEntry| {
            !lists(
                "vendor node_modules testdata",
                &files::name_of(entry.path()),
            )
        };
        let walk = WalkBuilder::new(module).filter_entry(is_own).build();
        let found = walk.flatten().map(DirEntry::into_path);
        for file in found.filter(|file| is_go_test(file)) {
            if let Some(text) = answered(&files::text_or_empty(&file)) {
                let copy = scratch.join(replaced.len().to_string());
                fs::create_dir_all(scratch).ok()?;
                fs::write(&copy, text).ok()?;
                replaced.insert(file, copy);
            }
        }
    }
    let list = scratch.join("overlay.json");
    let json = serde_json::to_string(&BTreeMap::from([("Replace", &replaced)])).ok()?;
    (!replaced.is_empty()).then(|| fs::write(&list, json).ok())??;
    let mut option = OsString::from("-overlay=");
    option.push(list);
    Some(option)
}

/// `source` with each question answered, if it has any.
fn answered(source: &str) -> Option<String> {
    let outline = source
        .contains(QUESTION)
        .then(|| Outline::parse(Grammar::Go, source))?;
    let mut answered = source.to_owned();
    for node in outline.root().descendants().rev() {
        if node.is(NodeKind::Call) && node.text() == QUESTION {
            answered.replace_range(node.span(), &format!("({QUESTION} && false)"));
        }
    }
    Some(answered)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_calls_are_answered() {
        let source = "if !testing.Verbose() { a(\"testing.Verbose()\", mytesting.Verbose()) } // testing.Verbose()";
        let wanted = source.replacen("testing.Verbose()", "(testing.Verbose() && false)", 1);
        assert_eq!(super::answered(source), Some(wanted));
    }
}
