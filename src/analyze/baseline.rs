//! The JSON result of an earlier run, read back.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Gate;
use crate::check_kind::CheckKind;
use crate::error::InputError;
use crate::files::{self, MIB};
use crate::plan::shard::Timing;
use crate::plan::{Mode, Run};
use crate::runner::{Results, Status};

const LIMIT: u64 = 1024 * MIB;

const NEXT_STEP: &str = "Save a baseline with `regress full --json FILE`.";

#[derive(Debug, Deserialize)]
pub struct Baseline {
    #[serde(rename = "schema_version")]
    _marks_it_as_ours: u32,
    pub runs: Vec<SavedRun>,
    #[serde(default)]
    repos: Vec<SavedRepo>,
}

#[derive(Debug, Deserialize)]
struct SavedRepo {
    repo: String,
    head: Option<String>,
    worktree_fingerprint: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct SavedFailure {
    pub test_name: String,
    pub file: Option<PathBuf>,
    pub error: String,
    pub frame: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct SavedRun {
    pub repo: String,
    pub mode: Mode,
    kind: Option<CheckKind>,
    command: Option<String>,
    duration_ms: Option<u64>,
    pub result: Option<Gate>,
    pub exit_code: Option<i32>,
    #[serde(default)]
    pub partial: bool,
    #[serde(default)]
    pub failures: Vec<SavedFailure>,
    pub metrics: Option<SavedMetrics>,
    /// Missing from a result that was taken from stdout.
    pub tests: Option<Vec<SavedTest>>,
    /// Missing from a result of version 0.1.
    #[serde(default)]
    suites: Vec<SavedSuite>,
}

#[derive(Debug, Deserialize)]
struct SavedSuite {
    command: String,
    duration_ms: Option<u64>,
}

#[derive(Debug, Deserialize)]
pub struct SavedMetrics {
    pub total: usize,
    pub skipped: usize,
}

#[derive(Debug, Clone, Deserialize)]
pub struct SavedTest {
    pub name: String,
    pub file: Option<PathBuf>,
    pub status: Status,
    duration_ms: Option<u64>,
}

impl SavedRun {
    /// The tests of a run, as a baseline would hold them.
    pub fn of(run: &Run, results: &Results) -> Self {
        let saved = |test: &crate::runner::TestCase| SavedTest {
            name: test.name.clone(),
            file: test.file_in(&run.root),
            status: test.status,
            duration_ms: None,
        };
        let tests: Vec<SavedTest> = results.tests().map(saved).collect();
        let metrics = SavedMetrics {
            total: tests.len(),
            skipped: tests
                .iter()
                .filter(|test| test.status == Status::Skip)
                .count(),
        };
        Self {
            repo: run.repo.clone(),
            mode: run.mode,
            kind: None,
            command: None,
            duration_ms: None,
            result: None,
            exit_code: None,
            partial: false,
            failures: Vec::new(),
            metrics: Some(metrics),
            tests: Some(tests),
            suites: Vec::new(),
        }
    }
}

impl Baseline {
    pub fn of(runs: Vec<SavedRun>) -> Self {
        Self {
            _marks_it_as_ours: 1,
            runs,
            repos: Vec::new(),
        }
    }

    /// Whether it was taken on this very commit and working tree of `repo`.
    pub fn is_of(&self, repo: &str, head: &Option<String>, fingerprint: &Option<String>) -> bool {
        self.repos.iter().any(|saved| {
            saved.repo == repo && saved.head == *head && saved.worktree_fingerprint == *fingerprint
        })
    }

    pub fn read(path: &Path) -> Result<Self, InputError> {
        let cause = "holds no test results to compare with";
        Some(Self::read_any(path)?)
            .filter(Self::has_tests)
            .ok_or_else(|| InputError::new(path, cause, NEXT_STEP))
    }

    /// Also one without per-test results, whose runs still have durations.
    pub fn read_any(path: &Path) -> Result<Self, InputError> {
        read_result(path, NEXT_STEP)
    }

    pub fn has_tests(&self) -> bool {
        self.runs.iter().any(|run| run.metrics.is_some())
    }

    pub fn timings(&self) -> Vec<Timing> {
        let timing = |run: &SavedRun| {
            let mut files: HashMap<PathBuf, u64> = HashMap::new();
            for test in run.tests.iter().flatten() {
                if let (Some(file), Some(milliseconds)) = (&test.file, test.duration_ms) {
                    let sum = files.entry(file.clone()).or_default();
                    *sum = sum.saturating_add(milliseconds);
                }
            }
            let commands = match &run.suites[..] {
                [] | [_] => vec![(run.command.clone().unwrap_or_default(), run.duration_ms)],
                several => Vec::from_iter(
                    several
                        .iter()
                        .map(|it| (it.command.clone(), it.duration_ms)),
                ),
            };
            Vec::from_iter(commands.into_iter().filter_map(|(command, milliseconds)| {
                Some(Timing {
                    repo: run.repo.clone(),
                    kind: run.kind.unwrap_or(CheckKind::Test),
                    command,
                    milliseconds: milliseconds?,
                    files: files.clone(),
                })
            }))
        };
        self.runs.iter().flat_map(timing).collect()
    }
}

/// Reads a JSON result, or those of its fields that `T` has.
pub fn read_result<T: DeserializeOwned>(path: &Path, next_step: &str) -> Result<T, InputError> {
    let bytes = files::read_bytes(path, LIMIT)?
        .ok_or_else(|| InputError::new(path, "does not exist", next_step))?;
    files::parse_json(path, &files::decode(bytes)).map_err(|error| InputError {
        next_step: next_step.to_owned(),
        ..error
    })
}
