//! Runs failed tests again on the same code, to tell flaky ones from those that depend on order.

use super::Triage;
use super::witness::{Seen, Witness};
use crate::execute::{Refusal, RunRecord};
use crate::model::check_kind::CheckKind;
use crate::model::target::{Placement, Target};
use crate::plan::{Job, Purpose, TestType, Tree};
use crate::select::test_set::{TestSet, WhySelected};
use crate::workflows::verdict::{Failure, Verdict};

/// How often a failed test is run again.
#[derive(Debug, Clone, Copy, Default)]
pub struct Retries {
    pub end_to_end: usize,
    pub others: usize,
}

impl Retries {
    pub fn of(self, failure: &Failure, job: &Job) -> usize {
        match job.suite.kind == CheckKind::E2e || failure.test_type == TestType::E2e {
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

impl Triage<'_, '_> {
    /// One answer for each of `failures`.
    pub(super) fn retry(&self, job: &Job, failures: &[Failure]) -> Vec<Retried> {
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
                    && round < self.retries.of(&failures[*index], job)
            };
            let open: Vec<usize> = (0..failures.len()).filter(is_open).collect();
            if open.is_empty() {
                break;
            }
            let retry = job.again(Tree::Protected, Purpose::Retry);
            let failed = open.iter().map(|&index| &failures[index]);
            let (record, is_whole) = self.execute_files_of(failed, retry);
            let witness = Witness::default().with(record.as_ref().ok(), str::to_owned);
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
            let record = self.execute(job.again(Tree::Protected, Purpose::Confirm));
            let witness = Witness::default().with(record.as_ref().ok(), str::to_owned);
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

    /// Runs just the files of `job` that hold `failures`. If it cannot be narrowed to them it runs whole, and says so.
    pub(super) fn execute_files_of<'f>(
        &self,
        failures: impl Iterator<Item = &'f Failure>,
        job: Job,
    ) -> (Result<RunRecord, Refusal>, bool) {
        let target = |failure: &Failure| {
            let target = failure.target.clone()?;
            let test = target
                .test
                .filter(|_| target.placement != Placement::Separate);
            Some(Target {
                file: job.suite.root.join(failure.file.as_ref()?),
                test,
                ..target
            })
        };
        let targets: Option<Vec<Target>> = failures.map(target).collect();
        let tests = targets.map(|targets| TestSet::of(targets, &WhySelected::Failed));
        match tests.map(|tests| self.execute(job.clone().for_tests(tests))) {
            None | Some(Err(Refusal::CannotNarrow)) => (self.execute(job), true),
            Some(record) => (record, false),
        }
    }
}
