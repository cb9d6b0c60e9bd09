//! Go's test files, each of which runs alone under go's coverage. Their traces stay in the store until an input changes.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Tracing;
use super::measure::{Gap, Measured, run_of};
use crate::base::error::InputError;
use crate::execute::{Executor, JobOutcome};
use crate::plan::{KnownTest, Plan, Survey};
use crate::store::{self, Entry, Store};
use crate::usecases::testmap::{RepoFile, Traces};

/// Of one product, by test file.
#[derive(Default, Serialize, Deserialize)]
struct GoTraces(BTreeMap<RepoFile, GoTrace>);

impl Entry for GoTraces {
    const KIND: &str = "gotraces";
}

#[derive(Default, Serialize, Deserialize)]
struct GoTrace {
    traces: Traces,
    loaded: BTreeSet<RepoFile>,
    /// A hash of all that decided the run.
    inputs: String,
}

/// One for each of `tests`.
pub fn measure(
    tests: &[&KnownTest],
    survey: &Survey,
    tracing: &Tracing,
    executor: &Executor,
) -> Result<Vec<Measured>, InputError> {
    if tests.is_empty() {
        return Ok(Vec::new());
    }
    let (store, key) = (Store::open(), store::key(&[&survey.root.to_string_lossy()]));
    let mut earlier: GoTraces = (store.as_ref().and_then(|it| it.read(&key))).unwrap_or_default();
    let mut plan = Plan::default();
    // For each test, its current trace and its part of the plan.
    let mut parts = Vec::new();
    for &test in tests {
        let current = earlier.0.remove(&test.place);
        let current = current.filter(|it| it.inputs == survey.inputs(test, &it.loaded));
        let first = plan.entries.len();
        if tracing.all || current.is_none() {
            let entries = survey.trace_entries(test, tracing.settings)?;
            plan.entries.extend(entries.unwrap_or_default());
        }
        parts.push((test, current, first..plan.entries.len()));
    }
    let mut ran = executor.run(&plan.numbered_jobs(), &|_, _| {}).into_iter();
    let outcome = |entry| JobOutcome::without_job(entry).or_else(|| ran.next());
    let outcomes = Vec::from_iter(plan.entries.iter().filter_map(outcome));
    let (mut kept, mut all) = (GoTraces::default(), Vec::new());
    for (test, current, part) in parts {
        let now = read(survey, test, outcomes.get(part).unwrap_or_default());
        let (measured, trace) = match (now, current) {
            (Ok(trace), _) => (Measured::Now(trace.traces.clone()), Some(trace)),
            (Err(Gap::NotRun(_) | Gap::NotAlone), Some(trace)) => {
                (Measured::Unchanged(trace.traces.clone()), Some(trace))
            }
            (Err(gap), _) => (Measured::Not(gap), None),
        };
        kept.0.extend(trace.map(|it| (test.place.clone(), it)));
        all.push(measured);
    }
    store.inspect(|store| store.write(&key, &kept));
    Ok(all)
}

/// Joins the traces from all of a test's rows.
fn read(survey: &Survey, test: &KnownTest, outcomes: &[JobOutcome]) -> Result<GoTrace, Gap> {
    outcomes.first().ok_or(Gap::NotAlone)?;
    let mut joined = GoTrace::default();
    joined.loaded.insert(test.place.clone());
    for outcome in outcomes {
        let run = run_of(outcome)?;
        if !run.exited_zero() {
            return Err(Gap::Failed(run.output.clone()));
        }
        let results = run.results();
        let Some(trace) = &results.trace else {
            let is_empty =
                run.results.is_some() && results.are_finished() && results.tests().next().is_none();
            is_empty.then_some(()).ok_or(Gap::Unmeasured)?;
            continue;
        };
        for file in &trace.loaded {
            let Some(place) = survey.trees.locate_own(file) else {
                continue;
            };
            if let Some(names) = trace.called.get(file) {
                let called = joined.traces.called.entry(place.clone()).or_default();
                called.extend(names.iter().cloned());
            }
            joined.loaded.insert(place);
        }
    }
    joined.inputs = survey.inputs(test, &joined.loaded);
    Ok(joined)
}
