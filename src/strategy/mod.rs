//! The strategy file: where a repo's tests are, how they run, and what they need.

use std::path::{Path, PathBuf};

use crate::error::InputError;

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
    pub services: Vec<Service>,
    /// Shown when a service is down; never executed.
    pub how_to_start: Option<String>,
    pub local_run: LocalRun,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Service {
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Restriction {
    CiOnly,
    Slow,
    Flaky,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Layer {
    pub name: String,
    pub status: LayerStatus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LayerStatus {
    Configured,
    Planned,
    Deferred,
}

/// Reads the strategy of the repo at `root`.
pub fn load(_root: &Path) -> Result<StrategyFile, InputError> {
    Ok(StrategyFile::Missing)
}
