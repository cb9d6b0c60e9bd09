//! `--changed`: cuts the plan of a full run down to the tests that a change can reach.
//!
//! With a record of what the tests use, `recorded` skips each test that it vouches for. Without one, the changed files
//! alone decide: `unrecorded` knows test files and documentation, and `packages` the graph of a workspace. Whatever runs
//! gets the `basis` for the next record, and a `second_run` if it shows that too much was left out.

mod basis;
mod callers;
mod comparison;
mod packages;
mod recorded;
mod second_run;
mod unrecorded;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

pub use basis::Basis;
pub use callers::{callers, dependents};
pub use comparison::Comparison;
use itertools::Itertools;
pub(super) use recorded::Disk;
pub(super) use unrecorded::reads_documents;

use super::{Job, Measure, Mode, Plan, PlanEntry, PlanOptions, Shape};
use crate::base::files;
use crate::model::note::Note;
use crate::select::changed::WhyAll;
use crate::store::Store;
use crate::store::outcomes::LastWholeRun;
use crate::store::uses::{FileContent, UseRecord, is_volatile};
use basis::Refreshed;

/// What runs in place of one suite.
struct Cut {
    jobs: Vec<Job>,
    /// Why they run.
    notes: Vec<String>,
}

impl Cut {
    const NOTHING: Self = Self {
        jobs: Vec::new(),
        notes: Vec::new(),
    };
}

pub fn narrow(plan: &mut Plan, comparison: &Comparison, settings: &PlanOptions) {
    let mut planner = Planner {
        // Each shard must come to the same plan, whatever its machine has in store.
        store: Store::open().filter(|_| !settings.is_sharded),
        repos: comparison
            .roots()
            .chain(plan.jobs().map(|job| job.suite.root.clone()))
            .unique()
            .collect(),
        bases: HashMap::new(),
        changes: HashMap::new(),
        differs_from_record: false,
        comparison,
        settings,
    };
    let mut notes = Vec::new();
    for entry in std::mem::take(&mut plan.entries) {
        let PlanEntry::Job(job) = entry else {
            plan.entries.push(entry);
            continue;
        };
        let repo = job.suite.repo.clone();
        let cut = planner.cut(*job);
        notes.extend(
            cut.notes
                .iter()
                .map(|text| Note::new(format!("{repo}: {text}"))),
        );
        (plan.entries).extend(cut.jobs.into_iter().map(Box::new).map(PlanEntry::Job));
    }
    plan.notes.extend(notes);
    let full_requested = plan.jobs().any(|job| job.mode == Mode::Full);
    plan.shape = Shape::Tokens { full_requested };
    let runs_tests = plan.jobs().any(|job| job.suite.kind.is_test());
    if runs_tests {
        return;
    }
    if planner.differs_from_record || planner.has_any_change() {
        plan.is_vouched_for = !settings.focus.selects() && planner.has_suites(plan);
        let text = "The change reaches no test that has not passed with it.";
        plan.notes
            .extend(plan.is_vouched_for.then(|| Note::new(text)));
    } else {
        plan.entries.clear();
        plan.notes.push(Note::new(
            "No change: nothing that a test can depend on differs, so nothing runs.",
        ));
    }
}

/// `--record`: each job that runs a whole suite leaves a new record.
pub fn record_all(plan: &mut Plan) {
    let Some(store) = Store::open() else {
        return plan.notes.push(Note::warning(
            "There is no store, so --record keeps nothing.",
        ));
    };
    let repos = Vec::from_iter(plan.jobs().map(|job| job.suite.root.clone()).unique());
    for entry in &mut plan.entries {
        if let PlanEntry::Job(job) = entry
            && job.suite.kind.is_test()
            && job.mode == Mode::Full
            && job.basis.is_none()
        {
            let basis = Basis::new(store.clone(), &job.suite, &repos);
            let refreshed = basis.refresh(
                basis.stored().unwrap_or_default(),
                basis.list_files(),
                &job.suite,
            );
            if let Some(Refreshed { record, .. }) = refreshed {
                job.keep_record(basis.starting_over(record));
            }
        }
    }
}

impl Job {
    fn keep_record(&mut self, basis: Basis) {
        self.basis = Some(Arc::new(basis));
        if !self.suite.without_hooks {
            self.measure = Measure::Uses;
        }
    }
}

struct Planner<'a> {
    comparison: &'a Comparison<'a>,
    settings: &'a PlanOptions,
    store: Option<Store>,
    repos: Vec<PathBuf>,
    /// The commit to compare with, by the root of each repo.
    bases: HashMap<PathBuf, Result<String, String>>,
    /// What git says has changed, by a repo's root and a commit. It is asked only where no record decides.
    changes: HashMap<(PathBuf, String), Result<BTreeSet<PathBuf>, String>>,
    differs_from_record: bool,
}

