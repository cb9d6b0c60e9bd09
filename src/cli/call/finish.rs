//! Writes and prints what a call came to.

use std::process::ExitCode;
use std::time::Duration;

use super::Call;
use crate::base::platform::Interrupts;
use crate::cli::args::Format;
use crate::cli::autopilot::Autopilot;
use crate::cli::outputs;
use crate::model::note::Note;
use crate::report::terminal::progress::ProgressChoice;
use crate::report::{analysis, digest, dry_run, errand, json, summary};
use crate::workflows::verdict::{Body, CallResult, Exit, Objection, Report};

impl Call<'_> {
    pub(super) fn finish(mut self, mut result: CallResult) -> ExitCode {
        if let Some(warning) = self.autopilot.as_ref().and_then(Autopilot::warning) {
            self.note(warning);
        }
        let console = self.console;
        self.warn_of_allowed(&result);
        result.notes = std::mem::take(&mut self.notes);
        result.signal = Interrupts::signal();
        let phase = self.investigation.phase.as_deref();
        outputs::write(self.args, phase, &mut result, console);
        if let Body::Stopped(stop) = &result.body {
            stop.message.lines().for_each(|line| console.say(line));
        }
        match (self.args.format, &result.body) {
            (Format::Json, _) => {
                let tail = self.args.tail_style();
                console.out(&json::render(&result, tail, json::Detail::Failures));
            }
            (Format::Text, Body::Planned(plan)) => console.out(&dry_run::render(plan)),
            (Format::Text, Body::Ran(report)) => self.close_report(&result, report),
            (Format::Text, Body::Stopped(_)) => {}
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
            Exit::Objected(reason) => {
                let doubt = result.analysis.doubts().next();
                let advice = doubt.filter(|_| matches!(reason, Objection::Finding(_)));
                let advice = advice.map_or("", |finding| &finding.suggestion);
                console.say(&format!("The exit code is 4. {reason}. {advice}"));
            }
            Exit::Success if result.is_excused() => {
                console.say(&format!("The exit code is 0. {}", digest::EXCUSE))
            }
            _ => {}
        }
        for line in self.autopilot.iter().flat_map(Autopilot::summary) {
            console.say(&line);
        }
        if let Body::Ran(report) = &result.body
            && !console.quiet
            && self.args.progress != ProgressChoice::Json
        {
            console.say(&summary::render(&result, report, self.test_time(report)));
        }
        console.flush();
        exit.into()
    }

    fn warn_of_allowed(&mut self, result: &CallResult) {
        let Body::Ran(report) = &result.body else {
            return;
        };
        let allowed = (result.analysis.findings.iter())
            .filter(|finding| report.allowed.allows(finding.kind, &finding.repo));
        for finding in allowed {
            let (repo, kind) = (&finding.repo, finding.kind);
            let text = format!("{repo}: {} (allowed: {kind})", finding.description);
            self.note(Note::warning(text));
        }
    }

    /// Prints what is not printed yet of the text report.
    fn close_report(&mut self, result: &CallResult, report: &Report) {
        let console = self.console;
        let mut text = self.text.take().unwrap_or_else(|| {
            let mut text = self.text_report(report.shape, report.blocks.len());
            console.out(&(text.opening() + &text.next(&report.blocks)));
            text
        });
        console.out(&text.closing(report, result.overall()));
        if self.shows_analysis {
            console.out(&analysis::render(report, &result.analysis));
        }
    }

    /// The time of the call. The runs that `merge` reports took longer than it did.
    fn test_time(&self, report: &Report) -> Duration {
        let longest = report.records().map(|record| record.duration).max();
        self.started.elapsed().max(longest.unwrap_or_default())
    }
}
