//! pytest's settings, in each of the files that may hold them.

use std::path::Path;

use super::ini;
use crate::base::{files, shell};

/// pytest's settings in `dir`, lists joined by spaces; `None` if no file there configures it.
pub fn settings(dir: &Path) -> Option<Vec<(String, String)>> {
    [
        "pytest.toml",
        ".pytest.toml",
        "pytest.ini",
        ".pytest.ini",
        "pyproject.toml",
        "tox.ini",
        "setup.cfg",
    ]
    .iter()
    .find_map(|name| read(&dir.join(name)))
}

/// The settings in `file`; `None` if it has no place for them.
pub fn read(file: &Path) -> Option<Vec<(String, String)>> {
    let text = files::read_text(file).ok()??;
    let from_toml = |path: &[&str]| {
        let document = toml::Value::Table(text.parse().ok()?);
        let table = path
            .iter()
            .try_fold(&document, |value, key| value.get(key))?;
        let text = |value: &toml::Value| match value.as_array() {
            Some(items) => items
                .iter()
                .filter_map(toml::Value::as_str)
                .map(shell::quote)
                .collect::<Vec<_>>()
                .join(" "),
            None => value.as_str().unwrap_or_default().to_owned(),
        };
        let table = table.get("ini_options").unwrap_or(table).as_table()?;
        Some(
            table
                .iter()
                .map(|(key, value)| (key.clone(), text(value)))
                .collect(),
        )
    };
    match file.file_name()?.to_str()? {
        "pytest.toml" | ".pytest.toml" => from_toml(&["pytest"]),
        "pytest.ini" | ".pytest.ini" => Some(ini_section(&text, "[pytest]").unwrap_or_default()),
        name if name.ends_with(".toml") => from_toml(&["tool", "pytest"]),
        name if name.ends_with(".cfg") => ini_section(&text, "[tool:pytest]"),
        _ => ini_section(&text, "[pytest]"),
    }
}

fn ini_section(text: &str, header: &str) -> Option<Vec<(String, String)>> {
    let entries = ini::section(text, header)?.into_iter();
    Some(
        entries
            .map(|(key, lines)| (key.to_owned(), lines.join(" ")))
            .collect(),
    )
}
