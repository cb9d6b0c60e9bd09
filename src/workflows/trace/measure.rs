//! Runs the suites whose record is not current, and says what each test file's trace comes to.

use std::collections::HashMap;

use super::{Tracing, go};
use crate::base::error::InputError;
use crate::base::scratch::{self, Scratch};
use crate::execute::{End, Executor, Gate, JobOutcome, RunRecord};
use crate::model::target::Placement;
use crate::plan::{KnownTest, NotRunReason, RecordGap, Recording, RowRecords, SuiteRecord, Survey};
use crate::source::language::Language;
use crate::store::Store;
use crate::usecases::testmap::Traces;
use crate::workflows::record;

pub enum Measured {
    Unchanged(Traces),
    Now(Traces),
    Not(Gap),
}

/// Why a test has no current trace. Those that hold bytes have the end of the run's output.
#[derive(Debug, Clone, thiserror::Error)]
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
    #[error("it fails")]
    Failed(Vec<u8>),
    #[error("its suite stopped early, or failed for something beside its tests")]
    Unfinished(Vec<u8>),
    #[error("it ran out of time")]
    TimedOut,
    #[error("its runner gave no trace")]
    Unmeasured,
}

impl Gap {
    pub fn is_fault(&self) -> bool {
        !matches!(self, Self::NotRun(_))
    }

    pub fn output(&self) -> Option<&Vec<u8>> {
        match self {
            Self::Failed(output) | Self::Unfinished(output) => Some(output),
            _ => None,
        }
    }
}

impl Measured {
    pub fn traces(&self) -> Option<&Traces> {
        match self {
            Self::Unchanged(traces) | Self::Now(traces) => Some(traces),
            Self::Not(_) => None,
        }
    }
}

/// For each row whose suite was due: the output of the run that renewed its record, or why none did.
type Renewals = HashMap<usize, Result<Vec<u8>, Gap>>;

/// One for each test of `survey`, and the records that they come from.
pub fn all(
    survey: &Survey,
    tracing: &Tracing,
    executor: &Executor,
) -> Result<(Vec<Measured>, RowRecords), InputError> {
    let mut records = RowRecords::stored(survey, tracing.settings);
    let was_current = Vec::from_iter(survey.tests.iter().map(|it| records.gap(it).is_none()));
    let renewals = renew(&mut records, survey, tracing, executor)?;
    let is_for_go = |test: &KnownTest| obstacle(test).is_none() && !test.can_be_recorded();
    let of_go = Vec::from_iter(survey.tests.iter().filter(|test| is_for_go(test)));
    let mut of_go = go::measure(&of_go, survey, tracing, executor)?.into_iter();
    let measured = |(test, was_current): (&KnownTest, bool)| {
        if let Some(gap) = obstacle(test) {
            return Measured::Not(gap);
        }
        if is_for_go(test) {
            return of_go.next().unwrap_or(Measured::Not(Gap::Unmeasured));
        }
        let own = || test.owners.iter().filter_map(|row| renewals.get(row));
        let unrenewed = own().find_map(|it| it.as_ref().err());
        let output = || own().flatten().next().cloned().unwrap_or_default();
        let gap = match (records.gap(test), unrenewed) {
            (None, None) if tracing.all || !was_current => {
                return Measured::Now(records.traces(test));
            }
            (None, Some(gap)) if tracing.all && gap.is_fault() => gap.clone(),
            (None, _) => return Measured::Unchanged(records.traces(test)),
            (Some(_), Some(gap)) => gap.clone(),
            (Some(RecordGap::Failed), None) => Gap::Failed(output()),
            (Some(RecordGap::Unfinished | RecordGap::Outdated), None) => Gap::Unfinished(output()),
            (Some(RecordGap::Unmeasured), None) => lacks_command(test, survey),
        };
        Measured::Not(gap)
    };
    let all = survey.tests.iter().zip(was_current).map(measured).collect();
    Ok((all, records))
}

fn lacks_command(test: &KnownTest, survey: &Survey) -> Gap {
    let mut rows = test.owners.iter().filter_map(|&row| survey.areas.get(row));
    match rows.any(|area| area.row.command.is_none()) {
        true => Gap::NotRun(NotRunReason::NoTests),
        false => Gap::Unmeasured,
    }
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

/// Each run leaves its record in a store of its own first, so a trace does not depend on the user's store.
fn renew(
    records: &mut RowRecords,
    survey: &Survey,
    tracing: &Tracing,
    executor: &Executor,
) -> Result<Renewals, InputError> {
    let scratch = Scratch::new().map_err(|error| {
        let cause = format!("cannot take a temporary folder: {error}");
        InputError::new(&scratch::parent(), cause, "Set TMPDIR to one that can.")
    })?;
    let (mut renewals, mut jobs, mut due) = (Renewals::new(), Vec::new(), Vec::new());
    let mut note = |rows: &[usize], renewal: Result<Vec<u8>, Gap>| {
        renewals.extend(rows.iter().map(|&row| (row, renewal.clone())));
    };
    for (place, of) in records.0.iter_mut().enumerate() {
        let mut tests = survey.tests.iter().filter(|it| it.can_be_recorded());
        let has_tests = tests.any(|test| test.owners.iter().any(|row| of.rows.contains(row)));
        let is_current = of.record.as_ref().is_some_and(SuiteRecord::is_current);
        if !has_tests || (is_current && !tracing.all) {
            continue;
        }
        let store = Store::at(&scratch.path().join(place.to_string()));
        match survey.recording(of, tracing.all, &store, tracing.settings)? {
            Recording::Job(mut job) => {
                job.place = place;
                record::prepare(&job);
                jobs.push(*job);
                due.push(of);
            }
            Recording::NotRun(reason) => note(&of.rows, Err(Gap::NotRun(reason))),
            Recording::Impossible => note(&of.rows, Err(Gap::Unmeasured)),
        }
    }
    for (of, outcome) in due.into_iter().zip(executor.run(&jobs, &|_, _| {})) {
        let renewal = run_of(&outcome).and_then(|run| {
            of.record = Some(kept(run, survey).ok_or_else(|| unmeasured(run))?);
            Ok(run.output.clone())
        });
        note(&of.rows, renewal);
    }
    Ok(renewals)
}

/// The run, if it came to its end.
pub fn run_of(outcome: &JobOutcome) -> Result<&RunRecord, Gap> {
    let not_run = outcome.not_run.first();
    match (&outcome.record, not_run) {
        (Some(run), _) if run.end.is_exit() => Ok(run),
        (Some(run), _) if matches!(run.end, End::TimedOut(_)) => Err(Gap::TimedOut),
        (_, Some(not_run)) => Err(Gap::NotRun(not_run.reason.clone())),
        (Some(run), None) => Err(Gap::Unfinished(run.output.clone())),
        (None, None) => Err(Gap::Unmeasured),
    }
}

/// The record that `run` leaves, which the user's store gets too.
fn kept(run: &RunRecord, survey: &Survey) -> Option<SuiteRecord> {
    record::keep(run);
    let basis = run.job.basis.as_deref()?;
    let record = basis.stored().filter(|it| it.usage.is_some())?;
    // Without hooks, no later run could skip by it.
    if let Some(store) = Store::open().filter(|_| !run.job.suite.without_hooks) {
        store.keep_use_record(&basis.key, &record);
    }
    SuiteRecord::of_run(record, &basis.root, &survey.trees)
}

fn unmeasured(run: &RunRecord) -> Gap {
    match run.gate() {
        Gate::Pass => Gap::Unmeasured,
        Gate::Fail => Gap::Unfinished(run.output.clone()),
    }
}
