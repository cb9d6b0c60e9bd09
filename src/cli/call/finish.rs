//! Writes and prints what a call came to.

use std::process::ExitCode;

use super::Call;
use crate::cli::args::Format;
use crate::cli::autopilot::Autopilot;
use crate::cli::outputs;
use crate::platform::Interrupts;
use crate::render::report::TextReport;
use crate::render::tail::Tails;
use crate::render::{digest, dry_run, errand, json};
use crate::verdict::{Body, CallResult, Exit};

impl Call<'_> {
    pub(super) fn finish(mut self, mut result: CallResult) -> ExitCode {
        if let Some(warning) = self.autopilot.as_ref().and_then(Autopilot::warning) {
            self.note(warning);
        }
        let console = self.console;
        result.notes = self.notes;
        result.signal = Interrupts::signal();
        let phase = self.investigation.phase.as_deref();
        outputs::write(self.args, phase, &mut result, console);
        if let Body::Stopped(stop) = &result.body {
            stop.message.lines().for_each(|line| console.say(line));
        }
        match (self.args.format, &result.body, &mut self.text) {
            (Format::Json, ..) => console.out(&json::render(
                &result,
                self.args.tail,
                json::Detail::Failures,
            )),
            (Format::Text, Body::Planned(plan), _) => console.out(&dry_run::render(plan)),
            (Format::Text, Body::Ran(report), text) => {
                let text = text.get_or_insert_with(|| {
                    let tails = Tails::new(self.args.tail, report.blocks.len());
                    let mut text = TextReport::new(report.shape, console.stdout, tails);
                    console.out(&text.opening());
                    report
                        .blocks
                        .iter()
                        .for_each(|block| console.out(&text.next(block)));
                    text
                });
                console.out(&text.closing(report, result.overall()));
                if let Some(analysis) = &result.analysis {
                    console.out(&crate::render::analysis::render(report, analysis));
                }
            }
            (Format::Text, ..) => {}
        }
        match (self.args.format, &result.errand) {
            (Format::Text, Some(done)) => console.out(&errand::render(done)),
            (Format::Json, Some(done)) => {
                errand::ticked(done).iter().for_each(|it| console.say(it))
            }
            (_, None) => {}
        }
        let (_, exit) = result.verdict();
        match exit {
            Exit::Objected(reason) => console.say(&format!("The exit code is 4. {reason}.")),
            Exit::Success if result.is_excused() => {
                console.say(&format!("The exit code is 0. {}", digest::EXCUSE))
            }
            _ => {}
        }
        for line in self.autopilot.iter().flat_map(Autopilot::summary) {
            console.say(&line);
        }
        console.flush();
        exit.into()
    }
}
