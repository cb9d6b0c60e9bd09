//! What a `Not run:` entry is about.

use std::path::PathBuf;

/// A repo, or one location of its strategy.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Subject {
    pub repo: String,
    pub location: Option<PathBuf>,
}

impl Subject {
    pub fn whole(repo: &str) -> Self {
        Self {
            repo: repo.to_owned(),
            location: None,
        }
    }
}
