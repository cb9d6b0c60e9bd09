//! A run as the public JSON has it. `report/json` fills these in, and a baseline is read into them.
//!
//! The comments on the fields become `docs/result.schema.json`. A field that version 0.1 did not write needs a default.

use serde::{Deserialize, Serialize};

use super::{Frame, Metrics, RelationKind, Risk, Symptom, TestTitle, Verdict};
use crate::execute::Gate;
use crate::model::check_kind::CheckKind;
use crate::plan::{Mode, SuiteId, TestType};
use crate::runners::Status;

#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunEntry {
    pub repo: String,
    pub mode: Mode,
    /// `test` unless `--checks` added the run.
    pub kind: CheckKind,
    /// For `/bin/sh -c`, on one line. Null if none could be discovered.
    pub command: Option<String>,
    /// The absolute path of the folder that it runs in.
    pub cwd: String,
    /// `--command`, `prompt`, or the file that the command came from.
    pub source: Option<String>,
    /// Null under `--dry-run`. It can be `fail` beside an `exit_code` of 0.
    pub result: Option<Gate>,
    /// Null unless the command exited by itself. Of several suites, the first that did not exit 0 gives it.
    pub exit_code: Option<i32>,
    /// The number of the signal that killed the command.
    pub signal: Option<i32>,
    pub timed_out: bool,
    /// Null if nothing ran.
    pub duration_ms: Option<u64>,
    /// The lines that follow a failed block in the text report, without their prefix.
    pub output_tail: String,
    /// The enclosing module, package or suite that a scoped run had to run whole.
    pub widened_to: Option<String>,
    /// The services of `regress.toml` that it needs, in the order of their start.
    pub services: Vec<String>,
    /// Why there is no command.
    pub reason: Option<String>,
    /// The candidates that lost to the command.
    pub passed_over: Vec<PassedOverEntry>,
    /// What `command` joins; just one unless discovery found several suites in the repo.
    #[serde(default)]
    #[cfg_attr(test, schemars(!default))]
    pub suites: Vec<SuiteEntry>,
    /// Null where no results could be read.
    pub metrics: Option<Metrics>,
    /// The counts leave out tests that did not finish or could not be read.
    #[serde(default)]
    #[cfg_attr(test, schemars(!default))]
    pub partial: bool,
    /// The highest risk first.
    #[serde(default)]
    #[cfg_attr(test, schemars(!default))]
    pub failures: Vec<FailureEntry>,
    /// Whether `--fail-on regression` would excuse it. Null unless it failed and verdicts were asked for.
    pub fully_explained: Option<bool>,
    /// Why it is not fully explained.
    pub unexplained_reason: Option<String>,
    /// Only in the file of `--json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Vec<TestEntry>>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SuiteEntry {
    /// For `/bin/sh -c`, on one line.
    pub command: String,
    /// The absolute path of the folder that it runs in.
    pub cwd: String,
    pub source: String,
    /// Null under `--dry-run`.
    pub result: Option<Gate>,
    pub exit_code: Option<i32>,
    pub duration_ms: Option<u64>,
    /// Null where no results could be read.
    pub metrics: Option<Metrics>,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PassedOverEntry {
    pub command: String,
    pub cwd: String,
    pub source: String,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "TestRecord"))]
pub struct TestEntry {
    pub name: String,
    /// Relative to the repo's root.
    pub file: Option<String>,
    /// The runner's project or variant.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    pub status: Status,
    pub duration_ms: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "FailureRecord"))]
pub struct FailureEntry {
    pub test_name: String,
    /// Relative to the repo's root.
    pub file: Option<String>,
    /// Where the test is declared.
    pub line: Option<u32>,
    /// The runner's project or variant, where one run has a test several times.
    pub variant: Option<String>,
    /// The messages of all its failures, cut if they are long.
    pub error: String,
    /// Each of its failures, whole. Only in the file of `--json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub errors: Option<Vec<Symptom>>,
    /// The command that ran it, before any narrowing. Only in the file of `--json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suite: Option<SuiteId>,
    /// The first stack frame in the project's own code, as `file:line`.
    pub frame: Option<String>,
    pub r#type: TestType,
    /// Failures with the same number have the same cause.
    pub cluster: usize,
    /// Runs just this test, from the run's `cwd`.
    pub rerun: String,
    pub artifacts: Vec<String>,
    /// Null unless an option asked for verdicts.
    pub verdict: Option<Verdict>,
    pub verdict_evidence: Option<String>,
    /// Whether the change is shown not to be its cause. A `flaky` failure can be either.
    #[serde(default)]
    #[cfg_attr(test, schemars(!default))]
    pub excused: bool,
    pub relation: RelationKind,
    pub relation_evidence: String,
    /// `relation` as true, false, or null when it is uncertain.
    pub related_to_implementation: Option<bool>,
    pub regression_risk: Risk,
}

impl TestEntry {
    pub fn title(&self) -> TestTitle {
        TestTitle::new(self.file.as_ref().map(Into::into), &self.name)
    }
}

impl FailureEntry {
    pub fn title(&self) -> TestTitle {
        TestTitle::new(self.file.as_ref().map(Into::into), &self.test_name)
    }

    /// A result that was taken from stdout, or is of version 0.1, has only one message and one frame for them all.
    pub fn symptoms(&self) -> Vec<Symptom> {
        let brief = || Symptom {
            message: self.error.clone(),
            frames: Vec::from_iter(self.frame.as_deref().and_then(Frame::parse)),
        };
        self.errors.clone().unwrap_or_else(|| vec![brief()])
    }
}
