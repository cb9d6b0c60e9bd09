//! What a shard must remember for `regress merge`.

use serde::{Deserialize, Serialize};

use crate::execute::JobOutcome;
use crate::plan::shard::identity::Identity;
use crate::plan::shard::{Layout, Shard};
use crate::plan::{NotRun, Plan};
use crate::workflows::verdict::{Block, not_run};

/// The place of a call among its shards.
#[derive(Debug, Clone)]
pub struct Sharding {
    pub shard: Shard,
    pub identity: Identity,
    pub layout: Layout,
    /// Removed tests were to be looked for, which only the merge can do.
    pub has_baseline: bool,
    /// For each entry of the shard's plan, once it has run.
    pub settled: Vec<Settled>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Settled {
    pub not_run: Vec<NotRun>,
    pub was_started: bool,
    pub has_block: bool,
}

impl Sharding {
    pub fn settle(&mut self, plan: &Plan, outcomes: &[JobOutcome]) {
        let settled = |(entry, outcome): (_, &JobOutcome)| Settled {
            not_run: not_run(outcome),
            was_started: outcome.record.is_some(),
            has_block: Block::new(entry, outcome).is_some(),
        };
        self.settled = plan.entries.iter().zip(outcomes).map(settled).collect();
    }
}
