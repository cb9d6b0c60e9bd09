//! `regress merge`: from the shards' results to the report and analysis of the whole plan.

mod join;
mod read;
mod record;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

pub use self::read::is_of_shard;
pub use self::record::{Record, VERSION};
use super::run::Reporter;
use super::triage;
use super::verdict::{Body, CallResult, Stop, StopKind};
use crate::model::issue::{Issue, IssueKind};
use crate::model::note::Note;
use crate::model::policy::Policy;
use crate::plan::shard::Outline;
use crate::plan::{NotRun, Shape};
use crate::workflows::verdict::{
    Analysis, Baseline, Block, Gate, Report, RunAnalysis, of_joined, removed_tests,
};

/// The whole, and what the shards' options asked of it.
struct Merged {
    pub report: Report,
    pub analysis: Analysis,
    pub notes: Vec<Note>,
    pub rejected_arguments: Vec<String>,
    pub file_failed: bool,
}

/// What the shards have of one entry of the plan.
#[derive(Default)]
struct Gathered {
    /// Its run, if that was divided.
    whole: Option<Outline>,
    blocks: Vec<(Block, RunAnalysis)>,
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
    let records = read::read_all(files)?;
    let baseline = baseline.map(Baseline::read_any).transpose()?;
    let policy = policy.with_shards(&Vec::from_iter(records.iter().map(|it| &it.policy)));
    let merged = merge(records, &policy, baseline.as_ref());
    reporter.plan_notes(&merged.notes);
    if merged.file_failed {
        reporter.note(Note::warning(
            "A shard could not write a file that it was asked for.",
        ));
    }
    Ok(CallResult {
        body: Body::Ran(merged.report),
        analysis: merged.analysis,
        errand: None,
        sharding: None,
        notes: Vec::new(),
        rejected_arguments: merged.rejected_arguments,
        signal: None,
        file_failed: merged.file_failed,
    })
}

fn merge(records: Vec<Record>, policy: &Policy, baseline: Option<&Baseline>) -> Merged {
    let allowed = &policy.allow;
    let layout = records.first().map(|record| record.layout.clone());
    let (shape, order) = layout.map_or((Shape::Single, Default::default()), |it| {
        (it.shape, it.order)
    });
    let wants_baseline = records.iter().any(|record| record.has_baseline);
    let mut merged = Merged {
        report: report_of(shape, Vec::new()),
        analysis: Analysis::default(),
        notes: Vec::new(),
        rejected_arguments: Vec::new(),
        file_failed: false,
    };
    let mut entries: BTreeMap<usize, Gathered> = BTreeMap::new();
    let first = Instant::now();
    for record in records {
        let blocks = record.blocks.into_iter();
        let report = report_of(
            shape,
            blocks.map(|it| it.into_block(first, allowed)).collect(),
        );
        let mut analysis = Analysis {
            runs: record.runs,
            findings: record.findings,
            repos: record.repos,
            allowed: BTreeSet::new(),
        };
        for (block, run) in report.blocks.iter().zip(&mut analysis.runs) {
            // What failed it on its shard may be allowed here.
            run.unexplained.take_if(|_| block.gate() == Gate::Pass);
        }
        if baseline.is_some() || policy.wants_verdicts() {
            triage::judge_saved(&report, &mut analysis, baseline);
        }
        let mut blocks = report.blocks.into_iter().zip(analysis.runs);
        for (origin, settled) in record.layout.origins.into_iter().zip(record.settled) {
            let entry = entries.entry(origin.entry).or_default();
            entry.whole = entry.whole.take().or(origin.whole);
            entry
                .blocks
                .extend(settled.has_block.then(|| blocks.next()).flatten());
            entry.has_unstarted |= !settled.was_started;
            add_new(&mut entry.not_run, settled.not_run);
        }
        merged.report.unmapped.extend(record.unmapped);
        add_new(&mut merged.analysis.findings, analysis.findings);
        if merged.analysis.repos.is_empty() {
            merged.analysis.repos = analysis.repos;
        }
        add_new(&mut merged.notes, record.notes);
        add_new(&mut merged.rejected_arguments, record.rejected_arguments);
        merged.file_failed |= record.file_failed;
    }
    entries
        .into_values()
        .for_each(|entry| merged.add(entry, allowed));
    let report = &mut merged.report;
    report.not_run = order.not_run(std::mem::take(&mut report.not_run).into_iter());
    report.unmapped = order.unmapped(std::mem::take(&mut report.unmapped).into_iter());
    report.policy = policy.clone();
    merged.look_for_removed_tests(baseline, wants_baseline);
    merged.analysis.conclude(&mut merged.report);
    merged
}

impl Merged {
    fn add(&mut self, entry: Gathered, allowed: &BTreeSet<IssueKind>) {
        let mut blocks = entry.blocks;
        if let Some(whole) = entry.whole {
            let absent = entry.has_unstarted.then_some(&entry.not_run[..]);
            let parts = std::mem::take(&mut blocks);
            if let Some((record, own)) = join::join(whole.into_run(allowed), parts, absent) {
                self.report.not_run.extend(record.not_run());
                self.analysis.findings.extend(of_joined(&record, &own));
                blocks.extend(Block::of(record).map(|block| (block, own)));
            }
        }
        for (block, analysis) in blocks {
            self.report.blocks.push(block);
            self.analysis.runs.push(analysis);
        }
        self.report.not_run.extend(entry.not_run);
    }

    /// No shard can tell a test that is gone from one that another shard has.
    fn look_for_removed_tests(&mut self, baseline: Option<&Baseline>, is_wanted: bool) {
        let unchecked = |run: &RunAnalysis| Issue {
            suggestion: "Give `regress merge` the same --baseline.".to_owned(),
            ..Issue::new(
                IssueKind::ResultsUnavailable,
                &run.repo,
                "The shards had a baseline and the merge has none, so removed tests cannot be found.",
            )
        };
        let found = match baseline {
            Some(baseline) => removed_tests(baseline, &self.report),
            None => Vec::from_iter(
                self.analysis
                    .runs
                    .first()
                    .filter(|_| is_wanted)
                    .map(unchecked),
            ),
        };
        self.analysis.findings.extend(found);
    }
}

fn report_of(shape: Shape, blocks: Vec<Block>) -> Report {
    Report {
        shape,
        blocks,
        not_run: Vec::new(),
        unmapped: Vec::new(),
        policy: Policy::default(),
    }
}

/// Adds those of `items` that an earlier shard has not brought already.
fn add_new<T: PartialEq>(list: &mut Vec<T>, mut items: Vec<T>) {
    items.retain(|item| !list.contains(item));
    list.append(&mut items);
}
