//! The projects of an Nx workspace that have a `project.json`, and the commands behind their targets.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::tasks::PROJECT_FILE;
use super::yaml;
use crate::base::{files, shell};

const DEEPEST: usize = 8;

/// Executors that start a runner: how their names end, the command, and the option that names its settings.
const EXECUTORS: &[(&str, &str, &str)] = &[
    ("/jest:jest", "jest", "jestConfig"),
    ("/vite:test", "vitest run", "configFile"),
    ("/vitest:test", "vitest run", "configFile"),
    ("/vitest-angular:test", "vitest run", "configFile"),
    ("/playwright:playwright", "playwright test", "config"),
    ("/cypress:cypress", "cypress run", ""),
    (":karma", "karma start", ""),
];

/// Plugins that give a target to each project with a settings file: the plugin, the option that names the target,
/// its usual name, the start of that file's name, and the command.
const PLUGINS: &[[&str; 5]] = &[
    ["@nx/jest", "targetName", "test", "jest.config.", "jest"],
    [
        "@nx/vite",
        "testTargetName",
        "test",
        "vitest.config.",
        "vitest run",
    ],
    [
        "@nx/vitest",
        "testTargetName",
        "test",
        "vitest.config.",
        "vitest run",
    ],
    [
        "@nx/vite",
        "testTargetName",
        "test",
        "vite.config.",
        "vitest run",
    ],
    [
        "@nx/vitest",
        "testTargetName",
        "test",
        "vite.config.",
        "vitest run",
    ],
    [
        "@nx/playwright",
        "targetName",
        "e2e",
        "playwright.config.",
        "playwright test",
    ],
    [
        "@nx/cypress",
        "targetName",
        "e2e",
        "cypress.config.",
        "cypress run",
    ],
];

/// What a target runs.
#[derive(Debug, PartialEq)]
pub struct TargetCommand {
    pub script: String,
    pub dir: PathBuf,
    /// As `NAME=value` shell words.
    pub env: Vec<String>,
    /// Nx appends to `script` the arguments that it is given.
    pub takes_arguments: bool,
}

impl TargetCommand {
    fn plain(script: String, dir: &Path, takes_arguments: bool) -> Self {
        Self {
            script,
            dir: dir.to_owned(),
            env: Vec::new(),
            takes_arguments,
        }
    }
}

/// The folders at or below `root` that have a `project.json`, sorted.
pub fn folders(root: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(root)
        .max_depth(Some(DEEPEST))
        .filter_entry(|entry| entry.file_name() != "node_modules")
        .sort_by_file_name(Ord::cmp)
        .build();
    let files = walk.flatten().filter(|it| it.file_name() == PROJECT_FILE);
    files
        .filter_map(|it| Some(it.path().parent()?.to_owned()))
        .collect()
}

/// A project at `dir`, in the workspace at `root` whose `nx.json` is `workspace`.
pub struct NxProject<'a> {
    pub root: &'a Path,
    pub dir: &'a Path,
    pub name: &'a str,
    pub workspace: &'a Value,
}

impl NxProject<'_> {
    /// The command of the target `task`, which the project declares as `target`. `None` for an unknown executor.
    pub fn declared(&self, task: &str, target: &Value) -> Option<TargetCommand> {
        let defaults = &self.workspace["targetDefaults"];
        let executor = [target, &defaults[task]].map(|it| it["executor"].as_str());
        let executor = executor[0].or(executor[1]).unwrap_or_default();
        let levels = [target, &defaults[executor], &defaults[task]];
        let option = |name: &str| levels.iter().find_map(|it| it["options"].get(name));
        let text = |value: &Value| Some(self.fill(value.as_str()?));
        if let Some((_, runner, key)) = EXECUTORS.iter().find(|it| executor.ends_with(it.0)) {
            let file = option(key).and_then(text).map(|file| self.root.join(file));
            let file = file.filter(|file| file.is_file());
            // Jest's settings say where its project is, so its executor stays in the workspace's root.
            let dir = if *runner == "jest" && file.is_some() {
                self.root
            } else {
                self.dir
            };
            let file = file.map(|file| files::relative(&file, dir));
            let file = file.map(|it| format!(" --config {}", shell::quote(&it.to_string_lossy())));
            let script = format!("{runner}{}", file.unwrap_or_default());
            return Some(TargetCommand::plain(script, dir, false));
        }
        let lines = (target.get("command").or(option("command"))).or(option("commands"))?;
        let lines = yaml::items(lines).into_iter();
        let lines: Vec<String> =
            (lines.filter_map(|it| text(it.get("command").unwrap_or(it)))).collect();
        let env = option("env").into_iter().flat_map(yaml::scalars);
        let script = lines.join(" && ");
        Some(TargetCommand {
            takes_arguments: lines.len() == 1
                && !script.contains("{args")
                && option("forwardAllArgs").is_none_or(|it| it == true),
            script: script.replace("{args}", ""),
            dir: self
                .root
                .join(option("cwd").and_then(text).unwrap_or_default()),
            env: (env.map(|(name, value)| super::assignment(&name, &value))).collect(),
        })
    }

    /// The command that a plugin gives to `task`.
    pub fn inferred(&self, task: &str) -> Option<TargetCommand> {
        let plugins = yaml::items(&self.workspace["plugins"]);
        let applies = |&&[plugin, key, usual, start, _]: &&[&str; 5]| {
            let gives_task = |entry: &&Value| {
                let name = entry.get("plugin").unwrap_or(entry).as_str();
                name.is_some_and(|name| name.trim_end_matches("/plugin") == plugin)
                    && entry["options"][key].as_str().unwrap_or(usual) == task
            };
            let settings =
                || files::entries_named(self.dir, |it| it.to_string_lossy().starts_with(start));
            // Vite's settings may be for the build alone.
            let tests = |file: &PathBuf| {
                start != "vite.config." || files::text_or_empty(file).contains("test:")
            };
            plugins.iter().any(gives_task) && settings().iter().any(tests)
        };
        let [.., command] = PLUGINS.iter().find(applies)?;
        Some(TargetCommand::plain((*command).to_owned(), self.dir, true))
    }

    fn fill(&self, text: &str) -> String {
        let folder = Path::new(".").join(files::relative(self.dir, self.root));
        (text.replace("{projectRoot}", &folder.to_string_lossy()))
            .replace("{workspaceRoot}", ".")
            .replace("{projectName}", self.name)
    }
}
