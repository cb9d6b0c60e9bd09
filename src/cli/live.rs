//! Everything that is printed while suites run.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use super::args::Args;
use crate::execute::{End, EntryOutcome, Observer, RunRecord};
use crate::model::note::Note;
use crate::plan::{Plan, Purpose, Run};
use crate::report::clean;
use crate::report::tail::{self, Tails};
use crate::report::terminal::console::Console;
use crate::report::terminal::progress::Progress;
use crate::report::terminal::stream::Stream;
use crate::report::text::TextReport;
use crate::workflows::verdict::{Account, Block, pass_warning};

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
    /// The suites so far of a block that has more to come.
    pending: Vec<Block>,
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
                pending: Vec::new(),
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

    fn print(&self, index: usize, outcome: &EntryOutcome) {
        let Some((entry, later)) = self.plan.entries[index..].split_first() else {
            return;
        };
        let printed = &mut *self.printed.lock().unwrap_or_else(PoisonError::into_inner);
        let block = Block::new(entry, outcome);
        let is_gate = entry.run().is_none_or(|run| run.purpose == Purpose::Gate);
        let records = block.iter().filter_map(Block::record);
        let of_selection = (outcome.record.iter()).flat_map(|it| Account::of(it).notes(&it.run));
        // What a further run shows is triage's to judge, and says nothing of the call.
        let of_results = records.filter_map(pass_warning).chain(of_selection);
        let of_run = outcome.notes.iter().map(|note| match entry.run() {
            Some(run) if !is_gate => Note {
                text: format!("{} (in the {} run)", note.text, run.purpose.label()),
                ..note.clone()
            },
            _ => note.clone(),
        });
        for note in of_run.chain(of_results.filter(|_| is_gate)) {
            self.console.note(&note);
            printed.notes.push(note);
        }
        if let Some(text) = &mut printed.text {
            printed.pending.extend(block);
            if !later
                .first()
                .is_some_and(|next| entry.shares_block_with(next))
            {
                self.console.out(&text.next(&printed.pending));
                printed.pending.clear();
            }
        }
        if let Some(record) = &outcome.record
            && record.end == End::Interrupted
        {
            let tail = Tails::new(self.args.tail_style(), 1).of(record);
            let tail = tail::indented(&tail, self.console.stderr);
            self.console
                .say(&format!("The last output of {}:", record.run.repo));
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

    fn ended(&self, entry: usize, record: &RunRecord) {
        if let Some(stream) = &self.stream {
            stream.ended(entry, &record.run);
        }
        if let Some(progress) = &self.progress {
            progress.ended(entry, record);
        }
    }

    fn settled(&self, entry: usize, outcome: &EntryOutcome) {
        self.print(entry, outcome);
    }
}
