//! The live display on a terminal: a line per running suite, below everything else.
//!
//! The cursor rests on an empty line beneath it, where an echoed `^C` disturbs nothing.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use dialoguer::console::{Term, truncate_str};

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
    let mut drawn = DRAWN.lock().unwrap_or_else(PoisonError::into_inner);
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

pub struct LiveDisplay {
    /// Never held while drawing, which a paused terminal would block.
    rows: Mutex<BTreeMap<usize, SuiteLine>>,
}

struct SuiteLine {
    label: String,
    since: Instant,
    /// The command stands in until there is output.
    recent: Vec<u8>,
}

impl LiveDisplay {
    pub fn new() -> Self {
        IN_USE.store(true, Ordering::Relaxed);
        Self {
            rows: Mutex::default(),
        }
    }

    pub fn add(&self, entry: usize, label: String, command: &str) {
        let row = SuiteLine {
            label,
            since: Instant::now(),
            recent: format!("{command}\n").into_bytes(),
        };
        self.rows().insert(entry, row);
    }

    pub fn output(&self, entry: usize, bytes: &[u8]) {
        if let Some(SuiteLine { recent, .. }) = self.rows().get_mut(&entry) {
            recent.extend_from_slice(&bytes[bytes.len().saturating_sub(RECENT_BYTES)..]);
            recent.drain(..recent.len().saturating_sub(RECENT_BYTES));
        }
    }

    pub fn remove(&self, entry: usize) {
        self.rows().remove(&entry);
        self.draw();
    }

    pub fn draw(&self) {
        let mut drawn = DRAWN.lock().unwrap_or_else(PoisonError::into_inner);
        // A line that wrapped or scrolled away could not be erased.
        let (height, width) = Term::stderr().size();
        let lines: Vec<_> = (self.rows().values())
            .take(usize::from(height).saturating_sub(1))
            .map(|row| truncate_str(&row.text(), usize::from(width).max(2) - 1, "…").into_owned())
            .collect();
        replace(&mut drawn, &lines);
    }

    fn rows(&self) -> MutexGuard<'_, BTreeMap<usize, SuiteLine>> {
        self.rows.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl SuiteLine {
    fn text(&self) -> String {
        let elapsed = self.since.elapsed();
        let spinner = SPINNER[elapsed.subsec_millis() as usize * SPINNER.len() / 1000];
        let (minutes, seconds) = (elapsed.as_secs() / 60, elapsed.as_secs() % 60);
        let mut lines = (self.recent.rsplit(|byte| b"\r\n".contains(byte))).map(clean::line);
        let latest = lines.find(|line| !line.is_empty()).unwrap_or_default();
        let text = format!(
            "{spinner} {} {minutes}:{seconds:02}  {}",
            self.label,
            latest.trim_start()
        );
        clean::without_gate_label(&text)
    }
}
