//! The live display on a terminal: a line per running suite, below everything else.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::clean;

/// How much of the latest output is kept to find a line in.
const RECENT_BYTES: usize = 1024;

static SCREEN: OnceLock<MultiProgress> = OnceLock::new();

/// Takes the display off the screen while `write` runs.
pub fn step_aside<T>(write: impl FnOnce() -> T) -> T {
    match SCREEN.get() {
        Some(screen) => screen.suspend(write),
        None => write(),
    }
}

#[derive(Default)]
pub struct Display {
    /// Never held while drawing, which a paused terminal would block.
    rows: Mutex<BTreeMap<usize, Row>>,
}

struct Row {
    bar: ProgressBar,
    /// The command stands in until there is output.
    recent: Vec<u8>,
}

impl Display {
    pub fn add(&self, entry: usize, label: &str, command: &str) {
        let style = ProgressStyle::with_template("{spinner} {prefix} {elapsed:>3}  {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner())
            .tick_chars("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏ ");
        let bar = ProgressBar::hidden()
            .with_style(style)
            .with_prefix(label.to_owned());
        let row = Row {
            bar: SCREEN.get_or_init(MultiProgress::new).add(bar),
            recent: format!("{command}\n").into_bytes(),
        };
        self.rows().insert(entry, row);
    }

    pub fn output(&self, entry: usize, bytes: &[u8]) {
        if let Some(Row { recent, .. }) = self.rows().get_mut(&entry) {
            recent.extend_from_slice(&bytes[bytes.len().saturating_sub(RECENT_BYTES)..]);
            recent.drain(..recent.len().saturating_sub(RECENT_BYTES));
        }
    }

    pub fn remove(&self, entry: usize) {
        let row = self.rows().remove(&entry);
        if let Some((row, screen)) = row.zip(SCREEN.get()) {
            row.bar.finish_and_clear();
            screen.remove(&row.bar);
        }
    }

    pub fn draw(&self) {
        let rows: Vec<_> = (self.rows().values())
            .map(|row| (row.bar.clone(), last_line(&row.recent)))
            .collect();
        for (bar, line) in rows {
            bar.set_message(line);
            bar.tick();
        }
    }

    fn rows(&self) -> MutexGuard<'_, BTreeMap<usize, Row>> {
        self.rows.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn last_line(bytes: &[u8]) -> String {
    let mut lines = bytes.rsplit(|byte| b"\r\n".contains(byte)).map(clean::line);
    let line = lines.find(|line| !line.is_empty()).unwrap_or_default();
    clean::without_gate_label(line.trim_start())
}
