//! Gives each test that ran its entry, and leaves the others theirs.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use itertools::Itertools;

use super::functions::RanCode;
use super::paths::RunFiles;
use super::sorting::{MeasuredTest, Sorter, TestKey, stored_name};
use crate::base::files;
use crate::execute::{Gate, RunRecord};
use crate::runners::Status;
use crate::runners::uses::{Measurement, ProcessUses, ScopeKind};
use crate::source::language::Language;
use crate::source::parts::{CodeParts, Symbol, module_name};
use crate::store::uses::{
    Access, Completeness, FileContent, KnownFile, RecordedFile, RecordedTest, Standing, Usage, Use,
    Uses,
};

/// What the results say of one entry.
#[derive(Default)]
struct Outcome {
    has_failed: bool,
    has_skipped: bool,
    milliseconds: f64,
}

pub fn merged(
    mut usage: Usage,
    run: &RunRecord,
    measurement: &Measurement,
    files: &RunFiles,
    code: &RanCode,
) -> Usage {
    let root = &files::real_path(&run.job.suite.root);
    let mut indices = HashMap::new();
    let mut index_of = |file: &Path| {
        *indices.entry(file.to_owned()).or_insert_with(|| {
            KnownFile::find(
                &files.files,
                &files::relative(&files::real_path(file), root),
            )
        })
    };
    let (mut outcomes, mut broken) = (BTreeMap::<TestKey, Outcome>::new(), HashSet::new());
    let mut has_unlisted = !run.results().are_known();
    let mut has_fault = run.results().other_fault().is_some() || run.results().are_focused();
    for test in run.results().tests() {
        let Some(file) = test.file.as_deref().and_then(&mut index_of) else {
            has_unlisted = true;
            has_fault |= test.has_failed();
            continue;
        };
        let path = files.files[file].path();
        let has_own_entry = measurement.processes.iter().any(ProcessUses::is_python)
            && Language::of(path) != Some(Language::JavaScript);
        if test.outside_tests {
            broken.extend(test.has_failed().then_some(file));
            continue;
        }
        let name = if has_own_entry {
            stored_name(&test.name)
        } else {
            String::new()
        };
        let outcome = outcomes.entry((file, name)).or_default();
        outcome.has_failed |= test.has_failed();
        outcome.has_skipped |= test.status == Status::Skip;
        outcome.milliseconds += test.duration.unwrap_or_default().as_secs_f64() * 1000.0;
    }
    let known = usage
        .test_files
        .iter()
        .filter_map(|it| KnownFile::find(&files.files, Path::new(&it.path)));
    let scopes = measurement
        .processes
        .iter()
        .flat_map(|it| &it.scopes)
        .filter(|it| it.kind == ScopeKind::Test);
    let named = scopes
        .flat_map(|it| &it.file)
        .chain(measurement.processes.iter().flat_map(|it| &it.test_files));
    let ran_files: HashSet<usize> = named
        .filter_map(|it| files.index_of(it))
        .chain(outcomes.keys().map(|(file, _)| *file))
        .collect();
    let test_files: HashSet<usize> = known.chain(ran_files.iter().copied()).collect();
    // An error in a file that holds no tests, such as a `conftest.py`, is the whole suite's.
    has_fault |= !broken.is_subset(&test_files)
        || (run.gate() == Gate::Fail && !run.results().has_failure());
    let mut measured = Sorter::new(measurement, files, code, &test_files).sort();

    // Behind a failure, a later runner of the command may have the same tests.
    let may_repeat = run.gate() == Gate::Fail
        && (run.job.command().runner_calls().exactly_one().ok())
            .is_none_or(|call| call.runner.is_none_or(|it| it.profile().starts_others));
    let is_cut_short = run.results().has_lost_tests() || may_repeat;
    let skipped = run.job.skipped.as_deref();
    let asked: HashSet<_> = run
        .job
        .tests
        .targets()
        .into_iter()
        .map(|it| it.file)
        .collect();
    let adds_to_earlier = measurement.processes.iter().any(|it| it.shares_state)
        || skipped.is_some_and(|it| it.only_loads);
    let joined = |earlier: &Uses, now: Vec<Use>| {
        earlier
            .iter()
            .filter(|_| adds_to_earlier)
            .chain(now)
            .collect::<Uses>()
    };
    let path_of = |file: usize| files.files[file].path().to_string_lossy().into_owned();

    let modules: HashSet<&str> = code
        .parts
        .keys()
        .map(|file| module_name(files.files[*file].path()))
        .collect();
    // A module that is imported and never used is there for what it does.
    let has_effects = |parts: &CodeParts| {
        parts.statements.iter().any(|it| it.is_bare_effect())
            || parts.unused_imports().any(|name| modules.contains(&**name))
    };

    let mut recorded: BTreeMap<String, RecordedFile> = usage
        .test_files
        .drain(..)
        .map(|it| (it.path.clone(), it))
        .collect();
    for key in measured.tests.keys().filter(|(_, name)| name.is_empty()) {
        outcomes.entry(key.clone()).or_default();
    }
    let mut outcomes = outcomes
        .into_iter()
        .map(|((file, name), outcome)| (file, (name, outcome)))
        .into_group_map();
    for &file in &test_files {
        let entry = recorded
            .entry(path_of(file))
            .or_insert_with_key(|path| RecordedFile {
                path: path.clone(),
                ..RecordedFile::default()
            });
        if let Some(loading) = measured
            .loading
            .remove(&file)
            .filter(|_| ran_files.contains(&file) || broken.contains(&file))
        {
            entry.loading = joined(&entry.loading, loading);
        }
        entry.has_effects = code.parts.get(&file).map_or(entry.has_effects, has_effects);
        entry.is_due = broken.contains(&file) || (entry.is_due && is_cut_short);
        let mut earlier: BTreeMap<String, RecordedTest> = entry
            .tests
            .drain(..)
            .map(|it| (it.name.clone(), it))
            .collect();
        for (name, outcome) in outcomes.remove(&file).unwrap_or_default() {
            let before = earlier.remove(&name).unwrap_or_default();
            let MeasuredTest {
                mut uses,
                after,
                values,
            } = measured
                .tests
                .remove(&(file, name.clone()))
                .unwrap_or_else(|| MeasuredTest {
                    // A whole file that skips itself has no test to measure.
                    uses: Vec::from_iter(
                        (!outcome.has_skipped
                            || !measurement.processes.iter().any(|it| it.shares_state))
                        .then_some(Use::ANYTHING),
                    ),
                    ..MeasuredTest::default()
                });
            uses.extend(
                outcome
                    .has_skipped
                    .then(|| Use::path(Access::SkippedIn, files.files[file].path())),
            );
            let is_in_doubt = may_repeat
                || broken.contains(&file)
                || (is_cut_short && (name.is_empty() || outcome.has_skipped));
            let only_loaded = skipped.is_some_and(|it| it.only_loads);
            entry.tests.push(RecordedTest {
                standing: match (outcome.has_failed, is_in_doubt) {
                    (true, _) => Standing::Failed,
                    (false, true) => Standing::Due,
                    (false, false) => Standing::Passed,
                },
                uses: joined(&before.uses, uses),
                after: joined(
                    &before.after,
                    after
                        .iter()
                        .map(|(file, name)| Use::test(&path_of(*file), name))
                        .collect(),
                ),
                values: joined(&before.values, values),
                milliseconds: if only_loaded {
                    before.milliseconds
                } else {
                    outcome.milliseconds as u32
                },
                name,
            });
        }
        // The runner would have run a test that is due, if there still were one.
        let is_gone = |test: &RecordedTest| {
            test.standing != Standing::Passed
                && !is_cut_short
                && !has_fault
                && asked.contains(&root.join(&entry.path))
        };
        let left = Vec::from_iter(earlier.into_values().filter(|it| !is_gone(it)));
        entry.tests.extend(left);
    }
    let exists = |file: &RecordedFile| {
        KnownFile::find(&files.files, Path::new(&file.path))
            .is_some_and(|it| files.files[it].state.content != FileContent::Absent)
    };
    let processes = || measurement.processes.iter();
    let modules = processes()
        .flat_map(|it| &it.modules)
        .map(|name| Symbol::name(name));
    Usage {
        shared: usage.shared.iter().chain(measured.shared).collect(),
        test_files: recorded.into_values().filter(exists).collect(),
        modules: Vec::from_iter(usage.modules.iter().chain(modules)).into(),
        checks_types: usage.checks_types || processes().any(|it| it.checks_types),
        shares_state: usage.shares_state || processes().any(|it| it.shares_state),
        completeness: match (has_fault, is_cut_short, has_unlisted) {
            (true, _, _) => Completeness::Fault,
            (_, true, _) => Completeness::CutShort,
            (_, _, true) => Completeness::UnlistedTests,
            _ => Completeness::Whole,
        },
        surroundings: 0,
    }
}
