//! The live display on a terminal: a line per running suite, below everything else.
//!
//! The cursor rests on an empty line beneath it, where an echoed `^C` disturbs nothing.

use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use dialoguer::console::{Term, truncate_str};

use crate::base::sync::locked;
use crate::report::clean;

/// How much of the latest output is kept to find a line in.
const RECENT_BYTES: usize = 1024;

const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];

/// Until there is a display, a blocked stream does not hold up the other one.
static IN_USE: AtomicBool = AtomicBool::new(false);

/// How many lines of the display are on the screen.
static DRAWN: Mutex<usize> = Mutex::new(0);

/// Takes the display off the screen for `write`. The next frame brings it back.
pub fn step_aside<T>(write: impl FnOnce() -> T) -> T {
    if !IN_USE.load(Ordering::Relaxed) {
        return write();
    }
    let mut drawn = locked(&DRAWN);
    replace(&mut drawn, &[]);
    write()
}

fn replace(drawn: &mut usize, lines: &[String]) {
    let mut frame = match *drawn {
        0 => String::new(),
        count => format!("\r\x1b[{count}A\x1b[J"),
    };
    frame.extend(lines.iter().flat_map(|line| [line, "\n"]));
    *drawn = lines.len();
    if !frame.is_empty() {
        let _ = io::stderr().write_all(frame.as_bytes());
    }
}

/// Shows `lines` in place of those before.
pub fn draw(lines: impl FnOnce() -> Vec<String>) {
    let mut drawn = locked(&DRAWN);
    // A line that wrapped or scrolled away could not be erased.
    let (height, width) = Term::stderr().size();
    let mut lines = lines();
    lines.truncate(usize::from(height).saturating_sub(1));
    for line in &mut lines {
        *line = truncate_str(line, usize::from(width).max(2) - 1, "…").into_owned();
    }
    replace(&mut drawn, &lines);
}

pub fn open() {
    IN_USE.store(true, Ordering::Relaxed);
}

/// The end of a suite's output.
pub struct RecentOutput(Vec<u8>);

impl RecentOutput {
    /// The `command` stands in until there is output.
    pub fn new(command: &str) -> Self {
        Self(format!("{command}\n").into_bytes())
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.0
            .extend_from_slice(&bytes[bytes.len().saturating_sub(RECENT_BYTES)..]);
        self.0.drain(..self.0.len().saturating_sub(RECENT_BYTES));
    }

    /// The suite's line of the display.
    pub fn line(&self, label: &str, elapsed: Duration) -> String {
        let spinner = SPINNER[elapsed.subsec_millis() as usize * SPINNER.len() / 1000];
        let (minutes, seconds) = (elapsed.as_secs() / 60, elapsed.as_secs() % 60);
        let mut lines = self
            .0
            .rsplit(|byte| b"\r\n".contains(byte))
            .map(clean::line);
        let latest = lines.find(|line| !line.is_empty()).unwrap_or_default();
        let text = format!(
            "{spinner} {label} {minutes}:{seconds:02}  {}",
            latest.trim_start()
        );
        clean::without_gate_label(&text)
    }
}
