//! Finds a repo's full-suite command by reading its files. Nothing of the project is executed.

use std::path::{Path, PathBuf};

use crate::error::InputError;

#[derive(Debug, Clone, Default)]
pub struct Discovery {
    pub chosen: Option<Found>,
    /// The candidates that lost, for `--dry-run`.
    pub passed_over: Vec<PassedOver>,
    /// Suites of the repo that the chosen command does not reach, described for a note.
    pub left_out: Vec<String>,
    /// Where nothing was chosen: commands of independent apps and from the docs. Never run.
    pub suggestions: Vec<Found>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    /// For `/bin/sh -c`, on one line.
    pub command: String,
    /// Absolute.
    pub dir: PathBuf,
    /// The file that is the evidence, relative to the repo's root.
    pub file: PathBuf,
}

#[derive(Debug, Clone)]
pub struct PassedOver {
    pub candidate: Found,
    pub reason: Loss,
}

/// Why a candidate lost.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Loss {
    #[error("runs no tests")]
    NoTests,
}

/// Ranks the test commands of the repo at `root`.
pub fn discover(_root: &Path) -> Result<Discovery, InputError> {
    Ok(Discovery::default())
}
