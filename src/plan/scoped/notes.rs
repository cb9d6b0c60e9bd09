//! What is said about a selection before it runs.

use std::collections::HashSet;
use std::path::Path;

use itertools::Itertools;

use super::inferred::{Ground, InferredTest};
use crate::base::{files, text};
use crate::model::note::Note;
use crate::model::target::Target;
use crate::project::strategy::Layer;
use crate::usecases::testmap::review::LinkState;
use crate::usecases::testmap::{Doubt, Match};

pub fn selection(token: &str, found: &Match) -> Note {
    let mapping = found.relationship.mapping;
    let state = if found.rechecked { ", rechecked" } else { "" };
    let (source, evidence) = (mapping.source, mapping.evidence.iter().join("; "));
    let test = found.relationship.test_name();
    Note::new(format!(
        "{token} selects {test} ({source}{state}). Evidence: {evidence}"
    ))
}

pub fn inferred(token: &str, test: &InferredTest) -> Note {
    let InferredTest { place, ground, .. } = test;
    Note::new(match ground {
        Ground::Recorded(evidence) => format!(
            "{token} selects {place} (recorded). Evidence: {}",
            evidence.iter().join("; ")
        ),
        Ground::Names(function) => format!("{token} selects {place}, which names `{function}`."),
    })
}

/// A note for each doubt. The first that tracing can settle says so.
pub fn doubts(token: &str, doubts: &[Doubt]) -> Vec<Note> {
    let curable = (doubts.iter()).position(|doubt| doubt.state() == LinkState::Unassessed);
    let note = |(at, doubt): (usize, &Doubt)| {
        let advice = match doubt {
            Doubt::NamesNoCode => {
                " Name its functions there and run `regress map trace`, or use `regress map link`."
            }
            Doubt::Unrecorded(_) => {
                " Make a record with `regress full --record`, or a map with `regress map trace`."
            }
            Doubt::UnknownTests { .. } => " Add a row for them, or widen its `Test files`.",
            _ if curable == Some(at) => {
                " Assess the tests with `regress map trace`, or by hand and then `regress map stamp`."
            }
            _ => "",
        };
        Note::new(format!("{token}: {doubt}.{advice}"))
    };
    doubts.iter().enumerate().map(note).collect()
}

pub fn unrecognized(token: &str, prefix: &str, closest: Option<&str>) -> Note {
    Note::warning(match closest {
        Some(name) => format!("`{token}` is not in the inventory; did you mean `{prefix}:{name}`?"),
        None => format!(
            "`{token}` is not in the inventory, which has nothing of its kind in `.claude/skills` or `.claude/rules`."
        ),
    })
}

/// Names the planned and deferred layers, but not one that the map has a selected test of.
pub fn idle_layers(id: &str, layers: &[Layer], selected: &HashSet<&String>) -> Option<Note> {
    let is_unused =
        |layer: &&Layer| !(selected.iter()).any(|it| it.eq_ignore_ascii_case(&layer.name));
    let idle = layers
        .iter()
        .filter(is_unused)
        .filter_map(Layer::as_idle)
        .join(", ");
    (!idle.is_empty()).then(|| Note::new(format!("{id}: layers not executed: {idle}.")))
}

pub fn widening(repo: &str, scope: &str) -> Note {
    Note::warning(format!(
        "{repo}: the selected tests cannot run alone, so the run is widened to {scope}."
    ))
}

pub fn refusal(repo: &str, command: &str, cwd: &Path, refused: &[Target]) -> Note {
    const MOST_NAMES: usize = 3;
    let names = (refused.iter()).map(|it| files::relative(&it.file, cwd).display().to_string());
    let advice = if refused.iter().any(|target| target.test.is_none()) {
        " To pass files to it, set `scoped_command` in regress.toml."
    } else {
        ""
    };
    Note::warning(format!(
        "{repo}: the command cannot be narrowed to the selected tests in {}, so they do not run. \
         The broader `{command}` in {} would cover them.{advice}",
        text::some_of(names.dedup(), MOST_NAMES),
        cwd.display()
    ))
}
