//! One repo of the checkout: its files, and then its dependencies, each made when first needed.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::installed::Installed;
use super::layout::Layout;
use super::locks::{self, Mismatch};
use super::python::{self, Setup};
use super::{Checkout, sources};
use crate::git::listing;
use crate::language::Language;
use crate::plan::{Purpose, Run};
use crate::triage::{Base, Execute, RepoState};
use crate::workspace::config::Config;
use crate::{analyze, files};

/// A repo of up to this many files is checked out even if nothing is seen to need it.
const CHEAP: usize = 2000;

pub struct Member {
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

impl Member {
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
            Base::At(commit) => sources::check_out(&self.state, commit, &checkout.layout)
                .map_err(|cause| format!("The base of {name} cannot be checked out: {cause}.")),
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
    pub fn furnish(&self, run: &Run, checkout: &Checkout, execute: Execute) -> Result<(), String> {
        let furnished = self
            .furnished
            .get_or_init(|| self.noting(&checkout.layout, || self.install(run, checkout, execute)));
        furnished.as_ref().map(drop).map_err(Clone::clone)
    }

    fn install(
        &self,
        run: &Run,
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
        doubts.extend(
            installed
                .reuse(&mismatches, setup.is_some(), layout)
                .map_err(unready)?,
        );

        let differs = |own: &Mismatch| own.language == Language::Python && own.concerns(root);
        let use_of_environment = match setup {
            None => Setup::None,
            Some(_) if mismatches.iter().any(differs) => Setup::FillsIt,
            Some(_) => Setup::AddsToIt,
        };
        if let Some(environment) = python::active_environment(&run.env)
            && !listing::tracked(&self.copy, &["*.py"])
                .map_err(unready)?
                .is_empty()
        {
            python::stand_in(&environment, use_of_environment, checkout.folder(), layout)
                .map_err(unready)?;
        }
        if let Some(command) = setup {
            let mut env = config.env;
            env.extend(run.env.clone().into_iter().filter(|_| run.root == *root));
            let setup = Run {
                repo: self.state.name.clone(),
                root: root.clone(),
                cwd: root.clone(),
                command,
                env,
                ..run.again(Purpose::Setup)
            };
            set_up(checkout.moved(&setup).map_err(unready)?, execute)?;
            mismatches.clear();
        }
        Ok(Furnished {
            mismatches,
            lacking: installed.lacking,
            doubts,
        })
    }

    /// Whether the change added `file`, which is absolute.
    pub fn has_added(&self, file: &Path) -> bool {
        file.strip_prefix(&self.state.root).is_ok_and(|own| {
            (self.state.changed.as_ref()).is_some_and(|changed| changed.contains(own))
                && self.copy.join(own).symlink_metadata().is_err()
        })
    }
}

fn set_up(setup: Run, execute: Execute) -> Result<(), String> {
    let record = execute(setup.clone()).ok_or("The call was cut short.")?;
    if record.exited_zero() {
        return Ok(());
    }
    let last_words = analyze::last_words(&record);
    Err(format!(
        "The `setup` of {} fails at the base: {}.",
        setup.repo,
        last_words.trim_end_matches('.')
    ))
}

pub fn unready(cause: impl std::fmt::Display) -> String {
    format!("The base checkout cannot be made ready: {cause}.")
}
