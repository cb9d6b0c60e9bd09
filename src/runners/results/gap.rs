//! Why results are missing.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::source::Flaw;
use crate::base::text;

/// It reads as a sentence without its full stop. Paths are relative to the run's folder.
#[derive(Debug, Clone, PartialEq, thiserror::Error, Serialize, Deserialize)]
pub enum ResultGap {
    /// It may be harmless: after a failure, a later stage never starts.
    #[error("`{0}` reported no results")]
    Silent(String),
    /// As [`ResultGap::Silent`], for one of several calls that their reports do not tell apart.
    #[error("the command calls runners more often than they are seen to report")]
    Uncounted,
    #[error("no report file matches `{0}`")]
    NoReport(String),
    #[error("{0}")]
    Stale(Stale),
    #[error("the report {} {}", .0.display(), .1)]
    Flawed(PathBuf, Flaw),
    #[error("the output is larger than the limit of {0} MiB")]
    OutputTooLarge(u64),
    #[error("the output could not be kept: {0}")]
    OutputLost(String),
    #[error("no temporary folder could be written: {0}")]
    NoFolder(String),
    #[error("a service failed")]
    ServiceFailed,
    #[error("a shard did not run its part")]
    PartMissing,
}

impl ResultGap {
    /// Whether a suite only gave no report, and none was lost.
    pub fn is_silence(&self) -> bool {
        matches!(self, Self::Silent(_) | Self::Uncounted)
    }
}

/// Report files that an earlier run left behind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stale {
    pub first: PathBuf,
    pub others: usize,
}

impl fmt::Display for Stale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the report {} ", self.first.display())?;
        match self.others {
            0 => f.write_str("is stale: this run did not write it, so it is not counted"),
            more => write!(
                f,
                "and {} are stale: this run did not write them, so they are not counted",
                text::count(more, "other")
            ),
        }
    }
}
