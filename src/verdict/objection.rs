//! Why a green or excused gate is not accepted.

use std::fmt;

use super::{Body, CallResult, Errand};
use crate::accept::CriterionStatus;
use crate::issue::{Issue, IssueKind, Severity};
use crate::plan::NotRunReason;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Objection {
    MissingVariable,
    CriticalFinding,
    UnreadResults,
    RejectedArgument,
    UnmappedToken,
    NotRun,
    EasierTests,
    FailedCriterion,
    Gap,
}

impl CallResult {
    /// Why `--require-env`, `--strict`, `accept` or `loop` would not accept a green gate.
    pub fn objection(&self) -> Option<Objection> {
        let (Body::Ran(report), Some(analysis)) = (&self.body, &self.analysis) else {
            return None;
        };
        let any = |holds: fn(&Issue) -> bool| analysis.findings.iter().any(holds);
        let objections = [
            (
                any(|finding| finding.kind == IssueKind::MissingEnv),
                Objection::MissingVariable,
            ),
            (
                self.strict && any(|finding| finding.severity == Severity::Critical),
                Objection::CriticalFinding,
            ),
            (
                self.strict
                    && any(|finding| {
                        finding.kind == IssueKind::ResultsUnavailable
                            && finding.severity != Severity::Info
                    }),
                Objection::UnreadResults,
            ),
            (
                self.strict && !self.rejected_arguments.is_empty(),
                Objection::RejectedArgument,
            ),
            (
                self.strict && !report.unmapped.is_empty(),
                Objection::UnmappedToken,
            ),
            (
                self.strict
                    && report
                        .not_run
                        .iter()
                        .any(|entry| entry.reason != NotRunReason::NoTests),
                Objection::NotRun,
            ),
        ];
        objections
            .into_iter()
            .find_map(|(holds, reason)| holds.then_some(reason))
            .or_else(|| self.errand.as_ref()?.objection())
    }
}

impl Errand {
    fn objection(&self) -> Option<Objection> {
        match self {
            Self::Repair(repair) => (!repair.findings.is_empty()).then_some(Objection::EasierTests),
            Self::Acceptance { criteria, .. } => {
                criteria
                    .iter()
                    .find_map(|criterion| match criterion.status {
                        CriterionStatus::Passed => None,
                        CriterionStatus::Failed => Some(Objection::FailedCriterion),
                        CriterionStatus::Gap => Some(Objection::Gap),
                    })
            }
        }
    }
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MissingVariable => "--require-env: a variable is unset or empty",
            Self::CriticalFinding => "--strict: there is a critical finding",
            Self::UnreadResults => "--strict: some results could not be read",
            Self::RejectedArgument => "--strict: an argument was not recognized",
            Self::UnmappedToken => "--strict: a requested token is unmapped",
            Self::NotRun => "--strict: something requested was not run",
            Self::EasierTests => "loop: the fixer made the tests easier",
            Self::FailedCriterion => "accept: a criterion has a failed test",
            Self::Gap => "accept: a criterion is a gap",
        })
    }
}
