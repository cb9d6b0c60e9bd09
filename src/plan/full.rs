//! One repo's full suite: the first source that has a command, and the notes that go with it.

use std::path::{Path, PathBuf};

use super::{
    CommandSource, Job, Location, NotRunReason, PlanEntry, PlanOptions, Subject, Suite, TestType,
};
use crate::base::error::InputError;
use crate::base::files;
use crate::base::list::add_new;
use crate::base::plugin;
use crate::command::ShellCommand;
use crate::discover::{self, ChosenSuite, Discovery, Found, LeftOut, Reason};
use crate::model::note::Note;
use crate::project::Repo;
use crate::project::config::Config;
use crate::project::strategy::{self, Layer, Row, Strategy, StrategyFile};

pub enum Resolved {
    Entries(Vec<PlanEntry>),
    /// Holds a sentence for each command that a person might want to use.
    NothingFound(Vec<String>),
}

pub struct FullSuite<'a> {
    pub(super) repo: &'a Repo,
    pub(super) config: Config,
    pub(super) settings: &'a PlanOptions,
    notes: &'a mut Vec<Note>,
    /// The discovered suites that are not run.
    pub(super) left_out: Vec<LeftOut>,
}

impl<'a> FullSuite<'a> {
    pub fn new(
        repo: &'a Repo,
        settings: &'a PlanOptions,
        notes: &'a mut Vec<Note>,
    ) -> Result<Self, InputError> {
        Ok(Self {
            repo,
            config: Config::load(&repo.root)?,
            settings,
            notes,
            left_out: Vec::new(),
        })
    }

    /// `asking` is the current repo, whose strategy may say how to test this one.
    pub fn resolve(&mut self, asking: Option<&Repo>) -> Result<Resolved, InputError> {
        if let Some(given) = &self.settings.command {
            let run = self.job(&given.text, self.repo.root.clone(), given.source.clone());
            return Ok(only(run));
        }
        match strategy::load(&self.repo.root)? {
            StrategyFile::Current(strategy) => return self.own_row(&strategy),
            StrategyFile::Older => self.note(&format!(
                "its test strategy has no `## Test Map`, so it is an older one and is not used. \
                 Renew it {}.",
                plugin::how_to_renew()
            )),
            StrategyFile::Missing => {}
        }
        if let Some(asking) = asking
            && let Some(strategy) = strategy::load(&asking.root)?.current()
        {
            let name = &self.repo.name;
            let rows = strategy.rows.iter().filter(|row| row.repo == *name);
            let entries = self.of_rows(asking, &strategy, rows)?;
            if !entries.is_empty() {
                return Ok(Resolved::Entries(entries));
            }
        }
        let dir = self.config.dir.as_deref().unwrap_or(Path::new("."));
        let dir = files::normalize(&self.repo.root.join(dir));
        match self.config.command.clone() {
            Some(command) => Ok(only(self.job(&command, dir, CommandSource::Config))),
            None => self.discovered(&dir),
        }
    }

    fn own_row(&mut self, strategy: &Strategy) -> Result<Resolved, InputError> {
        let Some((own, others)) = strategy.rows.split_first() else {
            return Ok(Resolved::NothingFound(Vec::new()));
        };
        let named = |row: &Row| format!("{} ({})", row.location.display(), row.repo);
        let lead = "a full run covers the strategy's first row. Left out";
        self.note_list(lead, others.iter().map(named));
        let idle_layers = strategy.layers.iter().filter_map(Layer::as_idle);
        self.note_list("layers not executed", idle_layers);
        let repo = self.repo;
        self.rows(&repo.root, strategy, &[(own, Subject::whole(&repo.name))])
            .map(Resolved::Entries)
    }

