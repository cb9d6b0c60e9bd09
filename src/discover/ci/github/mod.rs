//! GitHub Actions.

mod matrix;
mod secrets;
mod trigger;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use self::matrix::MatrixRow;
use super::checkout::ROOT;
use super::{CiJob, CiScript, System, Trigger, WorkflowCall, inherit, is_for_deployments};
use crate::base::budget::Budget;
use crate::base::error::InputError;
use crate::base::words::mentions;
use crate::discover::obstacle::{Obstacle, Os};
use crate::project::manifest::{self, UNKNOWN, yaml};

pub const SYSTEM: System = System {
    files,
    jobs,
    is_for_changes: trigger::is_for_changes,
};

/// GitHub's limit for composite actions that use each other.
const MAX_ACTION_DEPTH: usize = 10;

fn files(root: &Path) -> Vec<PathBuf> {
    // Gitea and Forgejo read the same format.
    let mut files: Vec<PathBuf> = [".github", ".gitea", ".forgejo"]
        .into_iter()
        .flat_map(|folder| crate::base::files::entries(&root.join(folder).join("workflows")))
        .filter(|path| {
            path.extension()
                .is_some_and(|ending| ending == "yml" || ending == "yaml")
        })
        .collect();
    files.sort_by_key(|path| {
        (
            !mentions(
                &path.file_stem().unwrap_or_default().to_string_lossy(),
                "ci test tests main",
            ),
            path.clone(),
        )
    });
    files
}

fn jobs(root: &Path, workflow: &Value, budget: &Budget) -> Result<Vec<CiJob>, InputError> {
    let text = workflow.to_string();
    let read_names = names_read_in(&text);
    let trigger = trigger::of_workflow(workflow);
    let declared = &workflow["on"]["workflow_call"]["inputs"];
    let mut jobs = Vec::new();
    for (name, job) in yaml::entries(&workflow["jobs"]) {
        if !inherit(budget, [declared, &workflow["env"]]) {
            break;
        }
        let frame = StepContext {
            inputs: defaults(declared),
            env: [workflow, job].into_iter().flat_map(variables).collect(),
            ..StepContext::default()
        };
        let Some(condition) = trigger::of_condition(job, &|name| frame.input(name)) else {
            continue;
        };
        let reader = JobReader {
            root,
            workflow,
            job,
            rows: matrix::rows(&job["strategy"]["matrix"]),
            read_names: &read_names,
            budget,
        };
        let mut steps = reader.steps(&job["steps"], &frame)?;
        steps.extend(foreign_action(job));
        jobs.push(CiJob {
            name: name.clone(),
            trigger: trigger.max(condition),
            may_fail: job["continue-on-error"] == true,
            deploys: job.get("environment").is_some_and(is_for_deployments),
            needs_services: job.get("services").is_some(),
            waits_for: waits_for(job),
            calls: reader.calls(&frame),
            steps,
        });
    }
    Ok(jobs)
}

fn waits_for(job: &Value) -> Vec<String> {
    let runs_anyway = mentions(job["if"].as_str().unwrap_or_default(), "always cancelled");
    let needs = yaml::items(&job["needs"]).into_iter();
    (needs.filter(|_| !runs_anyway).filter_map(yaml::scalar)).collect()
}

fn variables(level: &Value) -> impl Iterator<Item = (String, String)> {
    yaml::scalars(&level["env"])
}

/// The values that the `declared` inputs of an action or workflow have unless they are given.
fn defaults(declared: &Value) -> BTreeMap<String, String> {
    let default = |(name, input): (&String, &Value)| {
        let absent = if input["required"] == true {
            UNKNOWN
        } else {
            ""
        };
        let value = yaml::scalar(&input["default"]);
        (name.clone(), value.unwrap_or(absent.to_owned()))
    };
    yaml::entries(declared).map(default).collect()
}

/// What steps get from their job, and from the composite actions that they stand in.
#[derive(Default, Clone)]
struct StepContext {
    inputs: BTreeMap<String, String>,
    env: BTreeMap<String, String>,
    /// The folders of those actions, outermost first.
    actions: Vec<String>,
    trigger: Trigger,
    may_fail: bool,
    has_secrets: bool,
}

impl StepContext {
    fn input(&self, expression: &str) -> Option<String> {
        let value = self.inputs.get(expression.strip_prefix("inputs.")?)?;
        (!value.contains('$')).then(|| value.clone())
    }
}

struct JobReader<'a> {
    root: &'a Path,
    workflow: &'a Value,
    job: &'a Value,
    rows: Vec<MatrixRow>,
    read_names: &'a BTreeSet<&'a str>,
    budget: &'a Budget,
}

