//! From a request to the jobs that will run, what will not, and why. `--dry-run` prints this value.
//!
//! `build` goes through the repos. `full` gives a repo's [`Suite`]s, `checks` adds its other gates, and `scoped` narrows
//! suites to the tests of tokens or of a change. Each becomes a [`Job`]. `shard` cuts a plan down to one machine's share.

mod allowed;
mod blocks;
mod build;
mod checks;
mod full;
mod job;
mod order;
mod prerequisites;
mod request;
mod scoped;
mod secrets;
mod services;
pub mod shard;
mod suite;
mod test_type;
mod wording;

use std::path::PathBuf;

pub use allowed::resolve_policy;
pub use blocks::joined_command;
pub use build::{PlanError, build, require_strategy};
pub use job::{Job, Measure, Mode, Narrowed, Purpose, Tree};
pub use order::Order;
pub use request::{CheckScope, GivenCommand, PlanOptions, Request, ScopeToken, Selection};
pub use scoped::changed::Comparison;
pub use scoped::survey::{KnownTest, Survey};
pub use suite::{CommandSource, Suite, SuiteId};
pub use test_type::TestType;

use crate::discover::LeftOut;
use crate::discover::checks::Obstacle;
use crate::model::note::Note;
pub use crate::model::subject::Subject;
use crate::project::service::Service;
use crate::project::strategy::{Prerequisites, Restriction};

/// The roots of the repos whose suites enclose this process, one to a line.
pub const RUNNING_IN: &str = "REGRESS_RUNNING_IN";

#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub shape: Shape,
    /// In the order of the report.
    pub entries: Vec<PlanEntry>,
    pub unmapped: Vec<Unmapped>,
    pub order: Order,
    pub notes: Vec<Note>,
}

impl Plan {
    /// Its jobs, each knowing its place.
    pub fn numbered_jobs(&self) -> Vec<Job> {
        let numbered = |(place, entry): (usize, &PlanEntry)| {
            Some(Job {
                place,
                ..entry.job()?.clone()
            })
        };
        self.entries
            .iter()
            .enumerate()
            .filter_map(numbered)
            .collect()
    }

    /// Has each command followed anew, through the scripts as they are by then.
    pub fn follow_afresh(&mut self) {
        for entry in &mut self.entries {
            if let PlanEntry::Job(job) = entry {
                job.suite.command = job.suite.command.afresh();
                *job.command_mut() = job.command().afresh();
            }
        }
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.entries.iter().filter_map(PlanEntry::job)
    }

    pub fn not_run(&self) -> impl Iterator<Item = &NotRun> {
        let entries = self.entries.iter().filter_map(|entry| match entry {
            PlanEntry::NotRun(not_run) => Some(not_run),
            PlanEntry::Job(_) | PlanEntry::Undiscoverable { .. } => None,
        });
        self.order.not_run(entries).into_iter()
    }
}

/// Which of the report's three layouts answers the request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Shape {
    #[default]
    Single,
    Workspace {
        members: usize,
    },
    Tokens {
        full_requested: bool,
    },
}

#[derive(Debug, Clone)]
pub enum PlanEntry {
    Job(Box<Job>),
    NotRun(NotRun),
    /// A workspace member with no command; its block is a FAIL.
    Undiscoverable {
        repo: String,
        root: PathBuf,
    },
}

impl PlanEntry {
    pub fn job(&self) -> Option<&Job> {
        match self {
            Self::Job(run) => Some(run),
            Self::NotRun(_) | Self::Undiscoverable { .. } => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Location {
    pub subject: Subject,
    #[serde(skip)]
    pub prerequisites: Prerequisites,
    /// Those of its prerequisites that a `regress.toml` defines.
    pub services: Vec<Service>,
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
