//! Holds a shard's part of a run against its results. A part that shows no sign of its files has failed.

use std::collections::HashSet;
use std::path::Path;

use crate::base::{files, text};
use crate::execute::{End, RunRecord};
use crate::plan::Run;
use crate::runners::Results;

const MOST_NAMES: usize = 5;

/// `record`, without its PASS if it is of a part that has not earned it.
pub fn verified(mut record: RunRecord) -> RunRecord {
    if record.exited_zero()
        && !record.run.reading.without_hooks
        && let Some(lack) = lack(&record.run, record.results())
    {
        record.end = End::Incomplete(format!("the command exited 0, but {lack}"));
    }
    record
}

fn lack(run: &Run, results: &Results) -> Option<String> {
    let expected = run.narrowed.part.as_ref()?;
    let reported = results.tests().filter_map(|test| test.file.as_deref());
    let reported: HashSet<&Path> = reported
        .flat_map(|file| [Some(file), file.parent()])
        .flatten()
        .collect();
    let is_reported =
        |path: &Path| reported.contains(path) || reported.contains(&*files::real_path(path));
    let missing = expected.iter().filter(|path| !is_reported(path));
    let names = missing.map(|path| files::relative(path, &run.root).display().to_string());
    Some(text::some_of(names, MOST_NAMES))
        .filter(|names| !names.is_empty())
        .map(|names| format!("reported no test of {names}"))
}
