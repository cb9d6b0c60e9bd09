//! All that is known of one run once it is over.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::End;
use crate::plan::Run;
use crate::runners::Results;

/// What ran, how it ended, each test's result, and what could not be read. Every verdict and report comes from these.
#[derive(Debug, Clone)]
pub struct RunRecord {
    pub run: Run,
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
    pub(super) fn unstarted(run: &Run, end: End) -> Self {
        Self {
            run: run.clone(),
            end,
            started: Instant::now(),
            duration: Duration::ZERO,
            output: Vec::new(),
            truncated: false,
            results: None,
            found_up: Vec::new(),
        }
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
