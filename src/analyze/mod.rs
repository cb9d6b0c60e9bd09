//! What a call came to. Every output format renders the one [`CallResult`].

mod analysis;
mod baseline;
mod empty_pass;
mod ending;
mod failure;
mod findings;
mod frames;
mod issue;
mod judgement;
pub mod merge;
mod metrics;
mod naming;
mod part;
mod selection;
mod verdict;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::accept::Criterion;
use crate::exec::{End, EntryOutcome, Execution};
use crate::plan::{Entry, NotRun, Note, Plan, Run, Shape, Unmapped, UnmappedReason};
use crate::repair::Repair;
use crate::runner::{Results, Target};

pub use analysis::{Analysis, Cluster, Expectations, Explanation, Health, Revision, RunAnalysis};
pub use baseline::{Baseline, SavedRun};
pub use empty_pass::empty_pass_warning;
pub use ending::{explain_ending, last_words};
pub use failure::{Failure, masked};
pub use findings::removed_since;
pub use frames::{Frame, Frames};
pub use issue::{Issue, IssueKind, Severity};
pub use judgement::{Judgement, Relation, RelationKind, Risk, Verdict};
pub use metrics::Metrics;
pub use naming::{QUOTES, settled};
pub use selection::Account;
pub use verdict::{Gate, Outcome, code_of_signal};

#[derive(Debug)]
pub struct CallResult {
    pub body: Body,
    /// `None` unless it was asked for.
    pub analysis: Option<Analysis>,
    pub errand: Option<Errand>,
    /// `None` without `--shard`.
    pub sharding: Option<merge::Sharding>,
    /// `--strict` was given.
    pub strict: bool,
    /// `--fail-on regression` was given.
    pub excuses_explained: bool,
    /// Notes and warnings, in full, whatever stderr showed of them.
    pub notes: Vec<Note>,
    pub rejected_arguments: Vec<String>,
    /// The signal that interrupted the call.
    pub signal: Option<i32>,
    /// A requested file could not be written.
    pub file_failed: bool,
}

/// What a subcommand made of the call's runs.
#[derive(Debug)]
pub enum Errand {
    Acceptance {
        criteria: Vec<Criterion>,
        /// How many boxes `--tick` checked, and in which file.
        ticked: Option<(usize, PathBuf)>,
    },
    Repair(Repair),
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
    NoStrategy,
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

#[derive(Debug, Clone)]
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
            not_run: plan
                .order
                .not_run(outcomes.iter().flat_map(|outcome| outcome.not_run.clone())),
            unmapped: unmapped(plan, outcomes),
        }
    }

    /// The runs that took place.
    pub fn runs(&self) -> impl Iterator<Item = (&Run, &Execution)> {
        self.blocks.iter().filter_map(Block::ran)
    }

    /// Those of [`Report::runs`] that are tests. Other checks have no results.
    pub fn test_runs(&self) -> impl Iterator<Item = (&Run, &Execution)> {
        self.runs().filter(|(run, _)| run.kind.is_test())
    }
}

/// The plan's unmapped tokens, and those with a selected test that no run executed.
fn unmapped(plan: &Plan, outcomes: &[EntryOutcome]) -> Vec<Unmapped> {
    let accounts: Vec<Account> = plan
        .entries
        .iter()
        .zip(outcomes)
        .filter_map(|(entry, outcome)| Account::of_entry(entry, outcome))
        .collect();
    let ran: BTreeSet<&Target> = accounts
        .iter()
        .flat_map(|account| &account.ran)
        .map(|selected| &selected.target)
        .collect();
    let missed = accounts
        .iter()
        .flat_map(|account| account.missed.iter().chain(&account.partly_ran))
        .filter(|selected| !ran.contains(&selected.target));
    let unresolved = missed
        .flat_map(|selected| &selected.tokens)
        .map(|token| Unmapped {
            token: token.clone(),
            reason: UnmappedReason::MappingUnresolved,
        });
    plan.order
        .unmapped(plan.unmapped.iter().cloned().chain(unresolved))
}

/// A part of the report that has a gate result.
#[derive(Debug, Clone)]
pub enum Block {
    Ran { run: Box<Run>, execution: Execution },
    Undiscoverable { repo: String, root: PathBuf },
}

impl Block {
    pub fn ran(&self) -> Option<(&Run, &Execution)> {
        match self {
            Self::Ran { run, execution } => Some((run, execution)),
            Self::Undiscoverable { .. } => None,
        }
    }

    /// The root of its repo.
    pub fn root(&self) -> &Path {
        match self {
            Self::Ran { run, .. } => &run.root,
            Self::Undiscoverable { root, .. } => root,
        }
    }

    /// Empty where none were read.
    pub fn results(&self) -> &Results {
        self.ran()
            .map_or(Results::NONE, |(_, execution)| execution.results())
    }

    /// `None` for an entry that did not run to an end of its own, or was narrowed to nothing.
    pub fn new(entry: &Entry, outcome: &EntryOutcome) -> Option<Self> {
        match (entry, &outcome.execution) {
            (Entry::Run(run), Some(execution))
                if execution.end != End::Interrupted
                    && !selection::is_hollow(outcome.performed(run), execution) =>
            {
                Some(Self::Ran {
                    run: Box::new(outcome.performed(run).clone()),
                    execution: part::verified(run, execution.clone()),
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
