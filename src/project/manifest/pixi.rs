//! The tasks and environments of pixi, in `pixi.toml` or `pyproject.toml`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Recipe, RecipeLine, UNKNOWN, read_toml, yaml};
use crate::base::budget::Budget;
use crate::base::error::InputError;
use crate::base::shell::{self, Word};
use crate::base::words::mentions;

pub const FILE_NAME: &str = "pixi.toml";

const DEFAULT: &str = "default";

#[derive(Debug)]
pub struct PixiWorkspace {
    pub file: PathBuf,
    settings: Value,
    /// The whole `pyproject.toml`, whose groups of dependencies are features too.
    project: Value,
}

impl PixiWorkspace {
    pub fn read(dir: &Path) -> Result<Option<Self>, InputError> {
        let own = dir.join(FILE_NAME);
        if own.is_file() {
            return Ok(Some(Self {
                settings: read_toml(&own)?,
                project: Value::Null,
                file: own,
            }));
        }
        // Whether it is broken is for those to say who need it.
        let file = dir.join("pyproject.toml");
        let project = read_toml(&file).unwrap_or_default();
        Ok(project["tool"].get("pixi").cloned().map(|settings| Self {
            file,
            settings,
            project,
        }))
    }

    /// The default one, then those that are named for tests, then the others.
    fn environments(&self) -> Vec<&str> {
        let named = yaml::entries(&self.settings["environments"]).map(|(name, _)| name.as_str());
        let mut all: Vec<&str> = named.filter(|name| *name != DEFAULT).collect();
        all.sort_by_key(|name| {
            (
                *name != "test",
                *name != "dev",
                !mentions(name, "test tests"),
            )
        });
        all.insert(0, DEFAULT);
        all
    }

    /// The names of the features of `environment`. `None` is the default feature.
    fn features(&self, environment: &str) -> Vec<Option<&str>> {
        let own = &self.settings["environments"][environment];
        let named = yaml::items(own.get("features").unwrap_or(own));
        let default = (own["no-default-feature"] != true).then_some(None);
        let named = named.into_iter().filter_map(Value::as_str).map(Some);
        named.chain(default).collect()
    }

    /// The tables that apply to this machine for `feature`, the most specific first.
    fn tables(&self, feature: Option<&str>) -> impl Iterator<Item = &Value> {
        let own = feature.map_or(&self.settings, |name| &self.settings["feature"][name]);
        let system = if cfg!(target_os = "macos") {
            "osx"
        } else {
            "linux"
        };
        let is_here = move |target: &str| target == "unix" || target.starts_with(system);
        let targets = yaml::entries(&own["target"]).filter(move |(name, _)| is_here(name));
        targets.map(|(_, table)| table).chain([own])
    }

    fn tables_of(&self, environment: &str) -> impl Iterator<Item = &Value> {
        (self.features(environment).into_iter()).flat_map(|feature| self.tables(feature))
    }

    fn task(&self, environment: &str, name: &str) -> Option<&Value> {
        (self.tables_of(environment)).find_map(|table| table["tasks"].get(name))
    }

    pub fn names(&self) -> BTreeSet<&str> {
        let tables = self.environments().into_iter();
        let tables = tables.flat_map(|environment| self.tables_of(environment));
        let tasks = tables.flat_map(|table| yaml::entries(&table["tasks"]));
        tasks.map(|(name, _)| name.as_str()).collect()
    }

    /// Where the task `name` runs if no environment is asked for.
    pub fn environment_of(&self, name: &str) -> Option<&str> {
        let environment = (self.environments().into_iter())
            .find(|environment| self.task(environment, name).is_some())?;
        let own = self.task(environment, name)?["default-environment"].as_str();
        Some(own.unwrap_or(environment))
    }

