//! What happened in a call's runs: the report's blocks, their gate results, failures and findings.

mod analysis;
mod baseline;
mod block;
pub mod call_result;
mod excerpt;
pub mod exit;
mod failure;
mod findings;
mod frames;
mod judgement;
mod left_out;
mod metrics;
mod naming;
pub mod objection;
mod pass_warning;
mod selection;
pub mod sharding;
pub mod stop;
mod test_id;

use std::collections::BTreeSet;

pub use analysis::{Analysis, Caveat, Cluster, Expectations, Explanation, Health, RunAnalysis};
pub use baseline::{Baseline, SavedRun, read_result};
pub use block::{Block, BlockGroup};
pub use call_result::{Body, CallResult, Errand};
pub use excerpt::{Mark, Room, excerpt};
pub use exit::{Exit, Outcome};
pub use failure::{Failure, Symptom, misses_dependency, test_message};
pub use findings::{of_joined, removed_since, removed_tests};
pub use frames::{Frame, Frames};
pub use judgement::{Judgement, Relation, RelationKind, Risk, Verdict};
pub use left_out::not_run;
pub use metrics::Metrics;
pub use naming::{QUOTES, settled};
pub use objection::Objection;
pub use pass_warning::pass_warning;
pub use selection::Account;
pub use sharding::{Settled, Sharding};
pub use stop::{Stop, StopKind};
pub use test_id::{TestId, TestTitle};

pub use crate::execute::{Gate, explain_ending, last_words};
use crate::execute::{JobOutcome, RunRecord};
use crate::model::policy::Policy;
use crate::model::target::Target;
use crate::plan::{NotRun, Plan, Shape, Unmapped, UnmappedReason};

#[derive(Debug, Clone)]
pub struct Report {
    pub shape: Shape,
    pub blocks: Vec<Block>,
    pub not_run: Vec<NotRun>,
    pub unmapped: Vec<Unmapped>,
    pub policy: Policy,
}

impl Report {
    pub fn new(plan: &Plan, outcomes: &[JobOutcome], policy: Policy) -> Self {
        let settled = plan.entries.iter().zip(outcomes);
        Self {
            shape: plan.shape,
            blocks: settled
                .filter_map(|(entry, outcome)| Block::new(entry, outcome))
                .collect(),
            not_run: plan.order.not_run(outcomes.iter().flat_map(not_run)),
            unmapped: unmapped(plan, outcomes),
            policy,
        }
    }

    /// Of the runs that have a block.
    pub fn records(&self) -> impl Iterator<Item = &RunRecord> {
        self.blocks.iter().filter_map(Block::record)
    }

    /// Those of [`Report::records`] that are of tests. Other checks have no results.
    pub fn test_records(&self) -> impl Iterator<Item = &RunRecord> {
        self.records()
            .filter(|record| record.job.suite.kind.is_test())
    }
}

/// The plan's unmapped tokens, and those with a selected test that no run executed.
fn unmapped(plan: &Plan, outcomes: &[JobOutcome]) -> Vec<Unmapped> {
    let records = outcomes.iter().flat_map(|outcome| &outcome.record);
    let accounts: Vec<Account> = records.map(Account::of).collect();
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
        .flat_map(|selected| selected.tokens())
        .map(|token| Unmapped {
            token: token.clone(),
            reason: UnmappedReason::MappingUnresolved,
        });
    plan.order
        .unmapped(plan.unmapped.iter().cloned().chain(unresolved))
}
