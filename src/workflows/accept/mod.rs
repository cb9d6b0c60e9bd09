//! A plan's acceptance criteria, each beside the tests that belong to it.

mod assertions;
mod checklist;
mod claims;
mod comments;

use std::path::Path;

pub use checklist::Checklist;
use claims::Claims;

use super::run::Call;
use super::verify;
use crate::base::git::loose::LooseCommits;
use crate::base::platform::Interrupts;
use crate::execute::RunRecord;
use crate::model::note::Note;
use crate::runners::Status;
use crate::workflows::verdict::{
    CallResult, Criterion, CriterionStatus, CriterionTest, Proof, ProofStatus, Report, Stop,
    SubcommandResult, test_type,
};

/// The criteria of `checklist`, in its order, as the tests of `report` leave them. There are `proofs` where there is a base.
pub fn assess(checklist: &Checklist, report: &Report, proofs: Option<&[Proof]>) -> Vec<Criterion> {
    let mut claims = Claims::new(checklist.items.iter().map(|item| item.id.as_deref()));
    let mut evidence = vec![Vec::new(); checklist.items.len()];
    let mut is_complete = report.doubts().next().is_none()
        && report.blocks.iter().all(|block| block.record.is_some());
    for record in report.test_records() {
        let job = &record.job;
        // A test that did not run may be one of a criterion whose others passed.
        is_complete &= has_run_every_test(record);
        for (invocation, test) in record.results().tests_with_invocations() {
            for item in claims.of(test) {
                let file = test.file_in(&job.suite.root);
                let mut found = CriterionTest {
                    repo: job.suite.repo.clone(),
                    name: test.name.clone(),
                    file: file.map(|file| file.display().to_string()),
                    status: test.status,
                    test_type: test_type(job, invocation, test),
                    proof: None,
                    is_new: false,
                    asserts_nothing: proofs.is_some() && assertions::asserts_nothing(test),
                };
                if let Some(proof) = proofs.into_iter().flatten().find(|it| it.is_of(&found)) {
                    (found.proof, found.is_new) = (Some(proof.status), proof.is_new);
                }
                evidence[item].push(found);
            }
        }
    }
    (checklist.items.iter().zip(evidence))
        .map(|(item, evidence)| Criterion {
            id: item.id.clone(),
            text: item.text.clone(),
            status: status_of(
                &evidence,
                is_complete && can_fail(&evidence, report.policy.strict),
            ),
            tests: evidence.iter().map(|test| test.name.clone()).collect(),
            evidence,
        })
        .collect()
}

/// A suite that reports nothing is taken at its word if it passed.
fn has_run_every_test(record: &RunRecord) -> bool {
    let results = record.results();
    (record.exited_zero() || (record.end.is_exit() && results.are_known()))
        && !results.has_lost_tests()
        && !results.are_focused()
}

fn can_fail(tests: &[CriterionTest], is_strict: bool) -> bool {
    let shows_nothing_new =
        |it: &CriterionTest| it.is_new && it.proof == Some(ProofStatus::PassesWithoutChange);
    !(tests.iter().all(|it| it.asserts_nothing)
        || (is_strict && tests.iter().all(shows_nothing_new)))
}

fn status_of(tests: &[CriterionTest], is_complete: bool) -> CriterionStatus {
    let any = |status| tests.iter().any(|test| test.status == status);
    if any(Status::Fail) || any(Status::Error) {
        CriterionStatus::Failed
    } else if is_complete && any(Status::Pass) && !any(Status::Skip) {
        CriterionStatus::Passed
    } else {
        CriterionStatus::Gap
    }
}

/// Makes `call`, and holds the criteria of `checklist` against its results. With `tick`, those that passed are checked in that file.
pub fn run(mut call: Call, checklist: &Checklist, tick: Option<&Path>) -> Result<CallResult, Stop> {
    let mut result = call.run();
    let Some(report) = result.report() else {
        return Ok(result);
    };
    let proofs = match (&report.policy.base, result.signal) {
        (Some(_), None) => match verify::proofs(&call, report, &LooseCommits::new()?) {
            Ok(proofs) => Some(proofs),
            // Without proofs, a strict call would pass what it must not.
            Err(stop) if report.policy.strict => return Err(stop),
            Err(stop) => {
                let cause = stop.message.lines().next().unwrap_or_default();
                call.reporter
                    .note(Note::warning(format!("There are no proofs. {cause}")));
                Some(Vec::new())
            }
        },
        _ => None,
    };
    let criteria = assess(checklist, report, proofs.as_deref());
    let mut ticked = None;
    if let (Some(file), None) = (tick, Interrupts::signal()) {
        match checklist.tick(&criteria) {
            Ok(count) => ticked = Some((count, file.to_owned())),
            Err(error) => {
                call.reporter.note(Note::warning(error.to_string()));
                result.file_failed = true;
            }
        }
    }
    result.subcommand = Some(SubcommandResult::Acceptance {
        criteria,
        proofs,
        ticked,
    });
    Ok(result)
}
