//! The fields that an analysis adds to the JSON result.

use std::path::Path;

use serde::Serialize;

use super::Detail;
use crate::analyze::{
    Analysis, Block, Failure, Health, Issue, Metrics, RunAnalysis, Severity, Verdict,
};
use crate::files;
use crate::plan::TestType;
use crate::runner::{Status, TestCase};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CallFields {
    /// Null when nothing ran. It never overrides `outcome`.
    status: Option<Health>,
    issue_counts: IssueCounts,
    /// One for each cluster of failures, then the findings.
    issues: Vec<Issue>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct IssueCounts {
    critical: usize,
    warning: usize,
    info: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunFields<'a> {
    /// Null where no results could be read.
    metrics: Option<Metrics>,
    /// The counts leave out tests that did not finish or could not be read.
    partial: bool,
    failures: Vec<FailureRecord<'a>>,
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
    error: &'a str,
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
}

impl CallFields {
    pub fn new(analysis: &Analysis) -> Self {
        let issues = analysis.issues();
        let count = |severity| {
            issues
                .iter()
                .filter(|issue| issue.severity == severity)
                .count()
        };
        let issue_counts = IssueCounts {
            critical: count(Severity::Critical),
            warning: count(Severity::Warning),
            info: count(Severity::Info),
        };
        Self {
            status: analysis.health(),
            issue_counts,
            issues,
        }
    }
}

impl<'a> RunFields<'a> {
    pub fn new(block: &'a Block, analysis: &'a RunAnalysis, detail: Detail) -> Self {
        let tests = || {
            block
                .results()
                .tests()
                .map(|test| TestRecord::new(test, block.root()))
                .collect()
        };
        Self {
            metrics: analysis.metrics,
            partial: analysis.partial,
            failures: analysis.failures.iter().map(FailureRecord::new).collect(),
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
            status: test.status,
            duration_ms: test
                .duration
                .and_then(|duration| duration.as_millis().try_into().ok()),
        }
    }
}

impl<'a> FailureRecord<'a> {
    fn new(failure: &'a Failure) -> Self {
        Self {
            test_name: &failure.name,
            file: failure.file.as_ref().map(|file| file.display().to_string()),
            line: failure.line,
            error: &failure.message,
            frame: failure.frames.first().map(ToString::to_string),
            r#type: failure.test_type,
            cluster: failure.cluster,
            rerun: &failure.rerun,
            verdict: failure.verdict(),
            verdict_evidence: failure
                .judgement
                .as_ref()
                .map(|judgement| &*judgement.evidence),
            artifacts: failure
                .artifacts
                .iter()
                .map(|path| path.display().to_string())
                .collect(),
        }
    }
}
