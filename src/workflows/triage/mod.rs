//! Did this change break it? Retries, a run at the base, and a verdict on each failure.
//!
//! The danger is one-sided: calling a regression old or flaky lets a bug through. So wherever the
//! evidence is incomplete, the verdict is `unknown`.

mod base;
mod evidence;
mod explain;
mod inquiry;
mod involved;
mod relation;
mod retry;
mod ruling;
mod signature;
mod witness;
mod work_plan;

use std::cell::OnceCell;
use std::rc::Rc;

use self::base::Question;
pub use self::inquiry::{Inquiry, judge_saved};
pub use self::involved::involved;
pub use self::relation::Surroundings;
use self::retry::{Retried, Retries};
use self::ruling::{Facts, NoPast};
pub use self::work_plan::WorkPlan;
use crate::execute::RunRecord;
use crate::execute::checkout::{Announce, Checkout};
use crate::model::check_kind::CheckKind;
use crate::plan::Run;
use crate::source::RepoState;
use crate::workflows::verdict::{Analysis, Baseline, Failure, Gate, Report, Verdict};

/// Hands one more run to the executor. `None` if the call was interrupted or is out of time.
pub type Execute<'a> = &'a dyn Fn(Run) -> Option<RunRecord>;

struct Triage<'a> {
    retries: Retries,
    /// The repos of the call, as they were before it.
    repos: &'a [RepoState],
    baseline: Option<&'a Baseline>,
    /// The names of tests that the caller knows to fail.
    known: &'a [String],
    execute: Execute<'a>,
    announce: Announce,
    /// Made when it is first needed, and removed with this value.
    checkout: OnceCell<Result<Checkout, String>>,
}

impl<'a> Triage<'a> {
    pub fn new(
        retries: Retries,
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
            announce: Rc::new(|_, _| Box::new(())),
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
                let unjudged = Verdict::Unknown.because("Its run passed, so it was not run again. Mend it, or stop allowing such a run to pass.");
                own.failures
                    .iter_mut()
                    .for_each(|failure| failure.judgement = Some(unjudged.clone()));
                continue;
            }
            if own.failures.is_empty() {
                own.failures.push(Failure::of_whole(record));
            }
            self.give_verdicts(record, &mut own.failures);
            own.explanation = Some(self.explain(record, &mut own.failures));
        }
    }

    /// Marks the flaky ones among the failures that are due a retry, where no verdicts were asked for.
    pub fn mark_flaky(&self, report: &Report, analysis: &mut Analysis) {
        for (block, own) in report.blocks.iter().zip(&mut analysis.runs) {
            let Some(record) = block.record().filter(|it| it.gate() == Gate::Fail) else {
                continue;
            };
            if own.failures.is_empty() && record.run.kind == CheckKind::E2e {
                own.failures.push(Failure::of_whole(record));
            }
            let retried = self.retry(&record.run, &own.failures);
            for (failure, retried) in own.failures.iter_mut().zip(retried) {
                let facts = Facts {
                    retried,
                    is_listed: false,
                    past: Err(NoPast::NotAsked),
                };
                failure.judgement = (retried == Retried::Flaky).then(|| facts.ruling());
            }
            (own.failures).retain(|failure| !failure.is_whole_run || failure.judgement.is_some());
        }
    }

    /// `failures` are those of `record`.
    fn give_verdicts(&self, record: &RunRecord, failures: &mut [Failure]) {
        let retried = self.retry(&record.run, failures);
        let all = Vec::from_iter(failures.iter().zip(retried));
        let needs_past = |(failure, retried): &Question| match retried {
            Retried::Unclear => false,
            Retried::Flaky => !self.is_listed(failure),
            _ => true,
        };
        let questions = Vec::from_iter(all.iter().copied().filter(needs_past));
        let past = match questions.is_empty() {
            true => Err(NoPast::NotAsked),
            false => self.past(record, &questions),
        };
        let ruling = |question: &Question| {
            let past = past.as_ref().map_err(Clone::clone);
            let facts = Facts {
                retried: question.1,
                is_listed: self.is_listed(question.0),
                past: past.and_then(|past| past.facts(*question)),
            };
            facts.ruling()
        };
        let judgements = Vec::from_iter(all.iter().map(ruling));
        for (failure, judgement) in failures.iter_mut().zip(judgements) {
            failure.judgement = Some(judgement);
        }
    }

    fn is_listed(&self, failure: &Failure) -> bool {
        !failure.outside_tests && self.known.iter().any(|item| failure.is_named_by(item))
    }
}
