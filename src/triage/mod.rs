//! Did this change break it? Retries, a run at the base, and a verdict on each failure.
//!
//! The danger is one-sided: calling a regression old or flaky lets a bug through. So wherever the
//! evidence is incomplete, the verdict is `unknown`.

mod base;
mod change;
mod checkout;
mod explain;
mod inquiry;
mod involved;
mod relation;
mod retry;
mod witness;
mod work_plan;

use std::cell::OnceCell;

pub use self::change::{Base, RepoState};
use self::checkout::Checkout;
pub use self::inquiry::{Inquiry, judge_saved};
pub use self::involved::involved;
pub use self::relation::Surroundings;
pub use self::work_plan::WorkPlan;
use crate::analyze::{Analysis, Baseline, Failure, Gate, Judgement, Report, Verdict};
use crate::exec::RunRecord;
use crate::plan::Run;

/// Hands one more run to the executor. `None` if the call was interrupted or is out of time.
pub type Execute<'a> = &'a dyn Fn(Run) -> Option<RunRecord>;

struct Triage<'a> {
    retries: usize,
    /// The repos of the call, as they were before it.
    repos: &'a [RepoState],
    baseline: Option<&'a Baseline>,
    /// The names of tests that the caller knows to fail.
    known: &'a [String],
    execute: Execute<'a>,
    /// Made when it is first needed, and removed with this value.
    checkout: OnceCell<Result<Checkout, String>>,
}

impl<'a> Triage<'a> {
    pub fn new(
        retries: usize,
        repos: &'a [RepoState],
        baseline: Option<&'a Baseline>,
        known: &'a [String],
        execute: Execute<'a>,
    ) -> Self {
        Self {
            retries,
            repos,
            baseline,
            known,
            execute,
            checkout: OnceCell::new(),
        }
    }

    /// Gives each failure of `analysis` its verdict, and says of each failed block whether they explain it.
    pub fn judge(&self, report: &Report, analysis: &mut Analysis) {
        for (block, own) in report.blocks.iter().zip(&mut analysis.runs) {
            let Some(record) = block.record() else {
                continue;
            };
            if block.gate() == Gate::Pass {
                let unjudged = Verdict::Unknown.because("Its run passed, so it was not run again.");
                own.failures
                    .iter_mut()
                    .for_each(|failure| failure.judgement = Some(unjudged.clone()));
                continue;
            }
            if own.failures.is_empty() {
                own.failures.push(Failure::of_whole(record));
            }
            self.give_verdicts(&record.run, &mut own.failures);
            own.explanation = Some(self.explain(record, &mut own.failures));
        }
    }

    /// Measured verdicts come first: `known` stands only where the answer would be `unknown`.
    fn give_verdicts(&self, run: &Run, failures: &mut [Failure]) {
        let retried = self.retry(run, failures);
        let judgements = self.compare_with_base(run, failures, &retried);
        for (failure, judgement) in failures.iter_mut().zip(judgements) {
            failure.judgement = Some(self.unless_known(failure, judgement));
        }
    }

    fn unless_known(&self, failure: &Failure, judgement: Judgement) -> Judgement {
        let is_listed =
            !failure.outside_tests && self.known.iter().any(|item| failure.is_named_by(item));
        match judgement.verdict {
            Verdict::Unknown if is_listed => {
                Verdict::Known.because("It is listed under Known regressions.")
            }
            _ => judgement,
        }
    }
}
