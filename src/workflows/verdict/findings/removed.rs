//! Tests that ran at an earlier time, and no longer do. They are compared by name, since equal counts can hide a loss.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::base::{files, text};
use crate::execute::RunRecord;
use crate::model::issue::{Issue, IssueKind, Position, Severity};
use crate::plan::Mode;
use crate::runners::Status;
use crate::workflows::verdict::{Baseline, Metrics, Report, RunEntry, TestTitle};

const MOST_NAMES: usize = 20;

pub fn removed_since_baseline(baseline: &Baseline, report: &Report) -> Vec<Issue> {
    let compare = |(repo, now): (&str, Vec<&RunRecord>)| {
        let has_results = |run: &&RunEntry| run.repo == repo && run.metrics.is_some();
        let then = Vec::from_iter(baseline.runs.iter().filter(has_results));
        if then.is_empty() {
            let description = "The baseline has no results for this repo.";
            vec![Issue::new(IssueKind::ResultsUnavailable, repo, description)]
        } else if then.iter().all(|run| run.tests.is_some()) {
            let tests = then.iter().flat_map(|run| run.tests.iter().flatten());
            let executed = tests.filter(|test| test.status != Status::Skip);
            let expected = asked_again(executed.map(|test| test.title()), &now);
            by_name("the baseline", repo, expected, &now)
        } else {
            Vec::from_iter(by_count(repo, &then, &now))
        }
    };
    comparable(report).flat_map(compare).collect()
}

/// `base` has the runs of the same suites at the base commit.
pub fn removed_since_base(base: &[RunRecord], report: &Report) -> Vec<Issue> {
    let compare = |(repo, now): (&str, Vec<&RunRecord>)| {
        let then = base.iter().filter(|record| record.job.suite.repo == repo);
        let expected = asked_again(then.flat_map(executed), &now);
        by_name("the baseline", repo, expected, &now)
    };
    comparable(report).flat_map(compare).collect()
}

/// Of two runs of one job. `since` names the time of the first. The `waived` files may lose tests.
pub fn removed_since(
    since: &str,
    then: &RunRecord,
    now: &RunRecord,
    waived: &[&Path],
) -> Vec<Issue> {
    let is_waived = |test: &TestTitle| test.file.iter().any(|file| waived.contains(&&**file));
    let kept = BTreeSet::from_iter(executed(now).filter(is_waived));
    let expected = executed(then).filter(|test| !is_waived(test) || kept.contains(test));
    by_name(since, &then.job.suite.repo, expected, &[now])
}

/// The runs of each repo whose results are whole. Missing results say nothing about the project.
fn comparable(report: &Report) -> impl Iterator<Item = (&str, Vec<&RunRecord>)> {
    let repos = report
        .test_records()
        .into_group_map_by(|record| &*record.job.suite.repo);
    BTreeMap::from_iter(repos)
        .into_iter()
        .filter(|(_, runs)| runs.iter().all(|run| run.results().is_whole()))
}

fn executed(record: &RunRecord) -> impl Iterator<Item = TestTitle> {
    let tests = record.results().tests().filter(|test| test.was_executed());
    tests.map(|test| TestTitle::of(test, &record.job.suite.root))
}

fn has_full_run(runs: &[&RunRecord]) -> bool {
    runs.iter().any(|run| run.job.mode == Mode::Full)
}

/// Those of `tests` that the runs of `now` were to execute.
fn asked_again(tests: impl Iterator<Item = TestTitle>, now: &[&RunRecord]) -> Vec<TestTitle> {
    let whole_files = now.iter().flat_map(|RunRecord { job, .. }| {
        let whole = job
            .tests
            .asked()
            .iter()
            .filter(|it| it.target.test.is_none() && job.name_filter.is_none());
        whole.map(|it| files::relative(&it.target.file, &job.suite.root))
    });
    let (whole_files, is_full) = (
        BTreeSet::<PathBuf>::from_iter(whole_files),
        has_full_run(now),
    );
    let is_asked = |test: &TestTitle| test.file.iter().any(|file| whole_files.contains(file));
    tests.filter(|test| is_full || is_asked(test)).collect()
}

fn by_name(
    since: &str,
    repo: &str,
    expected: impl IntoIterator<Item = TestTitle>,
    now: &[&RunRecord],
) -> Vec<Issue> {
    // How many more tests of each title were executed now than then; names may repeat.
    let mut balance: BTreeMap<TestTitle, isize> = BTreeMap::new();
    let mut skipped: BTreeSet<TestTitle> = BTreeSet::new();
    for title in expected {
        *balance.entry(title).or_default() -= 1;
    }
    for record in now {
        for test in record.results().tests() {
            let title = TestTitle::of(test, &record.job.suite.root);
            if test.was_executed() {
                *balance.entry(title).or_default() += 1;
            } else {
                skipped.insert(title);
            }
        }
    }

    let each = |sign: isize| {
        balance.iter().flat_map(move |(title, count)| {
            std::iter::repeat_n(title, (count * sign).max(0).unsigned_abs())
        })
    };
    let (mut newly_skipped, mut lost): (Vec<&TestTitle>, Vec<&TestTitle>) =
        each(-1).partition(|title| skipped.contains(title));
    let mut new: Vec<&TestTitle> = each(1).collect();
    pair_off(&mut lost, &mut new, |test| &test.name);
    let renamed = pair_off(&mut lost, &mut new, |test| &test.file);
    newly_skipped.dedup();

    let issue = |tests: &[&TestTitle], what: &str, severity| {
        let place = (tests.first()?.file.as_ref()).map(|file| Position::new(file, None));
        let names = text::some_of(tests.iter().map(|test| &test.name), MOST_NAMES);
        let count = text::count(tests.len(), "test");
        let description = format!("{count} of {since} {what}: {names}.");
        let issue = Issue::new(IssueKind::TestsRemoved, repo, description);
        Some(issue.with(severity).at(place))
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
fn pair_off<'a, Key: Ord + 'a>(
    lost: &mut Vec<&'a TestTitle>,
    new: &mut Vec<&'a TestTitle>,
    key: fn(&TestTitle) -> &Key,
) -> Vec<&'a TestTitle> {
    let mut partners: BTreeMap<&Key, Vec<&TestTitle>> = BTreeMap::new();
    for title in new.drain(..) {
        partners.entry(key(title)).or_default().push(title);
    }
    let mut take_partner = |title| partners.get_mut(key(title)).and_then(Vec::pop);
    let paired = Vec::from_iter(lost.extract_if(.., |title| take_partner(*title).is_some()));
    new.extend(partners.into_values().flatten());
    paired
}

/// A result that was taken from stdout has counts, but no names.
fn by_count(repo: &str, then: &[&RunEntry], runs: &[&RunRecord]) -> Option<Issue> {
    let then: usize = (then
        .iter()
        .flat_map(|run| &run.metrics)
        .map(Metrics::executed))
    .sum();
    let now = runs.iter().flat_map(|run| executed(run)).count();
    let description = format!(
        "{} executed, against {then} in the baseline. Only a baseline saved with --json has their names.",
        text::count(now, "test")
    );
    (now < then && has_full_run(runs))
        .then(|| Issue::new(IssueKind::TestsRemoved, repo, description))
}