    /// The command for the task `name`. pixi would ask which environment is meant, where several have it.
    pub fn command(&self, name: &str) -> String {
        let having = self.environments().into_iter();
        let having: Vec<&str> = having.filter(|it| self.task(it, name).is_some()).collect();
        let has_own = |feature: &Option<&str>| {
            feature.is_some() && self.tables(*feature).any(|it| !it["tasks"][name].is_null())
        };
        let is_ambiguous =
            having.len() > 1 && (having.iter()).any(|it| self.features(it).iter().any(has_own));
        match self.environment_of(name).filter(|_| is_ambiguous) {
            Some(own) => format!("pixi run -e {} {}", shell::quote(own), shell::quote(name)),
            None => format!("pixi run {}", shell::quote(name)),
        }
    }

    /// What starts a program in the first environment that has `package`, or else in the default one.
    pub fn launcher(&self, package: &str) -> String {
        let has_it = |feature: Option<&str>| {
            let in_project = feature.is_some_and(|name| {
                let groups = &self.project["dependency-groups"];
                let lists = [groups, &self.project["project"]["optional-dependencies"]];
                (lists.iter()).any(|groups| super::python::requires(&groups[name], package))
            });
            in_project
                || self.tables(feature).any(|table| {
                    let lists = [&table["dependencies"], &table["pypi-dependencies"]];
                    lists.iter().any(|list| list.get(package).is_some())
                })
        };
        let mut all = self.environments().into_iter();
        match all.find(|environment| self.features(environment).into_iter().any(has_it)) {
            Some(own) if own != DEFAULT => format!("pixi run -e {}", shell::quote(own)),
            _ => "pixi run".to_owned(),
        }
    }

    /// Whether pixi skips the task `name` when its inputs have not changed.
    pub fn may_skip(&self, environment: &str, name: &str) -> bool {
        (self.task(environment, name)).is_some_and(|task| !task["inputs"].is_null())
    }

    /// The task `name` with `arguments`. Each of its `needs` is a command line of `pixi run`.
    pub fn recipe(&self, environment: &str, name: &str, arguments: &[Word]) -> Option<Recipe> {
        let task = self.task(environment, name)?;
        let budget = Budget::default();
        let parameters = yaml::items(&task["args"]);
        let fill = |text: &str| {
            super::interpolate(text, "", &budget, |expression| {
                let is_it = |it: &&Value| it.get("arg").unwrap_or(it) == expression;
                let value = parameters.iter().position(is_it).and_then(|at| {
                    let given = arguments.get(at).map(|word| word.text.clone());
                    given.or_else(|| yaml::scalar(&parameters[at]["default"]))
                });
                value.unwrap_or_else(|| UNKNOWN.to_owned())
            })
        };
        let script = match task.get("cmd").unwrap_or(task) {
            Value::String(text) => Some(fill(text.trim())),
            Value::Array(words) if task.is_object() => Some(quoted(words.iter(), fill)),
            _ => None,
        };
        let appended = shell::join(arguments.iter().filter(|_| parameters.is_empty()));
        let line = |script| RecipeLine {
            script: format!("{script} {appended}").trim_end().to_owned(),
            ..RecipeLine::default()
        };
        let needs = match task {
            Value::Array(_) => task,
            _ => task.get("depends-on").unwrap_or(&task["depends_on"]),
        };
        let need = |need: &Value| {
            let name = need.get("task").unwrap_or(need);
            let inherited = self.task(environment, name.as_str().unwrap_or_default());
            let own = (need["environment"].as_str()).or(inherited.map(|_| environment));
            let option = own.map(|own| format!("-e {} ", shell::quote(own)));
            let words = [name].into_iter().chain(yaml::items(&need["args"]));
            option.unwrap_or_default() + &quoted(words, fill)
        };
        let env = yaml::scalars(&task["env"]);
        Some(Recipe {
            needs: yaml::items(needs).into_iter().map(need).collect(),
            lines: script.into_iter().map(line).collect(),
            env: (env.map(|(name, value)| super::assignment(&name, &fill(&value)))).collect(),
            dir: task["cwd"].as_str().map(PathBuf::from),
            cost: budget.spent(),
        })
    }
}

fn quoted<'a>(words: impl Iterator<Item = &'a Value>, fill: impl Fn(&str) -> String) -> String {
    let words = words.filter_map(yaml::scalar);
    let words: Vec<String> = words.map(|word| shell::quote(&fill(&word))).collect();
    words.join(" ")
}
