//! The fields of the JSON result that come from the analysis.

use std::path::Path;

use serde::Serialize;

use super::Detail;
use crate::base::files;
use crate::model::issue::{Issue, IssueCounts};
use crate::plan::{SuiteId, TestType};
use crate::runners::{Status, TestCase};
use crate::source::Revision;
use crate::workflows::verdict::{
    Analysis, BlockGroup, Explanation, Failure, Health, Metrics, RelationKind, Risk, RunAnalysis,
    Symptom, Verdict,
};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CallFields<'a> {
    /// Null when nothing ran. It never overrides `outcome`.
    status: Option<Health>,
    issue_counts: IssueCounts,
    /// One for each cluster of failures, then the findings.
    issues: Vec<Issue>,
    regressions: Regressions<'a>,
    /// Every repo that the runs can depend on.
    repos: &'a [Revision],
}

/// The failures whose verdict is `regression`, the highest risk first.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Regressions<'a> {
    count: usize,
    details: Vec<Regression<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Regression<'a> {
    repo: &'a str,
    #[serde(flatten)]
    failure: FailureRecord<'a>,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunFields<'a> {
    /// Null where no results could be read.
    metrics: Option<Metrics>,
    /// The counts leave out tests that did not finish or could not be read.
    partial: bool,
    /// The highest risk first.
    failures: Vec<FailureRecord<'a>>,
    /// Whether `--fail-on regression` would excuse it. Null unless it failed and verdicts were asked for.
    fully_explained: Option<bool>,
    /// Why it is not fully explained.
    unexplained_reason: Option<&'a str>,
    /// Only in the file of `--json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<Vec<TestRecord<'a>>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct TestRecord<'a> {
    name: &'a str,
    /// Relative to the repo's root.
    file: Option<String>,
    /// The runner's project or variant.
    #[serde(skip_serializing_if = "Option::is_none")]
    variant: Option<&'a str>,
    status: Status,
    duration_ms: Option<u64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct FailureRecord<'a> {
    test_name: &'a str,
    /// Relative to the repo's root.
    file: Option<String>,
    /// Where the test is declared.
    line: Option<u32>,
    /// The runner's project or variant, where one run has a test several times.
    variant: Option<&'a str>,
    /// The messages of all its failures, cut if they are long.
    error: &'a str,
    /// Each of its failures, whole. Only in the file of `--json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    errors: Option<&'a [Symptom]>,
    /// The command that ran it, before any narrowing. Only in the file of `--json`.
    #[serde(skip_serializing_if = "Option::is_none")]
    suite: Option<&'a SuiteId>,
    /// The first stack frame in the project's own code, as `file:line`.
    frame: Option<String>,
    r#type: TestType,
    /// Failures with the same number have the same cause.
    cluster: usize,
    /// Runs just this test, from the run's `cwd`.
    rerun: &'a str,
    artifacts: Vec<String>,
    /// Null unless an option asked for verdicts.
    verdict: Option<Verdict>,
    verdict_evidence: Option<&'a str>,
    /// Whether the change is shown not to be its cause. A `flaky` failure can be either.
    excused: bool,
    relation: RelationKind,
    relation_evidence: &'a str,
    /// `relation` as true, false, or null when it is uncertain.
    related_to_implementation: Option<bool>,
    regression_risk: Risk,
}

impl<'a> Regressions<'a> {
    fn new(analysis: &'a Analysis) -> Self {
        let of_run = |run: &'a RunAnalysis| {
            (run.failures.iter())
                .filter(|failure| failure.verdict() == Some(Verdict::Regression))
                .map(|failure| Regression {
                    repo: &run.repo,
                    failure: FailureRecord::new(failure, Detail::Failures),
                })
        };
        let mut details: Vec<_> = analysis.runs.iter().flat_map(of_run).collect();
        details.sort_by_key(|detail| detail.failure.regression_risk);
        Self {
            count: details.len(),
            details,
        }
    }
}

impl<'a> CallFields<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let issues = analysis.issues();
        Self {
            status: analysis.health(),
            issue_counts: IssueCounts::of(&issues),
            issues,
            regressions: Regressions::new(analysis),
            repos: &analysis.repos,
        }
    }
}

impl<'a> RunFields<'a> {
    /// `analyses` has one for each block of `group`.
    pub fn new(group: BlockGroup<'a>, analyses: &'a [RunAnalysis], detail: Detail) -> Self {
        let tests = || {
            let tests = group.records().flat_map(|record| record.results().tests());
            (tests.map(|test| TestRecord::new(test, group.first.root()))).collect()
        };
        let metrics = Metrics::sum(analyses.iter().filter_map(|run| run.metrics));
        let is_partial = |run: &RunAnalysis| run.partial || run.metrics.is_none();
        let failures = analyses.iter().flat_map(|run| &run.failures);
        let mut failures: Vec<_> = failures.map(|it| FailureRecord::new(it, detail)).collect();
        failures.sort_by_key(|failure| failure.regression_risk);
        // It is as well explained as the worst of its suites.
        let explanations = analyses.iter().filter_map(|run| run.explanation.as_ref());
        let explanation = explanations.min_by_key(|found| **found == Explanation::Full);
        Self {
            metrics,
            partial: metrics.is_some() && analyses.iter().any(is_partial),
            failures,
            fully_explained: explanation.map(|found| *found == Explanation::Full),
            unexplained_reason: match explanation {
                Some(Explanation::Lacking(reason)) => Some(reason),
                Some(Explanation::Full) | None => None,
            },
            tests: (detail == Detail::EveryTest).then(tests),
        }
    }
}

impl<'a> TestRecord<'a> {
    fn new(test: &'a TestCase, root: &Path) -> Self {
        Self {
            name: &test.name,
            file: test
                .file
                .as_deref()
                .map(|file| files::relative(file, root).display().to_string()),
            variant: test.variant.as_deref(),
            status: test.status,
            duration_ms: test
                .duration
                .and_then(|duration| duration.as_millis().try_into().ok()),
        }
    }
}

impl<'a> FailureRecord<'a> {
    fn new(failure: &'a Failure, detail: Detail) -> Self {
        let (id, is_whole) = (failure.id.as_ref(), detail == Detail::EveryTest);
        Self {
            test_name: &failure.name,
            file: failure.file.as_ref().map(|file| file.display().to_string()),
            line: failure.line,
            variant: id.and_then(|id| id.variant.as_deref()),
            error: &failure.message,
            errors: is_whole.then_some(&failure.symptoms),
            suite: id.map(|id| &id.suite).filter(|_| is_whole),
            excused: failure.is_excused(),
            frame: failure.frames.first().map(ToString::to_string),
            r#type: failure.test_type,
            cluster: failure.cluster,
            rerun: &failure.rerun,
            verdict: failure.verdict(),
            verdict_evidence: failure
                .judgement
                .as_ref()
                .map(|judgement| &*judgement.evidence),
            relation: failure.relation.kind,
            relation_evidence: &failure.relation.evidence,
            related_to_implementation: match failure.relation.kind {
                RelationKind::Related => Some(true),
                RelationKind::Unrelated => Some(false),
                RelationKind::Uncertain => None,
            },
            regression_risk: failure.risk(),
            artifacts: failure
                .artifacts
                .iter()
                .map(|path| path.display().to_string())
                .collect(),
        }
    }
}
