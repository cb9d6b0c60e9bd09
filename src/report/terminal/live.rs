//! What is shown of jobs while they run: progress, streamed output, and the notes of each as it ends.

use std::sync::Arc;
use std::time::Instant;

use super::progress::Progress;
use super::stream::Stream;
use crate::execute::{Display, End, JobOutcome, Observer, RunRecord};
use crate::model::note::Note;
use crate::plan::{Job, Tree};
use crate::report::clean;
use crate::report::output::Output;
use crate::report::tail::{self, Tails};

pub struct Live<'a> {
    output: &'a Output,
    progress: Option<Arc<Progress>>,
    stream: Option<Stream>,
}

impl<'a> Live<'a> {
    pub fn start(output: &'a Output, jobs: &[Job], deadline: Option<Instant>) -> Self {
        let (options, console) = (&output.options, output.console);
        let overlapping = options.is_parallel && jobs.len() > 1;
        Self {
            output,
            progress: Progress::new(
                options.progress,
                console,
                jobs.iter().map(|job| job.place).collect(),
            ),
            stream: (options.streams).then(|| Stream::new(console, overlapping, deadline)),
        }
    }
}

impl Observer for Live<'_> {
    fn started(&self, job: &Job) {
        if let Some(stream) = &self.stream {
            stream.started(job);
        }
        if let Some(progress) = &self.progress {
            progress.started(job);
        }
    }

    fn output(&self, job: &Job, bytes: &[u8]) {
        if let Some(stream) = &self.stream {
            stream.output(job, bytes);
        } else if let Some(progress) = &self.progress {
            progress.output(job.place, bytes);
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

    fn ended(&self, record: &RunRecord) {
        if let Some(stream) = &self.stream {
            stream.ended(&record.job);
        }
        if let Some(progress) = &self.progress {
            progress.ended(record);
        }
    }

    fn settled(&self, job: &Job, outcome: &JobOutcome) {
        for Note { level, text } in outcome.notes.iter().cloned() {
            let text = match job.tree {
                Tree::Working => text,
                Tree::Protected | Tree::Base => {
                    format!("{text} (in the {} run)", job.purpose)
                }
            };
            self.output.note(Note { level, text });
        }
        if let Some(record) = outcome
            .record
            .as_ref()
            .filter(|it| it.end == End::Interrupted)
        {
            let console = self.output.console;
            let tail = Tails::new(self.output.files.tail, 1).of(record);
            let tail = tail::indented(&tail, console.stderr);
            console.say(&format!("The last output of {}:", job.suite.repo));
            console.err(&clean::without_gate_label(&tail));
        }
    }
}
