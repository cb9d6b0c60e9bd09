//! A plan's acceptance criteria, each beside the tests that belong to it.

mod checklist;
mod claims;

use std::fmt;
use std::path::Path;

pub use checklist::Checklist;
use claims::Claims;
use serde::Serialize;

use super::run::Call;
use super::verdict::{Body, CallResult, Errand};
use crate::base::platform::Interrupts;
use crate::execute::RunRecord;
use crate::model::note::Note;
use crate::runners::Status;
use crate::workflows::verdict::{Analysis, Report};

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Criterion {
    /// Null for an item that starts with no ID.
    pub id: Option<String>,
    /// What follows the ID.
    pub text: String,
    pub status: CriterionStatus,
    /// The names of its tests.
    pub tests: Vec<String>,
    /// The same tests, each with its place and result.
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum CriterionStatus {
    Passed,
    Failed,
    Gap,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Evidence {
    pub repo: String,
    pub name: String,
    /// Relative to the repo's root.
    pub file: Option<String>,
    pub status: Status,
}

impl fmt::Display for CriterionStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The criteria of `checklist`, in its order, as the tests of `report` leave them.
pub fn assess(checklist: &Checklist, report: &Report, analysis: &Analysis) -> Vec<Criterion> {
    let mut claims = Claims::new(checklist.items.iter().map(|item| item.id.as_deref()));
    let mut evidence = vec![Vec::new(); checklist.items.len()];
    let mut is_complete = analysis.doubts().next().is_none()
        && report.blocks.iter().all(|block| block.record().is_some());
    for record in report.test_records() {
        let job = &record.job;
        // A test that did not run may be one of a criterion whose others passed.
        is_complete &= has_run_every_test(record);
        for test in record.results().tests() {
            for item in claims.of(test) {
                let file = test.file_in(&job.suite.root);
                evidence[item].push(Evidence {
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

fn status_of(tests: &[Evidence], is_complete: bool) -> CriterionStatus {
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
    let Body::Ran(report) = &result.body else {
        return result;
    };
    let criteria = assess(checklist, report, &result.analysis);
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
    result.errand = Some(Errand::Acceptance { criteria, ticked });
    result
}
