//! The JSON result of an earlier run, read back.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Frame, Gate, Symptom};
use crate::base::error::InputError;
use crate::base::files::{self, MIB};
use crate::base::shell;
use crate::model::check_kind::CheckKind;
use crate::plan::shard::Timing;
use crate::plan::{Job, Mode, SuiteId};
use crate::runners::{Results, Status};
use crate::source::Revision;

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
    #[serde(default)]
    contents: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct SavedFailure {
    pub test_name: String,
    pub file: Option<PathBuf>,
    pub variant: Option<String>,
    pub suite: Option<SuiteId>,
    error: String,
    frame: Option<String>,
    /// Missing from a result that was taken from stdout, and from one of version 0.1.
    pub errors: Option<Vec<Symptom>>,
}

impl SavedFailure {
    pub fn symptoms(&self) -> Vec<Symptom> {
        let brief = || Symptom {
            message: self.error.clone(),
            frames: Vec::from_iter(self.frame.as_deref().and_then(Frame::parse)),
        };
        self.errors.clone().unwrap_or_else(|| vec![brief()])
    }
}

#[derive(Debug, Deserialize)]
pub struct SavedRun {
    pub repo: String,
    pub mode: Mode,
    kind: Option<CheckKind>,
    command: Option<String>,
    cwd: Option<PathBuf>,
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
    pub variant: Option<String>,
    pub status: Status,
    duration_ms: Option<u64>,
}

impl SavedRun {
    pub fn has_suite(&self, suite: &SuiteId) -> bool {
        let command = shell::one_line(&suite.command);
        self.suites.iter().any(|own| own.command == command)
    }

    /// `text` from this run, with the paths that it would have had in the checkout of `run`.
    pub fn as_today(&self, text: &str, job: &Job) -> String {
        let depth =
            (job.shown_folder().strip_prefix(&job.suite.root)).map_or(0, |it| it.iter().count());
        let root = self.cwd.as_ref().and_then(|cwd| cwd.ancestors().nth(depth));
        match root.filter(|root| root.parent().is_some()) {
            Some(root) => text.replace(&*root.to_string_lossy(), &job.suite.root.to_string_lossy()),
            None => text.to_owned(),
        }
    }

    /// The tests of a run, as a baseline would hold them.
    pub fn of(job: &Job, results: &Results) -> Self {
        let saved = |test: &crate::runners::TestCase| SavedTest {
            name: test.name.clone(),
            file: test.file_in(&job.suite.root),
            variant: test.variant.clone(),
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
            repo: job.suite.repo.clone(),
            mode: job.mode,
            kind: None,
            command: None,
            cwd: None,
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

    /// Whether it was taken on the tree that `today` describes.
    pub fn is_of(&self, today: &Revision) -> bool {
        let is_same = |saved: &SavedRepo| {
            (saved.head == today.head && saved.worktree_fingerprint == today.worktree_fingerprint)
                || today.contents.iter().any(|id| saved.contents.contains(id))
        };
        (self.repos.iter()).any(|saved| saved.repo == today.repo && is_same(saved))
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
    files::parse_json(path, &files::decode_strictly(path, &bytes)?).map_err(|error| InputError {
        next_step: next_step.to_owned(),
        ..error
    })
}
