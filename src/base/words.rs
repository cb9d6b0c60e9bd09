//! Word lists, which are written as one string with spaces, and the words in a name.

/// Whether `name` is one of `names`.
pub fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// The lower-case words in a name such as `test:unitAll` or `scripts/run_tests.sh`.
pub fn name_parts(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if c.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.push(if c.is_alphanumeric() {
            c.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether one of the parts of `name` is among `words`.
pub fn mentions(name: &str, words: &str) -> bool {
    name_parts(name).iter().any(|part| lists(words, part))
}

/// Whether `name` stands in `text` as a whole name, and not as a part of a longer one.
pub fn has_name(text: &str, name: &str) -> bool {
    let goes_on = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(goes_on) && !text[at + name.len()..].starts_with(goes_on)
    })
}
