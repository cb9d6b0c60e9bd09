//! `--progress`: what is running, on stderr.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde::Serialize;

use super::console::Console;
use super::display::LiveDisplay;
use crate::execute::Gate;
use crate::execute::{End, RunRecord};
use crate::plan::{Job, Purpose};
use crate::report::clean;

const FRAME: Duration = Duration::from_millis(100);
const HEARTBEAT: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ProgressChoice {
    Auto,
    Plain,
    Json,
    None,
}

pub struct Progress {
    console: Console,
    view: ProgressStyle,
    /// The plan's entries that are runs.
    runs: Vec<usize>,
    running: Mutex<BTreeMap<usize, Running>>,
    clock: Once,
}

enum ProgressStyle {
    Live(LiveDisplay),
    Plain,
    Json,
}

struct Running {
    repo: String,
    /// The repo, with the suite's folder where it has several.
    place: String,
    command: String,
    purpose: Purpose,
    since: Instant,
}

impl Running {
    /// What it is, to start a sentence with.
    fn subject(&self) -> String {
        let what = match self.purpose {
            Purpose::Gate => "The suite of",
            Purpose::Retry => "The retry of the failed tests of",
            Purpose::Confirm => "The check for flaky tests in",
            Purpose::Rest => "The stage that a failure had cut off in",
            Purpose::Base => "The comparison with the base of",
            Purpose::Checkout => "The preparation of the base of",
            Purpose::Setup => "The setup of the base checkout of",
            Purpose::Trace => "The trace of a test file of",
            Purpose::List => "The listing of the tests of",
            Purpose::Fix => "The fixer of",
        };
        format!("{what} {}", self.place)
    }

    fn opening(&self) -> String {
        let Self { place, command, .. } = self;
        match self.purpose {
            Purpose::Gate => format!("Running `{command}` in {place}."),
            Purpose::Checkout => format!("Preparing the base of {place}: {command}."),
            _ => format!("{} starts with `{command}`.", self.subject()),
        }
    }
}

