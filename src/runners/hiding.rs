//! The ways in which a step's failure is kept from failing what contains it.

use derive_more::Display;

use crate::base::shell::Joint;

/// What a command's failure means to the script that holds it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnFailure {
    #[default]
    Fails,
    /// The script can succeed all the same.
    Lost,
    /// The script succeeds only then, as with `! runner`.
    Expected,
}

/// When a command that runs tests gets its turn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    #[default]
    First,
    /// Only after a failure, as in `pytest || pytest --lf`.
    Fallback,
    /// Again and again, as long as it fails.
    Repeated,
}

/// It reads as the piece of shell that does it.
#[derive(Debug, Clone, PartialEq, Display)]
pub enum Hiding {
    /// A later command gives the status, as in `|| true`, `| tee` or `; echo`.
    #[display("{} {_1}", _0.text().trim())]
    Next(Joint, String),
    #[display("&")]
    Background,
    /// The head of a loop that ends with the status of its last round, of an `if` that only asks, or of a function.
    Compound(String),
    /// A recipe's line that is marked with `-`.
    #[display("-{_0}")]
    MarkedLine(String),
    /// `make -i`.
    #[display("make -i")]
    IgnoredErrors,
}

impl Hiding {
    /// Whether it says outright that the failure does not matter.
    pub fn forgives(&self) -> bool {
        matches!(self, Self::Next(Joint::Or, next) if next == "true" || next == ":")
    }
}
