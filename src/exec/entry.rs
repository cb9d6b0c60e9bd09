//! One entry of the plan, from its prerequisites to its outcome.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::capture::Capture;
use super::inquiry::Inquiry;
use super::log::Log;
use super::process::{self, Finished, Sink};
use super::{End, EntryOutcome, Execution, Observer, Options, environment, prerequisites};
use crate::plan::{Entry, NotRun, NotRunReason, Note, Run};
use crate::platform::Interrupts;
use crate::shell;

const MOST_NAMES: usize = 5;

pub struct Executor<'a> {
    options: &'a Options,
    observer: &'a dyn Observer,
    /// A run has failed for the deadline, so the call cannot pass.
    deadline_struck: AtomicBool,
    deadline_explained: AtomicBool,
    log_failed: AtomicBool,
}

impl<'a> Executor<'a> {
    pub fn new(options: &'a Options, observer: &'a dyn Observer) -> Self {
        Self {
            options,
            observer,
            deadline_struck: AtomicBool::new(false),
            deadline_explained: AtomicBool::new(false),
            log_failed: AtomicBool::new(false),
        }
    }

    pub fn log_failed(&self) -> bool {
        self.log_failed.load(Ordering::Relaxed)
    }

    pub fn perform(&self, index: usize, entry: &Entry) -> EntryOutcome {
        let mut outcome = EntryOutcome::default();
        match entry {
            Entry::Run(run) => self.attempt(index, run, &mut outcome),
            Entry::NotRun(not_run) => outcome.not_run.push(not_run.clone()),
            Entry::Undiscoverable { .. } => {}
        }
        outcome
    }

    fn attempt(&self, index: usize, run: &Run, outcome: &mut EntryOutcome) {
        let served = prerequisites::check(run, self.options, outcome);
        if !served.is_empty() && !self.options.must_stop() {
            let run = outcome.narrowed.as_deref().unwrap_or(run);
            outcome.execution = Some(self.start(index, run, &mut outcome.notes));
        }
        if (outcome.execution.as_ref()).is_none_or(|execution| execution.end == End::Interrupted) {
            outcome
                .not_run
                .extend(served.into_iter().map(|subject| NotRun {
                    subject,
                    reason: NotRunReason::Interrupted,
                }));
        }
        if self.options.must_stop() && Interrupts::signal().is_none() {
            self.apply_deadline(outcome);
        }
        // Checks and the run fail at different times, but the list keeps the order of the rows.
        outcome.not_run.sort_by_key(|not_run| {
            (run.locations.iter()).position(|location| location.subject == not_run.subject)
        });
    }

    /// The run whose turn it is fails even if it has not started, or the runs before it would pass for the whole.
    fn apply_deadline(&self, outcome: &mut EntryOutcome) {
        let is_late = |not_run: &NotRun| not_run.reason == NotRunReason::Interrupted;
        if outcome
            .execution
            .as_ref()
            .is_some_and(|execution| matches!(execution.end, End::TimedOut(_)))
        {
            self.deadline_struck.store(true, Ordering::Relaxed);
        }
        if !outcome.not_run.iter().any(is_late) {
            return;
        }
        if outcome.execution.is_none() && !self.deadline_struck.swap(true, Ordering::Relaxed) {
            outcome.not_run.retain(|not_run| !is_late(not_run));
            outcome.execution = Some(Execution::unstarted(End::TimedOut(Duration::ZERO)));
        } else if !self.deadline_explained.swap(true, Ordering::Relaxed) {
            let text = "The --deadline has passed, so the remaining suites are not run.";
            outcome.notes.push(Note::warning(text));
        }
    }

    fn start(&self, index: usize, run: &Run, notes: &mut Vec<Note>) -> Execution {
        let mut capture = Capture::for_lines(self.options.tail_lines);
        let inquiry = run.reads_results().then(|| Inquiry::open(run));
        let env = inquiry
            .as_ref()
            .and_then(Inquiry::env)
            .unwrap_or(&run.env)
            .clone();
        let mut listeners = Listeners {
            inquiry,
            observer: self.observer,
            index,
            run,
            log: (self.options.log_dir.as_ref()).map(|dir| Log::create(dir, index, &run.repo)),
        };
        self.observer.started(index, run);
        let limit = self.options.within_deadline(run.timeout);
        let started = Instant::now();
        let mut launch = |mut command: Command| {
            command.envs(&env);
            process::run(command, limit, &mut capture, &mut listeners)
        };
        // The shell has the last word on a program that will not start.
        let finished = environment::direct(&run.command, &run.cwd, run)
            .map(&mut launch)
            .filter(|finished| !matches!(finished.end, End::FailedToStart(_)))
            .unwrap_or_else(|| match shell::parse(&run.command).as_deref() {
                // The shell would exit 0.
                Some([]) => Finished::unstarted("the command is only a comment".to_owned()),
                _ => launch(environment::shell(&run.command, &run.cwd, run)),
            });
        notes.extend(process_notes(&run.repo, &finished));
        if let Some(log) = &listeners.log {
            notes.extend(self.log_note(&run.repo, log, &finished.end));
        }
        let (output, truncated) = capture.finish();
        let execution = Execution {
            end: finished.end,
            started,
            duration: finished.duration,
            output,
            truncated,
            results: listeners.inquiry.map(|inquiry| Arc::new(inquiry.close())),
        };
        self.observer.ended(index, run, &execution);
        execution
    }

    fn log_note(&self, repo: &str, log: &Log, end: &End) -> Option<Note> {
        let path = log.path.display();
        if let Some(error) = log.error() {
            self.log_failed.store(true, Ordering::Relaxed);
            return Some(Note::warning(format!(
                "{path}: cannot be written: {error}. Give --log-dir a folder that can be."
            )));
        }
        (*end != End::Exited(0))
            .then(|| Note::new(format!("{repo}: the whole output is in {path}")))
    }
}

fn process_notes(repo: &str, finished: &Finished) -> Vec<Note> {
    let mut notes = Vec::new();
    if !finished.leftovers.is_empty() {
        let names: BTreeSet<_> = finished.leftovers.iter().map(String::as_str).collect();
        let mut shown: Vec<_> = names.iter().copied().take(MOST_NAMES).collect();
        shown.extend((names.len() > MOST_NAMES).then_some("..."));
        let count = finished.leftovers.len();
        notes.push(Note::new(format!(
            "{repo}: ended {count} {} that the suite left running ({})",
            if count == 1 { "process" } else { "processes" },
            shown.join(", ")
        )));
    }
    if finished.survivors {
        notes.push(Note::warning(format!(
            "{repo}: a process of the suite could not be killed and may still be running"
        )));
    }
    notes
}

struct Listeners<'a> {
    observer: &'a dyn Observer,
    index: usize,
    run: &'a Run,
    log: Option<Log>,
    inquiry: Option<Inquiry>,
}

impl Sink for Listeners<'_> {
    fn write(&mut self, bytes: &[u8]) {
        if let Some(log) = &mut self.log {
            log.write(bytes);
        }
        if let Some(inquiry) = &mut self.inquiry {
            inquiry.write(bytes);
        }
        self.observer.output(self.index, self.run, bytes);
    }

    fn is_congested(&self) -> bool {
        self.observer.is_congested()
    }
}
