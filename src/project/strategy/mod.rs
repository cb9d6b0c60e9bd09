//! The strategy file: where a repo's tests are, how they run, and what they need.
//!
//! `tables` reads the rows and layers, `cell` by cell. `prerequisites` finds each row's subsection, whose `bullets` name
//! `env_vars` and `services`. `template` writes a new file.

mod bullets;
pub mod cell;
mod env_vars;
mod prerequisites;
mod services;
mod tables;
pub mod template;

use std::path::{Path, PathBuf};

use derive_more::Display;
use serde::{Deserialize, Serialize};

use crate::base::error::InputError;
use crate::base::files;
use crate::base::markdown::{BlockKind, Markdown, Section, inline};

/// Where a repo keeps its strategy.
pub const PATH: &str = ".claude/skills/test-strategy/SKILL.md";

/// What a repo has at [`PATH`].
#[derive(Debug, Clone, PartialEq)]
pub enum StrategyFile {
    Missing,
    /// It has no `## Test Map`, so nothing in it is used.
    Older,
    Current(Strategy),
}

impl StrategyFile {
    pub fn current(self) -> Option<Strategy> {
        match self {
            Self::Current(strategy) => Some(strategy),
            Self::Missing | Self::Older => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Strategy {
    pub repo_id: Option<String>,
    /// Never empty; the first row is the repo itself.
    pub rows: Vec<Row>,
    pub layers: Vec<Layer>,
}

/// A row of Test Locations, joined with its prerequisites.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// Normalised, and relative to the repo's root.
    pub location: PathBuf,
    pub repo: String,
    pub layers: Vec<String>,
    /// Globs.
    pub test_files: Vec<String>,
    /// `None` where the cell says `none`.
    pub command: Option<String>,
    /// Normalised, and relative to the repo's root.
    pub run_from: PathBuf,
    pub prerequisites: Prerequisites,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Prerequisites {
    pub env_vars: Vec<String>,
    pub services: Vec<NeededService>,
    /// Shown when a service is down; never executed.
    pub how_to_start: Option<String>,
    pub local_run: LocalRun,
}

#[derive(Debug, Clone, PartialEq)]
pub struct NeededService {
    pub name: String,
    pub check: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum LocalRun {
    #[default]
    Yes,
    OnRequest(Restriction),
}

/// Why a location runs only when `--include` asks for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, Display)]
#[display(rename_all = "kebab-case")]
pub enum Restriction {
    CiOnly,
    Slow,
    Flaky,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Layer {
    pub name: String,
    pub status: LayerStatus,
    /// Relative to the repo's root.
    pub locations: Vec<PathBuf>,
}

impl Layer {
    /// Its name and status, if it is never run.
    pub fn as_idle(&self) -> Option<String> {
        let is_idle = self.status != LayerStatus::Configured;
        is_idle.then(|| format!("{} ({})", self.name, self.status))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
#[display(rename_all = "lowercase")]
pub enum LayerStatus {
    Configured,
    Planned,
    Deferred,
}

const REPO_ID: &str = "Repo ID";
const LOCATIONS: &str = "Test Locations";
const LAYERS: &str = "Layers";
const PREREQUISITES: &str = "Run Prerequisites";
const TEST_MAP: &str = "Test Map";

/// Reads the strategy of the repo at `root`.
pub fn load(root: &Path) -> Result<StrategyFile, InputError> {
    Ok(read(root, parse)?.unwrap_or(StrategyFile::Missing))
}

/// The Repo ID alone, which an older strategy has too.
pub fn repo_id(root: &Path) -> Result<Option<String>, InputError> {
    Ok(read(root, parse_repo_id)?.flatten())
}

fn read<T>(
    root: &Path,
    parse: fn(&Markdown) -> Result<T, InputError>,
) -> Result<Option<T>, InputError> {
    let file = root.join(PATH);
    files::read_text_strictly(&file)?
        .map(|text| parse(&Markdown::parse(&text)))
        .transpose()
        .map_err(|error| InputError { file, ..error })
}

/// An error at this line of the strategy. [`read`] adds the file.
fn fault(line: usize, cause: impl Into<String>, next_step: impl Into<String>) -> InputError {
    InputError::new(Path::new(PATH), cause, next_step).at_line(line)
}

fn parse(document: &Markdown) -> Result<StrategyFile, InputError> {
    check_nothing_is_hidden(document)?;
    let Some(&marker) = sections(document, TEST_MAP).first() else {
        return Ok(StrategyFile::Older);
    };
    let locations = only_section(document, LOCATIONS)?.ok_or_else(|| {
        fault(
            marker.line,
            "there is a `## Test Map` but no `## Test Locations`",
            "Add that section and its table.",
        )
    })?;
    let repo_id = parse_repo_id(document)?;
    let mut rows = tables::locations(locations, repo_id.as_deref())?;
    prerequisites::attach(document, &mut rows)?;
    let layers = tables::layers(&sections(document, LAYERS))?;
    Ok(StrategyFile::Current(Strategy {
        repo_id,
        rows,
        layers,
    }))
}

/// A forgotten fence must not turn a current strategy into an older one, or drop its last rows.
fn check_nothing_is_hidden(document: &Markdown) -> Result<(), InputError> {
    let Some(unclosed) = &document.unclosed else {
        return Ok(());
    };
    let hides_section = unclosed
        .hidden
        .lines()
        .filter(|line| line.trim_start().starts_with('#'))
        .any(|heading| {
            [LOCATIONS, PREREQUISITES, TEST_MAP]
                .iter()
                .any(|name| inline::is_label(heading, name))
        });
    let last = document
        .sections()
        .filter(|section| section.level <= 2)
        .last();
    if hides_section || last.is_some_and(|last| last.is(LOCATIONS) || last.is(PREREQUISITES)) {
        return Err(fault(
            unclosed.line,
            "this code fence or comment is never closed, so it hides the rest of the file",
            "Close it.",
        ));
    }
    Ok(())
}

/// The sections of this name. They may be deeper than `##` only where Test Locations is too.
fn sections<'a>(document: &'a Markdown, name: &str) -> Vec<Section<'a>> {
    let locations = document.sections().filter(|section| section.is(LOCATIONS));
    let deepest = locations.map(|it| it.level).min().unwrap_or(2).max(2);
    let is_it = |section: &Section| section.level <= deepest && section.is(name);
    document.sections().filter(is_it).collect()
}

fn only_section<'a>(document: &'a Markdown, name: &str) -> Result<Option<Section<'a>>, InputError> {
    match sections(document, name)[..] {
        [] => Ok(None),
        [section] => Ok(Some(section)),
        [first, second, ..] => Err(fault(
            second.line,
            format!("`## {name}` is already on line {}", first.line),
            "Keep one of the two sections.",
        )),
    }
}

fn parse_repo_id(document: &Markdown) -> Result<Option<String>, InputError> {
    let first = only_section(document, REPO_ID)?.and_then(|section| section.blocks.first());
    let Some(block) = first.filter(|block| !matches!(block.kind, BlockKind::Heading { .. })) else {
        return Ok(None);
    };
    let name = match inline::split_remark(&block.text) {
        (label, Some(id)) if ["id", "repoid"].contains(&&*inline::key(label)) => inline::name(id),
        _ => inline::name(&block.text),
    };
    let id = name
        .split_whitespace()
        .next()
        .map(|word| inline::unwrap(word.trim_end_matches(['.', ','])));
    Ok(id.filter(|id| !cell::is_none(id)).map(str::to_owned))
}

#[cfg(test)]
mod tests;
