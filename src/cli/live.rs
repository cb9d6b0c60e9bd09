//! Everything that is printed while suites run.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use super::args::Args;
use crate::analyze::{Account, Block, empty_pass_warning};
use crate::exec::{End, EntryOutcome, Execution, Observer};
use crate::plan::{Entry, Note, Plan, Run};
use crate::render::clean;
use crate::render::report::TextReport;
use crate::render::tail::{self, Tails};
use crate::terminal::console::Console;
use crate::terminal::progress::Progress;
use crate::terminal::stream::Stream;

pub struct Live<'a> {
    plan: &'a Plan,
    args: &'a Args,
    console: Console,
    progress: Option<Arc<Progress>>,
    stream: Option<Stream>,
    printed: Mutex<Printed>,
}

struct Printed {
    /// `None` when stdout carries another format.
    text: Option<TextReport>,
    notes: Vec<Note>,
}

impl<'a> Live<'a> {
    pub fn start(
        plan: &'a Plan,
        args: &'a Args,
        console: Console,
        text: Option<TextReport>,
        deadline: Option<Instant>,
    ) -> Self {
        if let Some(text) = &text {
            console.out(&text.opening());
        }
        let overlapping = args.jobs.get() > 1 && plan.entries.len() > 1;
        Self {
            plan,
            args,
            console,
            progress: Progress::new(args.progress, console, plan),
            stream: args
                .stream
                .then(|| Stream::new(console, overlapping, deadline)),
            printed: Mutex::new(Printed {
                text,
                notes: Vec::new(),
            }),
        }
    }

    /// The report, to be closed, and the notes that came up.
    pub fn finish(self) -> (Option<TextReport>, Vec<Note>) {
        let printed = self
            .printed
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        (printed.text, printed.notes)
    }

    fn print(&self, entry: &Entry, outcome: &EntryOutcome) {
        let mut printed = self.printed.lock().unwrap_or_else(PoisonError::into_inner);
        let block = Block::new(entry, outcome);
        let warning = block.as_ref().and_then(empty_pass_warning);
        let of_selection = match (entry, &outcome.execution) {
            (Entry::Run(run), Some(execution)) => {
                let run = outcome.performed(run);
                Account::of(run, execution).notes(run)
            }
            _ => Vec::new(),
        };
        for note in outcome
            .notes
            .iter()
            .cloned()
            .chain(warning)
            .chain(of_selection)
        {
            self.console.note(&note);
            printed.notes.push(note);
        }
        if let (Some(block), Some(text)) = (&block, &mut printed.text) {
            self.console.out(&text.next(block));
        }
        if let (Entry::Run(run), Some(execution)) = (entry, &outcome.execution)
            && execution.end == End::Interrupted
        {
            let tail = tail::indented(&Tails::new(self.args.tail, 1).of(run, execution));
            self.console
                .say(&format!("The last output of {}:", run.repo));
            self.console.err(&clean::without_gate_label(&tail));
        }
    }
}

impl Observer for Live<'_> {
    fn started(&self, entry: usize, run: &Run) {
        if let Some(stream) = &self.stream {
            stream.started(run);
        }
        if let Some(progress) = &self.progress {
            progress.started(entry, run);
        }
    }

    fn output(&self, entry: usize, run: &Run, bytes: &[u8]) {
        if let Some(stream) = &self.stream {
            stream.output(entry, run, bytes);
        } else if let Some(progress) = &self.progress {
            progress.output(entry, bytes);
        }
    }

    fn lingers(&self) {
        if let Some(progress) = &self.progress {
            progress.start_clock();
        }
    }

    fn is_congested(&self) -> bool {
        self.stream.as_ref().is_some_and(Stream::is_congested)
    }

    fn ended(&self, entry: usize, run: &Run, execution: &Execution) {
        if let Some(stream) = &self.stream {
            stream.ended(entry, run);
        }
        if let Some(progress) = &self.progress {
            progress.ended(entry, execution);
        }
    }

    fn settled(&self, entry: usize, outcome: &EntryOutcome) {
        if let Some(entry) = self.plan.entries.get(entry) {
            self.print(entry, outcome);
        }
    }
}
