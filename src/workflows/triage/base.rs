//! Gathers the evidence on a run's failures: from runs at the base commit, or from a saved result.

use std::thread;
use std::time::{Duration, Instant};

use super::Triage;
use super::evidence::{Evidence, Then};
use super::retry::{Retried, narrowed_to};
use super::ruling::{IN_BASELINE, NoPast, PastFacts};
use super::witness::Witness;
use crate::execute::RunRecord;
use crate::execute::checkout::{Checkout, doubt};
use crate::plan::{Purpose, Run};
use crate::source::{Base, RepoState};
use crate::workflows::verdict::{Baseline, Failure, Report, SavedRun, misses_dependency};

/// How often a flaky test is run at the base, in search of its failure.
const MOST_RUNS: usize = 10;

/// No further run of that search starts after this time.
const LONGEST_SEARCH: Duration = Duration::from_secs(120);

/// How often a test is run again to see whether a value in its message is random.
const MOST_VALUE_RUNS: usize = 3;

/// Signs that a test failed for want of a file, which a checkout may lack, not by its own check.
const FILE_MISSING: &[&str] = &[
    "modulenotfounderror",
    "importerror",
    "enoent",
    "no such file",
    "filenotfound",
    "executable file not found",
];

/// A failure that needs the past, with what its retry has shown.
pub type Question<'a> = (&'a Failure, Retried);

/// The state of things before the change, as far as one run's failures have asked for it.
pub struct Past<'a> {
    run: &'a Run,
    there: String,
    evidence: Evidence,
    /// `None` for a saved result.
    checkout: Option<&'a Checkout>,
    /// The run in the checkout, or why it cannot start. `None` if no failure needed it.
    at_base: Option<Result<Run, NoPast>>,
}

