//! The test steps, and the other checks, of CI configuration.

pub mod checks;
mod circle;
mod github;
mod gitlab;
pub mod local;
mod test_lines;
pub mod variables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::named::SPECIAL_WORDS;
use crate::budget::{self, Budget};
use crate::discover::Search;
use crate::discover::candidate::Standing;
use crate::discover::checks::{Obstacle, Os};
use crate::error::InputError;
use crate::manifest::yaml;
use crate::runner::promises_tests;
use crate::shell;
use crate::words::mentions;

/// A job, in terms that all CI systems share.
struct Job {
    name: String,
    /// It runs for ordinary changes, and not just for releases or by the clock.
    is_routine: bool,
    /// It runs on pull requests, if its file does, and its failure counts.
    is_gate: bool,
    needs_services: bool,
    /// The file of the repo's own that holds its steps.
    calls: Option<PathBuf>,
    steps: Vec<Script>,
}

/// The shell text of one step.
#[derive(Default)]
struct Script {
    /// Its name, where it has one.
    label: Option<String>,
    /// With the job's matrix unresolved, and then resolved in each way.
    readings: Vec<String>,
    dir: String,
    env: Vec<(String, String)>,
    /// The names in `env` that are there for the CI file's own use, and not for the tests.
    constants: BTreeSet<String>,
    /// As the file has it, where that differs from its readings.
    written: Option<String>,
    obstacle: Option<Obstacle>,
    /// It does not run on pull requests, or may fail.
    is_optional: bool,
}

impl Script {
    /// `reading` after the lines that set its literal variables.
    fn with_env(&self, reading: &str) -> String {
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
    fn may_hold_suite(&self) -> bool {
        matches!(
            self.obstacle,
            None | Some(Obstacle::Secrets | Obstacle::System(Os::Mac))
        )
    }
}

struct System {
    files: fn(&Path) -> Vec<PathBuf>,
    /// Given the root and a file's content. It may stop short once the budget is exhausted.
    jobs: fn(&Path, &Value, &Budget) -> Result<Vec<Job>, InputError>,
    /// Whether a pull request starts the jobs of a file.
    on_pull_request: fn(&Value) -> bool,
}

impl System {
    fn read_jobs(
        &self,
        root: &Path,
        file: &Path,
        document: &Value,
    ) -> Result<Vec<Job>, InputError> {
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

const SYSTEMS: &[System] = &[github::SYSTEM, gitlab::SYSTEM, circle::SYSTEM];

pub fn propose(search: &mut Search) -> Result<(), InputError> {
    let has_stronger_source = !search.candidates.is_empty();
    for system in SYSTEMS {
        for file in (system.files)(search.root) {
            match yaml::read(&file)
                .and_then(|document| system.read_jobs(search.root, &file, &document))
            {
                Ok(jobs) => propose_jobs(search, &file, &jobs)?,
                Err(error) if has_stronger_source => search.unreadable.push(error),
                Err(error) => return Err(error),
            }
        }
    }
    Ok(())
}

/// A suite may be split over steps and jobs, so a file's test lines are proposed together.
fn propose_jobs(search: &mut Search, file: &Path, jobs: &[Job]) -> Result<(), InputError> {
    let file_name = file.file_stem().unwrap_or_default().to_string_lossy();
    let mut groups = Vec::new();
    for job in jobs {
        let mut parts = Vec::new();
        let is_special = !job.is_routine
            || job.needs_services
            || mentions(&job.name, SPECIAL_WORDS)
            || mentions(&job.name, "unstable experimental")
            || mentions(&file_name, SPECIAL_WORDS);
        for script in job.steps.iter().filter(|script| script.may_hold_suite()) {
            let is_labelled =
                !is_special && promises_tests(script.label.as_ref().unwrap_or(&job.name));
            for (found, standing) in test_lines::find(search, file, script, is_labelled)? {
                parts.push((
                    found,
                    if is_special {
                        Standing::Reserve
                    } else {
                        standing
                    },
                ));
            }
        }
        groups.push(parts);
    }
    search.propose_together(groups)
}
