//! Reads CI configuration into jobs and steps, in terms that all CI systems share.

mod circle;
mod github;
mod gitlab;
pub mod local;

pub mod variables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::obstacle::{Obstacle, Os};
use crate::base::budget::{self, Budget};
use crate::base::error::InputError;
use crate::base::shell;
use crate::project::manifest::yaml;

pub struct CiJob {
    pub name: String,
    /// It runs for ordinary changes, and not just for releases or by the clock.
    pub is_routine: bool,
    /// It runs on pull requests, if its file does, and its failure counts.
    pub is_gate: bool,
    pub needs_services: bool,
    /// The file of the repo's own that holds its steps.
    pub calls: Option<PathBuf>,
    pub steps: Vec<CiScript>,
}

/// The shell text of one step.
#[derive(Default)]
pub struct CiScript {
    /// Its name, where it has one.
    pub label: Option<String>,
    /// With the job's matrix unresolved, and then resolved in each way.
    pub readings: Vec<String>,
    pub dir: String,
    env: Vec<(String, String)>,
    /// The names in `env` that are there for the CI file's own use, and not for the tests.
    constants: BTreeSet<String>,
    /// As the file has it, where that differs from its readings.
    pub written: Option<String>,
    pub obstacle: Option<Obstacle>,
    /// It does not run on pull requests, or may fail.
    pub is_optional: bool,
}

impl CiScript {
    /// `reading` after the lines that set its literal variables.
    pub fn with_env(&self, reading: &str) -> String {
        let literal =
            (self.env.iter()).filter(|(name, value)| shell::is_name(name) && !value.contains('$'));
        let lines = literal.map(|(name, value)| {
            let export = if self.constants.contains(name) {
                ""
            } else {
                "export "
            };
            format!("{export}{name}={}\n", shell::quote(value))
        });
        lines.chain([reading.to_owned()]).collect()
    }

    /// Whether a test line of it may do as the full suite. One for macOS or with secrets mostly does.
    pub fn may_hold_suite(&self) -> bool {
        matches!(
            self.obstacle,
            None | Some(Obstacle::Secrets | Obstacle::System(Os::Mac))
        )
    }
}

pub struct System {
    pub files: fn(&Path) -> Vec<PathBuf>,
    /// Given the root and a file's content. It may stop short once the budget is exhausted.
    jobs: fn(&Path, &Value, &Budget) -> Result<Vec<CiJob>, InputError>,
    /// Whether a pull request starts the jobs of a file.
    pub on_pull_request: fn(&Value) -> bool,
}

impl System {
    pub fn read_jobs(
        &self,
        root: &Path,
        file: &Path,
        document: &Value,
    ) -> Result<Vec<CiJob>, InputError> {
        let budget = Budget::default();
        let jobs = (self.jobs)(root, document, &budget)?;
        budget.check(file).map(|()| jobs)
    }
}

/// Pays for `values`, which one more job or step inherits, and tells whether the budget allowed it.
fn inherit<'a>(budget: &Budget, values: impl IntoIterator<Item = &'a Value>) -> bool {
    fn cost(value: &Value) -> usize {
        let entries = yaml::entries(value).map(|(key, value)| key.len() + cost(value));
        let items = value.as_array().into_iter().flatten().map(cost);
        budget::cost([value.as_str().unwrap_or_default()]) + entries.chain(items).sum::<usize>()
    }
    values.into_iter().all(|value| {
        if !budget.is_exhausted() {
            budget.spend(cost(value));
        }
        !budget.is_exhausted()
    })
}

pub const SYSTEMS: &[System] = &[github::SYSTEM, gitlab::SYSTEM, circle::SYSTEM];

pub fn is_ci_file(root: &Path, file: &Path) -> bool {
    SYSTEMS
        .iter()
        .flat_map(|system| (system.files)(root))
        .any(|known| known == file)
}
