//! Packages and files whose tests never ran, although the command was meant to run them.

use std::path::PathBuf;

use derive_more::Display;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Dropped {
    /// The package's folder, or the file; absolute.
    pub path: PathBuf,
    pub cause: DropCause,
}

/// It reads as the end of "its tests were ...".
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "kebab-case")]
pub enum DropCause {
    /// A Go package's `TestMain` ended without running them.
    #[display("dropped by TestMain")]
    TestMain,
    /// The shell read an unquoted `**` as `*`, so the runner never heard of the file.
    #[display("dropped by the shell, which reads an unquoted `**` as `*`")]
    ShellGlob,
}
