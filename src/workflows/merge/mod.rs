//! `regress merge`: from the shards' results to the report and analysis of the whole plan.

mod join;
mod read;
mod record;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

pub use self::read::{is_of_shard, read_all};
pub use self::record::{Record, VERSION};
use crate::model::issue::{Issue, IssueKind};
use crate::model::note::Note;
use crate::plan::shard::Outline;
use crate::plan::{Allowed, NotRun, Shape};
use crate::workflows::verdict::{
    Analysis, Baseline, Block, Gate, Report, RunAnalysis, of_joined, removed_tests,
};

/// The whole, and what the shards' options asked of it.
pub struct Merged {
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

/// Sees each shard's report before its parts are joined, and may add verdicts.
pub type Judge<'a> = &'a dyn Fn(&Report, &mut Analysis);

impl Record {
    /// Whether its shard was given `--strict`.
    pub fn is_strict(&self) -> bool {
        self.strict
    }

    /// Whether its shard was given `--fail-on regression`.
    pub fn excuses_explained(&self) -> bool {
        self.excuses_explained
    }
}

/// `records` are those of [`read_all`]. `allowed` holds beside what the shards allowed.
pub fn merge(
    records: Vec<Record>,
    allowed: &BTreeSet<IssueKind>,
    baseline: Option<&Baseline>,
    judge: Judge,
) -> Merged {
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
        judge(&report, &mut analysis);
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
        merged.report.allowed = record.allowed;
        merged.file_failed |= record.file_failed;
    }
    entries
        .into_values()
        .for_each(|entry| merged.add(entry, allowed));
    let report = &mut merged.report;
    report.not_run = order.not_run(std::mem::take(&mut report.not_run).into_iter());
    report.unmapped = order.unmapped(std::mem::take(&mut report.unmapped).into_iter());
    report.allowed.add_everywhere(allowed);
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
        allowed: Allowed::default(),
    }
}

/// Adds those of `items` that an earlier shard has not brought already.
fn add_new<T: PartialEq>(list: &mut Vec<T>, mut items: Vec<T>) {
    items.retain(|item| !list.contains(item));
    list.append(&mut items);
}