impl Triage<'_> {
    pub(super) fn past<'a>(
        &'a self,
        record: &'a RunRecord,
        questions: &[Question],
    ) -> Result<Past<'a>, NoPast> {
        let run = &record.run;
        if self.baseline.is_none() && self.repos.iter().all(|repo| repo.base == Base::NotAsked) {
            return Err(NoPast::NotAsked);
        }
        let mut past = match (&self.state_of(run)?.base, self.baseline) {
            (Base::NotAsked, None) => return Err(NoPast::NotAsked),
            (Base::NotAsked, Some(baseline)) => self.saved_past(record, baseline)?,
            (Base::Unavailable(reason), _) => return Err(NoPast::NoBase(reason.clone())),
            (Base::At(_), _) if self.is_same_tree(run)? => return Err(NoPast::SameTree),
            (Base::At(commit), _) => Past {
                run,
                there: format!("at the base ({})", commit.get(..7).unwrap_or(commit)),
                evidence: Evidence::new(Witness::default().with(record), None),
                checkout: Some(self.checkout()?),
                at_base: None,
            },
        };
        let old = questions
            .iter()
            .filter(|(failure, _)| !past.lacks_as_new(failure));
        let old = Vec::from_iter(old.copied());
        if let Some(checkout) = past.checkout.filter(|_| !old.is_empty()) {
            let at_base = checkout.adapt(&run.again(Purpose::Base), self.execute);
            past.at_base = Some(at_base.map_err(NoPast::Checkout));
            self.look_at_base(&mut past, &old, old.len() == questions.len());
        }
        self.look_again(&mut past, &old);
        Ok(past)
    }

    fn saved_past<'a>(
        &self,
        record: &'a RunRecord,
        baseline: &Baseline,
    ) -> Result<Past<'a>, NoPast> {
        if self
            .repos
            .iter()
            .all(|repo| baseline.is_of(&repo.revision()))
        {
            return Err(NoPast::SameTreeSaved);
        }
        let run = &record.run;
        let saved = Vec::from_iter(baseline.runs.iter().filter(|saved| saved.repo == run.repo));
        let saved = Witness::saved(&saved, run);
        Ok(Past {
            run,
            there: IN_BASELINE.to_owned(),
            evidence: Evidence::new(saved.blank().with(record), Some(saved)),
            checkout: None,
            at_base: None,
        })
    }

    /// The failed files tell a regression soonest. An excuse needs the whole command: a test that fails alone at the
    /// base may have passed there thanks to another.
    fn look_at_base(&self, past: &mut Past, questions: &[Question], may_excuse: bool) {
        let depends_on_order = |(_, retried): &Question| *retried == Retried::OnlyAlone;
        if !questions.iter().any(depends_on_order) {
            self.run_at_base(past, Some(questions));
            let steady = questions.iter().filter(|(_, it)| *it != Retried::Flaky);
            let found = Vec::from_iter(steady.map(|(failure, _)| past.evidence.of_steady(failure)));
            let is_new = |then: &Then| {
                matches!(
                    then,
                    Then::Passed | Then::Absent | Then::FailedLess(_) | Then::FailedOtherwise(_)
                )
            };
            let is_old = |then: &Then| matches!(then, Then::FailedAlike | Then::FailedNearly(_));
            if !may_excuse || found.iter().any(is_new) || !found.iter().any(is_old) {
                return;
            }
        }
        if past.evidence.whole.is_none() {
            self.run_at_base(past, None);
        }
    }

    /// Repeats the tests that are flaky and not yet seen to fail there, and those whose values may be random.
    fn look_again(&self, past: &mut Past, questions: &[Question]) {
        let started = Instant::now();
        loop {
            let evidence = &past.evidence;
            let runs = evidence.past.len() + evidence.reruns.len();
            let has_loose_value = |(failure, retried): &Question| {
                matches!(evidence.of(failure, *retried), Then::FailedNearly(_))
            };
            let is_open = |question: &&Question| match evidence.of(question.0, question.1) {
                Then::FailedNearly(_) if runs <= MOST_VALUE_RUNS => true,
                Then::Passed
                | Then::FailedLess(_)
                | Then::FailedOtherwise(_)
                | Then::FailedNearly(_) => {
                    question.1 == Retried::Flaky && past.checkout.is_some() && runs < MOST_RUNS
                }
                _ => false,
            };
            let open = Vec::from_iter(questions.iter().filter(is_open).copied());
            let last = evidence.reruns.last().or(evidence.past.last());
            if open.is_empty()
                || started.elapsed() > LONGEST_SEARCH
                || !last.is_some_and(Witness::has_ended)
            {
                return;
            }
            if runs == MOST_VALUE_RUNS && open.iter().any(has_loose_value) {
                // A clock that is read to the second has not moved between quick runs.
                thread::sleep(Duration::from_secs(1));
            }
            if past.checkout.is_some() {
                self.run_at_base(past, Some(&open));
            } else {
                let failures = open.iter().map(|(failure, _)| *failure);
                let runs = narrowed_to(past.run, failures, Purpose::Retry);
                let runs = runs.unwrap_or_else(|| vec![past.run.again(Purpose::Retry)]);
                let witness = self.observe(evidence.first.blank(), runs, str::to_owned);
                past.evidence.reruns.push(witness);
            }
        }
    }

    /// Runs the files of `questions`. The whole command runs for `None`, or if it cannot be narrowed.
    fn run_at_base(&self, past: &mut Past, questions: Option<&[Question]>) {
        let (Some(checkout), Some(Ok(at_base))) = (past.checkout, &past.at_base) else {
            return;
        };
        let narrowed = questions.and_then(|questions| {
            let failures = questions.iter().map(|(failure, _)| *failure);
            narrowed_to(at_base, failures, Purpose::Base)
        });
        if narrowed.is_none() {
            past.evidence.whole.get_or_insert(past.evidence.past.len());
        }
        let runs = narrowed.unwrap_or_else(|| vec![at_base.clone()]);
        // An old failure at the base must not keep the test in question from running there.
        let runs = runs.iter().map(Run::to_its_end).collect();
        let witness = self.observe(Witness::default(), runs, |text| checkout.as_today(text));
        past.evidence.past.push(witness);
    }

    fn state_of(&self, run: &Run) -> Result<&RepoState, NoPast> {
        self.repos
            .iter()
            .find(|repo| repo.root == run.root)
            .ok_or_else(|| NoPast::NoRepo(run.repo.clone()))
    }

    /// Whether no repo is seen to differ from its base. An error if git cannot tell for the repo of `run`.
    fn is_same_tree(&self, run: &Run) -> Result<bool, NoPast> {
        let differs = |repo: &RepoState| repo.changed.iter().flatten().next().is_some();
        if self.repos.iter().any(differs) {
            Ok(false)
        } else if self.state_of(run)?.is_unchanged() {
            Ok(true)
        } else {
            Err(NoPast::ChangeUnknown(run.repo.clone()))
        }
    }

    fn checkout(&self) -> Result<&Checkout, NoPast> {
        self.checkout
            .get_or_init(|| Checkout::create(self.repos, self.announce.clone()))
            .as_ref()
            .map_err(|reason| NoPast::Checkout(reason.clone()))
    }

    /// The whole suites of `report`, run at the base, as a baseline; and why any could not be.
    pub fn base_as_baseline(&self, report: &Report) -> (Baseline, Vec<(String, String)>) {
        let (mut saved, mut gaps) = (Vec::new(), Vec::new());
        for today in report.test_records() {
            let run = &today.run;
            let at_base = || match &self.state_of(run)?.base {
                Base::Unavailable(reason) => Err(NoPast::NoBase(reason.clone())),
                _ if self.is_same_tree(run)? => Ok(SavedRun::of(run, today.results())),
                _ => {
                    let at_base = self
                        .checkout()?
                        .adapt(&run.again(Purpose::Base), self.execute)
                        .map_err(NoPast::Checkout)?
                        .to_its_end();
                    let record = (self.execute)(at_base.clone()).ok_or(NoPast::CutShort)?;
                    if let Some(doubt) = doubt::found_up(&record.found_up) {
                        return Err(NoPast::Doubted(doubt));
                    }
                    let results = record
                        .results
                        .as_deref()
                        .filter(|results| results.is_whole());
                    let why = || NoPast::Incomplete(crate::workflows::verdict::last_words(&record));
                    results
                        .map(|results| SavedRun::of(&at_base, results))
                        .ok_or_else(why)
                }
            };
            match at_base() {
                Ok(run) => saved.push(run),
                Err(reason) => gaps.push((run.repo.clone(), reason.to_string())),
            }
        }
        (Baseline::of(saved), gaps)
    }
}

