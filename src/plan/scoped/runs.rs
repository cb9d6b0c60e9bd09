//! Checks each row's prerequisites, merges the rows that share a folder and a command, and narrows that command.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use super::survey::enclosing;
use super::{Demand, Scoped, notes};
use crate::base::error::InputError;
use crate::command::{NarrowRun, Narrower, Narrowing};
use crate::model::note::Note;
use crate::model::target::{Placement, Target};
use crate::plan::{
    Entry, Location, Mode, Narrowed, NotRun, NotRunReason, Run, Selected, Settings, Subject,
    TestType, UnmappedReason, prerequisites,
};
use crate::project::config::Config;

/// A row's command, before it is narrowed.
#[derive(PartialEq)]
struct Origin {
    command: String,
    dir: PathBuf,
}

/// The demands that one command serves.
struct Group {
    origin: Origin,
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
    settings: &Settings,
    scoped: &mut Scoped,
) -> Result<(), InputError> {
    let mut configs: HashMap<PathBuf, Config> = HashMap::new();
    let mut groups: Vec<Group> = Vec::new();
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
                    .push(Entry::NotRun(NotRun { subject, reason }));
                continue;
            }
        };
        if let Some(text) = prerequisites::unchecked(&demand.location) {
            scoped.note(Note::new(format!("{}: {text}", demand.row.repo)));
        }
        let at = (groups.iter().position(|group| group.origin == origin)).unwrap_or_else(|| {
            groups.push(Group {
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
        for run in group.runs(settings, scoped) {
            add_once(&mut runs, run);
        }
    }
    scoped
        .entries
        .extend(runs.into_iter().map(|run| Entry::Run(Box::new(run))));
    Ok(())
}

/// The command to narrow for `demand`, or why its row does not run.
fn origin(demand: &Demand, config: &Config, settings: &Settings) -> Result<Origin, NotRunReason> {
    let command =
        prerequisites::admit(&demand.row, &demand.location, &demand.cwd, config, settings)?;
    // Narrowing reads the folder, so it is of no use if an earlier run creates it.
    if !demand.cwd.is_dir() {
        return Err(NotRunReason::RunDirectoryUnavailable);
    }
    Ok(Origin {
        command: command.to_owned(),
        dir: demand.cwd.clone(),
    })
}

/// Rows with different commands can narrow to the same one.
fn add_once(runs: &mut Vec<Run>, run: Run) {
    let is_same = |known: &&mut Run| {
        known.command == run.command
            && known.cwd == run.cwd
            && (known
                .narrowed
                .selected
                .iter()
                .map(|selected| &selected.target))
            .eq(run
                .narrowed
                .selected
                .iter()
                .map(|selected| &selected.target))
    };
    let Some(known) = runs.iter_mut().find(is_same) else {
        return runs.push(run);
    };
    for location in run.locations {
        Scoped::add(&mut known.locations, location);
    }
    for (known, selected) in known
        .narrowed
        .selected
        .iter_mut()
        .zip(run.narrowed.selected)
    {
        selected
            .tokens
            .into_iter()
            .for_each(|token| Scoped::add(&mut known.tokens, token));
        selected
            .subjects
            .into_iter()
            .for_each(|subject| Scoped::add(&mut known.subjects, subject));
    }
}

impl Group {
    fn add(&mut self, demand: Demand) {
        for target in demand.targets {
            let selected = self
                .selected
                .entry(target)
                .or_insert_with_key(|target| Selected {
                    target: target.clone(),
                    tokens: Vec::new(),
                    subjects: Vec::new(),
                });
            Scoped::add(&mut selected.tokens, demand.token.clone());
            Scoped::add(&mut selected.subjects, demand.location.subject.clone());
        }
        self.test_types.extend(demand.test_types);
        self.wants_checks |= demand.wants_checks;
        Scoped::add(&mut self.rows, (demand.location, demand.row.repo));
    }

    fn runs(&self, settings: &Settings, scoped: &mut Scoped) -> Vec<Run> {
        let targets: Vec<_> = self.selected.keys().cloned().collect();
        let narrower = Narrower::new(&self.origin.command, &self.origin.dir, &self.config.env);
        let Narrowing { runs, refused } =
            narrower.narrow(&targets, self.config.scoped_command.as_deref());
        for selected in self.selected_for(&refused) {
            let reason = match selected.target.placement {
                Placement::Separate => UnmappedReason::FilesRefused,
                Placement::Embedded | Placement::Documentation => UnmappedReason::EmbeddedRefused,
            };
            selected
                .tokens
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
        let checks = self.checks(&narrower, &runs, settings);
        runs.into_iter()
            .filter_map(|narrowed| self.run(narrowed, settings, scoped))
            .chain(checks)
            .collect()
    }

    /// The run for the command's checks, as far as they are wanted and `runs` do not make them.
    fn checks(&self, narrower: &Narrower, runs: &[NarrowRun], settings: &Settings) -> Option<Run> {
        let (_, repo) = self.rows.first().filter(|_| self.wants_checks)?;
        let checks = narrower.checks_beside(runs).ok()??;
        let dir = self.origin.dir.clone();
        let prepared = crate::command::prepare(&checks.command, &dir);
        let mut run = Run::new(repo, &self.root, prepared, dir, &self.config, settings);
        run.add_secrets(checks.secrets);
        run.mode = Mode::Scoped;
        run.kind = checks.kind;
        run.services.clear();
        run.reading.reports.clear();
        Some(run)
    }

    fn run(&self, narrowed: NarrowRun, settings: &Settings, scoped: &mut Scoped) -> Option<Run> {
        let selected: Vec<_> = self.selected_for(&narrowed.targets).cloned().collect();
        let is_served = |(location, _): &&(Location, String)| {
            selected
                .iter()
                .any(|selected| selected.subjects.contains(&location.subject))
        };
        let (locations, repos): (Vec<_>, Vec<_>) =
            self.rows.iter().filter(is_served).cloned().unzip();
        let repo = repos.into_iter().next()?;
        let prepared = crate::command::prepare(&narrowed.command, &narrowed.dir);
        for text in &prepared.notes {
            scoped.note(Note::new(format!("{repo}: {text}")));
        }
        if let Some(scope) = &narrowed.widened_to {
            scoped.note(notes::widening(&repo, scope));
        }
        let mut run = Run::new(
            &repo,
            &self.root,
            prepared,
            narrowed.dir,
            &self.config,
            settings,
        );
        run.add_secrets(narrowed.secrets);
        run.reading.test_types.clone_from(&self.test_types);
        Some(Run {
            mode: Mode::Scoped,
            locations,
            narrowed: Narrowed {
                selected,
                widened_to: narrowed.widened_to,
                narrowed_from: Some((self.origin.command.clone(), self.origin.dir.clone())),
                part: None,
            },
            ..run
        })
    }

    fn selected_for(&self, targets: &[Target]) -> impl Iterator<Item = &Selected> {
        targets
            .iter()
            .filter_map(|target| self.selected.get(target))
    }
}

impl Run {
    /// Whether it has tests that only rows other than `served` ask for.
    pub fn selects_beyond(&self, served: &[Subject]) -> bool {
        !self
            .narrowed
            .selected
            .iter()
            .all(|selected| selected.is_for(served))
    }

    /// This run without those tests. `None` if no single command in its folder selects the rest.
    pub fn narrowed_to(&self, served: &[Subject]) -> Option<Self> {
        let mut selected = self.narrowed.selected.clone();
        selected.retain(|selected| selected.is_for(served));
        let targets: Vec<_> = selected
            .iter()
            .map(|selected| selected.target.clone())
            .collect();
        let narrowing = self
            .narrower()
            .narrow(&targets, self.scoped_command.as_deref());
        let [narrowed] = narrowing.runs.try_into().ok()?;
        if narrowed.dir != self.cwd || narrowed.targets.len() != targets.len() {
            return None;
        }
        let mut run = self.clone();
        run.set_command(&narrowed.command, narrowed.dir, narrowed.secrets);
        run.narrowed.selected = selected;
        run.narrowed.widened_to = narrowed.widened_to;
        Some(run)
    }
}

impl Selected {
    fn is_for(&self, served: &[Subject]) -> bool {
        self.subjects.iter().any(|subject| served.contains(subject))
    }
}
