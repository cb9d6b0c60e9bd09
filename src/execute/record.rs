//! All that is known of one run once it is over.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{End, Gate};
use crate::plan::Job;
use crate::runners::Results;

/// What ran, how it ended, each test's result, and what could not be read. Every verdict and report comes from these.
#[derive(Debug, Clone)]
pub struct RunRecord {
    pub job: Job,
    pub end: End,
    pub started: Instant,
    pub duration: Duration,
    /// The end of stdout and stderr together, as it was written.
    pub output: Vec<u8>,
    /// Whether earlier output was dropped.
    pub truncated: bool,
    /// `None` for a command that runs no tests, or never started.
    pub results: Option<Arc<Results>>,
    /// The services that it needed and that were up already, with whatever code.
    pub found_up: Vec<String>,
}

impl RunRecord {
    /// Of a command that ended this way before it could start.
    pub(super) fn unstarted(run: &Job, end: End) -> Self {
        Self {
            job: run.clone(),
            end,
            started: Instant::now(),
            duration: Duration::ZERO,
            output: Vec::new(),
            truncated: false,
            results: None,
            found_up: Vec::new(),
        }
    }

    /// The record of `job`, whose tests ran in `parts`. `None` if there is none.
    pub fn join(job: Job, parts: &[Self]) -> Option<Self> {
        // The tail shows the end of the output, so the part that gives the whole its ending comes last.
        let mut by_gravity = Vec::from_iter(parts);
        by_gravity.sort_by_key(|part| {
            (
                part.gate() == Gate::Fail,
                !part.exited_zero(),
                !part.end.is_exit(),
            )
        });
        let outputs = by_gravity.iter().map(|part| part.output.trim_ascii_end());
        let mut results = Results::default();
        for part in parts.iter().map(Self::results) {
            results.invocations.extend_from_slice(&part.invocations);
            results.gaps.extend_from_slice(&part.gaps);
        }
        Some(Self {
            job,
            end: by_gravity.last()?.end.clone(),
            started: parts.iter().map(|part| part.started).min()?,
            duration: parts.iter().map(|part| part.duration).sum(),
            output: Vec::from_iter(outputs.filter(|it| !it.is_empty())).join(&b'\n'),
            truncated: true,
            results: parts
                .iter()
                .any(|part| part.results.is_some())
                .then(|| Arc::new(results)),
            found_up: parts
                .iter()
                .flat_map(|part| part.found_up.clone())
                .collect(),
        })
    }

    /// Empty where none were read.
    pub fn results(&self) -> &Results {
        self.results.as_deref().unwrap_or(Results::NONE)
    }

    /// The command's own word, which its results may contradict.
    pub fn exited_zero(&self) -> bool {
        self.end == End::Exited(0)
    }
}
