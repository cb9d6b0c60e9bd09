//! Failures as tasks in Markdown, each complete enough to be handed to a person or an agent.

use std::borrow::Cow;
use std::fmt::{self, Formatter};
use std::path::Path;

use itertools::Itertools;
use regex::{Captures, regex};

use super::digest::{self, Digest};
use super::markdown::{code, prose, write_fenced};
use super::tail::shortened;
use crate::plan::{Job, TestType};
use crate::workflows::verdict::{Failure, Verdict};

const SUMMARY_BYTES: usize = 120;
const MOST_TESTS: usize = 50;

/// The ways in which assertions say which value is which. `left` and `right` do not say it.
fn values(message: &str) -> Option<Captures<'_>> {
    let forms = [
        regex!(
            r"(?im)^\s*expected(?: \w+)?: +(?<expected>.+)\n\s*(?:received|actual|got)(?: \w+)?: +(?<actual>.+)"
        ),
        regex!(r"(?m)^(?<actual>.+) !==? (?<expected>.+)$"),
        regex!(
            r"expected (?<actual>.+) to (?:be|(?:deeply |strictly )?equal) (?<expected>.+?)(?: //.*)?(?:\n|$)"
        ),
        regex!(r"(?:got|=) (?<actual>.+?)[,;] want (?<expected>.+)"),
        regex!(r"(?i)expected:? (?<expected>.+?),? (?:but was|but got|got):? (?<actual>.+)"),
    ];
    forms.iter().find_map(|form| form.captures(message))
}

/// Failures with one cause, each with the run that it came from.
pub struct Task<'a>(Vec<(&'a Job, Cow<'a, Failure>)>);

impl<'a> Task<'a> {
    /// One for each cluster that is not excused, the highest risk first, and one for each run that failed without any.
    pub fn all(digest: &Digest<'a>) -> Vec<Self> {
        let clusters = failures(digest)
            .filter(|(_, failure)| !failure.is_excused())
            .sorted_by_key(|(_, failure)| (failure.cluster, failure.risk()))
            .map(|(job, failure)| (job, Cow::Borrowed(failure)))
            .chunk_by(|(_, failure)| failure.cluster);
        let clusters = clusters.into_iter().map(|(_, alike)| Self(alike.collect()));
        let bare = digest.runs.iter().filter_map(|digest| {
            let record = digest.block.record.as_ref()?;
            let is_bare = digest.block.failures.is_empty() && digest.block.unexplained.is_some();
            is_bare.then(|| Self(vec![(&record.job, Cow::Owned(Failure::of_whole(record)))]))
        });
        clusters.chain(bare).collect()
    }

    pub fn render(&self, number: u64, phase: Option<&str>) -> String {
        let Some((job, first)) = self.0.first() else {
            return String::new();
        };
        let files = self.files();
        let is_quick = matches!(files.len(), 1 | 2)
            && self
                .0
                .iter()
                .all(|(_, failure)| failure.test_type != TestType::E2e);
        let pipeline = if is_quick { "quick" } else { "full" };
        let summary = shortened(
            format!("{}: {}", first.name, first.headline()),
            SUMMARY_BYTES,
        );
        let page = fmt::from_fn(|f| {
            let phase = yaml_scalar(phase.unwrap_or("1"));
            writeln!(
                f,
                "---\nstatus: proposed\ntask: {number:02}\nphase: {phase}"
            )?;
            writeln!(f, "fix_type: test\npipeline: {pipeline}\n---\n")?;
            writeln!(
                f,
                "# Test Fix {number:02}: {}\n\n## Files\n",
                prose(&summary)
            )?;
            match &files[..] {
                [] => writeln!(f, "The trace names no file of {}.", prose(&job.suite.repo)),
                _ => writeln!(f, "In {}, from the trace:\n", prose(&job.suite.repo)),
            }?;
            for file in &files {
                writeln!(f, "- {}", code(&file.to_string_lossy()))?;
            }
            writeln!(f, "\n## Failing tests")?;
            for (job, failure) in self.0.iter().take(MOST_TESTS) {
                write_test(f, job, failure)?;
            }
            if let more @ 1.. = self.0.len().saturating_sub(MOST_TESTS) {
                writeln!(f, "\nAnd {more} more with this cause.")?;
            }
            writeln!(
                f,
                "\n## Expectation\n\nThese tests pass, and all other tests still pass."
            )
        });
        page.to_string()
    }

    /// The files of the traces, the innermost first. A test's own file stands in for an empty trace.
    fn files(&self) -> Vec<&Path> {
        let traced = self.0.iter().flat_map(|(_, failure)| {
            let own = failure
                .file
                .as_deref()
                .filter(|_| failure.frames.is_empty());
            failure.frames.iter().map(|frame| &*frame.file).chain(own)
        });
        traced.unique().collect()
    }
}

/// `None` if no failure is pre-existing.
pub fn baseline_failures(digest: &Digest) -> Option<String> {
    let old =
        || failures(digest).filter(|(_, failure)| failure.verdict() == Some(Verdict::PreExisting));
    let page = fmt::from_fn(|f| {
        writeln!(
            f,
            "# Baseline failures\n\nThese tests failed before the change, so they have no task."
        )?;
        writeln!(f, "\n## Failing tests")?;
        old().try_for_each(|(run, failure)| write_test(f, run, failure))
    });
    old().next().map(|_| page.to_string())
}

fn failures<'a>(digest: &Digest<'a>) -> impl Iterator<Item = (&'a Job, &'a Failure)> {
    let blocks = digest.runs.iter().map(|run| run.block);
    blocks.flat_map(|block| {
        block
            .failures
            .iter()
            .filter_map(|it| Some((block.job()?, it)))
    })
}

fn write_test(f: &mut Formatter, job: &Job, failure: &Failure) -> fmt::Result {
    writeln!(f, "\n### {}\n", code(&failure.name))?;
    for (label, place) in digest::places(failure) {
        writeln!(f, "- {label}: {}", code(&place))?;
    }
    if let Some(found) = values(&failure.message) {
        writeln!(f, "- Expected: {}", code(found["expected"].trim()))?;
        writeln!(f, "- Actual: {}", code(found["actual"].trim()))?;
    }
    for (label, value) in digest::assessment(failure) {
        writeln!(f, "- {label}: {}", prose(&value))?;
    }
    let folder = code(&job.shown_folder().to_string_lossy());
    writeln!(f, "- Rerun: {}, in {folder}\n", code(&failure.rerun))?;
    write_fenced(f, "", &failure.message)
}

fn yaml_scalar(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphanumeric)
        && text
            .chars()
            .all(|c| c.is_alphanumeric() || "-_. ".contains(c));
    match is_plain {
        true => text.to_owned(),
        false => serde_json::Value::from(text).to_string(),
    }
}
