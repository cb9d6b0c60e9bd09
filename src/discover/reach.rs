//! Which tests a command reaches, so that commands can be compared.

use std::collections::BTreeSet;

use super::inventory::{Inventory, TestFile};
use crate::runners::{Choice, PathPattern, RunnerCall};

/// Indices into the inventory.
#[derive(Debug, Clone, Default)]
pub struct Reach {
    /// Files that a known runner is seen to run.
    pub sure: BTreeSet<usize>,
    /// Those, and the ones that a program of the project's own might run.
    pub possible: BTreeSet<usize>,
}

impl Reach {
    pub fn of(suites: &[RunnerCall], inventory: &Inventory) -> Self {
        let mut reach = Self::default();
        for suite in suites {
            let patterns: Vec<PathPattern> =
                suite.roots().into_iter().map(PathPattern::new).collect();
            let in_language = || {
                inventory
                    .files
                    .iter()
                    .enumerate()
                    .filter(|(_, file)| suite.language.is_none_or(|own| own == file.language))
            };
            let selected: Vec<usize> = in_language()
                .filter(|(_, file)| {
                    patterns.iter().any(|pattern| pattern.matches(&file.path))
                        && is_within_bounds(suite, file)
                })
                .map(|(index, _)| index)
                .collect();
            if selected.is_empty() && (suite.is_end_to_end() || !suite.selection.paths.is_empty()) {
                // It names its tests otherwise than we do; they may be compiled ones.
                reach.possible.extend(
                    in_language()
                        .filter(|(_, file)| file.path.starts_with(&suite.call.scope.dir))
                        .map(|(index, _)| index),
                );
            }
            reach
                .sure
                .extend(selected.iter().filter(|_| suite.runner.is_some()));
            reach.possible.extend(selected);
        }
        reach
    }
}

pub fn is_within_bounds(suite: &RunnerCall, file: &TestFile) -> bool {
    let selection = &suite.selection;
    let is_nested = file
        .project
        .as_ref()
        .is_some_and(|project| !suite.call.scope.dir.starts_with(project));
    let is_skipped = selection
        .skipped_endings
        .iter()
        .any(|ending| file.path.to_string_lossy().ends_with(ending));
    // A runner with no paths is configured to leave another runner's end-to-end tests alone.
    let is_another_runners = file.end_to_end != suite.is_end_to_end()
        && selection.paths.is_empty()
        && suite.runner.is_some()
        && file.language == crate::source::language::Language::JavaScript;
    let is_beyond = is_nested && selection.stops_at_nested_projects;
    !(is_skipped
        || is_another_runners
        || is_beyond
        || suite
            .runner
            .is_some_and(|runner| runner.switches_off(suite, &file.path)))
}

/// Whether both are the same tool with the same configuration, whatever they select.
pub fn same_tool(a: &RunnerCall, b: &RunnerCall) -> bool {
    match (a.runner, b.runner) {
        (Some(one), Some(other)) => one.is(other) && a.selection.variants == b.selection.variants,
        (None, None) => a.call.words == b.call.words && a.call.scope.dir == b.call.scope.dir,
        _ => false,
    }
}

/// Whether the commands alone show that `wide` runs every test that `narrow` does.
pub fn covers(wide: &[RunnerCall], narrow: &[RunnerCall]) -> bool {
    narrow.iter().all(|narrow| {
        let holders = || {
            wide.iter()
                .filter(|wide| same_tool(wide, narrow) && has_no_tighter_limits(wide, narrow))
        };
        narrow.roots().iter().all(|path| {
            holders()
                .flat_map(RunnerCall::roots)
                .any(|root| path.starts_with(root))
        })
    })
}

fn has_no_tighter_limits(wide: &RunnerCall, narrow: &RunnerCall) -> bool {
    let in_another_project =
        wide.call.scope.dir != narrow.call.scope.dir && wide.selection.stops_at_nested_projects;
    let additive = wide.runner.map_or("", |runner| runner.profile().additive);
    let (wide, narrow) = (&wide.selection, &narrow.selection);
    (wide.filters.iter())
        .all(|filter| is_no_tighter(filter, additive, &wide.filters, &narrow.filters))
        && (wide.has_every_extra
            || narrow
                .extras
                .iter()
                .all(|extra| wide.extras.contains(extra)))
        && wide.stops_at_nested_projects <= narrow.stops_at_nested_projects
        && wide.skipped_endings.len() <= narrow.skipped_endings.len()
        && !in_another_project
}

/// Whether `filter`, one of `wide`, keeps every test that the filters `narrow` keep.
fn is_no_tighter(filter: &Choice, additive: &str, wide: &[Choice], narrow: &[Choice]) -> bool {
    let Some((option, _)) = filter.among(additive) else {
        return narrow.contains(filter);
    };
    let mut chosen = narrow
        .iter()
        .filter(|other| other.among(option).is_some())
        .peekable();
    chosen.peek().is_some() && chosen.all(|value| wide.contains(value))
}