impl JobReader<'_> {
    fn steps(&self, steps: &Value, outer: &StepContext) -> Result<Vec<CiScript>, InputError> {
        let inherited = [
            &self.workflow["on"]["workflow_call"],
            &self.workflow["env"],
            &self.workflow["defaults"],
            &self.job["env"],
            &self.job["defaults"],
            &self.job["strategy"],
            &self.job["runs-on"],
        ];
        let mut scripts = Vec::new();
        for step in yaml::items(steps) {
            if !inherit(self.budget, inherited) {
                break;
            }
            let Some(condition) = trigger::of_condition(step, &|name| outer.input(name)) else {
                continue;
            };
            let mut frame = outer.clone();
            frame.trigger = frame.trigger.max(condition);
            frame.may_fail |= step["continue-on-error"] == true;
            frame.has_secrets |= secrets::are_given_to(step);
            frame.env.extend(variables(step));
            match step["uses"].as_str() {
                Some(folder) if folder.starts_with("./") => {
                    scripts.extend(self.own_action(folder, step, frame)?);
                }
                Some(_) => scripts.extend(foreign_action(step).map(|action| CiScript {
                    trigger: frame.trigger,
                    may_fail: frame.may_fail,
                    dir: self.action_dir(step, &frame),
                    ..action
                })),
                None => scripts.extend(self.scripts(step, &frame)),
            }
        }
        Ok(scripts)
    }

    /// The steps of the repo's own composite action in `folder`.
    fn own_action(
        &self,
        folder: &str,
        step: &Value,
        mut frame: StepContext,
    ) -> Result<Vec<CiScript>, InputError> {
        let file = manifest::first_present(&self.root.join(folder), &["action.yml", "action.yaml"]);
        let action = file.map_or(Ok(Value::Null), |file| yaml::read(&file))?;
        if frame.actions.len() >= MAX_ACTION_DEPTH
            || frame.actions.iter().any(|open| open == folder)
            || !inherit(self.budget, [&action])
        {
            return Ok(Vec::new());
        }
        let mut inputs = defaults(&action["inputs"]);
        for (name, value) in yaml::scalars(&step["with"]) {
            frame.has_secrets |= secrets::is_read_in(&value);
            inputs.insert(name, self.fill(&value, &frame, &MatrixRow::new()));
        }
        frame.inputs = inputs;
        frame.actions.push(folder.to_owned());
        self.steps(&action["runs"]["steps"], &frame)
    }

    /// The folder that an action from elsewhere is told to work in.
    fn action_dir(&self, step: &Value, frame: &StepContext) -> String {
        let dir = step["with"]["working-directory"].as_str().unwrap_or(".");
        self.fill(dir, frame, &MatrixRow::new())
    }

    /// The repo's own workflow that the job consists of, once for each set of inputs.
    fn calls(&self, frame: &StepContext) -> Vec<WorkflowCall> {
        let file = (self.job["uses"].as_str()).and_then(|uses| uses.strip_prefix("./"));
        let call = |row: &MatrixRow| {
            let inputs = yaml::scalars(&self.job["with"]);
            Some(WorkflowCall {
                file: self.root.join(file?),
                inputs: (inputs.map(|(name, value)| (name, self.fill(&value, frame, row))))
                    .collect(),
            })
        };
        match &self.rows[..] {
            [] => Vec::from_iter(call(&MatrixRow::new())),
            rows => rows.iter().filter_map(call).collect(),
        }
    }

    /// `text` with its expressions filled in.
    fn fill(&self, text: &str, frame: &StepContext, row: &MatrixRow) -> String {
        let value = |name: &str| match name.split_once('.') {
            _ if name.starts_with('\'') => Some(name.trim_matches('\'').to_owned()),
            Some(("env", name)) => frame.env.get(name).cloned(),
            Some(("inputs", name)) => frame.inputs.get(name).cloned(),
            Some(("matrix", name)) => row.get(name).cloned(),
            Some(("github", "workspace")) => Some(ROOT.to_owned()),
            Some(("github", "action_path")) => Some(format!(
                "{ROOT}{}",
                frame.actions.last()?.strip_prefix('.')?
            )),
            _ => None,
        };
        manifest::interpolate(text, "$", self.budget, |expression| {
            // Without its secret, `secrets.KEY || 'dummy'` is the dummy.
            let name = match expression.split_once("||") {
                Some((first, fallback)) if first.starts_with("secrets.") => fallback.trim(),
                _ => expression,
            };
            let found = value(name).filter(|value| !value.contains("${{") && !name.contains("=="));
            found.unwrap_or_else(|| UNKNOWN.to_owned())
        })
    }

    /// A job's `defaults` do not reach into a composite action.
    fn setting<'s>(&'s self, key: &str, step: &'s Value, frame: &StepContext) -> Option<&'s str> {
        let defaults = [self.job, self.workflow].map(|level| &level["defaults"]["run"]);
        let defaults = defaults.into_iter().filter(|_| frame.actions.is_empty());
        ([step].into_iter().chain(defaults)).find_map(|level| level[key].as_str())
    }

    /// A `run` step, once for each folder that the matrix gives it.
    fn scripts(&self, step: &Value, frame: &StepContext) -> Vec<CiScript> {
        let Some(text) = step["run"].as_str() else {
            return Vec::new();
        };
        let dir = self
            .setting("working-directory", step, frame)
            .unwrap_or(".");
        if !dir.contains("matrix.") || self.rows.is_empty() {
            // Of all that a matrix varies, only this is known to run more tests.
            let unresolved: MatrixRow = (self.rows.iter().flatten())
                .filter(|(_, value)| *value == "--all-features")
                .map(|(name, value)| (name.clone(), value.clone()))
                .collect();
            return vec![self.script(step, text, dir, frame, &unresolved, &self.rows)];
        }
        let mut scripts: Vec<CiScript> = (self.rows.iter())
            .map(|row| self.script(step, text, dir, frame, row, &[]))
            .collect();
        scripts.dedup_by(|one, other| one.dir == other.dir && one.readings == other.readings);
        scripts
    }

    /// The step under `row`, with further readings under the `other_rows`.
    fn script(
        &self,
        step: &Value,
        text: &str,
        dir: &str,
        frame: &StepContext,
        row: &MatrixRow,
        other_rows: &[MatrixRow],
    ) -> CiScript {
        let rows = [row].into_iter().chain(other_rows);
        let mut readings: Vec<String> = rows.map(|row| self.fill(text, frame, row)).collect();
        readings.dedup();
        let shares_secrets = [self.workflow, self.job]
            .into_iter()
            .any(secrets::are_shared_by);
        let own_obstacle = self.obstacle(step, frame);
        CiScript {
            label: yaml::scalar(&step["name"]),
            readings,
            written: Some(text.to_owned()),
            only_inherits_secrets: shares_secrets && own_obstacle.is_none(),
            obstacle: own_obstacle.or(shares_secrets.then_some(Obstacle::Secrets)),
            trigger: frame.trigger,
            may_fail: frame.may_fail,
            signs_in: false,
            constants: (frame.env.keys())
                .filter(|name| {
                    step["env"].get(name).is_none() && is_constant(name, self.read_names)
                })
                .cloned()
                .collect(),
            dir: self.fill(dir, frame, row),
            env: (frame.env.iter())
                .map(|(name, value)| (name.clone(), self.fill(value, frame, row)))
                .collect(),
        }
    }

    fn obstacle(&self, step: &Value, frame: &StepContext) -> Option<Obstacle> {
        let condition = (step["if"].as_str()).filter(|condition| !condition.contains('!'));
        let machine = self.job["runs-on"].to_string();
        let machine = if machine.contains("matrix.") {
            self.job["strategy"]["matrix"].to_string()
        } else {
            machine
        };
        let system = (condition.and_then(Os::named_in)).or_else(|| Os::named_in(&machine));
        let other_shell = (self.setting("shell", step, frame))
            .filter(|shell| !shell.starts_with("bash") && !shell.starts_with("sh"));
        (system.and_then(Os::obstacle))
            .or(other_shell.map(|shell| Obstacle::Shell(shell.to_owned())))
            .or(checks_out_another_repo(self.job).then_some(Obstacle::EarlierStep))
            .or(frame.has_secrets.then_some(Obstacle::Secrets))
    }
}

