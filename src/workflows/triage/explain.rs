//! Whether a failed block is fully explained: nothing else can hide behind its excused failures.

use super::Triage;
use crate::execute::RunRecord;
use crate::execute::{Gate, explain_ending};
use crate::plan::{Measure, Purpose, Tree};
use crate::workflows::verdict::{Explanation, Failure};

/// How often the rest of a command may itself be cut short.
const MAX_DEPTH: usize = 8;

/// What may hide behind the excused failures.
#[derive(Debug, thiserror::Error)]
enum Unexplained {
    #[error("`{command}`: {ending}")]
    Ending { command: String, ending: String },
    #[error("`{0}` fails with no failed test")]
    NoFailedTest(String),
    #[error("something does not compile or load, or fails outside any test")]
    OutsideTests,
    #[error("not every failure is shown to be old")]
    Unexcused,
    /// In the words of the runner's reader.
    #[error("{0}")]
    Runner(String),
    #[error("`{0}` is cut short again and again")]
    Endless(String),
    #[error("the call was cut short")]
    CutShort,
}

impl Triage<'_, '_> {
    /// Runs what the failures kept from running. What fails there joins `failures`.
    pub(super) fn explain(&self, record: &RunRecord, failures: &mut Vec<Failure>) -> Explanation {
        match self.account_for(record, failures, 0) {
            Ok(()) => Explanation::Full,
            Err(reason) => Explanation::Lacking(reason.to_string()),
        }
    }

    fn account_for(
        &self,
        record: &RunRecord,
        failures: &mut Vec<Failure>,
        depth: usize,
    ) -> Result<(), Unexplained> {
        let job = &record.job;
        let command = &job.command().text;
        let results = record
            .results
            .as_deref()
            .filter(|results| results.has_failure());
        if let Some(ending) =
            explain_ending(record).filter(|_| !record.end.is_exit() || results.is_none())
        {
            return Err(Unexplained::Ending {
                command: command.clone(),
                ending,
            });
        }
        let results = results.ok_or_else(|| Unexplained::NoFailedTest(command.clone()))?;
        if failures.iter().any(|failure| failure.outside_tests) {
            return Err(Unexplained::OutsideTests);
        }
        if !failures.iter().all(Failure::is_excused) {
            return Err(Unexplained::Unexcused);
        }
        if let Some(fault) = results.unaccounted() {
            return Err(Unexplained::Runner(fault));
        }
        if depth > MAX_DEPTH {
            return Err(Unexplained::Endless(command.clone()));
        }
        // Every stage runs, also after one has failed, so that the reader learns of all new failures at once.
        let mut verdict = Ok(());
        let rest = job.command().rest(results);
        for stage in rest.map_err(Unexplained::Runner)? {
            let further = job.again(Tree::Protected, Purpose::Rest);
            let further = further.instead(job.command().derive(stage.run), Measure::Results);
            let record = self.execute(further).map_err(|_| Unexplained::CutShort)?;
            if record.gate() == Gate::Pass {
                continue;
            }
            let mut found = Failure::all(&record);
            // Judged already, where the stage repeats a runner that had stopped. Anywhere else it may be new.
            let is_repeated = |new: &Failure| failures.iter().any(|old| new.repeats(old));
            found.retain(|new| !(stage.is_repeat && is_repeated(new)));
            self.give_verdicts(&record, &mut found);
            found.retain(|new| !(new.is_excused() && is_repeated(new)));
            failures.append(&mut found);
            verdict = verdict.and(self.account_for(&record, failures, depth + 1));
        }
        verdict
    }
}
