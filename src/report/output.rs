//! All that a call prints and writes, from its first note to its last line.

use std::any::Any;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Instant;

use super::files::ResultFiles;
use super::tail::{TailStyle, Tails};
use super::terminal::console::Console;
use super::terminal::live::Live;
use super::terminal::notes;
use super::terminal::progress::{Progress, ProgressChoice};
use super::text::TextReport;
use super::{Format, analysis, dry_run, json, subcommand, summary, verification};
use crate::base::platform::Interrupts;
use crate::base::sync::locked;
use crate::execute::{Display, Observer};
use crate::model::note::{Level, Note};
use crate::plan::{Job, Plan, Shape};
use crate::workflows::run::Reporter;
use crate::workflows::verdict::{Block, Body, CallResult, EXCUSE, Exit, Objection, Report};

pub struct OutputOptions {
    pub format: Format,
    pub progress: ProgressChoice,
    /// `--stream`.
    pub streams: bool,
    pub is_parallel: bool,
    pub is_dry_run: bool,
    /// The analysis follows the text report.
    pub shows_analysis: bool,
    /// The screen of `verify` takes the place of the text report.
    pub is_verifying: bool,
}

pub struct Output {
    pub console: Console,
    pub options: OutputOptions,
    pub files: ResultFiles,
    pub started: Instant,
    notes: Mutex<Vec<Note>>,
    /// The text report, once its first part is printed.
    text: Mutex<Option<TextReport>>,
}

impl Output {
    pub fn new(console: Console, options: OutputOptions, files: ResultFiles) -> Self {
        Self {
            console,
            options,
            files,
            started: Instant::now(),
            notes: Mutex::default(),
            text: Mutex::default(),
        }
    }

    /// Writes the result files and prints the rest of `result`. `remarks` stand before the summary.
    pub fn finish(&self, mut result: CallResult, remarks: &[String]) -> ExitCode {
        let console = self.console;
        self.warn_of_allowed(&result);
        result.notes = self.notes();
        result.signal = Interrupts::signal();
        self.files.write(&mut result, console);
        if let Body::Stopped(stop) = &result.body {
            stop.message.lines().for_each(|line| console.say(line));
        }
        match (self.options.format, &result.body) {
            (Format::Json, _) => {
                console.out(&json::render(
                    &result,
                    self.files.tail,
                    json::Detail::Failures,
                ));
            }
            (Format::Text, Body::Planned(plan)) => console.out(&dry_run::render(plan)),
            (Format::Text, Body::Ran(report)) => self.close_report(&result, report),
            (Format::Text, Body::Stopped(_)) => {}
        }
        match (self.options.format, &result.subcommand) {
            (Format::Text, Some(done)) => console.out(&subcommand::render(done)),
            (Format::Json, Some(done)) => subcommand::ticked(done)
                .iter()
                .for_each(|it| console.say(it)),
            (_, None) => {}
        }
        let exit = result.exit();
        match exit {
            _ if self.options.is_verifying => {}
            Exit::Objected(reason) => {
                let doubt = result.report().and_then(|report| report.doubts().next());
                let advice = doubt.filter(|_| matches!(reason, Objection::Finding(_)));
                let advice = advice.map_or("", |finding| &finding.suggestion);
                console.say(&format!("The exit code is 4. {reason}. {advice}"));
            }
            Exit::Success if result.is_excused() => {
                console.say(&format!("The exit code is 0. {EXCUSE}"))
            }
            _ => {}
        }
        remarks.iter().for_each(|line| console.say(line));
        if let Body::Ran(report) = &result.body
            && !console.quiet
            && !self.options.is_verifying
            && self.options.progress != ProgressChoice::Json
        {
            // The runs that `merge` reports took longer than it did.
            let longest = report.records().map(|record| record.duration).max();
            let took = self.started.elapsed().max(longest.unwrap_or_default());
            console.say(&summary::render(&result, report, took));
        }
        console.flush();
        exit.into()
    }

    fn warn_of_allowed(&self, result: &CallResult) {
        for finding in result
            .report()
            .into_iter()
            .flat_map(Report::allowed_findings)
        {
            let (repo, kind) = (&finding.repo, finding.kind);
            let text = format!("{repo}: {} (allowed: {kind})", finding.description);
            self.note(Note::warning(text));
        }
    }

    /// Prints what is not printed yet of the text report.
    fn close_report(&self, result: &CallResult, report: &Report) {
        let console = self.console;
        if let Some(found) = result.verification() {
            return console.out(&verification::render(result, report, found, console.stdout));
        }
        let mut text = locked(&self.text).take().unwrap_or_else(|| {
            let mut text = self.start_text(report.shape, report.blocks.len());
            console.out(&text.next(&report.blocks));
            text
        });
        console.out(&text.closing(report, result.overall()));
        if self.options.shows_analysis || report.policy.looks_beyond_gate() {
            console.out(&analysis::render(report));
        }
    }

    fn start_text(&self, shape: Shape, most_blocks: usize) -> TextReport {
        let style = TailStyle {
            shows_source: self.console.is_read_by_person,
            ..self.files.tail
        };
        let text = TextReport::new(shape, self.console.stdout, Tails::new(style, most_blocks));
        self.console.out(&text.opening());
        text
    }
}

impl Display for Output {
    fn note(&self, note: Note) {
        self.console.note(&note);
        locked(&self.notes).push(note);
    }

    fn watch(&self, jobs: &[Job], deadline: Option<Instant>) -> Box<dyn Observer + '_> {
        Box::new(Live::start(self, jobs, deadline))
    }

    fn preparing(&self, repo: &str, step: &str) -> Box<dyn Any> {
        Box::new(Progress::preparing(
            self.options.progress,
            self.console,
            repo,
            step,
        ))
    }
}

impl Reporter for Output {
    fn plan_notes(&self, planned: &[Note]) {
        match self.options.is_dry_run {
            true => planned.iter().for_each(|note| self.console.note(note)),
            false if self.options.is_verifying => {
                let warnings = planned.iter().filter(|it| it.level == Level::Warning);
                warnings.for_each(|note| self.console.note(note));
            }
            false => notes::summarise(self.console, planned),
        }
        locked(&self.notes).extend_from_slice(planned);
    }

    fn notes(&self) -> Vec<Note> {
        locked(&self.notes).clone()
    }

    fn open_report(&self, plan: &Plan) {
        let is_text = self.options.format == Format::Text && !self.options.is_verifying;
        *locked(&self.text) = is_text.then(|| self.start_text(plan.shape, plan.entries.len()));
    }

    fn add_blocks(&self, blocks: &[Block]) {
        if let Some(text) = &mut *locked(&self.text) {
            self.console.out(&text.next(blocks));
        }
    }
}
