//! `--shard`: asks the runners for their tests, and cuts the call's plan down to its share.

use super::call::Call;
use crate::base::scratch::Scratch;
use crate::model::note::Note;
use crate::plan::shard::identity::{self, Identity};
use crate::plan::shard::{self, Shard};
use crate::plan::{Plan, Purpose, Run};
use crate::runners::{Indivisible, ListedTests};
use crate::source::RepoState;
use crate::source::change::Change;
use crate::workflows::verdict::{Baseline, Sharding, last_words};

impl Call<'_> {
    pub(super) fn share(&mut self, whole: &Plan, shard: Shard) -> Plan {
        // Before the listing, which may build and so change files.
        let repos = &self.investigation.repos;
        let commits = repos.iter().map(|repo| repo.head.clone()).collect();
        let changes = identity::hash(&Vec::from_iter(repos.iter().map(|it| self.changes_in(it))));

        let baseline = self.investigation.expectations.baseline.as_ref();
        let has_baseline = baseline.is_some_and(Baseline::has_tests);
        let timings = baseline.map(Baseline::timings).unwrap_or_default();
        let share = shard::share(whole, shard, &timings, &mut |run| self.units_of(run));
        self.show_plan_notes(&share.plan.notes);
        if share.plan.runs().next().is_none() && whole.runs().next().is_some() {
            self.console.note(&Note::new(format!(
                "Shard {shard} has nothing to run. `regress merge` needs its result all the same."
            )));
        }
        self.sharding = Some(Sharding {
            shard,
            identity: Identity {
                commits,
                changes,
                plan: share.plan_hash,
                split: share.split_hash,
            },
            layout: share.layout,
            has_baseline,
            settled: Vec::new(),
        });
        share.plan
    }

    /// Untracked files are left out: machines differ in their caches and results.
    fn changes_in(&self, repo: &RepoState) -> Option<String> {
        let mut change = Change::of_tracked_since(&repo.root, repo.head.as_ref()?).ok()?;
        change.retain(|file| !self.investigation.own_files.holds(&repo.root.join(file)));
        Some(identity::hash(&change.blob_ids()))
    }

    fn units_of(&mut self, run: &Run) -> Result<Option<ListedTests>, Indivisible> {
        if self.args.analysis.strict && self.investigation.base.is_some() {
            return Err(Indivisible::ComparedWhole);
        }
        match run.known_units()? {
            None if !self.args.dry_run => self.ask_runner(run).map(Some),
            known => Ok(known),
        }
    }

    fn ask_runner(&mut self, run: &Run) -> Result<ListedTests, Indivisible> {
        let failed = Indivisible::ListingFailed;
        let narrower = run.narrower();
        let divider = narrower.divider()?;
        let folder = Scratch::new().map_err(|error| failed(error.to_string()))?;
        let question = Run {
            services: run.services.clone(),
            locations: run.locations.clone(),
            ..run.with_command(divider.question(folder.path())?, Purpose::List)
        };
        match self.execute_aside(question) {
            Some(record) if record.exited_zero() => divider.answer(folder.path()),
            Some(record) if record.output.is_empty() => Err(failed(format!("it {}", record.end))),
            Some(record) => Err(failed(last_words(&record))),
            None => Err(failed("it was not run".to_owned())),
        }
    }
}
