//! A run's failed tests as lines of its tail: for each its name and place, then what went wrong.

use std::collections::HashMap;

use super::clean;
use super::palette::{ADDED, BAD, REMOVED, SOURCE};
use super::tail::{PREFIX, TailLine, shortened, spend};
use crate::base::text;
use crate::execute::RunRecord;
use crate::model::issue::Position;
use crate::runners::TestCase;
use crate::workflows::verdict::{DiffMark, Frame, Frames, Room, excerpt, test_message};

const INDENT: &str = "  ";

/// With less room a message says too little, so later failures go without.
const LEAST: Room = Room {
    lines: 12,
    bytes: 1536,
};

const HEADING_BYTES: usize = 300;

/// How many tests are named for one message.
const MOST_NAMES: usize = 3;

/// Tests that failed at one place with the very same message.
struct Alike<'a> {
    message: String,
    frame: Option<Frame>,
    tests: Vec<&'a TestCase>,
}

pub fn failure_lines(record: &RunRecord, mut room: Room, shows_source: bool) -> Vec<TailLine> {
    let groups = grouped(record);
    let mut unshown: usize = groups.iter().map(|alike| alike.tests.len()).sum();
    let rest = |count| {
        let count = text::count(count, "more failure");
        TailLine::plain(format!("And {count}; `--format json` has all."))
    };
    if groups.len() > 1 {
        spend(&mut room, &[rest(unshown)]);
    }
    let mut lines = Vec::new();
    for (done, alike) in groups.iter().enumerate() {
        let left = groups.len() - done;
        let share = Room {
            lines: (room.lines / left).max(LEAST.lines).min(room.lines),
            bytes: (room.bytes / left).max(LEAST.bytes).min(room.bytes),
        };
        let is_cramped = share.lines < LEAST.lines / 2 || share.bytes < LEAST.bytes / 4;
        if done > 0 && is_cramped {
            break;
        }
        let own = describe(alike, record, share, shows_source);
        spend(&mut room, &own);
        lines.extend(own);
        unshown -= alike.tests.len();
    }
    lines.extend((unshown > 0).then(|| rest(unshown)));
    lines
}

fn grouped(record: &RunRecord) -> Vec<Alike<'_>> {
    let mut frames = Frames::new(&record.job.suite.root, &record.job.command().dir);
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for test in record.results().tests().filter(|test| test.has_failed()) {
        let frame = frames
            .of(&test.message, &test.trace, test)
            .into_iter()
            .next();
        let message = test_message(test);
        let key = (message.clone(), frame.clone());
        let at = *places.entry(key).or_insert(groups.len());
        if at == groups.len() {
            let tests = Vec::new();
            groups.push(Alike {
                message,
                frame,
                tests,
            });
        }
        groups[at].tests.push(test);
    }
    groups
}

fn describe(
    alike: &Alike,
    record: &RunRecord,
    mut room: Room,
    shows_source: bool,
) -> Vec<TailLine> {
    let job = &record.job;
    let longest = HEADING_BYTES.min(room.bytes / (MOST_NAMES + 4));
    let line = |text: String, style| TailLine {
        text: shortened(clean::text(&text), longest),
        style,
    };
    let heading = |test: &&TestCase| {
        let place = test.file_in(&job.suite.root).map(|file| {
            let position = Position::new(file, test.line.map(|line| line as usize));
            format!(" ({position})")
        });
        let variant = test.variant.iter().map(|name| format!("[{name}] "));
        let (variant, place) = (String::from_iter(variant), place.unwrap_or_default());
        line(format!("FAILED {variant}{}{place}", test.name), BAD)
    };
    let mut lines: Vec<TailLine> = alike.tests.iter().take(MOST_NAMES).map(heading).collect();
    if let unnamed @ 1.. = alike.tests.len().saturating_sub(MOST_NAMES) {
        let others = text::count(unnamed, "more test");
        lines.push(line(format!("FAILED {others} in the same way"), BAD));
    }
    let mut place = Vec::new();
    if let Some(frame) = &alike.frame {
        place.push(line(format!("{INDENT}at {frame}"), anstyle::Style::new()));
        let source = shows_source
            .then(|| frame.source(&job.suite.root))
            .flatten();
        place.extend(source.map(|code| line(format!("{INDENT}> {code}"), SOURCE)));
    }
    spend(&mut room, &lines);
    spend(&mut room, &place);
    lines.extend(message_lines(&alike.message, room));
    lines.extend(place);
    lines
}

fn message_lines(message: &str, room: Room) -> Vec<TailLine> {
    // Cleaning can make a line longer, so it comes before the measuring.
    let cleaned = Vec::from_iter(message.lines().map(clean::text)).join("\n");
    let margins = room.lines * (PREFIX.len() + INDENT.len() + 1);
    let bytes = room.bytes.saturating_sub(margins);
    let line = |text: String| TailLine {
        style: match DiffMark::of(&text) {
            Some(DiffMark::Removed) => REMOVED,
            Some(DiffMark::Added) => ADDED,
            Some(DiffMark::Labelled) | None => anstyle::Style::new(),
        },
        text: format!("{INDENT}{text}"),
    };
    let kept = excerpt(&cleaned, Room { bytes, ..room });
    kept.into_iter().map(line).collect()
}
