//! What the result of `verify` means for an agent that wants to stop.

use crate::execute::{End, Gate, lacks_program};
use crate::model::issue::{Issue, IssueKind};
use crate::workflows::verdict::{Block, CallResult, Exit, Explanation, Verdict};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ruling {
    Pass,
    /// There is something that the agent can mend.
    Block,
    /// It is not verified, for a reason that lies outside the change.
    Undecided,
}

impl Ruling {
    pub fn of(result: &CallResult) -> Self {
        let is_unchanged = result
            .verification()
            .is_some_and(|it| it.changed_files == 0);
        match result.report() {
            _ if result.exit() == Exit::Success || is_unchanged => Self::Pass,
            Some(report)
                if result.signal.is_none()
                    && (report.blocks.iter().any(has_own_fault)
                        || report.findings.iter().any(can_be_mended)) =>
            {
                Self::Block
            }
            _ => Self::Undecided,
        }
    }
}

/// A run that was cut short or could not start is no fault of the change, unless a test has failed in it.
fn has_own_fault(block: &Block) -> bool {
    let has_failed_test = (block.failures.iter()).any(|it| {
        (!it.is_whole_run && !it.is_excused()) || it.verdict() == Some(Verdict::Regression)
    });
    let has_ended = block.record.as_ref().is_some_and(|record| {
        matches!(record.end, End::Exited(_) | End::Signalled(_)) && !lacks_program(record)
    });
    block.gate() == Gate::Fail
        && block.explanation != Some(Explanation::Full)
        && (has_failed_test || has_ended)
}

fn can_be_mended(finding: &Issue) -> bool {
    use IssueKind::{MissingEnv, NotRun, ResultsUnavailable, SuiteLeftOut, Unmapped};
    finding.is_objection()
        && !matches!(
            finding.kind,
            NotRun | SuiteLeftOut | MissingEnv | Unmapped | ResultsUnavailable
        )
}
