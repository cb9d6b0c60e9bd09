//! Jobs that start together, each from its prerequisites to its outcome.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use super::capture::Capture;
use super::collector::ResultCollector;
use super::log::Log;
use super::process::{self, Finished, Sink};
use super::services::Services;
use super::{
    End, Gate, JobOutcome, Observer, Options, RunRecord, environment, no_match, part,
    prerequisites, schedule,
};
use crate::base::platform::Interrupts;
use crate::base::{shell, text};
use crate::model::note::Note;
use crate::plan::{Job, NotRun, NotRunReason, Subject};
use crate::project::service::Service;
use crate::runners::{ResultGap, Results};

const MOST_NAMES: usize = 5;

pub struct JobBatch<'a> {
    jobs: &'a [Job],
    options: &'a Options,
    observer: &'a dyn Observer,
    services: Services<'a>,
    /// A run has failed for the deadline, so the call cannot pass.
    deadline_struck: AtomicBool,
    deadline_explained: AtomicBool,
    log_failed: AtomicBool,
    has_failed: AtomicBool,
}

impl<'a> JobBatch<'a> {
    pub fn new(jobs: &'a [Job], options: &'a Options, observer: &'a dyn Observer) -> Self {
        Self {
            jobs,
            options,
            observer,
            services: Services::new(jobs, options),
            deadline_struck: AtomicBool::new(false),
            deadline_explained: AtomicBool::new(false),
            log_failed: AtomicBool::new(false),
            has_failed: AtomicBool::new(false),
        }
    }

    pub fn log_failed(&self) -> bool {
        self.log_failed.load(Ordering::Relaxed)
    }

    pub fn run(&self, on_outcome: &(dyn Fn(&Job, &JobOutcome) + Sync)) -> Vec<JobOutcome> {
        let perform = |job: &Job| {
            let mut outcome = JobOutcome::default();
            self.services.enter();
            self.attempt(job, &mut outcome);
            (outcome.notes).extend(self.services.leave(job.place, &self.log_failed));
            outcome
        };
        schedule::run(self.jobs, self.options.jobs, perform, |job, outcome| {
            self.observer.settled(job, outcome);
            on_outcome(job, outcome);
        })
    }

    fn attempt(&self, job: &Job, outcome: &mut JobOutcome) {
        if self.options.bails && self.has_failed.load(Ordering::Relaxed) {
            let subject = Subject::whole(&job.suite.repo);
            return (outcome.not_run).push(job.not_run(subject, NotRunReason::Bailed));
        }
        let (served, narrowed) = prerequisites::check(job, self.options, outcome);
        if !served.is_empty() && !self.options.must_stop() {
            let job = narrowed.as_ref().unwrap_or(job);
            let needed = job.services_for(|subject| served.contains(subject));
            self.observer.started(job);
            let mut record = self.start_with(&needed, job, &mut outcome.notes);
            // Each further run leaves out less than the one before.
            while record.end.is_exit()
                && let Some((wider, why)) = record.job.second_run(record.results())
            {
                let text = format!("{}: more of the suite runs, because {why}.", job.suite.repo);
                outcome.notes.push(Note::new(text));
                let again = self.start_with(&needed, &wider, &mut outcome.notes);
                outcome.notes.extend(recovered(&record, &again));
                record = again;
            }
            let record = no_match::pardoned(record);
            let has_failed = record.gate() == Gate::Fail && record.end != End::Interrupted;
            self.has_failed.fetch_or(has_failed, Ordering::Relaxed);
            self.observer.ended(&record);
            outcome.record = Some(part::verified(record));
        }
        if (outcome.record.as_ref()).is_none_or(|record| record.end == End::Interrupted) {
            outcome.not_run.extend(
                served
                    .into_iter()
                    .map(|subject| job.not_run(subject, NotRunReason::Interrupted)),
            );
        }
        if self.options.must_stop() && Interrupts::signal().is_none() {
            self.apply_deadline(job, outcome);
        }
        // Checks and the run fail at different times, but the list keeps the order of the rows.
        outcome.not_run.sort_by_key(|not_run| {
            (job.locations.iter()).position(|location| location.subject == not_run.subject)
        });
    }

    /// The run whose turn it is fails even if it has not started, or the runs before it would pass for the whole.
    fn apply_deadline(&self, job: &Job, outcome: &mut JobOutcome) {
        let is_late = |not_run: &NotRun| not_run.reason == NotRunReason::Interrupted;
        if outcome
            .record
            .as_ref()
            .is_some_and(|record| matches!(record.end, End::TimedOut(_)))
        {
            self.deadline_struck.store(true, Ordering::Relaxed);
        }
        if !outcome.not_run.iter().any(is_late) {
            return;
        }
        if outcome.record.is_none() && !self.deadline_struck.swap(true, Ordering::Relaxed) {
            outcome.not_run.retain(|not_run| !is_late(not_run));
            outcome.record = Some(RunRecord::unstarted(job, End::TimedOut(Duration::ZERO)));
        } else if !self.deadline_explained.swap(true, Ordering::Relaxed) {
            let text = "The --deadline has passed, so the remaining suites are not run.";
            outcome.notes.push(Note::warning(text));
        }
    }

