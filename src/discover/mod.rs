//! Finds a repo's full-suite command by reading its files. Nothing of the project is executed.

mod candidate;
pub mod checks;
mod ci;
mod globs;
mod inventory;
mod left_out;
mod obstacle;
mod rank;
mod reach;
mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use self::candidate::Assessed;
use self::inventory::Inventory;
use crate::error::InputError;
use crate::runner::Follower;

pub use globs::test_globs;
pub use left_out::LeftOut;

#[derive(Debug, Clone, Default)]
pub struct Discovery {
    pub chosen: Option<Found>,
    /// The candidates that lost, for `--dry-run`.
    pub passed_over: Vec<PassedOver>,
    pub left_out: Vec<LeftOut>,
    /// Where nothing was chosen: commands of independent apps and from the docs. Never run.
    pub suggestions: Vec<Found>,
    /// CI files that could not be read, where a stronger source had a command.
    pub unreadable: Vec<InputError>,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Found {
    /// For `/bin/sh -c`, on one line.
    pub command: String,
    /// Absolute.
    pub dir: PathBuf,
    /// The file that is the evidence; absolute.
    pub file: PathBuf,
    /// Variables of a CI step that look secret, and so are not part of `command`.
    #[serde(skip)]
    pub secrets: BTreeMap<String, String>,
}

impl Found {
    pub fn new(command: impl Into<String>, dir: &Path, file: &Path) -> Self {
        Self {
            command: command.into(),
            dir: dir.to_owned(),
            file: file.to_owned(),
            secrets: BTreeMap::new(),
        }
    }
}

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct PassedOver {
    pub candidate: Found,
    pub reason: Loss,
}

/// Why a candidate lost.
#[derive(Debug, Clone, PartialEq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum Loss {
    #[error("runs no tests")]
    NoTests,
    #[error("watches for changes")]
    Watches,
    #[error("updates snapshots")]
    UpdatesSnapshots,
    #[error("deploys, publishes or uploads (`{0}`)")]
    Publishes(String),
    #[error("calls regress itself")]
    CallsRegress,
    #[error("calls itself")]
    Cycle,
    #[error("needs {0}, which is not there")]
    Missing(String),
    #[error("is a special-purpose run, or needs more than the repo")]
    Special,
    #[error("runs fewer tests")]
    Narrower,
    #[error("is no broader than the chosen command, which comes first")]
    NoBroader,
    #[error("tests only one of several independent projects")]
    OneOfSeveral,
}

/// What the sources need to propose commands for one folder, and what they proposed.
struct Search<'a> {
    root: &'a Path,
    inventory: &'a Inventory,
    follower: Follower,
    candidates: Vec<Assessed>,
    rejected: Vec<PassedOver>,
    unreadable: Vec<InputError>,
    /// CI runs the tests in a CMake build folder.
    ci_runs_ctest: bool,
}

/// Ranks the test commands of the repo at `root`.
pub fn discover(root: &Path) -> Result<Discovery, InputError> {
    let inventory = Inventory::of(root);
    let mut search = Search::run(root, &inventory)?;
    let mut suggestions = Vec::new();
    if search
        .candidates
        .iter()
        .all(|candidate| candidate.found.dir != root)
    {
        suggestions = search.look_into_subprojects()?;
    }
    let winner = rank::winner(&search.candidates, &inventory).filter(|_| suggestions.is_empty());

    let mut passed_over: Vec<PassedOver> = (search.candidates.iter())
        .filter(|candidate| winner.is_none_or(|winner| winner.found != candidate.found))
        .map(|loser| PassedOver {
            candidate: loser.found.clone(),
            reason: winner.map_or(Loss::OneOfSeveral, |winner| rank::loss(loser, winner)),
        })
        .collect();
    passed_over.append(&mut search.rejected);
    let chosen = winner.map(|winner| winner.found.clone());
    let left_out = winner
        .map(|winner| search.left_out(winner))
        .unwrap_or_default();
    if chosen.is_none() {
        suggestions.extend(sources::docs::suggestions(&mut search)?);
    }
    Ok(Discovery {
        chosen,
        passed_over,
        left_out,
        suggestions,
        unreadable: search.unreadable,
    })
}

impl<'a> Search<'a> {
    fn run(root: &'a Path, inventory: &'a Inventory) -> Result<Self, InputError> {
        let mut search = Self {
            root,
            inventory,
            follower: Follower::default(),
            candidates: Vec::new(),
            rejected: Vec::new(),
            unreadable: Vec::new(),
            ci_runs_ctest: false,
        };
        sources::ALL
            .iter()
            .try_for_each(|source| source(&mut search))?;
        Ok(search)
    }

    /// With no command at the root, a lone project below it is the repo's suite. Several are only listed.
    fn look_into_subprojects(&mut self) -> Result<Vec<Found>, InputError> {
        let projects: BTreeSet<&Path> = self
            .inventory
            .files
            .iter()
            .filter_map(|file| file.project.as_deref())
            .collect();
        let from_ci = self
            .candidates
            .iter()
            .map(|candidate| candidate.found.dir.as_path());
        let folders: BTreeSet<PathBuf> = projects
            .into_iter()
            .chain(from_ci)
            .filter(|dir| *dir != self.root)
            .map(Path::to_owned)
            .collect();
        let mut apps: Vec<Found> = Vec::new();
        for folder in &folders {
            if apps.iter().any(|app| folder.starts_with(&app.dir)) {
                continue;
            }
            let mut inner = Search::run(folder, self.inventory)?.candidates;
            inner.extend(
                self.candidates
                    .iter()
                    .filter(|candidate| candidate.found.dir == *folder)
                    .cloned(),
            );
            if let Some(winner) = rank::winner(&inner, self.inventory) {
                apps.push(winner.found.clone());
                self.candidates
                    .retain(|candidate| candidate.found != winner.found);
                self.candidates.insert(0, winner.clone());
            }
        }
        Ok(if apps.len() > 1 { apps } else { Vec::new() })
    }
}
