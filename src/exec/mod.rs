//! The only code that starts a project's commands.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::plan::{NotRun, Note, Plan, Run};

#[derive(Debug, Clone)]
pub struct Options {
    pub jobs: std::num::NonZeroUsize,
    /// When the whole call must be over.
    pub deadline: Option<Instant>,
    /// How many of the last lines of each run's output to keep at least.
    pub tail_lines: usize,
    pub log_dir: Option<PathBuf>,
}

/// Hears what happens, from any thread, while it happens.
pub trait Observer: Sync {
    fn started(&self, entry: usize, run: &Run);
    /// Output as it arrives, in chunks of any size.
    fn output(&self, entry: usize, run: &Run, bytes: &[u8]);
    /// The run's command has ended; runs end in any order.
    fn ended(&self, entry: usize, run: &Run, execution: &Execution);
    /// Called once for every entry of the plan, in the plan's order.
    fn settled(&self, entry: usize, outcome: &EntryOutcome);
}

#[derive(Debug, Clone)]
pub struct Outcome {
    /// One for each entry of the plan, in its order.
    pub entries: Vec<EntryOutcome>,
    /// The signal that interrupted the call.
    pub signal: Option<i32>,
    /// A file that `--log-dir` asked for could not be written; a warning says which.
    pub log_failed: bool,
}

#[derive(Debug, Clone, Default)]
pub struct EntryOutcome {
    /// `None` if no command was started.
    pub execution: Option<Execution>,
    /// Everything of this entry that belongs under `Not run:`, the plan's own entries included.
    pub not_run: Vec<NotRun>,
    pub notes: Vec<Note>,
}

#[derive(Debug, Clone)]
pub struct Execution {
    pub end: End,
    /// Since the executor began.
    pub started_after: Duration,
    pub duration: Duration,
    /// The end of stdout and stderr together, as it was written.
    pub output: Vec<u8>,
    /// Whether earlier output was dropped.
    pub truncated: bool,
}

/// How a command ended. Only `Exited(0)` is a PASS.
#[derive(Debug, Clone, PartialEq)]
pub enum End {
    Exited(i32),
    Signalled(i32),
    /// Its timeout or the call's deadline ran out after this long.
    TimedOut(Duration),
    FailedToStart(String),
    /// Ended by a signal to `regress`; it gets no block.
    Interrupted,
}

pub fn execute(_plan: &Plan, _options: &Options, _observer: &dyn Observer) -> Outcome {
    Outcome {
        entries: Vec::new(),
        signal: None,
        log_failed: false,
    }
}
