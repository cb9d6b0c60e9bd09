//! Finds new exclusions, retries, time limits and ignored failures in what configures or starts the tests.
//!
//! `kind` says which files those are, and `settings` reads any of them as a list of values. `easings` and `limits` judge
//! the values, and `commands` those that start tests. `set_up` knows the files that the settings have a runner load.

mod commands;
mod easings;
mod kind;
mod limits;
mod set_up;
mod settings;

use std::collections::{HashMap, HashSet};

use easings::Easing;
pub use kind::is_config;
use kind::{ConfigKind, is_for_runner, kind_of};
pub use set_up::SetUpFiles;
use settings::ConfigValue;

use super::Finding;
use crate::base::words::lists;
use crate::model::issue::IssueKind::{ConfigWeakened, TimeoutRaised};
use crate::project::config;
use crate::source::change::FileChange;

const INCLUDING_KEYS: &str =
    "testMatch testRegex roots include spec specPattern testpaths python_files directory file";

pub fn findings(change: &FileChange) -> Vec<Finding<'_>> {
    let is_json = (change.path.extension()).is_some_and(|end| end == "json" || end == "jsonc");
    // A new script or manifest adds runs; a runner's new configuration changes the existing ones.
    let file_kind = kind_of(&change.path).filter(|file_kind| {
        change.before.is_some()
            || *file_kind == ConfigKind::Runner
            || change.path.extension().is_some() && !is_json && *file_kind == ConfigKind::Shared
    });
    let Some(file_kind) = file_kind else {
        return Vec::new();
    };
    let [before, after] = settings::read(&change.path, change.texts());
    let finding = |line, kind, description| Finding::new(&change.path, line, kind, description);
    let name = change
        .path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let is_own = name == config::FILE_NAME;
    let [had, has] = [&before, &after].map(|settings| {
        let own = settings.iter().filter(|_| is_own).filter_map(easings::own);
        Vec::from_iter(easings::all(file_kind, settings).into_iter().chain(own))
    });
    let mut found = Vec::new();
    for Easing { kind, text, line } in new_easings(had, has) {
        found.push(finding(
            line,
            kind,
            format!("`{text}` is new in the test configuration."),
        ));
    }
    if !is_own {
        let raised = limits::raised(file_kind, &name, &before, &after).into_iter();
        found.extend(raised.map(|(line, description)| finding(line, TimeoutRaised, description)));
    }
    for setting in &after {
        for option in commands::new_options(setting, &before) {
            let description = format!("`{option}` is new in the test command.");
            found.push(finding(setting.line, ConfigWeakened, description));
        }
    }
    for (entry, line) in dropped_places(file_kind, &before, &after) {
        found.push(finding(
            line,
            ConfigWeakened,
            format!("`{entry}` is no longer searched for tests."),
        ));
    }
    found
}

/// An old option may be repeated, but each ignored failure counts.
fn new_easings(had: Vec<Easing>, mut has: Vec<Easing>) -> Vec<Easing> {
    let mut known = HashMap::<_, usize>::new();
    had.into_iter()
        .for_each(|it| *known.entry(it.text).or_default() += 1);
    has.retain(
        |it| match known.get_mut(&it.text).filter(|count| **count > 0) {
            Some(count) => {
                *count -= usize::from(!it.text.starts_with('-'));
                false
            }
            None => true,
        },
    );
    has
}

/// The places that a runner was told to search and is no longer, unless a new one may stand for them.
fn dropped_places<'s>(
    file_kind: ConfigKind,
    before: &'s [ConfigValue],
    after: &'s [ConfigValue],
) -> Vec<(&'s str, usize)> {
    let includes =
        |it: &&ConfigValue| lists(INCLUDING_KEYS, it.key()) && is_for_runner(file_kind, it);
    let [had, has] = [before, after].map(|all| {
        HashSet::<_>::from_iter(all.iter().filter(includes).flat_map(ConfigValue::entries))
    });
    let first = after
        .iter()
        .find(includes)
        .filter(|_| !has.is_empty() && has.is_subset(&had));
    had.difference(&has)
        .filter_map(|entry| Some((*entry, first?.line)))
        .collect()
}
