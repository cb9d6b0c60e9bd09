//! What a call came to. Every output format renders the one [`CallResult`].

use super::{Block, Proof, Report, Stop, SubcommandResult, Verification, left_out};
use crate::execute::JobOutcome;
use crate::model::note::{Level, Note};
use crate::plan::Plan;
use crate::plan::shard::Sharding;

#[derive(Debug)]
pub struct CallResult {
    pub body: Body,
    pub subcommand: Option<SubcommandResult>,
    /// `None` without `--shard`.
    pub sharding: Option<Sharding>,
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

impl CallResult {
    pub fn new(body: Body) -> Self {
        Self {
            body,
            subcommand: None,
            sharding: None,
            notes: Vec::new(),
            rejected_arguments: Vec::new(),
            signal: None,
            file_failed: false,
        }
    }

    pub fn stopped(stop: Stop) -> Self {
        Self::new(Body::Stopped(stop))
    }

    pub fn warnings(&self) -> Vec<&str> {
        let warnings = self.notes.iter().filter(|it| it.level == Level::Warning);
        warnings.map(|note| &*note.text).collect()
    }

    /// `None` where they were not asked for.
    pub fn proofs(&self) -> Option<&[Proof]> {
        match self.subcommand.as_ref()? {
            SubcommandResult::Verification(verification) => Some(&verification.proofs),
            SubcommandResult::Acceptance { proofs, .. } => proofs.as_deref(),
            SubcommandResult::Repair(_) => None,
        }
    }

    pub fn verification(&self) -> Option<&Verification> {
        match &self.subcommand {
            Some(SubcommandResult::Verification(verification)) => Some(verification),
            _ => None,
        }
    }

    pub fn report(&self) -> Option<&Report> {
        match &self.body {
            Body::Ran(report) => Some(report),
            Body::Stopped(_) | Body::Planned(_) => None,
        }
    }
}

impl Sharding {
    /// Takes note of the `outcomes` of its entries, and of their `blocks`.
    pub fn finish(&mut self, outcomes: &[JobOutcome], blocks: &[Block]) {
        for (place, (entry, outcome)) in self.entries.iter_mut().zip(outcomes).enumerate() {
            entry.not_run = left_out::not_run(outcome);
            entry.was_started = outcome.record.is_some();
            entry.has_block = blocks.iter().any(|block| block.entry == place);
        }
    }
}
