//! The two output streams. Writing never fails: a reader that went away changes no verdict.

use std::env;
use std::io::{self, ErrorKind, IsTerminal};
use std::sync::OnceLock;

use anstyle::Style;

use super::{display, relay};
use crate::base::platform::{self, Interrupts};
use crate::model::note::{Level, Note};
use crate::report::clean;
use crate::report::palette::{NOTE, Palette, WARNING};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ColorChoice {
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Debug, Clone, Copy)]
pub struct Console {
    pub stdout: Palette,
    pub stderr: Palette,
    /// stdout is a terminal, or is coloured like one.
    pub is_read_by_person: bool,
    /// `-q`: no notes and no progress.
    pub quiet: bool,
}

/// The signal after which nothing more is written.
static SILENCED_BY: OnceLock<i32> = OnceLock::new();

fn is_silenced() -> bool {
    Interrupts::signal().is_some_and(|signal| SILENCED_BY.get() == Some(&signal))
}

impl Console {
    /// For a call that `signal` replaces with another, and whose last words would only mislead.
    pub fn fall_silent_on(signal: i32) {
        SILENCED_BY.get_or_init(|| signal);
    }

    pub fn new(color: ColorChoice, quiet: bool) -> Self {
        Self {
            stdout: palette(color, &io::stdout()),
            stderr: palette(color, &io::stderr()),
            is_read_by_person: color == ColorChoice::Always || io::stdout().is_terminal(),
            quiet,
        }
    }

    /// Writes `text` to stdout as it is, at once.
    pub fn out(self, text: &str) {
        if is_silenced() {
            return;
        }
        relay::catch_up();
        if let Err(error) =
            display::step_aside(|| platform::write_unbuffered(io::stdout().lock(), text))
            && error.kind() != ErrorKind::BrokenPipe
        {
            self.note(&Note::warning(format!(
                "Could not write to stdout: {error}."
            )));
        }
    }

    /// Writes `text` to stderr as it is.
    pub fn err(self, text: &str) {
        if !is_silenced() && !relay::offer(text) {
            write_stderr(text);
        }
    }

    /// From now on writing to stderr never blocks, and [`Console::flush`] is due before the exit.
    pub fn relay_stderr(self) {
        relay::open(write_stderr);
    }

    pub fn flush(self) {
        relay::finish();
    }

    /// Writes one line of any text to stderr.
    pub fn say(self, line: &str) {
        self.err(&format!("{}\n", clean::harmless(line)));
    }

    pub fn note(self, note: &Note) {
        match note.level {
            Level::Note if self.quiet => {}
            Level::Note => self.labelled(NOTE, "note:", &note.text),
            Level::Warning => self.labelled(WARNING, "warning:", &note.text),
        }
    }

    fn labelled(self, style: Style, label: &str, text: &str) {
        let label = self.stderr.paint(style, label);
        self.err(&format!("{label} {}\n", clean::harmless(text)));
    }
}

fn write_stderr(text: &str) {
    // There is nowhere left to report this failure.
    let _ = display::step_aside(|| platform::write_unbuffered(io::stderr().lock(), text));
}

fn palette(choice: ColorChoice, stream: &impl IsTerminal) -> Palette {
    let colored = match choice {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto => {
            env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                && env::var_os("TERM").is_none_or(|term| term != "dumb")
                && stream.is_terminal()
        }
    };
    Palette { colored }
}
