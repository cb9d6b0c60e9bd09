//! The ways in which a step's failure is kept from failing what contains it.

use std::fmt;

use crate::shell::Joint;

/// It reads as the piece of shell that does it.
#[derive(Debug, Clone, PartialEq)]
pub enum Hiding {
    /// A later command gives the status, as in `|| true`, `| tee` or `; echo`.
    Next(Joint, String),
    Background,
    /// The head of a loop that ends with the status of its last round.
    Loop(String),
    /// A recipe's line that is marked with `-`.
    MarkedLine(String),
    /// `make -i`.
    IgnoredErrors,
}

impl Hiding {
    pub fn is_by_sequence(&self) -> bool {
        matches!(self, Self::Next(Joint::Sequence, _))
    }

    /// Whether it says outright that the failure does not matter.
    pub fn forgives(&self) -> bool {
        matches!(self, Self::Next(Joint::Or, next) if next == "true" || next == ":")
    }
}

impl fmt::Display for Hiding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Next(joint, next) => write!(f, "{} {next}", joint.text().trim()),
            Self::Background => f.write_str("&"),
            Self::Loop(head) => f.write_str(head),
            Self::MarkedLine(line) => write!(f, "-{line}"),
            Self::IgnoredErrors => f.write_str("make -i"),
        }
    }
}
