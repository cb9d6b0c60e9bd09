//! `regress merge`: from the results of the shards to the report of the whole plan.
//!
//! A shard's JSON result carries a [`ShardResult`]. `read.rs` loads them all and checks that they are of one call,
//! this file puts their blocks back in the order of the plan, and `join.rs` makes one block of a job that was divided.

mod join;
mod read;
mod shard_result;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use self::read::is_of_shard;
pub use self::shard_result::ShardField;
use self::shard_result::ShardResult;
use super::run::Reporter;
use super::triage;
use super::verdict::{
    Baseline, Block, Body, CallResult, Report, Stop, StopKind, findings_of_counts,
    removed_since_baseline,
};
use crate::base::list::add_new;
use crate::execute::Gate;
use crate::model::issue::{Issue, IssueKind};
use crate::model::note::Note;
use crate::model::policy::Policy;
use crate::plan::{Job, NotRun};

/// What the shards have of one entry of the whole plan.
#[derive(Default)]
struct Gathered {
    /// Its job, if that was divided.
    whole: Option<Job>,
    blocks: Vec<Block>,
    not_run: Vec<NotRun>,
    has_unstarted: bool,
}

/// Joins the shards' results in `files`. `policy` holds beside the shards' own.
pub fn run(
    files: &[PathBuf],
    policy: &Policy,
    baseline: Option<&Path>,
    reporter: &dyn Reporter,
) -> Result<CallResult, Stop> {
    if files.is_empty() {
        let cause = "There is nothing to merge. Give the JSON result of every shard: `regress merge FILE...`.";
        return Err(Stop::new(StopKind::Usage, cause));
    }
    let shards = read::read_all(files)?;
    let baseline = baseline.map(Baseline::read_any).transpose()?;
    let policy = policy.with_shards(&Vec::from_iter(shards.iter().map(|it| &it.report.policy)));
    let (mut notes, mut rejected_arguments) = (Vec::new(), Vec::new());
    for shard in &shards {
        add_new(&mut notes, shard.notes.clone());
        add_new(&mut rejected_arguments, shard.rejected_arguments.clone());
    }
    reporter.plan_notes(&notes);
    let file_failed = shards.iter().any(|shard| shard.file_failed);
    if file_failed {
        reporter.note(Note::warning(
            "A shard could not write a file that it was asked for.",
        ));
    }
    Ok(CallResult {
        rejected_arguments,
        file_failed,
        ..CallResult::new(Body::Ran(merge(shards, policy, baseline.as_ref())))
    })
}

fn merge(shards: Vec<ShardResult>, policy: Policy, baseline: Option<&Baseline>) -> Report {
    let layout = shards
        .first()
        .map(|it| it.layout.clone())
        .unwrap_or_default();
    let had_baseline = shards.iter().any(|shard| shard.has_baseline);
    let mut whole = Report {
        shape: layout.shape,
        policy,
        ..Report::default()
    };
    let mut gathered: BTreeMap<usize, Gathered> = BTreeMap::new();
    for shard in shards {
        let (entries, mut report) = (shard.entries, shard.report);
        judge_again(&mut report, &whole.policy, baseline);
        for mut block in report.blocks {
            block.entry = entries[block.entry].origin;
            gathered.entry(block.entry).or_default().blocks.push(block);
        }
        for entry in entries {
            let own = gathered.entry(entry.origin).or_default();
            own.whole = own.whole.take().or(entry.whole);
            own.has_unstarted |= !entry.was_started;
            add_new(&mut own.not_run, entry.not_run);
        }
        whole.unmapped.extend(report.unmapped);
        add_new(&mut whole.findings, report.findings);
        if whole.repos.is_empty() {
            whole.repos = report.repos;
        }
    }
    for (place, entry) in gathered {
        add(&mut whole, place, entry);
    }
    whole.not_run = layout.order.not_run(whole.not_run.drain(..));
    whole.unmapped = layout.order.unmapped(whole.unmapped.drain(..));
    // No shard can tell a test that is gone from one that another shard has.
    let removed = match (baseline, whole.blocks.first()) {
        (Some(baseline), _) => removed_since_baseline(baseline, &whole),
        (None, Some(block)) if had_baseline => vec![lacking_baseline(&block.repo)],
        (None, _) => Vec::new(),
    };
    whole.findings.extend(removed);
    whole.conclude();
    whole
}

/// Holds one shard's `report` against what only the merge was given.
fn judge_again(report: &mut Report, policy: &Policy, baseline: Option<&Baseline>) {
    for block in &mut report.blocks {
        if let Some(record) = &mut block.record {
            record.job.suite.allowed.extend(&policy.allow);
        }
        if block.gate() == Gate::Pass {
            block.unexplained = None;
        }
    }
    if baseline.is_some() || policy.wants_verdicts() {
        triage::judge_saved(report, baseline);
    }
}

fn add(report: &mut Report, place: usize, entry: Gathered) {
    match entry.whole {
        None => report.blocks.extend(entry.blocks),
        Some(mut job) => {
            job.suite.allowed.extend(&report.policy.allow);
            let absent = entry.has_unstarted.then_some(&entry.not_run[..]);
            if let Some(block) = join::join(place, job, entry.blocks, absent)
                && let Some(record) = &block.record
            {
                report.not_run.extend(record.not_run());
                report.findings.extend(findings_of_counts(record));
                if record.has_block() {
                    report.blocks.push(block);
                }
            }
        }
    }
    report.not_run.extend(entry.not_run);
}

fn lacking_baseline(repo: &str) -> Issue {
    let description =
        "The shards had a baseline and the merge has none, so removed tests cannot be found.";
    Issue {
        suggestion: "Give `regress merge` the same --baseline.".to_owned(),
        ..Issue::new(IssueKind::ResultsUnavailable, repo, description)
    }
}
