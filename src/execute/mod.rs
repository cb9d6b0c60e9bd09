//! The only code that starts a project's commands.

mod capture;
pub mod checkout;
mod end;
mod entry;
mod environment;
mod inquiry;
pub mod isolation;
mod log;
mod pace;
mod prerequisites;
mod process;
mod record;
mod schedule;
mod services;

use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use end::{End, signal_name};
pub use record::RunRecord;

use crate::base::platform::Interrupts;
use crate::model::note::Note;
use crate::plan::{NotRun, Plan, Run};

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
    fn ended(&self, entry: usize, record: &RunRecord);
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
    pub record: Option<RunRecord>,
    /// Everything of this entry that belongs under `Not run:`, the plan's own entries included.
    pub not_run: Vec<NotRun>,
    pub notes: Vec<Note>,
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
