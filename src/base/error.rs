//! The one error for a file that cannot be used.

use std::path::{Path, PathBuf};

/// A file that cannot be used: where, why, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}: {}. {next_step}", self.place(), cause.trim_end_matches('.'))]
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

    pub fn at_line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }

    fn place(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}", self.file.display())
    }
}
