//! The two output streams. Writing never fails: a reader that went away changes no verdict.

use std::env;
use std::io::{self, ErrorKind, IsTerminal};

use anstyle::{AnsiColor, Style};

use super::{clean, display, relay};
use crate::plan::{Level, Note};
use crate::platform;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();
const NOTE: Style = AnsiColor::Cyan.on_default().bold();

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ColorChoice {
    #[default]
    Auto,
    Always,
    Never,
}

/// Whether one stream takes colour.
#[derive(Debug, Clone, Copy)]
pub struct Palette {
    pub colored: bool,
}

impl Palette {
    fn new(choice: ColorChoice, stream: &impl IsTerminal) -> Self {
        let colored = match choice {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                    && env::var_os("TERM").is_none_or(|term| term != "dumb")
                    && stream.is_terminal()
            }
        };
        Self { colored }
    }

    pub fn paint(self, style: Style, text: &str) -> String {
        if self.colored {
            format!("{style}{text}{style:#}")
        } else {
            text.to_owned()
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Console {
    pub stdout: Palette,
    pub stderr: Palette,
    /// `-q`: no notes and no progress.
    pub quiet: bool,
}

impl Console {
    pub fn new(color: ColorChoice, quiet: bool) -> Self {
        Self {
            stdout: Palette::new(color, &io::stdout()),
            stderr: Palette::new(color, &io::stderr()),
            quiet,
        }
    }

    /// Writes `text` to stdout as it is, at once.
    pub fn out(self, text: &str) {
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
        if !relay::offer(text) {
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
        self.err(&format!("{}\n", harmless(line)));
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
        self.err(&format!("{label} {}\n", harmless(text)));
    }
}

fn harmless(line: &str) -> String {
    clean::without_gate_label(&clean::text(line))
}

fn write_stderr(text: &str) {
    // There is nowhere left to report this failure.
    let _ = display::step_aside(|| platform::write_unbuffered(io::stderr().lock(), text));
}
