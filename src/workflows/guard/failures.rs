//! The failures that a fixer was started for. Some edits are honest anywhere else, and a finding there.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::read::Unit;
use crate::base::words::has_name;
use crate::execute::{Gate, RunRecord};
use crate::workflows::verdict::{Frame, Frames};

/// Those of one repo, from every round.
#[derive(Default)]
pub struct FailedTests {
    /// Their names, by their file relative to the repo, where that is known. An empty name stands for the whole file.
    names: HashMap<Option<PathBuf>, Vec<String>>,
    frames: Vec<Frame>,
    messages: String,
}

impl FailedTests {
    pub fn add(&mut self, record: &RunRecord) {
        let (root, results) = (&record.job.suite.root, record.results());
        let mut frames = Frames::new(root, &record.job.command().dir);
        let mut failed = results.tests().filter(|test| test.has_failed()).peekable();
        // A run that failed without saying where may have failed anywhere.
        if record.gate() == Gate::Fail && failed.peek().is_none() {
            self.names.entry(None).or_default().push(String::new());
        }
        for test in failed {
            let name = if test.outside_tests { "" } else { &test.name };
            self.names
                .entry(test.file_in(root))
                .or_default()
                .push(name.to_owned());
            for (message, trace) in test.failures() {
                self.frames.extend(frames.of(message, trace, test));
                self.messages.extend([message, "\n"]);
            }
        }
    }

    /// False only if `unit` is surely none of them. A helper or a shared table may serve any test.
    pub(super) fn may_include(&self, unit: &Unit) -> bool {
        let Some(test) = unit.definition.filter(|_| unit.is_test) else {
            return !self.names.is_empty();
        };
        let is_named = |name: &String| {
            let whole = |(at, _): (usize, &str)| {
                let (before, after) = (&name[..at], &name[at + test.name.len()..]);
                !before.ends_with(|c: char| c.is_alphanumeric() || c == '_')
                    && (after.is_empty()
                        || after.starts_with(['[', '(', '/', ':', '#'])
                        || after.starts_with(" >")
                        || after.starts_with(" (")
                        || after.starts_with(" with data set"))
            };
            name.is_empty() || test.is_name_computed || name.match_indices(&*test.name).any(whole)
        };
        let in_file = |file: Option<PathBuf>| {
            self.names
                .get(&file)
                .is_some_and(|names| names.iter().any(is_named))
        };
        // An inherited or shared test is reported under another file, but its failure has a frame in this one.
        let is_passed_through = || {
            self.lines_in(unit.path)
                .any(|line| unit.checks.iter().any(|it| it.line == line))
        };
        in_file(Some(unit.path.to_owned())) || in_file(None) || is_passed_through()
    }

    /// Whether one of them may be an example of the definition called `name`, or of a whole file if that is empty.
    pub(super) fn has_example_of(&self, name: &str) -> bool {
        let is_file_example = |test: &str| test.contains(" - (line ") || test.contains("doctest");
        self.names.values().flatten().any(|test| match name {
            _ if test.is_empty() => true,
            "" => is_file_example(test),
            _ => has_name(test, name),
        })
    }

    /// Whether the runner said that one of them is in `file`.
    pub(super) fn lie_in(&self, file: &Path) -> bool {
        self.names.contains_key(&Some(file.to_owned()))
    }

    /// The lines of `file` that the failures went through.
    pub(super) fn lines_in(&self, file: &Path) -> impl Iterator<Item = usize> {
        (self.frames.iter().filter(move |it| it.file == file)).map(|it| it.line as usize)
    }

    pub(super) fn mention(&self, name: &str) -> bool {
        has_name(&self.messages, name)
    }
}
