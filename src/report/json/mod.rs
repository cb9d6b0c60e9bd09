//! The JSON result. Fields are only ever added; the comments on them become `docs/result.schema.json`.

mod analysis;
mod run;
mod shard;

use serde::Serialize;

use self::run::RunEntry;
use super::clean;
use super::tail::{TailStyle, Tails};
use crate::model::note::Level;
use crate::plan::{NotRun, Unmapped};
use crate::workflows::accept::Criterion;
use crate::workflows::fix_loop::Repair;
use crate::workflows::verdict::{BlockGroup, Body, CallResult, Errand, Outcome, Stop};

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
    runs: Vec<RunEntry<'a>>,
    not_run: Vec<NotRunEntry>,
    unmapped: Vec<UnmappedEntry>,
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
    analysis: analysis::CallFields<'a>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct NotRunEntry {
    repo: String,
    /// A location of the repo's strategy; null for the repo as a whole.
    location: Option<String>,
    reason: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct UnmappedEntry {
    token: String,
    reason: String,
}

/// Whether a file with this opening is such a document.
pub fn is_own(opening: &str) -> bool {
    opening.contains("\"schema_version\"") && opening.contains("\"outcome\"")
}

pub fn render<'a>(result: &'a CallResult, tail: TailStyle, detail: Detail) -> String {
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
        shard: shard::ShardRecord::of(result, tail.raw_lines),
        analysis: analysis::CallFields::new(&result.analysis),
    };
    match &result.errand {
        Some(Errand::Acceptance { criteria, .. }) => document.criteria = Some(criteria),
        Some(Errand::Repair(repair)) => document.repair = Some(repair),
        None => {}
    }
    match &result.body {
        Body::Stopped(stop) => document.stop = Some(stop),
        Body::Planned(plan) => {
            document.runs = RunEntry::planned(plan);
            document.not_run = plan.not_run().map(Into::into).collect();
            document.unmapped = plan.unmapped.iter().map(Into::into).collect();
        }
        Body::Ran(report) => {
            let mut tails = Tails::new(tail, report.blocks.len());
            let mut analyses = &result.analysis.runs[..];
            let entry = |group: BlockGroup<'a>| {
                let own = analyses.split_off(..group.blocks.len())?;
                RunEntry::of_group(group, own, &mut tails, detail)
            };
            document.runs = BlockGroup::all(&report.blocks).filter_map(entry).collect();
            document.not_run = report.not_run.iter().map(Into::into).collect();
            document.unmapped = report.unmapped.iter().map(Into::into).collect();
        }
    }
    clean::json(&document)
}

impl From<&NotRun> for NotRunEntry {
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

impl From<&Unmapped> for UnmappedEntry {
    fn from(unmapped: &Unmapped) -> Self {
        Self {
            token: unmapped.token.clone(),
            reason: unmapped.reason.to_string(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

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
