//! Holds failures against the base commit, or against a saved result.

use std::path::Path;

use super::checkout::{Checkout, doubt};
use super::retry::{Retried, narrowed_to};
use super::witness::{Fault, Seen, Witness};
use super::{Base, RepoState, Triage};
use crate::analyze::{Baseline, Failure, Judgement, Report, SavedRun, Verdict, misses_dependency};
use crate::git::base::NoBase;
use crate::plan::{Purpose, Run};

/// Signs that a test failed for want of a file, which a checkout may lack, not by its own check.
const FILE_MISSING: &[&str] = &[
    "modulenotfounderror",
    "importerror",
    "enoent",
    "no such file",
    "filenotfound",
    "executable file not found",
];

/// Why there is no past to hold a failure against.
#[derive(Debug, thiserror::Error)]
enum NoPast {
    #[error("There is nothing to compare with: give --base or --baseline.")]
    NotAsked,
    #[error("The base is the very tree under test, so there is nothing to compare with.")]
    SameTree,
    #[error("{0} is not a git repo.")]
    NoRepo(String),
    #[error("Git cannot tell what changed in {0}. Run `git status` there.")]
    ChangeUnknown(String),
    #[error(transparent)]
    NoBase(NoBase),
    /// With what stood in the way of a checkout in which the run can start.
    #[error("{0}")]
    Checkout(String),
    #[error("The call was cut short.")]
    CutShort,
    #[error("The base's results prove nothing: {0}.")]
    Doubted(String),
    #[error("The base's results are incomplete ({0}).")]
    Incomplete(String),
}

impl Triage<'_> {
    /// One judgement for each of `failures`.
    pub(super) fn compare_with_base(
        &self,
        run: &Run,
        failures: &[Failure],
        retried: &[Retried],
    ) -> Vec<Judgement> {
        let is_open = |retried: Retried| !matches!(retried, Retried::Flaky | Retried::Unclear);
        let open: Vec<(&Failure, Retried)> = failures
            .iter()
            .zip(retried.iter().copied())
            .filter(|(_, retried)| is_open(*retried))
            .collect();
        let past = std::cell::LazyCell::new(|| self.past(run, &open));
        let judge = |(failure, retried): (&Failure, &Retried)| match retried {
            Retried::Flaky => Verdict::Flaky
                .because("It failed, and then passed on the same code under the same command."),
            Retried::Unclear => {
                Verdict::Unknown.because("It did not run to its end when it was tried again.")
            }
            _ => match &*past {
                Ok(past) => past.judge(failure, *retried, failures, run),
                Err(reason) => Verdict::Unknown.because(reason.to_string()),
            },
        };
        failures.iter().zip(retried).map(judge).collect()
    }

    fn past(&self, run: &Run, open: &[(&Failure, Retried)]) -> Result<Past<'_>, NoPast> {
        let repo = self.state_of(run)?;
        match (&repo.base, self.baseline) {
            (Base::NotAsked, None) => Err(NoPast::NotAsked),
            (Base::NotAsked, Some(baseline))
                if self
                    .repos
                    .iter()
                    .all(|repo| baseline.is_of(&repo.name, &repo.head, &repo.fingerprint)) =>
            {
                Err(NoPast::SameTree)
            }
            (Base::NotAsked, Some(baseline)) => {
                let witness =
                    Witness::saved(baseline.runs.iter().filter(|saved| saved.repo == run.repo));
                Ok(Past {
                    name: "in the baseline".to_owned(),
                    repo,
                    witness: Ok(witness),
                    checkout: None,
                })
            }
            (Base::Unavailable(reason), _) => Err(NoPast::NoBase(reason.clone())),
            (Base::At(_), _) if self.is_same_tree(run)? => Err(NoPast::SameTree),
            (Base::At(commit), _) => {
                let checkout = self.checkout()?;
                let name = format!("at the base ({})", commit.get(..7).unwrap_or(commit));
                Ok(Past {
                    name,
                    repo,
                    witness: self.run_at_base(checkout, run, open),
                    checkout: Some(checkout),
                })
            }
        }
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
            .get_or_init(|| Checkout::create(self.repos))
            .as_ref()
            .map_err(|reason| NoPast::Checkout(reason.clone()))
    }

    /// Runs only the files that still fail; the whole command where order matters, or it cannot be narrowed.
    fn run_at_base(
        &self,
        checkout: &Checkout,
        run: &Run,
        open: &[(&Failure, Retried)],
    ) -> Result<Witness, NoPast> {
        let old: Vec<&(&Failure, Retried)> = open
            .iter()
            .filter(|(failure, _)| !is_new_file(checkout, run, failure))
            .collect();
        if old.is_empty() {
            return Ok(Witness::default());
        }
        let at_base = checkout
            .adapt(&run.again(Purpose::Base), self.execute)
            .map_err(NoPast::Checkout)?;
        let needs_whole = old
            .iter()
            .any(|(_, retried)| *retried == Retried::OnlyAlone);
        let narrowed = (!needs_whole)
            .then(|| {
                narrowed_to(
                    &at_base,
                    old.iter().map(|(failure, _)| *failure),
                    Purpose::Base,
                )
            })
            .flatten();
        // An old failure at the base must not keep the test in question from running there.
        let runs = narrowed
            .unwrap_or_else(|| vec![at_base])
            .iter()
            .map(Run::to_its_end)
            .collect();
        Ok(self.observe(runs))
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
                    let why = || NoPast::Incomplete(crate::analyze::last_words(&record));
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

fn is_new_file(checkout: &Checkout, run: &Run, failure: &Failure) -> bool {
    failure
        .file
        .as_ref()
        .is_some_and(|file| checkout.lacks_as_new(&run.root.join(file)))
}

/// The state of things before the change.
struct Past<'a> {
    /// `at the base (1a2b3c4)` or `in the baseline`.
    name: String,
    repo: &'a RepoState,
    witness: Result<Witness, NoPast>,
    checkout: Option<&'a Checkout>,
}

