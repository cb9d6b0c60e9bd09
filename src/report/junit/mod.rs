//! The result as JUnit XML: a suite for each run, and one for whatever no run accounts for.

use std::path::PathBuf;
use std::time::Duration;

use askama::Template;

use super::digest::{Digest, RunDigest, assessment};
use crate::runners::{Status, TestCase};
use crate::workflows::verdict::Failure;

#[derive(Template)]
#[template(path = "junit/report.xml", config = "src/report/askama.toml")]
struct Document<'a> {
    suites: Vec<Suite<'a>>,
}

struct Suite<'a> {
    name: &'a str,
    properties: Vec<(&'static str, String)>,
    duration: Duration,
    cases: Vec<Case<'a>>,
    output: &'a str,
}

#[derive(Default)]
struct Case<'a> {
    name: String,
    file: Option<PathBuf>,
    line: Option<u32>,
    duration: Option<Duration>,
    status: Status,
    message: &'a str,
    trace: &'a str,
    artifacts: &'a [PathBuf],
    /// What the analysis made of it, if it failed.
    failure: Option<&'a Failure>,
}

struct Totals {
    tests: usize,
    failures: usize,
    errors: usize,
    skipped: usize,
    duration: Duration,
}

/// Whether a file with this opening is such a document.
pub fn is_own(opening: &str) -> bool {
    opening.contains(r#"<testsuites name="regress""#)
}

pub fn render(digest: &Digest) -> String {
    let runs = digest.runs.iter().map(|run| Suite::of_run(run, digest));
    let suites = runs.chain(Suite::of_call(digest)).collect();
    Document { suites }.to_string()
}

fn seconds(duration: &Duration) -> String {
    format!("{:.3}", duration.as_secs_f64())
}

impl Totals {
    fn of(suites: &[Suite]) -> Self {
        let cases = || suites.iter().flat_map(|suite| &suite.cases);
        let count = |status| cases().filter(|case| case.status == status).count();
        Self {
            tests: cases().count(),
            failures: count(Status::Fail),
            errors: count(Status::Error),
            skipped: count(Status::Skip),
            duration: suites.iter().map(|suite| suite.duration).sum(),
        }
    }
}

impl<'a> Suite<'a> {
    fn of_run(run: &'a RunDigest, digest: &Digest) -> Self {
        let (failures, mut others) = run.analysis.pair(run.block);
        let tests = run.block.results().tests().zip(failures);
        let mut cases: Vec<Case> = tests
            .map(|(test, failure)| Case::of_test(test, failure, run))
            .collect();
        // Readers of this format see only cases, so the command stands in where the tests do not tell its result.
        let stand_in = match (&run.analysis.unexplained, run.analysis.metrics) {
            (Some(issue), _) => Some((Status::Fail, &*issue.description)),
            (None, None) => Some((Status::Pass, "")),
            (None, Some(_)) => None,
        };
        let duration = run.record().map(|record| record.duration);
        cases.extend(
            stand_in.map(|(status, message)| Case {
                name: run.command().unwrap_or_else(|| run.repo().to_owned()),
                duration,
                status,
                message,
                trace: &run.tail,
                failure: (others.iter().position(|failure| failure.is_whole_run))
                    .map(|at| others.remove(at)),
                ..Case::default()
            }),
        );
        cases.extend(others.into_iter().map(Case::of_failure));
        let mut properties = vec![("gate", run.gate().to_owned())];
        properties.extend(run.command().map(|command| ("command", command)));
        properties.extend(run.caveat().map(|caveat| ("caveat", caveat)));
        let explanation = run.analysis.explanation.iter();
        properties.extend(explanation.map(|explanation| ("explanation", explanation.to_string())));
        let findings = digest
            .findings
            .iter()
            .filter(|finding| finding.repo == run.repo());
        properties.extend(findings.map(|finding| {
            (
                "finding",
                format!(
                    "{} ({}): {}",
                    finding.kind, finding.severity, finding.description
                ),
            )
        }));
        Self {
            name: run.repo(),
            properties,
            duration: duration.unwrap_or_default(),
            cases,
            output: &run.tail,
        }
    }

    fn of_call(digest: &'a Digest) -> Option<Self> {
        let fault = digest.has_own_fault().then(|| Case {
            name: digest.standing.title().to_owned(),
            status: Status::Error,
            message: &digest.explanation,
            ..Case::default()
        });
        let left_out = digest.left_out.iter().map(|entry| Case {
            name: format!("Not run: {entry}"),
            status: Status::Skip,
            message: entry,
            ..Case::default()
        });
        let cases: Vec<Case> = fault.into_iter().chain(left_out).collect();
        (!cases.is_empty()).then_some(Self {
            name: "regress",
            properties: Vec::new(),
            duration: Duration::ZERO,
            cases,
            output: "",
        })
    }
}

impl<'a> Case<'a> {
    fn of_test(test: &'a TestCase, failure: Option<&'a Failure>, run: &RunDigest) -> Self {
        Self {
            name: test.name.clone(),
            file: test.file_in(run.block.root()),
            line: test.line,
            duration: test.duration,
            status: test.status,
            message: &test.message,
            trace: &test.trace,
            artifacts: &test.artifacts,
            failure,
        }
    }

    fn of_failure(failure: &'a Failure) -> Self {
        Self {
            name: failure.name.clone(),
            file: failure.file.clone(),
            line: failure.line,
            duration: None,
            status: if failure.outside_tests {
                Status::Error
            } else {
                Status::Fail
            },
            message: &failure.message,
            trace: &failure.trace,
            artifacts: &failure.artifacts,
            failure: Some(failure),
        }
    }

    /// `None` if it passed.
    fn element(&self) -> Option<&'static str> {
        match self.status {
            Status::Pass => None,
            Status::Fail => Some("failure"),
            Status::Error => Some("error"),
            Status::Skip => Some("skipped"),
        }
    }

    fn properties(&self) -> Vec<(&'static str, String)> {
        let Some(failure) = self.failure else {
            return Vec::new();
        };
        let judged = failure.judgement.iter().flat_map(|judgement| {
            [
                ("verdict", judgement.verdict.to_string()),
                ("verdict_evidence", judgement.evidence.clone()),
            ]
        });
        let related = [
            ("relation", failure.relation.kind.to_string()),
            ("relation_evidence", failure.relation.evidence.clone()),
            ("regression_risk", failure.risk().to_string()),
        ];
        judged.chain(related).collect()
    }

    /// It repeats the message and the verdict: some readers show only the text, and few show properties.
    fn text(&self) -> String {
        let mut text = match self.trace.contains(self.message) {
            true => self.trace.to_owned(),
            false => format!("{}\n{}", self.message, self.trace),
        };
        if let Some(failure) = self.failure.filter(|it| it.judgement.is_some()) {
            let facts = assessment(failure).into_iter();
            text.push('\n');
            text.extend(facts.map(|(label, value)| format!("\n{label}: {value}")));
        }
        text
    }
}
