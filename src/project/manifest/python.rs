//! The environment that a Python project's files ask for.

use std::path::Path;

use serde_json::Value;

use super::pixi::PixiWorkspace;
use super::{folders_up_to_repo, read_toml, toml_value, yaml};
use crate::base::text::escaped;
use crate::base::{files, shell};

/// The package by which the environment for tests is known, where a project has several.
const TEST_PACKAGE: &str = "pytest";

/// How a project's Python tools are started.
pub enum Environment {
    /// Through a manager: `uv run`.
    Managed(String),
    /// From a virtual environment in this folder.
    Virtual(String),
    Active,
}

impl Environment {
    /// A project with no environment of its own uses that of a folder above it.
    pub fn of(dir: &Path) -> Self {
        let shared = |above: &Path| {
            let is_workspace =
                has_tool(above, &["uv", "workspace"]) && above.join("uv.lock").exists();
            (is_workspace.then(|| Self::uv(dir))).or_else(|| Self::virtual_in(above, dir))
        };
        (Self::own(dir).or_else(|| folders_up_to_repo(dir).skip(1).find_map(shared)))
            .unwrap_or(Self::Active)
    }

    fn own(dir: &Path) -> Option<Self> {
        let has = |name: &str| dir.join(name).exists();
        let managed = |manager: &str, is_used: bool| is_used.then(|| Self::Managed(manager.into()));
        let pixi = || Some(PixiWorkspace::read(dir).ok()??.launcher(TEST_PACKAGE));
        (has("uv.lock").then(|| Self::uv(dir)))
            .or_else(|| managed("poetry run", has("poetry.lock")))
            .or_else(|| managed("pdm run", has("pdm.lock")))
            .or_else(|| Self::virtual_in(dir, dir))
            .or_else(|| pixi().map(Self::Managed))
            .or_else(|| managed("poetry run", has_tool(dir, &["poetry"])))
            .or_else(|| managed("pipenv run", has("Pipfile.lock") || has("Pipfile")))
    }

    /// The virtual environment in `holder`, as it is reached from `dir`.
    fn virtual_in(holder: &Path, dir: &Path) -> Option<Self> {
        let mut folders = [".venv", "venv"].map(|name| holder.join(name)).into_iter();
        let folder = folders.find(|folder| folder.join("bin/python").exists())?;
        let way = files::relative(&folder, dir);
        Some(Self::Virtual(way.display().to_string()))
    }

    /// uv leaves out extras, and all groups but `dev`, unless it is asked for them.
    fn uv(dir: &Path) -> Self {
        let project = read_toml(&dir.join("pyproject.toml")).unwrap_or_default();
        let (groups, uv) = (&project["dependency-groups"], &project["tool"]["uv"]);
        let has_it = |list: &Value| requires(list, TEST_PACKAGE);
        let included = yaml::items(&groups["dev"]).into_iter();
        let mut included = included.filter_map(|entry| entry["include-group"].as_str());
        let is_there = !uv["default-groups"].is_null()
            || included.any(|name| has_it(&groups[name]))
            || [
                &project["project"]["dependencies"],
                &groups["dev"],
                &uv["dev-dependencies"],
            ]
            .into_iter()
            .any(has_it);
        let option = |option: &str, lists: &Value| {
            let (name, _) = yaml::entries(lists).find(|(_, list)| has_it(list))?;
            Some(format!(" {option} {}", shell::quote(name)))
        };
        let option = option("--group", groups)
            .or_else(|| option("--extra", &project["project"]["optional-dependencies"]))
            .filter(|_| !is_there);
        Self::Managed(format!("uv run{}", option.unwrap_or_default()))
    }

    /// `command`, which starts with `python` or the name of a tool, in this environment.
    pub fn run(&self, command: &str) -> String {
        let arguments = command
            .strip_prefix("python ")
            .or(command.strip_prefix("python3 "));
        let arguments = arguments.map_or_else(|| format!("-m {command}"), str::to_owned);
        match self {
            Self::Managed(manager) => format!("{manager} {command}"),
            Self::Virtual(folder) => format!("{folder}/bin/python {arguments}"),
            Self::Active => format!("python3 {arguments}"),
        }
    }

    /// `command`, which starts any program in `dir`, with the tools of the project in `project` first on its `PATH`.
    pub fn activated(project: &Path, command: &str, dir: &Path) -> Option<String> {
        let way_to = |path: &Path| files::relative(&files::normalize(path), dir);
        match Self::of(project) {
            Self::Virtual(folder) => {
                let folder = way_to(&project.join(folder)).display().to_string();
                let path = format!("PATH=\"$PWD/{}/bin:$PATH\"", escaped(&folder, "\\\"$`"));
                Some(shell::with_variables(&[path], command))
            }
            _ if !shell::is_plain_command(command) => None,
            Self::Managed(manager) if project == dir => Some(format!("{manager} {command}")),
            Self::Managed(uv) if uv.starts_with("uv ") => {
                let project = shell::quote(&way_to(project).to_string_lossy());
                Some(format!("{uv} --project {project} {command}"))
            }
            Self::Managed(_) | Self::Active => None,
        }
    }
}

/// Whether a `list` of requirements names `package`, or one of its plugins.
pub fn requires(list: &Value, package: &str) -> bool {
    let mut requirements = yaml::items(list).into_iter().filter_map(Value::as_str);
    requirements.any(|requirement| requirement.starts_with(package))
}

/// Whether the `pyproject.toml` in `dir` has the table that `keys` name below `tool`.
pub fn has_tool(dir: &Path, keys: &[&str]) -> bool {
    toml_value(&dir.join("pyproject.toml"), &[&["tool"], keys].concat()).is_some()
}
