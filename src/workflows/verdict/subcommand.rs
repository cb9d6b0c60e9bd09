//! What `verify`, `accept` and `loop` add to the result of a call. The exit code rests on it, and the JSON shows it as it is.

use std::path::PathBuf;

use derive_more::Display;
use serde::Serialize;

use super::{Proof, ProofStatus, Verification};
use crate::model::issue::Issue;
use crate::plan::TestType;
use crate::runners::Status;

#[derive(Debug)]
pub enum SubcommandResult {
    Acceptance {
        criteria: Vec<Criterion>,
        /// One for each new or changed test. `None` without a base.
        proofs: Option<Vec<Proof>>,
        /// How many boxes `--tick` checked, and in which file.
        ticked: Option<(usize, PathBuf)>,
    },
    Repair(Repair),
    Verification(Verification),
}

impl SubcommandResult {
    /// Under `accept --base`: the new tests that belong to no criterion.
    pub fn unclaimed(&self) -> Option<Vec<&Proof>> {
        let Self::Acceptance {
            criteria, proofs, ..
        } = self
        else {
            return None;
        };
        let tests = || criteria.iter().flat_map(|it| &it.evidence);
        let is_unclaimed = |proof: &&Proof| proof.is_new && !tests().any(|test| proof.is_of(test));
        Some(proofs.as_ref()?.iter().filter(is_unclaimed).collect())
    }
}

impl Proof {
    pub fn is_of(&self, test: &CriterionTest) -> bool {
        self.repo == test.repo
            && test.file.iter().all(|it| *it == self.file)
            && self.cases.contains(&test.name)
    }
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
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
    pub test_type: TestType,
    /// Only with `--base`, for a test that is new or changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<ProofStatus>,
    /// The base has no such test.
    #[serde(skip)]
    pub is_new: bool,
    /// Only with `--base`, and only if true.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub asserts_nothing: bool,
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Ending"))]
#[serde(rename_all = "kebab-case")]
pub enum LoopEnding {
    #[display("no failure is left to fix")]
    NothingToFix,
    #[display("still failing, and --rounds allows no more")]
    RoundsUsedUp,
    #[display("stopped, because the fixer failed")]
    FixerFailed,
    #[display("stopped, because the fixer changed nothing")]
    NothingChanged,
    #[display("interrupted")]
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
