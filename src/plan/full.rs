//! One repo's full suite: the first source that has a command, and the notes that go with it.

use std::path::{Path, PathBuf};

use super::{
    Entry, Job, Location, NotRun, NotRunReason, Settings, Source, Subject, Suite, TestType,
    prerequisites,
};
use crate::base::error::InputError;
use crate::base::files;
use crate::base::plugin::DEFINE_STRATEGY;
use crate::command::ShellCommand;
use crate::discover::{self, ChosenSuite, Discovery, Found, LeftOut, Reason};
use crate::model::note::Note;
use crate::project::Repo;
use crate::project::config::Config;
use crate::project::strategy::{self, Layer, Row, Strategy, StrategyFile};

pub enum Resolved {
    Entries(Vec<Entry>),
    /// Holds a sentence for each command that a person might want to use.
    NothingFound(Vec<String>),
}

pub struct FullSuite<'a> {
    pub(super) repo: &'a Repo,
    pub(super) config: Config,
    pub(super) settings: &'a Settings,
    notes: &'a mut Vec<Note>,
    /// The discovered suites that are not run.
    pub(super) left_out: Vec<LeftOut>,
}

impl<'a> FullSuite<'a> {
    pub fn new(
        repo: &'a Repo,
        settings: &'a Settings,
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
                 Renew it with `{DEFINE_STRATEGY}` or `regress init`."
            )),
            StrategyFile::Missing => {}
        }
        if let Some(asking) = asking
            && let StrategyFile::Current(strategy) = strategy::load(&asking.root)?
            && let Some(entries) = self.rows_of_another(asking, &strategy)?
        {
            return Ok(entries);
        }
        let dir = self.config.dir.as_deref().unwrap_or(Path::new("."));
        let dir = files::normalize(&self.repo.root.join(dir));
        match self.config.command.clone() {
            Some(command) => Ok(only(self.job(&command, dir, Source::Config))),
            None => self.discovered(&dir),
        }
    }

    fn own_row(&mut self, strategy: &Strategy) -> Result<Resolved, InputError> {
        let Some((own, others)) = strategy.rows.split_first() else {
            return Ok(Resolved::NothingFound(Vec::new()));
        };
        if !others.is_empty() {
            let rows = others
                .iter()
                .map(|row| format!("{} ({})", row.location.display(), row.repo));
            self.note_list("a full run covers the strategy's first row. Left out", rows);
        }
        let idle_layers = strategy.layers.iter().filter_map(Layer::as_idle);
        self.note_list("layers not executed", idle_layers);
        let repo = self.repo;
        self.rows(&repo.root, strategy, &[(own, Subject::whole(&repo.name))])
            .map(Resolved::Entries)
    }

    /// The rows of `owner`'s strategy that lie in this repo, if there are any.
    fn rows_of_another(
        &mut self,
        owner: &Repo,
        strategy: &Strategy,
    ) -> Result<Option<Resolved>, InputError> {
        let name = &self.repo.name;
        let rows = strategy.rows.iter().filter(|row| row.repo == *name);
        let entries = self.of_rows(owner, strategy, rows)?;
        Ok((!entries.is_empty()).then_some(Resolved::Entries(entries)))
    }

    /// Plans `rows` of `owner`'s strategy, which lie in this repo.
    pub fn of_rows<'r>(
        &mut self,
        owner: &Repo,
        strategy: &Strategy,
        rows: impl Iterator<Item = &'r Row>,
    ) -> Result<Vec<Entry>, InputError> {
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
    ) -> Result<Vec<Entry>, InputError> {
        let mut entries = Vec::new();
        let mut shared: Option<Job> = None;
        for (row, subject) in rows {
            let subject = subject.clone();
            let cwd = files::normalize(&strategy_root.join(&row.run_from));
            let mut location = Location {
                subject: subject.clone(),
                prerequisites: row.prerequisites.clone(),
                services: Vec::new(),
            };
            location.find_services(&self.config, strategy_root)?;
            let command =
                match prerequisites::admit(row, &location, &cwd, &self.config, self.settings) {
                    Ok(command) => command,
                    Err(reason) => {
                        entries.push(Entry::NotRun(NotRun { subject, reason }));
                        continue;
                    }
                };
            if let Some(text) = prerequisites::unchecked(&location) {
                self.note(&text);
            }
            let job = shared.get_or_insert_with(|| self.job(command, cwd, Source::Strategy));
            job.locations.push(location);
        }
        if let Some(job) = &mut shared {
            job.suite.test_types = TestType::declared(strategy_root, strategy);
        }
        entries.extend(shared.map(|job| Entry::Job(Box::new(job))));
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
        self.notes.extend(
            unreadable
                .iter()
                .map(|error| Note::warning(error.to_string())),
        );
        if suites.is_empty()
            && !left_out
                .iter()
                .any(|it| it.is_special && it.found.is_some())
        {
            for lost in &passed_over {
                let candidate = self.describe(&lost.candidate);
                self.note(&format!("passed over {candidate}: {}.", lost.reason));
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
            let mut job = self.job_of(found, Source::Discovered(file));
            job.suite.passed_over = passed_over;
            job.suite.shares_block = shares_block;
            entries.push(Entry::Job(Box::new(job)));
        }
        entries.extend(left_out.iter().map(|suite| self.not_run(suite.into())));
        self.left_out = left_out;
        Ok(Resolved::Entries(entries))
    }

    pub(super) fn not_run(&self, reason: NotRunReason) -> Entry {
        let subject = Subject::whole(&self.repo.name);
        Entry::NotRun(NotRun { subject, reason })
    }

    pub(super) fn job_of(&mut self, found: Found, source: Source) -> Job {
        let mut env = found.secrets;
        env.extend(self.config.env.clone());
        self.job_with(ShellCommand::new(found.command, found.dir, env), source)
    }

    fn job(&mut self, command: &str, cwd: PathBuf, source: Source) -> Job {
        self.job_with(
            ShellCommand::new(command, cwd, self.config.env.clone()),
            source,
        )
    }

    fn job_with(&mut self, command: ShellCommand, source: Source) -> Job {
        let (command, notes) = command.unattended();
        notes.iter().for_each(|note| self.note(note));
        let Repo { name, root } = self.repo;
        Job::of(Suite {
            source,
            ..Suite::new(name, root, command, &self.config, self.settings)
        })
    }

    fn describe(&self, found: &Found) -> String {
        let place = if found.dir == self.repo.root {
            String::new()
        } else {
            format!(
                " in {}",
                files::relative(&found.dir, &self.repo.root).display()
            )
        };
        format!(
            "`{}`{place} ({})",
            found.command,
            files::relative(&found.file, &self.repo.root).display()
        )
    }

    fn note(&mut self, text: &str) {
        let note = Note::new(format!("{}: {text}", self.repo.name));
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub(super) fn note_list(&mut self, lead: &str, items: impl Iterator<Item = String>) {
        let items: Vec<_> = items.collect();
        if !items.is_empty() {
            self.note(&format!("{lead}: {}.", items.join(", ")));
        }
    }
}

fn only(job: Job) -> Resolved {
    Resolved::Entries(vec![Entry::Job(Box::new(job))])
}
