//! Which test files to run, and what their runs come to.

use super::Tracing;
use crate::base::error::InputError;
use crate::execute::{End, Executor, JobOutcome};
use crate::model::target::Placement;
use crate::plan::{KnownTest, NotRunReason, Order, Plan, Shape, Survey};
use crate::runners::{Results, Trace};
use crate::source::language::Language;
use crate::usecases::testmap::{RepoFile, Traces};

pub enum Measured<'a> {
    Unchanged(&'a Traces),
    Now(Traces),
    Not(Gap),
}

/// Why a test has no current trace.
#[derive(Debug, thiserror::Error)]
pub enum Gap {
    #[error("it is not a separate test file")]
    NotSeparate,
    #[error("only JavaScript, TypeScript, Python and Go can be traced")]
    Language,
    #[error("it lies under no row of the strategy")]
    NoRow,
    #[error("the row's command cannot be narrowed to it alone")]
    NotAlone,
    #[error("not run: {0}")]
    NotRun(NotRunReason),
    /// With the end of its output.
    #[error("it fails when it runs alone")]
    Failed(Vec<u8>),
    #[error("it ran out of time")]
    TimedOut,
    #[error("its runner gave no trace")]
    Unmeasured,
}

impl Gap {
    pub fn is_fault(&self) -> bool {
        !matches!(self, Self::NotRun(_))
    }
}

impl Measured<'_> {
    pub fn traces(&self) -> Option<&Traces> {
        match self {
            Self::Unchanged(traces) => Some(traces),
            Self::Now(traces) => Some(traces),
            Self::Not(_) => None,
        }
    }
}

/// One for each test of `survey`.
pub fn all<'a>(
    survey: &Survey<'a>,
    tracing: &Tracing,
    executor: &Executor,
) -> Result<Vec<Measured<'a>>, InputError> {
    let mut plan = Plan {
        shape: Shape::Single,
        entries: Vec::new(),
        unmapped: Vec::new(),
        order: Order::default(),
        notes: Vec::new(),
        is_vouched_for: false,
    };
    // For each test, its part of the plan or why it has none.
    let mut parts = Vec::new();
    for test in &survey.tests {
        let current = survey.current(test);
        let first = plan.entries.len();
        let part = match (current.filter(|_| !tracing.all), obstacle(test)) {
            (Some(traces), _) => Err(Measured::Unchanged(traces)),
            (None, Some(gap)) => Err(Measured::Not(gap)),
            (None, None) => match survey.trace_entries(test, tracing.settings)? {
                Some(entries) => {
                    plan.entries.extend(entries);
                    Ok(first..plan.entries.len())
                }
                None => Err(Measured::Not(Gap::NotAlone)),
            },
        };
        parts.push((test, current, part));
    }
    let mut ran = executor.run(&plan.numbered_jobs(), &|_, _| {}).into_iter();
    let outcome = |entry| JobOutcome::without_job(entry).or_else(|| ran.next());
    let outcomes = Vec::from_iter(plan.entries.iter().filter_map(outcome));
    let settle = |(test, current, part): (_, Option<_>, Result<std::ops::Range<usize>, _>)| {
        let outcomes = match part {
            Ok(range) => outcomes.get(range).unwrap_or_default(),
            Err(settled) => return settled,
        };
        match (read(survey, test, outcomes), current) {
            (Ok(traces), _) => Measured::Now(traces),
            (Err(Gap::NotRun(_)), Some(traces)) => Measured::Unchanged(traces),
            (Err(gap), _) => Measured::Not(gap),
        }
    };
    Ok(parts.into_iter().map(settle).collect())
}

fn obstacle(test: &KnownTest) -> Option<Gap> {
    use Language::{Go, JavaScript, Python};
    if test.target.placement != Placement::Separate {
        Some(Gap::NotSeparate)
    } else if !matches!(
        Language::of(&test.target.file),
        Some(Go | JavaScript | Python)
    ) {
        Some(Gap::Language)
    } else {
        test.owners.is_empty().then_some(Gap::NoRow)
    }
}

fn means_no_tests(status: i32, results: &Results) -> bool {
    let mut runners = results.invocations.iter().filter_map(|it| it.runner);
    runners.any(|runner| runner.profile().no_tests_status == Some(status))
}

/// Joins the traces from all of a test's rows.
fn read(survey: &Survey, test: &KnownTest, outcomes: &[JobOutcome]) -> Result<Traces, Gap> {
    let mut traces = Traces {
        is_helper: true,
        ..Traces::default()
    };
    add_file(&mut traces, test.place.clone());
    outcomes.first().ok_or(Gap::NotAlone)?;
    for outcome in outcomes {
        if let Some(not_run) = outcome.not_run.first() {
            return Err(Gap::NotRun(not_run.reason.clone()));
        }
        let record = outcome.record.as_ref().ok_or(Gap::Unmeasured)?;
        let results = record.results.as_deref();
        let is_empty = results
            .is_some_and(|results| results.are_finished() && results.tests().next().is_none());
        match &record.end {
            End::Exited(0) => {}
            End::Exited(status) if is_empty && means_no_tests(*status, record.results()) => {}
            End::TimedOut(_) => return Err(Gap::TimedOut),
            _ => return Err(Gap::Failed(record.output.clone())),
        }
        traces.is_helper &= is_empty;
        match results.and_then(|results| results.trace.as_ref()) {
            Some(trace) => add(&mut traces, trace, survey),
            None if is_empty => {}
            None => return Err(Gap::Unmeasured),
        }
    }
    traces.inputs = survey.inputs(test, &traces);
    Ok(traces)
}

fn add(traces: &mut Traces, trace: &Trace, survey: &Survey) {
    traces.starts_programs |= trace.starts_programs;
    for file in &trace.loaded {
        let Some(place) = survey.trees.locate_own(file) else {
            continue;
        };
        if let Some(names) = trace.called.get(file) {
            let of_repo = traces.called.entry(place.repo.clone()).or_default();
            of_repo
                .entry(place.path.clone())
                .or_default()
                .extend(names.iter().cloned());
        }
        add_file(traces, place);
    }
}

fn add_file(traces: &mut Traces, RepoFile { repo, path }: RepoFile) {
    traces.loaded.entry(repo).or_default().insert(path);
}
