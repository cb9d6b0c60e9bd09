//! `--stream`: suites' output on stderr as it arrives, in whole, harmless lines.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Instant;

use super::console::Console;
use super::relay;
use crate::base::sync::locked;
use crate::model::note::Note;
use crate::plan::Job;
use crate::report::clean;
use crate::report::tail::PREFIX;

/// A longer line is shown in pieces.
const LONGEST_LINE: usize = 16 << 10;

/// With stderr this far behind, suites wait.
const CONGESTED: usize = 512 << 10;

/// With stderr this far behind, output is dropped. Only a suite that is being ended gets here.
const FULL: usize = 4 << 20;

pub struct Stream {
    console: Console,
    /// Runs overlap, so each line says whose it is.
    labelled: bool,
    deadline: Option<Instant>,
    feeds: Mutex<BTreeMap<usize, Feed>>,
}

#[derive(Default)]
struct Feed {
    lines: Lines,
    dropped: usize,
}

impl Stream {
    pub fn new(console: Console, labelled: bool, deadline: Option<Instant>) -> Self {
        console.relay_stderr();
        Self {
            console,
            labelled,
            deadline,
            feeds: Mutex::default(),
        }
    }

    /// A slow reader gets as long to take a run's output as the run may take.
    pub fn started(&self, job: &Job) {
        let limit = job
            .suite
            .timeout
            .and_then(|timeout| Instant::now().checked_add(timeout));
        relay::allow_until(limit.into_iter().chain(self.deadline).min());
    }

    pub fn output(&self, job: &Job, bytes: &[u8]) {
        let mut feeds = locked(&self.feeds);
        let feed = feeds.entry(job.place).or_default();
        if relay::backlog() > FULL {
            feed.dropped += bytes.len();
            return;
        }
        let prefix = self.prefix(job);
        let mut text = String::new();
        (feed.lines).push(bytes, |line| append(&mut text, &prefix, line));
        self.console.err(&text);
    }

    pub fn is_congested(&self) -> bool {
        relay::backlog() > CONGESTED
    }

    pub fn ended(&self, job: &Job) {
        let feed = locked(&self.feeds).remove(&job.place).unwrap_or_default();
        if !feed.lines.partial.is_empty() {
            let mut text = String::new();
            append(&mut text, &self.prefix(job), &feed.lines.partial);
            self.console.err(&text);
        }
        if feed.dropped > 0 {
            self.console.note(&Note::warning(format!(
                "{}: {} bytes of output were not streamed, as stderr was not read in time",
                job.suite.repo, feed.dropped
            )));
        }
    }

    fn prefix(&self, job: &Job) -> String {
        if self.labelled {
            let repo = clean::harmless(&format!("{}:", job.suite.repo));
            format!("{PREFIX}{repo} ")
        } else {
            PREFIX.to_owned()
        }
    }
}

fn append(text: &mut String, prefix: &str, line: &[u8]) {
    text.push_str(prefix);
    text.push_str(&clean::without_gate_label(&clean::line(line)));
    text.push('\n');
}

/// Cuts chunks into lines. A lone carriage return ends one too, or a progress bar would never show.
#[derive(Default)]
struct Lines {
    partial: Vec<u8>,
    after_return: bool,
}

impl Lines {
    fn push(&mut self, bytes: &[u8], mut emit: impl FnMut(&[u8])) {
        for &byte in bytes {
            let ends_line = match byte {
                b'\n' => !self.after_return,
                b'\r' => !self.partial.is_empty(),
                _ => {
                    // A character is at most 4 bytes long, and is not cut.
                    let continues_character = byte & 0xC0 == 0x80;
                    self.partial.len() >= LONGEST_LINE + 3 * usize::from(continues_character)
                }
            };
            if ends_line {
                emit(&self.partial);
                self.partial.clear();
            }
            self.after_return = byte == b'\r' && (ends_line || self.after_return);
            if !matches!(byte, b'\n' | b'\r') {
                self.partial.push(byte);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str, chunk_size: usize) -> Vec<String> {
        let (mut cutter, mut lines) = (Lines::default(), Vec::new());
        for chunk in text.as_bytes().chunks(chunk_size) {
            cutter.push(chunk, |line| {
                lines.push(String::from_utf8(line.to_vec()).unwrap())
            });
        }
        lines
    }

    #[test]
    fn where_chunks_break_changes_no_line() {
        for chunk_size in 1..20 {
            assert_eq!(
                lines("é\r\n\r\n\r1%\r9%\r\r\nb\n\n", chunk_size),
                ["é", "", "1%", "9%", "b", ""]
            );
        }
    }

    #[test]
    fn an_endless_line_is_cut_between_characters() {
        let text = "日".repeat(LONGEST_LINE);
        let pieces = lines(&format!("{text}\n"), 1000);
        assert_eq!(pieces.len(), 3);
        assert_eq!(pieces.concat(), text);
    }
}
