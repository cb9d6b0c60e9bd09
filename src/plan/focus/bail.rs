//! `--bail`: runners that stop at a failure, and the tests that go first.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::test_files::{code_in, run_by, targets_in};
use super::{asking, failed, name, without_threshold};
use crate::base::words::has_name;
use crate::base::{files, git};
use crate::command::NarrowRun;
use crate::model::note::Note;
use crate::model::target::Target;
use crate::plan::{Job, Measure};
use crate::select::test_set::TestSet;
use crate::source::change::Change;
use crate::source::language::{Language, test_files};

/// They run twice if they pass.
const MOST_NEAR_FILES: usize = 3;

/// The most test files that are searched for the name of a changed one.
const MOST_SEARCHED: usize = 2000;

/// `job` with its runner told to stop at a failure, where it can be.
pub fn stopping(job: Job, notes: &mut Vec<Note>) -> Job {
    let run = (job.command()).adjusted(&|runner, call| runner.bailing(call));
    match run
        .or_else(|| by_hook(&job))
        .filter(|_| !job.needs_narrowing())
    {
        Some(run) => Job {
            stops_early: true,
            ..job.adjusted(run)
        },
        None => {
            let note = Note::new(format!(
                "{}: `{}` cannot be told to stop at a failure, so it runs to its end.",
                job.suite.repo, job.suite.id.command
            ));
            notes.extend((!notes.contains(&note)).then_some(note));
            job
        }
    }
}

/// The command of `job` as it is, with the variable that has a hook stop its runner.
fn by_hook(job: &Job) -> Option<NarrowRun> {
    let command = job.command();
    let runners = command.runner_calls().filter_map(|call| call.runner);
    let variable = runners.filter_map(|it| it.profile().bail_variable).next()?;
    (!job.suite.without_hooks).then(|| NarrowRun {
        command: command.text.clone(),
        dir: command.dir.clone(),
        secrets: [(variable.to_owned(), "1".to_owned())].into(),
        ..NarrowRun::default()
    })
}

/// Small parts of `jobs` to run ahead of them: the last failures, and then the files nearest to the change since `base`.
pub fn head_starts<'a>(jobs: &'a [Job], base: Option<&'a str>) -> impl Iterator<Item = Job> {
    let of_tests = move || {
        jobs.iter()
            .enumerate()
            .filter(|(_, it)| it.suite.kind.is_test())
    };
    let failures = of_tests().map(|(at, job)| (at, job, last_failures(job)));
    let nearest = of_tests().map(move |(at, job)| (at, job, nearest(job, base)));
    failures.chain(nearest).flat_map(|(at, job, targets)| {
        // The first job would start with them anyway.
        let is_all = at == 0 && targets == BTreeSet::from_iter(job.tests.targets());
        match targets.is_empty() || is_all {
            true => Vec::new(),
            false => parts(job, targets),
        }
    })
}

fn parts(job: &Job, targets: BTreeSet<Target>) -> Vec<Job> {
    let part = Job {
        measure: Measure::Results,
        name_filter: None,
        stops_early: false,
        ..asking(job, targets.into_iter().map(|target| (target, None)))
    };
    let filtered = |part: Job| match &job.name_filter {
        Some(text) => name::by_runner(&part, text).unwrap_or_default(),
        None => vec![part],
    };
    let exact = (part.narrow().0.into_iter()).filter(|part| part.widened_to().is_none());
    (exact.flat_map(filtered).map(without_threshold))
        .map(|part| stopping(part, &mut Vec::new()))
        .collect()
}

fn last_failures(job: &Job) -> BTreeSet<Target> {
    let pending = job.suite.pending().unwrap_or_default();
    let failed = pending
        .failed
        .iter()
        .filter(|target| is_part_of(job, target));
    failed::among(job, failed)
}

/// Whether `job` would get to all of `target`. A test that it leaves out must not fail the call.
fn is_part_of(job: &Job, target: &Target) -> bool {
    let covers = |own: &Target| own == target || (own.test.is_none() && own.file == target.file);
    match &job.tests {
        TestSet::All => job.command().would_run(target),
        TestSet::Some(selected) => selected.iter().any(|it| covers(&it.target)),
    }
}

/// The quickest of the test files that changed or are named after a changed file, or else of those that mention one.
fn nearest(job: &Job, base: Option<&str>) -> BTreeSet<Target> {
    let suite = &job.suite;
    let commit = git::base::find(&suite.repo, &suite.root, base).ok();
    let change = commit.and_then(|commit| Change::since(&suite.root, &commit).ok());
    let changed = change.iter().flatten().map(|it| suite.root.join(it));
    let changed = BTreeSet::from_iter(changed.filter(|file| Language::of(file).is_some()));
    if changed.is_empty() {
        return BTreeSet::new();
    }
    let names = BTreeSet::from_iter(changed.iter().map(|file| subject(file)));
    let history = suite.history();
    let pool = match &job.tests {
        TestSet::Some(all) => Vec::from_iter(all.iter().map(|it| it.target.file.clone()).dedup()),
        TestSet::All => code_in(&suite.root),
    };
    let run_among = |is_near: &dyn Fn(&&PathBuf) -> bool| {
        let near = Vec::from_iter(pool.iter().filter(is_near).take(MOST_SEARCHED).cloned());
        run_by(suite, &history, &near)
    };
    let mut near = run_among(&|file| names.contains(&subject(file)));
    if near.is_empty() {
        near = run_among(&|file| test_files::may_be_test_code(file));
        near.retain(|file| {
            let text = files::text_or_empty(file);
            names.iter().any(|name| has_name(&text, name))
        });
    }
    let ranked = (near.iter())
        .sorted_by_cached_key(|file| (!changed.contains(*file), history.time_of(file)));
    let first = BTreeSet::from_iter(ranked.take(MOST_NEAR_FILES));
    match &job.tests {
        TestSet::All => (first.into_iter().flat_map(|file| targets_in(file)))
            .filter(|target| is_part_of(job, target))
            .collect(),
        TestSet::Some(_) => (job.tests.targets().into_iter())
            .filter(|target| first.contains(&target.file))
            .collect(),
    }
}

/// `cart` of `cart.py` and of `test_cart.py`.
fn subject(file: &Path) -> String {
    test_files::subject(&file.file_stem().unwrap_or_default().to_string_lossy()).to_owned()
}
