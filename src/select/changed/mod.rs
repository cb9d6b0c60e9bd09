//! `--changed`: from a suite's record and what differs from it, to the tests that must run, each with its cause.
//!
//! `files` says what a changed file or variable means, and `code` follows a changed part of a source file to all the code
//! that it can reach. Both name [`Use`]s. Here the tests that have them are found, with those that share state with them.

mod cause;
mod code;
mod files;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use itertools::Itertools;
use memchr::memmem::Finder;

pub use cause::{Cause, WhyAll};
pub use files::is_documentation;

use crate::source::language::Language;
use crate::source::parts::{CodeParts, Symbol};
use crate::store::uses::{
    Access, ChangedFile, Completeness, FileContent, KnownFile, Standing, Usage, Use, Uses,
    is_volatile,
};

/// How things differ from a record. Paths are relative to the repo's root.
pub struct Difference<'a> {
    /// With their states as they are now, and their code as it was.
    pub files: &'a [KnownFile],
    pub changed: &'a [ChangedFile],
    /// The names of the variables that differ.
    pub variables: &'a [&'a str],
    pub surroundings_differ: bool,
    /// The folder that the suite runs in.
    pub folder: &'a Path,
    /// That of its runners, if they all have one.
    pub language: Option<Language>,
    /// Its command builds or installs something before the tests, from files that nothing is seen to read.
    pub prepares: bool,
    /// A change to documentation that no test reads means nothing.
    pub spares_documentation: bool,
    pub reader: &'a dyn FileReader,
}

impl Difference<'_> {
    /// Whether a file's content or a variable that counts differs.
    pub fn has_any(&self) -> bool {
        let is_file = |it: &ChangedFile| {
            !matches!(it.before, FileContent::Folder(_)) && !self.files[it.index].is_output
        };
        self.changed.iter().any(is_file) || !self.variables.iter().all(|name| is_volatile(name))
    }
}

/// The files as they are now.
pub trait FileReader {
    fn text(&self, file: &KnownFile) -> String;
    fn code(&self, file: &KnownFile) -> Option<CodeParts>;
}

/// A test by the index of its file in the record, and its own in that file.
pub type TestIndex = (usize, usize);

#[derive(Debug, Default)]
pub struct Reached {
    pub tests: BTreeMap<TestIndex, Rc<Cause>>,
    /// Test files to load although none of their known tests need run.
    pub to_load: BTreeSet<usize>,
    /// A test may depend on what loading any test file does.
    pub loads_all: bool,
    /// The runner may find tests that the record lacks.
    pub may_have_new_tests: bool,
    /// The command must start even if no test is to run, to see that the changed code loads.
    pub must_start: bool,
}

impl Reached {
    pub fn everything(usage: &Usage) -> Self {
        let due = Rc::new(Cause::Due);
        let files = usage.test_files.iter().enumerate();
        let tests = files.flat_map(|(at, file)| (0..file.tests.len()).map(move |test| (at, test)));
        Self {
            tests: tests.map(|test| (test, Rc::clone(&due))).collect(),
            loads_all: true,
            ..Self::default()
        }
    }

    pub fn is_nothing(&self) -> bool {
        self.tests.is_empty()
            && self.to_load.is_empty()
            && !self.must_start
            && !self.may_have_new_tests
    }
}

/// The uses that a change has hit, each with the first cause that was found.
#[derive(Default)]
struct Hits(HashMap<Use, Rc<Cause>>);

impl Hits {
    fn add(&mut self, used: Use, cause: impl FnOnce() -> Cause) {
        self.0.entry(used).or_insert_with(|| Rc::new(cause()));
    }

    /// The most telling cause among those of `uses`.
    fn cause_in(&self, uses: &Uses) -> Option<&Rc<Cause>> {
        match self.0.len() < uses.iter().len() / 4 + 4 {
            true => (self.0.iter())
                .filter(|(used, _)| uses.has(**used))
                .map(|(_, cause)| cause)
                .min(),
            false => uses.iter().filter_map(|used| self.0.get(&used)).min(),
        }
    }
}

pub fn select(usage: &Usage, difference: &Difference) -> Result<Reached, WhyAll> {
    if usage.completeness == Completeness::Fault {
        return Err(WhyAll::Fault);
    }
    let mut reach = code::Reach::new(usage, difference);
    for changed in difference.changed {
        files::follow_file(&mut reach, changed)?;
    }
    for name in difference.variables {
        files::follow_variable(&mut reach, name)?;
    }
    let is_changed = difference.has_any();
    if is_changed || difference.surroundings_differ {
        reach.hits.add(Use::ANYTHING, || Cause::Opaque);
    }
    let (hits, unsure, mut reached) = reach.finish();
    if let Some(cause) = hits.cause_in(&usage.shared) {
        return Err(WhyAll::Shared(Cause::clone(cause)));
    }
    reached.may_have_new_tests |= usage.completeness == Completeness::CutShort
        || (is_changed && usage.completeness == Completeness::UnlistedTests);
    add_users(&mut reached, usage, &hits);
    for file in unsure {
        check_loading(&mut reached, usage, &difference.files[file]);
    }
    add_linked(&mut reached, usage);
    reached.loads_all |= reached.may_have_new_tests || needs_all_loaded(&reached, usage);
    Ok(reached)
}

