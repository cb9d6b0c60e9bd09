//! The `{name:argument}` placeholders of tox and Hatch, which may hold others.

use super::{LONGEST_VALUE, UNKNOWN};

/// Bounds placeholders that stand for each other.
const MOST_REPLACEMENTS: usize = 256;

/// `text` with each placeholder replaced by its `value`, which is filled in too. One without a value stays.
pub fn fill(text: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let (mut text, mut done) = (text.to_owned(), 0);
    for _ in 0..MOST_REPLACEMENTS {
        let Some((start, end)) = first_in(&text[done..]) else {
            return text;
        };
        let (start, end) = (done + start, done + end);
        match value(&text[start + 1..end]) {
            Some(value) if text.len() + value.len() > LONGEST_VALUE => break,
            Some(value) => text.replace_range(start..=end, &value),
            None => done = end + 1,
        }
    }
    UNKNOWN.to_owned()
}

/// Where the braces of the first outermost placeholder are. `${NAME}` is the shell's.
fn first_in(text: &str) -> Option<(usize, usize)> {
    let mut opening = text.match_indices('{').map(|(at, _)| at);
    let start = opening.find(|at| !text[..*at].ends_with(['$', '\\']))?;
    let mut depth = 0;
    let length = text[start..].find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })?;
    Some((start, start + length))
}

#[cfg(test)]
mod tests {
    use super::{UNKNOWN, fill};

    #[test]
    fn values_are_filled_in_too_but_not_for_ever() {
        let value = |name: &str| match name {
            "root" => Some("/shop".to_owned()),
            "again" => Some("{again}{again}".to_owned()),
            _ => Some(name.strip_prefix("args:")?.to_owned()),
        };
        assert_eq!(
            fill("a {args:{root}/t} {b} ${root} {", value),
            "a /shop/t {b} ${root} {"
        );
        assert_eq!(fill("{again}", value), UNKNOWN);
    }
}
