//! Questions on a terminal. There is no answer when the person leaves one, or a signal ends it.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fmt, thread};

use derive_more::Display;
use dialoguer::console::Term;
use dialoguer::theme::Theme;
use dialoguer::{MultiSelect, Select};

use crate::base::platform::{Interrupts, TerminalModes};
use crate::report::clean;
use crate::report::terminal::console::Console;

const SIGNAL_CHECK: Duration = Duration::from_millis(50);

#[derive(Display)]
#[display("{label} — {description}")]
pub struct ModeOption {
    pub label: &'static str,
    pub description: &'static str,
}

pub const MODE_QUESTION: &str = "Run the full suite or a specific scope?";
pub const FULL_SUITE: ModeOption = ModeOption {
    label: "Full suite (Recommended)",
    description: "Run every test.",
};
pub const SCOPED: ModeOption = ModeOption {
    label: "Scoped to specific domain(s)/use-case(s)",
    description: "Focus on the flows you're actively touching.",
};

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// The chosen one of `items`.
pub fn select<T>(question: &'static str, items: Vec<T>, label: impl Fn(&T) -> String) -> Option<T> {
    let labels = Vec::from_iter(items.iter().map(|item| clean::text(&label(item))));
    let chosen = ask(move || {
        let select = Select::with_theme(&Plain).with_prompt(question);
        select.items(&labels).default(0).interact_opt()
    });
    items.into_iter().nth(chosen?)
}

/// The marked ones of `items`, if there are any.
pub fn select_many<'a, T>(
    question: &'static str,
    items: &'a [T],
    label: impl Fn(&T) -> String,
) -> Option<Vec<&'a T>> {
    let labels = Vec::from_iter(items.iter().map(|item| clean::text(&label(item))));
    let marked = ask(move || {
        let select = MultiSelect::with_theme(&Plain).with_prompt(question);
        select.items(&labels).report(false).interact_opt()
    })?;
    (!marked.is_empty()).then(|| marked.iter().filter_map(|&at| items.get(at)).collect())
}

/// A line that is not blank. The terminal's own editing applies, Ctrl-D included, which dialoguer would ignore.
pub fn input(console: Console, label: &str) -> Option<String> {
    console.err(&format!("{label}: "));
    let line = ask(|| Ok(io::stdin().lines().next().transpose()?));
    if line.is_none() {
        console.err("\n");
    }
    Some(line?.trim().to_owned()).filter(|line| !line.is_empty())
}

/// Leaves the terminal usable, also when a signal ends `question`.
fn ask<T: Send + 'static>(
    question: impl FnOnce() -> dialoguer::Result<Option<T>> + Send + 'static,
) -> Option<T> {
    let modes = TerminalModes::save();
    if let Some(Ok(Some(answer))) = unless_interrupted(question) {
        return Some(answer);
    }
    modes.restore();
    let _ = Term::stderr().show_cursor();
    None
}

/// Runs `wait` on a thread, and gives up on it at a signal.
pub fn unless_interrupted<T: Send + 'static>(
    wait: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(wait()));
    while Interrupts::signal().is_none() {
        match receiver.recv_timeout(SIGNAL_CHECK) {
            Err(RecvTimeoutError::Timeout) => {}
            result => return result.ok(),
        }
    }
    None
}

/// dialoguer's simple theme, without the colon that it puts after a question mark.
struct Plain;

impl Theme for Plain {
    fn format_multi_select_prompt(&self, f: &mut dyn fmt::Write, question: &str) -> fmt::Result {
        f.write_str(question)
    }

    fn format_select_prompt(&self, f: &mut dyn fmt::Write, question: &str) -> fmt::Result {
        f.write_str(question)
    }

    fn format_select_prompt_selection(
        &self,
        f: &mut dyn fmt::Write,
        question: &str,
        item: &str,
    ) -> fmt::Result {
        let label = item.split_once(" — ").map_or(item, |(label, _)| label);
        write!(f, "{question} {label}")
    }
}
