//! Questions on a terminal.

use std::io::{self, ErrorKind, IsTerminal};
use std::{fmt, thread};

use dialoguer::console::Term;
use dialoguer::theme::Theme;
use dialoguer::{Input, Select};
use nix::sys::termios::{SetArg, tcgetattr, tcsetattr};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::render::clean;

pub struct Choice {
    pub label: &'static str,
    pub description: &'static str,
}

pub const MODE_QUESTION: &str = "Run the full suite or a specific scope?";
pub const FULL_SUITE: Choice = Choice {
    label: "Full suite (Recommended)",
    description: "Run every test.",
};
pub const SCOPED: Choice = Choice {
    label: "Scoped to specific domain(s)/use-case(s)",
    description: "Focus on the flows you're actively touching.",
};

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} — {}", self.label, self.description)
    }
}

/// The person left the question, or a signal ended it.
#[derive(Debug, Default)]
pub struct NoAnswer {
    pub signal: Option<i32>,
}

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// The index of the chosen item.
pub fn select(question: &'static str, items: &[impl fmt::Display]) -> Result<usize, NoAnswer> {
    let items: Vec<_> = items.iter().map(|item| clean::text(&item.to_string())).collect();
    ask(move || Select::with_theme(&Plain).with_prompt(question).items(&items).default(0).interact_opt())
}

/// A line that is not blank.
pub fn input(label: &'static str) -> Result<String, NoAnswer> {
    ask(move || {
        let answer: String = Input::with_theme(&Plain).with_prompt(label).allow_empty(true).interact()?;
        Ok(Some(answer.trim().to_owned()).filter(|answer| !answer.is_empty()))
    })
}

/// Runs `question` on a thread, so that a signal can end it and still leave the terminal usable.
fn ask<T: Send + 'static>(
    question: impl FnOnce() -> dialoguer::Result<Option<T>> + Send + 'static,
) -> Result<T, NoAnswer> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP, SIGQUIT]).or(Err(NoAnswer::default()))?;
    let modes = tcgetattr(io::stdin());
    let waiting = signals.handle();
    let asking = thread::spawn(move || {
        let answer = question();
        waiting.close();
        answer
    });
    let signal = match signals.forever().next() {
        Some(signal) => Some(signal),
        None => match asking.join() {
            Ok(Ok(Some(answer))) => return Ok(answer),
            Ok(Err(dialoguer::Error::IO(error))) if error.kind() == ErrorKind::Interrupted => Some(SIGINT),
            _ => None,
        },
    };
    // The terminal may be gone, and then there is nothing to restore.
    let _ = modes.and_then(|modes| tcsetattr(io::stdin(), SetArg::TCSANOW, &modes));
    let _ = Term::stderr().show_cursor();
    Err(NoAnswer { signal })
}

/// dialoguer's simple theme, without the colon that it puts after a question mark.
struct Plain;

impl Theme for Plain {
    fn format_select_prompt(&self, f: &mut dyn fmt::Write, question: &str) -> fmt::Result {
        f.write_str(question)
    }

    fn format_select_prompt_selection(&self, f: &mut dyn fmt::Write, question: &str, item: &str) -> fmt::Result {
        let label = item.split_once(" — ").map_or(item, |(label, _)| label);
        write!(f, "{question} {label}")
    }
}
