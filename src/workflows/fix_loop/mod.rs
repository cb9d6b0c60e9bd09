//! The rounds of `regress loop`: what a fixer changed and fixed, and whether it did so honestly.

mod command;
mod honesty;
mod rounds;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

pub use rounds::{Fixer, run};
use serde::Serialize;

use crate::model::issue::Issue;
use crate::runners::TestCase;
use crate::workflows::verdict::Report;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Repair {
    pub ending: Ending,
    /// One for each start of the fixer.
    pub rounds: Vec<Round>,
    /// How the sum of all rounds made the tests easier. They are among `issues` too.
    pub findings: Vec<Issue>,
    /// The changed test files that could not be checked.
    pub unchecked: Vec<ChangedFile>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    NothingToFix,
    RoundsUsedUp,
    FixerFailed,
    NothingChanged,
    Interrupted,
}

#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Round {
    /// Counted from 1.
    pub round: u32,
    /// Why the fixer failed. Null if it exited 0.
    pub fixer_failure: Option<String>,
    pub changed: Vec<ChangedFile>,
    /// The tests that failed before this round and passed after it.
    pub fixed: Vec<String>,
    /// The tests that failed after this round and not before it.
    pub broken: Vec<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ChangedFile {
    pub repo: String,
    /// Relative to the repo's root.
    pub file: String,
}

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
        let place = |test: &TestCase| test.file.as_deref().unwrap_or(block.root()).to_owned();
        let wanted = block.results().tests().filter(|test| is_wanted(test));
        found.extend(wanted.map(|test| (place(test), &*test.name)));
    }
    found
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NothingToFix => "no failure is left to fix",
            Self::RoundsUsedUp => "still failing, and --rounds allows no more",
            Self::FixerFailed => "stopped, because the fixer failed",
            Self::NothingChanged => "stopped, because the fixer changed nothing",
            Self::Interrupted => "interrupted",
        })
    }
}
