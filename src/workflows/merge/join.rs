//! Makes one block of the parts of a job.

use std::path::Path;
use std::sync::Arc;

use crate::base::files;
use crate::base::list::add_new;
use crate::execute::{End, Gate, RunRecord};
use crate::model::issue::{Issue, IssueKind};
use crate::plan::{Job, NotRun};
use crate::runners::ResultGap;
use crate::workflows::verdict::{Block, Explanation};

/// The block of `job`, at this `place` in the plan. `absent` is why some of its parts did not start.
/// `None` if no part has a block.
pub fn join(place: usize, job: Job, parts: Vec<Block>, absent: Option<&[NotRun]>) -> Option<Block> {
    // It is as well explained as the worst of its failed parts.
    let failed = parts.iter().filter(|part| part.gate() == Gate::Fail);
    let worst = failed.min_by_key(|part| part.explanation == Some(Explanation::Full));
    let mut block = Block {
        entry: place,
        repo: job.suite.repo.clone(),
        root: job.suite.root.clone(),
        explanation: worst.and_then(|part| part.explanation.clone()),
        ..Block::default()
    };
    let mut records = Vec::new();
    for part in parts {
        records.extend(part.record.map(|record| moved(record, &block.root)));
        add_new(&mut block.missing_env, part.missing_env);
        block.failures.extend(part.failures);
        block.unexplained = block.unexplained.or(part.unexplained);
    }
    let record = block.record.insert(RunRecord::join(job, &records)?);
    if let Some(not_run) = absent {
        let why = not_run.first().map(|it| format!(" ({})", it.reason));
        let lack = format!("{}{}", ResultGap::PartMissing, why.unwrap_or_default());
        let description = format!("The run is incomplete: {lack}.");
        (block.unexplained).get_or_insert(Issue::new(IssueKind::Failure, &block.repo, description));
        block.explanation = Some(Explanation::Lacking(lack.clone()));
        let results = Arc::make_mut(record.results.get_or_insert_default());
        results.gaps.push(ResultGap::PartMissing);
        record.end = End::Incomplete(lack);
    }
    // Each part has counted its own tests, and IDs are of the whole.
    let failed = record
        .tests_with_ids()
        .filter(|(test, _)| test.has_failed());
    let mut ids = Vec::from_iter(failed.map(|(_, id)| id));
    for failure in &mut block.failures {
        failure.id = failure.id.take().and_then(|own| {
            let mut namesakes = ids.iter();
            let at = namesakes.position(|id| id.title == own.title && id.variant == own.variant);
            Some(ids.remove(at?))
        });
    }
    Some(block)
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
