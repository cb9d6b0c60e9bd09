//! The parts of a report that have a gate result.

use std::path::{Path, PathBuf};

use super::{Gate, Report};
use crate::execute::{JobOutcome, RunRecord};
use crate::plan::{Entry, Job};
use crate::runners::Results;

#[derive(Debug, Clone)]
pub enum Block {
    Ran(Box<RunRecord>),
    Undiscoverable { repo: String, root: PathBuf },
}

impl Block {
    /// `None` for an entry that did not run to an end of its own, or executed no test.
    pub fn new(entry: &Entry, outcome: &JobOutcome) -> Option<Self> {
        match entry {
            Entry::Job(_) => Self::of(outcome.record.clone()?),
            Entry::Undiscoverable { repo, root } => Some(Self::Undiscoverable {
                repo: repo.clone(),
                root: root.clone(),
            }),
            Entry::NotRun(_) => None,
        }
    }

    pub fn of(record: RunRecord) -> Option<Self> {
        record.has_block().then(|| Self::Ran(Box::new(record)))
    }

    pub fn record(&self) -> Option<&RunRecord> {
        match self {
            Self::Ran(record) => Some(record),
            Self::Undiscoverable { .. } => None,
        }
    }

    pub fn run(&self) -> Option<&Job> {
        self.record().map(|record| &record.job)
    }

    /// The root of its repo.
    pub fn root(&self) -> &Path {
        match self {
            Self::Ran(record) => &record.job.suite.root,
            Self::Undiscoverable { root, .. } => root,
        }
    }

    /// Empty where none were read.
    pub fn results(&self) -> &Results {
        self.record().map_or(Results::NONE, RunRecord::results)
    }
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
            (one.run().zip(next.run())).is_some_and(|(one, next)| one.shares_block_with(next))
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
        self.blocks.iter().filter_map(Block::record)
    }

    /// The run whose end stands for the whole, as it would if the joined command were pasted.
    pub fn decisive(self) -> Option<&'a RunRecord> {
        let failed = self.records().find(|record| !record.exited_zero());
        failed.or(self.first.record())
    }
}

impl Block {
    pub fn gate(&self) -> Gate {
        self.record().map_or(Gate::Fail, RunRecord::gate)
    }
}

impl Report {
    /// `None` when no block failed and none ran tests.
    pub fn gate(&self) -> Option<Gate> {
        let gate = Gate::of_all(self.blocks.iter().map(Block::gate));
        (gate == Gate::Fail || self.test_records().next().is_some()).then_some(gate)
    }
}
