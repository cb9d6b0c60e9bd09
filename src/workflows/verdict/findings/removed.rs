//! Tests of a baseline that no longer run. They are compared by name, since equal counts can hide a loss.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::base::{files, text};
use crate::model::issue::{Issue, IssueKind, Position, Severity};
use crate::plan::{Job, Mode};
use crate::runners::{Results, Status};
use crate::workflows::verdict::baseline::{Baseline, SavedRun};
use crate::workflows::verdict::{Report, TestTitle};

const MOST_NAMES: usize = 20;

pub fn removed_tests(baseline: &Baseline, report: &Report) -> Vec<Issue> {
    let mut repos: BTreeMap<&str, Vec<(&Job, &Results)>> = BTreeMap::new();
    for record in report.test_records() {
        let runs = repos.entry(&record.job.suite.repo).or_default();
        runs.push((&record.job, record.results()));
    }
    // Where results are missing, so are tests, and that says nothing about the project.
    let is_whole = |(_, results): &(&Job, &Results)| results.is_whole();
    let compare = |(repo, runs): (&&str, &Vec<(&Job, &Results)>)| {
        let saved: Vec<&SavedRun> = baseline
            .runs
            .iter()
            .filter(|run| run.repo == *repo && run.metrics.is_some())
            .collect();
        if saved.is_empty() {
            vec![Issue::new(
                IssueKind::ResultsUnavailable,
                repo,
                "The baseline has no results for this repo.",
            )]
        } else if saved.iter().all(|run| run.tests.is_some()) {
            by_name("the baseline", repo, &saved, runs)
        } else {
            by_count(repo, &saved, runs).into_iter().collect()
        }
    };
    repos
        .iter()
        .filter(|(_, runs)| runs.iter().all(is_whole))
        .flat_map(compare)
        .collect()
}

/// The tests that `run` executed `then`, and does not execute `now`. `since` names that earlier time.
pub fn removed_since(since: &str, run: &Job, then: &Results, now: &Results) -> Vec<Issue> {
    let mut then = then.clone();
    for invocation in &mut then.invocations {
        invocation.tests.retain(|test| !test.outside_tests);
    }
    // It is the same selection, so every test is expected again.
    let mode = Mode::Full;
    let run = Job {
        mode,
        ..run.clone()
    };
    by_name(
        since,
        &run.suite.repo,
        &[&SavedRun::of(&run, &then)],
        &[(&run, now)],
    )
}

fn by_name(since: &str, repo: &str, saved: &[&SavedRun], runs: &[(&Job, &Results)]) -> Vec<Issue> {
    let is_full = runs.iter().any(|(run, _)| run.mode == Mode::Full);
    let whole_files = runs.iter().flat_map(|(run, _)| {
        run.tests
            .asked()
            .iter()
            .filter(|selected| selected.target.test.is_none())
            .map(|selected| files::relative(&selected.target.file, &run.suite.root))
    });
    let whole_files: BTreeSet<PathBuf> = whole_files.collect();

    // How many more tests of each identity were executed now than then; names may repeat.
    let mut balance: BTreeMap<TestTitle, isize> = BTreeMap::new();
    let mut skipped: BTreeSet<TestTitle> = BTreeSet::new();
    for test in saved
        .iter()
        .flat_map(|run| run.tests.iter().flatten())
        .filter(|test| test.status != Status::Skip)
    {
        if is_full
            || test
                .file
                .as_ref()
                .is_some_and(|file| whole_files.contains(file))
        {
            *balance
                .entry(TestTitle::new(&test.file, &test.name))
                .or_default() -= 1;
        }
    }
    for (run, results) in runs {
        for test in results.tests() {
            let identity = TestTitle::of(test, &run.suite.root);
            if test.was_executed() {
                *balance.entry(identity).or_default() += 1;
            } else {
                skipped.insert(identity);
            }
        }
    }

    let each = |sign: isize| {
        balance.iter().flat_map(move |(identity, count)| {
            std::iter::repeat_n(identity, (count * sign).max(0).unsigned_abs())
        })
    };
    let (mut newly_skipped, mut lost): (Vec<&TestTitle>, Vec<&TestTitle>) =
        each(-1).partition(|identity| skipped.contains(identity));
    let mut new: Vec<&TestTitle> = each(1).collect();
    pair_off(&mut lost, &mut new, |test| test.name.clone());
    let renamed = pair_off(&mut lost, &mut new, |test| format!("{:?}", test.file));
    newly_skipped.dedup();

    let issue = |tests: &[&TestTitle], what: &str, severity| {
        let names = text::some_of(tests.iter().map(|test| &test.name), MOST_NAMES);
        let issue = Issue::new(
            IssueKind::TestsRemoved,
            repo,
            format!(
                "{} of {since} {what}: {names}.",
                text::count(tests.len(), "test")
            ),
        );
        let file = tests.first()?.file.as_ref();
        Some(
            issue
                .with(severity)
                .at(file.map(|file| Position::new(file, None))),
        )
    };
    let issues = [
        issue(&lost, "gone", Severity::Critical),
        issue(&newly_skipped, "now skipped", Severity::Critical),
        issue(
            &renamed,
            "renamed or replaced within its file",
            Severity::Warning,
        ),
    ];
    issues.into_iter().flatten().collect()
}

/// Takes out of both lists the pairs that have the same `key`, and returns their `lost` halves.
fn pair_off<'a>(
    lost: &mut Vec<&'a TestTitle>,
    new: &mut Vec<&'a TestTitle>,
    key: impl Fn(&TestTitle) -> String,
) -> Vec<&'a TestTitle> {
    let mut partners: BTreeMap<String, Vec<&TestTitle>> = BTreeMap::new();
    new.drain(..)
        .for_each(|identity| partners.entry(key(identity)).or_default().push(identity));
    let paired = lost
        .extract_if(.., |identity| {
            partners
                .get_mut(&key(identity))
                .and_then(Vec::pop)
                .is_some()
        })
        .collect();
    new.extend(partners.into_values().flatten());
    paired
}

/// A result that was taken from stdout has counts, but no names.
fn by_count(repo: &str, saved: &[&SavedRun], runs: &[(&Job, &Results)]) -> Option<Issue> {
    let then: usize = saved
        .iter()
        .flat_map(|run| &run.metrics)
        .map(|counts| counts.total.saturating_sub(counts.skipped))
        .sum();
    let now = runs
        .iter()
        .flat_map(|(_, results)| results.tests())
        .filter(|test| test.was_executed())
        .count();
    let description = format!(
        "{} executed, against {then} in the baseline. Only a baseline saved with --json has their names.",
        text::count(now, "test")
    );
    (now < then && runs.iter().any(|(run, _)| run.mode == Mode::Full))
        .then(|| Issue::new(IssueKind::TestsRemoved, repo, description))
}
