//! The tasks of mise: those in its settings, and the scripts in its task folders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Recipe, RecipeLine, UNKNOWN, read_toml, yaml};
use crate::base::budget::Budget;
use crate::base::error::InputError;
use crate::base::{files, shell};

/// A later file overrules an earlier one.
pub const FILE_NAMES: &[&str] = &[
    ".config/mise/config.toml",
    ".config/mise.toml",
    ".mise/config.toml",
    "mise/config.toml",
    "mise.toml",
    ".mise.toml",
    "mise.local.toml",
];

const TASK_FOLDERS: &[&str] = &[
    "mise-tasks",
    ".mise-tasks",
    "mise/tasks",
    ".mise/tasks",
    ".config/mise/tasks",
];

#[derive(Debug, Default)]
pub struct MiseTasks {
    /// The folder that they belong to.
    pub root: PathBuf,
    /// The first file that defines a task.
    pub file: Option<PathBuf>,
    tasks: BTreeMap<String, Value>,
    variables: BTreeMap<String, String>,
}

impl MiseTasks {
    pub fn read(root: &Path) -> Result<Self, InputError> {
        let mut own = Self {
            root: root.to_owned(),
            ..Self::default()
        };
        let mut places: Vec<String> = TASK_FOLDERS.iter().map(|&it| it.to_owned()).collect();
        for file in FILE_NAMES.iter().map(|name| root.join(name)) {
            let settings = read_toml(&file)?;
            own.add(&file, &settings["tasks"]);
            own.variables.extend(yaml::scalars(&settings["vars"]));
            if let Some(includes) = settings["task_config"]["includes"].as_array() {
                places = includes.iter().filter_map(yaml::scalar).collect();
            }
        }
        for place in places.iter().map(|place| root.join(place)) {
            if place.extension().is_some_and(|ending| ending == "toml") {
                own.add(&place, &read_toml(&place)?);
            } else {
                own.add_scripts(&place);
            }
        }
        Ok(own)
    }

    fn add(&mut self, file: &Path, tasks: &Value) {
        for (name, task) in yaml::entries(tasks) {
            self.file.get_or_insert_with(|| file.to_owned());
            let task = match task {
                Value::Object(_) => task.clone(),
                lines => json!({ "run": lines }),
            };
            self.tasks.insert(name.clone(), task);
        }
    }

    /// `test/unit.sh` in `folder` is the task `test:unit`. Its settings stand in comments.
    fn add_scripts(&mut self, folder: &Path) {
        let walk = walkdir::WalkDir::new(folder)
            .min_depth(1)
            .sort_by_file_name();
        for entry in (walk.into_iter().flatten()).filter(|entry| entry.path().is_file()) {
            let name = files::relative(entry.path(), folder).with_extension("");
            let name = name.to_string_lossy().replace('/', ":");
            let text = files::text_or_empty(entry.path());
            let settings = text.lines().filter_map(|line| {
                let mut marks = ["#MISE ", "# MISE ", "# [MISE] ", "//MISE ", "// [MISE] "].iter();
                marks.find_map(|mark| line.strip_prefix(mark))
            });
            let settings = settings.collect::<Vec<_>>().join("\n");
            let mut task: Value = toml::from_str(&settings).unwrap_or_else(|_| json!({}));
            task["file"] = entry.path().to_string_lossy().into();
            let name = name.strip_suffix(":_default").unwrap_or(&name);
            self.add(entry.path(), &json!({ name: task }));
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let shown = self.tasks.iter().filter(|(_, task)| task["hide"] != true);
        shown.map(|(name, _)| name.as_str())
    }

    /// Whether mise skips `name` when its sources have not changed.
    pub fn may_skip(&self, name: &str) -> bool {
        self.task(name).is_some_and(|it| !it["sources"].is_null())
    }

    /// The task `name`, whose last line gets `arguments`. Each of its `needs` is a command line of `mise run`.
    pub fn recipe(&self, name: &str, arguments: &str) -> Option<Recipe> {
        let task = self.task(name)?;
        let budget = Budget::default();
        let fill = |text: &str| {
            super::interpolate(text, "", &budget, |expression| match expression {
                "config_root" => self.root.to_string_lossy().into_owned(),
                _ => (expression.strip_prefix("vars."))
                    .and_then(|name| self.variables.get(name).cloned())
                    .unwrap_or_else(|| UNKNOWN.to_owned()),
            })
        };
        let run = |call: String| format!("mise run {call}");
        let script = |entry: &Value| match entry {
            Value::String(text) => fill(text.trim()),
            _ if entry["tasks"].is_array() => run(calls(&entry["tasks"]).join(" ::: ")),
            _ => run(calls(entry).join(" ")),
        };
        let mut scripts: Vec<String> = yaml::items(&task["run"]).into_iter().map(script).collect();
        if let Some(file) = task["file"].as_str() {
            scripts.push(shell::quote(&self.root.join(file).to_string_lossy()));
        }
        if let Some(last) = scripts.last_mut().filter(|_| !arguments.is_empty()) {
            *last = format!("{last} {arguments}");
        }
        scripts.extend(calls(&task["depends_post"]).into_iter().map(run));
        let line = |script| RecipeLine {
            script,
            ignores_failure: false,
            options: "-e".into(),
        };
        let env = yaml::scalars(&task["env"]);
        Some(Recipe {
            needs: calls(&task["depends"]),
            lines: scripts.into_iter().map(line).collect(),
            env: (env.map(|(name, value)| super::assignment(&name, &fill(&value)))).collect(),
            dir: (task["dir"].as_str().map(fill))
                .filter(|dir| !dir.contains(UNKNOWN))
                .map(PathBuf::from),
            cost: budget.spent(),
        })
    }

    fn task(&self, name: &str) -> Option<&Value> {
        let is_alias = |task: &&Value| yaml::items(&task["alias"]).iter().any(|it| *it == name);
        (self.tasks.get(name)).or_else(|| self.tasks.values().find(is_alias))
    }
}

/// The tasks in `list`, each with its arguments.
fn calls(list: &Value) -> Vec<String> {
    let call = |entry: &Value| {
        let words = [entry.get("task").unwrap_or(entry), &entry["args"]].map(yaml::items);
        let words: Vec<String> = words.concat().into_iter().flat_map(yaml::scalar).collect();
        words.join(" ")
    };
    yaml::items(list).into_iter().map(call).collect()
}
