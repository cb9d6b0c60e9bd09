//! Signs that a green run is not real. One that cries wolf gets switched off, so each is narrow.

mod removed;
mod silent_return;
mod skipped_checks;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

pub use self::removed::{removed_since, removed_tests};
use super::analysis::RunAnalysis;
use super::failure::test_type;
use super::left_out::NO_TEST_EXECUTED;
use crate::base::{files, text};
use crate::execute::{Contradiction, Gate, RunRecord};
use crate::model::issue::IssueKind::*;
use crate::model::issue::{Issue, IssueKind, Position, Severity};
use crate::plan::{Job, TestType};
use crate::runners::{Invocation, Results, Status, TestCase};

const MOST_NAMES: usize = 3;

/// No test that reaches another system is over sooner.
const INSTANT: Duration = Duration::from_millis(3);

struct Evidence<'a> {
    run: &'a Job,
    record: &'a RunRecord,
    results: &'a Results,
    analysis: &'a RunAnalysis,
}

const CHECKS: &[fn(&Evidence) -> Vec<Issue>] = &[
    counts,
    contradictions,
    replays,
    missing_env,
    silent_return::find,
    instant_tests,
    unexplained_skips,
    unavailable,
    stale_reports,
];

pub fn of(record: &RunRecord, analysis: &RunAnalysis) -> Vec<Issue> {
    let evidence = Evidence::new(record, analysis);
    if !record.job.suite.kind.is_test() {
        return missing_env(&evidence);
    }
    CHECKS.iter().flat_map(|check| check(&evidence)).collect()
}

/// What only the counts of all parts of a divided run can show.
pub fn of_joined(record: &RunRecord, analysis: &RunAnalysis) -> Vec<Issue> {
    counts(&Evidence::new(record, analysis))
}

impl<'a> Evidence<'a> {
    fn new(record: &'a RunRecord, analysis: &'a RunAnalysis) -> Self {
        Self {
            run: &record.job,
            record,
            results: record.results(),
            analysis,
        }
    }

    fn issue(&self, kind: IssueKind, description: impl Into<String>) -> Issue {
        Issue::new(kind, &self.run.suite.repo, description)
    }

    /// `path` as issues show it.
    fn shown(&self, path: &Path) -> String {
        files::relative(&self.run.command().dir.join(path), &self.run.suite.root)
            .display()
            .to_string()
    }

    fn location(&self, test: &TestCase) -> Option<Position> {
        let file = self.shown(test.file.as_ref()?);
        Some(Position::new(file, test.line.map(|line| line as usize)))
    }
}

fn counts(evidence: &Evidence) -> Vec<Issue> {
    let counts = evidence.analysis.metrics.unwrap_or_default();
    // After a failure, a runner may skip the rest.
    let is_mostly_skipped =
        counts.failing + counts.errors == 0 && counts.skipped * 2 > counts.total;
    if evidence.run.is_part {
        Vec::new()
    } else if evidence.record.is_empty_pass() {
        vec![evidence.issue(NoTests, NO_TEST_EXECUTED)]
    } else if is_mostly_skipped {
        let total = text::count(counts.total, "test");
        let description = format!("{} of {total} were skipped.", counts.skipped);
        let issue = evidence.issue(MostlySkipped, description);
        // The few files of a narrowed run say nothing about the suite, which may well pass.
        match evidence.run.tests.asked().is_empty() && !filters_by_name(evidence.run) {
            true => vec![issue],
            false => vec![issue.with(Severity::Warning)],
        }
    } else {
        Vec::new()
    }
}

/// Several runners count the tests that such a filter passes over as skipped.
fn filters_by_name(job: &Job) -> bool {
    job.command().tree().is_some_and(|tree| {
        (tree.runner_calls()).any(|suite| suite.arguments.has(suite.name_filters()))
    })
}

fn contradictions(evidence: &Evidence) -> Vec<Issue> {
    let issue = |found: Contradiction| match found {
        Contradiction::Focused(place) => {
            let description = "A focused test, such as `.only`, kept other tests from running.";
            evidence.issue(Focused, description).at(place)
        }
        _ => evidence.issue(found.kind(), format!("The command exited 0, but {found}.")),
    };
    let all = evidence.record.contradictions();
    all.into_iter().map(issue).collect()
}

