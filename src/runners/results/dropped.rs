//! Packages and files whose tests never ran, although the command was meant to run them.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Dropped {
    /// The package's folder, or the file; absolute.
    pub path: PathBuf,
    pub cause: DropCause,
}

/// It reads as the end of "its tests were ...".
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DropCause {
    /// A Go package's `TestMain` ended without running them.
    TestMain,
    /// The shell read an unquoted `**` as `*`, so the runner never heard of the file.
    ShellGlob,
}

impl fmt::Display for DropCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TestMain => "dropped by TestMain",
            Self::ShellGlob => "dropped by the shell, which reads an unquoted `**` as `*`",
        })
    }
}
