//! The JSON result of an earlier call, read back.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::RunEntry;
use crate::base::error::InputError;
use crate::base::files::{self, MIB};
use crate::base::shell;
use crate::plan::shard::Timing;
use crate::plan::{Job, SuiteId};
use crate::source::Revision;

const LIMIT: u64 = 1024 * MIB;

const NEXT_STEP: &str = "Save a baseline with `regress full --json FILE`.";

#[derive(Debug, Deserialize)]
pub struct Baseline {
    #[serde(rename = "schema_version")]
    _marks_it_as_ours: u32,
    pub runs: Vec<RunEntry>,
    #[serde(default)]
    repos: Vec<Revision>,
}

impl Baseline {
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

    /// Whether it was taken on the tree that `today` describes.
    pub fn is_of(&self, today: &Revision) -> bool {
        let is_same = |saved: &Revision| {
            (saved.head == today.head && saved.worktree_fingerprint == today.worktree_fingerprint)
                || today.contents.iter().any(|id| saved.contents.contains(id))
        };
        (self.repos.iter()).any(|saved| saved.repo == today.repo && is_same(saved))
    }

    pub fn timings(&self) -> Vec<Timing> {
        self.runs.iter().flat_map(RunEntry::timings).collect()
    }
}

impl RunEntry {
    pub fn has_suite(&self, suite: &SuiteId) -> bool {
        let command = shell::one_line(&suite.command);
        self.suites.iter().any(|own| own.command == command)
    }

    /// `text` from this run, with the paths that it would have had in the checkout of `job`.
    pub fn as_today(&self, text: &str, job: &Job) -> String {
        let today = &job.suite.root;
        let depth = (job.shown_folder().strip_prefix(today)).map_or(0, |it| it.iter().count());
        let root = Path::new(&self.cwd).ancestors().nth(depth);
        match root.filter(|root| root.parent().is_some()) {
            Some(root) => text.replace(&*root.to_string_lossy(), &today.to_string_lossy()),
            None => text.to_owned(),
        }
    }

    /// One for each of its suites.
    fn timings(&self) -> Vec<Timing> {
        let mut files: HashMap<PathBuf, u64> = HashMap::new();
        for test in self.tests.iter().flatten() {
            if let (Some(file), Some(milliseconds)) = (&test.file, test.duration_ms) {
                let sum = files.entry(file.into()).or_default();
                *sum = sum.saturating_add(milliseconds);
            }
        }
        let timing = |command: &str, milliseconds: Option<u64>| {
            Some(Timing {
                repo: self.repo.clone(),
                kind: self.kind,
                command: command.to_owned(),
                milliseconds: milliseconds?,
                files: files.clone(),
            })
        };
        if self.suites.len() < 2 {
            let command = self.command.as_deref().unwrap_or_default();
            return Vec::from_iter(timing(command, self.duration_ms));
        }
        Vec::from_iter((self.suites.iter()).filter_map(|it| timing(&it.command, it.duration_ms)))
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
