//! Runs failed tests again on the same code, to tell flaky ones from those that depend on order.

use super::Triage;
use super::witness::{Seen, Witness};
use crate::model::check_kind::CheckKind;
use crate::model::target::{Placement, Target};
use crate::plan::{Purpose, Run, TestType};
use crate::workflows::verdict::{Failure, Verdict};

/// How often a failed test is run again.
#[derive(Debug, Clone, Copy, Default)]
pub struct Retries {
    pub end_to_end: usize,
    pub others: usize,
}

impl Retries {
    pub fn of(self, failure: &Failure, run: &Run) -> usize {
        match run.kind == CheckKind::E2e || failure.test_type == TestType::E2e {
            true => self.end_to_end,
            false => self.others,
        }
    }
}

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
        // A shard may have retried it.
        let so_far = |failure: &Failure| match failure.verdict() {
            Some(Verdict::Flaky) => Retried::Flaky,
            _ => Retried::NotTried,
        };
        let mut answers = Vec::from_iter(failures.iter().map(so_far));
        let mut passed_alone = Vec::new();
        for round in 0.. {
            // What does not compile or load will not do so next time.
            let is_open = |index: &usize| {
                answers[*index] != Retried::Flaky
                    && !passed_alone.contains(index)
                    && failures[*index].may_be_flaky()
                    && round < self.retries.of(&failures[*index], run)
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
            let runs = narrowed.unwrap_or_else(|| vec![run.again(Purpose::Retry)]);
            let witness = self.observe(Witness::default(), runs, str::to_owned);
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
            let runs = vec![run.again(Purpose::Confirm)];
            let witness = self.observe(Witness::default(), runs, str::to_owned);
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

    /// `witness`, once it has seen `runs`.
    pub(super) fn observe(
        &self,
        mut witness: Witness,
        runs: Vec<Run>,
        as_today: impl Fn(&str) -> String,
    ) -> Witness {
        for run in runs {
            witness.add((self.execute)(run).as_ref(), &as_today);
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
