//! Why a green or excused gate is not accepted.

use std::fmt;

use super::{Body, CallResult, Errand};
use crate::model::issue::{Issue, IssueKind, Severity};
use crate::plan::NotRunReason;
use crate::workflows::accept::CriterionStatus;
use crate::workflows::verdict::Report;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Objection {
    /// The first finding that is critical.
    Finding(IssueKind),
    /// What only `--strict` holds against a call.
    Strict(Doubt),
    EasierTests,
    FailedCriterion,
    Gap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    HiddenFailure,
    MostlySkipped,
    UnreadResults,
    RejectedArgument,
    UnmappedToken,
    NotRun,
}

impl CallResult {
    /// Why a green or excused gate would not exit 0.
    pub fn objection(&self) -> Option<Objection> {
        let Body::Ran(report) = &self.body else {
            return None;
        };
        if self.has_dishonest_fix() {
            return Some(Objection::EasierTests);
        }
        let finding = self.analysis.doubts().next();
        (finding.map(|finding| Objection::Finding(finding.kind)))
            .or_else(|| self.strict_doubt(report).map(Objection::Strict))
            .or_else(|| self.unmet_criterion())
    }

    pub(super) fn has_dishonest_fix(&self) -> bool {
        matches!(&self.errand, Some(Errand::Repair(repair)) if !repair.findings.is_empty())
    }

    fn strict_doubt(&self, report: &Report) -> Option<Doubt> {
        let is_barred = |kind, repo: &str| !report.policy.allows(kind, repo);
        let has = |kind| {
            self.analysis.findings.iter().any(|found: &Issue| {
                found.kind == kind
                    && found.severity != Severity::Info
                    && is_barred(kind, &found.repo)
            })
        };
        let has_unmapped =
            (report.unmapped.iter()).any(|entry| is_barred(IssueKind::Unmapped, entry.repo()));
        let has_not_run = report.not_run.iter().any(|entry| {
            let kind = entry
                .finding()
                .map_or(IssueKind::NotRun, |found| found.kind);
            // A suite that the project keeps apart was not requested.
            let is_apart = matches!(
                entry.reason,
                NotRunReason::SuiteLeftOut {
                    is_special: true,
                    ..
                }
            );
            entry.reason != NotRunReason::NoTests
                && !is_apart
                && is_barred(kind, &entry.subject.repo)
        });
        let doubts = [
            (has(IssueKind::FailuresWithExitZero), Doubt::HiddenFailure),
            (has(IssueKind::MostlySkipped), Doubt::MostlySkipped),
            (has(IssueKind::ResultsUnavailable), Doubt::UnreadResults),
            (!self.rejected_arguments.is_empty(), Doubt::RejectedArgument),
            (has_unmapped, Doubt::UnmappedToken),
            (has_not_run, Doubt::NotRun),
        ];
        let first = doubts.into_iter().find(|(holds, _)| *holds);
        first
            .map(|(_, doubt)| doubt)
            .filter(|_| report.policy.strict)
    }

    fn unmet_criterion(&self) -> Option<Objection> {
        let Some(Errand::Acceptance { criteria, .. }) = &self.errand else {
            return None;
        };
        criteria
            .iter()
            .find_map(|criterion| match criterion.status {
                CriterionStatus::Passed => None,
                CriterionStatus::Failed => Some(Objection::FailedCriterion),
                CriterionStatus::Gap => Some(Objection::Gap),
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
            Self::Strict(doubt) => write!(f, "--strict: {doubt}"),
            Self::EasierTests => f.write_str("loop: the fixer made the tests easier"),
            Self::FailedCriterion => f.write_str("accept: a criterion has a failed test"),
            Self::Gap => f.write_str("accept: a criterion is a gap"),
        }
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::HiddenFailure => "a command exited 0 with a failed test",
            Self::MostlySkipped => "most of the selected tests were skipped",
            Self::UnreadResults => "some results could not be read",
            Self::RejectedArgument => "an argument was not recognized",
            Self::UnmappedToken => "a requested token is unmapped",
            Self::NotRun => "something requested was not run",
        })
    }
}
