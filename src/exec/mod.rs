//! The only code that starts a project's commands.

mod capture;
mod end;
mod entry;
mod environment;
mod inquiry;
mod log;
mod prerequisites;
mod process;
mod schedule;
mod services;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::plan::{NotRun, Note, Plan, Run};
use crate::platform::Interrupts;
use crate::runner::Results;

pub use end::{End, signal_name};

#[derive(Debug, Clone)]
pub struct Options {
    pub jobs: std::num::NonZeroUsize,
    /// When the whole call must be over.
    pub deadline: Option<Instant>,
    /// How many of the last lines of each run's output to keep at least.
    pub tail_lines: usize,
    pub log_dir: Option<PathBuf>,
}

impl Options {
    /// Whether it is too late to start anything.
    fn must_stop(&self) -> bool {
        Interrupts::signal().is_some() || self.within_deadline(None) == Some(Duration::ZERO)
    }

    /// `limit`, or the time until the deadline if that is shorter.
    fn within_deadline(&self, limit: Option<Duration>) -> Option<Duration> {
        let left =
            (self.deadline).map(|deadline| deadline.saturating_duration_since(Instant::now()));
        limit.into_iter().chain(left).min()
    }
}

/// Hears what happens, from any thread, while it happens.
pub trait Observer: Sync {
    fn started(&self, entry: usize, run: &Run);
    /// Output as it arrives, in chunks of any size. It must not block: the same thread keeps the run's time.
    fn output(&self, entry: usize, run: &Run, bytes: &[u8]);
    /// A run takes long enough for someone to wonder about it.
    fn lingers(&self);
    /// While true, suites are made to wait with their output. Their time runs on.
    fn is_congested(&self) -> bool;
    /// The run's command has ended; runs end in any order.
    fn ended(&self, entry: usize, run: &Run, execution: &Execution);
    /// Called once for every entry of the plan, in the plan's order.
    fn settled(&self, entry: usize, outcome: &EntryOutcome);
}

#[derive(Debug, Clone)]
pub struct Outcome {
    /// One for each entry of the plan, in its order.
    pub entries: Vec<EntryOutcome>,
    /// A file that `--log-dir` asked for could not be written; a warning says which.
    pub log_failed: bool,
}

#[derive(Debug, Clone, Default)]
pub struct EntryOutcome {
    /// `None` if no command was started.
    pub execution: Option<Execution>,
    /// What ran in place of a scoped run, because the service of one of its rows was down.
    pub narrowed: Option<Box<Run>>,
    /// Everything of this entry that belongs under `Not run:`, the plan's own entries included.
    pub not_run: Vec<NotRun>,
    pub notes: Vec<Note>,
}

impl EntryOutcome {
    /// The run that took place for the `planned` one.
    pub fn performed<'a>(&'a self, planned: &'a Run) -> &'a Run {
        self.narrowed.as_deref().unwrap_or(planned)
    }
}

#[derive(Debug, Clone)]
pub struct Execution {
    pub end: End,
    pub started: Instant,
    pub duration: Duration,
    /// The end of stdout and stderr together, as it was written.
    pub output: Vec<u8>,
    /// Whether earlier output was dropped.
    pub truncated: bool,
    /// `None` if they were not asked for.
    pub results: Option<Arc<Results>>,
    /// The services that it needed and that were up already, with whatever code.
    pub found_up: Vec<String>,
}

impl Execution {
    /// Empty where none were read.
    pub fn results(&self) -> &Results {
        self.results.as_deref().unwrap_or(Results::NONE)
    }

    /// Of a command that ended this way before it could start.
    fn unstarted(end: End) -> Self {
        Self {
            end,
            started: Instant::now(),
            duration: Duration::ZERO,
            output: Vec::new(),
            truncated: false,
            results: None,
            found_up: Vec::new(),
        }
    }

    /// Whether tests failed, and every one of them was read.
    pub fn failures_are_known(&self) -> bool {
        self.end.is_exit() && !self.results().is_partial() && self.results().has_failure()
    }
}

/// Runs `plan`. Once a signal has interrupted the process, later calls start nothing either.
pub fn execute(plan: &Plan, options: &Options, observer: &dyn Observer) -> Outcome {
    // Before any thread starts or anything is announced. If it fails, each run fails to start and says why.
    let _ = Interrupts::catch();
    let executor = entry::Executor::new(plan, options, observer);
    let entries = schedule::run(
        &plan.entries,
        options.jobs,
        |index, entry| executor.perform(index, entry),
        |index, outcome| observer.settled(index, outcome),
    );
    Outcome {
        entries,
        log_failed: executor.log_failed(),
    }
}
