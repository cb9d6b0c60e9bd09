//! What a shard hands to `regress merge`, in the field `shard` of its JSON result.

use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::execute::Gate;
use crate::model::note::Note;
use crate::plan::shard::identity::ShardIdentity;
use crate::plan::shard::{ShardEntry, ShardLayout, Sharding};
use crate::workflows::verdict::{CallResult, Report};

/// Only the version that wrote a [`ShardResult`] reads it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// No real run takes longer, and no sum of such times overflows.
const LONGEST_RUN: Duration = Duration::from_secs(u32::MAX as u64);

/// How much of a failed run's output is kept, unless `--tail` asks for lines.
const OUTPUT_BYTES: usize = 64 * 1024;

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "ShardRecord"))]
pub struct ShardField {
    /// Counted from 1.
    pub(super) index: usize,
    pub(super) count: usize,
    /// The version of `regress`, which the merge must have too.
    pub(super) version: String,
    /// What all shards of one call have in common.
    pub(super) identity: ShardIdentity,
    /// For `regress merge` alone: its shape changes between versions. Null if there is no report.
    #[cfg_attr(
        test,
        schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")
    )]
    record: Option<Box<RawValue>>,
}

#[derive(Serialize, Deserialize)]
pub struct ShardResult {
    pub layout: ShardLayout,
    pub entries: Vec<ShardEntry>,
    #[serde(flatten)]
    pub report: Report,
    pub notes: Vec<Note>,
    pub rejected_arguments: Vec<String>,
    pub has_baseline: bool,
    pub file_failed: bool,
}

impl ShardField {
    /// `None` unless `result` is that of a shard.
    pub fn of(result: &CallResult, requested_tail: Option<usize>) -> Option<Self> {
        let sharding = result.sharding.as_ref()?;
        let room = requested_tail.map_or(OUTPUT_BYTES, |_| usize::MAX);
        Some(Self {
            index: sharding.shard.index,
            count: sharding.shard.count,
            version: VERSION.to_owned(),
            identity: sharding.identity.clone(),
            record: ShardResult::of(result, sharding, room).and_then(|it| to_raw_value(&it).ok()),
        })
    }

    /// `None` if it has none, or one whose parts do not fit each other.
    pub(super) fn result(&self) -> Option<ShardResult> {
        let result: ShardResult = serde_json::from_str(self.record.as_ref()?.get()).ok()?;
        let entries = || result.entries.iter();
        let places = entries().enumerate().filter(|(_, entry)| entry.has_block);
        let is_sound =
            (places.map(|(at, _)| at)).eq(result.report.blocks.iter().map(|it| it.entry))
                && (result.report.records()).all(|record| record.duration <= LONGEST_RUN)
                && entries().all(|entry| entry.origin < result.layout.holders.len());
        is_sound.then_some(result)
    }
}

impl ShardResult {
    fn of(result: &CallResult, sharding: &Sharding, output_bytes: usize) -> Option<Self> {
        let mut report = result.report()?.clone();
        let first = report.records().map(|record| record.started).min();
        for record in report.blocks.iter_mut().flat_map(|block| &mut block.record) {
            record.cut_output(if record.gate() == Gate::Pass {
                0
            } else {
                output_bytes
            });
            // The merge shows the shards as if they had all started together.
            record.started = UNIX_EPOCH + record.started_after(first?);
        }
        Some(Self {
            layout: sharding.layout.clone(),
            entries: sharding.entries.clone(),
            report,
            notes: result.notes.clone(),
            rejected_arguments: result.rejected_arguments.clone(),
            has_baseline: sharding.has_baseline,
            file_failed: result.file_failed,
        })
    }
}
