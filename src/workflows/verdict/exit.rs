//! The only place that decides an outcome or an exit code. It looks at nothing but the [`CallResult`].

use std::fmt;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};

use super::{Block, Body, CallResult, CriterionStatus, Explanation, Report, SubcommandResult};
use crate::execute::Gate;
use crate::model::issue::{Issue, IssueKind, Severity};
use crate::plan::{NotRun, NotRunReason};

/// Why a call whose gate failed exits 0.
pub const EXCUSE: &str =
    "The gate failed, but --fail-on regression excuses it: every failure is shown to be old.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Outcome"))]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum CallOutcome {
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

/// Why a green or excused gate is not accepted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Objection {
    /// The first finding that is critical.
    Finding(IssueKind),
    /// What only `--strict` holds against a call, in words.
    Strict(&'static str),
    EasierTests,
    /// `verify`: guard has a finding.
    WeakenedTests,
    /// `verify`: no test failed, but not all had their say.
    FalseGreen,
    /// A changed test file could not be read or parsed.
    UncheckedTests,
    FailedCriterion,
    CriterionGap,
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
    pub fn outcome(&self) -> CallOutcome {
        match &self.body {
            _ if self.signal.is_some() => CallOutcome::Interrupted,
            Body::Stopped(_) => CallOutcome::Stopped,
            Body::Planned(_) => CallOutcome::Planned,
            Body::Ran(report) => match report.gate() {
                None => CallOutcome::GateNoResult,
                Some(Gate::Fail) => CallOutcome::GateFailed,
                Some(Gate::Pass) => CallOutcome::Passed,
            },
        }
    }

    pub fn exit(&self) -> Exit {
        match (self.signal, &self.body) {
            (Some(signal), _) => Exit::Signal(signal),
            (None, Body::Stopped(_)) => Exit::Trouble,
            (None, Body::Planned(plan)) if plan.jobs().next().is_none() && !plan.is_vouched_for => {
                Exit::NothingRun
            }
            (None, Body::Planned(_)) => Exit::Success,
            (None, Body::Ran(report)) => match report.gate() {
                None => self
                    .objection_to_fix()
                    .map_or(Exit::NothingRun, Exit::Objected),
                Some(Gate::Fail) if !self.is_excused() && self.is_false_green(report) => {
                    Exit::Objected(Objection::FalseGreen)
                }
                Some(Gate::Fail) if !self.is_excused() => Exit::Failed,
                Some(_) if self.file_failed => Exit::Trouble,
                Some(_) => self.objection().map_or(Exit::Success, Exit::Objected),
            },
        }
    }

    /// The overall gate result. A call that was cut short can fail, but cannot pass.
    pub fn overall(&self) -> Option<Gate> {
        (self.report()?.gate()).filter(|&gate| gate == Gate::Fail || self.signal.is_none())
    }

    /// Whether the policy lets a failed gate through, as every failed block is fully explained.
    pub fn is_excused(&self) -> bool {
        let is_explained =
            |it: &Block| it.gate() == Gate::Pass || it.explanation == Some(Explanation::Full);
        self.report().is_some_and(|report| {
            report.policy.excuses_old_failures()
                && report.gate() == Some(Gate::Fail)
                && report.blocks.iter().all(is_explained)
                // What a deadline kept from running could hold a regression.
                && (report.not_run.iter()).all(|entry| entry.reason != NotRunReason::Interrupted)
        })
    }

    /// Why a green or excused gate would not exit 0.
    pub fn objection(&self) -> Option<Objection> {
        let report = self.report()?;
        self.objection_to_fix()
            .or_else(|| report.doubts().next().map(|it| Objection::Finding(it.kind)))
            .or_else(|| self.strict_objection(report))
            .or_else(|| self.unmet_criterion())
            .or_else(|| self.untested_change(report))
    }

    /// Whether, under `verify`, only runs that exited 0 without a failed test have failed the gate.
    fn is_false_green(&self, report: &Report) -> bool {
        let is_green = |block: &Block| {
            block.explanation == Some(Explanation::Full)
                || (block.record.iter()).any(|it| it.exited_zero() && !it.results().has_failure())
        };
        let mut failed = report.blocks.iter().filter(|it| it.gate() == Gate::Fail);
        self.verification().is_some()
            && failed.clone().all(is_green)
            && failed.any(|it| it.explanation != Some(Explanation::Full))
    }

    fn untested_change(&self, report: &Report) -> Option<Objection> {
        let verification = self.verification().filter(|_| report.policy.strict)?;
        let unproven = verification
            .lacks_proof()
            .then_some("no test fails without the change");
        let unrun = (!verification.untested.is_empty()).then_some("changed lines did not run");
        unproven.or(unrun).map(Objection::Strict)
    }

    fn objection_to_fix(&self) -> Option<Objection> {
        if let Some((verification, report)) = self.verification().zip(self.report()) {
            let mut of_guard = report.findings.iter().filter(|it| it.kind.is_of_guard());
            return (of_guard
                .any(Issue::is_objection)
                .then_some(Objection::WeakenedTests))
            .or((!verification.unchecked.is_empty()).then_some(Objection::UncheckedTests));
        }
        let Some(SubcommandResult::Repair(repair)) = &self.subcommand else {
            return None;
        };
        let is_dishonest = repair
            .findings
            .iter()
            .any(|it| it.severity != Severity::Info);
        (is_dishonest.then_some(Objection::EasierTests))
            .or((!repair.unchecked.is_empty()).then_some(Objection::UncheckedTests))
    }

    fn strict_objection(&self, report: &Report) -> Option<Objection> {
        use IssueKind::{FailuresWithExitZero, MostlySkipped, ResultsUnavailable, Unmapped};
        let is_barred = |kind, repo: &str| !report.policy.allows(kind, repo);
        let has = |kind| {
            let mut found = report.findings.iter().filter(|it| it.kind == kind);
            found.any(|it| it.severity != Severity::Info && is_barred(kind, &it.repo))
        };
        let was_requested = |entry: &&NotRun| match entry.reason {
            NotRunReason::NoTests => false,
            // The project keeps such a suite apart.
            NotRunReason::SuiteLeftOut { is_special, .. } => !is_special,
            _ => true,
        };
        let has_not_run = report.not_run.iter().filter(was_requested).any(|entry| {
            let kind = entry.finding().map_or(IssueKind::NotRun, |it| it.kind);
            is_barred(kind, &entry.subject.repo)
        });
        let has_unmapped = (report.unmapped.iter()).any(|it| is_barred(Unmapped, it.repo()));
        let why = if !report.policy.strict {
            return None;
        } else if has(FailuresWithExitZero) {
            "a command exited 0 with a failed test"
        } else if has(MostlySkipped) {
            "most of the selected tests were skipped"
        } else if has(ResultsUnavailable) {
            "some results could not be read"
        } else if !self.rejected_arguments.is_empty() {
            "an argument was not recognized"
        } else if has_unmapped {
            "a requested token is unmapped"
        } else if has_not_run {
            "something requested was not run"
        } else {
            return None;
        };
        Some(Objection::Strict(why))
    }

    fn unmet_criterion(&self) -> Option<Objection> {
        let Some(SubcommandResult::Acceptance { criteria, .. }) = &self.subcommand else {
            return None;
        };
        criteria.iter().find_map(|it| match it.status {
            CriterionStatus::Passed => None,
            CriterionStatus::Failed => Some(Objection::FailedCriterion),
            CriterionStatus::Gap => Some(Objection::CriterionGap),
        })
    }
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use IssueKind::*;
        match self {
            Self::Finding(MissingEnv) => f.write_str("--require-env: a variable is unset or empty"),
            Self::Finding(kind @ (NotRun | Unmapped | SuiteLeftOut | TestsDropped | NoTests)) => {
                write!(f, "Something that was asked for did not run ({kind})")
            }
            Self::Finding(kind @ ResultsUnavailable) => {
                write!(
                    f,
                    "Neither the results nor the exit status can show a failure ({kind})"
                )
            }
            Self::Finding(kind) => write!(f, "There is a critical finding ({kind})"),
            Self::Strict(why) => write!(f, "--strict: {why}"),
            Self::EasierTests => f.write_str("loop: the fixer made the tests easier"),
            Self::WeakenedTests => f.write_str("the change makes tests easier to pass"),
            Self::FalseGreen => f.write_str("a command exited 0 without running all its tests"),
            Self::UncheckedTests => f.write_str("a changed test file could not be checked"),
            Self::FailedCriterion => f.write_str("accept: a criterion has a failed test"),
            Self::CriterionGap => f.write_str("accept: a criterion is a gap"),
        }
    }
}
