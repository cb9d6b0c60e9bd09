//! Checks each row's prerequisites, merges the rows that share a folder and a command, and narrows that command.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use super::survey::enclosing;
use super::{Demand, Scoped, notes};
use crate::base::error::InputError;
use crate::command::{NarrowRun, Narrowing, ShellCommand};
use crate::model::note::Note;
use crate::model::target::{Placement, Target};
use crate::plan::{
    Job, Location, Mode, Narrowed, NotRun, NotRunReason, PlanEntry, PlanOptions, Suite, TestType,
    UnmappedReason, prerequisites,
};
use crate::project::config::Config;
use crate::select::test_set::{Selected, TestSet, WhySelected};

/// A row's command, before it is narrowed.
#[derive(PartialEq)]
struct RowCommand {
    command: String,
    dir: PathBuf,
}

/// The demands that one command serves.
struct DemandGroup {
    origin: RowCommand,
    /// The repo that the command runs in, and its settings.
    root: PathBuf,
    config: Config,
    /// Each row, with the repo that it names.
    rows: Vec<(Location, String)>,
    selected: BTreeMap<Target, Selected>,
    test_types: BTreeMap<PathBuf, TestType>,
    wants_checks: bool,
}

/// Adds the entries for `demands`, in their order.
pub fn add(
    demands: Vec<Demand>,
    settings: &PlanOptions,
    scoped: &mut Scoped,
) -> Result<(), InputError> {
    let mut configs: HashMap<PathBuf, Config> = HashMap::new();
    let mut groups: Vec<DemandGroup> = Vec::new();
    for mut demand in demands {
        let subject = demand.location.subject.clone();
        scoped.subjects.push((demand.position, subject.clone()));
        let root = enclosing(&demand.cwd);
        let config = match configs.get(root) {
            Some(config) => config,
            None => &*configs
                .entry(root.to_owned())
                .or_insert(Config::load(root)?),
        };
        demand.location.find_services(config, &demand.owner)?;
        let origin = match origin(&demand, config, settings) {
            Ok(origin) => origin,
            Err(reason) => {
                scoped
                    .entries
                    .push(PlanEntry::NotRun(NotRun { subject, reason }));
                continue;
            }
        };
        if let Some(text) = prerequisites::unchecked(&demand.location) {
            scoped.note(Note::new(format!("{}: {text}", demand.row.repo)));
        }
        let at = (groups.iter().position(|group| group.origin == origin)).unwrap_or_else(|| {
            groups.push(DemandGroup {
                origin,
                root: root.to_owned(),
                config: config.clone(),
                rows: Vec::new(),
                selected: BTreeMap::new(),
                test_types: BTreeMap::new(),
                wants_checks: false,
            });
            groups.len() - 1
        });
        groups[at].add(demand);
    }
    let mut runs = Vec::new();
    for group in &groups {
        for run in group.jobs(settings, scoped) {
            add_once(&mut runs, run);
        }
    }
    scoped
        .entries
        .extend(runs.into_iter().map(|run| PlanEntry::Job(Box::new(run))));
    Ok(())
}

/// The command to narrow for `demand`, or why its row does not run.
fn origin(
    demand: &Demand,
    config: &Config,
    settings: &PlanOptions,
) -> Result<RowCommand, NotRunReason> {
    let command =
        prerequisites::admit(&demand.row, &demand.location, &demand.cwd, config, settings)?;
    // Narrowing reads the folder, so it is of no use if an earlier run creates it.
    if !demand.cwd.is_dir() {
        return Err(NotRunReason::RunDirectoryUnavailable);
    }
    Ok(RowCommand {
        command: command.to_owned(),
        dir: demand.cwd.clone(),
    })
}

/// Rows with different commands can narrow to the same one.
fn add_once(jobs: &mut Vec<Job>, job: Job) {
    let is_same = |known: &&mut Job| {
        known.command().is(job.command()) && known.tests.targets() == job.tests.targets()
    };
    let Some(known) = jobs.iter_mut().find(is_same) else {
        return jobs.push(job);
    };
    for location in job.locations {
        Scoped::add(&mut known.locations, location);
    }
    if let (TestSet::Some(known), TestSet::Some(more)) = (&mut known.tests, job.tests) {
        (known.iter_mut().zip(more)).for_each(|(known, more)| known.add(more.reason));
    }
}