    /// Plans `rows` of `owner`'s strategy, which lie in this repo.
    pub fn of_rows<'r>(
        &mut self,
        owner: &Repo,
        strategy: &Strategy,
        rows: impl Iterator<Item = &'r Row>,
    ) -> Result<Vec<PlanEntry>, InputError> {
        let mut groups: Vec<Vec<(&Row, Subject)>> = Vec::new();
        for row in rows {
            let subject = Subject {
                repo: owner.name.clone(),
                location: Some(row.location.clone()),
            };
            let runs_alike = |(other, _): &(&Row, Subject)| {
                other.command == row.command && other.run_from == row.run_from
            };
            match groups.iter_mut().find(|group| group.iter().any(runs_alike)) {
                Some(group) => group.push((row, subject)),
                None => groups.push(vec![(row, subject)]),
            }
        }
        let mut entries = Vec::new();
        for rows in &groups {
            entries.extend(self.rows(&owner.root, strategy, rows)?);
        }
        Ok(entries)
    }

    /// Plans `rows`, which share one command and folder, from the strategy at `strategy_root`.
    fn rows(
        &mut self,
        strategy_root: &Path,
        strategy: &Strategy,
        rows: &[(&Row, Subject)],
    ) -> Result<Vec<PlanEntry>, InputError> {
        let mut entries = Vec::new();
        let mut shared: Option<Job> = None;
        for (row, subject) in rows {
            let cwd = files::normalize(&strategy_root.join(&row.run_from));
            let location = Location::new(subject, row, &self.config, strategy_root)?;
            // In a real call an earlier run may still create the folder.
            let has_folder = !self.settings.dry_run || cwd.is_dir();
            let command = match location.admit(
                row.command.as_ref(),
                has_folder,
                &self.config,
                self.settings,
            ) {
                Ok(command) => command,
                Err(reason) => {
                    entries.push(PlanEntry::NotRun(location.not_run(reason)));
                    continue;
                }
            };
            location.unchecked().iter().for_each(|text| self.note(text));
            let job = shared.get_or_insert_with(|| self.job(command, cwd, CommandSource::Strategy));
            job.locations.push(location);
        }
        if let Some(job) = &mut shared {
            job.suite.test_types = TestType::declared(strategy_root, strategy);
        }
        entries.extend(shared.map(|job| PlanEntry::Job(Box::new(job))));
        Ok(entries)
    }

    fn discovered(&mut self, dir: &Path) -> Result<Resolved, InputError> {
        let Discovery {
            mut suites,
            passed_over,
            mut left_out,
            suggestions,
            unreadable,
            ..
        } = discover::discover(dir)?;
        (self.notes).extend(unreadable.iter().map(|it| Note::warning(it.to_string())));
        if suites.is_empty()
            && !left_out
                .iter()
                .any(|it| it.is_special && it.found.is_some())
        {
            for lost in &passed_over {
                let candidate = self.describe(&lost.candidate);
                self.note(&format!("passed over {candidate}: {}.", lost.reason));
            }
            for suite in &left_out {
                self.note(&format!("{suite}."));
            }
            let suggest = |found| format!("It may be {}.", self.describe(found));
            return Ok(Resolved::NothingFound(
                suggestions.iter().map(suggest).collect(),
            ));
        }
        // The services of `regress.toml` are there for such suites.
        if !(self.config.services.among(&self.config.defined_services)).is_empty() {
            let served = left_out.extract_if(.., |suite| suite.reason == Reason::Services);
            suites.extend(
                served
                    .flat_map(|suite| suite.found)
                    .map(|found| ChosenSuite {
                        found,
                        passed_over: Vec::new(),
                    }),
            );
        }
        let shares_block = suites.len() > 1;
        let mut entries = Vec::new();
        for ChosenSuite { found, passed_over } in suites {
            let file = files::relative(&found.file, &self.repo.root);
            let mut job = self.job_of(found, CommandSource::Discovered(file));
            job.suite.passed_over = passed_over;
            job.suite.shares_block = shares_block;
            entries.push(PlanEntry::Job(Box::new(job)));
        }
        entries.extend(left_out.iter().map(|suite| self.not_run(suite.into())));
        self.left_out = left_out;
        Ok(Resolved::Entries(entries))
    }

    pub(super) fn not_run(&self, reason: NotRunReason) -> PlanEntry {
        PlanEntry::not_run(Subject::whole(&self.repo.name), reason)
    }

    pub(super) fn job_of(&mut self, found: Found, source: CommandSource) -> Job {
        let mut env = found.secrets;
        env.extend(self.config.env.clone());
        self.job_with(ShellCommand::new(found.command, found.dir, env), source)
    }

    fn job(&mut self, command: &str, cwd: PathBuf, source: CommandSource) -> Job {
        let command = ShellCommand::new(command, cwd, self.config.env.clone());
        self.job_with(command, source)
    }

    fn job_with(&mut self, command: ShellCommand, source: CommandSource) -> Job {
        let (command, notes) = command.unattended();
        notes.iter().for_each(|note| self.note(note));
        let Repo { name, root } = self.repo;
        Job::of(Suite {
            source,
            ..Suite::new(name, root, command, &self.config, self.settings)
        })
    }

    fn describe(&self, found: &Found) -> String {
        let [dir, file] = [&found.dir, &found.file].map(|it| files::relative(it, &self.repo.root));
        let place = (found.dir != self.repo.root).then(|| format!(" in {}", dir.display()));
        let place = place.unwrap_or_default();
        format!("`{}`{place} ({})", found.command, file.display())
    }

    pub(super) fn note(&mut self, text: &str) {
        let note = Note::new(format!("{}: {text}", self.repo.name));
        add_new(self.notes, [note]);
    }

    pub(super) fn note_list(&mut self, lead: &str, items: impl Iterator<Item = String>) {
        let items: Vec<_> = items.collect();
        if !items.is_empty() {
            self.note(&format!("{lead}: {}.", items.join(", ")));
        }
    }
}

fn only(job: Job) -> Resolved {
    Resolved::Entries(vec![PlanEntry::Job(Box::new(job))])
}
