//! Whether a line that a person wrote names a test.

use std::path::Path;

use regex::regex;

use crate::base::files;
use crate::source::language::Language;

pub const QUOTES: [(&str, &str); 6] = [
    ("`", "`"),
    ("\"", "\""),
    ("'", "'"),
    ("“", "”"),
    ("‘", "’"),
    ("**", "**"),
];

/// What may part a name without quotes from a remark.
const REMARKS: [&str; 8] = ["—", " —", " – ", " - ", " -- ", ": ", " (", " #"];

/// What joins a group to a test in it.
const JOINTS: [&str; 4] = [">", "›", "::", "/"];

/// Whether `item` starts with the whole of `name`, or with its file and then the name. Any files in it must include `file`.
pub fn item_names(item: &str, name: &str, file: Option<&Path>) -> bool {
    !name.is_empty()
        && item.match_indices(name).any(|(at, _)| {
            let (before, after) = (&item[..at], &item[at + name.len()..]);
            let (lead, mut files) = without_files(before, file);
            let (rest, later) = without_files(after, file);
            files.extend(later);
            let agrees =
                |typed: &&str| file.is_some_and(|own| own.ends_with(files::typed_path(typed)));
            !lead.contains(char::is_alphanumeric)
                && stands_alone(before, &rest)
                && (files.is_empty() || files.iter().any(agrees))
        })
}

/// `item` with the longest of the `names` that it starts with in backticks.
///
/// `adds (twice)` may be the test `adds` and a remark. Where a test has that longer name, only that one is meant.
pub fn with_longest_name_quoted<'a>(item: &str, names: impl Iterator<Item = &'a str>) -> String {
    let held: Vec<&str> = names.filter(|name| item.contains(name)).collect();
    let is_prolonged = |name: &&str| {
        held.iter().any(|shorter| {
            name.strip_prefix(shorter)
                .is_some_and(|rest| REMARKS.iter().any(|mark| rest.starts_with(mark)))
        })
    };
    let longest = held
        .iter()
        .copied()
        .filter(is_prolonged)
        .max_by_key(|name| name.len());
    match longest.and_then(|name| Some((name, item.split_once(name)?))) {
        Some((name, (before, after))) if closing_quote(before).is_none() => {
            format!("{before}`{name}`{after}")
        }
        _ => item.to_owned(),
    }
}

fn stands_alone(before: &str, after: &str) -> bool {
    let goes_on = |rest: &str| {
        JOINTS
            .iter()
            .any(|joint| rest.trim_start().starts_with(joint))
    };
    match closing_quote(before) {
        Some(close) => after.strip_prefix(close).is_some_and(|rest| !goes_on(rest)),
        None => {
            (before.is_empty() || before.ends_with([' ', ':']))
                && (after.trim_end_matches(['.', '`', '*']).is_empty()
                    || REMARKS.iter().any(|mark| after.starts_with(mark)))
        }
    }
}

/// What ends the quotation that is open after `before`.
fn closing_quote(before: &str) -> Option<&'static str> {
    let opened = QUOTES.iter().find(|(open, _)| before.ends_with(open));
    let in_code = before.matches('`').count() % 2 == 1;
    opened.map(|&(_, close)| close).or(in_code.then_some("`"))
}

/// `text` without its files, and those files.
fn without_files<'a>(text: &'a str, own: Option<&Path>) -> (String, Vec<&'a str>) {
    let (mut rest, mut files, mut done) = (String::new(), Vec::new(), 0);
    // A path, perhaps with a line number, and with the `in` that leads to it.
    let path = regex!(r"(?: in [`*]*)?([\w@./\\-]*\w\.\w+)(?::\d+)*");
    for found in path.captures_iter(text) {
        let (whole, (_, [typed])) = (found.get_match(), found.extract());
        let path = Path::new(typed);
        let is_file = Language::of(path).is_some()
            || (typed.contains('/') && path.extension().is_some())
            || own.is_some_and(|own| own.extension() == path.extension());
        if is_file {
            rest += &text[done..whole.start()];
            done = whole.end();
            files.push(typed);
        }
    }
    (rest + &text[done..], files)
}
