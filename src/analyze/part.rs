//! Holds a shard's part of a run against its results. A part that shows no sign of its files has failed.

use std::collections::HashSet;
use std::path::Path;

use crate::exec::{End, EntryOutcome};
use crate::plan::{Entry, Plan, Run};
use crate::runner::Results;
use crate::{files, text};

const MOST_NAMES: usize = 5;

/// Takes the PASS from each part of `plan` that has not earned it.
pub fn verify_parts(plan: &Plan, outcomes: &mut [EntryOutcome]) {
    for (entry, outcome) in plan.entries.iter().zip(outcomes) {
        if let (Entry::Run(run), Some(execution)) = (entry, &mut outcome.execution)
            && execution.end == End::Exited(0)
            && let Some(lack) = execution.results.as_deref().and_then(|it| lack(run, it))
        {
            execution.end = End::Incomplete(format!("the command exited 0, but {lack}"));
        }
    }
}

fn lack(run: &Run, results: &Results) -> Option<String> {
    let expected = run.part.as_ref()?;
    if !run.selected.is_empty() && results.tests().next().is_none() {
        return Some("reported no test of this shard's files".to_owned());
    }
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
