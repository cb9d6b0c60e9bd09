//! `--progress`: what is running, on stderr.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde::Serialize;

use super::console::Console;
use super::display::{self, RecentOutput};
use crate::base::sync::locked;
use crate::base::text;
use crate::execute::{End, Gate, RunRecord};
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
    /// Never held while drawing, which a paused terminal would block.
    running: Mutex<BTreeMap<usize, Running>>,
    clock: Once,
}

#[derive(Clone, Copy, PartialEq)]
enum ProgressStyle {
    Live,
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
    recent: RecentOutput,
}

impl Running {
    fn new(repo: &str, place: String, command: &str, purpose: Purpose) -> Self {
        Self {
            repo: repo.to_owned(),
            place,
            command: command.to_owned(),
            purpose,
            since: Instant::now(),
            recent: RecentOutput::new(command),
        }
    }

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
            Purpose::Evidence => "The run of further tests of",
            Purpose::Proof => "The trial of the new tests at the base of",
            Purpose::Trace => "The trace of",
            Purpose::List => "The listing of the tests of",
            Purpose::Fix => "The fixer of",
        };
        format!("{what} {}", self.place)
    }

    fn opening(&self) -> String {
        let Self { place, command, .. } = self;
        match self.purpose {
            Purpose::Gate => format!("Running `{command}` in {place}."),
            Purpose::Checkout => format!("Preparing a checkout of {place}: {command}."),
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
        let running = Running::new(repo, repo.to_owned(), step, Purpose::Checkout);
        progress.add(0, running);
        Some(Preparing(progress))
    }

    /// For the jobs at the places `runs`. `None` where no progress is wanted.
    pub fn new(choice: ProgressChoice, console: Console, runs: Vec<usize>) -> Option<Arc<Self>> {
        let view = match choice {
            _ if console.quiet => return None,
            ProgressChoice::None => return None,
            ProgressChoice::Auto if can_redraw() => ProgressStyle::Live,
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
        if view == ProgressStyle::Live {
            display::open();
            progress.start_clock();
        }
        Some(progress)
    }

    /// Starts the frames or heartbeats. Their thread costs a quick suite a tenth of its time, so it waits for this.
    pub fn start_clock(self: &Arc<Self>) {
        let period = match self.view {
            ProgressStyle::Live => FRAME,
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

    pub fn started(&self, job: &Job) {
        let folder = job.command().dir.strip_prefix(&job.suite.root).ok();
        let place = match folder
            .filter(|_| job.suite.shares_block && job.command().dir != job.suite.root)
        {
            Some(folder) => format!("{}/{}", job.suite.repo, folder.display()),
            None => job.suite.repo.clone(),
        };
        let running = Running::new(&job.suite.repo, place, &job.command().text, job.purpose);
        self.add(job.place, running);
    }

    fn add(&self, entry: usize, running: Running) {
        let activity = running.opening();
        self.show(
            self.event(ProgressKind::Start, entry, &running, activity),
            entry,
        );
        locked(&self.running).insert(entry, running);
    }

    pub fn output(&self, entry: usize, bytes: &[u8]) {
        if self.view == ProgressStyle::Live
            && let Some(running) = locked(&self.running).get_mut(&entry)
        {
            running.recent.push(bytes);
        }
    }

    fn remove(&self, entry: usize) -> Option<Running> {
        let running = locked(&self.running).remove(&entry);
        if self.view == ProgressStyle::Live {
            self.draw();
        }
        running
    }

    fn draw(&self) {
        let line = |(&entry, running): (&usize, &Running)| {
            let mut label = self.counter(entry) + &clean::text(&running.place);
            label.extend(further(running.purpose).map(|purpose| format!(" ({purpose})")));
            running.recent.line(&label, running.since.elapsed())
        };
        display::draw(|| locked(&self.running).iter().map(line).collect());
    }

    pub fn ended(&self, record: &RunRecord) {
        let entry = record.job.place;
        let Some(running) = self.remove(entry) else {
            return;
        };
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
            text::duration(record.duration)
        );
        let event = ProgressEvent {
            result: is_gate.then_some(result),
            elapsed_ms: record.duration.as_millis(),
            ..self.event(ProgressKind::End, entry, &running, activity)
        };
        self.show(event, entry);
    }

    fn tick(&self) {
        if self.view == ProgressStyle::Live {
            return self.draw();
        }
        // The lock is held throughout, so that no heartbeat follows its run's end.
        for (&entry, running) in locked(&self.running).iter() {
            let elapsed = text::duration(running.since.elapsed());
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
            ProgressStyle::Live => {}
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
}

/// See [`Progress::preparing`].
pub struct Preparing(Arc<Progress>);

impl Drop for Preparing {
    fn drop(&mut self) {
        let Self(progress) = self;
        // In the other styles, what comes next shows that it is over.
        if let Some(running) = progress.remove(0)
            && progress.view == ProgressStyle::Json
        {
            let elapsed = text::duration(running.since.elapsed());
            let activity = format!("{} ended after {elapsed}.", running.subject());
            progress.show(progress.event(ProgressKind::End, 0, &running, activity), 0);
        }
    }
}

fn further(purpose: Purpose) -> Option<String> {
    (purpose != Purpose::Gate).then(|| purpose.to_string())
}

fn can_redraw() -> bool {
    io::stderr().is_terminal() && env::var_os("TERM").is_some_and(|term| term != "dumb")
}
