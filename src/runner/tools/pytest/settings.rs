//! pytest's configuration files.

use std::path::{Path, PathBuf};

use crate::files;
use crate::runner::Call;
use crate::runner::arguments::Arguments;
use crate::shell::{self, Word};

/// The configuration that one call of pytest finds.
#[derive(Default, PartialEq)]
pub struct Configuration {
    pub dir: PathBuf,
    entries: Vec<(String, String)>,
}

impl Configuration {
    /// pytest looks upwards from the folder that holds all of its `paths`.
    pub fn of(call: &Call, arguments: &Arguments, paths: &[&Path]) -> Self {
        let found = match arguments.values("-c --config-file").last() {
            Some(name) => {
                let file = call.scope.path(name);
                file.parent().map(Path::to_owned).zip(read(&file))
            }
            None => {
                let first = paths.first().copied().unwrap_or(&call.scope.dir);
                let mut shared = first
                    .ancestors()
                    .filter(|dir| paths.iter().all(|path| path.starts_with(dir)));
                shared.find_map(|dir| Some((dir.to_owned(), settings(dir)?)))
            }
        };
        found
            .map(|(dir, entries)| Self { dir, entries })
            .unwrap_or_default()
    }

    pub fn words(&self, key: &str) -> Vec<Word> {
        self.entries
            .iter()
            .filter(|(name, _)| name == key)
            .flat_map(|(_, value)| split(value))
            .collect()
    }
}

/// The words of a setting or variable. pytest reads quotes in them, and expands nothing.
pub fn split(value: &str) -> Vec<Word> {
    let mut words: Vec<String> = Vec::new();
    let (mut quote, mut is_in_word) = (None, false);
    let mut characters = value.chars();
    while let Some(c) = characters.next() {
        if c.is_whitespace() && quote.is_none() {
            is_in_word = false;
            continue;
        }
        if !std::mem::replace(&mut is_in_word, true) {
            words.push(String::new());
        }
        match (c, quote) {
            ('\'' | '"', None) => quote = Some(c),
            (_, Some(open)) if open == c => quote = None,
            ('\\', None) => words
                .last_mut()
                .into_iter()
                .for_each(|word| word.extend(characters.next())),
            _ => words.last_mut().into_iter().for_each(|word| word.push(c)),
        }
    }
    words.iter().map(|word| Word::literal(word)).collect()
}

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

fn read(file: &Path) -> Option<Vec<(String, String)>> {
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
    let mut lines = text.lines().skip_while(|line| line.trim_end() != header);
    lines.next()?;
    let mut entries: Vec<(String, String)> = Vec::new();
    for line in lines
        .take_while(|line| !line.starts_with('['))
        .filter(|line| !line.trim_start().starts_with(['#', ';']))
    {
        match (entries.last_mut(), line.split_once('=')) {
            (Some((_, value)), _) if line.starts_with([' ', '\t']) => {
                value.extend([" ", line.trim()])
            }
            (_, Some((key, value))) => {
                entries.push((key.trim().to_owned(), value.trim().to_owned()))
            }
            _ => {}
        }
    }
    Some(entries)
}
