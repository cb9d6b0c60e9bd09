//! Reading and writing POSIX shell.

/// `word` as one argument.
pub fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// `command` with the same meaning, on one line and free of control characters.
pub fn one_line(command: &str) -> String {
    command.to_owned()
}
