//! GitHub Actions.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{CiJob, CiScript, System, inherit};
use crate::base::budget::Budget;
use crate::base::error::InputError;
use crate::base::words::mentions;
use crate::discover::obstacle::{Obstacle, Os};
use crate::project::manifest::{self, UNKNOWN, yaml};

pub const SYSTEM: System = System {
    files,
    jobs,
    on_pull_request,
};

const MAX_MATRIX_ROWS: usize = 16;

/// GitHub refuses a matrix of more jobs.
const MAX_MATRIX_VALUES: usize = 256;

/// One value for each axis of a matrix.
type MatrixRow = BTreeMap<String, String>;

fn files(root: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = crate::base::files::entries(&root.join(".github/workflows"))
        .into_iter()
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
    let is_routine = workflow.get("on").is_none_or(is_routine);
    let mut jobs = Vec::new();
    for (name, job) in yaml::entries(&workflow["jobs"]).filter(|(_, job)| is_about_this_repo(job)) {
        let inherited = [
            &workflow["env"],
            &workflow["defaults"],
            &job["env"],
            &job["defaults"],
            &job["strategy"],
            &job["runs-on"],
        ];
        let mut steps = Vec::new();
        for step in yaml::items(&job["steps"]) {
            let action = own_action(root, step)?;
            if !inherit(budget, [&action]) {
                return Ok(jobs);
            }
            let own = yaml::items(&action["runs"]["steps"])
                .into_iter()
                .chain([step]);
            steps.extend(
                own.take_while(|_| inherit(budget, inherited))
                    .filter_map(|step| {
                        script(workflow, job, step, &read_names, budget)
                            .or_else(|| foreign_action(step))
                    }),
            );
        }
        let calls = job["uses"]
            .as_str()
            .and_then(|uses| uses.strip_prefix("./"));
        steps.extend(foreign_action(job));
        jobs.push(CiJob {
            is_gate: !is_optional(job),
            calls: calls.map(|file| root.join(file)),
            name: name.clone(),
            is_routine,
            needs_services: job.get("services").is_some(),
            steps,
        });
    }
    Ok(jobs)
}

