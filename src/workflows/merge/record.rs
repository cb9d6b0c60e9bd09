//! What a shard hands to `regress merge`: its outcome, entry by entry of the whole plan.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::base::secrets;
use crate::execute::{End, RunRecord};
use crate::model::issue::{Issue, IssueKind};
use crate::model::note::Note;
use crate::model::policy::Policy;
use crate::plan::Unmapped;
use crate::plan::shard::{Layout, Outline};
use crate::runners::Results;
use crate::source::Revision;
use crate::workflows::verdict::{Block, Body, CallResult, Gate, RunAnalysis, Settled};

/// Only the version that wrote a record reads it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// How much of a failed run's output is kept, unless `--tail` asks for lines.
const OUTPUT_BYTES: usize = 64 * 1024;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub(super) layout: Layout,
    pub(super) settled: Vec<Settled>,
    pub(super) blocks: Vec<SavedBlock>,
    pub(super) runs: Vec<RunAnalysis>,
    pub(super) unmapped: Vec<Unmapped>,
    pub(super) findings: Vec<Issue>,
    pub(super) repos: Vec<Revision>,
    pub(super) notes: Vec<Note>,
    pub(super) rejected_arguments: Vec<String>,
    pub policy: Policy,
    pub(super) has_baseline: bool,
    pub(super) file_failed: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum SavedBlock {
    Ran(Box<Outline>, SavedOutcome),
    Undiscoverable { repo: String, root: String },
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SavedOutcome {
    end: End,
    /// Since the shard's first run started.
    started_ms: u32,
    duration_ms: u32,
    output: String,
    results: Option<Arc<Results>>,
}

impl Record {
    /// `None` unless `result` is that of a shard which came to a report.
    pub fn of(result: &CallResult, requested_tail: Option<usize>) -> Option<Self> {
        let (Body::Ran(report), Some(sharding)) = (&result.body, &result.sharding) else {
            return None;
        };
        let analysis = &result.analysis;
        let starts = report.records().map(|record| record.started);
        let first = starts.min().unwrap_or_else(Instant::now);
        let room = requested_tail.map_or(OUTPUT_BYTES, |_| usize::MAX);
        Some(Self {
            layout: sharding.layout.clone(),
            settled: sharding.settled.clone(),
            blocks: Vec::from_iter(
                report
                    .blocks
                    .iter()
                    .map(|it| SavedBlock::of(it, first, room)),
            ),
            runs: analysis.runs.clone(),
            unmapped: report.unmapped.clone(),
            findings: analysis.findings.clone(),
            repos: analysis.repos.clone(),
            notes: result.notes.clone(),
            rejected_arguments: result.rejected_arguments.clone(),
            policy: report.policy.clone(),
            has_baseline: sharding.has_baseline,
            file_failed: result.file_failed,
        })
    }

    /// Whether its lists fit each other.
    pub(super) fn is_sound(&self) -> bool {
        let Layout {
            origins, holders, ..
        } = &self.layout;
        let blocks = self.settled.iter().filter(|it| it.has_block).count();
        origins.len() == self.settled.len()
            && origins.iter().all(|origin| origin.entry < holders.len())
            && [self.blocks.len(), self.runs.len()] == [blocks; 2]
    }
}

impl SavedBlock {
    fn of(block: &Block, first: Instant, room: usize) -> Self {
        let record = match block {
            Block::Ran(record) => record,
            Block::Undiscoverable { repo, root } => {
                let (repo, root) = (repo.clone(), root.display().to_string());
                return Self::Undiscoverable { repo, root };
            }
        };
        let milliseconds = |time: Duration| time.as_millis().try_into().unwrap_or(u32::MAX);
        let room = if record.gate() == Gate::Pass { 0 } else { room };
        let output = String::from_utf8_lossy(&record.output);
        let output = secrets::masked(&output);
        let output = &output[output.ceil_char_boundary(output.len().saturating_sub(room))..];
        let saved = SavedOutcome {
            end: record.end.clone(),
            started_ms: milliseconds(record.started - first),
            duration_ms: milliseconds(record.duration),
            output: output.to_owned(),
            results: record.results.clone(),
        };
        Self::Ran(Box::new(Outline::of(&record.job)), saved)
    }

    /// As if every shard had started at `first`.
    pub(super) fn into_block(self, first: Instant, allowed: &BTreeSet<IssueKind>) -> Block {
        match self {
            Self::Ran(run, saved) => Block::Ran(Box::new(RunRecord {
                job: run.into_run(allowed),
                end: saved.end,
                started: first + Duration::from_millis(saved.started_ms.into()),
                duration: Duration::from_millis(saved.duration_ms.into()),
                output: saved.output.into_bytes(),
                truncated: true,
                results: saved.results,
                found_up: Vec::new(),
            })),
            Self::Undiscoverable { repo, root } => Block::Undiscoverable {
                repo,
                root: PathBuf::from(root),
            },
        }
    }
}
