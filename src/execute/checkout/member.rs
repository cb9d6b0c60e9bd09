//! One repo of the checkout: its files, and then its dependencies, each made when first needed.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::installed::Installed;
use super::layout::Layout;
use super::locks::{self, Mismatch};
use super::{Checkout, Execute, python, sources};
use crate::base::files;
use crate::base::git::listing;
use crate::base::platform::View;
use crate::base::words::lists;
use crate::command::ShellCommand;
use crate::execute::isolation;
use crate::plan::Job;
use crate::project::config::Config;
use crate::source::language::{self, Language};
use crate::source::{Base, RepoState};

/// A repo of up to this many files is checked out even if nothing is seen to need it.
const CHEAP: usize = 2000;

pub struct CopiedRepo {
    pub state: RepoState,
    pub copy: PathBuf,
    /// The doubts about its files.
    sources: OnceCell<Result<Vec<String>, String>>,
    furnished: OnceCell<Result<Furnished, String>>,
    /// The roots into which its links, variables or absolute paths lead.
    reached: RefCell<BTreeSet<PathBuf>>,
}

pub struct Furnished {
    /// Those that no setup has mended.
    pub mismatches: Vec<Mismatch>,
    pub lacking: Vec<PathBuf>,
    pub doubts: Vec<String>,
}

impl CopiedRepo {
    pub fn new(state: &RepoState, copy: PathBuf) -> Self {
        Self {
            state: state.clone(),
            copy,
            sources: OnceCell::new(),
            furnished: OnceCell::new(),
            reached: RefCell::default(),
        }
    }

    /// Does `step` on its behalf, and notes which members that shows it to need.
    pub fn noting<T>(&self, layout: &Layout, step: impl FnOnce() -> T) -> T {
        let (outcome, reached) = layout.watching(step);
        self.reached.borrow_mut().extend(reached);
        outcome
    }

    pub fn is_cheap(&self) -> bool {
        listing::tracked(&self.state.root, &[]).is_ok_and(|files| files.len() <= CHEAP)
    }

    pub fn is_checked_out(&self) -> bool {
        matches!(self.sources.get(), Some(Ok(_)))
    }

    pub fn check_out(&self, checkout: &Checkout) -> Result<&Vec<String>, String> {
        let name = &self.state.name;
        let make = || match &self.state.base {
            Base::At(commit) => {
                let _preparing = checkout.display.preparing(name, "check out the files");
                sources::check_out(&self.state, commit, &checkout.layout)
                    .map_err(|cause| format!("The base of {name} cannot be checked out: {cause}."))
            }
            Base::Unavailable(reason) => Err(format!("{name} has no base. {reason}")),
            Base::NotAsked => Err(format!("{name} has no base.")),
        };
        self.sources
            .get_or_init(|| self.noting(&checkout.layout, make))
            .as_ref()
            .map_err(Clone::clone)
    }

    /// Whether its files, or `command`, lead to `other`.
    pub fn needs(&self, other: &Self, command: &str) -> bool {
        let way = files::relative(&other.state.root, &self.state.root);
        let down: PathBuf = way.iter().skip_while(|part| *part == "..").collect();
        let name = down.to_string_lossy();
        let forms = match down == way {
            true => vec![format!("{name}/"), format!("./{name}")],
            false => ["../", "..', '", "..\", \""]
                .map(|up| format!("{up}{name}"))
                .into(),
        };
        let is_prose = |file: &PathBuf| file.extension().is_some_and(|own| own == "md");
        self.reached.borrow().contains(&other.state.root)
            || forms.iter().any(|form| command.contains(form))
            || !listing::files_holding(&self.copy, &forms)
                .is_ok_and(|files| files.iter().all(is_prose))
    }

    pub fn furnished(&self) -> Option<&Furnished> {
        self.furnished.get()?.as_ref().ok()
    }

    /// Reuses its dependencies, and runs its `setup` if that leaves anything wanting. `run` is the one that needs it.
    pub fn furnish(&self, job: &Job, checkout: &Checkout, execute: Execute) -> Result<(), String> {
        let furnished = self
            .furnished
            .get_or_init(|| self.noting(&checkout.layout, || self.install(job, checkout, execute)));
        furnished.as_ref().map(drop).map_err(Clone::clone)
    }

