//! The record of one suite: the state of every file that could matter to it, and what each of its tests used.
//!
//! A record speaks of one moment. A test in it has passed with the files as they are listed, or is marked as due. `files`
//! tells how the files differ from that moment, and `variables` how the environment does.

mod files;
mod variables;

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub use files::{
    ChangedFile, FileContent, FileState, KnownFile, RepoFiles, is_passed_over, surroundings,
};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
pub use variables::{Variables, is_read_by_runtimes, is_volatile};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Entry, Store};
use crate::source::parts::Symbols;

/// How many records of other checkouts are tried when this one has none.
const MOST_BORROWED: usize = 4;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct UseRecord {
    pub variables: Variables,
    /// Sorted by path.
    pub files: Vec<KnownFile>,
    /// `None` if no test could be measured. All have then passed.
    pub usage: Option<Usage>,
}

impl Entry for UseRecord {
    const KIND: &str = "uses";
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Usage {
    /// What concerns every test.
    pub shared: Uses,
    /// Sorted by path.
    pub test_files: Vec<RecordedFile>,
    /// The top-level names of the modules that Python imported, any of which a new file could take the place of.
    pub modules: Symbols,
    pub checks_types: bool,
    /// Its tests meet in one process.
    pub shares_state: bool,
    pub completeness: Completeness,
    /// The ignored files and other repos, which a test that cannot be seen into may have used.
    pub surroundings: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Completeness {
    #[default]
    Whole,
    /// The command also runs tests that are not listed, and that therefore run whenever it is started.
    UnlistedTests,
    /// The last run stopped early, so there may be tests that it never came to.
    CutShort,
    /// It failed for something beside its tests.
    Fault,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RecordedFile {
    /// Relative to the repo's root.
    pub path: String,
    /// What loading it used, which concerns each of its tests.
    pub loading: Uses,
    /// It failed to load, or may have tests that are not listed.
    pub is_due: bool,
    /// Loading it does something that the tests of other files may rely on.
    pub has_effects: bool,
    pub tests: Vec<RecordedTest>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RecordedTest {
    /// Empty where one entry stands for all tests of the file.
    pub name: String,
    pub standing: Standing,
    pub uses: Uses,
    /// The earlier tests whose state it met, by [`Use::test`].
    pub after: Uses,
    /// The values that it has [`Use::found`] changed, and [`Use::left`] so.
    pub values: Uses,
    pub milliseconds: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    /// Or it skipped itself.
    Passed,
    Failed,
    /// Something that it used has changed since it ran.
    #[default]
    Due,
}

/// The hash of one thing that a test can use. Should two things share one, more tests run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Use(u32);

/// What a test has done with a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// The module was loaded by it or before it.
    Loaded,
    /// The module was not yet loaded when it came to load it.
    FirstLoaded,
    /// A library has imported the module, and may have looked through it.
    Inspected,
    Read,
    Listed,
    Probed,
    /// It skipped itself, for a reason that may stand anywhere in this file.
    SkippedIn,
}

impl Use {
    /// Of a test that cannot be seen into.
    pub const ANYTHING: Self = Self(0);
    /// Of a test that must find every test file loaded.
    pub const ALL_LOADED: Self = Self(1);

    fn of(path: &Path, seed: u64) -> Self {
        Self(xxh3_64_with_seed(path.as_os_str().as_bytes(), seed) as u32)
    }

    pub fn path(access: Access, path: &Path) -> Self {
        Self::of(path, access as u64)
    }

    /// A function that ran while its test did.
    pub fn function(file: &Path, key: u32) -> Self {
        Self::of(file, u64::from(key) << 8 | 0xff)
    }

    pub fn found(value: &str) -> Self {
        Self::of(Path::new(value), 0)
    }

    pub fn left(value: &str) -> Self {
        Self::of(Path::new(value), 1)
    }

    pub fn test(file: &str, name: &str) -> Self {
        Self::of(Path::new(file), xxh3_64_with_seed(name.as_bytes(), 0))
    }
}

/// Sorted, and searched where they were read to.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Uses(ByteBuf);

impl Uses {
    fn entries(&self) -> &[[u8; 4]] {
        self.0.as_chunks().0
    }

    pub fn has(&self, used: Use) -> bool {
        (self
            .entries()
            .binary_search_by_key(&used.0, |it| u32::from_le_bytes(*it)))
        .is_ok()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Use> {
        self.entries().iter().map(|it| Use(u32::from_le_bytes(*it)))
    }
}

impl FromIterator<Use> for Uses {
    fn from_iter<I: IntoIterator<Item = Use>>(uses: I) -> Self {
        let mut numbers = Vec::from_iter(uses.into_iter().map(|it| it.0));
        numbers.sort_unstable();
        numbers.dedup();
        let entries = Vec::from_iter(numbers.into_iter().map(u32::to_le_bytes));
        Self(ByteBuf::from(entries.into_flattened()))
    }
}

impl Usage {
    pub fn file_index(&self, path: &Path) -> Option<usize> {
        let path = path.to_str()?;
        (self
            .test_files
            .binary_search_by(|it| it.path.as_str().cmp(path)))
        .ok()
    }

    /// The uses of all that is recorded, in any order.
    pub fn all_uses(&self) -> impl Iterator<Item = &Uses> {
        let of_files = self.test_files.iter();
        let of_files = of_files.flat_map(|file| {
            file.tests
                .iter()
                .map(|test| &test.uses)
                .chain([&file.loading])
        });
        of_files.chain([&self.shared])
    }

    pub fn has(&self, used: Use) -> bool {
        self.all_uses().any(|uses| uses.has(used))
    }
}

/// Where a suite's record is kept.
#[derive(Debug, Clone)]
pub struct RecordKey {
    suite: String,
    checkout: String,
}

impl RecordKey {
    /// `folder` is that of the `command`, relative to `root`.
    pub fn new(root: &Path, folder: &Path, command: &str) -> Self {
        Self {
            suite: super::key(&[&folder.to_string_lossy(), command]),
            checkout: super::key(&[&root.to_string_lossy()]),
        }
    }

    fn text(&self) -> String {
        format!("{}-{}", self.suite, self.checkout)
    }
}

impl Store {
    /// This checkout's record, or else that of another which has most of the same files.
    pub fn use_record(&self, key: &RecordKey, root: &Path) -> Option<UseRecord> {
        let fits = |record: &UseRecord| {
            let listed = Vec::from_iter(record.files.iter().filter(|it| it.is_listed));
            let sample = Vec::from_iter(listed.iter().step_by(listed.len() / 50 + 1));
            let found = sample.iter().filter(|it| it.is_the_same_in(root)).count();
            found * 2 > sample.len()
        };
        self.read(&key.text()).or_else(|| {
            let others = self
                .keys::<UseRecord>(&key.suite)
                .into_iter()
                .take(MOST_BORROWED);
            others.filter_map(|other| self.read(&other)).find(fits)
        })
    }

    pub fn keep_use_record(&self, key: &RecordKey, record: &UseRecord) {
        self.write(&key.text(), record);
    }
}
