//! The result of `verify`, in the words that a hook hands to an agent and to a person.

use super::{clean, verification};
use crate::base::text;
use crate::workflows::hook::{Judged, Ruling};
use crate::workflows::verdict::CallResult;

/// The reason for a block, with its first and last lines, fits into 2 KiB.
const ROOM: usize = 1700;

const OPENING: &str = "regress: your change is not verified. Mend this:\n";
const CLOSING: &str = "Mend the code; do not skip, delete or loosen a test. If a test is wrong, tell the user. \
    `regress --failed` reruns the failures, and `regress verify` judges the change.";

pub fn judged(result: &CallResult) -> Judged {
    let ruling = Ruling::of(result);
    let (Some(report), Some(found)) = (result.report(), result.verification()) else {
        return Judged {
            ruling,
            faults: String::new(),
            summary: "Nothing was run.".to_owned(),
            concessions: Vec::new(),
            failed_files: Vec::new(),
        };
    };
    let entries = [
        verification::broken(report),
        verification::doubts(report, found),
    ]
    .concat();
    let failed_files = report.blocks.iter().flat_map(|block| {
        let failures = block.failures.iter().filter(|it| !it.is_excused());
        failures.filter_map(|it| Some(block.root.join(it.file.as_ref()?)))
    });
    Judged {
        failed_files: failed_files.collect(),
        ruling,
        faults: within_room(&Vec::from_iter(entries.iter().map(verification::indented))),
        summary: clean::text(&verification::conclusion(result, report, found)),
        concessions: verification::concessions(report)
            .map(|it| clean::text(&it))
            .collect(),
    }
}

/// What the agent is told of `faults`.
pub fn reason(faults: &str) -> String {
    [OPENING, faults, CLOSING].concat()
}

fn within_room(entries: &[String]) -> String {
    let mut kept = String::new();
    for (at, entry) in entries.iter().enumerate() {
        if at > 0 && kept.len() + entry.len() > ROOM {
            return format!(
                "{kept}  and {}\n",
                text::count(entries.len() - at, "more fault")
            );
        }
        kept += entry[..entry.floor_char_boundary(ROOM)].trim_end();
        kept.push('\n');
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reason_fits_into_two_kibibytes() {
        for (size, count) in [(5000, 2), (100, 100_000), (849, 3)] {
            assert!(reason(&within_room(&vec!["é".repeat(size / 2); count])).len() <= 2048);
        }
    }
}
