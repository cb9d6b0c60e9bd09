//! What a shard hands to `regress merge`: its outcome, entry by entry of the whole plan.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::analyze::{Block, Revision, RunAnalysis};
use crate::exec::{End, Execution};
use crate::issue::Issue;
use crate::plan::shard::{Layout, Outline};
use crate::plan::{Note, Unmapped};
use crate::runner::Results;
use crate::verdict::{Body, CallResult, Settled};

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
    pub(super) has_baseline: bool,
    pub(super) strict: bool,
    pub(super) excuses_explained: bool,
    pub(super) file_failed: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum SavedBlock {
    Ran(Box<Outline>, SavedExecution),
    Undiscoverable { repo: String, root: String },
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedExecution {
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
        let (Body::Ran(report), Some(analysis), Some(sharding)) =
            (&result.body, &result.analysis, &result.sharding)
        else {
            return None;
        };
        let starts = report.runs().map(|(_, execution)| execution.started);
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
            has_baseline: sharding.has_baseline,
            strict: result.strict,
            excuses_explained: result.excuses_explained,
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
        let (run, execution) = match block {
            Block::Ran { run, execution } => (run, execution),
            Block::Undiscoverable { repo, root } => {
                let (repo, root) = (repo.clone(), root.display().to_string());
                return Self::Undiscoverable { repo, root };
            }
        };
        let milliseconds = |time: Duration| time.as_millis().try_into().unwrap_or(u32::MAX);
        let room = if execution.end == End::Exited(0) {
            0
        } else {
            room
        };
        let output = &execution.output[execution.output.len().saturating_sub(room)..];
        let saved = SavedExecution {
            end: execution.end.clone(),
            started_ms: milliseconds(execution.started - first),
            duration_ms: milliseconds(execution.duration),
            output: String::from_utf8_lossy(output).into_owned(),
            results: execution.results.clone(),
        };
        Self::Ran(Box::new(Outline::of(run)), saved)
    }

    /// `None` for a repo without a command.
    pub(super) fn end(&self) -> Option<&End> {
        match self {
            Self::Ran(_, execution) => Some(&execution.end),
            Self::Undiscoverable { .. } => None,
        }
    }

    /// As if every shard had started at `first`.
    pub(super) fn into_block(self, first: Instant, analyzed: bool) -> Block {
        match self {
            Self::Ran(run, saved) => Block::Ran {
                run: Box::new(run.into_run(analyzed)),
                execution: Execution {
                    end: saved.end,
                    started: first + Duration::from_millis(saved.started_ms.into()),
                    duration: Duration::from_millis(saved.duration_ms.into()),
                    output: saved.output.into_bytes(),
                    truncated: true,
                    results: saved.results,
                    found_up: Vec::new(),
                },
            },
            Self::Undiscoverable { repo, root } => Block::Undiscoverable {
                repo,
                root: PathBuf::from(root),
            },
        }
    }
}
