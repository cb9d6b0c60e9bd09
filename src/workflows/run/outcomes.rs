//! Keeps what a call's first runs have shown, merged with what earlier calls have.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use itertools::Itertools;

use crate::base::git;
use crate::execute::{End, Gate, JobOutcome, RunRecord};
use crate::model::target::Target;
use crate::plan::{Job, Mode, NotRunReason, Plan};
use crate::runners::{Invocation, Status, TestCase};
use crate::select::test_set::TestSet;
use crate::source::RepoState;
use crate::source::change::Change;
use crate::source::language::Language;
use crate::store::Store;
use crate::store::outcomes::{Cause, History, LastWholeRun, Unsettled};
use crate::workflows::triage::remember_flake;
use crate::workflows::verdict::Report;

/// `outcomes` has one for each entry of `plan`.
pub fn keep(plan: &Plan, outcomes: &[JobOutcome], report: &Report, repos: &[RepoState]) {
    let Some(store) = Store::open() else { return };
    let of_jobs = (plan.entries.iter().zip(outcomes))
        .filter_map(|(entry, outcome)| Some((entry.job()?, outcome)))
        .filter(|(job, outcome)| {
            job.suite.kind.is_test() && (outcome.record.is_some() || has_bailed(outcome))
        });
    for (key, runs) in of_jobs.into_group_map_by(|(job, _)| job.suite.outcomes_key()) {
        let suite = &runs[0].0.suite;
        let records = Vec::from_iter(runs.iter().flat_map(|(_, outcome)| &outcome.record));
        let is_whole = |it: &&RunRecord| is_whole_suite(&it.job) && is_complete(it);
        let whole = records.iter().copied().find(is_whole);
        let whole_at = whole.and_then(|_| tree_at(&suite.root));
        let _turn = store.lock();

        let mut unsettled = suite.unsettled(&store).unwrap_or_default();
        // Two runs may hold the same test, and then its failure counts.
        (records.iter()).for_each(|record| settle(&mut unsettled, record));
        (records.iter()).for_each(|record| unsettle(&mut unsettled, record));
        for (job, _) in runs.iter().filter(|(_, outcome)| has_bailed(outcome)) {
            add_unrun(&mut unsettled, job, job.tests.targets());
        }
        store.write(&key, &unsettled);
        if let Some(tree) = whole_at {
            store.write(&key, &tree);
        }

        let mut history = suite.history();
        super::vanished::note(&store, &key, &mut history, &records);
        (records.iter()).for_each(|record| add_times(&mut history, record));
        let blocks = (report.blocks.iter())
            .filter(|block| block.root == suite.root)
            .filter(|block| block.job().is_some_and(|job| job.suite.id == suite.id));
        for failure in blocks.flat_map(|block| &block.failures) {
            remember_flake(&mut history, suite, failure, repos);
        }
        if !history.files.is_empty() {
            store.write(&key, &history);
        }
    }
}

fn tree_at(root: &Path) -> Option<LastWholeRun> {
    let commit = git::history::commit(root, "HEAD")?;
    let uncommitted = Vec::from_iter(Change::since(root, &commit).ok()?.into_iter().cloned());
    Some(LastWholeRun {
        commit,
        uncommitted,
    })
}

fn has_bailed(outcome: &JobOutcome) -> bool {
    (outcome.not_run.iter()).any(|entry| entry.reason == NotRunReason::Bailed)
}

fn is_whole_suite(job: &Job) -> bool {
    job.mode == Mode::Full && matches!(job.tests, TestSet::All)
}

/// Takes out what `record` has an answer for.
fn settle(unsettled: &mut Unsettled, record: &RunRecord) {
    let (job, results) = (&record.job, record.results());
    if is_whole_suite(job) && is_complete(record) {
        *unsettled = Unsettled::default();
    }
    if !unsettled.has_tests() {
        return;
    }
    let passed = passed(record);
    unsettled.remove(|target| passed.contains(target));
    if job.name_filter.is_some() || !is_complete(record) {
        return;
    }
    let asked = BTreeSet::from_iter(job.tests.targets());
    unsettled.remove(|target| asked.contains(&target.widened()));
    // A test that was asked for and is in no report may go by another name now.
    let seen = BTreeSet::from_iter(results.tests().filter_map(TestCase::target));
    let mut missing = unsettled.remove(|target| asked.contains(target));
    missing.retain(|target| results.are_known() && !seen.contains(target));
    unsettled.add(missing.iter().map(Target::widened), Cause::Unrun);
}

/// Adds what failed in `record`, and what that kept from running.
fn unsettle(unsettled: &mut Unsettled, record: &RunRecord) {
    let (job, results) = (&record.job, record.results());
    // The signal itself fails the tests that are under way.
    if record.end == End::Interrupted {
        return;
    }
    let failed = results.tests().filter(|test| test.has_failed());
    unsettled.add(failed.filter_map(TestCase::target), Cause::Failed);
    if is_complete(record) {
        return;
    }
    let mut rest = job.tests.targets();
    if results.has_failure() && results.tests().all(|test| !test.outside_tests) {
        let passed = passed(record);
        rest.retain(|target| !passed.contains(target));
    } else {
        // The runner may have refused a name, and would again.
        let asked = BTreeSet::from_iter(&rest);
        unsettled.remove(|target| target.test.is_some() && asked.contains(target));
        rest = rest.iter().map(Target::widened).collect();
    }
    add_unrun(unsettled, job, rest);
}

fn add_unrun(unsettled: &mut Unsettled, job: &Job, rest: Vec<Target>) {
    unsettled.whole_suite |= job.tests.selected().is_empty();
    unsettled.add(rest, Cause::Unrun);
}

fn passed(record: &RunRecord) -> BTreeSet<Target> {
    let tests = record.results().tests();
    let passed = tests.filter(|test| test.status == Status::Pass);
    passed.filter_map(TestCase::target).collect()
}

/// Whether it would pass once its failed tests do.
fn is_complete(record: &RunRecord) -> bool {
    let (job, results) = (&record.job, record.results());
    let hides_nothing = || (job.command().rest(results)).is_ok_and(|stages| stages.is_empty());
    record.gate() == Gate::Pass
        || (record.end.is_exit()
            && results.has_failure()
            && results.are_finished()
            && !(job.stops_early || results.are_cut_short() || results.are_focused())
            && results.invocations.iter().all(names_every_failure)
            && results.other_fault().is_none()
            && hides_nothing())
}

/// In JavaScript, a file that cannot be loaded takes no other with it, as long as any has run.
fn names_every_failure(invocation: &Invocation) -> bool {
    let language = invocation.runner.map(|runner| runner.profile().language);
    let loads_files_apart = language == Some(Language::JavaScript)
        && invocation.tests.iter().any(TestCase::was_executed);
    let mut failed = invocation.tests.iter().filter(|test| test.has_failed());
    failed.all(|test| test.file.is_some() && (!test.outside_tests || loads_files_apart))
}

fn add_times(history: &mut History, record: &RunRecord) {
    let results = record.results();
    let is_whole = is_whole_suite(&record.job) && results.is_whole() && !record.job.stops_early;
    if is_whole {
        history.files.clear();
        let files: HashSet<&Path> = results.tests().flat_map(|it| it.file.as_deref()).collect();
        history.flaky.retain(|(file, _), _| files.contains(&**file));
    }
    // Several runners report the tests that a filter passes over as skipped.
    let tests = results.tests().filter(|it| is_whole || it.was_executed());
    tests.for_each(|test| history.add(test));
}
