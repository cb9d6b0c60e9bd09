//! The JSON result of an earlier run, read back.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::error::InputError;
use crate::files::{self, MIB};
use crate::runner::Status;

const LIMIT: u64 = 1024 * MIB;

const NEXT_STEP: &str = "Save a baseline with `regress full --json FILE`.";

#[derive(Debug, Deserialize)]
pub struct Baseline {
    #[serde(rename = "schema_version")]
    _marks_it_as_ours: u32,
    pub runs: Vec<SavedRun>,
}

#[derive(Debug, Deserialize)]
pub struct SavedRun {
    pub repo: String,
    pub metrics: Option<SavedMetrics>,
    /// Missing from a result that was taken from stdout.
    pub tests: Option<Vec<SavedTest>>,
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
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let bytes = files::read_bytes(path, LIMIT)?
            .ok_or_else(|| InputError::new(path, "does not exist", NEXT_STEP))?;
        let baseline: Self =
            files::parse_json(path, &files::decode(bytes)).map_err(|error| InputError {
                next_step: NEXT_STEP.to_owned(),
                ..error
            })?;
        if baseline.runs.iter().all(|run| run.metrics.is_none()) {
            return Err(InputError::new(
                path,
                "holds no test results to compare with",
                NEXT_STEP,
            ));
        }
        Ok(baseline)
    }
}
