//! Gathers the evidence on a run's failures: from runs at the base commit, or from a saved result.

use std::thread;
use std::time::{Duration, Instant};

use super::Triage;
use super::evidence::{Evidence, Then};
use super::retry::Retried;
use super::ruling::{IN_BASELINE, NoPast, PastFacts};
use super::witness::{Seen, Witness};
use crate::base::platform::OtherServers;
use crate::execute::checkout::{Checkout, doubt};
use crate::execute::{Refusal, RunRecord, Shared};
use crate::model::issue::{Issue, IssueKind};
use crate::plan::{Job, Measure, Purpose, Tree};
use crate::source::{Base, RepoState};
use crate::workflows::verdict::{Baseline, Failure, Report, misses_dependency, removed_since_base};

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
    job: &'a Job,
    there: String,
    evidence: Evidence,
    /// `None` for a saved result.
    checkout: Option<&'a Checkout<'a>>,
    /// Why nothing can run in the checkout.
    refusal: Option<Refusal>,
    /// For the next run there.
    other_servers: OtherServers,
}

impl Triage<'_, '_> {
    pub(super) fn past<'a>(
        &'a self,
        record: &'a RunRecord,
        questions: &[Question],
    ) -> Result<Past<'a>, NoPast> {
        let run = &record.job;
        if self.baseline.is_none() && self.repos.iter().all(|repo| repo.base == Base::NotAsked) {
            return Err(NoPast::NotAsked);
        }
        let mut past = match (&self.state_of(run)?.base, self.baseline) {
            (Base::NotAsked, None) => return Err(NoPast::NotAsked),
            (Base::NotAsked, Some(baseline)) => self.saved_past(record, baseline)?,
            (Base::Unavailable(reason), _) => return Err(NoPast::NoBase(reason.clone())),
            (Base::At(_), _) if self.is_same_tree(run)? => return Err(NoPast::SameTree),
            (Base::At(commit), _) => Past {
                job: run,
                there: at(commit),
                evidence: Evidence::new(Witness::default().with(Some(record), str::to_owned), None),
                checkout: Some(self.executor.ok_or(Refusal::CutShort)?.base()?),
                refusal: None,
                other_servers: OtherServers::Allowed,
            },
        };
        let old = questions
            .iter()
            .filter(|(failure, _)| !past.lacks_as_new(failure));
        let old = Vec::from_iter(old.copied());
        if past.checkout.is_some() && !old.is_empty() {
            self.look_at_base(&mut past, &old, old.len() == questions.len());
        }
        self.look_again(&mut past, &old);
        self.look_without_servers(&mut past, &old);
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
        let job = &record.job;
        let saved = Vec::from_iter(
            baseline
                .runs
                .iter()
                .filter(|saved| saved.repo == job.suite.repo),
        );
        let saved = Witness::saved(&saved, job);
        Ok(Past {
            job,
            there: IN_BASELINE.to_owned(),
            evidence: Evidence::new(saved.blank().with(Some(record), str::to_owned), Some(saved)),
            checkout: None,
            refusal: None,
            other_servers: OtherServers::Allowed,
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
            let jobs = evidence.past.len() + evidence.reruns.len();
            let has_loose_value = |(failure, retried): &Question| {
                matches!(evidence.of(failure, *retried), Then::FailedNearly(_))
            };
            let is_open = |question: &&Question| match evidence.of(question.0, question.1) {
                Then::FailedNearly(_) if jobs <= MOST_VALUE_RUNS => true,
                Then::Passed
                | Then::FailedLess(_)
                | Then::FailedOtherwise(_)
                | Then::FailedNearly(_) => {
                    question.1 == Retried::Flaky && past.checkout.is_some() && jobs < MOST_RUNS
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
            if jobs == MOST_VALUE_RUNS && open.iter().any(has_loose_value) {
                // A clock that is read to the second has not moved between quick runs.
                thread::sleep(Duration::from_secs(1));
            }
            if past.checkout.is_some() {
                self.run_at_base(past, Some(&open));
            } else {
                let failures = open.iter().map(|(failure, _)| *failure);
                let (record, _) = self
                    .execute_files_of(failures, past.job.again(Tree::Protected, Purpose::Retry));
                let witness = evidence
                    .first
                    .blank()
                    .with(record.as_ref().ok(), str::to_owned);
                past.evidence.reruns.push(witness);
            }
        }
    }

    /// A failure that stays when the base can reach only its own servers is not the doing of another.
    fn look_without_servers(&self, past: &mut Past, questions: &[Question]) {
        let may_be_a_servers = |(failure, retried): &Question| {
            let cause = past.evidence.shared_cause(failure, *retried);
            past.evidence.of(failure, *retried) == Then::FailedAlike
                && matches!(cause, Some(Shared::Server(_) | Shared::UnseenServer))
        };
        let open = Vec::from_iter(questions.iter().copied().filter(may_be_a_servers));
        if !open.is_empty() {
            past.other_servers = OtherServers::Refused;
            self.run_at_base(past, Some(&open));
        }
    }

    /// Runs the files of `questions`. The whole command runs for `None`, or if it cannot be narrowed.
    fn run_at_base(&self, past: &mut Past, questions: Option<&[Question]>) {
        let Some(checkout) = past.checkout.filter(|_| past.refusal.is_none()) else {
            return;
        };
        let job = Job {
            other_servers: past.other_servers,
            ..at_base(past.job)
        };
        let (record, is_whole) = match questions {
            Some(questions) => {
                self.execute_files_of(questions.iter().map(|(failure, _)| *failure), job)
            }
            None => (self.execute(job), true),
        };
        if let Err(refusal @ Refusal::NoCheckout(_)) = &record {
            past.refusal = Some(refusal.clone());
        }
        if is_whole {
            past.evidence.whole.get_or_insert(past.evidence.past.len());
        }
        let witness = Witness::default().with(record.as_ref().ok(), |text| checkout.as_today(text));
        past.evidence.past.push(witness);
    }

    fn state_of(&self, job: &Job) -> Result<&RepoState, NoPast> {
        self.repos
            .iter()
            .find(|repo| repo.root == job.suite.root)
            .ok_or_else(|| NoPast::NoRepo(job.suite.repo.clone()))
    }

    /// Whether no repo is seen to differ from its base. An error if git cannot tell for the repo of `job`.
    fn is_same_tree(&self, job: &Job) -> Result<bool, NoPast> {
        let differs = |repo: &RepoState| repo.changed.iter().flatten().next().is_some();
        if self.repos.iter().any(differs) {
            Ok(false)
        } else if self.state_of(job)?.is_unchanged() {
            Ok(true)
        } else {
            Err(NoPast::ChangeUnknown(job.suite.repo.clone()))
        }
    }

    /// The tests that the suites of `report` had at the base, and no longer have.
    pub fn removed_tests(&self, report: &Report) -> Vec<Issue> {
        let (mut base, mut gaps) = (Vec::new(), Vec::new());
        for today in report.test_records() {
            match self.whole_at_base(today) {
                Ok(record) => base.push(record),
                Err(why) => gaps.push(Issue {
                    suggestion: "Without the base's results, removed tests cannot be found."
                        .to_owned(),
                    ..Issue::new(
                        IssueKind::ResultsUnavailable,
                        &today.job.suite.repo,
                        why.to_string(),
                    )
                }),
            }
        }
        [removed_since_base(&base, report), gaps].concat()
    }

    fn whole_at_base(&self, today: &RunRecord) -> Result<RunRecord, NoPast> {
        if let Base::Unavailable(reason) = &self.state_of(&today.job)?.base {
            return Err(NoPast::NoBase(reason.clone()));
        } else if self.is_same_tree(&today.job)? {
            return Ok(today.clone());
        }
        let record = self.execute(at_base(&today.job))?;
        match doubt::found_up(&record.found_up) {
            Some(doubt) => Err(NoPast::Doubted(doubt)),
            None if record.results().is_whole() => Ok(record),
            None => Err(NoPast::Incomplete(crate::execute::last_words(&record))),
        }
    }
}

pub fn at(commit: &str) -> String {
    format!("at the base ({})", commit.get(..7).unwrap_or(commit))
}

/// An old failure at the base must not keep the test in question from running there.
fn at_base(job: &Job) -> Job {
    Job {
        measure: Measure::EveryResult,
        ..job.again(Tree::Base, Purpose::Base)
    }
}

impl Past<'_> {
    pub fn facts(&self, (failure, retried): Question) -> Result<PastFacts<'_>, NoPast> {
        let then = match &self.refusal {
            _ if self.lacks_as_new(failure) => Then::Absent,
            Some(refusal) => return Err(refusal.clone().into()),
            _ => self.evidence.of(failure, retried),
        };
        Ok(PastFacts {
            there: &self.there,
            then,
            runs: self.evidence.past.len(),
            doubt: self.doubt((failure, retried), then),
        })
    }

    /// Whether the test passed in every run at the base, none of which met a server that it did not start.
    pub fn has_lasting_pass(&self, (failure, retried): Question) -> bool {
        let runs = &self.evidence.past;
        // A shared file is told by its time of access, so any program on the machine can feign one.
        let is_file = |it: &Shared| matches!(it, Shared::File(_));
        let is_clean_pass = |run: &Witness| {
            run.sees(failure) == Seen::Passed
                && run.shared.iter().all(is_file)
                && run.found_up.is_empty()
        };
        retried != Retried::Flaky
            && self.refusal.is_none()
            && !runs.is_empty()
            && runs.iter().all(is_clean_pass)
    }

    /// Whether the change added the file of `failure`.
    fn lacks_as_new(&self, failure: &Failure) -> bool {
        (self.checkout.zip(failure.file.as_ref()))
            .is_some_and(|(checkout, file)| checkout.lacks_as_new(&self.job.suite.root.join(file)))
    }

    fn doubt(&self, (failure, retried): Question, then: Then) -> Option<String> {
        const NEXT_STEP: &str = "Create it with `setup` in regress.toml";
        let misses_something = |message: &str| {
            let message = message.to_lowercase();
            misses_dependency(&message) || FILE_MISSING.iter().any(|sign| message.contains(sign))
        };
        let of_checkout = || {
            let mut jobs = self.evidence.past.iter();
            jobs.find_map(|witness| doubt::found_up(&witness.found_up))
                .or_else(|| self.checkout?.doubt(self.job))
                .or_else(|| Some(self.evidence.shared_cause(failure, retried)?.to_string()))
        };
        match then {
            Then::Absent => {
                let file = self.job.suite.root.join(failure.file.as_ref()?);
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
