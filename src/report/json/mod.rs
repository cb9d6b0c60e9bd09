//! The JSON result. Fields are only ever added; the comments on them become `docs/result.schema.json`.

mod run;

use serde::Serialize;

use super::clean;
use super::tail::{TailStyle, Tails};
use crate::model::issue::{Issue, IssueCounts};
use crate::source::Revision;
use crate::workflows::merge::ShardField;
use crate::workflows::verdict::{
    BlockGroup, Body, CallOutcome, CallResult, ChangedFile, Criterion, FailureEntry, Health, Proof,
    Repair, Report, RunEntry, Stop, SubcommandResult, Unmeasured, Untested, Verdict,
};

use crate::plan::{NotRun, Unmapped};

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
struct JsonResult<'a> {
    schema_version: u32,
    outcome: CallOutcome,
    /// The exit code of `regress`.
    exit_code: u8,
    /// Why there is no report.
    stop: Option<&'a Stop>,
    /// One for each block of the report, or for each planned one.
    runs: Vec<RunEntry>,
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
    /// Only from `regress verify` and `regress accept --base`: one for each new or changed test.
    #[serde(skip_serializing_if = "Option::is_none")]
    proofs: Option<&'a [Proof]>,
    /// Only from `regress accept --base`: those of `proofs` whose test is new and belongs to no criterion.
    #[serde(skip_serializing_if = "Option::is_none")]
    unclaimed_tests: Option<Vec<&'a Proof>>,
    /// Only from `regress verify`.
    #[serde(skip_serializing_if = "Option::is_none")]
    untested: Option<&'a [Untested]>,
    /// Only from `regress verify`.
    #[serde(skip_serializing_if = "Option::is_none")]
    unmeasured: Option<&'a [Unmeasured]>,
    /// Only from `regress verify`: the changed test files that could not be checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    unchecked: Option<&'a [ChangedFile]>,
    /// Only under `--shard`.
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<ShardField>,
    /// Null when nothing ran. It never overrides `outcome`.
    status: Option<Health>,
    issue_counts: IssueCounts,
    /// One for each cluster of failures, then the findings.
    issues: Vec<Issue>,
    regressions: Regressions<'a>,
    /// Every repo that the runs can depend on.
    repos: &'a [Revision],
}

/// The failures whose verdict is `regression`, the highest risk first.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Regressions<'a> {
    count: usize,
    details: Vec<Regression<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Regression<'a> {
    repo: &'a str,
    #[serde(flatten)]
    failure: FailureEntry,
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

pub fn render(result: &CallResult, tail: TailStyle, detail: Detail) -> String {
    let no_report = Report::default();
    let report = result.report().unwrap_or(&no_report);
    let (runs, not_run, unmapped) = match &result.body {
        Body::Planned(plan) => (
            run::planned(plan),
            plan.not_run().map(Into::into).collect(),
            &plan.unmapped,
        ),
        Body::Stopped(_) | Body::Ran(_) => {
            let mut tails = Tails::new(tail, report.blocks.len());
            let groups = BlockGroup::all(&report.blocks);
            let runs = groups.map(|group| run::of_group(group, &mut tails, detail));
            (
                runs.collect(),
                report.not_run.iter().map(Into::into).collect(),
                &report.unmapped,
            )
        }
    };
    let (criteria, repair) = match &result.subcommand {
        Some(SubcommandResult::Acceptance { criteria, .. }) => (Some(&criteria[..]), None),
        Some(SubcommandResult::Repair(repair)) => (None, Some(repair)),
        Some(SubcommandResult::Verification(_)) | None => (None, None),
    };
    let verification = result.verification();
    let issues = report.issues();
    clean::json(&JsonResult {
        schema_version: SCHEMA_VERSION,
        outcome: result.outcome(),
        exit_code: result.exit().code(),
        stop: match &result.body {
            Body::Stopped(stop) => Some(stop),
            Body::Planned(_) | Body::Ran(_) => None,
        },
        runs,
        not_run,
        unmapped: unmapped.iter().map(Into::into).collect(),
        notes: result.notes.iter().map(|note| &*note.text).collect(),
        warnings: result.warnings(),
        rejected_arguments: &result.rejected_arguments,
        criteria,
        repair,
        proofs: result.proofs(),
        unclaimed_tests: result
            .subcommand
            .as_ref()
            .and_then(SubcommandResult::unclaimed),
        untested: verification.map(|it| &it.untested[..]),
        unmeasured: verification.map(|it| &it.unmeasured[..]),
        unchecked: verification.map(|it| &it.unchecked[..]),
        shard: ShardField::of(result, tail.raw_lines),
        status: report.health(),
        issue_counts: IssueCounts::of(&issues),
        issues,
        regressions: regressions(report),
        repos: &report.repos,
    })
}

fn regressions(report: &Report) -> Regressions<'_> {
    let mut details = Vec::new();
    for block in &report.blocks {
        let new = (block.failures.iter()).filter(|it| it.verdict() == Some(Verdict::Regression));
        details.extend(new.map(|failure| Regression {
            repo: &block.repo,
            failure: run::failure(failure, Detail::Failures),
        }));
    }
    details.sort_by_key(|detail| detail.failure.regression_risk);
    Regressions {
        count: details.len(),
        details,
    }
}

impl From<&NotRun> for NotRunEntry {
    fn from(
        NotRun {
            subject, reason, ..
        }: &NotRun,
    ) -> Self {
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
        let schema = generator.into_root_schema_for::<JsonResult>();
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
