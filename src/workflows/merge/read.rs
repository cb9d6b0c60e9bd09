//! Reads the shards' results, and makes sure that they are all the shards of one call.

use std::collections::BTreeMap;
use std::iter::zip;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Deserialize;

use super::shard_result::{ShardField, ShardResult, VERSION};
use crate::base::error::InputError;
use crate::base::text;
use crate::execute::Gate;
use crate::plan::shard::Shard;
use crate::plan::shard::identity::ShardIdentity;
use crate::workflows::verdict::{
    Block, BlockGroup, CallOutcome, RunEntry, Stop, StopKind, read_result,
};

const MOST_NAMES: usize = 10;

const HOW_TO_WRITE: &str = "Give the file that `regress --shard I/N --json FILE` wrote.";
const RUN_AGAIN: &str = "Run that shard again.";

/// The fields of a JSON result that matter here.
#[derive(Deserialize)]
struct ShardFile {
    #[serde(rename = "schema_version")]
    _marks_it_as_ours: u32,
    outcome: CallOutcome,
    stop: Option<Stop>,
    runs: Vec<RunEntry>,
    shard: Option<ShardField>,
}

struct Loaded<'a> {
    path: &'a Path,
    shard: Shard,
    identity: ShardIdentity,
    record: ShardResult,
}

/// Whether the file at `path` is the result of a shard.
pub fn is_of_shard(path: &Path) -> bool {
    read_result::<ShardFile>(path, "").is_ok_and(|document| document.shard.is_some())
}

/// One record for each shard, in their order.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<ShardResult>, Stop> {
    let mut shards: BTreeMap<usize, Loaded> = BTreeMap::new();
    for path in paths {
        let new = load(path)?;
        if let Some(other) = shards.values().next() {
            new.agrees_with(other)?;
        }
        if let Some(twin) = shards.get(&new.shard.index) {
            let cause = format!(
                "repeats shard {}, which {} holds",
                new.shard,
                twin.path.display()
            );
            return Err(InputError::new(path, cause, "Give each shard's result once.").into());
        }
        shards.insert(new.shard.index, new);
    }
    let count = shards.values().next().map_or(0, |any| any.shard.count);
    let missing: Vec<Shard> = (1..=count)
        .filter(|index| !shards.contains_key(index))
        .map(|index| Shard { index, count })
        .collect();
    if !missing.is_empty() {
        let given = shards.values().map(|shard| shard.path.display());
        let cause = format!(
            "{} missing: {}. Add the result of every shard, also of one that failed or had nothing to run, to {}.",
            if missing.len() == 1 {
                "A shard is"
            } else {
                "Shards are"
            },
            text::some_of(missing, MOST_NAMES),
            text::some_of(given, MOST_NAMES),
        );
        return Err(Stop::new(StopKind::InvalidInput, &cause));
    }
    let records: Vec<ShardResult> = shards.into_values().map(|shard| shard.record).collect();
    if !cover_the_plan(&records) {
        let cause = "The shards' results do not add up to their plan. Run the shards again, and merge their files unchanged.";
        return Err(Stop::new(StopKind::InvalidInput, cause));
    }
    Ok(records)
}

/// Whether each entry of the plan is held by as many shards as it was dealt to.
fn cover_the_plan(records: &[ShardResult]) -> bool {
    let origins = records
        .iter()
        .flat_map(|it| it.entries.iter().map(|entry| entry.origin).dedup());
    let held = BTreeMap::from_iter(origins.counts());
    (records.iter()).all(|record| held.values().eq(&record.layout.holders))
}

fn load(path: &Path) -> Result<Loaded<'_>, InputError> {
    let unfit = |cause: &str, next_step| InputError::new(path, cause, next_step);
    let document: ShardFile = read_result(path, HOW_TO_WRITE)?;
    let why = document.stop.map(|stop| stop.message).unwrap_or_default();
    let why = why.lines().next().unwrap_or_default();
    let fields = match (document.outcome, document.shard) {
        (CallOutcome::Interrupted, _) => Err(unfit("is of a call that was interrupted", RUN_AGAIN)),
        (CallOutcome::Planned, _) => Err(unfit(
            "is of a dry run",
            "Run that shard without `--dry-run`.",
        )),
        (CallOutcome::Stopped, _) => Err(unfit(
            &format!("is of a call that stopped before its report ({why})"),
            "Mend that, and run the shard again.",
        )),
        (_, None) => Err(unfit("is not the result of a shard", HOW_TO_WRITE)),
        (_, Some(ShardField { version, .. })) if version != VERSION => Err(unfit(
            &format!("was written by regress {version}, and this is {VERSION}"),
            "Use one version for the shards and the merge.",
        )),
        (_, Some(fields)) => Ok(fields),
    }?;
    let damaged = || unfit("holds no usable record of its shard", RUN_AGAIN);
    let record = fields.result().ok_or_else(damaged)?;
    if !is_consistent(document.outcome, &document.runs, &record.report.blocks) {
        return Err(unfit("has a verdict that contradicts its runs", RUN_AGAIN));
    }
    Ok(Loaded {
        path,
        shard: Shard::new(fields.index, fields.count).ok_or_else(damaged)?,
        identity: fields.identity,
        record,
    })
}

/// The merge goes by the record. A file that says something else beside that has been changed.
fn is_consistent(outcome: CallOutcome, runs: &[RunEntry], blocks: &[Block]) -> bool {
    let blocks = Vec::from_iter(BlockGroup::all(blocks));
    let agrees = |(run, group): (&RunEntry, &BlockGroup)| {
        run.exit_code == group.decisive().and_then(|record| record.end.exit_code())
            && run.result == Some(group.gate())
    };
    let has_failure = runs.iter().any(|run| run.result == Some(Gate::Fail));
    runs.len() == blocks.len()
        && runs.iter().zip(&blocks).all(agrees)
        && has_failure == (outcome == CallOutcome::GateFailed)
        && !(runs.is_empty() && outcome == CallOutcome::Passed)
}

impl Loaded<'_> {
    fn agrees_with(&self, other: &Self) -> Result<(), InputError> {
        let (own, theirs, file) = (&self.identity, &other.identity, other.path.display());
        let unlike = |cause: String, next_step| Err(InputError::new(self.path, cause, next_step));
        if self.shard.count != other.shard.count {
            let cause = format!(
                "is shard {}, but {file} is shard {}",
                self.shard, other.shard
            );
            unlike(cause, "Give every shard the same N.")
        } else if own.commits.len() == theirs.commits.len()
            && let Some((own, theirs)) = zip(&own.commits, &theirs.commits).find(|(a, b)| a != b)
        {
            let (own, theirs) = (short(own), short(theirs));
            let cause = format!("is from another commit ({own}) than {file} ({theirs})");
            unlike(cause, "Run every shard on one commit.")
        } else if own.commits == theirs.commits && own.changes != theirs.changes {
            let cause = format!("is from a tree with other uncommitted changes than {file}");
            unlike(cause, "Change no tracked file before the shards start.")
        } else if own.commits != theirs.commits || own.plan != theirs.plan {
            unlike(
                format!("is from another plan than {file}"),
                "Give every shard the same arguments and variables; `--dry-run` shows its plan.",
            )
        } else if own.split != theirs.split {
            unlike(
                format!("is from another split of the plan than {file}"),
                "Give every shard the same `--baseline` and test files; its notes say what it split.",
            )
        } else {
            Ok(())
        }
    }
}

fn short(commit: &Option<String>) -> &str {
    commit
        .as_deref()
        .map_or("none", |id| id.get(..7).unwrap_or(id))
}
