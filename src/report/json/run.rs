//! The entries of `runs`: one for each block of the report, or for each planned one.

use std::path::Path;

use serde::Serialize;

use super::Detail;
use super::analysis::RunFields;
use crate::base::{files, shell};
use crate::discover::PassedOver;
use crate::execute::{End, RunRecord};
use crate::model::check_kind::CheckKind;
use crate::plan::{Entry, Job, Mode, Plan, joined_command};
use crate::report::tail::{self, Tails};
use crate::report::text::UNDISCOVERABLE;
use crate::workflows::verdict::{Block, BlockGroup, Gate, Metrics, RunAnalysis};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunEntry<'a> {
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
    /// Null under `--dry-run`. It can be `fail` beside an `exit_code` of 0.
    result: Option<Gate>,
    /// Null unless the command exited by itself. Of several suites, the first that did not exit 0 gives it.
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
    passed_over: Vec<PassedOverEntry>,
    /// What `command` joins; just one unless discovery found several suites in the repo.
    suites: Vec<SuiteEntry>,
    #[serde(flatten)]
    analysis: RunFields<'a>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SuiteEntry {
    /// For `/bin/sh -c`, on one line.
    command: String,
    /// The absolute path of the folder that it runs in.
    cwd: String,
    source: String,
    /// Null under `--dry-run`.
    result: Option<Gate>,
    exit_code: Option<i32>,
    duration_ms: Option<u64>,
    /// Null where no results could be read.
    metrics: Option<Metrics>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct PassedOverEntry {
    command: String,
    cwd: String,
    source: String,
    reason: String,
}

impl<'a> RunEntry<'a> {
    pub fn planned(plan: &Plan) -> Vec<Self> {
        let entry = |entries: &[Entry]| match entries.first()? {
            Entry::Job(_) => Self::of_runs(&Vec::from_iter(entries.iter().filter_map(Entry::job))),
            Entry::Undiscoverable { repo, root } => Some(Self::undiscoverable(repo, root)),
            Entry::NotRun(_) => None,
        };
        plan.blocks().filter_map(entry).collect()
    }

    /// `analyses` has one for each block of `group`.
    pub fn of_group(
        group: BlockGroup<'a>,
        analyses: &'a [RunAnalysis],
        tails: &mut Tails,
        detail: Detail,
    ) -> Option<Self> {
        let mut entry = match group.first {
            Block::Ran(_) => Self::of_runs(&Vec::from_iter(group.records().map(|it| &it.job)))?,
            Block::Undiscoverable { repo, root } => Self::undiscoverable(repo, root),
        };
        entry.result = Some(group.gate());
        entry.output_tail = tail::joined(&tails.after(group));
        entry.analysis = RunFields::new(group, analyses, detail);
        for ((suite, record), analysis) in
            entry.suites.iter_mut().zip(group.records()).zip(analyses)
        {
            suite.add_outcome(record, analysis);
        }
        if let Some(record) = group.decisive() {
            entry.duration_ms = entry.suites.iter().map(|suite| suite.duration_ms).sum();
            match record.end {
                End::Exited(code) => entry.exit_code = Some(code),
                End::Signalled(signal) => entry.signal = Some(signal),
                End::TimedOut(_) => entry.timed_out = true,
                End::FailedToStart(_)
                | End::ServiceFailed(_)
                | End::Incomplete(_)
                | End::Interrupted => {}
            }
        }
        Some(entry)
    }

    fn of_runs(jobs: &[&Job]) -> Option<Self> {
        let first = jobs.first()?;
        let lost = jobs.iter().flat_map(|job| &job.suite.passed_over);
        Some(Self {
            mode: first.mode,
            kind: first.suite.kind,
            widened_to: first.widened_to().cloned(),
            services: Vec::from_iter(first.all_services().into_iter().map(|service| service.name)),
            command: Some(joined_command(jobs.iter().copied())),
            source: Some(first.suite.source.to_string()),
            passed_over: lost.map(|lost| PassedOverEntry::new(lost, first)).collect(),
            suites: jobs.iter().map(|job| SuiteEntry::new(job)).collect(),
            ..Self::bare(&first.suite.repo, first.shown_folder())
        })
    }

    fn undiscoverable(repo: &str, root: &Path) -> Self {
        Self {
            reason: Some(UNDISCOVERABLE),
            ..Self::bare(repo, root)
        }
    }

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
            suites: Vec::new(),
            analysis: RunFields::default(),
        }
    }
}

impl SuiteEntry {
    fn new(job: &Job) -> Self {
        Self {
            command: shell::one_line(&job.command().text),
            cwd: job.command().dir.display().to_string(),
            source: job.suite.source.to_string(),
            result: None,
            exit_code: None,
            duration_ms: None,
            metrics: None,
        }
    }

    fn add_outcome(&mut self, record: &RunRecord, analysis: &RunAnalysis) {
        self.result = Some(record.gate());
        self.exit_code = record.end.exit_code();
        self.duration_ms = record.duration.as_millis().try_into().ok();
        self.metrics = analysis.metrics;
    }
}

impl PassedOverEntry {
    fn new(lost: &PassedOver, job: &Job) -> Self {
        let source = files::relative(&lost.candidate.file, &job.suite.root);
        Self {
            command: lost.candidate.command.clone(),
            cwd: lost.candidate.dir.display().to_string(),
            source: source.display().to_string(),
            reason: lost.reason.to_string(),
        }
    }
}
