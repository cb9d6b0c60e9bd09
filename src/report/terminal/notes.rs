//! A plan's notes on stderr, cut to what a person will read. Warnings are never cut.

use super::console::Console;
use crate::model::note::{Level, Note};

const MOST_NOTES: usize = 10;
const LONGEST_NOTE: usize = 400;
const WHERE_TO_LOOK: &str = "`--dry-run` and `--format json` show all";

pub fn summarise(console: Console, notes: &[Note]) {
    let mut seen = 0;
    for note in notes {
        if note.level == Level::Warning {
            console.note(note);
            continue;
        }
        seen += 1;
        if seen <= MOST_NOTES {
            console.note(&shortened(note));
        }
    }
    if seen > MOST_NOTES {
        let more = crate::base::text::count(seen - MOST_NOTES, "more note");
        console.note(&Note::new(format!("{more}; {WHERE_TO_LOOK}.")));
    }
}

/// Ends a long note after the last item of its list that fits.
fn shortened(note: &Note) -> Note {
    let (start, rest) = note
        .text
        .split_at(note.text.floor_char_boundary(LONGEST_NOTE));
    match start.rsplit_once(", ") {
        Some((kept, _)) if !rest.is_empty() => {
            Note::new(format!("{kept} and more; {WHERE_TO_LOOK}."))
        }
        _ => note.clone(),
    }
}
