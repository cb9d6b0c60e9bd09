//! The only place that decides a gate result, an outcome or an exit code.

use serde::{Deserialize, Serialize};

use super::issue::{Issue, IssueKind, Severity};
use super::{Block, Body, CallResult, Errand, Explanation, Report, RunAnalysis};
use crate::accept::CriterionStatus;
use crate::exec::End;
use crate::plan::NotRunReason;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    Pass,
    Fail,
}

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

const SUCCESS: u8 = 0;
const FAILED: u8 = 1;
const TROUBLE: u8 = 2;
const NOTHING_RUN: u8 = 3;
const OBJECTION: u8 = 4;
const SIGNAL_BASE: u8 = 128;

pub fn code_of_signal(signal: i32) -> u8 {
    SIGNAL_BASE.saturating_add(u8::try_from(signal).unwrap_or(u8::MAX))
}

impl Block {
    pub fn gate(&self) -> Gate {
        match self {
            Self::Ran { execution, .. } if execution.end == End::Exited(0) => Gate::Pass,
            Self::Ran { .. } | Self::Undiscoverable { .. } => Gate::Fail,
        }
    }
}

impl Report {
    /// `None` when no block failed and none ran tests.
    fn gate(&self) -> Option<Gate> {
        if self.blocks.iter().any(|block| block.gate() == Gate::Fail) {
            Some(Gate::Fail)
        } else {
            let is_test =
                |block: &Block| matches!(block, Block::Ran { run, .. } if run.kind.is_test());
            self.blocks.iter().any(is_test).then_some(Gate::Pass)
        }
    }
}

impl Errand {
    fn objection(&self) -> Option<&'static str> {
        match self {
            Self::Repair(repair) => {
                (!repair.findings.is_empty()).then_some("loop: the fixer made the tests easier")
            }
            Self::Acceptance { criteria, .. } => {
                criteria
                    .iter()
                    .find_map(|criterion| match criterion.status {
                        CriterionStatus::Passed => None,
                        CriterionStatus::Failed => Some("accept: a criterion has a failed test"),
                        CriterionStatus::Gap => Some("accept: a criterion is a gap"),
                    })
            }
        }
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

    /// Why `--require-env`, `--strict`, `accept` or `loop` would not accept a green gate.
    pub fn objection(&self) -> Option<&'static str> {
        let (Body::Ran(report), Some(analysis)) = (&self.body, &self.analysis) else {
            return None;
        };
        let any = |holds: fn(&Issue) -> bool| analysis.findings.iter().any(holds);
        let objections = [
            (
                any(|finding| finding.kind == IssueKind::MissingEnv),
                "--require-env: a variable is unset or empty",
            ),
            (
                self.strict && any(|finding| finding.severity == Severity::Critical),
                "--strict: there is a critical finding",
            ),
            (
                self.strict
                    && any(|finding| {
                        finding.kind == IssueKind::ResultsUnavailable
                            && finding.severity != Severity::Info
                    }),
                "--strict: some results could not be read",
            ),
            (
                self.strict && !self.rejected_arguments.is_empty(),
                "--strict: an argument was not recognized",
            ),
            (
                self.strict && !report.unmapped.is_empty(),
                "--strict: a requested token is unmapped",
            ),
            (
                self.strict
                    && report
                        .not_run
                        .iter()
                        .any(|entry| entry.reason != NotRunReason::NoTests),
                "--strict: something requested was not run",
            ),
        ];
        objections
            .into_iter()
            .find_map(|(holds, reason)| holds.then_some(reason))
            .or_else(|| self.errand.as_ref()?.objection())
    }

    /// Whether a block has failed, and nothing excuses it.
    pub fn needs_fixing(&self) -> bool {
        self.verdict().1 == FAILED
    }

    /// Whether the exit code is that of an objection.
    pub fn is_objected_to(&self) -> bool {
        self.verdict().1 == OBJECTION
    }

    /// Whether `--fail-on regression` lets a failed gate through: every failed block is fully explained.
    pub fn is_excused(&self) -> bool {
        let (Body::Ran(report), Some(analysis)) = (&self.body, &self.analysis) else {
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
        self.excuses_explained
            && is_complete
            && report.gate() == Some(Gate::Fail)
            && report.blocks.iter().zip(&analysis.runs).all(is_explained)
    }

    fn code_of_accepted_gate(&self) -> u8 {
        match (self.file_failed, self.objection()) {
            (true, _) => TROUBLE,
            (false, Some(_)) => OBJECTION,
            (false, None) => SUCCESS,
        }
    }

    /// The outcome and its exit code.
    pub fn verdict(&self) -> (Outcome, u8) {
        if let Some(signal) = self.signal {
            return (Outcome::Interrupted, code_of_signal(signal));
        }
        match &self.body {
            Body::Stopped(_) => (Outcome::Stopped, TROUBLE),
            Body::Planned(plan) if plan.runs().next().is_none() => (Outcome::Planned, NOTHING_RUN),
            Body::Planned(_) => (Outcome::Planned, SUCCESS),
            Body::Ran(report) => match report.gate() {
                None => (Outcome::GateNoResult, NOTHING_RUN),
                Some(Gate::Fail) if !self.is_excused() => (Outcome::GateFailed, FAILED),
                Some(Gate::Fail) => (Outcome::GateFailed, self.code_of_accepted_gate()),
                Some(Gate::Pass) => (Outcome::Passed, self.code_of_accepted_gate()),
            },
        }
    }
}
