//! Finds recorded output that was changed or removed.

use std::collections::HashSet;

use super::Finding;
use crate::model::issue::IssueKind;
use crate::source::change::{Content, FileChange, Inexact};

/// What starts an entry in the files of Jest, Vitest, tap and syrupy.
const ENTRY_STARTS: [&str; 2] = ["\nexports[", "\n# name: "];

/// A new file, a new entry and a moved file change no expectation.
pub fn finding<'a>(change: &'a FileChange, all: &[FileChange]) -> Option<Finding<'a>> {
    let before = change.before.as_ref()?;
    let (is_kept, description) = match &change.after {
        Some(after) => (
            keeps(after, before) && after.inexact != Some(Inexact::TooLarge),
            "The recorded output changed.",
        ),
        None => {
            let new = all.iter().filter(|other| other.before.is_none());
            let has_moved = new.flat_map(|new| &new.after).any(|new| keeps(new, before));
            (has_moved, "The recorded output is gone.")
        }
    };
    (!is_kept).then(|| Finding::in_file(change, IssueKind::SnapshotUpdated, description))
}

/// What is no text, such as an image, is one entry.
fn keeps(new: &Content, old: &Content) -> bool {
    if new.inexact.is_some() || old.inexact.is_some() {
        return new == old;
    }
    let kept: HashSet<_> = entries(&new.text).into_iter().collect();
    entries(&old.text).iter().all(|entry| kept.contains(entry))
}

fn entries(text: &str) -> Vec<&str> {
    // The header of an insta file only says where it comes from.
    if let Some((_, content)) = text
        .strip_prefix("---\nsource:")
        .and_then(|rest| rest.split_once("\n---\n"))
    {
        return vec![content];
    }
    match ENTRY_STARTS.iter().find(|start| text.contains(**start)) {
        Some(start) => text.split(start).skip(1).map(str::trim_end).collect(),
        None => vec![text],
    }
}
