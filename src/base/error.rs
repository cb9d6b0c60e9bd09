//! The one error for a file that cannot be used.

use std::fmt;
use std::path::{Path, PathBuf};

/// A file that cannot be used: where, why, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct InputError {
    pub file: PathBuf,
    /// Counted from 1.
    pub line: Option<usize>,
    pub cause: String,
    pub next_step: String,
}

impl InputError {
    pub fn new(file: &Path, cause: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self {
            file: file.to_owned(),
            line: None,
            cause: cause.into(),
            next_step: next_step.into(),
        }
    }

    /// `file` defines commands, and they cannot be followed within a limit that `cause` names.
    pub fn past_limit(file: &Path, cause: String) -> Self {
        Self::new(
            file,
            cause,
            "Simplify it, or give the test command with --command.",
        )
    }

    pub fn at_line(self, line: usize) -> Self {
        Self {
            line: Some(line),
            ..self
        }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(
            f,
            ": {}. {}",
            self.cause.trim_end_matches('.'),
            self.next_step
        )
    }
}
