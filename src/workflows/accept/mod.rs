//! A plan's acceptance criteria, each beside the tests that belong to it.

mod checklist;
mod claims;
mod comments;

use std::path::Path;

pub use checklist::Checklist;
use claims::Claims;

use super::run::Call;
use crate::base::platform::Interrupts;
use crate::execute::RunRecord;
use crate::model::note::Note;
use crate::runners::Status;
use crate::workflows::verdict::{
    CallResult, Criterion, CriterionStatus, CriterionTest, Report, SubcommandResult,
};

/// The criteria of `checklist`, in its order, as the tests of `report` leave them.
pub fn assess(checklist: &Checklist, report: &Report) -> Vec<Criterion> {
    let mut claims = Claims::new(checklist.items.iter().map(|item| item.id.as_deref()));
    let mut evidence = vec![Vec::new(); checklist.items.len()];
    let mut is_complete = report.doubts().next().is_none()
        && report.blocks.iter().all(|block| block.record.is_some());
    for record in report.test_records() {
        let job = &record.job;
        // A test that did not run may be one of a criterion whose others passed.
        is_complete &= has_run_every_test(record);
        for test in record.results().tests() {
            for item in claims.of(test) {
                let file = test.file_in(&job.suite.root);
                evidence[item].push(CriterionTest {
                    repo: job.suite.repo.clone(),
                    name: test.name.clone(),
                    file: file.map(|file| file.display().to_string()),
                    status: test.status,
                });
            }
        }
    }
    (checklist.items.iter().zip(evidence))
        .map(|(item, evidence)| Criterion {
            id: item.id.clone(),
            text: item.text.clone(),
            status: status_of(&evidence, is_complete),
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
pub fn run(mut call: Call, checklist: &Checklist, tick: Option<&Path>) -> CallResult {
    let mut result = call.run();
    let Some(report) = result.report() else {
        return result;
    };
    let criteria = assess(checklist, report);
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
    result.subcommand = Some(SubcommandResult::Acceptance { criteria, ticked });
    result
}
