//! What happened in a call's runs: the report's blocks, their gate results, failures and findings.

mod analysis;
mod baseline;
mod empty_pass;
mod ending;
mod failure;
mod findings;
mod frames;
mod gate;
mod judgement;
mod metrics;
mod naming;
mod part;
mod selection;
mod test_id;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::exec::{End, EntryOutcome, Execution};
use crate::plan::{Entry, NotRun, Plan, Run, Shape, Unmapped, UnmappedReason};
use crate::runner::{Results, Target};

pub use analysis::{
    Analysis, Caveat, Cluster, Expectations, Explanation, Health, Revision, RunAnalysis,
};
pub use baseline::{Baseline, SavedRun, read_result};
pub use empty_pass::empty_pass_warning;
pub use ending::{explain_ending, last_words};
pub use failure::{Failure, masked, misses_dependency};
pub use findings::{of_joined, removed_since, removed_tests};
pub use frames::{Frame, Frames};
pub use gate::Gate;
pub use judgement::{Judgement, Relation, RelationKind, Risk, Verdict};
pub use metrics::Metrics;
pub use naming::{QUOTES, settled};
pub use selection::Account;
pub use test_id::TestId;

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