impl Past<'_> {
    fn judge(&self, failure: &Failure, retried: Retried, all: &[Failure], run: &Run) -> Judgement {
        let there = &self.name;
        if self
            .checkout
            .is_some_and(|checkout| is_new_file(checkout, run, failure))
        {
            return Verdict::NewTest.because(format!("Its file does not exist {there}."));
        }
        let here = match retried {
            Retried::FailedAgain => "It fails here, again on retry,",
            Retried::OnlyAlone => "It fails here whenever the other tests run too,",
            _ => "It fails here,",
        };
        match self.witness.as_ref().map(|witness| witness.sees(failure)) {
            Err(reason) => Verdict::Unknown.because(reason.to_string()),
            Ok(Seen::Passed) => Verdict::Regression.because(format!("{here} and passes {there}.")),
            Ok(Seen::Absent) if self.lacks_file_of(failure, run) => Verdict::Unknown.because(
                format!("Git does not hold its file, so it could not be run {there}."),
            ),
            Ok(Seen::Absent) => Verdict::NewTest.because(format!("It does not exist {there}.")),
            Ok(Seen::Skipped) => Verdict::Unknown.because(format!("It is skipped {there}.")),
            Ok(Seen::Blind(reason)) => Verdict::Unknown.because(format!(
                "It did not run {there}: {}.",
                reason.trim_end_matches('.')
            )),
            Ok(Seen::Failed(faults)) => match self.doubt(failure, faults, all, run) {
                Some(doubt) => Verdict::Unknown.because(format!(
                    "It fails {there} too, but {}.",
                    doubt.trim_end_matches('.')
                )),
                None => Verdict::PreExisting
                    .because(format!("It fails {there} too, with the same cause.")),
            },
        }
    }

    fn lacks_file_of(&self, failure: &Failure, run: &Run) -> bool {
        (self.checkout.zip(failure.file.as_ref()))
            .is_some_and(|(checkout, file)| checkout.lacks(&run.root.join(file)))
    }

    /// Why the `faults` of the past do not excuse `failure`.
    fn doubt(
        &self,
        failure: &Failure,
        faults: &[Fault],
        all: &[Failure],
        run: &Run,
    ) -> Option<String> {
        let Some(first) = faults.first() else {
            return Some("without per-test results the two cannot be compared".to_owned());
        };
        let is_changed = |file: &Path| self.checkout.is_none() || self.repo.may_have_changed(file);
        let alike = faults
            .iter()
            .filter(|fault| fault.is_cause_of(failure, &run.root, is_changed))
            .count();
        let namesakes = all
            .iter()
            .filter(|other| (&other.file, &other.name) == (&failure.file, &failure.name))
            .count();
        let headline = first.message.lines().next().unwrap_or_default();
        let misses_something = |fault: &Fault| {
            let message = fault.message.to_lowercase();
            misses_dependency(&message) || FILE_MISSING.iter().any(|sign| message.contains(sign))
        };
        if alike == 0 {
            Some(format!("with another cause: {headline}"))
        } else if namesakes > faults.len() {
            Some("more tests of that name fail now".to_owned())
        } else if faults.iter().any(misses_something) {
            Some(format!("for want of a file or module: {headline}"))
        } else {
            doubt::found_up(&self.witness.as_ref().ok()?.found_up)
                .or_else(|| self.checkout?.doubt(run))
        }
    }
}
