//! The rounds of `regress loop`: what a fixer changed and fixed, and whether it did so honestly.

mod command;
mod honesty;
mod rounds;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use rounds::{Fixer, run};

use crate::runners::TestCase;
use crate::workflows::verdict::{Report, Round};

impl Round {
    /// Notes what became of the tests between two runs.
    fn compare(&mut self, before: &Report, after: &Report) {
        let [failed, failing] = [before, after].map(|report| tests(report, TestCase::has_failed));
        let executed = tests(after, TestCase::was_executed);
        let fixed = (failed.difference(&failing)).filter(|test| executed.contains(test));
        let name = |(_, name): &(PathBuf, &str)| (*name).to_owned();
        self.fixed = fixed.map(name).collect();
        self.broken = failing.difference(&failed).map(name).collect();
    }
}

/// The place and name of each test that `is_wanted`.
fn tests(report: &Report, is_wanted: fn(&TestCase) -> bool) -> BTreeSet<(PathBuf, &str)> {
    let mut found = BTreeSet::new();
    for block in &report.blocks {
        let place = |test: &TestCase| test.file.as_deref().unwrap_or(&block.root).to_owned();
        let wanted = block.results().tests().filter(|test| is_wanted(test));
        found.extend(wanted.map(|test| (place(test), &*test.name)));
    }
    found
}
