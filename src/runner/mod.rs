//! Test runners and the wrappers around them: what a command really runs.

use std::path::Path;

/// A command of the user's, made fit to run unattended.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prepared {
    /// The command, changed only where a runner would watch or `make` would do nothing.
    pub command: String,
    pub notes: Vec<String>,
    /// The piece of shell, such as `|| true`, that keeps a failing test from failing the command.
    pub hidden_status: Option<String>,
}

/// Looks into `command`, to be run in `dir`. Discovered commands pass through here too.
pub fn prepare(command: &str, _dir: &Path) -> Prepared {
    Prepared {
        command: command.to_owned(),
        ..Prepared::default()
    }
}

/// Whether the runners' own summaries in `output` say that no test ran.
pub fn says_no_test_ran(_output: &str) -> bool {
    false
}
