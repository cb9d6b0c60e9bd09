//! Reads CI configuration into jobs and steps, in terms that all CI systems share.

mod checkout;
mod circle;
mod github;
mod gitlab;
pub mod local;
pub mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::obstacle::{Obstacle, Os};
use crate::base::budget::{self, Budget};
use crate::base::error::InputError;
use crate::base::shell;
use crate::base::words::{lists, mentions};
use crate::project::manifest::yaml;

/// When CI runs a job or a step, from the most to the least usual.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trigger {
    #[default]
    PullRequest,
    Push,
    /// Only when somebody asks for it: with a label, a comment, a variable or a button.
    OptIn,
    /// For releases, by the clock, or apart from any change.
    Occasion,
}

#[derive(Default)]
pub struct CiJob {
    pub name: String,
    pub trigger: Trigger,
    /// Its failure does not count.
    pub may_fail: bool,
    /// It has one of the CI system's environments, which are there for deployments.
    pub deploys: bool,
    pub needs_services: bool,
    /// The jobs without which it does not start.
    waits_for: Vec<String>,
    /// The files of the repo's own that hold its steps.
    pub calls: Vec<WorkflowCall>,
    pub steps: Vec<CiScript>,
}

impl CiJob {
    /// One whose steps are those of the template or orb `source`, which is not in the repo.
    fn from_elsewhere(name: &str, source: &str) -> Self {
        let script = CiScript {
            obstacle: Some(Obstacle::Action(source.to_owned())),
            ..CiScript::default()
        };
        Self {
            name: name.to_owned(),
            steps: vec![script],
            ..Self::default()
        }
    }

    /// Whether it runs for ordinary changes, without being asked.
    pub fn is_routine(&self) -> bool {
        self.trigger <= Trigger::Push
    }

    /// Whether it tries versions of the dependencies that are not released yet.
    pub fn is_for_prereleases(&self) -> bool {
        let asks_for_one = |word: &str| {
            lists("--pre --prerelease=allow", word)
                || word.ends_with("@canary")
                || word.ends_with("@next")
        };
        let mut texts = self.steps.iter().filter_map(|step| step.readings.first());
        mentions(
            &self.name.replace("pre-release", "prerelease"),
            PRERELEASE_WORDS,
        ) || texts.any(|text| text.split_whitespace().any(asks_for_one))
    }
}

const PRERELEASE_WORDS: &str = "prerelease prereleases canary upcoming devdeps";

/// A job's use of another file's jobs.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorkflowCall {
    pub file: PathBuf,
    pub inputs: BTreeMap<String, String>,
}

impl WorkflowCall {
    /// The file's content, with the given inputs in place of the defaults.
    pub fn read(&self) -> Result<Value, InputError> {
        let mut document = yaml::read(&self.file)?;
        let declared = document.pointer_mut("/on/workflow_call/inputs");
        for (name, input) in declared
            .and_then(Value::as_object_mut)
            .into_iter()
            .flatten()
        {
            if let Some(value) = self.inputs.get(name) {
                *input = serde_json::json!({ "default": value });
            }
        }
        Ok(document)
    }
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
    /// [`Obstacle::Secrets`] also stands for a sign-in earlier in the job.
    pub obstacle: Option<Obstacle>,
    /// Its obstacle is only that every step of its job gets some secret.
    pub only_inherits_secrets: bool,
    /// It leaves the later steps signed in somewhere.
    signs_in: bool,
    /// What its own condition asks for, beside its job's.
    pub trigger: Trigger,
    pub may_fail: bool,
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
    /// Whether a pull request or a push can start the jobs of a file.
    pub is_for_changes: fn(&Value) -> bool,
}

impl System {
    pub fn read_jobs(
        &self,
        root: &Path,
        file: &Path,
        document: &Value,
    ) -> Result<Vec<CiJob>, InputError> {
        let budget = Budget::default();
        let mut jobs = (self.jobs)(root, document, &budget)?;
        budget.check(file)?;
        pass_on_triggers(&mut jobs);
        for job in &mut jobs {
            job.steps.iter_mut().for_each(checkout::resolve);
            pass_on_sign_in(job);
        }
        Ok(jobs)
    }
}

/// Some projects have an environment only to keep the secrets of their tests.
fn is_for_deployments(environment: &Value) -> bool {
    !mentions(&environment.to_string(), "ci test tests testing")
}

/// A job runs no more often than those that it waits for.
fn pass_on_triggers(jobs: &mut [CiJob]) {
    const LONGEST_CHAIN: usize = 8;
    for _ in 0..LONGEST_CHAIN {
        let triggers: BTreeMap<String, Trigger> =
            (jobs.iter().map(|job| (job.name.clone(), job.trigger))).collect();
        for job in &mut *jobs {
            let awaited = job.waits_for.iter().filter_map(|name| triggers.get(name));
            job.trigger = awaited.copied().fold(job.trigger, Trigger::max);
        }
    }
}

fn pass_on_sign_in(CiJob { steps, trigger, .. }: &mut CiJob) {
    let signs_in = |step: &CiScript| {
        step.signs_in || (step.readings.iter().take(1)).any(|text| text.lines().any(is_sign_in))
    };
    let first = (steps.iter()).position(|step| step.trigger <= *trigger && signs_in(step));
    let first = first.unwrap_or(steps.len());
    for step in &mut steps[first..] {
        step.obstacle.get_or_insert(Obstacle::Secrets);
        step.only_inherits_secrets = false;
    }
}

/// Programs that work with an account at some service.
pub const SERVICE_CLIENTS: &str = "oc az aws gcloud gh vercel netlify firebase heroku fly flyctl eas wrangler supabase vault doppler \
    infisical wandb huggingface-cli fossa snyk codeql ansible-playbook pulumi";

fn is_sign_in(line: &str) -> bool {
    let is_client =
        |word| lists(SERVICE_CLIENTS, word) || lists("docker podman helm npm cargo expo", word);
    let words: Vec<&str> = line.split_whitespace().collect();
    words
        .windows(2)
        .any(|pair| is_client(pair[0]) && lists("login auth configure registry ecr", pair[1]))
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
