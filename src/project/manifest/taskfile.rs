//! Taskfiles.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::{Recipe, RecipeLine, UNKNOWN, yaml};
use crate::base::budget::{self, Budget};
use crate::base::error::InputError;
use crate::base::shell;

pub const FILE_NAMES: &[&str] = &[
    "Taskfile.yml",
    "taskfile.yml",
    "Taskfile.yaml",
    "taskfile.yaml",
    "Taskfile.dist.yml",
    "Taskfile.dist.yaml",
];

#[derive(Debug)]
pub struct Taskfile {
    document: Value,
    /// The task that each alias stands for.
    aliases: BTreeMap<String, String>,
}

impl Taskfile {
    pub fn read(file: &Path) -> Result<Self, InputError> {
        let document = yaml::read(file)?;
        let mut aliases = BTreeMap::new();
        for (name, task) in yaml::entries(&document["tasks"]) {
            for alias in yaml::items(&task["aliases"])
                .into_iter()
                .filter_map(yaml::scalar)
            {
                aliases.entry(alias).or_insert_with(|| name.clone());
            }
        }
        Ok(Self { document, aliases })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        yaml::entries(&self.document["tasks"])
            .filter(|(_, task)| task["internal"] != true)
            .map(|(name, _)| name.as_str())
    }

    /// Whether `name` belongs to a file that this one includes.
    pub fn is_included(&self, name: &str) -> bool {
        name.split(':')
            .next()
            .is_some_and(|namespace| self.document["includes"].get(namespace).is_some())
    }

    /// Whether Task skips `name` when it takes it to be up to date.
    pub fn may_skip(&self, name: &str) -> bool {
        self.task(name)
            .is_some_and(|task| task.get("sources").or(task.get("status")).is_some())
    }

    pub fn recipe(&self, name: &str) -> Option<Recipe> {
        let task = self.task(name)?;
        let budget = Budget::default();
        let fill = |text: &str, variables: &BTreeMap<String, String>| {
            super::interpolate(text, "", &budget, |expression| {
                let value = expression
                    .strip_prefix('.')
                    .and_then(|name| variables.get(name));
                value.map_or(UNKNOWN, String::as_str).to_owned()
            })
        };
        let mut variables = BTreeMap::from([("CLI_ARGS".to_owned(), String::new())]);
        for (name, value) in
            yaml::entries(&self.document["vars"]).chain(yaml::entries(&task["vars"]))
        {
            variables.insert(name.clone(), fill(&value_text(value), &variables));
        }
        let commands = if task.is_object() {
            task.get("cmds").unwrap_or(&task["cmd"])
        } else {
            task
        };
        let lines = yaml::items(commands).into_iter().filter_map(|command| {
            let call = command["task"]
                .as_str()
                .map(|name| format!("task {}", shell::quote(name)));
            Some(RecipeLine {
                script: fill(
                    &call.or(yaml::scalar(command.get("cmd").unwrap_or(command)))?,
                    &variables,
                ),
                ignores_failure: command["ignore_error"] == true || task["ignore_error"] == true,
                options: "-e".into(),
            })
        });
        let env = yaml::entries(&self.document["env"]).chain(yaml::entries(&task["env"]));
        let needs = yaml::items(&task["deps"])
            .into_iter()
            .filter_map(|need| yaml::scalar(need.get("task").unwrap_or(need)));
        Some(Recipe {
            needs: needs.collect(),
            lines: lines.collect(),
            env: env
                .map(|(name, value)| super::assignment(name, &fill(&value_text(value), &variables)))
                .collect(),
            dir: task["dir"].as_str().map(|dir| fill(dir, &variables).into()),
            cost: budget.spent() + budget::cost(variables.keys()),
        })
    }

    fn task(&self, name: &str) -> Option<&Value> {
        let tasks = &self.document["tasks"];
        tasks
            .get(name)
            .or_else(|| tasks.get(self.aliases.get(name)?))
    }
}

fn value_text(value: &Value) -> String {
    let computed = || value["sh"].as_str().map(|command| format!("$({command})"));
    yaml::scalar(value)
        .or_else(computed)
        .unwrap_or_else(|| UNKNOWN.to_owned())
}