    fn install(
        &self,
        job: &Job,
        checkout: &Checkout,
        execute: Execute,
    ) -> Result<Furnished, String> {
        let (root, layout) = (&self.state.root, &checkout.layout);
        let mut doubts = self.check_out(checkout)?.clone();
        let config = Config::load(root).map_err(|error| error.to_string())?;
        let installed = Installed::in_repo(root).map_err(unready)?;
        let states: Vec<_> = checkout
            .members
            .iter()
            .map(|own| own.state.clone())
            .collect();
        let mut mismatches = locks::mismatches(&self.state, &states, layout);
        let setup =
            (config.setup).filter(|_| !mismatches.is_empty() || !installed.lacking.is_empty());
        // An installer may remove a folder whole, which it could not do to an overlay.
        let needs = isolation::needs(job);
        let view = (checkout.view.as_deref())
            .filter(|_| setup.is_none() && !needs.installs && !needs.system_view);
        let preparing = checkout
            .display
            .preparing(&self.state.name, "bring in the dependencies");
        doubts.extend(
            installed
                .reuse(&mismatches, view, layout)
                .map_err(unready)?,
        );

        let differs = |own: &Mismatch| own.language == Language::Python && own.concerns(root);
        let starts_empty = setup.is_some() && mismatches.iter().any(differs);
        if let Some(environment) = python::active_environment(&job.command().env)
            && !listing::tracked(&self.copy, &["*.py"])
                .map_err(unready)?
                .is_empty()
        {
            python::stand_in(
                &environment,
                starts_empty,
                job.view.as_deref(),
                checkout.folder(),
                layout,
            )
            .map_err(unready)?;
        }
        if let Some(view) = &job.view {
            // Should this fail, the working tree is still covered as it is.
            let _ = view.cover_with(root, |upper| self.undo_change(upper));
        }
        drop(preparing);
        if let Some(command) = setup {
            let mut env = config.env;
            env.extend(
                job.command()
                    .env
                    .clone()
                    .into_iter()
                    .filter(|_| job.suite.root == *root),
            );
            let mut setup = Checkout::setup(job, ShellCommand::new(command, root, env));
            (setup.suite.repo, setup.suite.root) = (self.state.name.clone(), root.clone());
            set_up(checkout.moved(&setup).map_err(unready)?, execute)?;
            mismatches.clear();
        }
        Ok(Furnished {
            mismatches,
            lacking: installed.lacking,
            doubts,
        })
    }

    /// Fills an overlay of the working tree, so that even a path which nothing could redirect finds the base's files.
    fn undo_change(&self, upper: &Path) -> io::Result<()> {
        let is_installed = |file: &&PathBuf| {
            (file.iter()).any(|part| lists(language::INSTALLED, &part.to_string_lossy()))
        };
        for file in self
            .state
            .changed
            .iter()
            .flatten()
            .filter(|it| !is_installed(it))
        {
            let (old, place) = (self.copy.join(file), upper.join(file));
            place.parent().map_or(Ok(()), fs::create_dir_all)?;
            match old.symlink_metadata() {
                Ok(found) if found.is_file() => fs::copy(old, place).map(drop)?,
                Ok(_) => {}
                Err(_) => View::hide(&place)?,
            }
        }
        Ok(())
    }

    /// Whether the change added `file`, which is absolute.
    pub fn has_added(&self, file: &Path) -> bool {
        file.strip_prefix(&self.state.root).is_ok_and(|own| {
            (self.state.changed.as_ref()).is_some_and(|changed| changed.contains(own))
                && self.copy.join(own).symlink_metadata().is_err()
        })
    }
}

fn set_up(setup: Job, execute: Execute) -> Result<(), String> {
    let record = execute(setup.clone()).ok_or("The call was cut short.")?;
    if record.exited_zero() {
        return Ok(());
    }
    let last_words = crate::execute::last_words(&record);
    Err(format!(
        "The `setup` of {} fails at the base: {}.",
        setup.suite.repo,
        last_words.trim_end_matches('.')
    ))
}

pub fn unready(cause: impl std::fmt::Display) -> String {
    format!("The base checkout cannot be made ready: {cause}.")
}