impl Past<'_> {
    pub fn facts(&self, (failure, retried): Question) -> Result<PastFacts<'_>, NoPast> {
        let then = match &self.at_base {
            _ if self.lacks_as_new(failure) => Then::Absent,
            Some(Err(reason)) => return Err(reason.clone()),
            _ => self.evidence.of(failure, retried),
        };
        Ok(PastFacts {
            there: &self.there,
            then,
            runs: self.evidence.past.len(),
            doubt: self.doubt(failure, then),
        })
    }

    /// Whether the change added the file of `failure`.
    fn lacks_as_new(&self, failure: &Failure) -> bool {
        (self.checkout.zip(failure.file.as_ref()))
            .is_some_and(|(checkout, file)| checkout.lacks_as_new(&self.run.root.join(file)))
    }

    fn doubt(&self, failure: &Failure, then: Then) -> Option<String> {
        const NEXT_STEP: &str = "Create it with `setup` in regress.toml";
        let misses_something = |message: &str| {
            let message = message.to_lowercase();
            misses_dependency(&message) || FILE_MISSING.iter().any(|sign| message.contains(sign))
        };
        let of_checkout = || {
            let mut runs = self.evidence.past.iter();
            runs.find_map(|witness| doubt::found_up(&witness.found_up))
                .or_else(|| self.checkout?.doubt(self.run))
        };
        match then {
            Then::Absent => {
                let file = self.run.root.join(failure.file.as_ref()?);
                (self.checkout?.lacks(&file) && !self.lacks_as_new(failure))
                    .then(|| format!("git does not hold its file. {NEXT_STEP}"))
            }
            Then::FailedAlike if misses_something(&failure.message) => Some(format!(
                "for want of a file or module, which may hide a new fault. {NEXT_STEP}"
            )),
            Then::FailedAlike => of_checkout(),
            Then::FailedOtherwise(old) if self.checkout.is_some() && misses_something(old) => {
                Some(format!("for want of a file or module. {NEXT_STEP}"))
            }
            _ => None,
        }
    }
}