    fn start_with(&self, needed: &[Service], run: &Job, notes: &mut Vec<Note>) -> RunRecord {
        if needed.is_empty() {
            return self.start(run, notes);
        }
        self.observer.lingers();
        let (started, began) = (SystemTime::now(), Instant::now());
        let mut lease = self.services.lease(run.place, run, needed, notes);
        let mut record = match lease.setback.take() {
            Some(setback) => RunRecord {
                started,
                duration: began.elapsed(),
                output: setback.log,
                ..RunRecord::unstarted(run, setback.end)
            },
            None => {
                let mut with_ports = run.clone();
                with_ports.command_mut().env.extend(lease.ports.clone());
                let mut record = RunRecord {
                    job: run.clone(),
                    ..self.start(&with_ports, notes)
                };
                lease.vouch_for(&mut record, self.options);
                record
            }
        };
        record.found_up = lease.found_up();
        let is_void = record.results.is_none()
            || (!run.is_plain() && matches!(record.end, End::ServiceFailed(_)));
        if is_void && run.reads_results() {
            // A run that lacked a service proves nothing about its tests.
            record.results = Some(Arc::new(Results::lost(ResultGap::ServiceFailed)));
        }
        record
    }

    fn start(&self, run: &Job, notes: &mut Vec<Note>) -> RunRecord {
        let mut capture = Capture::for_lines(self.options.tail_lines);
        let collector = run.reads_results().then(|| ResultCollector::open(run));
        let env = collector
            .as_ref()
            .and_then(ResultCollector::env)
            .unwrap_or(&run.command().env)
            .clone();
        let preamble = collector.as_ref().map_or("", ResultCollector::preamble);
        let script = format!("{preamble}{}", run.command().text);
        let mut listeners = Listeners {
            collector,
            observer: self.observer,
            job: run,
            log: (self.options.log_dir.as_ref())
                .map(|dir| Log::create(dir, run.place, &run.suite.repo)),
        };
        let limit = self.options.within_deadline(run.suite.timeout);
        let started = SystemTime::now();
        let finished = match shell::parse(&run.command().text).as_deref() {
            // The shell would exit 0.
            Some([]) => Finished::unstarted("the command is only a comment".to_owned()),
            _ => {
                let mut shell = environment::shell(&script, &run.command().dir, run);
                shell.command.envs(&env);
                process::run(shell, limit, &mut capture, &mut listeners)
            }
        };
        notes.extend(process_notes(&run.suite.repo, &finished));
        if let Some(log) = &listeners.log {
            notes.extend(self.log_note(&run.suite.repo, log, &finished.end));
        }
        let (output, truncated) = capture.finish();
        let code = finished.end.exit_code();
        RunRecord {
            started,
            duration: finished.duration,
            output,
            truncated,
            results: (listeners.collector).map(|collector| Arc::new(collector.close(code))),
            ..RunRecord::unstarted(run, finished.end)
        }
    }

    fn log_note(&self, repo: &str, log: &Log, end: &End) -> Option<Note> {
        let path = log.path.display();
        if let Some(warning) = log.warning() {
            self.log_failed.store(true, Ordering::Relaxed);
            return Some(warning);
        }
        (*end != End::Exited(0))
            .then(|| Note::new(format!("{repo}: the whole output is in {path}")))
    }
}

/// The second run has the say, as it is nearer to a full one. A test that failed only in the first may be flaky.
fn recovered(first: &RunRecord, second: &RunRecord) -> Option<Note> {
    let failed = |record| {
        let tests = RunRecord::results(record).tests();
        BTreeSet::from_iter(
            tests
                .filter(|it| it.has_failed() && !it.outside_tests)
                .map(|it| &it.name),
        )
    };
    let names = text::some_of(&failed(first) - &failed(second), MOST_NAMES);
    let repo = &first.job.suite.repo;
    (!names.is_empty())
        .then(|| Note::warning(format!("{repo}: {names} failed only in the smaller run.")))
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
    job: &'a Job,
    log: Option<Log>,
    collector: Option<ResultCollector>,
}

impl Sink for Listeners<'_> {
    fn write(&mut self, bytes: &[u8]) {
        if let Some(log) = &mut self.log {
            log.write(bytes);
        }
        if let Some(collector) = &mut self.collector {
            collector.write(bytes);
        }
        self.observer.output(self.job, bytes);
    }

    fn lingers(&mut self) {
        self.observer.lingers();
    }

    fn is_congested(&self) -> bool {
        self.observer.is_congested()
    }
}
