//! The flags that keep make from running its recipes or from failing with them.

use crate::base::shell::Word;

pub struct Flags {
    letters: &'static [char],
    long: &'static [&'static str],
}

pub const IDLE: Flags = Flags {
    letters: &['n', 'q', 't'],
    long: &[
        "--dry-run",
        "--just-print",
        "--question",
        "--recon",
        "--touch",
    ],
};

pub const IGNORING: Flags = Flags {
    letters: &['i'],
    long: &["--ignore-errors"],
};

impl Flags {
    pub fn are_among(&self, words: &[Word]) -> bool {
        let words = words.iter().map(|word| &*word.text);
        (words.take_while(|&word| word != "--")).any(|word| {
            self.has_long(word)
                || (word.starts_with('-')
                    && !word.starts_with("--")
                    && letters_and_value(word).0.contains(self.letters))
        })
    }

    /// Make accepts any unambiguous start of a long option.
    fn has_long(&self, word: &str) -> bool {
        word.len() > "--".len() && self.long.iter().any(|long| long.starts_with(word))
    }
}

/// Splits a cluster such as `-knCsrc` before the first flag that takes a value.
fn letters_and_value(word: &str) -> (&str, &str) {
    const TAKE_A_VALUE: [char; 9] = ['C', 'E', 'f', 'I', 'j', 'l', 'o', 'O', 'W'];
    word.split_at(word.find(TAKE_A_VALUE).unwrap_or(word.len()))
}

/// The value of `MAKEFLAGS` without any of these flags.
pub fn without_no_op_flags(flags: &str) -> String {
    let (options, variables) = flags.split_at(flags.find(" -- ").unwrap_or(flags.len()));
    let mut kept = Vec::new();
    for (position, word) in options.trim_start().split(' ').enumerate() {
        if word.starts_with("--") {
            if !IDLE.has_long(word) && !IGNORING.has_long(word) {
                kept.push(word.to_owned());
            }
        } else if word.starts_with('-') || (position == 0 && !word.contains('=')) {
            let (letters, value) = letters_and_value(word);
            let word = letters
                .replace(IDLE.letters, "")
                .replace(IGNORING.letters, "")
                + value;
            if word != "-" {
                kept.push(word);
            }
        } else {
            kept.push(word.to_owned());
        }
    }
    kept.join(" ") + variables
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_flags_that_hide_a_failure_are_dropped() {
        for (flags, expected) in [
            ("", ""),
            ("n", ""),
            ("iknqst", "ks"),
            ("-n -j4 -ki", "-j4 -k"),
            (
                "--dry-run --ignore --no-print-directory",
                "--no-print-directory",
            ),
            ("n -Iinit -Otarget -I tint", " -Iinit -Otarget -I tint"),
            ("t -- UNIT=it\\ -n", " -- UNIT=it\\ -n"),
            ("unit=int", "unit=int"),
        ] {
            assert_eq!(without_no_op_flags(flags), expected, "{flags}");
        }
    }
}
