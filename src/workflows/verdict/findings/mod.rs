//! Signs that a green run is not real. One that cries wolf gets switched off, so each is narrow.

mod removed;
mod silent_return;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

pub use self::removed::{removed_since, removed_since_base, removed_since_baseline};
use itertools::Itertools;

use super::failure::test_type;
use super::left_out::NO_TEST_EXECUTED;
use super::{Block, Metrics};
use crate::base::{files, text};
use crate::execute::{Contradiction, Gate, RunRecord};
use crate::model::issue::IssueKind::*;
use crate::model::issue::{Issue, IssueKind, Position, Severity};
use crate::model::note::Note;
use crate::plan::{Job, TestType};
use crate::runners::{Invocation, ResultGap, Status, TestCase};

const MOST_NAMES: usize = 3;

/// No test that reaches another system is over sooner.
const INSTANT: Duration = Duration::from_millis(3);

const CHECKS: &[fn(&RunRecord) -> Vec<Issue>] = &[
    silent_return::find,
    instant_tests,
    unexplained_skips,
    unavailable,
    stale_reports,
];

impl Block {
    pub fn findings(&self) -> Vec<Issue> {
        let missing_env = self.missing_env.iter().map(|name| {
            let description = format!("{name} is unset or empty, so this run counts as not run.");
            Issue::new(MissingEnv, &self.repo, description)
        });
        let Some(record) = self
            .record
            .as_ref()
            .filter(|it| it.job.suite.kind.is_test())
        else {
            return missing_env.collect();
        };
        let first = [
            findings_of_counts(record),
            contradictions(record),
            replays(record),
        ];
        let others = CHECKS.iter().flat_map(|check| check(record));
        first
            .into_iter()
            .flatten()
            .chain(missing_env)
            .chain(others)
            .collect()
    }
}

/// The warning for a PASS whose results could not all be read. A runner that gives no results is no cause for one, as
/// long as the exit status can be trusted.
pub fn pass_warning(record: &RunRecord) -> Option<Note> {
    let (job, results) = (&record.job, record.results());
    if !job.suite.kind.is_test() || results.are_known() || record.gate() == Gate::Fail {
        return None;
    }
    let unread = results.gaps.iter().filter(|gap| !gap.is_silence());
    let hidden = job.command().hidden_status().into_iter().map(|piece| {
        format!("`{piece}` hides the exit status, so a failing test would not fail the command")
    });
    let doubts = unread
        .map(ResultGap::to_string)
        .chain(hidden)
        .join(", and ");
    let doubts = doubts.trim_end_matches('.');
    (!doubts.is_empty()).then(|| Note::warning(format!("{} passed, but {doubts}.", job.suite.repo)))
}

impl Job {
    fn issue(&self, kind: IssueKind, description: impl Into<String>) -> Issue {
        Issue::new(kind, &self.suite.repo, description)
    }

    /// `path` as issues show it.
    fn shown_path(&self, path: &Path) -> String {
        let path = files::relative(&self.command().dir.join(path), &self.suite.root);
        path.display().to_string()
    }
}

/// Of a divided job, only the counts of all its parts can show these.
pub fn findings_of_counts(record: &RunRecord) -> Vec<Issue> {
    let counts = Metrics::of(record.results()).unwrap_or_default();
    // After a failure, a runner may skip the rest.
    let is_mostly_skipped =
        counts.failing + counts.errors == 0 && counts.skipped * 2 > counts.total;
    if record.job.is_part {
        Vec::new()
    } else if record.is_empty_pass() {
        vec![record.job.issue(NoTests, NO_TEST_EXECUTED)]
    } else if is_mostly_skipped {
        let total = text::count(counts.total, "test");
        let description = format!("{} of {total} were skipped.", counts.skipped);
        let issue = record.job.issue(MostlySkipped, description);
        // The few files of a narrowed run say nothing about the suite, which may well pass.
        match record.job.tests.asked().is_empty() && !filters_by_name(&record.job) {
            true => vec![issue],
            false => vec![issue.with(Severity::Warning)],
        }
    } else {
        Vec::new()
    }
}

/// Several runners count the tests that such a filter passes over as skipped.
fn filters_by_name(job: &Job) -> bool {
    job.name_filter.is_some()
        || job
            .command()
            .runner_calls()
            .any(|call| call.arguments.has(call.name_filters()))
}

