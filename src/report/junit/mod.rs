//! The result as JUnit XML: a suite for each run, and one for whatever no run accounts for.

use std::path::PathBuf;
use std::time::Duration;

use askama::Template;

use super::digest::{Digest, RunDigest, assessment};
use super::verification;
use crate::runners::{Status, TestCase};
use crate::workflows::verdict::Failure;

#[derive(Template)]
#[template(path = "junit/report.xml", config = "src/report/askama.toml")]
struct JunitFile<'a> {
    suites: Vec<SuiteElement<'a>>,
}

struct SuiteElement<'a> {
    name: &'a str,
    properties: Vec<(&'static str, String)>,
    duration: Duration,
    cases: Vec<CaseElement<'a>>,
    output: &'a str,
}

#[derive(Default)]
struct CaseElement<'a> {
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
    let runs = digest
        .runs
        .iter()
        .map(|run| SuiteElement::of_run(run, digest));
    let suites = runs.chain(SuiteElement::of_call(digest)).collect();
    JunitFile { suites }.to_string()
}

fn seconds(duration: &Duration) -> String {
    format!("{:.3}", duration.as_secs_f64())
}

impl Totals {
    fn of(suites: &[SuiteElement]) -> Self {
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

impl<'a> SuiteElement<'a> {
    fn of_run(run: &'a RunDigest, digest: &Digest) -> Self {
        let (tests, mut others) = run.block.tests_and_failures();
        let mut cases: Vec<CaseElement> = tests
            .into_iter()
            .map(|(test, failure)| CaseElement::of_test(test, failure, run))
            .collect();
        // Readers of this format see only cases, so the command stands in where the tests do not tell its result.
        let stand_in = match (&run.block.unexplained, run.block.metrics()) {
            (Some(issue), _) => Some((Status::Fail, &*issue.description)),
            (None, None) => Some((Status::Pass, "")),
            (None, Some(_)) => None,
        };
        let duration = run.block.record.as_ref().map(|record| record.duration);
        cases.extend(
            stand_in.map(|(status, message)| CaseElement {
                name: run.command().unwrap_or_else(|| run.block.repo.to_owned()),
                duration,
                status,
                message,
                trace: &run.tail,
                failure: (others.iter().position(|failure| failure.is_whole_run))
                    .map(|at| others.remove(at)),
                ..CaseElement::default()
            }),
        );
        cases.extend(others.into_iter().map(CaseElement::of_failure));
        let mut properties = vec![("gate", run.gate().to_owned())];
        properties.extend(run.command().map(|command| ("command", command)));
        properties.extend(run.caveat().map(|caveat| ("caveat", caveat)));
        let explanation = run.block.explanation.iter();
        properties.extend(explanation.map(|explanation| ("explanation", explanation.to_string())));
        let findings = digest
            .findings
            .iter()
            .filter(|finding| finding.repo == run.block.repo);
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
            name: &run.block.repo,
            properties,
            duration: duration.unwrap_or_default(),
            cases,
            output: &run.tail,
        }
    }

    fn of_call(digest: &'a Digest) -> Option<Self> {
        let fault = digest.has_own_fault().then(|| CaseElement {
            name: digest.standing.title().to_owned(),
            status: Status::Error,
            message: &digest.explanation,
            ..CaseElement::default()
        });
        let left_out = digest.left_out.iter().map(|entry| CaseElement {
            name: format!("Not run: {entry}"),
            status: Status::Skip,
            message: entry,
            ..CaseElement::default()
        });
        let cases: Vec<CaseElement> = fault.into_iter().chain(left_out).collect();
        let proofs = digest
            .proofs
            .iter()
            .map(|it| ("proof", verification::proof(it)));
        let untested = digest
            .untested()
            .iter()
            .map(|it| ("untested", verification::untested(it)));
        let unexamined = digest.unexamined().into_iter().map(|it| ("unexamined", it));
        let has_run = |repo: &str| digest.runs.iter().any(|run| run.block.repo == repo);
        let of_guard =
            (digest.findings.iter()).filter(|it| it.kind.is_of_guard() && !has_run(&it.repo));
        let of_guard = of_guard.map(|it| {
            (
                "finding",
                format!("{} ({}): {}", it.kind, it.severity, it.description),
            )
        });
        let properties = Vec::from_iter(proofs.chain(untested).chain(unexamined).chain(of_guard));
        (!cases.is_empty() || !properties.is_empty()).then_some(Self {
            name: "regress",
            properties,
            duration: Duration::ZERO,
            cases,
            output: "",
        })
    }
}

impl<'a> CaseElement<'a> {
    fn of_test(test: &'a TestCase, failure: Option<&'a Failure>, run: &RunDigest) -> Self {
        Self {
            name: test.name.clone(),
            file: test.file_in(&run.block.root),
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
