//! What `verify` adds to the result of a call. Guard's findings are among those of the report.

use derive_more::Display;
use serde::Serialize;

use super::ChangedFile;

#[derive(Debug, Default)]
pub struct Verification {
    pub changed_files: usize,
    /// Code outside the tests has changed, and not just its layout or comments.
    pub changes_source: bool,
    /// The changed test files that guard could not read.
    pub unchecked: Vec<ChangedFile>,
    pub proofs: Vec<Proof>,
    /// How many changed lines were seen to run.
    pub tested_lines: usize,
    pub untested: Vec<Untested>,
    pub unmeasured: Vec<Unmeasured>,
}

/// What a new or changed test does on the code of the base.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Proof {
    pub repo: String,
    pub test_name: String,
    /// Relative to the repo's root.
    pub file: String,
    pub line: usize,
    pub status: ProofStatus,
    /// How it fails at the base, or why the status is unknown. Empty if it passes there.
    pub output: String,
    /// The base has no test of this name.
    pub is_new: bool,
    /// The names of all its cases, as their runner gives them.
    #[serde(skip)]
    pub cases: Vec<String>,
}

/// The one that says most for a change comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Display)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[display(rename_all = "kebab-case")]
pub enum ProofStatus {
    Proven,
    NewInterface,
    Unknown,
    PassesWithoutChange,
}

/// Changed lines that no test ran.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Untested {
    pub repo: String,
    /// Relative to the repo's root.
    pub file: String,
    /// The first line of each statement.
    pub lines: Vec<u32>,
    /// The use cases and domains that the test map ties to the file.
    pub tokens: Vec<String>,
}

/// A changed source file of which it is not known whether its lines ran.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Unmeasured {
    pub repo: String,
    /// Relative to the repo's root.
    pub file: String,
    pub reason: String,
}

impl Verification {
    /// Source has changed, and no test is shown to need that.
    pub fn lacks_proof(&self) -> bool {
        self.changes_source
            && self
                .proofs
                .iter()
                .all(|it| it.status > ProofStatus::NewInterface)
    }
}

impl Untested {
    /// The first and last of each run of lines.
    pub fn spans(&self) -> impl Iterator<Item = (u32, u32)> {
        let runs = self.lines.chunk_by(|line, next| line + 1 == *next);
        runs.filter_map(|run| Some((*run.first()?, *run.last()?)))
    }
}
