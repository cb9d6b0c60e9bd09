//! Python tools whose settings, and not their command lines, say that they rewrite files.

use regex::regex;

use super::judge::{CHANGES, has_word};
use crate::base::files;
use crate::base::words::mentions;
use crate::project::manifest::toml_value;
use crate::runners::Step;
use crate::runners::python::tox::settings as tox;

/// Whether the tox environment or nox session that `step` names is seen to rewrite, publish or install outside itself.
pub fn environment_changes_things(step: &Step) -> bool {
    if !has_word(step, "tox nox") {
        return false;
    }
    let settings = read(step, &format!("{} noxfile.py", tox::FILE_NAMES.join(" ")));
    let names: Vec<&str> = (step
        .source
        .split([' ', ',', '='])
        .skip_while(|word| !["tox", "nox"].contains(word))
        .skip(1))
    .map(|word| word.strip_prefix("-e").unwrap_or(word))
    .filter(|word| !word.is_empty() && !word.starts_with('-') && *word != "run")
    .collect();
    let sections = settings.split("\n[").flat_map(|part| part.split("\ndef "));
    let mut named = sections.filter(|section| {
        let head = section.lines().next().unwrap_or_default();
        (names.is_empty() && has_word(step, "nox"))
            || (head.contains(['(', ':']) || head.contains("env."))
                && names.iter().any(|name| head.contains(name))
    });
    names.iter().any(|name| mentions(name, CHANGES)) || named.any(rewrites)
}

/// Whether the Poe, Hatch or PDM task that `step` names is seen to.
pub fn task_changes_things(step: &Step) -> bool {
    if !has_word(step, "poe hatch pdm") {
        return false;
    }
    let task = step
        .source
        .rsplit([' ', ':'])
        .find(|word| !word.starts_with('-'))
        .unwrap_or_default();
    let settings =
        ["pyproject.toml", "hatch.toml"].map(|name| toml_value(&step.scope.path(name), &[]));
    settings
        .iter()
        .flatten()
        .any(|settings| task_rewrites(settings, task))
}

/// Whether a `task` in `settings`, at any depth, rewrites files itself or through the tasks that it names.
fn task_rewrites(settings: &toml::Value, task: &str) -> bool {
    let Some(table) = settings.as_table() else {
        return false;
    };
    let mut unread = table.clone();
    let mut pending = Vec::from_iter(unread.remove(task));
    while let Some(definition) = pending.pop() {
        let text = definition.to_string();
        if rewrites(&text) {
            return true;
        }
        pending.extend(
            text.split([' ', '"', '\''])
                .filter_map(|name| unread.remove(name)),
        );
    }
    table.values().any(|inner| task_rewrites(inner, task))
}

pub fn ruff_is_set_to_fix(step: &Step) -> bool {
    let is_on = |name, keys: &[&str]| toml_value(&step.scope.path(name), keys) == Some(true.into());
    has_word(step, "ruff")
        && !has_word(step, "--no-fix --diff")
        && (is_on("pyproject.toml", &["tool", "ruff", "fix"])
            || is_on("ruff.toml", &["fix"])
            || is_on(".ruff.toml", &["fix"]))
}

fn rewrites(commands: &str) -> bool {
    let has = |signs: &str| signs.split(' ').any(|sign| commands.contains(sign));
    has("pre-commit pre_commit prek --fix --write upload")
        || mentions(commands, "sudo apt")
        || regex!(r"playwright\W+install").is_match(commands)
        || (mentions(commands, "black isort format") && !has("--check --diff"))
}

/// The text of those of these files that lie in the folder of `step`.
fn read(step: &Step, names: &str) -> String {
    let texts = names
        .split(' ')
        .filter_map(|name| files::read_text(&step.scope.path(name)).ok()?);
    texts.collect::<Vec<_>>().join("\n")
}
