//! Runs failed tests again on the same code, to tell flaky ones from those that depend on order.

use super::Triage;
use super::witness::{Seen, Witness};
use crate::analyze::Failure;
use crate::plan::{Purpose, Run};
use crate::runner::{Placement, Target};

/// What running a failed test again has shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Retried {
    NotTried,
    FailedAgain,
    /// It passed under the very command in which it had failed.
    Flaky,
    /// It passed with fewer tests beside it, and failed again under the whole command.
    OnlyAlone,
    /// A rerun did not get as far as the test.
    Unclear,
}

impl Triage<'_> {
    /// One answer for each of `failures`.
    pub(super) fn retry(&self, run: &Run, failures: &[Failure]) -> Vec<Retried> {
        let mut answers = vec![Retried::NotTried; failures.len()];
        let mut passed_alone = Vec::new();
        for _ in 0..self.retries {
            // What does not compile or load will not do so next time.
            let is_open = |index: &usize| {
                answers[*index] != Retried::Flaky
                    && !passed_alone.contains(index)
                    && failures[*index].may_be_flaky()
            };
            let open: Vec<usize> = (0..failures.len()).filter(is_open).collect();
            if open.is_empty() {
                break;
            }
            let narrowed = narrowed_to(
                run,
                open.iter().map(|&index| &failures[index]),
                Purpose::Retry,
            );
            let is_whole = narrowed.is_none();
            let witness = self.observe(narrowed.unwrap_or_else(|| vec![run.again(Purpose::Retry)]));
            for index in open {
                match witness.sees(&failures[index]) {
                    Seen::Passed if is_whole => answers[index] = Retried::Flaky,
                    Seen::Passed => passed_alone.push(index),
                    Seen::Failed(_) => answers[index] = Retried::FailedAgain,
                    _ if answers[index] == Retried::FailedAgain => {}
                    _ => answers[index] = Retried::Unclear,
                }
            }
        }
        if !passed_alone.is_empty() {
            let witness = self.observe(vec![run.again(Purpose::Confirm)]);
            for index in passed_alone {
                answers[index] = match witness.sees(&failures[index]) {
                    Seen::Passed => Retried::Flaky,
                    Seen::Failed(_) => Retried::OnlyAlone,
                    _ => Retried::Unclear,
                };
            }
        }
        answers
    }

    pub(super) fn observe(&self, runs: Vec<Run>) -> Witness {
        let mut witness = Witness::default();
        for run in runs {
            witness.add((self.execute)(run).as_ref());
        }
        witness
    }
}

/// Runs of just the files that hold `failures`. `None` if `run` cannot be narrowed to them.
pub(super) fn narrowed_to<'a>(
    run: &Run,
    failures: impl Iterator<Item = &'a Failure>,
    purpose: Purpose,
) -> Option<Vec<Run>> {
    let target = |failure: &Failure| {
        let target = failure.target.clone()?;
        let test = target
            .test
            .filter(|_| target.placement != Placement::Separate);
        Some(Target {
            file: run.root.join(failure.file.as_ref()?),
            test,
            ..target
        })
    };
    let targets: Vec<Target> = failures.map(target).collect::<Option<_>>()?;
    run.for_targets(&targets, purpose)
}
