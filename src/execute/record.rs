//! All that is known of one run once it is over.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Deserializer, Serializer};

use super::{End, Gate, Shared};
use crate::base::secrets;
use crate::plan::Job;
use crate::runners::Results;

/// What ran, how it ended, each test's result, and what could not be read. Every verdict and report comes from these.
///
/// Its serde form is the one saved form of a run. It leaves out every variable, and masks the secrets in the output.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct RunRecord {
    pub job: Job,
    pub end: End,
    pub started: SystemTime,
    pub duration: Duration,
    /// The end of stdout and stderr together, as it was written.
    #[serde(serialize_with = "write_output", deserialize_with = "read_output")]
    pub output: Vec<u8>,
    /// Whether earlier output was dropped.
    pub truncated: bool,
    /// `None` for a command that runs no tests, or never started.
    pub results: Option<Arc<Results>>,
    /// The services that it needed and that were up already, with whatever code.
    #[serde(skip)]
    pub found_up: Vec<String>,
    /// For a run at the base: what else it used that today's code may have left its mark on.
    #[serde(skip)]
    pub shared: Vec<Shared>,
}

impl RunRecord {
    /// Of a command that ended this way before it could start.
    pub fn unstarted(run: &Job, end: End) -> Self {
        Self {
            job: run.clone(),
            end,
            started: SystemTime::now(),
            duration: Duration::ZERO,
            output: Vec::new(),
            truncated: false,
            results: None,
            found_up: Vec::new(),
            shared: Vec::new(),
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
            results.lines.extend_from_slice(&part.lines);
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
            shared: parts.iter().flat_map(|part| part.shared.clone()).collect(),
            found_up: parts
                .iter()
                .flat_map(|part| part.found_up.clone())
                .collect(),
        })
    }

    /// Zero if it started before `earlier`.
    pub fn started_after(&self, earlier: SystemTime) -> Duration {
        self.started.duration_since(earlier).unwrap_or_default()
    }

    /// Keeps the last `bytes` of its output. Secrets are masked first, or half of one could remain.
    pub fn cut_output(&mut self, bytes: usize) {
        let text = masked(&self.output);
        self.output = text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..].into();
        self.truncated = true;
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

fn masked(output: &[u8]) -> String {
    secrets::masked(&String::from_utf8_lossy(output)).into_owned()
}

fn write_output<S: Serializer>(output: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&masked(output))
}

fn read_output<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
    String::deserialize(from).map(String::into_bytes)
}
