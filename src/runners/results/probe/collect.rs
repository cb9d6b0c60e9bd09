//! Gathers a run's results from its runners, its report files and its output.

use std::cell::LazyCell;

use super::Probe;
use crate::runners::javascript::task_runners;
use crate::runners::results::{
    Invocation, ResultGap, Results, attempts, faults, reports, shell_glob, silence, tap,
};
use crate::runners::stopping::FailFast;
use crate::runners::{RunnerCall, Step, StepKind, Via, trace, uses};
use crate::source::language::Language;

impl Probe {
    /// What the runners reported, once the command has ended. `code` is its exit code, if it has one.
    pub fn read(&self, code: Option<i32>, thorough_tree: impl FnOnce() -> Option<Step>) -> Results {
        let has_passed = code == Some(0);
        let mut results = Results::default();
        for runner in self.runners() {
            let invocations = runner.read(self).into_iter().map(|invocation| Invocation {
                runner: Some(runner),
                ..invocation
            });
            results.invocations.extend(invocations);
        }
        // After a failure, they may be what an unknown program has failed with.
        if let Some(tree) = self.tree().filter(|_| has_passed) {
            silence::drop_nested(tree, &mut results.invocations);
        }
        let mut silent =
            (self.tree()).map_or(Vec::new(), |tree| silence::gaps(tree, &results.invocations));
        // A report file may hold the tests of any number of suites; a TAP document holds those of one.
        // A command that passes although a report lists a failed attempt has retried it, unless it hides its status.
        let may_have_retried = has_passed
            && self.tree().is_some_and(|tree| {
                !(tree.walk()).any(|step| {
                    step.hidden_by.is_some() && (step.runs_tests() || !tree.runs_tests())
                })
            });
        if reports::add_files(&mut results, &self.reports, &self.cwd, may_have_retried) {
            silent.clear();
        }
        if self.may_speak_tap(&results, &silent) && self.output_holds(tap::EVIDENCE) {
            let documents = reports::add_output(&mut results, self.output_lines(), &self.cwd);
            silent.drain(..documents.min(silent.len()));
        }
        results.gaps.extend(silent);
        results.gaps.dedup();
        self.drop_earlier_attempts(&mut results, thorough_tree);
        for invocation in &mut results.invocations {
            results.dropped.append(&mut invocation.dropped);
        }
        let by_shell = shell_glob::dropped(&self.calls, &results);
        results.dropped.extend(by_shell);
        results.dropped.sort();
        results.dropped.dedup();
        task_runners::note_replays(self, &mut results);
        self.add_doubts(&mut results, code);
        results.trace = trace::read(self, &results);
        results.uses = uses::read(self).map(Into::into);
        results
    }

    /// Whether TAP in the output would be a suite's own. Once every suite has reported, it is what a test printed.
    fn may_speak_tap(&self, results: &Results, silent: &[ResultGap]) -> bool {
        use Language::{C, DotNet, Go, Jvm, Python, Rust};
        let never_does = |call: &RunnerCall| {
            (call.runner).is_some_and(|runner| {
                matches!(
                    runner.profile().language,
                    C | DotNet | Go | Jvm | Python | Rust
                )
            })
        };
        let is_unaccounted =
            !silent.is_empty() || (self.is_opaque && results.invocations.is_empty());
        is_unaccounted && (self.calls.is_empty() || !self.calls.iter().all(never_does))
    }

    fn drop_earlier_attempts(
        &self,
        results: &mut Results,
        thorough_tree: impl FnOnce() -> Option<Step>,
    ) {
        let has_gone_wrong =
            |it: &Invocation| it.has_failure() || !it.finished || it.focused.is_some();
        // Only a thorough look sees the runner in `if out=$(runner); then`.
        if results.invocations.iter().any(has_gone_wrong)
            && let Some(tree) = self.tree()
        {
            let thorough = thorough_tree();
            attempts::keep_final_status(
                thorough.as_ref().unwrap_or(tree),
                &mut results.invocations,
            );
        }
    }

    /// Notes what may hide behind failed tests, where no runner could be asked about it.
    fn add_doubts(&self, results: &mut Results, code: Option<i32>) {
        let is_under_make = (self.tree().into_iter().flat_map(Step::walk))
            .any(|step| matches!(step.kind, StepKind::Wrapper(Via::Recipe { .. }, _)));
        let fault = LazyCell::new(|| faults::find(self.output_lines()));
        let may_stop =
            LazyCell::new(|| self.calls.iter().any(|call| FailFast::COMMON.is_set(call)));
        let is_of_host = |code: i32| {
            let mut profiles = (self.calls.iter()).filter_map(|it| Some(it.runner?.profile()));
            profiles.any(|it| it.starts_others && it.failure_status == Some(code))
        };
        let is_explained = |code: &i32| {
            let mut failed = results.invocations.iter().filter(|it| it.has_failure());
            *code == 0
                || (*code == 2 && is_under_make)
                || is_of_host(*code)
                || failed.any(|it| it.explains(*code))
        };
        let odd_status = code.filter(|code| !is_explained(code));
        for invocation in results
            .invocations
            .iter_mut()
            .filter(|invocation| invocation.has_failure())
        {
            invocation.cut_short |= invocation.runner.is_none() && *may_stop;
            if let Some(tally) = &mut invocation.tally {
                tally.odd_status = tally.odd_status.or(odd_status);
            }
            if invocation.other_fault.is_none() {
                invocation.other_fault = fault.map(str::to_owned);
            }
        }
    }
}
