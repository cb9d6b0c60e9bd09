//! Keeps what a run has shown in its suite's record, for the next `--changed`.
//!
//! `paths` settles the state of the files that the run used, and `functions` finds the parts of the code that ran. `kept`
//! adds what a test owes to caches and other state. `sorting` says whom each use concerns, and `entries` gives each test its entry.

mod entries;
mod functions;
mod kept;
mod paths;
mod sorting;

use crate::execute::{Gate, RunRecord};
use crate::plan::{Basis, Job};
use crate::runners::python;
use crate::runners::uses::{Measurement, ScopeKind};
use crate::store::uses::{Use, UseRecord, surroundings};
use functions::RanCode;
use paths::RunFiles;

/// Sees to it that `job` runs the code that its record will speak of.
pub fn prepare(job: &Job) {
    if let Some(basis) = job.basis.as_deref() {
        let sources = basis.listed_files(|it| {
            it.path().extension().is_some_and(|it| it == "py") && !it.has_current_code()
        });
        python::remove_outdated_bytecode(&sources);
    }
}

/// A run that did not come to its end leaves the earlier record, which still holds for its own moment.
pub fn keep(run: &RunRecord) {
    let Some((basis, record)) =
        (run.job.basis.as_deref()).and_then(|it| Some((it, it.take_record()?)))
    else {
        return;
    };
    let has_tests = |it: &&Measurement| {
        (it.processes.iter().flat_map(|it| &it.scopes)).any(|it| it.kind == ScopeKind::Test)
    };
    let measurement = run.results().uses.as_deref();
    let measurement = measurement.filter(|it| record.usage.is_some() || has_tests(it));
    let has_passed = run.gate() == Gate::Pass && !run.is_empty_pass();
    let may_keep = match measurement {
        Some(_) => run.end.is_exit(),
        None => has_passed && record.usage.is_none(),
    };
    if let Some(record) = may_keep
        .then(|| updated(record, basis, run, measurement))
        .flatten()
    {
        basis.store.keep_use_record(&basis.key, &record);
    }
}

fn updated(
    record: UseRecord,
    basis: &Basis,
    run: &RunRecord,
    measurement: Option<&Measurement>,
) -> Option<UseRecord> {
    let UseRecord {
        variables,
        files,
        usage,
    } = record;
    let mut files = RunFiles::after_run(files, basis, run.started, measurement)?;
    let mut usage = measurement.map(|measurement| {
        let code = RanCode::read(measurement, &mut files);
        entries::merged(usage.unwrap_or_default(), run, measurement, &files, &code)
    });
    if let Some(usage) = usage.as_mut().filter(|it| it.has(Use::ANYTHING)) {
        usage.surroundings = surroundings(&basis.root, &basis.other_repos);
    }
    let files = files.finish(usage.as_ref());
    Some(UseRecord {
        variables,
        files,
        usage,
    })
}
