//! What a subcommand works with: the options, the console and the current folder.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::cli::args::{Args, Format};
use crate::model::note::Note;
use crate::report::answers::Answer;
use crate::report::clean;
use crate::report::terminal::console::Console;

pub struct Context<'a> {
    pub args: &'a Args,
    pub console: Console,
    pub cwd: PathBuf,
}

impl Context<'_> {
    /// Shows each note as it comes, so that a later stop loses none.
    pub fn notes(&self) -> impl Fn(Note) {
        |note| self.console.note(&note)
    }

    /// Prints `answer` in the format that was asked for, and gives the exit code of success.
    pub fn answer(&self, answer: &impl Answer) -> ExitCode {
        let text: String = match self.args.format {
            Format::Json => clean::json(&answer.json()),
            Format::Text => (answer.lines().iter())
                .map(|line| format!("{}\n", clean::harmless(line)))
                .collect(),
        };
        self.console.out(&text);
        if let Some(advice) = answer.next_step() {
            self.console.note(&Note::new(advice));
        }
        ExitCode::SUCCESS
    }
}
