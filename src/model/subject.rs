//! What a `Not run:` entry is about.

use std::fmt;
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

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.repo)?;
        (self.location.iter()).try_for_each(|location| write!(f, ": {}", location.display()))
    }
}
