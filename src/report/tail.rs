//! What follows a failed block: its failures where they were read, else the end of its output. Both keep to the
//! report's budgets.

use super::clean;
use super::failures::failure_lines;
use super::palette::Palette;
use crate::execute::RunRecord;
use crate::execute::{Gate, explain_ending};
use crate::workflows::verdict::{BlockGroup, Room};

pub const PREFIX: &str = "  | ";

const DEFAULT_LINES: usize = 80;
/// Where the analysis follows, it says what matters.
const BRIEF: Room = Room {
    lines: 10,
    bytes: 1024,
};
const BLOCK_BYTES: usize = 16 * 1024;
const REPORT_BYTES: usize = 32 * 1024;
/// Kept back for each later block, since blocks are printed before it is known which will fail.
const RESERVE_BYTES: usize = 4 * 1024;
/// So that one endless line leaves room for the others.
const LINE_BYTES: usize = 4 * 1024;
const ELLIPSIS: &str = " … ";

#[derive(Debug, Clone, Copy, Default)]
pub struct TailStyle {
    /// `--tail`: this many of the output's last lines, whatever their size.
    pub raw_lines: Option<usize>,
    /// The analysis follows, with every failure.
    pub is_brief: bool,
    /// A person is reading, so each failure gets its line of source.
    pub shows_source: bool,
}

impl TailStyle {
    /// How many of a run's last lines must be kept for it.
    pub fn lines(self) -> usize {
        self.raw_lines.unwrap_or(DEFAULT_LINES)
    }
}

/// One clean line of a tail.
#[derive(Debug, Clone)]
pub struct TailLine {
    pub text: String,
    pub style: anstyle::Style,
}

impl TailLine {
    pub fn plain(text: String) -> Self {
        let style = anstyle::Style::new();
        Self { text, style }
    }

    /// The bytes that it takes in the report.
    pub fn cost(&self) -> usize {
        PREFIX.len() + self.text.len() + 1
    }
}

/// Hands out the tails of one report, block by block.
#[derive(Debug, Clone)]
pub struct Tails {
    style: TailStyle,
    bytes_left: usize,
    blocks_left: usize,
    reserve: usize,
}

impl Tails {
    pub fn new(style: TailStyle, most_blocks: usize) -> Self {
        Self {
            style,
            bytes_left: REPORT_BYTES,
            blocks_left: most_blocks,
            reserve: RESERVE_BYTES.min(REPORT_BYTES / most_blocks.max(1)),
        }
    }

    /// The lines to show after the next block of the report. Its failed suites share the room.
    pub fn after(&mut self, group: BlockGroup) -> Vec<TailLine> {
        self.blocks_left = self.blocks_left.saturating_sub(group.blocks.len());
        let failed = Vec::from_iter(group.records().filter(|it| it.gate() == Gate::Fail));
        let mut room = self.room();
        let mut tail = Vec::new();
        for (done, record) in failed.iter().enumerate() {
            let mut share = Room {
                lines: room.lines / (failed.len() - done),
                bytes: room.bytes / (failed.len() - done),
            };
            let title = (group.blocks.len() > 1).then(|| {
                let title = format!("regress: {} failed", record.job.shown_command());
                TailLine::plain(shortened(clean::text(&title), BRIEF.bytes / 4))
            });
            let mut lines = Vec::from_iter(title);
            spend(&mut share, &lines);
            lines.extend(self.within(record, share));
            spend(&mut room, &lines);
            tail.append(&mut lines);
        }
        self.bytes_left = (self.bytes_left).saturating_sub(tail.iter().map(TailLine::cost).sum());
        tail
    }

    /// The tail of a run that has no block.
    pub fn of(&self, record: &RunRecord) -> Vec<TailLine> {
        self.within(record, self.room())
    }

    fn room(&self) -> Room {
        let share = (self.bytes_left).saturating_sub(self.blocks_left * self.reserve);
        Room {
            lines: DEFAULT_LINES,
            bytes: share.min(BLOCK_BYTES),
        }
    }

    /// What went wrong in a run, then how it ended if that needs saying.
    fn within(&self, record: &RunRecord, mut room: Room) -> Vec<TailLine> {
        let ending = explain_ending(record).map(|why| clean::text(&format!("regress: {why}")));
        let ending = ending.map(TailLine::plain);
        room.bytes = (room.bytes).saturating_sub(ending.as_ref().map_or(0, TailLine::cost));
        let results = record.results();
        // A crash, a time limit or a missed threshold shows only in the output.
        let is_explained = record.end.is_exit() && results.other_fault().is_none();
        let mut tail = match self.style.raw_lines {
            Some(lines) => {
                let bytes = usize::MAX;
                last_lines(record, Room { lines, bytes }, bytes)
            }
            None if !results.has_failure() => last_lines(record, room, LINE_BYTES),
            None if is_explained => {
                if self.style.is_brief {
                    room.lines = room.lines.min(BRIEF.lines);
                    room.bytes = room.bytes.min(BRIEF.bytes);
                }
                failure_lines(record, room, self.style.shows_source)
            }
            None => {
                let half = Room {
                    lines: room.lines / 2,
                    bytes: room.bytes / 2,
                };
                let mut lines = failure_lines(record, half, self.style.shows_source);
                lines.push(TailLine::plain("The end of the output:".to_owned()));
                spend(&mut room, &lines);
                lines.extend(last_lines(record, room, LINE_BYTES));
                lines
            }
        };
        tail.extend(ending);
        tail
    }
}

/// Takes out of `room` what `lines` need.
pub fn spend(room: &mut Room, lines: &[TailLine]) {
    room.lines = room.lines.saturating_sub(lines.len());
    room.bytes = (room.bytes).saturating_sub(lines.iter().map(TailLine::cost).sum());
}

/// `tail` as the report shows it.
pub fn indented(tail: &[TailLine], palette: Palette) -> String {
    let line = |line: &TailLine| format!("{PREFIX}{}\n", palette.paint(line.style, &line.text));
    tail.iter().map(line).collect()
}

/// `tail` as files hold it.
pub fn joined(tail: &[TailLine]) -> String {
    Vec::from_iter(tail.iter().map(|line| &*line.text)).join("\n")
}

fn last_lines(record: &RunRecord, mut room: Room, longest: usize) -> Vec<TailLine> {
    let longest = longest.min(room.bytes.saturating_sub(PREFIX.len() + 1));
    let mut lines: Vec<TailLine> = lines_backwards(&record.output)
        .take(room.lines)
        .map_while(|line| {
            let line = TailLine::plain(shortened(line, longest));
            room.bytes = room.bytes.checked_sub(line.cost())?;
            Some(line)
        })
        .collect();
    lines.reverse();
    lines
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
    // A cut through a secret would leave a part of it that nothing recognises.
    let line = crate::base::secrets::masked(&line);
    if line.len() <= limit {
        return line.into_owned();
    }
    let (start, _) = line.split_at(line.floor_char_boundary(half));
    let (_, end) = line.split_at(line.ceil_char_boundary(line.len() - half));
    format!("{start}{ELLIPSIS}{end}")
}
