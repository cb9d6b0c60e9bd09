//! Cuts a failure's message to a budget, and keeps the part that differs.
//!
//! A message shows a difference in one of two ways: it marks the lines, as a diff does, or it prints both values whole.
//! In the second case what the values share occurs twice, so whatever occurs only once is worth keeping.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use regex::regex;

/// Stands for what is left out, as a line of its own or within one.
const GAP: &str = "…";

/// A stretch of this many bytes that occurs twice is taken for something that two values share.
const STRETCH: usize = 24;

/// How much is shown of each place where long lines differ.
const PLACE_BYTES: usize = 4 * STRETCH;

/// Long lines beyond this much are not searched for what they share.
const MOST_COMPARED: usize = 1 << 20;

/// No line needs to be shorter than this, whatever the budget.
const SHORT_LINE: usize = 132;

#[derive(Debug, Clone, Copy)]
pub struct Room {
    pub lines: usize,
    /// For the text of all lines together.
    pub bytes: usize,
}

/// The role of a line in a diff.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum DiffMark {
    Removed,
    Added,
    Labelled,
}

impl DiffMark {
    pub fn of(line: &str) -> Option<Self> {
        // A line of a diff, or one that gives a value its role. pytest puts an `E` in front.
        let marked = regex!(
            r"(?i)^(?:E )?\s*(?:(-)(?:[^-]|$)|(\+)(?:[^+]|$)|(?:expected|received|actual|got|want|wanted|left|right|assert)\b)"
        );
        let found = marked.captures(line)?;
        Some(match (found.get(1), found.get(2)) {
            (Some(_), _) => Self::Removed,
            (_, Some(_)) => Self::Added,
            _ => Self::Labelled,
        })
    }
}

/// What a line is worth, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worth {
    Headline,
    Marked,
    Unique,
    Repeated,
    StackFrame,
}

/// The lines of `message` that fit into `room`, without the blank ones.
pub fn excerpt(message: &str, room: Room) -> Vec<String> {
    let lines: Vec<&str> = (message.lines().map(str::trim_end))
        .filter(|line| !line.is_empty())
        .collect();
    let longest = (room.bytes / lines.len().clamp(1, 3)).max(SHORT_LINE.min(room.bytes));
    let stretches = LazyCell::new(|| count_stretches(&lines));
    let shown = |at: usize| match lines[at] {
        line if line.len() <= longest => line.to_owned(),
        line => novel_parts(line, longest, &stretches),
    };
    let (mut kept, mut bytes) = (BTreeSet::new(), 0);
    for at in by_worth(&lines) {
        kept.insert(at);
        bytes += shown(at).len();
        let gaps = gaps(&kept, lines.len());
        let is_over = kept.len() + gaps > room.lines || bytes + gaps * GAP.len() > room.bytes;
        if is_over && kept.len() > 1 {
            kept.remove(&at);
            break;
        }
    }
    let mut excerpt = Vec::new();
    for &at in &kept {
        excerpt.push(shown(at));
        if at + 1 < lines.len() && !kept.contains(&(at + 1)) {
            excerpt.push(GAP.to_owned());
        }
    }
    excerpt.truncate(room.lines);
    excerpt
}

/// How many runs of lines are missing after those that are `kept`.
fn gaps(kept: &BTreeSet<usize>, count: usize) -> usize {
    let opens_gap = |at: &&usize| **at + 1 < count && !kept.contains(&(**at + 1));
    kept.iter().filter(opens_gap).count()
}

/// The indices of `lines`, in the order in which they get room.
fn by_worth(lines: &[&str]) -> Vec<usize> {
    let copies = lines.iter().map(|line| line.trim()).counts();
    let marks: Vec<Option<DiffMark>> = lines.iter().map(|line| DiffMark::of(line)).collect();
    let is_frame = |at: usize| lines[at].trim_start().starts_with("at ");
    let last = (0..lines.len()).rfind(|&at| !is_frame(at));
    let marked = (0..lines.len()).filter(|&at| marks[at].is_some());
    let anchors: BTreeSet<usize> = marked.chain([0]).chain(last).collect();
    let distance = |at: usize| {
        let before = anchors.range(..=at).next_back().map(|anchor| at - anchor);
        let after = anchors.range(at..).next().map(|anchor| anchor - at);
        before.into_iter().chain(after).min().unwrap_or(at)
    };
    // Removed and added lines take turns, or a long removal would leave no room for what replaced it.
    let mut turns: HashMap<DiffMark, usize> = HashMap::new();
    let mut rank = |at: usize| match marks[at] {
        _ if at == 0 => (Worth::Headline, 0),
        Some(mark) => {
            let turn = turns.entry(mark).or_default();
            *turn += 1;
            (Worth::Marked, *turn)
        }
        None if is_frame(at) => (Worth::StackFrame, at),
        None if copies[lines[at].trim()] == 1 => (Worth::Unique, distance(at)),
        None => (Worth::Repeated, distance(at)),
    };
    (0..lines.len())
        .sorted_by_cached_key(|&at| rank(at))
        .collect()
}

