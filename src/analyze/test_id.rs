//! What tells one test of a repo from another, across runs.

use std::path::{Path, PathBuf};

use crate::runner::TestCase;

/// Several tests may share one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TestId {
    /// Relative to the repo's root.
    pub file: Option<PathBuf>,
    pub name: String,
}

impl TestId {
    pub fn new(file: &Option<PathBuf>, name: &str) -> Self {
        Self {
            file: file.clone(),
            name: name.to_owned(),
        }
    }

    /// Of a test in the repo at `root`.
    pub fn of(test: &TestCase, root: &Path) -> Self {
        Self {
            file: test.file_in(root),
            name: test.name.clone(),
        }
    }
}
