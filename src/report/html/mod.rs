//! The result as one page that works offline. `page.html` lays it out, and this file works out what it shows.

use std::cmp::Reverse;
use std::time::Duration;

use askama::Template;

use super::digest::{self, Digest, RunDigest, Standing};
use super::tail::shortened;
use super::verification;
use crate::base::text;
use crate::execute::Gate;
use crate::model::issue::{Issue, Severity};
use crate::runners::{Status, TestCase};
use crate::workflows::verdict::{Cluster, Metrics, ProofStatus, Risk};

/// Later clusters start folded.
const OPEN_CLUSTERS: usize = 5;
const TRACE_BYTES: usize = 16 * 1024;
const SLOWEST_TESTS: usize = 10;
/// Rows past these start hidden: a browser parses many thousands quickly, but is slow to lay them out.
const SHOWN_ROWS: usize = 50;

/// Whether a file with this opening is such a page.
pub fn is_own(opening: &str) -> bool {
    opening.contains(" · regress</title>")
}

pub fn render(digest: &Digest) -> String {
    let rows = digest.runs.iter().flat_map(|run| TestRow::all(run, digest));
    let mut tests: Vec<TestRow> = rows.collect();
    let timed = |row: &&TestRow| row.test.duration > Some(Duration::ZERO);
    let mut slowest: Vec<&TestRow> = tests.iter().filter(timed).collect();
    slowest.sort_by_key(|row| Reverse(row.test.duration));
    let slowest = slowest.into_iter().take(SLOWEST_TESTS).cloned().collect();
    tests.sort_by_key(|row| (!row.test.has_failed(), row.test.status == Status::Pass));
    HtmlPage {
        digest,
        slowest,
        tests,
    }
    .to_string()
}

#[derive(Template)]
#[template(path = "html/page.html", config = "src/report/askama.toml")]
struct HtmlPage<'a> {
    digest: &'a Digest<'a>,
    slowest: Vec<TestRow<'a>>,
    /// The failed ones first, then the skipped.
    tests: Vec<TestRow<'a>>,
}

#[derive(Clone)]
struct TestRow<'a> {
    test: &'a TestCase,
    /// Its file, and its repo where there are several.
    place: String,
    /// The number of its cluster, if it failed.
    cluster: Option<usize>,
}

/// Where a run lies in the time of the whole call.
struct Bar {
    left_percent: f64,
    width_percent: f64,
    started_after: String,
    took: String,
}

impl HtmlPage<'_> {
    fn totals(&self) -> Option<Metrics> {
        Metrics::sum(self.digest.runs.iter().map(|run| run.block))
    }

    fn are_totals_whole(&self) -> bool {
        self.digest.runs.iter().all(|run| run.caveat().is_none())
    }

    /// The class that colours a run.
    fn tone(&self, run: &RunDigest) -> &'static str {
        let casts_doubt =
            |it: &Issue| it.repo == run.block.repo && it.severity == Severity::Critical;
        match run.block.gate() {
            Gate::Fail => "bad",
            Gate::Pass if self.digest.findings.iter().any(casts_doubt) => "doubt",
            Gate::Pass => "good",
        }
    }

    fn bar(&self, run: &RunDigest) -> Option<Bar> {
        let records = || self.digest.runs.iter().flat_map(|run| &run.block.record);
        let first = records().map(|it| it.started).min()?;
        let ends = records().map(|it| it.started_after(first) + it.duration);
        let whole = ends.max()?.as_secs_f64().max(f64::EPSILON);
        let record = run.block.record.as_ref()?;
        let (start, took) = (record.started_after(first), record.duration);
        Some(Bar {
            left_percent: 100.0 * start.as_secs_f64() / whole,
            width_percent: 100.0 * took.as_secs_f64() / whole,
            started_after: text::duration(start),
            took: text::duration(took),
        })
    }

    fn counts(run: &RunDigest) -> String {
        let counts = run.block.metrics().map(|counts| counts.to_string());
        Vec::from_iter(counts.into_iter().chain(run.caveat())).join("; ")
    }

    fn other_names(cluster: &Cluster) -> String {
        Vec::from_iter(cluster.others.iter().map(|other| &*other.name)).join("\n")
    }
}

impl<'a> TestRow<'a> {
    fn all(run: &'a RunDigest, digest: &Digest) -> impl Iterator<Item = Self> {
        let repo = (digest.runs.len() > 1).then(|| run.block.repo.to_owned());
        let (tests, _) = run.block.tests_and_failures();
        tests.into_iter().map(move |(test, failure)| {
            let file = test.file_in(&run.block.root);
            let file = file.map(|file| file.display().to_string());
            Self {
                test,
                place: Vec::from_iter(repo.clone().into_iter().chain(file)).join(": "),
                cluster: failure.map(|failure| failure.cluster),
            }
        })
    }

    fn time(&self) -> String {
        match self.test.duration {
            Some(took) if took.as_secs() == 0 => format!("{}ms", took.as_millis()),
            Some(took) => text::duration(took),
            None => String::new(),
        }
    }
}