impl DemandGroup {
    fn add(&mut self, demand: Demand) {
        let reason = WhySelected::Asked {
            tokens: vec![demand.token],
            rows: vec![demand.location.subject.clone()],
        };
        for target in demand.targets {
            let reason = reason.clone();
            match self.selected.get_mut(&target) {
                Some(selected) => selected.add(reason),
                None => {
                    _ = self
                        .selected
                        .insert(target.clone(), Selected { target, reason })
                }
            }
        }
        self.test_types.extend(demand.test_types);
        self.wants_checks |= demand.wants_checks;
        Scoped::add(&mut self.rows, (demand.location, demand.row.repo));
    }

    fn jobs(&self, settings: &PlanOptions, scoped: &mut Scoped) -> Vec<Job> {
        let targets: Vec<_> = self.selected.keys().cloned().collect();
        let whole = ShellCommand::new(
            &self.origin.command,
            &self.origin.dir,
            self.config.env.clone(),
        );
        let Narrowing { runs, refused } =
            whole.narrow(&targets, self.config.scoped_command.as_deref());
        for selected in self.selected_for(&refused) {
            let reason = match selected.target.placement {
                Placement::Separate => UnmappedReason::FilesRefused,
                Placement::Embedded | Placement::Documentation => UnmappedReason::EmbeddedRefused,
            };
            selected
                .tokens()
                .iter()
                .for_each(|token| scoped.leave_out(token, reason));
        }
        if let (Some((_, repo)), [_, ..]) = (self.rows.first(), &refused[..]) {
            scoped.note(notes::refusal(
                repo,
                &self.origin.command,
                &self.origin.dir,
                &refused,
            ));
        }
        let checks = self.checks(&whole, &runs, settings);
        runs.into_iter()
            .filter_map(|narrowed| self.job(&whole, narrowed, settings, scoped))
            .chain(checks)
            .collect()
    }

    /// The job for the checks in `whole`, as far as they are wanted and `runs` do not make them.
    fn checks(
        &self,
        whole: &ShellCommand,
        runs: &[NarrowRun],
        settings: &PlanOptions,
    ) -> Option<Job> {
        let (_, repo) = self.rows.first().filter(|_| self.wants_checks)?;
        let checks = whole.checks_beside(runs).ok()??;
        let mut env = checks.secrets;
        env.extend(whole.env.clone());
        let (command, _) = ShellCommand::new(checks.command, &whole.dir, env).unattended();
        let suite = Suite {
            kind: checks.kind,
            services: Vec::new(),
            reports: Vec::new(),
            ..Suite::new(repo, &self.root, command, &self.config, settings)
        };
        Some(Job {
            mode: Mode::Scoped,
            ..Job::of(suite)
        })
    }

    fn job(
        &self,
        whole: &ShellCommand,
        run: NarrowRun,
        settings: &PlanOptions,
        scoped: &mut Scoped,
    ) -> Option<Job> {
        let selected: Vec<_> = self.selected_for(&run.targets).cloned().collect();
        let is_served = |(location, _): &&(Location, String)| {
            (selected.iter()).any(|it| it.is_for(std::slice::from_ref(&location.subject)))
        };
        let (locations, repos): (Vec<_>, Vec<_>) =
            self.rows.iter().filter(is_served).cloned().unzip();
        let repo = repos.into_iter().next()?;
        let mut env = run.secrets;
        env.extend(whole.env.clone());
        let (command, changes) = ShellCommand::new(run.command, run.dir, env).unattended();
        for text in changes {
            scoped.note(Note::new(format!("{repo}: {text}")));
        }
        if let Some(scope) = &run.widened_to {
            scoped.note(notes::widening(&repo, scope));
        }
        let suite = Suite {
            test_types: self.test_types.clone(),
            ..Suite::new(&repo, &self.root, whole.clone(), &self.config, settings)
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