impl Planner<'_> {
    fn change_in(&mut self, root: &Path) -> Result<&BTreeSet<PathBuf>, String> {
        let find = || (self.comparison.since)(&files::name_of(root), root);
        let base = self
            .bases
            .entry(root.to_owned())
            .or_insert_with(find)
            .clone()?;
        self.change_since(root, base)
    }

    fn change_since(&mut self, root: &Path, commit: String) -> Result<&BTreeSet<PathBuf>, String> {
        let known = self.changes.entry((root.to_owned(), commit));
        let change =
            known.or_insert_with_key(|(_, commit)| self.comparison.changed_since(root, commit));
        change.as_ref().map_err(String::clone)
    }

    fn has_change_in(&mut self, roots: &[PathBuf]) -> bool {
        roots
            .iter()
            .any(|root| !self.change_in(root).is_ok_and(BTreeSet::is_empty))
    }

    fn has_any_change(&mut self) -> bool {
        self.has_change_in(&self.repos.clone())
    }

    /// Whether no test runs because none need, rather than because none can.
    fn has_suites(&self, plan: &Plan) -> bool {
        plan.not_run().all(|entry| entry.reason.is_by_choice())
    }

    fn cut(&mut self, job: Job) -> Cut {
        let Some(store) = self.store.clone() else {
            return self.cut_without_store(job);
        };
        let basis = Basis::new(store, &job.suite, &self.repos);
        let (stored, listing) = thread::scope(|scope| {
            let listing = scope.spawn(|| basis.list_files());
            (basis.stored(), listing.join().ok().flatten())
        });
        let mut why = None;
        if stored.is_none() {
            match self.without_record(&job) {
                Ok(cut) => return cut,
                Err(cause) => why = Some(cause),
            }
        }
        let Some(mut refreshed) = basis.refresh(stored.unwrap_or_default(), listing, &job.suite)
        else {
            return self.cut_without_store(job);
        };
        refreshed.keep_changes(self.comparison.filter(&job.suite.root));
        let cut = match why {
            Some(why) => Err(why),
            None => self.with_record(&job, &basis, &mut refreshed),
        };
        let Refreshed { record, .. } = refreshed;
        let (mut cut, basis) = match cut {
            Ok(cut) => (cut, basis.building_on(record)),
            Err(why) => (whole(job, &why), basis.starting_over(record)),
        };
        let mut of_tests = cut.jobs.iter_mut().filter(|it| it.suite.kind.is_test());
        // The record must hear of every test that it has marked as due.
        if let (Some(job), None, false) = (
            of_tests.next(),
            of_tests.next(),
            self.settings.focus.selects(),
        ) {
            job.keep_record(basis);
        }
        cut
    }

    fn cut_without_store(&mut self, job: Job) -> Cut {
        self.without_record(&job)
            .unwrap_or_else(|why| whole(job, &why))
    }

    fn without_record(&mut self, job: &Job) -> Result<Cut, WhyAll> {
        let others = Vec::from_iter(
            self.repos
                .iter()
                .filter(|it| **it != job.suite.root)
                .cloned(),
        );
        let unknown = |why: String| WhyAll::UnknownChange(why.trim_end_matches('.').to_owned());
        let root = &job.suite.root;
        let mut changed = self.change_in(root).map_err(unknown)?.clone();
        // No run has seen what was committed or taken back since the whole suite last ran here.
        let last = (self.store.as_ref()).and_then(|store| store.read(&job.suite.outcomes_key()));
        if let Some(LastWholeRun {
            commit,
            uncommitted,
        }) = last
        {
            let counts = self.comparison.filter(root);
            changed.extend(
                uncommitted
                    .iter()
                    .filter(|it| counts(it))
                    .map(|it| root.join(it)),
            );
            changed.extend(self.change_since(root, commit).map_err(unknown)?.clone());
        }
        let why = match self.store.is_some() && unrecorded::can_be_measured(&job.suite) {
            true => WhyAll::NoRecord,
            false => WhyAll::Unmeasured,
        };
        if self.has_change_in(&others) {
            return Err(why);
        }
        unrecorded::cut(job, changed, why)
    }

    fn with_record(
        &mut self,
        job: &Job,
        basis: &Basis,
        refreshed: &mut Refreshed,
    ) -> Result<Cut, WhyAll> {
        if refreshed.record.usage.is_some() {
            let is_dry_run = self.settings.dry_run;
            let has_change = &mut || self.has_any_change();
            let (cut, differs) = recorded::cut(job, basis, refreshed, is_dry_run, has_change)?;
            self.differs_from_record |= differs;
            return Ok(cut);
        }
        // All tests passed with the recorded files, and nothing more is known of them.
        let Refreshed {
            record: UseRecord { files, .. },
            changed,
            variables,
        } = refreshed;
        if let Some(name) = variables.iter().find(|name| !is_volatile(name)) {
            return Err(WhyAll::Variable(name.clone()));
        }
        let changed = changed
            .iter()
            .filter(|it| !matches!(it.before, FileContent::Folder(_)));
        let changed = Vec::from_iter(
            changed
                .map(|it| &files[it.index])
                .filter(|it| !it.is_output),
        );
        if self.has_change_in(&basis.other_repos) {
            return Err(WhyAll::Unmeasured);
        }
        self.differs_from_record |= !changed.is_empty();
        let changed = changed.iter().map(|it| job.suite.root.join(it.path()));
        unrecorded::cut(job, changed.collect(), WhyAll::Unmeasured)
    }
}

fn whole(job: Job, why: &WhyAll) -> Cut {
    Cut {
        notes: vec![format!(
            "all of `{}` runs, because {why}.",
            job.suite.id.command
        )],
        jobs: vec![job],
    }
}
