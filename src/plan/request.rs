//! What was asked for, once every question is answered.

use std::fmt;
use std::time::Duration;

use super::Source;
use crate::strategy::Restriction;
use crate::workspace::{Member, Repo};

#[derive(Debug, Clone, Copy)]
pub enum Request<'a> {
    /// Bare full in a single repo.
    Repo(&'a Repo),
    /// Bare full in a workspace.
    Workspace(&'a [Member]),
    Tokens(&'a [Token]),
}

/// The options that shape a plan.
#[derive(Debug, Clone)]
pub struct Settings {
    pub command: Option<GivenCommand>,
    /// Zero means no limit.
    pub timeout: Option<Duration>,
    pub include: Vec<Restriction>,
    pub dry_run: bool,
    pub analyze: bool,
}

/// A full-suite command that was typed for this call.
#[derive(Debug, Clone)]
pub struct GivenCommand {
    pub text: String,
    pub source: Source,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    pub prefix: String,
    pub selection: Selection,
}

/// What a token selects in its repo. Use cases and domains are whole, as typed: `UC-08`, `domain-billing`.
#[derive(Debug, Clone, PartialEq)]
pub enum Selection {
    Full,
    UseCase(String),
    Domain(String),
}

impl Token {
    /// Whether `other` asks for the same tests. `uc-8` is `UC-08`.
    pub fn repeats(&self, other: &Self) -> bool {
        let id = |use_case: &str| {
            let lower = use_case.to_lowercase();
            lower
                .trim_start_matches("uc-")
                .trim_start_matches('0')
                .to_owned()
        };
        self.prefix == other.prefix
            && match (&self.selection, &other.selection) {
                (Selection::UseCase(a), Selection::UseCase(b)) => id(a) == id(b),
                (a, b) => a == b,
            }
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.selection {
            Selection::Full => write!(f, "full:{}", self.prefix),
            Selection::UseCase(name) | Selection::Domain(name) => {
                write!(f, "{}:{name}", self.prefix)
            }
        }
    }
}
