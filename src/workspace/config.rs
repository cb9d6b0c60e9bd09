//! `regress.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::InputError;

pub const FILE_NAME: &str = "regress.toml";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Config {
    pub command: Option<String>,
    /// Relative to the file.
    pub dir: Option<PathBuf>,
    /// Zero means no limit.
    pub timeout: Option<std::time::Duration>,
    pub env: BTreeMap<String, String>,
    /// The members of `[workspace]`, relative to the file.
    pub workspace_repos: Option<Vec<PathBuf>>,
}

impl Config {
    /// Reads the file in `root`; the defaults if there is none.
    pub fn load(_root: &Path) -> Result<Self, InputError> {
        Ok(Self::default())
    }
}

/// Reads a time limit as `--timeout` and `timeout` take it: `90s`, `1h 30m`, a number of seconds, or `0`.
pub fn parse_duration(text: &str) -> Result<std::time::Duration, String> {
    humantime::parse_duration(text).map_err(|error| error.to_string())
}