/// One line of `--progress json`.
#[derive(Serialize)]
struct ProgressEvent<'a> {
    event: ProgressKind,
    activity: String,
    /// Only for a run other than the gate's.
    #[serde(skip_serializing_if = "Option::is_none")]
    purpose: Option<String>,
    repo: &'a str,
    command: &'a str,
    run: usize,
    runs: usize,
    elapsed_ms: u128,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<RunResult>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum ProgressKind {
    Start,
    Heartbeat,
    End,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum RunResult {
    Pass,
    Fail,
    /// No test was executed.
    Empty,
    Interrupted,
}

impl Progress {
    /// Shows that `regress` itself is at this `step` of preparing the base of `repo`, until the result is dropped.
    pub fn preparing(
        choice: ProgressChoice,
        console: Console,
        repo: &str,
        step: &str,
    ) -> Option<Preparing> {
        let progress = Self::new(choice, console, vec![0])?;
        progress.start_clock();
        let running = Running {
            repo: repo.to_owned(),
            place: repo.to_owned(),
            command: step.to_owned(),
            purpose: Purpose::Checkout,
            since: Instant::now(),
        };
        progress.add(0, running);
        Some(Preparing(progress))
    }

    /// For the jobs at the places `runs`. `None` where no progress is wanted.
    pub fn new(choice: ProgressChoice, console: Console, runs: Vec<usize>) -> Option<Arc<Self>> {
        let view = match choice {
            _ if console.quiet => return None,
            ProgressChoice::None => return None,
            ProgressChoice::Auto if can_redraw() => ProgressStyle::Live(LiveDisplay::new()),
            ProgressChoice::Auto | ProgressChoice::Plain => ProgressStyle::Plain,
            ProgressChoice::Json => ProgressStyle::Json,
        };
        let progress = Arc::new(Self {
            console,
            view,
            runs,
            running: Mutex::default(),
            clock: Once::new(),
        });
        if let ProgressStyle::Live(_) = progress.view {
            progress.start_clock();
        }
        Some(progress)
    }

    /// Starts the frames or heartbeats. Their thread costs a quick suite a tenth of its time, so it waits for this.
    pub fn start_clock(self: &Arc<Self>) {
        let period = match self.view {
            ProgressStyle::Live(_) => FRAME,
            ProgressStyle::Plain | ProgressStyle::Json => HEARTBEAT,
        };
        let weak = Arc::downgrade(self);
        // Without the thread there are still the lines at start and end.
        self.clock.call_once(|| {
            let _ = thread::Builder::new().spawn(move || {
                thread::sleep(period);
                while weak.upgrade().map(|progress| progress.tick()).is_some() {
                    thread::sleep(period);
                }
            });
        });
    }

    pub fn started(&self, entry: usize, job: &Job) {
        let folder = job.command().dir.strip_prefix(&job.suite.root).ok();
        let place = match folder
            .filter(|_| job.suite.shares_block && job.command().dir != job.suite.root)
        {
            Some(folder) => format!("{}/{}", job.suite.repo, folder.display()),
            None => job.suite.repo.clone(),
        };
        let running = Running {
            repo: job.suite.repo.clone(),
            place,
            command: job.command().text.clone(),
            purpose: job.purpose,
            since: Instant::now(),
        };
        self.add(entry, running);
    }

    fn add(&self, entry: usize, running: Running) {
        if let ProgressStyle::Live(display) = &self.view {
            let mut label = format!("{}{}", self.counter(entry), clean::text(&running.place));
            label.extend(further(running.purpose).map(|purpose| format!(" ({purpose})")));
            display.add(entry, label, &running.command);
        }
        let activity = running.opening();
        self.show(
            self.event(ProgressKind::Start, entry, &running, activity),
            entry,
        );
        self.running().insert(entry, running);
    }

    pub fn output(&self, entry: usize, bytes: &[u8]) {
        if let ProgressStyle::Live(display) = &self.view {
            display.output(entry, bytes);
        }
    }

    pub fn ended(&self, entry: usize, record: &RunRecord) {
        let Some(running) = self.running().remove(&entry) else {
            return;
        };
        if let ProgressStyle::Live(display) = &self.view {
            display.remove(entry);
        }
        // What a further run comes to is evidence, and must not be taken for the gate's result.
        let is_gate = running.purpose == Purpose::Gate;
        let (result, verb) = match record.end {
            _ if is_gate && !record.has_block() && record.exited_zero() => {
                (RunResult::Empty, "executed no test in")
            }
            _ if record.gate() == Gate::Pass => (RunResult::Pass, "passed in"),
            End::Interrupted => (RunResult::Interrupted, "was interrupted after"),
            End::TimedOut(_) => (RunResult::Fail, "ran out of time after"),
            _ => (RunResult::Fail, "failed after"),
        };
        let verb = if is_gate || !record.end.is_exit() {
            verb
        } else {
            "ended after"
        };
        let activity = format!(
            "{} {verb} {}.",
            running.subject(),
            crate::base::text::duration(record.duration)
        );
        let event = ProgressEvent {
            result: is_gate.then_some(result),
            elapsed_ms: record.duration.as_millis(),
            ..self.event(ProgressKind::End, entry, &running, activity)
        };
        self.show(event, entry);
    }

    fn tick(&self) {
        if let ProgressStyle::Live(display) = &self.view {
            return display.draw();
        }
        // The lock is held throughout, so that no heartbeat follows its run's end.
        for (&entry, running) in self.running().iter() {
            let elapsed = crate::base::text::duration(running.since.elapsed());
            let activity = format!("{} is still running after {elapsed}.", running.subject());
            self.show(
                self.event(ProgressKind::Heartbeat, entry, running, activity),
                entry,
            );
        }
    }

    fn event<'a>(
        &self,
        event: ProgressKind,
        entry: usize,
        running: &'a Running,
        activity: String,
    ) -> ProgressEvent<'a> {
        ProgressEvent {
            event,
            activity: clean::text(&activity),
            purpose: further(running.purpose),
            repo: &running.repo,
            command: &running.command,
            run: self.number(entry),
            runs: self.runs.len(),
            elapsed_ms: running.since.elapsed().as_millis(),
            result: None,
        }
    }

    fn show(&self, event: ProgressEvent, entry: usize) {
        match self.view {
            ProgressStyle::Live(_) => {}
            ProgressStyle::Plain => {
                (self.console).say(&format!("{}{}", self.counter(entry), event.activity))
            }
            ProgressStyle::Json => {
                // The escape keeps the value, and hides it from a search for the gate.
                let line = clean::json_line(&event).replace("ate result:", r"ate result\u003a");
                self.console.err(&line);
            }
        }
    }

    fn number(&self, entry: usize) -> usize {
        self.runs.partition_point(|&run| run <= entry)
    }

    fn counter(&self, entry: usize) -> String {
        match self.runs.len() {
            1 => String::new(),
            runs => format!("[{}/{runs}] ", self.number(entry)),
        }
    }

    fn running(&self) -> MutexGuard<'_, BTreeMap<usize, Running>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// See [`Progress::preparing`].
pub struct Preparing(Arc<Progress>);

impl Drop for Preparing {
    fn drop(&mut self) {
        let Self(progress) = self;
        let Some(running) = progress.running().remove(&0) else {
            return;
        };
        match &progress.view {
            ProgressStyle::Live(display) => display.remove(0),
            // The next line shows that it is over.
            ProgressStyle::Plain => {}
            ProgressStyle::Json => {
                let elapsed = crate::base::text::duration(running.since.elapsed());
                let activity = format!("{} ended after {elapsed}.", running.subject());
                progress.show(progress.event(ProgressKind::End, 0, &running, activity), 0);
            }
        }
    }
}

fn further(purpose: Purpose) -> Option<String> {
    (purpose != Purpose::Gate).then(|| purpose.to_string())
}

fn can_redraw() -> bool {
    io::stderr().is_terminal() && env::var_os("TERM").is_some_and(|term| term != "dumb")
}
