//! Makes one block of the parts of a run.

use std::path::Path;
use std::sync::Arc;

use crate::base::files;
use crate::execute::{End, RunRecord};
use crate::model::issue::{Issue, IssueKind};
use crate::plan::{Job, NotRun};
use crate::runners::{ResultGap, Results};
use crate::workflows::verdict::{Block, Explanation, Gate, Metrics, RunAnalysis};

/// The record of `whole`. `absent` is why some of its parts did not start. `None` if no part has a block.
pub fn join(
    whole: Job,
    parts: Vec<(Block, RunAnalysis)>,
    absent: Option<&[NotRun]>,
) -> Option<(RunRecord, RunAnalysis)> {
    let ran = |(block, analysis)| match block {
        Block::Ran(record) => Some((moved(*record, &whole.suite.root), analysis)),
        Block::Undiscoverable { .. } => None,
    };
    let (records, analyses): (Vec<_>, Vec<_>) = parts.into_iter().filter_map(ran).unzip();
    let mut record = RunRecord::join(whole, &records)?;
    let mut analysis = joined_analysis(&records, analyses, record.results())?;
    if let Some(not_run) = absent {
        let why = not_run.first().map(|it| format!(" ({})", it.reason));
        let lack = format!("{}{}", ResultGap::PartMissing, why.unwrap_or_default());
        let issue = Issue::new(
            IssueKind::Failure,
            &record.job.suite.repo,
            format!("The run is incomplete: {lack}."),
        );
        analysis.unexplained.get_or_insert(issue);
        analysis.explanation = Some(Explanation::Lacking(lack.clone()));
        analysis.partial = true;
        Arc::make_mut(record.results.get_or_insert_default())
            .gaps
            .push(ResultGap::PartMissing);
        record.end = End::Incomplete(lack);
    }
    // Each part has counted its own tests, and IDs are of the whole.
    let failed =
        (record.test_ids().zip(record.results().tests())).filter(|(_, test)| test.has_failed());
    let mut ids: Vec<_> = failed.map(|(id, _)| id).collect();
    for failure in &mut analysis.failures {
        let at = ids.iter().position(|id| {
            failure
                .id
                .as_ref()
                .is_some_and(|own| (&own.title, &own.variant) == (&id.title, &id.variant))
        });
        failure.id = at.map(|at| ids.remove(at));
    }
    Some((record, analysis))
}

/// As if it had run in the checkout at `to`: each machine may have its own path.
fn moved(mut record: RunRecord, to: &Path) -> RunRecord {
    let from = &record.job.suite.root;
    let results = record.results.iter_mut().map(Arc::make_mut);
    let invocations = results.flat_map(|results| &mut results.invocations);
    let tests = invocations.flat_map(|invocation| &mut invocation.tests);
    for file in tests.filter_map(|test| test.file.as_mut()) {
        *file = files::normalize(&to.join(files::relative(file, from)));
    }
    record
}

fn joined_analysis(
    records: &[RunRecord],
    parts: Vec<RunAnalysis>,
    results: &Results,
) -> Option<RunAnalysis> {
    let mut joined = RunAnalysis {
        repo: parts.first()?.repo.clone(),
        metrics: Metrics::of(results),
        ..RunAnalysis::default()
    };
    let mut explanations = Vec::new();
    for (record, part) in records.iter().zip(parts) {
        joined.partial |= part.partial;
        super::add_new(&mut joined.missing_env, part.missing_env);
        joined.failures.extend(part.failures);
        joined.unexplained = joined.unexplained.or(part.unexplained);
        explanations.extend((record.gate() == Gate::Fail).then_some(part.explanation));
    }
    // It is as well explained as the worst of its failed parts.
    let worst = explanations
        .into_iter()
        .min_by_key(|it| *it == Some(Explanation::Full));
    joined.explanation = worst.flatten();
    Some(joined)
}
