//! The JSON that `jest --json` writes, and Vitest and others after it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use serde::Deserialize;

use super::source::{self, Flaw};
use super::{FailureText, Invocation, Status, Tally, TestCase, events, message};
use crate::base::files;

/// How Jest heads an error of a whole file.
const FILE_ERROR: &str = "● Test suite failed to run";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestReport {
    test_results: Vec<File>,
    num_total_tests: Option<u64>,
    num_failed_tests: Option<u64>,
    num_runtime_error_test_suites: Option<u64>,
    was_interrupted: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    #[serde(alias = "testFilePath")]
    name: Option<String>,
    status: Option<Outcome>,
    #[serde(alias = "failureMessage")]
    message: Option<String>,
    #[serde(alias = "testResults")]
    assertion_results: Vec<AssertionResult>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AssertionResult {
    full_name: Option<String>,
    title: Option<String>,
    ancestor_titles: Option<Vec<String>>,
    status: Outcome,
    #[serde(default, deserialize_with = "events::milliseconds")]
    duration: Option<Duration>,
    failure_messages: Option<Vec<String>>,
    location: Option<SourceLine>,
}

#[derive(Deserialize)]
struct SourceLine {
    line: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Passed,
    Failed,
    /// Pending, todo, skipped or disabled.
    #[serde(other)]
    NotRun,
}

pub fn parse(source: impl Read, dir: &Path) -> Result<Invocation, Flaw> {
    let report: JestReport = source::json(source)?;
    let tests: Vec<TestCase> = report
        .test_results
        .into_iter()
        .flat_map(|file| file.into_tests(dir))
        .collect();
    if tests.is_empty() && report.num_total_tests > Some(0) {
        return Err(Flaw::Unlisted);
    }
    let failed = (report.num_failed_tests.unwrap_or(0))
        .saturating_add(report.num_runtime_error_test_suites.unwrap_or(0));
    Ok(Invocation {
        tally: report.num_total_tests.map(|due| Tally::new(due, failed)),
        tests,
        finished: report.was_interrupted != Some(true),
        ..Invocation::default()
    })
}

impl File {
    fn into_tests(self, dir: &Path) -> Vec<TestCase> {
        let file = self
            .name
            .map(|name| files::normalize(&dir.join(message::shared(&name))));
        let test = |assertion: AssertionResult| assertion.into_test(file.clone());
        let mut tests = self.assertion_results.into_iter().map(test).collect_vec();
        let trace = message::plain(&self.message.unwrap_or_default());
        let has_failed = self
            .status
            .map_or(!trace.is_empty(), |status| status == Outcome::Failed);
        // Jest repeats the failed tests there, each under a `●`. Vitest gives only the file's own error.
        let is_own = trace.contains(FILE_ERROR)
            || !(trace.is_empty()
                || trace.contains('●')
                || (tests.iter()).any(|test| test.has_failed() && trace.contains(&test.message)));
        if has_failed && (is_own || !tests.iter().any(TestCase::has_failed)) {
            tests.push(TestCase {
                name: file
                    .as_ref()
                    .map(|file| files::relative(file, dir).display().to_string())
                    .unwrap_or_default(),
                file,
                outside_tests: true,
                message: message::without_stack(
                    trace.rsplit(FILE_ERROR).next().unwrap_or_default(),
                ),
                trace,
                ..TestCase::default()
            });
        }
        tests
    }
}

impl AssertionResult {
    fn into_test(self, file: Option<PathBuf>) -> TestCase {
        let status = match self.status {
            Outcome::Passed => Status::Pass,
            Outcome::Failed => Status::Fail,
            Outcome::NotRun => Status::Skip,
        };
        let name = self.full_name.unwrap_or_else(|| {
            let groups = self.ancestor_titles.into_iter().flatten();
            groups.chain(self.title).join(" ")
        });
        let failures = self.failure_messages.filter(|_| status == Status::Fail);
        let traces = failures.iter().flatten().map(|text| message::plain(text));
        let mut failures = traces.map(FailureText::of_trace);
        let first = failures.next().unwrap_or_default();
        TestCase {
            name: message::plain(&name),
            file,
            line: self.location.and_then(|location| location.line),
            status,
            duration: self.duration,
            message: first.message,
            trace: first.trace,
            later_failures: failures.collect(),
            ..TestCase::default()
        }
    }
}
