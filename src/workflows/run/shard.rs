//! `--shard`: asks the runners for their tests, and cuts the call's plan down to its share.

use super::Call;
use crate::base::scratch::Scratch;
use crate::execute::last_words;
use crate::model::note::Note;
use crate::plan::shard::identity::{self, ShardIdentity};
use crate::plan::shard::{Shard, ShardLayout, Sharding};
use crate::plan::{Job, Measure, Purpose};
use crate::runners::{Indivisible, ListedTests};
use crate::source::RepoState;
use crate::source::change::Change;
use crate::workflows::verdict::Baseline;

impl Call<'_> {
    pub(super) fn keep_share(&mut self, shard: Shard) {
        let whole = &self.plan.clone();
        // Before the listing, which may build and so change files.
        let repos = &self.repos;
        let commits = repos.iter().map(|repo| repo.head.clone()).collect();
        let changes = identity::hash(&Vec::from_iter(repos.iter().map(|it| self.changes_in(it))));

        let baseline = self.options.baseline.as_ref();
        let mut sharding = Sharding {
            shard,
            identity: ShardIdentity {
                commits,
                changes,
                ..ShardIdentity::default()
            },
            layout: ShardLayout::default(),
            has_baseline: baseline.is_some_and(Baseline::has_tests),
            entries: Vec::new(),
        };
        let timings = baseline.map(Baseline::timings).unwrap_or_default();
        self.plan = sharding.share(whole, &timings, &mut |run| self.units_of(run));
        self.sharding = Some(sharding);
        self.reporter.plan_notes(&self.plan.notes);
        if self.plan.jobs().next().is_none() && whole.jobs().next().is_some() {
            self.reporter.note(Note::new(format!(
                "Shard {shard} has nothing to run. `regress merge` needs its result all the same."
            )));
        }
    }

    /// Untracked files are left out: machines differ in their caches and results.
    fn changes_in(&self, repo: &RepoState) -> Option<String> {
        let mut change = Change::of_tracked_since(&repo.root, repo.head.as_ref()?).ok()?;
        change.retain(|file| !self.options.own_files.holds(&repo.root.join(file)));
        Some(identity::hash(&change.blob_ids()))
    }

    fn units_of(&mut self, job: &Job) -> Result<Option<ListedTests>, Indivisible> {
        if self.policy.strict && self.policy.base.is_some() {
            return Err(Indivisible::ComparedWhole);
        }
        match job.known_units()? {
            None if !self.options.settings.dry_run => self.ask_runner(job).map(Some),
            known => Ok(known),
        }
    }

    fn ask_runner(&mut self, job: &Job) -> Result<ListedTests, Indivisible> {
        let failed = Indivisible::ListingFailed;
        let divider = job.suite.command.divider()?;
        let folder = Scratch::new().map_err(|error| failed(error.to_string()))?;
        let question = job.command().derive(divider.question(folder.path())?);
        let question = Job {
            purpose: Purpose::List,
            ..job.clone().instead(question, Measure::Nothing)
        };
        match self.run_aside(question).ok() {
            Some(record) if record.exited_zero() => divider.answer(folder.path()),
            Some(record) if record.output.is_empty() => Err(failed(format!("it {}", record.end))),
            Some(record) => Err(failed(last_words(&record))),
            None => Err(failed("it was not run".to_owned())),
        }
    }
}