/// The tests of `test_files` and those that run code which names one of `values`, with those that share state with them.
pub fn readers(
    usage: &Usage,
    files: &[KnownFile],
    values: &BTreeSet<&str>,
    test_files: &[PathBuf],
) -> Reached {
    let mut hits = Hits::default();
    for file in test_files {
        hits.add(Use::path(Access::Loaded, file), || {
            Cause::LiesIn(file.clone())
        });
    }
    for &name in values {
        let symbol = Symbol::name(name);
        let finder = Finder::new(&symbol.0);
        let holders = files.iter().filter(|it| it.may_hold(&finder));
        let functions = holders.flat_map(|file| {
            let own = file.code().unwrap_or_default().functions.into_iter();
            own.filter(|it| it.mentions.has(symbol))
                .map(|it| (file.path(), it))
        });
        let functions = Vec::from_iter(functions);
        // Whoever reads a memo has the functions that fill it.
        let writers = functions
            .iter()
            .filter(|(_, it)| it.writes.iter().any(|it| it == name));
        if writers.map(|(_, it)| it.has_memo()).all_equal_value() == Ok(true) {
            continue;
        }
        for (file, function) in functions {
            hits.add(Use::function(file, function.key), || {
                Cause::Follows(name.to_owned())
            });
        }
    }
    let mut reached = Reached::default();
    add_users(&mut reached, usage, &hits);
    add_linked(&mut reached, usage);
    reached.loads_all = needs_all_loaded(&reached, usage);
    reached
}

fn needs_all_loaded(reached: &Reached, usage: &Usage) -> bool {
    let needs_all =
        |&(file, test): &TestIndex| usage.test_files[file].tests[test].uses.has(Use::ALL_LOADED);
    reached.tests.keys().any(needs_all)
}

fn add_users(reached: &mut Reached, usage: &Usage, hits: &Hits) {
    let (failed, due) = (Rc::new(Cause::Failed), Rc::new(Cause::Due));
    for (file_index, file) in usage.test_files.iter().enumerate() {
        let of_file = hits.cause_in(&file.loading);
        if file.is_due || of_file.is_some() {
            // What it loads may decide which tests it has.
            reached.to_load.insert(file_index);
            reached.may_have_new_tests |= file.is_due;
        }
        for (index, test) in file.tests.iter().enumerate() {
            let cause = (hits.cause_in(&test.uses).or(of_file)).or(match test.standing {
                Standing::Passed => None,
                Standing::Failed => Some(&failed),
                Standing::Due => Some(&due),
            });
            (reached.tests).extend(cause.map(|cause| ((file_index, index), Rc::clone(cause))));
        }
    }
}

/// Code that no test calls can still keep its file from loading, so one run must load each `unsure` file.
fn check_loading(reached: &mut Reached, usage: &Usage, unsure: &KnownFile) {
    let first = Use::path(Access::FirstLoaded, unsure.path());
    let functions = unsure.code().unwrap_or_default().functions;
    let signs = Vec::from_iter(
        functions
            .iter()
            .map(|it| Use::function(unsure.path(), it.key))
            .chain([first]),
    );
    let loads_it = |&(file, test): &TestIndex| {
        let file = &usage.test_files[file];
        file.loading.has(first) || signs.iter().any(|sign| file.tests[test].uses.has(*sign))
    };
    reached.must_start = true;
    if usage.shared.has(first) || reached.tests.keys().any(loads_it) {
        return;
    }
    let files = || usage.test_files.iter().enumerate();
    let time = |at: &usize| {
        usage.test_files[*at]
            .tests
            .iter()
            .map(|it| u64::from(it.milliseconds))
            .sum::<u64>()
    };
    let loaders = files()
        .filter(|(_, file)| file.loading.has(first))
        .map(|(at, _)| at);
    let tests = files().flat_map(|(at, file)| (0..file.tests.len()).map(move |test| (at, test)));
    match loaders.min_by_key(|at| (!reached.to_load.contains(at), time(at))) {
        Some(loader) => _ = reached.to_load.insert(loader),
        None => {
            let quickest = tests
                .filter(loads_it)
                .min_by_key(|&(file, test)| usage.test_files[file].tests[test].milliseconds);
            let cause = Rc::new(Cause::ChecksLoading(unsure.path().to_owned()));
            reached.tests.extend(quickest.map(|test| (test, cause)));
        }
    }
}

/// A test that meets the state of a selected one may now fail, and a selected one may fail without the state that it met.
fn add_linked(reached: &mut Reached, usage: &Usage) {
    let tests = || {
        let files = usage.test_files.iter().enumerate();
        files.flat_map(|(at, file)| {
            (file.tests.iter().enumerate()).map(move |(index, test)| ((at, index), file, test))
        })
    };
    if reached.tests.is_empty() || tests().all(|(_, _, test)| test.after.iter().len() == 0) {
        return;
    }
    let by_id: HashMap<Use, TestIndex> = tests()
        .map(|(index, file, test)| (Use::test(&file.path, &test.name), index))
        .collect();
    let (mut earlier, mut later) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (index, _, test) in tests() {
        for &before in test.after.iter().filter_map(|id| by_id.get(&id)) {
            earlier.entry(index).or_default().push(before);
            later.entry(before).or_default().push(index);
        }
    }
    let follows: fn(String) -> Cause = Cause::Follows;
    for (links, cause) in [(later, follows), (earlier, Cause::Precedes)] {
        let mut open = Vec::from_iter(reached.tests.keys().copied());
        while let Some(index @ (file, test)) = open.pop() {
            let file = &usage.test_files[file];
            let name = Some(&file.tests[test].name).filter(|it| !it.is_empty());
            for &linked in links.get(&index).into_iter().flatten() {
                reached.tests.entry(linked).or_insert_with(|| {
                    open.push(linked);
                    Rc::new(cause(name.unwrap_or(&file.path).clone()))
                });
            }
        }
    }
}
