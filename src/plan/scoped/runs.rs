//! Checks each row's prerequisites, merges the rows that share a folder and a command, and narrows that command.

use std::collections::BTreeMap;
use std::iter;
use std::path::PathBuf;

use super::survey::{KnownTest, Survey, enclosing};
use super::{Demand, Scoped, notes};
use crate::base::error::InputError;
use crate::base::list::add_new;
use crate::command::{NarrowRun, Narrowing, ShellCommand};
use crate::model::note::Note;
use crate::model::target::{Placement, Target};
use crate::plan::{
    Job, Location, Measure, Mode, Narrowed, PlanEntry, PlanOptions, Purpose, Suite, TestType,
    UnmappedReason,
};
use crate::project::config::Config;
use crate::select::test_set::{Selected, TestSet, WhySelected};

/// The demands that one command serves.
#[derive(Default)]
struct DemandGroup {
    /// The rows' command, before it is narrowed.
    whole: ShellCommand,
    /// The repo that the command runs in, and its settings.
    root: PathBuf,
    config: Config,
    /// Each row, with the repo that it names.
    rows: Vec<(Location, String)>,
    selected: BTreeMap<Target, Selected>,
    test_types: BTreeMap<PathBuf, TestType>,
}

/// Adds the entries for `demands`, in their order.
pub fn add(
    demands: Vec<Demand>,
    settings: &PlanOptions,
    scoped: &mut Scoped,
) -> Result<(), InputError> {
    let mut groups: Vec<DemandGroup> = Vec::new();
    for demand in demands {
        (scoped.subjects).push((demand.position, demand.subject.clone()));
        let root = enclosing(&demand.cwd);
        let config = Config::load(root)?;
        let location = Location::new(&demand.subject, &demand.row, &config, &demand.owner)?;
        // Narrowing reads the folder, so it is of no use if an earlier run creates it.
        let whole = match location.admit(
            demand.command.clone(),
            demand.cwd.is_dir(),
            &config,
            settings,
        ) {
            Ok(whole) => whole,
            Err(reason) => {
                (scoped.entries).push(PlanEntry::NotRun(location.not_run(reason)));
                continue;
            }
        };
        if let Some(text) = location.unchecked() {
            scoped.note(Note::new(format!("{}: {text}", demand.row.repo)));
        }
        let at = (groups.iter().position(|group| group.whole.is(&whole))).unwrap_or_else(|| {
            groups.push(DemandGroup {
                whole,
                root: root.to_owned(),
                config,
                ..DemandGroup::default()
            });
            groups.len() - 1
        });
        groups[at].add(demand, location);
    }
    let mut runs = Vec::new();
    for group in &groups {
        for run in group.jobs(settings, scoped) {
            add_once(&mut runs, run);
        }
    }
    (scoped.entries).extend(runs.into_iter().map(Box::new).map(PlanEntry::Job));
    Ok(())
}

/// Rows with different commands can narrow to the same one.
fn add_once(jobs: &mut Vec<Job>, job: Job) {
    let is_same = |known: &&mut Job| {
        known.command().is(job.command()) && known.tests.targets() == job.tests.targets()
    };
    let Some(known) = jobs.iter_mut().find(is_same) else {
        return jobs.push(job);
    };
    add_new(&mut known.locations, job.locations);
    if let (TestSet::Some(known), TestSet::Some(more)) = (&mut known.tests, job.tests) {
        (known.iter_mut().zip(more)).for_each(|(known, more)| known.add(&more.reason));
    }
}

impl DemandGroup {
    fn add(&mut self, demand: Demand, location: Location) {
        let reason = WhySelected::Asked {
            tokens: vec![demand.token],
            rows: vec![demand.subject],
        };
        for target in demand.targets {
            let first = |target: &Target| Selected {
                target: target.clone(),
                reason: reason.clone(),
            };
            self.selected
                .entry(target)
                .or_insert_with_key(first)
                .add(&reason);
        }
        self.test_types.extend(demand.test_types);
        add_new(&mut self.rows, [(location, demand.row.repo)]);
    }

    fn jobs(&self, settings: &PlanOptions, scoped: &mut Scoped) -> Vec<Job> {
        let targets: Vec<_> = self.selected.keys().cloned().collect();
        let whole = &self.whole;
        let Narrowing { runs, refused } =
            whole.narrow(&targets, self.config.scoped_command.as_deref());
        for selected in self.selected_for(&refused) {
            let reason = match selected.target.placement {
                Placement::Separate => UnmappedReason::FilesRefused,
                Placement::Embedded | Placement::Documentation => UnmappedReason::EmbeddedRefused,
            };
            (selected.tokens().iter()).for_each(|token| scoped.leave_out(token, reason));
        }
        if let (Some((_, repo)), [_, ..]) = (self.rows.first(), &refused[..]) {
            scoped.note(notes::refusal(repo, &whole.text, &whole.dir, &refused));
        }
        runs.into_iter()
            .filter_map(|narrowed| self.job(narrowed, settings, scoped))
            .collect()
    }

    fn job(&self, run: NarrowRun, settings: &PlanOptions, scoped: &mut Scoped) -> Option<Job> {
        let selected: Vec<_> = self.selected_for(&run.targets).cloned().collect();
        let is_served = |(location, _): &&(Location, String)| {
            (selected.iter()).any(|it| it.is_for(std::slice::from_ref(&location.subject)))
        };
        let (locations, repos): (Vec<_>, Vec<_>) =
            self.rows.iter().filter(is_served).cloned().unzip();
        let repo = repos.into_iter().next()?;
        let mut env = run.secrets;
        env.extend(self.whole.env.clone());
        let (command, changes) = ShellCommand::new(run.command, run.dir, env).unattended();
        for text in changes {
            scoped.note(Note::new(format!("{repo}: {text}")));
        }
        if let Some(scope) = &run.widened_to {
            scoped.note(notes::widening(&repo, scope));
        }
        let suite = Suite {
            test_types: self.test_types.clone(),
            ..Suite::new(
                &repo,
                &self.root,
                self.whole.clone(),
                &self.config,
                settings,
            )
        };
        let widened_to = run.widened_to;
        Some(Job {
            tests: TestSet::Some(selected),
            narrowed: Some(Narrowed {
                command,
                widened_to,
            }),
            mode: Mode::Scoped,
            locations,
            ..Job::of(suite)
        })
    }

    fn selected_for(&self, targets: &[Target]) -> impl Iterator<Item = &Selected> {
        targets
            .iter()
            .filter_map(|target| self.selected.get(target))
    }
}

impl Survey<'_> {
    /// The entries for `test` alone, in each of its rows. `None` if one of them cannot run it alone.
    pub fn trace_entries(
        &self,
        test: &KnownTest,
        settings: &PlanOptions,
    ) -> Result<Option<Vec<PlanEntry>>, InputError> {
        let mut scoped = Scoped::default();
        let demands = (self.rows).demands(0, self.id, iter::once((test.target.clone(), None)));
        add(demands, settings, &mut scoped)?;
        let mut is_alone = scoped.unmapped.is_empty();
        for entry in &mut scoped.entries {
            if let PlanEntry::Job(job) = entry {
                is_alone &= job.widened_to().is_none();
                (job.measure, job.purpose) = (Measure::Coverage, Purpose::Trace);
                job.tests = TestSet::of(job.tests.targets(), &WhySelected::Trace);
            }
        }
        Ok(is_alone.then_some(scoped.entries))
    }
}
