//! Request + project = what will run, what will not, and why. `--dry-run` prints this value.

mod allowed;
mod build;
mod checks;
mod full;
mod order;
mod prerequisites;
mod request;
mod rerun;
mod run;
mod scoped;
mod secrets;
mod services;
pub mod shard;
mod suites;
mod test_type;
mod wording;

use std::path::PathBuf;

pub use allowed::Allowed;
pub use build::{PlanError, build, require_strategy};
pub use order::Order;
pub use request::{Checks, GivenCommand, Request, Selection, Settings, Token};
pub use run::{Mode, Narrowed, Purpose, Run, Selected, Source, SuiteId};
pub use scoped::changed::Comparison;
pub use scoped::survey::{Known, Survey};
pub use suites::joined_command;
pub use test_type::TestType;

use crate::discover::LeftOut;
use crate::discover::checks::Obstacle;
use crate::model::note::Note;
use crate::project::service::Service;
use crate::project::strategy::{Prerequisites, Restriction};

/// The roots of the repos whose suites enclose this process, one to a line.
pub const RUNNING_IN: &str = "REGRESS_RUNNING_IN";

#[derive(Debug, Clone)]
pub struct Plan {
    pub shape: Shape,
    /// In the order of the report.
    pub entries: Vec<Entry>,
    pub unmapped: Vec<Unmapped>,
    pub order: Order,
    pub notes: Vec<Note>,
}

impl Plan {
    /// A plan of one further run.
    pub fn of(run: Run) -> Self {
        Self {
            shape: Shape::Single,
            entries: vec![Entry::Run(Box::new(run))],
            unmapped: Vec::new(),
            notes: Vec::new(),
            order: Order::default(),
        }
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.entries.iter().filter_map(Entry::run)
    }

    pub fn not_run(&self) -> impl Iterator<Item = &NotRun> {
        let entries = self.entries.iter().filter_map(|entry| match entry {
            Entry::NotRun(not_run) => Some(not_run),
            Entry::Run(_) | Entry::Undiscoverable { .. } => None,
        });
        self.order.not_run(entries).into_iter()
    }
}

/// Which of the report's three layouts answers the request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Shape {
    Single,
    Workspace { members: usize },
    Tokens { full_requested: bool },
}

#[derive(Debug, Clone)]
pub enum Entry {
    Run(Box<Run>),
    NotRun(NotRun),
    /// A workspace member with no command; its block is a FAIL.
    Undiscoverable {
        repo: String,
        root: PathBuf,
    },
}

impl Entry {
    pub fn run(&self) -> Option<&Run> {
        match self {
            Self::Run(run) => Some(run),
            Self::NotRun(_) | Self::Undiscoverable { .. } => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Location {
    pub subject: Subject,
    pub prerequisites: Prerequisites,
    /// Those of its prerequisites that a `regress.toml` defines.
    pub services: Vec<Service>,
}

/// What a `Not run:` entry is about: a repo, or one location of its strategy.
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

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct NotRun {
    pub subject: Subject,
    pub reason: NotRunReason,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum NotRunReason {
    NoTests,
    Restricted(Restriction),
    EnvVarUnset(String),
    ServiceUnavailable(String),
    RunDirectoryUnavailable,
    NoCommand,
    RepoNotFound,
    Interrupted,
    /// A suite of the repo that no discovered command runs.
    SuiteLeftOut {
        description: String,
        /// It needs a browser stack, a device or services, so the project keeps it apart.
        is_special: bool,
    },
    NoTestExecuted,
    /// The package or file, and what dropped its tests.
    TestsDropped(String),
    /// The subject is a word that was not understood, and `--autopilot` ran the full suite in its place.
    UnrecognizedArgument,
    /// A critical finding, with its kind.
    Finding(String),
    /// A check of `--checks`, and the command to run by hand.
    Check {
        name: String,
        obstacle: Obstacle,
        command: Option<String>,
    },
}

impl From<&LeftOut> for NotRunReason {
    fn from(suite: &LeftOut) -> Self {
        Self::SuiteLeftOut {
            description: suite.to_string(),
            is_special: suite.is_special,
        }
    }
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Unmapped {
    pub token: String,
    pub reason: UnmappedReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum UnmappedReason {
    RepoNotFound,
    NoStrategy,
    UnrecognizedRepo,
    Unrecognized,
    NoTestsMapped,
    MappingUnresolved,
    FilesRefused,
    EmbeddedRefused,
}
