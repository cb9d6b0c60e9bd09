//! Failures that are none: those that the command expects, and those that it retries into a pass.

use std::collections::HashSet;
use std::path::Path;

use itertools::Itertools;

use super::{Invocation, Status, Tally, TestCase};
use crate::base::glob;
use crate::base::words::mentions;
use crate::runners::{OnFailure, RUNNERS, Runner, RunnerCall, Step, StepKind, Turn, Via};

/// A call that may have started a runner, with what the steps around it say of it.
#[derive(Clone, Copy)]
struct PossibleStart<'a> {
    /// `None` for an unknown program.
    call: Option<&'a RunnerCall>,
    is_expected_to_fail: bool,
    turn: Turn,
    is_certain: bool,
}

/// Leaves each test of `invocations`, which the command of `tree` gave, with its final status.
pub fn keep_final_status(tree: &Step, invocations: &mut Vec<Invocation>) {
    let mut starts = Vec::new();
    let outermost = PossibleStart {
        call: None,
        is_expected_to_fail: false,
        turn: Turn::First,
        is_certain: true,
    };
    collect(tree, outermost, &mut starts);
    let mut rest = std::mem::take(invocations);
    for runner in RUNNERS.iter().copied().map(Some).chain([None]) {
        let name = |runner: Option<&dyn Runner>| runner.map(|runner| runner.profile().name());
        let is_own = |it: &mut Invocation| name(it.runner) == name(runner);
        let mut own = Vec::from_iter(rest.extract_if(.., is_own));
        let starts = starts_of(runner, &starts);
        excuse_expected(&mut own, &starts);
        invocations.extend(merge_retries(own, &starts));
    }
}

fn collect<'a>(step: &'a Step, around: PossibleStart<'a>, starts: &mut Vec<PossibleStart<'a>>) {
    let mut start = PossibleStart {
        is_expected_to_fail: match step.on_failure {
            OnFailure::Expected => true,
            OnFailure::Lost => false,
            OnFailure::Fails => around.is_expected_to_fail,
        },
        turn: around.turn.max(step.turn.unwrap_or_default()),
        is_certain: around.is_certain && step.via() != Some(Via::Branches),
        call: None,
    };
    let call = match &step.kind {
        StepKind::Tests(call) => &start.call.insert(call).command,
        StepKind::Unknown(call) => call,
        kind => {
            let steps = match (kind, step.children()) {
                // The last step is then only what the script's name says.
                (StepKind::Wrapper(Via::ScriptFile, _), [inside @ .., last])
                    if matches!(last.kind, StepKind::Tests(_))
                        && last.turn.is_none()
                        && inside.iter().any(Step::runs_tests) =>
                {
                    inside
                }
                (_, steps) => steps,
            };
            return steps.iter().for_each(|step| collect(step, start, starts));
        }
    };
    // As in `retry 3 pytest` and `gotestsum --rerun-fails`.
    let is_known = start.call.is_some_and(|call| call.runner.is_some());
    let retries = match is_known {
        true => call.text().contains(" --rerun-fails"),
        false => mentions(&call.text(), "retry retries rerun"),
    };
    if retries {
        start.turn = Turn::Repeated;
    }
    starts.push(start);
}

/// The calls of `runner`. If none is seen, the programs that may have started it.
fn starts_of<'a>(runner: Option<&dyn Runner>, all: &[PossibleStart<'a>]) -> Vec<PossibleStart<'a>> {
    let own = |start: &PossibleStart| {
        let own = start.call?.runner?;
        (!own.profile().starts_others).then_some(own)
    };
    let kinds: [&dyn Fn(&PossibleStart) -> bool; 4] = [
        &|start| {
            own(start)
                .zip(runner)
                .is_some_and(|(own, runner)| own.is(runner))
        },
        &|start| start.call.is_some() && own(start).is_none(),
        // A report may come from a runner that is only recognised.
        &|start| start.call.is_some() && runner.is_none(),
        &|start| start.call.is_none(),
    ];
    let mut found = kinds
        .map(|is_of_kind| Vec::from_iter(all.iter().copied().filter(is_of_kind)))
        .into_iter();
    found.find(|starts| !starts.is_empty()).unwrap_or_default()
}

