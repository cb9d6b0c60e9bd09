//! The only place that decides an outcome or an exit code.

use std::process::ExitCode;

use serde::{Deserialize, Serialize};

use super::objection::Objection;
use super::{Body, CallResult};
use crate::plan::NotRunReason;
use crate::workflows::verdict::{Block, Explanation, Gate, RunAnalysis};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Outcome {
    Passed,
    GateFailed,
    GateNoResult,
    Planned,
    Stopped,
    Interrupted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success,
    Failed,
    Trouble,
    NothingRun,
    Objected(Objection),
    Signal(i32),
}

impl Exit {
    pub fn failed_if(has_failed: bool) -> Self {
        if has_failed {
            Self::Failed
        } else {
            Self::Success
        }
    }

    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failed => 1,
            Self::Trouble => 2,
            Self::NothingRun => 3,
            Self::Objected(_) => 4,
            Self::Signal(signal) => u8::try_from(signal).unwrap_or(u8::MAX).saturating_add(128),
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit.code())
    }
}

impl CallResult {
    /// The overall gate result. A call that was cut short can fail, but cannot pass.
    pub fn overall(&self) -> Option<Gate> {
        let Body::Ran(report) = &self.body else {
            return None;
        };
        report
            .gate()
            .filter(|&gate| gate == Gate::Fail || self.signal.is_none())
    }

    /// Whether a block has failed, and nothing excuses it.
    pub fn needs_fixing(&self) -> bool {
        self.verdict().1 == Exit::Failed
    }

    /// Whether `--fail-on regression` lets a failed gate through: every failed block is fully explained.
    pub fn is_excused(&self) -> bool {
        let Body::Ran(report) = &self.body else {
            return false;
        };
        let is_explained = |(block, run): (&Block, &RunAnalysis)| {
            block.gate() == Gate::Pass || run.explanation == Some(Explanation::Full)
        };
        // What a deadline kept from running could hold a regression.
        let is_complete = report
            .not_run
            .iter()
            .all(|entry| entry.reason != NotRunReason::Interrupted);
        report.policy.excuses_old_failures()
            && is_complete
            && report.gate() == Some(Gate::Fail)
            && report
                .blocks
                .iter()
                .zip(&self.analysis.runs)
                .all(is_explained)
    }

    fn exit_of_accepted_gate(&self) -> Exit {
        match (self.file_failed, self.objection()) {
            (true, _) => Exit::Trouble,
            (false, Some(objection)) => Exit::Objected(objection),
            (false, None) => Exit::Success,
        }
    }

    /// The outcome and its exit code.
    pub fn verdict(&self) -> (Outcome, Exit) {
        if let Some(signal) = self.signal {
            return (Outcome::Interrupted, Exit::Signal(signal));
        }
        match &self.body {
            Body::Stopped(_) => (Outcome::Stopped, Exit::Trouble),
            Body::Planned(plan) if plan.jobs().next().is_none() => {
                (Outcome::Planned, Exit::NothingRun)
            }
            Body::Planned(_) => (Outcome::Planned, Exit::Success),
            Body::Ran(report) => match report.gate() {
                None if self.has_dishonest_fix() => (
                    Outcome::GateNoResult,
                    Exit::Objected(Objection::EasierTests),
                ),
                None => (Outcome::GateNoResult, Exit::NothingRun),
                Some(Gate::Fail) if !self.is_excused() => (Outcome::GateFailed, Exit::Failed),
                Some(Gate::Fail) => (Outcome::GateFailed, self.exit_of_accepted_gate()),
                Some(Gate::Pass) => (Outcome::Passed, self.exit_of_accepted_gate()),
            },
        }
    }
}
