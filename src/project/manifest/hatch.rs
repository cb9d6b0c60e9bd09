//! Hatch's environments and their scripts.

use std::path::{Path, PathBuf};

use toml::{Table, Value};

use super::{UNKNOWN, placeholders, toml_value};
use crate::base::shell;

/// The environment of `hatch test`.
pub const TEST_ENVIRONMENT: &str = "hatch-test";

/// Bounds templates and scripts that name each other.
const MOST_LEVELS: usize = 8;
const MOST_LINES: usize = 256;

pub struct HatchEnvironment {
    /// The file that defines it.
    pub file: PathBuf,
    /// Its own settings, then those of its templates, then the project's.
    tables: Vec<Table>,
}

impl HatchEnvironment {
    /// The environment `name` of the project in `dir`. It may be one of a matrix, as `test.py3.13` is.
    pub fn read(dir: &Path, name: &str) -> Self {
        let (own, shared) = (dir.join("hatch.toml"), dir.join("pyproject.toml"));
        let setting =
            |key| toml_value(&own, &[key]).or_else(|| toml_value(&shared, &["tool", "hatch", key]));
        let all = setting("envs");
        let mut tables: Vec<Table> = Vec::new();
        let mut name = name.split('.').next().unwrap_or(name).to_owned();
        while tables.len() < MOST_LEVELS {
            let table = all.as_ref().and_then(|all| all.get(&name)?.as_table());
            let table = table.cloned().unwrap_or_default();
            let is_detached = table.get("detached") == Some(&true.into());
            let template = match table.get("template").and_then(Value::as_str) {
                Some(template) => template.to_owned(),
                None if is_detached || name == TEST_ENVIRONMENT => name.clone(),
                None => "default".to_owned(),
            };
            tables.push(table);
            if std::mem::replace(&mut name, template) == name {
                break;
            }
        }
        tables.extend(setting("scripts").map(|it| Table::from_iter([("scripts".to_owned(), it)])));
        let has_own = toml_value(&own, &["envs"]).is_some();
        Self {
            file: if has_own { own } else { shared },
            tables,
        }
    }

    /// Whether it stands for several. No environment inherits that.
    pub fn has_matrix(&self) -> bool {
        (self.tables.first()).is_some_and(|own| own.contains_key("matrix"))
    }

    /// The strings of the setting `key`.
    pub fn list(&self, key: &str) -> Option<Vec<&str>> {
        (self.tables.iter())
            .find_map(|table| table.get(key))
            .map(strings)
    }

    /// The shell commands of the script `name`, with the scripts that they name written out.
    /// `- ` in front of one says that it may fail.
    pub fn script(&self, name: &str) -> Option<Vec<String>> {
        let mut lines = Vec::new();
        self.write_out(
            self.entry("scripts", name)
                .or(self.entry("extra-scripts", name))?,
            ("", ""),
            0,
            &mut lines,
        );
        Some(lines)
    }

    fn write_out(
        &self,
        script: &Value,
        (mark, rest): (&str, &str),
        level: usize,
        lines: &mut Vec<String>,
    ) {
        for line in strings(script) {
            if lines.len() >= MOST_LINES {
                return;
            }
            let (mark, line) = line
                .strip_prefix("- ")
                .map_or((mark, line), |line| ("- ", line));
            let (first, arguments) = line.split_once(' ').unwrap_or((line, ""));
            match self.entry("scripts", first) {
                Some(_) if level >= MOST_LEVELS => lines.push(UNKNOWN.to_owned()),
                Some(inner) => self.write_out(
                    inner,
                    (mark, &format!(" {arguments}{rest}")),
                    level + 1,
                    lines,
                ),
                None => lines.push(format!("{mark}{line}{rest}").trim_end().to_owned()),
            }
        }
    }

    /// `line` as Hatch hands it to the shell. `arguments` is shell text, and `None` leaves the line its defaults.
    pub fn fill(
        &self,
        line: &str,
        arguments: Option<&str>,
        variable: impl Fn(&str) -> Option<String>,
    ) -> String {
        placeholders::fill(line, |placeholder| {
            let (name, rest) = placeholder.split_once(':').unwrap_or((placeholder, ""));
            Some(match name {
                // The arguments are the user's text, so they are put in last.
                "args" => arguments.map_or(rest, |_| "\0").to_owned(),
                "root" => shell::quote(&self.file.parent()?.to_string_lossy()),
                "/" => "/".to_owned(),
                "verbosity" => String::new(),
                "env" => {
                    let (name, default) = rest.split_once(':').unwrap_or((rest, UNKNOWN));
                    let own = self.entry("env-vars", name).and_then(Value::as_str);
                    (own.map(str::to_owned).or_else(|| variable(name)))
                        .unwrap_or(default.to_owned())
                }
                _ => UNKNOWN.to_owned(),
            })
        })
        .replace('\0', arguments.unwrap_or_default())
    }

    fn entry(&self, key: &str, name: &str) -> Option<&Value> {
        (self.tables.iter()).find_map(|table| table.get(key)?.get(name))
    }
}

fn strings(value: &Value) -> Vec<&str> {
    let items = (value.as_array()).map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).collect()
}
