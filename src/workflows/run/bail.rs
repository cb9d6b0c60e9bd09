//! `--bail`: the tests that are likeliest to fail get a run of their own, ahead of all suites.

use crate::execute::{Executor, Gate, JobOutcome};
use crate::plan::{self, Job, NotRunReason, Subject};

/// One outcome for each of `jobs`, if such a run fails. If none does, they have shown nothing and all must run.
pub fn fail_early(
    jobs: &[Job],
    base: Option<&str>,
    executor: &Executor,
) -> Option<Vec<JobOutcome>> {
    let mut failed = plan::head_starts(jobs, base).find_map(|early| {
        let outcome = executor
            .run(std::slice::from_ref(&early), &|_, _| {})
            .pop()?;
        let record = outcome.record.as_ref()?;
        // Any other fault may be that of running a part, as a missed coverage threshold is.
        let has_failed = record.gate() == Gate::Fail && record.results().has_failure();
        has_failed.then_some((early.place, outcome))
    });
    failed.as_ref()?;
    let outcome = |job: &Job| {
        let own = failed.take_if(|(place, _)| *place == job.place);
        let mut outcome = own.map(|(_, outcome)| outcome).unwrap_or_default();
        let subject = Subject::whole(&job.suite.repo);
        (outcome.not_run).push(job.not_run(subject, NotRunReason::Bailed));
        outcome
    };
    Some(jobs.iter().map(outcome).collect())
}
