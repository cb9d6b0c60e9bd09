//! Readers for the files in which projects define their commands. They execute nothing.
//!
//! `makefile`, `justfile` and `taskfile` each give a [`Recipe`] for a name. `package`, `tasks` and `python` say how a project's
//! tools are started. `ini`, `yaml` and the functions here read the notations that several share.

pub mod hatch;
pub mod ini;
pub mod justfile;
pub mod makefile;
pub mod mise;
pub mod npmrc;
pub mod nx_projects;
pub mod package;
pub mod pixi;
pub mod placeholders;
pub mod python;
pub mod taskfile;
pub mod tasks;
pub mod yaml;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use crate::base::budget::{self, Budget};
use crate::base::error::InputError;
use crate::base::{files, git};

/// The manifests that hold named scripts among much else.
pub const WITH_SCRIPTS: &str = "package.json composer.json deno.json deno.jsonc";

/// Stands in shell text for a value that cannot be known without executing something.
pub const UNKNOWN: &str = "${REGRESS_UNKNOWN}";

/// A longer value is [`UNKNOWN`].
const LONGEST_VALUE: usize = 1 << 16;

/// A make target, just recipe or Task task, with its variables filled in.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Recipe {
    /// Recipes that run first.
    pub needs: Vec<String>,
    pub lines: Vec<RecipeLine>,
    /// Exported variables, as `NAME=value` shell words.
    pub env: Vec<String>,
    /// Where it runs, if not beside its file.
    pub dir: Option<PathBuf>,
    /// What filling it in took from a [`Budget`]. If that was all of it, values are missing.
    pub cost: usize,
}

/// Text that is handed to one shell.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RecipeLine {
    pub script: String,
    /// Its failure does not fail the recipe.
    pub ignores_failure: bool,
    /// Shell options in force, as `set` takes them.
    pub options: Rc<str>,
}

/// The first of `names` that `dir` holds.
pub fn first_present(dir: &Path, names: &[&str]) -> Option<PathBuf> {
    names
        .iter()
        .map(|name| dir.join(name))
        .find(|path| path.exists() && !path.is_dir())
}

/// As [`first_present`], in `dir` or the nearest folder above it in its repo.
pub fn nearest(dir: &Path, names: &[&str]) -> Option<PathBuf> {
    folders_up_to_repo(dir).find_map(|dir| first_present(dir, names))
}

/// `dir` and its parents, as far as the root of the repo that it is in.
pub fn folders_up_to_repo(dir: &Path) -> impl Iterator<Item = &Path> {
    let depth = dir.ancestors().position(git::is_repo);
    dir.ancestors().take(depth.unwrap_or(0) + 1)
}

/// Replaces each `{{ expression }}` in `text`, and the `prefix` before it.
pub fn interpolate(
    text: &str,
    prefix: &str,
    budget: &Budget,
    mut value: impl FnMut(&str) -> String,
) -> String {
    budget.spend(budget::cost([text]));
    let opener = format!("{prefix}{{{{");
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(&opener)
        && let Some((expression, after)) = after.split_once("}}")
    {
        if budget.is_exhausted() {
            return UNKNOWN.to_owned();
        }
        filled.push_str(before);
        let value = value(expression.trim());
        budget.spend(budget::cost([&value]));
        let fits = filled.len() + value.len() <= LONGEST_VALUE;
        filled.push_str(if fits { &value } else { UNKNOWN });
        rest = after;
    }
    filled + rest
}

/// Takes the `@`, `-` and `+` marks off a recipe line, and says whether `-` was among them.
fn strip_marks(line: &str) -> (&str, bool) {
    let script = line.trim_start_matches(['@', '-', '+', ' ', '\t']);
    (script, line[..line.len() - script.len()].contains('-'))
}

/// `NAME=value` as a shell word; substitutions that stand in for computed values stay live.
fn assignment(name: &str, value: &str) -> String {
    if value.contains("$(") || value.contains("${") {
        format!("{name}=\"{value}\"")
    } else {
        format!("{name}={}", crate::base::shell::quote(value))
    }
}

/// A JSON manifest, in which Angular, Deno, Turborepo and Nx allow comments and trailing commas; null if it is not there.
pub fn read_json(path: &Path) -> Result<Value, InputError> {
    let Some(mut text) = files::read_text(path)? else {
        return Ok(Value::Null);
    };
    if (path.file_stem().and_then(|stem| stem.to_str()))
        .is_some_and(|stem| ["angular", "deno", "turbo", "nx", "project"].contains(&stem))
    {
        // What cannot be stripped is left for the parser, whose error has a line.
        let _ = json_strip_comments::strip(&mut text);
    }
    files::parse_json(path, &text)
}

/// A TOML manifest; null if it is not there.
pub fn read_toml(path: &Path) -> Result<Value, InputError> {
    files::read_text(path)?.map_or(Ok(Value::Null), |text| files::parse_toml(path, &text))
}

/// The value that `keys` lead to in a TOML file; `None` also for a file that is missing or broken.
pub fn toml_value(file: &Path, keys: &[&str]) -> Option<toml::Value> {
    let document = toml::Value::Table(files::read_text(file).ok()??.parse().ok()?);
    keys.iter()
        .try_fold(&document, |value, key| value.get(key))
        .cloned()
}

/// The keys and strings of a settings file, one a line. A program, or a file that does not parse, gives its whole text.
pub fn keys_and_strings(file: &Path) -> String {
    fn lines(value: &Value) -> String {
        match value {
            Value::String(text) => format!("{text}\n"),
            Value::Array(items) => items.iter().map(lines).collect(),
            Value::Object(table) => table
                .iter()
                .map(|(key, value)| format!("{key}\n{}", lines(value)))
                .collect(),
            _ => String::new(),
        }
    }
    read_settings(file).map_or_else(|| files::text_or_empty(file), |settings| lines(&settings))
}

/// What a settings file holds. `None` for a program, or a file that does not parse.
pub fn read_settings(file: &Path) -> Option<Value> {
    let text = || files::text_or_empty(file);
    match file.file_name()?.to_string_lossy().rsplit('.').next()? {
        "toml" => toml::from_str(&text()).ok(),
        "json" | "jsonc" => {
            let mut text = text();
            json_strip_comments::strip(&mut text).ok()?;
            serde_json::from_str(&text).ok()
        }
        "yaml" | "yml" => yaml::read(file).ok(),
        "ini" | "cfg" | "coveragerc" => serde_json::to_value(ini::entries(text().lines())).ok(),
        _ => None,
    }
}
