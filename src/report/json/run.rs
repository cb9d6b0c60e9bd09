//! Fills in the entries of `runs`: one for each block of the report, or for each planned one.

use std::path::Path;

use super::Detail;
use crate::base::{files, shell};
use crate::discover::PassedOver;
use crate::execute::End;
use crate::plan::{Job, Plan, PlanEntry, joined_command};
use crate::report::tail::{self, Tails};
use crate::report::text::UNDISCOVERABLE;
use crate::runners::TestCase;
use crate::workflows::verdict::{
    Block, BlockGroup, Explanation, Failure, FailureEntry, Metrics, PassedOverEntry, RelationKind,
    RunEntry, SuiteEntry, TestEntry,
};

pub fn planned(plan: &Plan) -> Vec<RunEntry> {
    let entry = |entries: &[PlanEntry]| match entries.first()? {
        PlanEntry::Undiscoverable { repo, root } => Some(undiscoverable(repo, root)),
        _ => of_jobs(&Vec::from_iter(entries.iter().filter_map(PlanEntry::job))),
    };
    plan.blocks().filter_map(entry).collect()
}

pub fn of_group(group: BlockGroup, tails: &mut Tails, detail: Detail) -> RunEntry {
    let (blocks, Block { repo, root, .. }) = (group.blocks, group.first);
    let jobs = Vec::from_iter(blocks.iter().filter_map(Block::job));
    let suites = Vec::from_iter(group.records().map(|record| SuiteEntry {
        result: Some(record.gate()),
        exit_code: record.end.exit_code(),
        duration_ms: record.duration.as_millis().try_into().ok(),
        metrics: Metrics::of(record.results()),
        ..suite(&record.job)
    }));
    let end = group.decisive().map(|record| &record.end);
    let metrics = Metrics::sum(blocks);
    let mut failures = Vec::from_iter(blocks.iter().flat_map(|block| &block.failures));
    failures.sort_by_key(|failure| failure.risk());
    // It is as well explained as the worst of its suites.
    let explanations = blocks.iter().flat_map(|block| &block.explanation);
    let explanation = explanations.min_by_key(|found| **found == Explanation::Full);
    let tests = blocks.iter().flat_map(|block| block.results().tests());
    RunEntry {
        result: Some(group.gate()),
        exit_code: end.and_then(End::exit_code),
        signal: match end {
            Some(End::Signalled(signal)) => Some(*signal),
            _ => None,
        },
        timed_out: matches!(end, Some(End::TimedOut(_))),
        duration_ms: end.and_then(|_| suites.iter().map(|suite| suite.duration_ms).sum()),
        output_tail: tail::joined(&tails.after(group)),
        suites,
        metrics,
        partial: metrics.is_some()
            && (blocks.iter()).any(|block| block.is_partial() || block.metrics().is_none()),
        failures: Vec::from_iter(failures.into_iter().map(|it| failure(it, detail))),
        fully_explained: explanation.map(|found| *found == Explanation::Full),
        unexplained_reason: match explanation {
            Some(Explanation::Lacking(reason)) => Some(reason.clone()),
            Some(Explanation::Full) | None => None,
        },
        tests: (detail == Detail::EveryTest).then(|| tests.map(|it| test(it, root)).collect()),
        ..of_jobs(&jobs).unwrap_or_else(|| undiscoverable(repo, root))
    }
}

fn of_jobs(jobs: &[&Job]) -> Option<RunEntry> {
    let first = jobs.first()?;
    let passed_over = |lost: &PassedOver| PassedOverEntry {
        command: lost.candidate.command.clone(),
        cwd: shown(&lost.candidate.dir),
        source: shown(files::relative(&lost.candidate.file, &first.suite.root)),
        reason: lost.reason.to_string(),
    };
    let lost = jobs.iter().flat_map(|job| &job.suite.passed_over);
    Some(RunEntry {
        repo: first.suite.repo.clone(),
        mode: first.mode,
        kind: first.suite.kind,
        command: Some(joined_command(jobs.iter().copied())),
        cwd: shown(first.shown_folder()),
        source: Some(first.suite.source.to_string()),
        widened_to: first.widened_to().cloned(),
        services: Vec::from_iter(first.all_services().into_iter().map(|service| service.name)),
        passed_over: lost.map(passed_over).collect(),
        suites: jobs.iter().map(|job| suite(job)).collect(),
        ..RunEntry::default()
    })
}

fn undiscoverable(repo: &str, root: &Path) -> RunEntry {
    RunEntry {
        repo: repo.to_owned(),
        cwd: shown(root),
        reason: Some(UNDISCOVERABLE.to_owned()),
        ..RunEntry::default()
    }
}

fn suite(job: &Job) -> SuiteEntry {
    SuiteEntry {
        command: shell::one_line(&job.command().text),
        cwd: shown(&job.command().dir),
        source: job.suite.source.to_string(),
        ..SuiteEntry::default()
    }
}

fn test(test: &TestCase, root: &Path) -> TestEntry {
    TestEntry {
        name: test.name.clone(),
        file: test.file_in(root).map(shown),
        variant: test.variant.clone(),
        status: test.status,
        duration_ms: test.duration.and_then(|it| it.as_millis().try_into().ok()),
    }
}

pub fn failure(failure: &Failure, detail: Detail) -> FailureEntry {
    let (id, is_whole) = (failure.id.as_ref(), detail == Detail::EveryTest);
    FailureEntry {
        test_name: failure.name.clone(),
        file: failure.file.as_ref().map(shown),
        line: failure.line,
        variant: id.and_then(|id| id.variant.clone()),
        error: failure.message.clone(),
        errors: is_whole.then(|| failure.symptoms.clone()),
        suite: id.filter(|_| is_whole).map(|id| id.suite.clone()),
        frame: failure.frames.first().map(ToString::to_string),
        r#type: failure.test_type,
        cluster: failure.cluster,
        rerun: failure.rerun.clone(),
        artifacts: failure.artifacts.iter().map(shown).collect(),
        verdict: failure.verdict(),
        verdict_evidence: failure.judgement.as_ref().map(|it| it.evidence.clone()),
        excused: failure.is_excused(),
        relation: failure.relation.kind,
        relation_evidence: failure.relation.evidence.clone(),
        related_to_implementation: match failure.relation.kind {
            RelationKind::Related => Some(true),
            RelationKind::Unrelated => Some(false),
            RelationKind::Uncertain => None,
        },
        regression_risk: failure.risk(),
    }
}

fn shown(path: impl AsRef<Path>) -> String {
    path.as_ref().display().to_string()
}
