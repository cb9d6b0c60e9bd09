//! The last lines of a failed run, within the report's byte budgets.

use super::clean;
use crate::analyze::{Block, Gate, explain_ending};
use crate::exec::Execution;
use crate::plan::Run;

pub const PREFIX: &str = "  | ";

const DEFAULT_LINES: usize = 80;
/// Where every failure was read, the analysis says what matters.
const BRIEF_LINES: usize = 10;
const BRIEF_BYTES: usize = 1024;
const BLOCK_BYTES: usize = 16 * 1024;
const REPORT_BYTES: usize = 32 * 1024;
/// Kept back for each later block, since blocks are printed before it is known which will fail.
const RESERVE_BYTES: usize = 4 * 1024;
/// So that one endless line leaves room for the others.
const LINE_BYTES: usize = 4 * 1024;
const ELLIPSIS: &str = " … ";

/// Hands out the tails of one report, block by block.
#[derive(Debug, Clone)]
pub struct Tails {
    /// `--tail`, which also lifts the byte budgets.
    requested_lines: Option<usize>,
    bytes_left: usize,
    blocks_left: usize,
    reserve: usize,
}

impl Tails {
    pub fn new(requested_lines: Option<usize>, most_blocks: usize) -> Self {
        Self {
            requested_lines,
            bytes_left: REPORT_BYTES,
            blocks_left: most_blocks,
            reserve: RESERVE_BYTES.min(REPORT_BYTES / most_blocks.max(1)),
        }
    }

    pub fn lines(&self) -> usize {
        self.requested_lines.unwrap_or(DEFAULT_LINES)
    }

    /// The clean lines to show after the next block of the report.
    pub fn after(&mut self, block: &Block) -> Vec<String> {
        self.blocks_left = self.blocks_left.saturating_sub(1);
        let (Block::Ran { run, execution }, Gate::Fail) = (block, block.gate()) else {
            return Vec::new();
        };
        let tail = self.of(run, execution);
        let used = tail.iter().map(|line| cost(line)).sum();
        self.bytes_left = self.bytes_left.saturating_sub(used);
        tail
    }

    /// The clean lines that end a run's output, then how it ended if that needs saying.
    pub fn of(&self, run: &Run, execution: &Execution) -> Vec<String> {
        let is_brief = self.requested_lines.is_none()
            && run.reading.analyzed
            && execution.failures_are_known();
        let (mut room, longest) = match self.requested_lines {
            Some(_) => (usize::MAX, usize::MAX),
            None if is_brief => (BRIEF_BYTES, BRIEF_BYTES / 4),
            None => {
                let share = self
                    .bytes_left
                    .saturating_sub(self.blocks_left * self.reserve);
                (share.min(BLOCK_BYTES), LINE_BYTES)
            }
        };
        let ending =
            explain_ending(run, execution).map(|why| clean::text(&format!("regress: {why}")));
        room = room.saturating_sub(ending.as_deref().map_or(0, cost));
        let longest = longest.min(room.saturating_sub(cost("")));
        let mut tail: Vec<String> = lines_backwards(&execution.output)
            .take(if is_brief { BRIEF_LINES } else { self.lines() })
            .map_while(|line| {
                let line = shortened(line, longest);
                room = room.checked_sub(cost(&line))?;
                Some(line)
            })
            .collect();
        tail.reverse();
        tail.extend(ending);
        tail
    }
}

/// `tail` as the report shows it.
pub fn indented(tail: &[String]) -> String {
    tail.iter()
        .map(|line| format!("{PREFIX}{line}\n"))
        .collect()
}

fn cost(line: &str) -> usize {
    PREFIX.len() + line.len() + 1
}

/// Of a line that was redrawn after `\r`, only the last drawing counts.
fn lines_backwards(output: &[u8]) -> impl Iterator<Item = String> {
    output
        .rsplit(|&byte| byte == b'\n')
        .map(|line| {
            let mut drawings = line.rsplit(|&byte| byte == b'\r').map(clean::line);
            drawings
                .find(|drawing| !drawing.is_empty())
                .unwrap_or_default()
        })
        .skip_while(String::is_empty)
}

/// `line` without its middle, if it is longer than `limit` bytes.
pub fn shortened(line: String, limit: usize) -> String {
    let half = limit.saturating_sub(ELLIPSIS.len()) / 2;
    if line.len() <= limit || half == 0 {
        return line;
    }
    let (start, _) = line.split_at(line.floor_char_boundary(half));
    let (_, end) = line.split_at(line.ceil_char_boundary(line.len() - half));
    format!("{start}{ELLIPSIS}{end}")
}
