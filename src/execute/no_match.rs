//! Some runners fail when the filter of `-k` finds no test. That is an empty run, and no failed one.

use super::{End, RunRecord};
use crate::runners::{Invocation, Results};

/// `record`, as one that exited 0 if that is all that failed it.
pub fn pardoned(mut record: RunRecord) -> RunRecord {
    let (job, results) = (&record.job, record.results());
    let code = record.end.exit_code().filter(|_| job.name_filter.is_some());
    if code.is_none() || (results.tests()).any(|test| test.was_executed() || test.has_failed()) {
        return record;
    }
    let output = String::from_utf8_lossy(&record.output);
    let mut runners = job.command().runner_calls().filter_map(|call| call.runner);
    let says_so = runners.any(|runner| {
        let profile = runner.profile();
        let mut messages = profile.by_name.iter().map(|filter| filter.no_match);
        profile.no_tests_status == code || messages.any(|it| !it.is_empty() && output.contains(it))
    });
    drop(runners);
    if says_so {
        record.end = End::Exited(0);
        // The report of such a run is often missing, and would make it an aborted one.
        let invocations = vec![Invocation::of_report(Vec::new(), true, None)];
        record.results = Some(
            Results {
                invocations,
                ..Results::default()
            }
            .into(),
        );
    }
    record
}
