//! One call: it is planned, its runs are executed, and their result is handed on.

mod finish;
mod planning;

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use super::args::{Args, FailOn, Format};
use super::autopilot::Autopilot;
use super::investigation::{Aftermath, Investigation};
use super::live::Live;
use super::outputs;
use crate::base::platform::Interrupts;
use crate::execute;
use crate::model::note::Note;
use crate::plan::{Allowed, NotRun, Plan, Run, Shape};
use crate::report::tail::{TailStyle, Tails};
use crate::report::terminal::console::Console;
use crate::report::text::TextReport;
use crate::workflows::verdict::{Analysis, Body, CallResult, Report, Sharding, Stop, StopKind};

/// When the blocks of the text report are printed.
#[derive(Clone, Copy, PartialEq)]
pub enum Printing {
    AsItRuns,
    /// A later execution may take this one's place.
    AtTheEnd,
}

pub struct Call<'a> {
    pub args: &'a Args,
    pub console: Console,
    pub autopilot: Option<Autopilot>,
    started: Instant,
    notes: Vec<Note>,
    rejected_arguments: Vec<String>,
    /// What the arguments asked for that is not in the plan.
    unplanned: Vec<NotRun>,
    allowed: Allowed,
    /// The analysis follows the text report.
    pub shows_analysis: bool,
    pub investigation: Investigation,
    pub sharding: Option<Sharding>,
    /// Where the next runs keep their output.
    log_dir: Option<PathBuf>,
    analysis: Analysis,
    file_failed: bool,
    /// The text report, once its first part is printed.
    text: Option<TextReport>,
}

impl<'a> Call<'a> {
    pub fn new(args: &'a Args) -> Self {
        Self {
            args,
            console: Console::new(args.color, args.quiet),
            autopilot: None,
            started: Instant::now(),
            notes: Vec::new(),
            rejected_arguments: Vec::new(),
            unplanned: Vec::new(),
            allowed: Allowed::default(),
            shows_analysis: args.shows_analysis(),
            investigation: Investigation::default(),
            sharding: None,
            log_dir: args.log_dir.clone(),
            analysis: Analysis::default(),
            file_failed: false,
            text: None,
        }
    }

    pub fn run(self) -> ExitCode {
        match enter(self.args) {
            Ok(cwd) => self.conduct(|call| call.once(&cwd)),
            Err(stop) => self.finish(CallResult::stopped(stop)),
        }
    }

    /// Takes `steps`, then writes and prints what they came to.
    pub fn conduct(
        mut self,
        steps: impl FnOnce(&mut Self) -> Result<CallResult, Stop>,
    ) -> ExitCode {
        // From here on a signal still gets its result. Should this fail, every run says why.
        let _ = Interrupts::catch();
        let result = outputs::claim(self.args).and_then(|()| steps(&mut self));
        let result = result.unwrap_or_else(|stop| self.result(Body::Stopped(stop)));
        self.finish(result)
    }

    /// Plans from the folder `cwd`, and runs the plan unless this is a dry run.
    pub fn once(&mut self, cwd: &Path) -> Result<CallResult, Stop> {
        let mut plan = self.plan(cwd)?;
        if let Some(shard) = self.args.shard {
            plan = self.share(&plan, shard);
        }
        let body = match plan {
            plan if self.args.dry_run => Body::Planned(plan),
            plan => Body::Ran(self.execute(&plan, Printing::AsItRuns)),
        };
        Ok(self.result(body))
    }

    pub fn note(&mut self, note: Note) {
        self.console.note(&note);
        self.notes.push(note);
    }

    /// Gives the runs of a round of `regress loop` a folder of their own under `--log-dir`.
    pub fn enter_round(&mut self, number: u32) {
        let folder = format!("round-{number}");
        self.log_dir = self.args.log_dir.as_ref().map(|dir| dir.join(folder));
    }

    fn text_report(&self, shape: Shape, most_blocks: usize) -> TextReport {
        let style = TailStyle {
            shows_source: self.console.is_read_by_person,
            ..self.args.tail_style()
        };
        TextReport::new(shape, self.console.stdout, Tails::new(style, most_blocks))
    }

    fn options(&self) -> execute::Options {
        let deadline = self.args.deadline.filter(|limit| !limit.is_zero());
        execute::Options {
            jobs: self.args.jobs,
            deadline: deadline.and_then(|limit| self.started.checked_add(limit)),
            tail_lines: self.args.tail_style().lines(),
            log_dir: self.log_dir.clone(),
        }
    }

    /// Executes a run that gets no block. `None` if it was interrupted.
    pub fn execute_aside(&mut self, run: Run) -> Option<execute::RunRecord> {
        let options = self.options();
        let mut aftermath = Aftermath::default();
        let record = aftermath.execute(run, self.args, &options, self.console);
        self.notes.extend(aftermath.notes);
        self.file_failed |= aftermath.log_failed;
        record
    }

    pub fn execute(&mut self, plan: &Plan, printing: Printing) -> Report {
        let options = self.options();
        let text = (self.args.format == Format::Text && printing == Printing::AsItRuns)
            .then(|| self.text_report(plan.shape, plan.entries.len()));
        let live = Live::start(plan, self.args, self.console, text, options.deadline);
        let outcome = execute::execute(plan, &options, &live);
        let (text, notes) = live.finish();
        self.text = text;
        self.notes.extend(notes);
        self.file_failed |= outcome.log_failed;
        if let Some(sharding) = &mut self.sharding {
            sharding.settle(plan, &outcome.entries);
        }
        let mut report = Report::new(plan, &outcome.entries, self.allowed.clone());
        report.not_run.extend_from_slice(&self.unplanned);
        let (analysis, aftermath) =
            (self.investigation).analyze(&mut report, self.args, &options, self.console);
        self.analysis = analysis;
        self.notes.extend(aftermath.notes);
        self.file_failed |= aftermath.log_failed;
        report
    }

    /// The result as it stands, with the analysis of the latest execution.
    pub fn result(&mut self, body: Body) -> CallResult {
        CallResult {
            body,
            analysis: std::mem::take(&mut self.analysis),
            errand: None,
            sharding: self.sharding.clone(),
            strict: self.args.analysis.strict,
            excuses_explained: self.args.triage.fail_on == Some(FailOn::Regression),
            notes: self.notes.clone(),
            rejected_arguments: self.rejected_arguments.clone(),
            signal: Interrupts::signal(),
            file_failed: self.file_failed,
        }
    }
}

/// Follows each `-C` in turn, and returns the folder that they lead to.
pub fn enter(args: &Args) -> Result<PathBuf, Stop> {
    for dir in args.directories.iter().filter(|dir| !dir.is_empty()) {
        env::set_current_dir(dir).map_err(|error| {
            let message = format!(
                "Cannot change to `{}`: {error}. Check the `-C` option.",
                dir.display()
            );
            Stop::new(StopKind::Usage, &message)
        })?;
    }
    env::current_dir().map_err(|error| {
        let message = format!("Cannot use the current folder: {error}. Change to another one.");
        Stop::new(StopKind::InvalidInput, &message)
    })
}
