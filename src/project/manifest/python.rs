//! The environment that a Python project's files ask for.

use std::path::Path;

use super::toml_value;

/// How a project's Python tools are started.
pub enum Environment {
    /// Through a manager: `uv run`.
    Managed(&'static str),
    /// From a virtual environment in this folder.
    Virtual(&'static str),
    Active,
}

impl Environment {
    pub fn of(dir: &Path) -> Self {
        let has = |name: &str| dir.join(name).exists();
        if has("uv.lock") {
            Self::Managed("uv run")
        } else if has("poetry.lock") {
            Self::Managed("poetry run")
        } else if has("pdm.lock") {
            Self::Managed("pdm run")
        } else if let Some(folder) = [".venv", "venv"]
            .into_iter()
            .find(|folder| has(&format!("{folder}/bin/python")))
        {
            Self::Virtual(folder)
        } else if has_tool(dir, &["poetry"]) {
            Self::Managed("poetry run")
        } else if has("Pipfile.lock") {
            Self::Managed("pipenv run")
        } else {
            Self::Active
        }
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
}

/// Whether the `pyproject.toml` in `dir` has the table that `keys` name below `tool`.
pub fn has_tool(dir: &Path, keys: &[&str]) -> bool {
    toml_value(&dir.join("pyproject.toml"), &[&["tool"], keys].concat()).is_some()
}
