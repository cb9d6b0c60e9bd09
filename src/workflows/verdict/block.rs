//! The parts of a report that have a gate result: each is one run, with what went wrong in it.

use std::collections::HashMap;
use std::path::PathBuf;

use derive_more::Display;
use serde::{Deserialize, Serialize};

use super::{Failure, Metrics};
use crate::base::files;
use crate::execute::{Gate, JobOutcome, RunRecord, explain_ending, lacks_program};
use crate::model::issue::{Issue, IssueKind};
use crate::model::policy::Policy;
use crate::plan::{Job, PlanEntry};
use crate::runners::{Results, TestCase};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Block {
    /// The place of its entry in the plan.
    pub entry: usize,
    pub repo: String,
    /// The root of that repo.
    #[serde(serialize_with = "files::serialize_lossily")]
    pub root: PathBuf,
    /// `None` if no command could be discovered.
    pub record: Option<RunRecord>,
    /// Variables of `--require-env` that it lacked, for which it counts as not run.
    pub missing_env: Vec<String>,
    pub failures: Vec<Failure>,
    /// Why it failed, where no failed test explains it.
    pub unexplained: Option<Issue>,
    /// For a failed block that was triaged.
    pub explanation: Option<Explanation>,
}

/// Whether a failed block's excused failures are all that is wrong with it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Display)]
pub enum Explanation {
    #[display("Fully explained: every failure is shown to be old, and none hides another.")]
    Full,
    #[display("Not fully explained: {}.", _0.trim_end_matches('.'))]
    Lacking(String),
}

/// Why a run's counts cannot be taken at face value.
pub enum Caveat {
    /// The variables, as a list.
    Unset(String),
    Unknown,
    Partial,
}

impl Block {
    /// For the `entry` at this `place` in the plan. `None` if it did not run to an end of its own, or executed no test.
    pub fn new(
        place: usize,
        entry: &PlanEntry,
        outcome: &JobOutcome,
        policy: &Policy,
    ) -> Option<Self> {
        if let PlanEntry::Undiscoverable { repo, root } = entry {
            let issue = Issue::new(IssueKind::Failure, repo, "No test command could be found.");
            let suggestion = "Set `command` in its regress.toml.".to_owned();
            return Some(Self {
                entry: place,
                repo: repo.clone(),
                root: root.clone(),
                unexplained: Some(Issue {
                    suggestion,
                    ..issue
                }),
                ..Self::default()
            });
        }
        let record = outcome.record.as_ref().filter(|it| it.has_block())?;
        let is_missing = |name: &&String| !record.job.has_variable(name);
        Some(Self {
            entry: place,
            repo: record.job.suite.repo.clone(),
            root: record.job.suite.root.clone(),
            record: Some(record.clone()),
            missing_env: Vec::from_iter(policy.required_env.iter().filter(is_missing).cloned()),
            failures: Failure::all(record),
            unexplained: unexplained(record),
            explanation: None,
        })
    }

    pub fn job(&self) -> Option<&Job> {
        self.record.as_ref().map(|record| &record.job)
    }

    /// False for a linter, a build or the like, which has no counts to give.
    pub fn is_for_tests(&self) -> bool {
        self.job().is_none_or(|job| job.suite.kind.is_test())
    }

    pub fn gate(&self) -> Gate {
        self.record.as_ref().map_or(Gate::Fail, RunRecord::gate)
    }

    /// Empty where none were read.
    pub fn results(&self) -> &Results {
        (self.record.as_ref()).map_or(Results::NONE, RunRecord::results)
    }

    /// `None` where no results could be read.
    pub fn metrics(&self) -> Option<Metrics> {
        Metrics::of(self.results())
    }

    /// Whether it has counts that leave out tests which did not finish or could not be read.
    pub fn is_partial(&self) -> bool {
        let results = self.results();
        let broke_off = self.record.as_ref().is_some_and(|it| !it.end.is_exit());
        (broke_off || results.is_partial() || results.are_cut_short()) && self.metrics().is_some()
    }

    pub fn caveat(&self) -> Option<Caveat> {
        if !self.missing_env.is_empty() {
            Some(Caveat::Unset(self.missing_env.join(", ")))
        } else if self.metrics().is_none() && self.is_for_tests() {
            Some(Caveat::Unknown)
        } else {
            self.is_partial().then_some(Caveat::Partial)
        }
    }

    /// Each test with its failure, and then the failures that later stages of the command brought to light.
    pub fn tests_and_failures(&self) -> (Vec<(&TestCase, Option<&Failure>)>, Vec<&Failure>) {
        let mut others: Vec<Option<&Failure>> = self.failures.iter().map(Some).collect();
        let places: HashMap<_, usize> = (self.failures.iter().enumerate().rev())
            .filter_map(|(at, failure)| Some((failure.id.as_ref()?, at)))
            .collect();
        let tests = self.record.iter().flat_map(RunRecord::tests_with_ids);
        let tests = Vec::from_iter(tests.map(|(test, id)| {
            let place = places.get(&id).filter(|_| test.has_failed());
            (test, place.and_then(|&at| others[at].take()))
        }));
        (tests, others.into_iter().flatten().collect())
    }
}

fn unexplained(record: &RunRecord) -> Option<Issue> {
    if record.gate() == Gate::Pass || (record.results().has_failure() && record.end.is_exit()) {
        return None;
    }
    let what = if record.exited_zero() {
        "run"
    } else {
        "command"
    };
    let how = explain_ending(record).unwrap_or_else(|| "no failed test explains it".to_owned());
    let description = format!("The {what} failed: {}.", how.trim_end_matches('.'));
    Some(Issue {
        fixable: lacks_program(record),
        ..Issue::new(IssueKind::Failure, &record.job.suite.repo, description)
    })
}

/// The blocks that a report shows as one: the suites of one repo, or else a single block.
#[derive(Debug, Clone, Copy)]
pub struct BlockGroup<'a> {
    pub first: &'a Block,
    /// The first among them.
    pub blocks: &'a [Block],
}

impl<'a> BlockGroup<'a> {
    pub fn all(blocks: &'a [Block]) -> impl Iterator<Item = Self> {
        let are_joined = |one: &Block, next: &Block| {
            (one.job().zip(next.job())).is_some_and(|(one, next)| one.shares_block_with(next))
        };
        blocks.chunk_by(are_joined).filter_map(|blocks| {
            let first = blocks.first()?;
            Some(Self { first, blocks })
        })
    }

    pub fn alone(block: &'a Block) -> Self {
        Self {
            first: block,
            blocks: std::slice::from_ref(block),
        }
    }

    pub fn gate(self) -> Gate {
        Gate::of_all(self.blocks.iter().map(Block::gate))
    }

    pub fn records(self) -> impl Iterator<Item = &'a RunRecord> {
        self.blocks.iter().flat_map(|block| &block.record)
    }

    /// The run whose end stands for the whole, as it would if the joined command were pasted.
    pub fn decisive(self) -> Option<&'a RunRecord> {
        let failed = self.records().find(|record| !record.exited_zero());
        failed.or(self.first.record.as_ref())
    }
}
