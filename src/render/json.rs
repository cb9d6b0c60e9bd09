//! The JSON result. Fields are only ever added; the comments on them become `docs/result.schema.json`.

mod analysis;
mod shard;

use std::path::Path;

use serde::Serialize;

use super::report::UNDISCOVERABLE;
use super::tail::Tails;
use crate::accept::Criterion;
use crate::analyze::{Block, Gate};
use crate::check_kind::CheckKind;
use crate::discover::PassedOver;
use crate::exec::End;
use crate::plan::{Entry, Level, Mode, NotRun, Run, Unmapped};
use crate::repair::Repair;
use crate::shell;
use crate::verdict::{Body, CallResult, Errand, Outcome, Stop};

const SCHEMA_VERSION: u32 = 1;

/// Whether the tests that did not fail are listed too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Failures,
    EveryTest,
}

/// What `regress --format json` prints.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "regress result"))]
struct Document<'a> {
    schema_version: u32,
    outcome: Outcome,
    /// The exit code of `regress`.
    exit_code: u8,
    /// Why there is no report.
    stop: Option<&'a Stop>,
    /// One for each block of the report, or for each planned one.
    runs: Vec<RunRecord<'a>>,
    not_run: Vec<NotRunRecord>,
    unmapped: Vec<UnmappedRecord>,
    /// Every note and warning, also under `-q`.
    notes: Vec<&'a str>,
    /// Those of `notes` that are warnings.
    warnings: Vec<&'a str>,
    /// Arguments that were not understood.
    rejected_arguments: &'a [String],
    /// Only from `regress accept`.
    #[serde(skip_serializing_if = "Option::is_none")]
    criteria: Option<&'a [Criterion]>,
    /// Only from `regress loop`.
    #[serde(rename = "loop", skip_serializing_if = "Option::is_none")]
    repair: Option<&'a Repair>,
    /// Only under `--shard`.
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<shard::ShardRecord<'a>>,
    #[serde(flatten)]
    analysis: Option<analysis::CallFields<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct RunRecord<'a> {
    repo: String,
    mode: Mode,
    /// `test` unless `--checks` added the run.
    kind: CheckKind,
    /// For `/bin/sh -c`, on one line. Null if none could be discovered.
    command: Option<String>,
    /// The absolute path of the folder that it runs in.
    cwd: String,
    /// `--command`, `prompt`, or the file that the command came from.
    source: Option<String>,
    /// Null under `--dry-run`.
    result: Option<Gate>,
    /// Null unless the command exited by itself.
    exit_code: Option<i32>,
    /// The number of the signal that killed the command.
    signal: Option<i32>,
    timed_out: bool,
    /// Null if nothing ran.
    duration_ms: Option<u64>,
    /// The lines that follow a failed block in the text report, without their prefix.
    output_tail: String,
    /// The enclosing module, package or suite that a scoped run had to run whole.
    widened_to: Option<String>,
    /// The services of `regress.toml` that it needs, in the order of their start.
    services: Vec<String>,
    /// Why there is no command.
    reason: Option<&'static str>,
    /// The candidates that lost to the command.
    passed_over: Vec<PassedOverRecord>,
    #[serde(flatten)]
    analysis: Option<analysis::RunFields<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct PassedOverRecord {
    command: String,
    cwd: String,
    source: String,
    reason: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct NotRunRecord {
    repo: String,
    /// A location of the repo's strategy; null for the repo as a whole.
    location: Option<String>,
    reason: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct UnmappedRecord {
    token: String,
    reason: String,
}

pub fn render(result: &CallResult, requested_tail: Option<usize>, detail: Detail) -> String {
    let (outcome, exit) = result.verdict();
    let exit_code = exit.code();
    let warnings = result
        .notes
        .iter()
        .filter(|note| note.level == Level::Warning);
    let mut document = Document {
        schema_version: SCHEMA_VERSION,
        outcome,
        exit_code,
        stop: None,
        runs: Vec::new(),
        not_run: Vec::new(),
        unmapped: Vec::new(),
        notes: result.notes.iter().map(|note| &*note.text).collect(),
        warnings: warnings.map(|note| &*note.text).collect(),
        rejected_arguments: &result.rejected_arguments,
        criteria: None,
        repair: None,
        shard: shard::ShardRecord::of(result, requested_tail),
        analysis: result.analysis.as_ref().map(analysis::CallFields::new),
    };
    match &result.errand {
        Some(Errand::Acceptance { criteria, .. }) => document.criteria = Some(criteria),
        Some(Errand::Repair(repair)) => document.repair = Some(repair),
        None => {}
    }
    match &result.body {
        Body::Stopped(stop) => document.stop = Some(stop),
        Body::Planned(plan) => {
            document.runs = plan
                .entries
                .iter()
                .filter_map(RunRecord::of_entry)
                .collect();
            document.not_run = plan.not_run().map(Into::into).collect();
            document.unmapped = plan.unmapped.iter().map(Into::into).collect();
        }
        Body::Ran(report) => {
            let mut tails = Tails::new(requested_tail, report.blocks.len());
            let record = |block| RunRecord::of_block(block, &mut tails);
            document.runs = report.blocks.iter().map(record).collect();
            let analysed = report
                .blocks
                .iter()
                .zip(result.analysis.iter().flat_map(|analysis| &analysis.runs));
            for (record, (block, run)) in document.runs.iter_mut().zip(analysed) {
                record.analysis = Some(analysis::RunFields::new(block, run, detail));
            }
            document.not_run = report.not_run.iter().map(Into::into).collect();
            document.unmapped = report.unmapped.iter().map(Into::into).collect();
        }
    }
    // These records hold nothing that JSON cannot express.
    let json = serde_json::to_string_pretty(&document).unwrap_or_default();
    super::clean::json(&json) + "\n"
}

impl RunRecord<'_> {
    fn bare(repo: &str, cwd: &Path) -> Self {
        Self {
            repo: repo.to_owned(),
            mode: Mode::Full,
            kind: CheckKind::Test,
            command: None,
            cwd: cwd.display().to_string(),
            source: None,
            result: None,
            exit_code: None,
            signal: None,
            timed_out: false,
            duration_ms: None,
            output_tail: String::new(),
            widened_to: None,
            services: Vec::new(),
            reason: None,
            passed_over: Vec::new(),
            analysis: None,
        }
    }

    fn planned(run: &Run) -> Self {
        Self {
            mode: run.mode,
            kind: run.kind,
            widened_to: run.narrowed.widened_to.clone(),
            services: Vec::from_iter(run.all_services().into_iter().map(|service| service.name)),
            command: Some(shell::one_line(&run.command)),
            source: Some(run.provenance.source.to_string()),
            passed_over: run
                .provenance
                .passed_over
                .iter()
                .map(|lost| PassedOverRecord::new(lost, run))
                .collect(),
            ..Self::bare(&run.repo, &run.cwd)
        }
    }

    fn undiscoverable(repo: &str, root: &Path) -> Self {
        Self {
            reason: Some(UNDISCOVERABLE),
            ..Self::bare(repo, root)
        }
    }

    fn of_entry(entry: &Entry) -> Option<Self> {
        match entry {
            Entry::Run(run) => Some(Self::planned(run)),
            Entry::Undiscoverable { repo, root } => Some(Self::undiscoverable(repo, root)),
            Entry::NotRun(_) => None,
        }
    }

    fn of_block(block: &Block, tails: &mut Tails) -> Self {
        let mut record = match block {
            Block::Ran { run, .. } => Self::planned(run),
            Block::Undiscoverable { repo, root } => Self::undiscoverable(repo, root),
        };
        record.result = Some(block.gate());
        record.output_tail = tails.after(block).join("\n");
        if let Block::Ran { execution, .. } = block {
            record.duration_ms = execution.duration.as_millis().try_into().ok();
            match execution.end {
                End::Exited(code) => record.exit_code = Some(code),
                End::Signalled(signal) => record.signal = Some(signal),
                End::TimedOut(_) => record.timed_out = true,
                End::FailedToStart(_)
                | End::ServiceFailed(_)
                | End::Incomplete(_)
                | End::Interrupted => {}
            }
        }
        record
    }
}

impl PassedOverRecord {
    fn new(lost: &PassedOver, run: &Run) -> Self {
        Self {
            command: lost.candidate.command.clone(),
            cwd: lost.candidate.dir.display().to_string(),
            source: crate::files::relative(&lost.candidate.file, &run.root)
                .display()
                .to_string(),
            reason: lost.reason.to_string(),
        }
    }
}

impl From<&NotRun> for NotRunRecord {
    fn from(NotRun { subject, reason }: &NotRun) -> Self {
        Self {
            repo: subject.repo.clone(),
            location: subject
                .location
                .as_ref()
                .map(|path| path.display().to_string()),
            reason: reason.to_string(),
        }
    }
}

impl From<&Unmapped> for UnmappedRecord {
    fn from(unmapped: &Unmapped) -> Self {
        Self {
            token: unmapped.token.clone(),
            reason: unmapped.reason.to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use schemars::generate::SchemaSettings;

    use super::*;

    #[test]
    fn the_published_schema_is_current() {
        let generator = SchemaSettings::draft2020_12()
            .for_serialize()
            .into_generator();
        let schema = generator.into_root_schema_for::<Document>();
        let schema = format!("{:#}\n", schema.as_value());
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/result.schema.json");
        if std::env::var_os("UPDATE_SCHEMA").is_some() {
            std::fs::write(&path, &schema).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap() == schema,
            "docs/result.schema.json is out of date; run `UPDATE_SCHEMA=1 cargo test schema`"
        );
    }
}
