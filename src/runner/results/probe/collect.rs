//! Gathers a run's results from its runners, its report files and its output.

use std::cell::LazyCell;

use super::Probe;
use crate::runner::results::{Invocation, Results, faults, reports, silence};
use crate::runner::tools::stopping::Stop;
use crate::runner::tools::task_runners;
use crate::runner::trace;

impl Probe {
    /// What the runners reported, once the command has ended.
    pub fn read(&self) -> Results {
        let mut results = Results::default();
        for runner in self.runners() {
            let invocations = runner.read(self).into_iter().map(|invocation| Invocation {
                runner: Some(runner),
                ..invocation
            });
            results.invocations.extend(invocations);
        }
        let mut silent =
            (self.tree()).map_or(Vec::new(), |tree| silence::gaps(tree, &results.invocations));
        // A report file may hold the tests of any number of suites; a TAP document holds those of one.
        if reports::add_files(&mut results, &self.reports, &self.cwd) {
            silent.clear();
        }
        if self.is_opaque || !silent.is_empty() {
            let documents = reports::add_output(&mut results, self.output_lines(), &self.cwd);
            silent.drain(..documents.min(silent.len()));
        }
        results.gaps.extend(silent);
        results.gaps.dedup();
        task_runners::note_replays(self, &mut results);
        self.add_doubts(&mut results);
        results.trace = trace::read(self, &results);
        results
    }

    /// Notes what may hide behind failed tests, where no runner could be asked about it.
    fn add_doubts(&self, results: &mut Results) {
        let fault = LazyCell::new(|| faults::find(self.output_lines()));
        let may_stop = LazyCell::new(|| self.suites.iter().any(|suite| Stop::COMMON.is_set(suite)));
        for invocation in results
            .invocations
            .iter_mut()
            .filter(|invocation| invocation.has_failure())
        {
            invocation.cut_short |= invocation.runner.is_none() && *may_stop;
            if invocation.other_fault.is_none() {
                invocation.other_fault = fault.map(str::to_owned);
            }
        }
    }
}
