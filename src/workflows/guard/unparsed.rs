//! Whether a file's syntax errors may hide a part of its change.
//!
//! A grammar can lag behind its language, so an error that the change did not touch is no reason to doubt the rest.

use std::collections::{HashMap, HashSet};

use crate::source::outline::{NodeKind, Outline, Span};

/// The first line that is in doubt, in the new version if that has one.
pub fn line_in_doubt(old: &Outline, new: &Outline) -> Option<usize> {
    let [had, has] = [old, new].map(damaged_lines);
    let mut known = HashMap::<_, usize>::new();
    had.iter()
        .for_each(|span| *known.entry(squeezed(old.text(span))).or_default() += 1);
    for span in &has {
        match known
            .get_mut(&squeezed(new.text(span)))
            .filter(|count| **count > 0)
        {
            Some(count) => *count -= 1,
            None => return Some(new.line(span.start)),
        }
    }
    // An error may be mended, as long as no assertion leaves with it.
    let names = new.root().tokens().filter(|it| it.is(NodeKind::Name));
    let names = HashSet::<&str>::from_iter(names.map(|it| it.text()));
    let is_lost = |word: &str| {
        crate::source::outline::fits("assert* expect* should*", word) && !names.contains(word)
    };
    let mended = had.iter().filter(|span| {
        known
            .get(&squeezed(old.text(span)))
            .is_some_and(|count| *count > 0)
    });
    let mut lossy = mended.filter(|span| {
        old.text(span)
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(is_lost)
    });
    lossy.next().map(|span| old.line(span.start))
}

/// The whole lines that the errors lie in, with neighbours joined.
fn damaged_lines(outline: &Outline) -> Vec<Span> {
    let text = outline.root().text();
    let mut errors = outline.errors().to_vec();
    errors.sort_by_key(|it| it.start);
    let mut spans: Vec<Span> = Vec::new();
    for error in errors {
        let last_end = spans.last().map_or(0, |it| it.end);
        if error.end <= last_end && !spans.is_empty() {
            continue;
        }
        let line_end = |at: usize| {
            text.get(at..)
                .and_then(|it| it.find('\n'))
                .map_or(text.len(), |it| at + it)
        };
        let start = text
            .get(..error.start)
            .and_then(|it| it.rfind('\n'))
            .map_or(0, |it| it + 1);
        match spans.last_mut().filter(|_| start <= last_end) {
            Some(last) => last.end = line_end(error.end),
            None => spans.push(start..line_end(error.end)),
        }
    }
    spans
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
