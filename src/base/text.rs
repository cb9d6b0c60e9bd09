//! Words as people type them, and as messages give them.

use std::time::Duration;

use itertools::Itertools;

/// The candidate that `typed` was most likely meant to be.
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let tolerance = (typed.chars().count() / 3).max(1);
    let distance = |candidate: &&str| strsim::osa_distance(&typed, &candidate.to_lowercase());
    let nearest = candidates.into_iter().min_by_key(distance);
    nearest.filter(|candidate| distance(candidate) <= tolerance)
}

/// What follows `start`, in any letter case, if anything does.
pub fn after<'a>(word: &'a str, start: &str) -> Option<&'a str> {
    let (head, rest) = word.split_at_checked(start.len())?;
    (head.eq_ignore_ascii_case(start) && !rest.is_empty()).then_some(rest)
}

/// Whether `short` is `word` with letters left out, as `cmd` is `command`.
pub fn abbreviates(short: &str, word: &str) -> bool {
    let mut letters = word.chars();
    short.len() > 1 && short.chars().all(|kept| letters.any(|c| c == kept))
}

/// Makes the spaces that word processors and web pages leave behind ordinary, and drops the invisible ones.
pub fn plain_spaces(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    let is_odd_space = |c: char| c.is_whitespace() && !c.is_ascii();
    let invisible = [
        '\u{ad}', '\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}',
    ];
    text.replace(invisible, "").replace(is_odd_space, " ")
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `most` of `items` as a list, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item: std::fmt::Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `0.4s`, `2m 05s`.
pub fn duration(duration: Duration) -> String {
    match duration.as_secs() {
        ..60 => {
            let tenths = (duration.as_millis() + 50) / 100;
            format!("{}.{}s", tenths / 10, tenths % 10)
        }
        seconds => format!("{}m {:02}s", seconds / 60, seconds % 60),
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `text` with a backslash before each of the `special` characters.
pub fn escaped(text: &str, special: &str) -> String {
    text.chars()
        .flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}
