//! A failure's text, as a report in a common format gives it, made fit to show.

use itertools::Itertools;

/// How much of one failure's text is kept.
pub const LONGEST_TEXT: usize = 32 * 1024;

/// How much is kept of a group's name or path, which each test in the group gets a copy of.
pub const LONGEST_SHARED: usize = 1024;

pub fn shared(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_SHARED)]
}

/// Stands where the rest of a text was not kept.
pub const CUT: &str = "[the rest is cut]";

/// Adds `line` to a failure's `text`, unless that is long enough.
pub fn append(text: &mut String, line: &str) {
    append_within(LONGEST_TEXT, text, &[line, "\n"]);
}

pub fn append_within(limit: usize, text: &mut String, pieces: &[&str]) {
    if text.len() < limit {
        text.extend(pieces.iter().copied());
    } else if !text.ends_with(CUT) {
        text.push_str(CUT);
    }
}

/// `text` without terminal escapes, control characters and outer space.
pub fn plain(text: &str) -> String {
    let is_noise = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(is_noise) {
        return text.trim().to_owned();
    }
    let text = anstream::adapter::strip_str(text).to_string();
    text.replace(is_noise, "").trim().to_owned()
}

/// The first of `texts` that says anything.
pub fn first_filled<'a>(texts: &[&'a str]) -> &'a str {
    texts.iter().find(|text| !text.is_empty()).unwrap_or(&"")
}

/// The lines of `text` before its stack.
pub fn without_stack(text: &str) -> String {
    let lines = text.trim().lines();
    let told = lines.take_while(|line| !is_frame(line.trim())).join("\n");
    told.trim_end().to_owned()
}

fn is_frame(line: &str) -> bool {
    let ends_in_number = line
        .rsplit_once(':')
        .is_some_and(|(_, number)| number.parse::<u32>().is_ok());
    let is_call = line.starts_with("at ") && (line.ends_with(')') || ends_in_number);
    let is_place = line.starts_with('/') && ends_in_number;
    is_call || is_place || line.contains(":in `") || line.contains(":in '")
}
