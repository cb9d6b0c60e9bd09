//! What CTest, Meson and Bazel share: a test is a program that has a name, and passes or fails as a whole.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use regex::regex;

use super::TestCase;
use crate::base::words::mentions;
use crate::base::{files, text};
use crate::model::target::{Placement, Target};
use crate::source::language::{Language, test_files};

/// Nothing tells what the rest of such a program would have shown.
pub const BROKE_OFF: &str = "a test crashed, timed out or could not start";

const MOST_NAMES: usize = 5;

pub struct ProgramTest {
    pub name: String,
    /// The project's files that it is compiled from, or that its command names.
    pub sources: Vec<PathBuf>,
}

/// Finds the file in which a test is written.
#[derive(Default)]
pub struct SourceIndex {
    is_test_code: HashMap<PathBuf, bool>,
    declared: HashMap<PathBuf, HashSet<String>>,
}

impl SourceIndex {
    /// `None` if several of its sources could be meant.
    pub fn file_of(&mut self, test: &ProgramTest) -> Option<PathBuf> {
        let mut candidates = Vec::from_iter(&test.sources);
        prefer(&mut candidates, |file| {
            *(self.is_test_code.entry(file.to_owned())).or_insert_with(|| is_test_code(file))
        });
        // GoogleTest puts the parameters of a test around its name: `Prefix/Suite.Case/0`.
        let mut parts = test.name.split('/');
        let plain = parts.find(|part| part.contains('.')).unwrap_or(&test.name);
        prefer(&mut candidates, |file| {
            let names = (self.declared.entry(file.to_owned())).or_insert_with(|| declared(file));
            names.contains(plain) || names.contains(&test.name)
        });
        prefer(&mut candidates, |file| {
            let stem = file.file_stem().unwrap_or_default().to_string_lossy();
            test_files::subject(&stem) == test_files::subject(&test.name)
        });
        match candidates[..] {
            [only] => Some(only.clone()),
            _ => None,
        }
    }
}

fn prefer(files: &mut Vec<&PathBuf>, mut is_better: impl FnMut(&Path) -> bool) {
    if files.len() > 1 {
        let better = Vec::from_iter(files.iter().copied().filter(|file| is_better(file)));
        if !better.is_empty() {
            *files = better;
        }
    }
}

fn is_test_code(file: &Path) -> bool {
    let mut name_and_folder = file.iter().rev().take(2);
    name_and_folder.any(|part| mentions(&part.to_string_lossy(), "test tests unittest spec"))
}

/// The tests that macros such as `TEST(Suite, Case)` and `TEST_CASE("name")` declare.
fn declared(file: &Path) -> HashSet<String> {
    let declaration =
        regex!(r#"TEST\w*\s*\(\s*(?:(\w+)\s*,\s*(\w+)\s*\)|(?:\w+\s*,\s*)?"([^"\n]+)")"#);
    let text = files::text_or_empty(file);
    let found = declaration.captures_iter(&text);
    let name = |found: regex::Captures| {
        Vec::from_iter(found.iter().skip(1).flatten().map(|part| part.as_str())).join(".")
    };
    found.map(name).collect()
}

/// The files of the project at `root` that `command` names, apart from what is made in `build`.
pub fn named_files(command: &[String], root: &Path, build: &Path) -> Vec<PathBuf> {
    let paths = command.iter().map(|word| files::normalize(word.as_ref()));
    let is_made = |path: &Path| build != root && path.starts_with(build);
    paths
        .filter(|path| path.starts_with(root) && !is_made(path) && path.is_file())
        .collect()
}

/// C and C++, and scripts and data that no other runner could claim.
pub fn takes(target: &Target) -> bool {
    target.placement == Placement::Separate
        && Language::of(&target.file).is_none_or(|language| language == Language::C)
}

/// The runner's name for `target`. A test that has no selector may be a part of a program, and stands for its file.
pub fn name_of(target: &Target) -> Option<&str> {
    target.test.as_ref()?.selector.as_deref()
}

pub fn belongs_to(test: &TestCase, target: &Target) -> bool {
    name_of(target).is_none_or(|name| name == test.selector_or_name())
}

/// The programs that hold some files.
pub struct ChosenPrograms<'a> {
    pub names: HashSet<&'a str>,
    /// Those of the files that one of them holds.
    pub served: Vec<&'a Target>,
    /// Those of them that also hold other tests.
    pub widened_to: Option<String>,
}

impl<'a> ChosenPrograms<'a> {
    pub fn of(tests: &'a [ProgramTest], targets: &[&'a Target]) -> Self {
        let wanted: HashSet<&PathBuf> = targets.iter().map(|target| &target.file).collect();
        let is_chosen = |test: &&ProgramTest| test.sources.iter().any(|it| wanted.contains(it));
        let chosen = Vec::from_iter(tests.iter().filter(is_chosen));
        let held: HashSet<&PathBuf> = chosen.iter().flat_map(|test| &test.sources).collect();
        let mut index = SourceIndex::default();
        let is_wider =
            |test: &&&ProgramTest| index.file_of(test).is_none_or(|it| !wanted.contains(&it));
        let wider = Vec::from_iter(chosen.iter().filter(is_wider).map(|test| &test.name));
        Self {
            names: chosen.iter().map(|test| test.name.as_str()).collect(),
            served: (targets.iter().copied())
                .filter(|target| held.contains(&target.file))
                .collect(),
            widened_to: (!wider.is_empty()).then(|| text::some_of(wider, MOST_NAMES)),
        }
    }
}
