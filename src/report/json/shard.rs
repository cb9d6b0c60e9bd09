//! The field that `--shard` adds to the JSON result.

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use crate::plan::shard::identity::Identity;
use crate::workflows::merge::{Record, VERSION};
use crate::workflows::verdict::CallResult;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShardRecord<'a> {
    /// Counted from 1.
    index: usize,
    count: usize,
    /// The version of `regress`, which the merge must have too.
    version: &'static str,
    /// What all shards of one call have in common.
    identity: &'a Identity,
    /// For `regress merge` alone: its shape changes between versions. Null if there is no report.
    #[cfg_attr(
        test,
        schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")
    )]
    record: Option<Box<RawValue>>,
}

impl<'a> ShardRecord<'a> {
    pub fn of(result: &'a CallResult, requested_tail: Option<usize>) -> Option<Self> {
        let sharding = result.sharding.as_ref()?;
        Some(Self {
            index: sharding.shard.index,
            count: sharding.shard.count,
            version: VERSION,
            identity: &sharding.identity,
            record: Record::of(result, requested_tail).and_then(|it| to_raw_value(&it).ok()),
        })
    }
}
