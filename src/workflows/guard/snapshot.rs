//! Finds recorded output that was changed or removed.

use super::{FileChange, Finding};
use crate::model::issue::IssueKind;

/// What starts an entry in the files of Jest, Vitest, tap and syrupy.
const ENTRY_STARTS: [&str; 2] = ["\nexports[", "\n# name: "];

/// A new file, a new entry and a moved file change no expectation.
pub fn finding<'a>(change: &'a FileChange, all: &[FileChange]) -> Option<Finding<'a>> {
    let before = change.before.as_deref()?.replace('\r', "");
    let is_kept = |other: &FileChange| {
        let after = other.after.as_deref().map(|text| text.replace('\r', ""));
        after.is_some_and(|after| {
            let kept: std::collections::HashSet<_> = entries(&after).into_iter().collect();
            entries(&before).iter().all(|entry| kept.contains(entry))
        })
    };
    let (is_kept, description) = match change.after {
        Some(_) => (
            is_kept(change) && !change.is_too_large(),
            "The recorded output changed.",
        ),
        None => (
            all.iter()
                .filter(|other| other.before.is_none())
                .any(is_kept),
            "The recorded output is gone.",
        ),
    };
    (!is_kept).then(|| change.finding(IssueKind::SnapshotUpdated, description))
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