/// A test that fails where it is meant to has done its job.
fn excuse_expected(invocations: &mut [Invocation], starts: &[PossibleStart]) {
    if !starts.iter().any(|start| start.is_expected_to_fail) {
        return;
    }
    let is_one_each =
        invocations.len() == starts.len() && starts.iter().all(|start| start.turn == Turn::First);
    for (at, invocation) in invocations.iter_mut().enumerate() {
        let starts = if is_one_each {
            &starts[at..=at]
        } else {
            starts
        };
        let is_excused =
            |file: Option<&Path>| nearest(starts, file).all(|start| start.is_expected_to_fail);
        let mut has_excused = is_excused(None);
        invocation.edit_tests(|tests| {
            for test in tests {
                if test.has_failed() && is_excused(test.file.as_deref()) {
                    (test.status, test.outside_tests, has_excused) = (Status::Pass, false, true);
                    (test.message, test.trace, test.later_failures) = Default::default();
                }
            }
        });
        if has_excused && !invocation.has_failure() {
            (invocation.finished, invocation.cut_short) = (true, false);
            (invocation.other_fault, invocation.focused, invocation.tally) = (None, None, None);
        }
    }
}

/// Those of `starts` whose paths come closest to `file`; all, if none holds it.
fn nearest<'a>(
    starts: &'a [PossibleStart],
    file: Option<&'a Path>,
) -> impl Iterator<Item = &'a PossibleStart<'a>> {
    let closeness = move |start: &PossibleStart| {
        let roots = start.call?.roots().into_iter().map(|it| glob::split(it).0);
        let around = roots.filter(|root| file.is_some_and(|file| file.starts_with(root)));
        around.map(|root| root.components().count()).max()
    };
    let closest = starts.iter().filter_map(closeness).max();
    starts
        .iter()
        .filter(move |start| closeness(start) == closest)
}

/// `invocations` are those of one runner, oldest first.
fn merge_retries(invocations: Vec<Invocation>, starts: &[PossibleStart]) -> Vec<Invocation> {
    let with_turn = |turn| starts.iter().filter(move |start| start.turn == turn);
    let most_retries = match with_turn(Turn::Repeated).next() {
        Some(_) => usize::MAX,
        None => with_turn(Turn::Fallback).count(),
    };
    // A call that runs in any case is no retry, even if it has the same tests.
    let due = with_turn(Turn::First)
        .filter(|start| start.is_certain && start.call.is_some())
        .count();
    let mut spare = invocations.len().saturating_sub(due);
    let (mut merged, mut retries) = (Vec::<Invocation>::new(), 0);
    for later in invocations {
        match merged.last_mut() {
            Some(earlier)
                if spare > 0
                    && takes_up(earlier, &later)
                    && (retries < most_retries
                        || (starts.len() <= 1 && has_only_failed(earlier, &later))) =>
            {
                merge(earlier, later);
                (spare, retries) = (spare - 1, retries + 1);
            }
            _ => {
                merged.push(later);
                retries = 0;
            }
        }
    }
    merged
}

type TestKey<'a> = (Option<&'a Path>, Option<u32>, &'a str, Option<&'a str>);

fn identity(test: &TestCase) -> TestKey<'_> {
    (
        test.file.as_deref(),
        test.line,
        &test.name,
        test.variant.as_deref(),
    )
}

fn identities(invocation: &Invocation, is_wanted: fn(&TestCase) -> bool) -> HashSet<TestKey<'_>> {
    invocation
        .tests
        .iter()
        .filter(|test| is_wanted(test))
        .map(identity)
        .collect()
}

fn has_run(test: &TestCase) -> bool {
    test.status != Status::Skip
}

/// Whether `later` runs something that went wrong in `earlier`.
fn takes_up(earlier: &Invocation, later: &Invocation) -> bool {
    !identities(earlier, TestCase::has_failed).is_disjoint(&identities(later, has_run))
        || earlier.tests.iter().any(|test| is_loaded(test, later))
        || (!earlier.finished && covers(later, earlier))
}

