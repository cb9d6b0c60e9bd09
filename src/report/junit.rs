//! The result as JUnit XML: a suite for each run, and one for whatever no run accounts for.

use std::fmt::{self, Formatter};
use std::path::PathBuf;
use std::time::Duration;

use super::digest::{Digest, RunDigest, assessment};
use super::markup::Text;
use crate::base::files;
use crate::runners::{Status, TestCase};
use crate::workflows::verdict::Failure;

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

const ROOT: &str = r#"<testsuites name="regress""#;

/// Whether a file with this opening is such a document.
pub fn is_own(opening: &str) -> bool {
    opening.contains(ROOT)
}

pub fn render(digest: &Digest) -> String {
    let runs = digest.runs.iter().map(|run| Suite::of_run(run, digest));
    let suites: Vec<Suite> = runs.chain(Suite::of_call(digest)).collect();
    let document = fmt::from_fn(|f| {
        writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        f.write_str(ROOT)?;
        write_totals(f, &suites)?;
        suites.iter().try_for_each(|suite| suite.write(f))?;
        writeln!(f, "</testsuites>")
    });
    document.to_string()
}

/// The counting attributes, and the end of their tag.
fn write_totals(f: &mut Formatter, suites: &[Suite]) -> fmt::Result {
    let cases = || suites.iter().flat_map(|suite| &suite.cases);
    let [failures, errors, skipped] = [Status::Fail, Status::Error, Status::Skip]
        .map(|status| cases().filter(|case| case.status == status).count());
    let time = suites
        .iter()
        .map(|suite| suite.duration)
        .sum::<Duration>()
        .as_secs_f64();
    let tests = cases().count();
    writeln!(
        f,
        r#" tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}" time="{time:.3}">"#
    )
}

fn write_properties(f: &mut Formatter, indent: &str, properties: &[(&str, String)]) -> fmt::Result {
    if properties.is_empty() {
        return Ok(());
    }
    writeln!(f, "{indent}<properties>")?;
    for (name, value) in properties {
        writeln!(
            f,
            r#"{indent}  <property name="{name}" value="{}"/>"#,
            Text(value)
        )?;
    }
    writeln!(f, "{indent}</properties>")
}

fn properties_of(failure: &Failure) -> Vec<(&'static str, String)> {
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

    fn write(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, r#"  <testsuite name="{}""#, Text(self.name))?;
        write_totals(f, std::slice::from_ref(self))?;
        write_properties(f, "    ", &self.properties)?;
        self.cases
            .iter()
            .try_for_each(|case| case.write(f, self.name))?;
        if !self.output.is_empty() {
            writeln!(f, "    <system-out>{}</system-out>", Text(self.output))?;
        }
        writeln!(f, "  </testsuite>")
    }
}

impl<'a> Case<'a> {
    fn of_test(test: &'a TestCase, failure: Option<&'a Failure>, run: &RunDigest) -> Self {
        Self {
            name: test.name.clone(),
            file: test
                .file
                .as_deref()
                .map(|file| files::relative(file, run.block.root())),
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

    fn write(&self, f: &mut Formatter, suite: &str) -> fmt::Result {
        write!(f, r#"    <testcase name="{}""#, Text(&self.name))?;
        match &self.file {
            Some(file) => write!(f, r#" classname="{0}" file="{0}""#, Text(file.display())),
            None => write!(f, r#" classname="{}""#, Text(suite)),
        }?;
        if let Some(line) = self.line {
            write!(f, r#" line="{line}""#)?;
        }
        if let Some(duration) = self.duration {
            write!(f, r#" time="{:.3}""#, duration.as_secs_f64())?;
        }
        let element = match self.status {
            Status::Pass => return writeln!(f, "/>"),
            Status::Fail => "failure",
            Status::Error => "error",
            Status::Skip => "skipped",
        };
        // Some readers show only the attribute, and others only the text.
        let mut text = if self.trace.contains(self.message) {
            self.trace.to_owned()
        } else {
            format!("{}\n{}", self.message, self.trace)
        };
        writeln!(f, ">")?;
        if let Some(failure) = self.failure {
            write_properties(f, "      ", &properties_of(failure))?;
            // Few readers show properties.
            if failure.judgement.is_some() {
                text.push('\n');
                text.extend(
                    assessment(failure)
                        .iter()
                        .map(|(label, value)| format!("\n{label}: {value}")),
                );
            }
        }
        writeln!(
            f,
            "      <{element} message=\"{}\">{}</{element}>",
            Text(self.message),
            Text(text)
        )?;
        if !self.artifacts.is_empty() {
            writeln!(f, "      <system-out>")?;
            for path in self.artifacts {
                writeln!(f, "[[ATTACHMENT|{}]]", Text(path.display()))?;
            }
            writeln!(f, "      </system-out>")?;
        }
        writeln!(f, "    </testcase>")
    }
}
