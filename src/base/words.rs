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
