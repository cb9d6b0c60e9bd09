//! Did this change break it? Retries, a run at the base, and a verdict on each failure.
//!
//! `retry` and `base` ask the executor for further runs. `evidence` holds what those saw against the first run, failure by
//! failure (`signature`), and `ruling` turns that into a verdict. `explain` makes sure that nothing hides behind the excused ones.
//! `flakes` and `base_passes` know what earlier calls saw, and `untouched` which tests ran none of the changed code.
//!
//! The danger is one-sided: calling a regression old or flaky lets a bug through. So wherever the
//! evidence is incomplete, the verdict is `unknown`.

mod base;
mod base_passes;
mod evidence;
mod explain;
mod flakes;
mod relation;
mod retry;
mod ruling;
mod signature;
mod untouched;
mod witness;
mod work_plan;

use std::cell::LazyCell;

use self::base::Question;
use self::base_passes::BasePasses;
use self::evidence::Then;
pub use self::flakes::remember_flake;
pub use self::relation::Surroundings;
use self::retry::{Retried, Retries};
use self::ruling::{FailureFacts, NoPast, PastFacts};
use self::untouched::UntouchedTests;
pub use self::work_plan::WorkPlan;
use crate::execute::Gate;
use crate::execute::{Executor, Refusal, RunRecord};
use crate::model::check_kind::CheckKind;
use crate::plan::Job;
use crate::source::{Base, RepoState, Revision};
use crate::workflows::verdict::{
    Baseline, Block, Failure, Report, Verdict, with_longest_name_quoted,
};

/// Adds the verdicts that the policy asks for to `report`, and the tests that the base had and it lacks.
pub fn run(
    report: &mut Report,
    executor: &Executor,
    baseline: Option<&Baseline>,
    retries_end_to_end: bool,
) {
    let policy = &report.policy;
    let unless_given = |is_due: bool| policy.retries.unwrap_or(is_due.into());
    let names = || {
        report
            .records()
            .flat_map(|it| it.results().tests())
            .map(|test| &*test.name)
    };
    let triage = Triage {
        retries: Retries {
            end_to_end: unless_given(policy.base.is_some() || retries_end_to_end),
            others: unless_given(policy.base.is_some()),
        },
        repos: executor.repos(),
        baseline,
        known: policy
            .known
            .iter()
            .map(|item| with_longest_name_quoted(item, names()))
            .collect(),
        executor: Some(executor),
    };
    if policy.wants_verdicts() || baseline.is_some() {
        report.blocks.iter_mut().for_each(|it| triage.judge(it));
    } else if triage.retries.end_to_end > 0 {
        report
            .blocks
            .iter_mut()
            .for_each(|it| triage.mark_flaky(it));
    }
    if policy.strict && policy.base.is_some() {
        report.findings.extend(triage.removed_tests(report));
    }
}

/// Gives verdicts to the failures of a shard that gave none. Nothing can be run here, so whatever needs a further run stays unexplained.
pub fn judge_saved(report: &mut Report, baseline: Option<&Baseline>) {
    let is_judged = |block: &Block| block.gate() == Gate::Fail && block.explanation.is_some();
    if report.blocks.iter().any(is_judged) {
        return;
    }
    let state = |revision: &Revision| {
        let block = report.blocks.iter().find(|it| it.repo == revision.repo);
        RepoState {
            name: revision.repo.clone(),
            root: block.map(|block| block.root.clone()).unwrap_or_default(),
            branch: revision.branch.clone(),
            head: revision.head.clone(),
            fingerprint: revision.worktree_fingerprint.clone(),
            contents: revision.contents.clone(),
            base: Base::NotAsked,
            changed: None,
        }
    };
    let repos: Vec<RepoState> = report.repos.iter().map(state).collect();
    let triage = Triage {
        repos: &repos,
        baseline,
        ..Triage::default()
    };
    report.blocks.iter_mut().for_each(|it| triage.judge(it));
}

#[derive(Default)]
struct Triage<'a, 'e> {
    retries: Retries,
    /// The repos of the call, as they were before it.
    repos: &'a [RepoState],
    baseline: Option<&'a Baseline>,
    /// The Known regressions, each tied to the longest name of a test that it can mean.
    known: Vec<String>,
    /// `None` where nothing can be run.
    executor: Option<&'a Executor<'e>>,
}

