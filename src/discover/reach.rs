//! Which tests a command reaches, so that commands can be compared.

use std::collections::BTreeSet;

use super::inventory::RepoFiles;
use crate::runners::{PathPattern, RunnerCall, SelectionArgument};

/// Indices into the inventory.
#[derive(Debug, Clone, Default)]
pub struct ReachedFiles {
    /// Files that a known runner is seen to run.
    pub sure: BTreeSet<usize>,
    /// Those, and the ones that a program of the project's own might run.
    pub possible: BTreeSet<usize>,
}

impl ReachedFiles {
    pub fn of(calls: &[RunnerCall], inventory: &RepoFiles) -> Self {
        let mut reach = Self::default();
        for call in calls {
            let patterns: Vec<PathPattern> =
                call.roots().into_iter().map(PathPattern::new).collect();
            let in_language = || {
                inventory
                    .files
                    .iter()
                    .enumerate()
                    .filter(|(_, file)| call.may_run(file.language))
            };
            let selected: Vec<usize> = in_language()
                .filter(|(_, file)| {
                    patterns.iter().any(|pattern| pattern.matches(&file.path)) && call.reaches(file)
                })
                .map(|(index, _)| index)
                .collect();
            if selected.is_empty() && (call.is_end_to_end() || !call.selection.paths.is_empty()) {
                // It names its tests otherwise than we do; they may be compiled ones.
                reach.possible.extend(
                    in_language()
                        .filter(|(_, file)| file.path.starts_with(&call.command.scope.dir))
                        .map(|(index, _)| index),
                );
            }
            reach
                .sure
                .extend(selected.iter().filter(|_| call.runner.is_some()));
            reach.possible.extend(selected);
        }
        reach
    }
}

/// Whether both are the same tool with the same configuration, whatever they select.
pub fn same_tool(a: &RunnerCall, b: &RunnerCall) -> bool {
    match (a.runner, b.runner) {
        (Some(one), Some(other)) => one.is(other) && a.selection.variants == b.selection.variants,
        (None, None) => {
            a.command.words == b.command.words && a.command.scope.dir == b.command.scope.dir
        }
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
    let in_another_project = wide.command.scope.dir != narrow.command.scope.dir
        && wide.selection.stops_at_nested_projects;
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
fn is_no_tighter(
    filter: &SelectionArgument,
    additive: &str,
    wide: &[SelectionArgument],
    narrow: &[SelectionArgument],
) -> bool {
    let Some((option, _)) = filter.among(additive) else {
        return narrow.contains(filter);
    };
    let mut chosen = narrow
        .iter()
        .filter(|other| other.among(option).is_some())
        .peekable();
    chosen.peek().is_some() && chosen.all(|value| wide.contains(value))
}
