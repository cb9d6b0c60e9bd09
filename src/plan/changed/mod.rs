//! `--changed`: cuts the plan of a full run down to the tests that a change can reach.

mod comparison;
mod packages;

pub use comparison::Comparison;

use super::{Plan, PlanEntry};
use crate::model::note::Note;

pub fn narrow(plan: &mut Plan, comparison: &Comparison) {
    for entry in std::mem::take(&mut plan.entries) {
        let by_package = entry.job().and_then(|job| {
            let changed = comparison.changed_files(&job.suite.repo, &job.suite.root);
            packages::narrow(job, &changed.ok()?)
        });
        let Some(packages::ByPackage { jobs, reasons }) = by_package else {
            plan.entries.push(entry);
            continue;
        };
        plan.notes.extend(reasons.iter().map(Note::new));
        (plan.entries).extend(jobs.into_iter().map(Box::new).map(PlanEntry::Job));
    }
}