fn contradictions(record: &RunRecord) -> Vec<Issue> {
    let issue = |found: Contradiction| match found {
        Contradiction::Focused(place) => {
            let description = "A focused test, such as `.only`, kept other tests from running.";
            record.job.issue(Focused, description).at(place)
        }
        _ => record
            .job
            .issue(found.kind(), format!("The command exited 0, but {found}.")),
    };
    let all = record.contradictions();
    all.into_iter().map(issue).collect()
}

fn replays(record: &RunRecord) -> Vec<Issue> {
    let replayed = (record.results().invocations.iter()).filter(|invocation| invocation.cached);
    let issue = |invocation: &Invocation| {
        let runner = invocation.runner.map_or("The runner".to_owned(), |runner| {
            format!("`{}`", runner.profile().name())
        });
        let description = format!("{runner} replayed the results of an earlier run.");
        record.job.issue(Cached, description)
    };
    replayed.map(issue).collect()
}

fn instant_tests(record: &RunRecord) -> Vec<Issue> {
    let mut by_file: BTreeMap<&Path, Vec<&TestCase>> = BTreeMap::new();
    let mut is_unit: BTreeMap<&Path, bool> = BTreeMap::new();
    for (invocation, test) in record.results().tests_with_invocations() {
        if !invocation.cached
            && test.was_executed()
            && let Some(file) = test.file.as_deref()
            && !*is_unit
                .entry(file)
                .or_insert_with(|| test_type(&record.job, invocation, test) == TestType::Unit)
        {
            by_file.entry(file).or_default().push(test);
        }
    }
    let is_instant = |test: &&TestCase| {
        test.status == Status::Pass && test.duration.is_some_and(|duration| duration < INSTANT)
    };
    by_file.retain(|_, tests| tests.iter().all(is_instant));
    let files: Vec<String> = by_file
        .keys()
        .map(|file| record.job.shown_path(file))
        .collect();
    let description = format!(
        "Every integration or end-to-end test passed in about 0 ms in {}.",
        text::some_of(&files, MOST_NAMES)
    );
    let place = files.first().map(|first| Position::new(first, None));
    Vec::from_iter(place.map(|place| record.job.issue(InstantTests, description).at(Some(place))))
}

fn unexplained_skips(record: &RunRecord) -> Vec<Issue> {
    let is_unexplained =
        |test: &&TestCase| test.status == Status::Skip && test.message.trim().is_empty();
    let skips = Vec::from_iter(record.results().tests().filter(is_unexplained));
    let Some(first) = skips.first() else {
        return Vec::new();
    };
    let count = text::count(skips.len(), "test");
    let names = text::some_of(skips.iter().map(|test| &test.name), MOST_NAMES);
    let (job, line) = (&record.job, first.line.map(|line| line as usize));
    let place = (first.file.as_ref()).map(|file| Position::new(job.shown_path(file), line));
    let description = format!("{count} skipped with no reason: {names}.");
    vec![job.issue(UnexplainedSkip, description).at(place)]
}

fn stale_reports(record: &RunRecord) -> Vec<Issue> {
    let issue = |why| Issue {
        suggestion: "Have the suite remove its old reports before it runs.".to_owned(),
        ..record
            .job
            .issue(ResultsUnavailable, format!("Left out: {why}."))
            .with(Severity::Info)
    };
    record.results().stale.iter().map(issue).collect()
}

fn unavailable(record: &RunRecord) -> Vec<Issue> {
    let (job, results) = (&record.job, record.results());
    if results.are_known() {
        return Vec::new();
    }
    let why = match &results.gaps[..] {
        _ if job.suite.without_hooks => "regress.toml has `results = false`".to_owned(),
        [] => "no known runner reported any".to_owned(),
        gaps => gaps.iter().join("; "),
    };
    let description = format!("Results could not be read: {}.", why.trim_end_matches('.'));
    let issue = record.job.issue(ResultsUnavailable, description);
    vec![match job.command().hidden_status() {
        Some(piece) if record.exited_zero() => Issue {
            description: format!("{} And `{piece}` hides the exit status.", issue.description),
            ..issue.with(Severity::Critical)
        },
        // After a failed test, a later runner of a chain is silent because it never started.
        _ if record.gate() == Gate::Fail && results.has_failure() => issue.with(Severity::Info),
        _ => issue,
    }]
}