/// The variables that expressions and scripts in `text` read.
fn names_read_in(text: &str) -> BTreeSet<&str> {
    let starts = ["env.", "$", "${"]
        .into_iter()
        .flat_map(|sigil| text.split(sigil).skip(1));
    starts
        .filter_map(|rest| {
            rest.split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
        })
        .collect()
}

/// Whether a variable of a workflow or job is there for the workflow's own expressions and scripts, as a version is.
fn is_constant(name: &str, read_names: &BTreeSet<&str>) -> bool {
    (read_names.contains(name) || name.ends_with("_VERSION"))
        && !mentions(
            name,
            "test tests env url host port db database settings rustflags pythonpath",
        )
}

/// A step or job that uses code from elsewhere.
fn foreign_action(step: &Value) -> Option<CiScript> {
    let uses = (step["uses"].as_str()).filter(|uses| !uses.starts_with("./"))?;
    Some(CiScript {
        label: yaml::scalar(&step["name"]),
        obstacle: Some(Obstacle::Action(uses.to_owned())),
        signs_in: secrets::signs_in(step),
        ..CiScript::default()
    })
}

fn checks_out_another_repo(job: &Value) -> bool {
    let is_foreign = |step: &&Value| {
        mentions(step["uses"].as_str().unwrap_or_default(), "checkout")
            && (step["with"]["repository"].as_str()).is_some_and(|repo| !repo.contains("github."))
    };
    yaml::items(&job["steps"]).iter().any(is_foreign)
}
