//! Which calls of a command no report accounts for.

use super::{Invocation, ResultGap};
use crate::runners::{RUNNERS, Runner, RunnerCall, Step};

/// A gap for each call in `tree` that may have run tests, or was meant to, and has none of `invocations`.
pub fn gaps(tree: &Step, invocations: &[Invocation]) -> Vec<ResultGap> {
    let mut gaps = Vec::new();
    let mut unclaimed = Vec::new();
    for runner in RUNNERS.iter().copied() {
        let is_own = |other: Option<&dyn Runner>| other.is_some_and(|other| other.is(runner));
        let own = (invocations.iter()).filter(|invocation| is_own(invocation.runner));
        let is_call = |call: &RunnerCall| is_own(direct_runner(call));
        if tree.runner_calls().any(is_call) {
            gaps.extend(among(tree, is_call, &Vec::from_iter(own)));
        } else {
            unclaimed.extend(own);
        }
    }
    // A program of the project's own may have started any runner that no other call accounts for.
    let is_opaque = |call: &RunnerCall| direct_runner(call).is_none();
    gaps.extend(among(tree, is_opaque, &unclaimed));
    gaps
}

/// Drops the runners that the tests of an unread runner, such as a `ctest` or a `go` named by path, must have started.
///
/// Every other runner hides the probe from its tests itself.
pub fn drop_nested(tree: &Step, invocations: &mut Vec<Invocation>) {
    let Some(called) = tree
        .runner_calls()
        .map(direct_runner)
        .collect::<Option<Vec<_>>>()
    else {
        return;
    };
    let is_of = |invocation: &Invocation, runner: &dyn Runner| {
        invocation.runner.is_some_and(|own| own.is(runner))
    };
    if called
        .iter()
        .any(|runner| !invocations.iter().any(|it| is_of(it, *runner)))
    {
        invocations.retain(|it| called.iter().any(|runner| is_of(it, *runner)));
    }
}

fn direct_runner(call: &RunnerCall) -> Option<&'static dyn Runner> {
    (call.runner).filter(|runner| !runner.profile().starts_others)
}

/// The gaps among the calls that `is_call` picks, which together gave `reports`.
fn among(
    tree: &Step,
    is_call: impl Fn(&RunnerCall) -> bool,
    reports: &[&Invocation],
) -> Vec<ResultGap> {
    let program = |call: &RunnerCall| call.command.program().to_owned();
    if reports.is_empty() {
        let calls = tree.runner_calls().filter(|call| is_call(call));
        return calls.map(|call| ResultGap::Silent(program(call))).collect();
    }
    let mut due = Vec::from_iter(tree.unconditional_calls().filter(|call| is_call(call)));
    // A recipe may run once, however many others need it.
    due.sort_by_cached_key(|call| (call.command.text(), call.command.scope.dir.clone()));
    due.dedup_by(|one, other| {
        one.command.words == other.command.words && one.command.scope == other.command.scope
    });
    // A report of all calls together cannot be counted, but only a failure keeps a call from starting.
    let stands_for_all = |report: &&Invocation| {
        (report.runner).is_some_and(|runner| runner.profile().reports_calls_as_one)
            && !report.has_failure()
    };
    if reports.iter().any(stands_for_all) {
        return Vec::new();
    }
    let missing = due.into_iter().skip(reports.len());
    missing.map(|_| ResultGap::Uncounted).collect()
}
