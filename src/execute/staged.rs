//! Runs in a checkout of the index what is meant for the working tree, and reports it as if it had run there.

use std::sync::Arc;

use super::{End, Executor, Refusal, RunRecord};
use crate::plan::{Job, Tree};
use crate::runners::Results;

/// The base of `executor` is the index.
pub fn run(executor: &Executor, job: &Job) -> Result<RunRecord, Refusal> {
    let moved = Job {
        tree: Tree::Base,
        ..job.clone()
    };
    let unstarted = |why: String| Ok(RunRecord::unstarted(job, End::FailedToStart(why)));
    let record = match executor.run_one(moved) {
        Ok(record) => record,
        Err(Refusal::CannotNarrow) => return Err(Refusal::CannotNarrow),
        // A suite that does not run must not drop out of the report.
        Err(refusal) => return unstarted(format!("what is staged cannot be run. {refusal}")),
    };
    let checkout = executor.base()?;
    let in_place = |results: &Results| {
        let text = checkout.as_today(&serde_json::to_string(results)?);
        serde_json::from_str(&text).map(|moved| Results {
            lines: results.lines.clone(),
            ..moved
        })
    };
    match record.results.as_deref().map(in_place).transpose() {
        Ok(results) => Ok(RunRecord {
            job: job.clone(),
            output: (checkout.as_today(&String::from_utf8_lossy(&record.output))).into_bytes(),
            results: results.map(Arc::new),
            ..record
        }),
        Err(error) => unstarted(format!(
            "the results of what is staged cannot be read: {error}"
        )),
    }
}
