//! JSON and TOML, with errors that have a line.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::base::error::InputError;

/// The limits of serde_json and toml, whose errors do not name them.
const JSON_DEPTH: usize = 128;
const TOML_DEPTH: usize = 80;

pub const CORRECT: &str = "Correct the file and try again.";

pub fn too_deep(path: &Path, levels: usize) -> InputError {
    InputError::new(
        path,
        format!("is nested past the limit of {levels} levels"),
        "Flatten it.",
    )
}

/// Parses `text`, the content of `path`, as JSON.
pub fn parse_json<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, InputError> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        if message.starts_with("recursion limit") {
            return too_deep(path, JSON_DEPTH).at_line(error.line());
        }
        let (cause, _) = message.rsplit_once(" at line ").unwrap_or((&message, ""));
        InputError::new(path, format!("invalid JSON: {cause}"), CORRECT)
            .at_line(error.line().max(1))
    })
}

/// Parses `text`, the content of `path`, as TOML.
pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, InputError> {
    toml::from_str(text).map_err(|error| toml_error(path, text, &error))
}

/// Places a TOML syntax error in `text`, the content of `path`.
pub fn toml_error(path: &Path, text: &str, error: &toml::de::Error) -> InputError {
    let cause = format!("invalid TOML: {}", error.message().trim());
    let line = line_of(text, error.span().map_or(0, |span| span.start));
    if cause.contains("recursion") {
        return too_deep(path, TOML_DEPTH).at_line(line);
    }
    let source = text.lines().nth(line - 1).unwrap_or_default();
    let next_step = if source.contains(['“', '”', '‘', '’']) {
        "Use straight quotes."
    } else {
        CORRECT
    };
    InputError::new(path, cause, next_step).at_line(line)
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_of(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count()
}