impl Triage<'_, '_> {
    fn execute(&self, job: Job) -> Result<RunRecord, Refusal> {
        self.executor.ok_or(Refusal::CutShort)?.run_one(job)
    }

    /// Gives each failure of `block` its verdict and, if it failed, says whether they explain it.
    fn judge(&self, block: &mut Block) {
        let Some(record) = &block.record else {
            return;
        };
        if record.gate() == Gate::Pass {
            let unjudged = "Its run passed, so it was not run again. Mend it, or stop allowing such a run to pass.";
            for failure in &mut block.failures {
                failure.judgement = Some(Verdict::Unknown.because(unjudged));
            }
            return;
        }
        if block.failures.is_empty() {
            block.failures.push(Failure::of_whole(record));
        }
        self.give_verdicts(record, &mut block.failures);
        block.explanation = Some(self.explain(record, &mut block.failures));
    }

    /// Marks the flaky ones among the failures that are due a retry, where no verdicts were asked for.
    fn mark_flaky(&self, block: &mut Block) {
        let Some(record) = block.record.as_ref().filter(|it| it.gate() == Gate::Fail) else {
            return;
        };
        if block.failures.is_empty() && record.job.suite.kind == CheckKind::E2e {
            block.failures.push(Failure::of_whole(record));
        }
        let retried = self.retry(&record.job, &block.failures);
        for (failure, retried) in block.failures.iter_mut().zip(retried) {
            let facts = FailureFacts {
                retried,
                is_listed: false,
                flaked_at_base: false,
                is_untouched: false,
                past: Err(NoPast::NotAsked),
            };
            failure.judgement = (retried == Retried::Flaky).then(|| facts.ruling());
        }
        (block.failures).retain(|failure| !failure.is_whole_run || failure.judgement.is_some());
    }

    /// `failures` are those of `record`.
    fn give_verdicts(&self, record: &RunRecord, failures: &mut [Failure]) {
        let retried = self.retry(&record.job, failures);
        let all = Vec::from_iter(failures.iter().zip(retried));
        let flaked_at_base = |(failure, retried): &Question| {
            *retried == Retried::Flaky
                && flakes::flaked_at_base(&record.job.suite, failure, self.repos)
        };
        let untouched = LazyCell::new(|| UntouchedTests::find(&record.job, self.repos));
        let is_untouched = |(failure, retried): &Question| {
            *retried == Retried::Flaky && untouched.as_ref().is_some_and(|it| it.has(failure))
        };
        let needs_past = |question @ (failure, retried): &Question| match retried {
            Retried::Unclear => false,
            Retried::Flaky => {
                !self.is_listed(failure) && !flaked_at_base(question) && !is_untouched(question)
            }
            _ => true,
        };
        let questions = Vec::from_iter(all.iter().copied().filter(needs_past));
        let passes = (!questions.is_empty()).then(|| BasePasses::open(&record.job, self.repos));
        let passes = passes.flatten();
        let is_steady = |retried| matches!(retried, Retried::NotTried | Retried::FailedAgain);
        let remembered = passes.as_ref().filter(|passes| {
            (questions.iter()).all(|(failure, retried)| is_steady(*retried) && passes.has(failure))
        });
        let remembered =
            remembered.map(|it| format!("{} in an earlier call", base::at(&it.commit)));
        let past = match questions.is_empty() || remembered.is_some() {
            true => Err(NoPast::NotAsked),
            false => self.past(record, &questions),
        };
        if let (Some(passes), Ok(past)) = (passes, &past) {
            passes.keep(
                questions
                    .iter()
                    .map(|it| (it.0, past.has_lasting_pass(*it))),
            );
        }
        let ruling = |question: &Question| {
            let past = match (&remembered, &past) {
                (Some(there), _) if needs_past(question) => Ok(PastFacts {
                    there,
                    then: Then::Passed,
                    runs: 1,
                    doubt: None,
                }),
                (_, Ok(past)) => past.facts(*question),
                (_, Err(reason)) => Err(reason.clone()),
            };
            let facts = FailureFacts {
                retried: question.1,
                is_listed: self.is_listed(question.0),
                flaked_at_base: flaked_at_base(question),
                is_untouched: is_untouched(question),
                past,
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