fn replays(evidence: &Evidence) -> Vec<Issue> {
    let replayed = (evidence.results.invocations.iter()).filter(|invocation| invocation.cached);
    let issue = |invocation: &Invocation| {
        let runner = invocation.runner.map_or("The runner".to_owned(), |runner| {
            format!("`{}`", runner.profile().name())
        });
        let description = format!("{runner} replayed the results of an earlier run.");
        evidence.issue(Cached, description)
    };
    replayed.map(issue).collect()
}

fn missing_env(evidence: &Evidence) -> Vec<Issue> {
    let issue = |name| {
        evidence.issue(
            MissingEnv,
            format!("{name} is unset or empty, so this run counts as not run."),
        )
    };
    evidence.analysis.missing_env.iter().map(issue).collect()
}

fn instant_tests(evidence: &Evidence) -> Vec<Issue> {
    let mut by_file: BTreeMap<&Path, Vec<&TestCase>> = BTreeMap::new();
    let mut is_unit: BTreeMap<&Path, bool> = BTreeMap::new();
    for invocation in evidence
        .results
        .invocations
        .iter()
        .filter(|invocation| !invocation.cached)
    {
        for test in invocation.tests.iter().filter(|test| test.was_executed()) {
            if let Some(file) = test.file.as_deref()
                && !*is_unit
                    .entry(file)
                    .or_insert_with(|| test_type(evidence.run, invocation, test) == TestType::Unit)
            {
                by_file.entry(file).or_default().push(test);
            }
        }
    }
    let is_instant = |test: &&TestCase| {
        test.status == Status::Pass && test.duration.is_some_and(|duration| duration < INSTANT)
    };
    by_file.retain(|_, tests| tests.iter().all(is_instant));
    let files: Vec<String> = by_file.keys().map(|file| evidence.shown(file)).collect();
    let description = format!(
        "Every integration or end-to-end test passed in about 0 ms in {}.",
        text::some_of(&files, MOST_NAMES)
    );
    files
        .first()
        .map(|first| {
            evidence
                .issue(InstantTests, description)
                .at(Some(Position::new(first, None)))
        })
        .into_iter()
        .collect()
}

fn unexplained_skips(evidence: &Evidence) -> Vec<Issue> {
    let skips: Vec<&TestCase> = evidence
        .results
        .tests()
        .filter(|test| test.status == Status::Skip && test.message.trim().is_empty())
        .collect();
    let names = text::some_of(skips.iter().map(|test| &test.name), MOST_NAMES);
    let description = format!(
        "{} skipped with no reason: {names}.",
        text::count(skips.len(), "test")
    );
    skips
        .first()
        .map(|first| {
            evidence
                .issue(UnexplainedSkip, description)
                .at(evidence.location(first))
        })
        .into_iter()
        .collect()
}

fn stale_reports(evidence: &Evidence) -> Vec<Issue> {
    let issue = |why| Issue {
        suggestion: "Have the suite remove its old reports before it runs.".to_owned(),
        ..evidence
            .issue(ResultsUnavailable, format!("Left out: {why}."))
            .with(Severity::Info)
    };
    evidence.results.stale.iter().map(issue).collect()
}

fn unavailable(evidence: &Evidence) -> Vec<Issue> {
    let Evidence {
        run: job, results, ..
    } = evidence;
    if results.are_known() {
        return Vec::new();
    }
    let why = match &results.gaps[..] {
        _ if job.suite.without_hooks => "regress.toml has `results = false`".to_owned(),
        [] => "no known runner reported any".to_owned(),
        gaps => Vec::from_iter(gaps.iter().map(ToString::to_string)).join("; "),
    };
    let description = format!("Results could not be read: {}.", why.trim_end_matches('.'));
    let issue = evidence.issue(ResultsUnavailable, description);
    vec![match job.command().hidden_status() {
        Some(piece) if evidence.record.exited_zero() => Issue {
            description: format!("{} And `{piece}` hides the exit status.", issue.description),
            ..issue.with(Severity::Critical)
        },
        // After a failed test, a later runner of a chain is silent because it never started.
        _ if evidence.record.gate() == Gate::Fail && results.has_failure() => {
            issue.with(Severity::Info)
        }
        _ => issue,
    }]
}