/// The composite action of the repo's own that `step` uses, which is steps too; else null.
fn own_action(root: &Path, step: &Value) -> Result<Value, InputError> {
    let folder = step["uses"].as_str().filter(|uses| uses.starts_with("./"));
    let file = folder.and_then(|folder| {
        manifest::first_present(&root.join(folder), &["action.yml", "action.yaml"])
    });
    file.map_or(Ok(Value::Null), |file| yaml::read(&file))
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

fn is_routine(triggers: &Value) -> bool {
    let listed = yaml::items(triggers).into_iter().filter_map(Value::as_str);
    let only_tags =
        |filter: &Value| filter.get("tags").is_some() && filter.get("branches").is_none();
    let mapped = yaml::entries(triggers)
        .filter(|(_, filter)| !only_tags(filter))
        .map(|(name, _)| name.as_str());
    listed.chain(mapped).any(|event| {
        [
            "push",
            "pull_request",
            "pull_request_target",
            "merge_group",
            "workflow_call",
        ]
        .contains(&event)
    })
}

fn on_pull_request(workflow: &Value) -> bool {
    let triggers = &workflow["on"];
    let listed = yaml::items(triggers).into_iter().filter_map(Value::as_str);
    let mapped = yaml::entries(triggers).map(|(name, _)| name.as_str());
    listed
        .chain(mapped)
        .any(|event| ["pull_request", "pull_request_target", "merge_group"].contains(&event))
}

/// Whether a job or step may fail, or has a condition that no pull request meets.
fn is_optional(job_or_step: &Value) -> bool {
    const ELSEWHERE: &str = "event_name=='push' event_name=='schedule' event_name=='release' event_name=='workflow_dispatch' \
        event_name!='pull_request' ref=='refs/ ref_name==' ref_type=='tag' (github.ref,'refs/tags failure()";
    let condition = job_or_step["if"]
        .as_str()
        .unwrap_or_default()
        .replace(' ', "");
    let is_elsewhere = |alternative: &str| {
        !alternative.contains("!startsWith")
            && ELSEWHERE
                .split_whitespace()
                .any(|sign| alternative.contains(sign))
    };
    job_or_step["continue-on-error"] == true || condition.split("||").all(is_elsewhere)
}

/// A step or job that uses code from elsewhere.
fn foreign_action(step: &Value) -> Option<CiScript> {
    let uses = step["uses"]
        .as_str()
        .filter(|uses| !uses.starts_with("./"))?;
    Some(CiScript {
        label: yaml::scalar(&step["name"]),
        obstacle: Some(Obstacle::Action(uses.to_owned())),
        is_optional: is_optional(step) || is_switched_off(step),
        ..CiScript::default()
    })
}

fn obstacle(workflow: &Value, job: &Value, step: &Value, shell: Option<&str>) -> Option<Obstacle> {
    let condition = step["if"]
        .as_str()
        .filter(|condition| !condition.contains('!'));
    let machine = job["runs-on"].to_string();
    let machine = if machine.contains("matrix.") {
        job["strategy"]["matrix"].to_string()
    } else {
        machine
    };
    let system = condition
        .and_then(Os::named_in)
        .or_else(|| Os::named_in(&machine));
    let is_secret =
        |text: &str| text.contains("secrets.") && !text.contains("secrets.GITHUB_TOKEN");
    // A token that a whole job gets is mostly there for one upload.
    let is_for_upload = |name: &str| mentions(name, "codecov coveralls npm turbo nx");
    let needs_secrets = step["run"]
        .as_str()
        .is_some_and(|text| text.contains("secrets."))
        || yaml::scalars(&step["env"]).any(|(_, value)| is_secret(&value))
        || [workflow, job]
            .into_iter()
            .flat_map(|level| yaml::scalars(&level["env"]))
            .any(|(name, value)| is_secret(&value) && !is_for_upload(&name));
    let other_shell = shell.filter(|shell| !shell.starts_with("bash") && !shell.starts_with("sh"));
    (system.and_then(Os::obstacle))
        .or(other_shell.map(|shell| Obstacle::Shell(shell.to_owned())))
        .or(needs_secrets.then_some(Obstacle::Secrets))
}

fn is_about_this_repo(job: &Value) -> bool {
    let is_foreign = |step: &&Value| {
        step["with"]["repository"]
            .as_str()
            .is_some_and(|repo| !repo.contains("github."))
    };
    !is_switched_off(job) && !yaml::items(&job["steps"]).iter().any(is_foreign)
}

fn is_switched_off(job_or_step: &Value) -> bool {
    yaml::scalar(&job_or_step["if"])
        .is_some_and(|condition| condition.trim_matches(['$', '{', '}', ' ']) == "false")
}

fn script(
    workflow: &Value,
    job: &Value,
    step: &Value,
    read_names: &BTreeSet<&str>,
    budget: &Budget,
) -> Option<CiScript> {
    let text = step["run"].as_str()?;
    let setting = |key: &str| {
        [step, &job["defaults"]["run"], &workflow["defaults"]["run"]]
            .into_iter()
            .find_map(|level| level[key].as_str())
    };
    if is_switched_off(step) {
        return None;
    }
    let env: Vec<(String, String)> = [workflow, job, step]
        .into_iter()
        .flat_map(|level| yaml::scalars(&level["env"]))
        .collect();
    let by_name: HashMap<&str, &String> =
        env.iter().map(|(name, value)| (&**name, value)).collect();
    let fill = |text: &str, row: &MatrixRow| {
        manifest::interpolate(text, "$", budget, |expression| {
            let value = match expression.split_once('.') {
                Some(("env", name)) => by_name.get(name).copied(),
                Some(("matrix", name)) => row.get(name),
                _ => None,
            };
            match value {
                Some(value) if !value.contains("${{") => value.clone(),
                _ if expression == "github.workspace" => ".".to_owned(),
                _ => UNKNOWN.to_owned(),
            }
        })
    };
    let rows = matrix_rows(&job["strategy"]["matrix"]);
    // Of all that a matrix varies, only this is known to run more tests.
    let unresolved: MatrixRow = (rows.iter().flatten())
        .filter(|(_, value)| *value == "--all-features")
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect();
    let mut readings: Vec<String> = [&unresolved]
        .into_iter()
        .chain(&rows)
        .map(|row| fill(text, row))
        .collect();
    readings.dedup();
    Some(CiScript {
        label: yaml::scalar(&step["name"]),
        readings,
        written: Some(text.to_owned()),
        obstacle: obstacle(workflow, job, step, setting("shell")),
        is_optional: is_optional(step),
        constants: (env.iter().map(|(name, _)| name))
            .filter(|name| step["env"].get(name).is_none() && is_constant(name, read_names))
            .cloned()
            .collect(),
        dir: fill(setting("working-directory").unwrap_or("."), &unresolved),
        env: env
            .iter()
            .map(|(name, value)| (name.clone(), fill(value, &unresolved)))
            .collect(),
    })
}

/// Rows in which each value of the matrix stands at least once, without those for other systems.
fn matrix_rows(matrix: &Value) -> Vec<MatrixRow> {
    let axes: Vec<(&String, Vec<&Value>)> = yaml::entries(matrix)
        .filter(|(name, _)| !["include", "exclude"].contains(&name.as_str()))
        .map(|(name, values)| (name, yaml::items(values)))
        .collect();
    let longest = axes
        .iter()
        .map(|(_, values)| values.len())
        .max()
        .unwrap_or(0);
    let by_index = (0..longest.min(MAX_MATRIX_VALUES)).map(|index| {
        let pick = |(name, values): &(&String, Vec<&Value>)| {
            Some((
                (*name).clone(),
                yaml::scalar(values.get(index).or(values.first())?)?,
            ))
        };
        axes.iter()
            .filter(|(name, _)| *name != "os")
            .filter_map(pick)
            .collect()
    });
    let included = yaml::items(&matrix["include"])
        .into_iter()
        .map(|row| yaml::scalars(row).collect());
    let is_here = |row: &MatrixRow| {
        !row.iter()
            .any(|(_, value)| mentions(value, "windows macos"))
    };
    by_index
        .chain(included)
        .filter(is_here)
        .take(MAX_MATRIX_ROWS)
        .collect()
}
