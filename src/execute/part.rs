//! Holds a shard's part of a run against its results. A part that shows no sign of its files has failed.

use std::collections::HashSet;
use std::path::Path;

use crate::base::{files, text};
use crate::execute::{End, RunRecord};
use crate::plan::Job;
use crate::runners::Results;
use crate::select::test_set::WhySelected;

const MOST_NAMES: usize = 5;

/// `record`, without its PASS if it is of a part that has not earned it.
pub fn verified(mut record: RunRecord) -> RunRecord {
    if record.job.is_part
        && record.job.is_plain()
        && record.exited_zero()
        && !record.job.suite.without_hooks
        && let Some(lack) = lack(&record.job, record.results())
    {
        record.end = End::Incomplete(format!("the command exited 0, but {lack}"));
    }
    record
}

fn lack(job: &Job, results: &Results) -> Option<String> {
    let own = job
        .tests
        .selected()
        .iter()
        .filter(|it| it.reason == WhySelected::Shard);
    let expected = Vec::from_iter(own.map(|it| &it.target.file));
    let reported = results.tests().filter_map(|test| test.file.as_deref());
    let reported: HashSet<&Path> = reported
        .flat_map(|file| [Some(file), file.parent()])
        .flatten()
        .collect();
    let is_reported =
        |path: &Path| reported.contains(path) || reported.contains(&*files::real_path(path));
    let missing = expected.iter().filter(|path| !is_reported(path));
    let names = missing.map(|path| files::relative(path, &job.suite.root).display().to_string());
    Some(text::some_of(names, MOST_NAMES))
        .filter(|names| !names.is_empty())
        .map(|names| format!("reported no test of {names}"))
}
