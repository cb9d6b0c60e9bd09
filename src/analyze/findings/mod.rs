//! Signs that a green run is not real. One that cries wolf gets switched off, so each is narrow.

mod removed;
mod silent_return;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

pub use self::removed::{removed_since, removed_tests};
use super::Block;
use super::analysis::RunAnalysis;
use super::empty_pass::summary_says_none;
use super::failure::test_type;
use crate::exec::{End, Execution};
use crate::issue::IssueKind::*;
use crate::issue::{Issue, IssueKind, Position, Severity};
use crate::plan::{Run, TestType};
use crate::runner::{Results, Status, TestCase};
use crate::{files, text};

const MOST_NAMES: usize = 3;

/// No test that reaches another system is over sooner.
const INSTANT: Duration = Duration::from_millis(3);

struct Evidence<'a> {
    run: &'a Run,
    execution: &'a Execution,
    results: &'a Results,
    analysis: &'a RunAnalysis,
}

const CHECKS: &[fn(&Evidence) -> Vec<Issue>] = &[
    counts,
    failures_with_exit_zero,
    invocations,
    missing_env,
    silent_return::find,
    suites_left_out,
    instant_tests,
    unexplained_skips,
    unavailable,
    stale_reports,
];

pub fn of(
    run: &Run,
    execution: &Execution,
    results: &Results,
    analysis: &RunAnalysis,
) -> Vec<Issue> {
    let evidence = Evidence {
        run,
        execution,
        results,
        analysis,
    };
    if !run.kind.is_test() {
        return missing_env(&evidence);
    }
    CHECKS.iter().flat_map(|check| check(&evidence)).collect()
}

/// What only the counts of all parts of a divided run can show.
pub fn of_joined(block: &Block, analysis: &RunAnalysis) -> Vec<Issue> {
    let Some((run, execution)) = block.ran() else {
        return Vec::new();
    };
    counts(&Evidence {
        run,
        execution,
        results: block.results(),
        analysis,
    })
}

impl Evidence<'_> {
    fn passed(&self) -> bool {
        self.execution.end == End::Exited(0)
    }

    fn issue(&self, kind: IssueKind, description: impl Into<String>) -> Issue {
        Issue::new(kind, &self.run.repo, description)
    }

    /// `path` as issues show it.
    fn shown(&self, path: &Path) -> String {
        files::relative(&self.run.cwd.join(path), &self.run.root)
            .display()
            .to_string()
    }

    fn location(&self, test: &TestCase) -> Option<Position> {
        let file = self.shown(test.file.as_ref()?);
        Some(Position::new(file, test.line.map(|line| line as usize)))
    }
}

fn counts(evidence: &Evidence) -> Vec<Issue> {
    let Evidence {
        results, analysis, ..
    } = evidence;
    let counts = analysis.metrics.unwrap_or_default();
    let none_ran = counts.executed() == 0
        && if results.are_known() {
            !results.is_partial()
        } else {
            summary_says_none(evidence.execution)
        };
    let failed = counts.failing + counts.errors;
    let checks = [
        (
            evidence.passed() && none_ran,
            NoTests,
            "The command exited 0, but no test was executed.".to_owned(),
        ),
        // After a failure, a runner may skip the rest.
        (
            failed == 0 && counts.skipped * 2 > counts.total,
            MostlySkipped,
            format!(
                "{} of {} were skipped.",
                counts.skipped,
                text::count(counts.total, "test")
            ),
        ),
    ];
    checks
        .into_iter()
        .filter(|(holds, ..)| *holds && evidence.run.narrowed.part.is_none())
        .map(|(_, kind, description)| evidence.issue(kind, description))
        .collect()
}

fn failures_with_exit_zero(evidence: &Evidence) -> Vec<Issue> {
    let counts = evidence.analysis.metrics.unwrap_or_default();
    let failed = counts.failing + counts.errors;
    let issue = || {
        let failed = text::count(failed, "test");
        let description = format!("{failed} failed, yet the command exited 0.");
        evidence.issue(FailuresWithExitZero, description)
    };
    Vec::from_iter((evidence.passed() && failed > 0).then(issue))
}

fn invocations(evidence: &Evidence) -> Vec<Issue> {
    let mut issues = Vec::new();
    for invocation in &evidence.results.invocations {
        let runner = invocation.runner.map_or("The runner".to_owned(), |runner| {
            format!("`{}`", runner.profile().name())
        });
        if evidence.passed() && !invocation.finished {
            issues.push(evidence.issue(
                Aborted,
                format!("{runner} never finished its report, yet the command exited 0."),
            ));
        }
        if let Some(place) = &invocation.focused {
            let issue = evidence.issue(
                Focused,
                "A focused test, such as `.only`, kept other tests from running.",
            );
            issues.push(
                issue.at(Some(evidence.shown(Path::new(place)).into()).filter(|_| !place.is_empty())),
            );
        }
        if invocation.cached {
            issues.push(evidence.issue(
                Cached,
                format!("{runner} replayed the results of an earlier run."),
            ));
        }
    }
    issues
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

fn suites_left_out(evidence: &Evidence) -> Vec<Issue> {
    let issue = |suite: &crate::discover::LeftOut| {
        let issue = evidence.issue(
            SuiteLeftOut,
            format!("The discovered command does not reach {suite}."),
        );
        // Projects keep such a suite apart on purpose.
        issue.with(if suite.is_special {
            Severity::Warning
        } else {
            Severity::Critical
        })
    };
    evidence.run.provenance.left_out.iter().map(issue).collect()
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
    let results = evidence.results;
    // After a failed test, a later runner of a chain is silent because it never started.
    let is_explained = !evidence.passed() && !evidence.analysis.failures.is_empty();
    let why = match &results.gaps[..] {
        [] => "no known runner reported any".to_owned(),
        gaps => Vec::from_iter(gaps.iter().map(ToString::to_string)).join("; "),
    };
    let issue = evidence.issue(
        ResultsUnavailable,
        format!("Results could not be read: {}.", why.trim_end_matches('.')),
    );
    (!results.are_known())
        .then(|| {
            issue.with(if is_explained {
                Severity::Info
            } else {
                Severity::Warning
            })
        })
        .into_iter()
        .collect()
}
