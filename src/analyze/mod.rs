//! What a call came to. Every output format renders the one [`CallResult`].

mod empty_pass;
mod ending;
mod verdict;

use std::path::PathBuf;

use serde::Serialize;

use crate::exec::{End, EntryOutcome, Execution};
use crate::plan::{Entry, NotRun, Note, Plan, Run, Shape, Unmapped};

pub use empty_pass::empty_pass_warning;
pub use ending::explain_ending;
pub use verdict::{Gate, Outcome};

#[derive(Debug)]
pub struct CallResult {
    pub body: Body,
    /// Notes and warnings, in full, whatever stderr showed of them.
    pub notes: Vec<Note>,
    pub rejected_arguments: Vec<String>,
    /// The signal that interrupted the call.
    pub signal: Option<i32>,
    /// A requested file could not be written.
    pub file_failed: bool,
}

/// How far the call got.
#[derive(Debug)]
pub enum Body {
    Stopped(Stop),
    Planned(Plan),
    Ran(Report),
}

/// The end of a call that has no report.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Stop {
    pub kind: StopKind,
    /// The cause on the first line, then any hints.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum StopKind {
    Usage,
    InvalidInput,
    NoProject,
    RepoAmbiguity,
    ModeChoice,
    NoCommand,
    NestedCall,
    Cancelled,
}

impl Stop {
    pub fn new(kind: StopKind, cause: &str) -> Self {
        Self {
            kind,
            message: cause.replace('\n', " "),
        }
    }

    /// Adds a line for each hint. A line break in a name never starts one.
    pub fn with(mut self, hints: impl IntoIterator<Item: AsRef<str>>) -> Self {
        for hint in hints {
            self.message.push('\n');
            self.message.push_str(&hint.as_ref().replace('\n', " "));
        }
        self
    }
}

#[derive(Debug)]
pub struct Report {
    pub shape: Shape,
    pub blocks: Vec<Block>,
    pub not_run: Vec<NotRun>,
    pub unmapped: Vec<Unmapped>,
}

impl Report {
    pub fn new(plan: &Plan, outcomes: &[EntryOutcome]) -> Self {
        let settled = plan.entries.iter().zip(outcomes);
        Self {
            shape: plan.shape,
            blocks: settled
                .filter_map(|(entry, outcome)| Block::new(entry, outcome))
                .collect(),
            not_run: outcomes
                .iter()
                .flat_map(|outcome| outcome.not_run.clone())
                .collect(),
            unmapped: plan.unmapped.clone(),
        }
    }
}

/// A part of the report that has a gate result.
#[derive(Debug)]
pub enum Block {
    Ran { run: Box<Run>, execution: Execution },
    Undiscoverable { repo: String, root: PathBuf },
}

impl Block {
    /// `None` for an entry that did not run to an end of its own.
    pub fn new(entry: &Entry, outcome: &EntryOutcome) -> Option<Self> {
        match (entry, &outcome.execution) {
            (Entry::Run(run), Some(execution)) if execution.end != End::Interrupted => {
                Some(Self::Ran {
                    run: run.clone(),
                    execution: execution.clone(),
                })
            }
            (Entry::Undiscoverable { repo, root }, _) => Some(Self::Undiscoverable {
                repo: repo.clone(),
                root: root.clone(),
            }),
            (Entry::Run(_) | Entry::NotRun(_), _) => None,
        }
    }
}