/// Whether `later` picks just failed tests out of `earlier`, which gives away a retry by an unknown program.
fn has_only_failed(earlier: &Invocation, later: &Invocation) -> bool {
    let rerun = identities(later, has_run);
    rerun.is_subset(&identities(earlier, TestCase::has_failed))
        && rerun.len() < identities(earlier, has_run).len()
}

fn covers(later: &Invocation, earlier: &Invocation) -> bool {
    identities(earlier, TestCase::was_executed).is_subset(&identities(later, has_run))
}

/// Whether `test` is the error of a file, and `later` has tests of that file.
fn is_loaded(test: &TestCase, later: &Invocation) -> bool {
    let is_of_file = |other: &TestCase| other.was_executed() && other.file == test.file;
    test.outside_tests && test.file.is_some() && later.tests.iter().any(is_of_file)
}

fn merge(earlier: &mut Invocation, later: Invocation) {
    let is_whole = covers(&later, earlier);
    // What the earlier start left out at its failure has run only if the later one began anew.
    earlier.finished = later.finished && (is_whole || (earlier.finished && !earlier.cut_short));
    earlier.cut_short = later.cut_short || (earlier.cut_short && !is_whole);
    earlier.other_fault = later
        .other_fault
        .clone()
        .or(earlier.other_fault.take().filter(|_| !is_whole));
    earlier.focused = earlier.focused.take().or(later.focused.clone());
    earlier.cached |= later.cached;
    earlier.failure_status = later.failure_status;
    earlier.final_check = earlier.final_check.take().or(later.final_check.clone());
    let account = |it: &Invocation| it.tally.map(|own| (own.beyond(&it.tests), own.odd_status));
    let due = |it: &Invocation| it.tally.map(|tally| tally.tests);
    let account = match is_whole && due(&later) >= due(earlier) {
        true => account(&later),
        false => (account(earlier).zip(account(&later)))
            .map(|(first, second)| (first.0.plus(second.0), first.1.or(second.1))),
    };
    let reruns = later.tests.iter().filter(|test| has_run(test));
    let mut reruns = reruns.map(identity).counts();
    // Of several records with one name, a rerun stands for the failed ones first.
    let mut is_replaced = vec![false; earlier.tests.len()];
    for has_failed in [true, false] {
        for (test, is_replaced) in earlier.tests.iter().zip(&mut is_replaced) {
            let left = reruns
                .get_mut(&identity(test))
                .filter(|left| has_failed || **left > 0);
            if let Some(left) = left.filter(|_| test.has_failed() == has_failed) {
                (*left, *is_replaced) = (left.saturating_sub(1), true);
            }
            *is_replaced |=
                is_loaded(test, &later) || (test.outside_tests && test.file.is_none() && is_whole);
        }
    }
    let known = identities(earlier, |_| true);
    let is_added = |test: &TestCase| has_run(test) || !known.contains(&identity(test));
    let added = later.tests.into_iter().filter(is_added).collect_vec();
    let mut is_replaced = is_replaced.into_iter();
    earlier.tests.retain(|_| is_replaced.next() == Some(false));
    earlier.tests.extend(added);
    earlier.tally = account.map(|(unlisted, odd_status)| Tally {
        odd_status,
        ..unlisted.tally(&earlier.tests)
    });
}

/// For a report that lists each attempt as a test: drops the failed ones that a namesake follows.
///
/// Only the caller can know that the runner retries. Namesakes of which one passes before another fails are no attempts.
pub fn drop_earlier_attempts(tests: &mut Vec<TestCase>) {
    let by_name = (0..tests.len()).into_group_map_by(|at| identity(&tests[*at]));
    let mut is_earlier = vec![false; tests.len()];
    for (last, earlier) in by_name.values().filter_map(|all| all.split_last()) {
        if has_run(&tests[*last]) && earlier.iter().all(|at| tests[*at].has_failed()) {
            earlier.iter().for_each(|at| is_earlier[*at] = true);
        }
    }
    let mut is_earlier = is_earlier.into_iter();
    tests.retain(|_| is_earlier.next() == Some(false));
}
