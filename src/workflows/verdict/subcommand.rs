//! What `accept` and `loop` add to the result of a call. The exit code rests on it, and the JSON shows it as it is.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use crate::model::issue::Issue;
use crate::runners::Status;

#[derive(Debug)]
pub enum SubcommandResult {
    Acceptance {
        criteria: Vec<Criterion>,
        /// How many boxes `--tick` checked, and in which file.
        ticked: Option<(usize, PathBuf)>,
    },
    Repair(Repair),
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Criterion {
    /// Null for an item that starts with no ID.
    pub id: Option<String>,
    /// What follows the ID.
    pub text: String,
    pub status: CriterionStatus,
    /// The names of its tests.
    pub tests: Vec<String>,
    /// The same tests, each with its place and result.
    pub evidence: Vec<CriterionTest>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum CriterionStatus {
    Passed,
    Failed,
    Gap,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Evidence"))]
pub struct CriterionTest {
    pub repo: String,
    pub name: String,
    /// Relative to the repo's root.
    pub file: Option<String>,
    pub status: Status,
}

impl fmt::Display for CriterionStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Repair {
    pub ending: LoopEnding,
    /// One for each start of the fixer.
    pub rounds: Vec<Round>,
    /// How the sum of all rounds made the tests easier. They are among `issues` too.
    pub findings: Vec<Issue>,
    /// The changed test files that could not be checked.
    pub unchecked: Vec<ChangedFile>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Ending"))]
#[serde(rename_all = "kebab-case")]
pub enum LoopEnding {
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

impl fmt::Display for LoopEnding {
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
