//! tox's settings in any of its files, as sections of lines.

use std::path::{Path, PathBuf};

use toml::Value;

use super::factors;
use crate::base::{files, shell};
use crate::project::manifest::{UNKNOWN, ini, toml_value};

#[derive(Default)]
pub struct ToxConfig {
    pub dir: PathBuf,
    sections: Vec<ToxSection>,
}

pub struct ToxSection {
    /// What `--override` calls it.
    pub name: String,
    role: SectionRole,
    entries: Vec<(String, Vec<String>)>,
}

#[derive(PartialEq)]
enum SectionRole {
    Core,
    /// What all environments inherit.
    Base,
    Environments(Vec<String>),
    Other,
}

impl ToxConfig {
    /// The settings at `place`, which is their file or its folder.
    pub fn read(place: &Path) -> Self {
        let files = match place.is_dir() {
            true => ["tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"]
                .map(|name| place.join(name))
                .to_vec(),
            false => vec![place.to_owned()],
        };
        let read = |file: &PathBuf| {
            let sections = sections_of(file);
            let is_for_tox = sections.iter().any(|it| it.role != SectionRole::Other);
            let dir = file.parent().filter(|_| is_for_tox)?.to_owned();
            Some(Self { dir, sections })
        };
        files.iter().find_map(read).unwrap_or_default()
    }

    /// The environments that run when none is named.
    pub fn listed(&self) -> Vec<String> {
        let core = self.sections.iter().find(|it| it.role == SectionRole::Core);
        let lines = core.and_then(|core| core.lines("env_list"));
        lines.map_or(vec!["py".to_owned()], |lines| {
            factors::expand(&lines.join("\n"))
        })
    }

    /// Those, and the ones that have a section.
    pub fn all(&self) -> Vec<String> {
        let mut names = self.listed();
        for section in &self.sections {
            if let SectionRole::Environments(own) = &section.role {
                names.extend(Vec::from_iter(
                    own.iter().filter(|it| !names.contains(it)).cloned(),
                ));
            }
        }
        names
    }

    /// The section from which `environment` takes `key`, and those of its lines that apply.
    pub fn setting(&self, environment: &str, key: &str) -> Option<(&ToxSection, Vec<&str>)> {
        let is_own = |it: &&ToxSection| matches!(&it.role, SectionRole::Environments(names) if names.iter().any(|name| name == environment));
        let own = self.sections.iter().filter(is_own);
        (own.chain(self.base()))
            .find_map(|section| Some((section, section.applied(key, environment)?)))
    }

    pub fn base(&self) -> Option<&ToxSection> {
        self.sections.iter().find(|it| it.role == SectionRole::Base)
    }

    pub fn section(&self, name: &str) -> Option<&ToxSection> {
        self.sections.iter().find(|it| it.name == name)
    }
}

impl ToxSection {
    /// tox takes `change_dir` and `changedir` alike.
    fn lines(&self, key: &str) -> Option<&[String]> {
        let is_key = |own: &str| own.replace('_', "") == key.replace('_', "");
        let (_, lines) = self.entries.iter().find(|(own, _)| is_key(own))?;
        Some(lines)
    }

    pub fn applied(&self, key: &str, environment: &str) -> Option<Vec<&str>> {
        let lines = self.lines(key)?.iter();
        Some(
            lines
                .filter_map(|line| factors::applied(line, environment))
                .collect(),
        )
    }
}

fn sections_of(file: &Path) -> Vec<ToxSection> {
    if file.extension().is_none_or(|ending| ending != "toml") {
        return from_ini(&files::text_or_empty(file));
    }
    let keys: &[&str] = match file.ends_with("pyproject.toml") {
        true => &["tool", "tox"],
        false => &[],
    };
    let Some(core) = toml_value(file, keys) else {
        return Vec::new();
    };
    if let Some(text) = core.get("legacy_tox_ini").and_then(Value::as_str) {
        // The text may be indented as a whole.
        let margin = text.lines().find_map(|line| Some(line.split_once('[')?.0));
        let lines = text
            .lines()
            .map(|line| line.strip_prefix(margin.unwrap_or("")).unwrap_or(line));
        return from_ini(&Vec::from_iter(lines).join("\n"));
    }
    let section = |name: &[&str], role, table: &Value| {
        let entries = table.as_table().into_iter().flatten();
        ToxSection {
            name: [keys, name].concat().join("."),
            role,
            entries: entries
                .map(|(key, value)| (key.clone(), lines_of(value)))
                .collect(),
        }
    };
    let mut sections = vec![section(&[], SectionRole::Core, &core)];
    sections.extend(
        (core.get("env_run_base")).map(|it| section(&["env_run_base"], SectionRole::Base, it)),
    );
    for (name, table) in core
        .get("env")
        .and_then(Value::as_table)
        .into_iter()
        .flatten()
    {
        sections.push(section(
            &["env", name],
            SectionRole::Environments(vec![name.clone()]),
            table,
        ));
    }
    sections
}

fn from_ini(text: &str) -> Vec<ToxSection> {
    let lines = Vec::from_iter(text.lines());
    let section = |lines: &[&str]| {
        let (name, _) = lines.first()?.strip_prefix('[')?.split_once(']')?;
        let entries = ini::entries(lines[1..].iter().copied()).into_iter();
        Some(ToxSection {
            name: name.to_owned(),
            role: match (name, name.strip_prefix("testenv:")) {
                ("tox" | "tox:tox", _) => SectionRole::Core,
                ("testenv", _) => SectionRole::Base,
                (_, Some(names)) => SectionRole::Environments(factors::expand(names)),
                _ => SectionRole::Other,
            },
            entries: entries
                .map(|(key, lines)| (key.to_owned(), whole_lines(&lines)))
                .collect(),
        })
    };
    (lines
        .chunk_by(|_, next| !next.starts_with('['))
        .filter_map(section))
    .collect()
}

/// Without comments, and joined where they end in a backslash.
fn whole_lines(lines: &[&str]) -> Vec<String> {
    let code = lines
        .iter()
        .map(|line| line.split(" #").next().unwrap_or(line).trim_end());
    let text = Vec::from_iter(code).join("\n").replace("\\\n", " ");
    text.lines()
        .filter(|line| !line.is_empty())
        .map(str::to_owned)
        .collect()
}

/// A TOML value, as an INI file would have it.
fn lines_of(value: &Value) -> Vec<String> {
    let line = |item: &Value| match item {
        Value::String(text) => text.clone(),
        _ => command_of(item),
    };
    (value.as_array()).map_or(vec![line(value)], |items| items.iter().map(line).collect())
}

fn command_of(value: &Value) -> String {
    match value {
        Value::String(text)
            if text.starts_with("{posargs") || !text.contains([' ', '"', '\'', '\\']) =>
        {
            text.clone()
        }
        Value::String(text) => shell::quote(text),
        Value::Array(words) => Vec::from_iter(words.iter().map(command_of)).join(" "),
        _ if value.get("replace") == Some(&"posargs".into()) => {
            format!(
                "{{posargs:{}}}",
                value.get("default").map(command_of).unwrap_or_default()
            )
        }
        _ => UNKNOWN.to_owned(),
    }
}
