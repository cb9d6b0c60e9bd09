//! Tests that are still written down, but where no runner looks for them.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use super::Finding;
use super::read::ParsedTestFile;
use crate::model::issue::IssueKind;
use crate::source::change::FileChange;
use crate::source::language::test_files;
use crate::source::outline::{Definition, DefinitionKind, Grammar, Outline};

/// What became of the files that are gone.
pub struct Moves<'a> {
    new_texts: HashSet<&'a str>,
    new_names: HashSet<&'a OsStr>,
    /// The new names of test files that were renamed to a name that their runner does not look for.
    put_aside: HashSet<&'a Path>,
}

impl<'a> Moves<'a> {
    pub fn of(changes: &'a [FileChange]) -> Self {
        let new = || changes.iter().filter(|it| it.before.is_none());
        let gone = changes
            .iter()
            .filter(|it| it.after.is_none() && is_searched_for(&it.path));
        let emptied = HashSet::<_>::from_iter(gone.map(|it| it.path.parent()));
        let is_hidden =
            |it: &&FileChange| emptied.contains(&it.path.parent()) && !is_searched_for(&it.path);
        let mut put_aside = Vec::from_iter(new().filter(is_hidden));
        // Other files may inherit or include its tests.
        let kept = changes
            .iter()
            .filter(|it| !put_aside.is_empty() && is_searched_for(&it.path));
        let words = kept.flat_map(|it| {
            it.texts()[1].split(|c: char| !c.is_alphanumeric() && !"_-".contains(c))
        });
        let named = HashSet::<&OsStr>::from_iter(words.map(OsStr::new));
        put_aside.retain(|it| it.path.file_stem().is_none_or(|stem| !named.contains(stem)));
        Self {
            new_texts: new().map(|it| it.texts()[1]).collect(),
            new_names: new().filter_map(|it| it.path.file_name()).collect(),
            put_aside: put_aside.into_iter().map(|it| &*it.path).collect(),
        }
    }

    pub fn has_moved(&self, gone: &FileChange) -> bool {
        self.new_texts.contains(gone.texts()[0])
            || gone
                .path
                .file_name()
                .is_some_and(|it| self.new_names.contains(it))
    }

    pub fn is_put_aside(&self, path: &Path) -> bool {
        self.put_aside.contains(path)
    }
}

/// Whether its runner looks for a file of this name.
fn is_searched_for(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match Grammar::of(path) {
        Some(Grammar::Rust) => true,
        Some(Grammar::Go) => test_files::is_go_test(path) && !name.starts_with(['_', '.']),
        Some(Grammar::Java | Grammar::Php) => {
            test_files::pattern(&name).is_some() || name.starts_with("Test")
        }
        Some(Grammar::Ruby) if name.starts_with("spec_") => true,
        _ => test_files::may_be_searched_for(path),
    }
}

/// Each `mod a;` that is gone from Rust's test code, while its file and the tests in it are still there.
pub fn dropped_modules<'a>(
    root: &Path,
    before: &'a [ParsedTestFile],
    after: &[ParsedTestFile],
) -> Vec<Finding<'a>> {
    let mut declared = HashMap::<&str, isize>::new();
    for (files, step) in [(before, -1), (after, 1)] {
        files
            .iter()
            .flat_map(modules)
            .for_each(|it| *declared.entry(&it.name).or_default() += step);
    }
    let mut found = Vec::new();
    for file in before {
        for module in modules(file)
            .filter(|it| file.is_test_code(it.name_start) && declared.get(&*it.name) < Some(&0))
        {
            let (path, name) = (root.join(file.path), &module.name);
            let folders = [path.with_file_name(""), path.with_extension("")];
            // Cargo finds a file right in `tests` by itself.
            let files = folders.iter().flat_map(|dir| {
                [
                    (!dir.ends_with("tests")).then(|| dir.join(format!("{name}.rs"))),
                    Some(dir.join(name).join("mod.rs")),
                ]
            });
            if files
                .flatten()
                .filter_map(|it| Outline::read(&it))
                .any(|it| it.tests().next().is_some())
            {
                let description = format!("The tests in `{name}` are no longer compiled.");
                found.push(Finding::new(
                    file.path,
                    module.line,
                    IssueKind::TestDeleted,
                    description,
                ));
            }
        }
    }
    found
}

fn modules<'f>(file: &'f ParsedTestFile) -> impl Iterator<Item = &'f Definition> {
    let definitions = file.outline.definitions.iter();
    definitions.filter(|it| {
        file.outline.grammar == Grammar::Rust
            && it.kind == DefinitionKind::Module
            && it.body.is_none()
    })
}
