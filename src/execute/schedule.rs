//! Which entry goes next under `--jobs`, and the handing on of outcomes in the plan's order.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

use super::EntryOutcome;
use crate::plan::{Entry, Purpose};

/// Calls `perform` for up to `jobs` entries at once, and `settle` for each in order, as early as can be.
pub fn run(
    entries: &[Entry],
    jobs: NonZeroUsize,
    perform: impl Fn(usize, &Entry) -> EntryOutcome + Sync,
    settle: impl Fn(usize, &EntryOutcome) + Sync,
) -> Vec<EntryOutcome> {
    let workers = jobs.get().min(entries.len());
    let queue = Mutex::new(Queue {
        waiting: (entries.iter().enumerate())
            .map(|(index, entry)| Job {
                index,
                entry,
                folder: (workers > 1).then(|| folder(entry)).flatten(),
            })
            .collect(),
        busy: Vec::new(),
    });
    let outcomes: Vec<_> = entries.iter().map(|_| OnceLock::new()).collect();
    let settled = Mutex::new(0);

    // A worker that finds only busy folders can leave: each of them has a worker that will come back.
    let work = || {
        let next = |done| (queue.lock().unwrap_or_else(PoisonError::into_inner)).exchange(done);
        let mut current = next(None);
        while let Some(job) = current {
            outcomes[job.index].get_or_init(|| perform(job.index, job.entry));
            let mut settled = settled.lock().unwrap_or_else(PoisonError::into_inner);
            while let Some(outcome) = outcomes.get(*settled).and_then(OnceLock::get) {
                settle(*settled, outcome);
                *settled += 1;
            }
            current = next(job.folder);
        }
    };
    thread::scope(|scope| {
        for _ in 1..workers {
            // With fewer threads than asked for, the work still gets done.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    outcomes
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}

struct Job<'a> {
    index: usize,
    entry: &'a Entry,
    folder: Option<PathBuf>,
}

struct Queue<'a> {
    waiting: Vec<Job<'a>>,
    busy: Vec<PathBuf>,
}

impl<'a> Queue<'a> {
    /// Frees the folder `done`, and takes the first job whose folder is free.
    fn exchange(&mut self, done: Option<PathBuf>) -> Option<Job<'a>> {
        self.busy.retain(|folder| Some(folder) != done.as_ref());
        let is_free = |job: &Job| !job.folder.as_ref().is_some_and(|it| self.busy.contains(it));
        let position = self.waiting.iter().position(is_free)?;
        let job = self.waiting.remove(position);
        self.busy.extend(job.folder.clone());
        Some(job)
    }
}

/// The folder that a run needs to itself. It is resolved, since links give one folder several names.
fn folder(entry: &Entry) -> Option<PathBuf> {
    let Entry::Run(run) = entry else {
        return None;
    };
    (run.purpose != Purpose::Trace)
        .then(|| run.cwd.canonicalize().unwrap_or_else(|_| run.cwd.clone()))
}
