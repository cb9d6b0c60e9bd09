//! How a suite's tests last ended, in one checkout. It holds no output, and no name with a secret.
//!
//! [`Unsettled`] is small and is read for every plan. [`History`] grows with the suite, and so is an entry of its own.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Entry;
use crate::base::{files, secrets};
use crate::model::target::Target;
use crate::runners::{Status, TestCase};

/// What has to pass before the suite can be said to.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unsettled {
    /// A run failed for something beside its tests, or left out tests that cannot be named.
    pub whole_suite: bool,
    tests: BTreeMap<Target, Open>,
}

impl Entry for Unsettled {
    const KIND: &str = "unsettled";
}

/// The tree on which the whole suite last ran.
#[derive(Debug, Serialize, Deserialize)]
pub struct LastWholeRun {
    pub commit: String,
    /// The files that differed from it, relative to the repo's root.
    pub uncommitted: Vec<PathBuf>,
}

impl Entry for LastWholeRun {
    const KIND: &str = "whole";
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Cause {
    /// A failure kept it from running.
    Unrun,
    Failed,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Open {
    cause: Cause,
    /// How many words of its name stood in its file. With fewer, it may have been renamed.
    words_in_file: usize,
}

impl Unsettled {
    pub fn add(&mut self, targets: impl IntoIterator<Item = Target>, cause: Cause) {
        let mut words = FileWords::default();
        for mut target in targets {
            let shows_secret = |text: &str| secrets::masked(text) != text;
            (target.test).take_if(|it| {
                shows_secret(&it.identity) || shows_secret(it.selector_or_identity())
            });
            if target.file.to_str().is_none_or(shows_secret) {
                self.whole_suite = true;
                continue;
            }
            let known = self.tests.get(&target).map(|open| open.cause);
            let open = Open {
                cause: known.map_or(cause, |known| known.max(cause)),
                words_in_file: words.count(&target),
            };
            self.tests.insert(target, open);
        }
    }

    /// Takes out the tests that are `settled`, and returns them.
    pub fn remove(&mut self, settled: impl Fn(&Target) -> bool) -> Vec<Target> {
        let removed = self.tests.extract_if(.., |target, _| settled(target));
        removed.map(|(target, _)| target).collect()
    }

    pub fn has_tests(&self) -> bool {
        !self.tests.is_empty()
    }

    /// The tests as they can be asked for now: none of a deleted file, and the whole file for one that was renamed.
    pub fn into_targets(self) -> Vec<(Target, Cause)> {
        let mut words = FileWords::default();
        let present = self.tests.into_iter().filter(|(it, _)| it.file.exists());
        let current = present.map(|(mut target, open)| {
            if words.count(&target) < open.words_in_file {
                target.test = None;
            }
            (target, open.cause)
        });
        current.collect()
    }
}

/// The words of the file that was last asked about.
#[derive(Default)]
struct FileWords {
    file: PathBuf,
    words: HashSet<String>,
}

impl FileWords {
    /// How many words of the name of `target` its file holds.
    fn count(&mut self, target: &Target) -> usize {
        let Some(test) = &target.test else { return 0 };
        if self.file != target.file {
            self.file.clone_from(&target.file);
            let text = files::text_or_empty(&target.file);
            self.words = words(&text).map(str::to_owned).collect();
        }
        let held = words(&test.identity).filter(|word| self.words.contains(*word));
        held.count()
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    parts.filter(|word| !word.is_empty())
}

/// Each test's last run, by its file's absolute path and its name.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct History {
    pub files: BTreeMap<PathBuf, BTreeMap<String, LastRun>>,
    /// The files and names of tests that failed and then passed on the same code.
    pub flaky: BTreeMap<(PathBuf, String), Vec<CleanFlake>>,
}

impl Entry for History {
    const KIND: &str = "history";
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LastRun {
    pub status: Status,
    pub time: Duration,
}

/// A flaky failure of code that was all committed.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct CleanFlake {
    /// The root of each repo, and its commit.
    pub commits: Vec<(PathBuf, String)>,
    /// A hash of how it failed.
    pub failure: String,
}

/// For each test.
const MOST_FLAKES: usize = 20;

impl History {
    pub fn add_flake(&mut self, test: (PathBuf, String), clean: Option<CleanFlake>) {
        let flakes = self.flaky.entry(test).or_default();
        flakes.retain(|known| Some(known) != clean.as_ref());
        flakes.splice(..0, clean);
        flakes.truncate(MOST_FLAKES);
    }

    pub fn add(&mut self, test: &TestCase) {
        let is_plain = |text: &str| secrets::masked(text) == text;
        let file = (test.file.as_ref()).filter(|file| file.to_str().is_some_and(is_plain));
        let Some(file) = file.filter(|_| !test.outside_tests) else {
            return;
        };
        let last = LastRun {
            status: test.status,
            time: test.duration.unwrap_or_default(),
        };
        let name = secrets::masked(&test.name).into_owned();
        (self.files.entry(file.clone()).or_default()).insert(name, last);
    }

    /// How long the tests of `file` took together.
    pub fn time_of(&self, file: &std::path::Path) -> Option<Duration> {
        let times = self.files.get(file)?.values().map(|last| last.time);
        Some(times.fold(Duration::ZERO, Duration::saturating_add))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::model::target::TestName;

    fn named(file: &std::path::Path, name: &str) -> Target {
        let test = Some(TestName {
            identity: name.to_owned(),
            selector: None,
        });
        Target {
            test,
            ..Target::whole(file.to_owned())
        }
    }

    #[test]
    fn a_renamed_test_becomes_its_file_and_a_deleted_one_goes() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("a.test.js");
        fs::write(&file, "test('adds'); test('rounds')").unwrap();
        let gone = named(&folder.path().join("gone"), "adds");
        let mut open = Unsettled::default();
        let failed = [named(&file, "adds 1"), named(&file, "rounds"), gone];
        open.add(failed, Cause::Failed);
        open.add([named(&file, "adds 1")], Cause::Unrun);
        fs::write(&file, "test('adds'); test('rounds_up')").unwrap();
        let now = [named(&file, "adds 1"), Target::whole(file)];
        assert_eq!(open.into_targets(), now.map(|it| (it, Cause::Failed)));
    }
}