fn count_stretches<'a>(lines: &[&'a str]) -> HashMap<&'a [u8], usize> {
    let stretches = lines
        .iter()
        .flat_map(|line| line.as_bytes().windows(STRETCH));
    stretches.take(MOST_COMPARED).counts()
}

/// The start of `line`, the places that occur nowhere else in its message, and its end: about `limit` bytes in all.
fn novel_parts(line: &str, limit: usize, stretches: &HashMap<&[u8], usize>) -> String {
    let is_novel = |at: &usize| {
        let stretch = line.as_bytes().get(*at..*at + STRETCH);
        stretch.is_some_and(|stretch| stretches.get(stretch) == Some(&1))
    };
    let joint = GAP.len() + 2;
    let (head, end) = (limit / 5, line.len() - limit / 10);
    let mut room = limit.saturating_sub(head + limit / 10 + joint);
    let mut parts = Vec::new();
    let mut from = head;
    while room > STRETCH + joint
        && let Some(start) = (from..end).find(is_novel)
    {
        let novel = (start..end).take_while(is_novel).count();
        let length = (novel + STRETCH).min(PLACE_BYTES).min(room - joint);
        parts.push(start..(start + length).min(end));
        room -= length + joint;
        from = start + novel.max(length);
    }
    // What is left over goes to the start.
    parts.insert(0, 0..head + room);
    parts.push(end..line.len());
    let (mut text, mut shown) = (String::new(), 0);
    for part in parts {
        let start = line.ceil_char_boundary(part.start).max(shown);
        let end = line.floor_char_boundary(part.end).max(start);
        if start > shown {
            text += &format!(" {GAP} ");
        }
        text += &line[start..end];
        shown = end;
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SMALL: Room = Room {
        lines: 8,
        bytes: 400,
    };

    fn fields(count: usize) -> String {
        String::from_iter((0..count).map(|at| format!("  field{at}: {at},\n")))
    }

    #[test]
    fn a_message_that_fits_is_whole() {
        assert_eq!(excerpt("no\n\n  1 != 2\n", SMALL), ["no", "  1 != 2"]);
    }

    #[test]
    fn the_marked_lines_of_a_long_diff_are_kept() {
        let message = format!("differs\n{}- Porto\n+ Bergen\n{}", fields(90), fields(9));
        let shown = excerpt(&message, SMALL).join("\n");
        assert!(shown.starts_with("differs\n") && shown.contains("- Porto\n+ Bergen"));
    }

    #[test]
    fn a_long_removal_leaves_room_for_the_addition() {
        let message = format!("differs\n{}+ Bergen", fields(90).replace("  ", "- "));
        assert!(excerpt(&message, SMALL).contains(&"+ Bergen".to_owned()));
    }

    #[test]
    fn of_two_values_printed_whole_the_lines_that_differ_are_kept() {
        let value = |town| fields(90).replace("field50", town);
        let message = format!("differs\n{}Now:\n{}", value("Porto"), value("Bergen"));
        let shown = excerpt(&message, SMALL).join("\n");
        assert!(
            shown.contains("Porto") && shown.contains("Bergen"),
            "{shown}"
        );
    }

    #[test]
    fn of_long_lines_the_place_that_differs_is_kept() {
        let value = |town| fields(900).replace('\n', "").replace("field500", town);
        let (one, other) = (value("Porto"), value("Bergen"));
        let on_two_lines = format!("differs\nExpected: {one}\nReceived: {other}");
        let on_one_line = format!("assert {one} == {other}");
        for message in [on_two_lines, on_one_line] {
            let shown = excerpt(&message, SMALL).join("\n");
            assert!(
                shown.contains("Porto") && shown.contains("Bergen"),
                "{shown}"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn an_excerpt_keeps_to_its_room(
            message in "([-+ ]?[aé字 ]{0,300}\n){0,12}",
            lines in 1..9usize,
            bytes in 60..900usize,
        ) {
            let shown = excerpt(&message, Room { lines, bytes });
            prop_assert!(shown.len() <= lines);
            prop_assert!(shown.concat().len() <= bytes + GAP.len());
        }
    }
}
