//! The calls of `cargo test` that run just some tests. A filter reaches every binary of a call, so each filtered one gets its own.

use std::collections::BTreeSet;

use itertools::chain;

use super::examples;
use super::items::is_within;
use super::package::{Crate, TargetKind};
use super::select::{self, Binary, WantedTests};
use crate::base::shell::Word;
use crate::model::target::{Placement, Target};
use crate::runners::{NarrowedCall, RunnerCall};

/// What follows `--`.
#[derive(Default)]
pub struct Filter {
    pub words: Vec<String>,
    pub widened_to: Option<String>,
}

impl Filter {
    /// Runs what holds one of `words`, and none of `skips`.
    pub fn skipping(
        words: impl IntoIterator<Item = String>,
        skips: Vec<String>,
        widened_to: Option<String>,
    ) -> Self {
        let skips = skips.into_iter().flat_map(|it| ["--skip".to_owned(), it]);
        let words = words.into_iter().chain(skips).collect();
        Self { words, widened_to }
    }
}

pub fn calls(call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
    let (documentation, code): (Vec<&Target>, Vec<&Target>) = targets
        .iter()
        .partition(|target| target.placement == Placement::Documentation);
    let binaries = select::binaries(call, &code);
    let mut calls = Vec::new();
    for of_package in binaries.chunk_by(|a, b| a.package.dir == b.package.dir) {
        let mut whole = Vec::new();
        for binary in of_package {
            match binary.names() {
                Some(names) => calls.push(narrowed(call, &[binary], filter(binary, &names))),
                None => whole.push(binary),
            }
        }
        if !whole.is_empty() {
            calls.push(narrowed(call, &whole, Filter::default()));
        }
    }
    for binary in &select::binaries(call, &documentation) {
        calls.push(narrowed(call, &[binary], examples::filter(binary)));
    }
    calls
}

fn narrowed(call: &RunnerCall, binaries: &[&Binary], filter: Filter) -> NarrowedCall {
    let (mut words, mut passed_on) = select::command(call, binaries, "");
    let targets = Vec::from_iter(binaries.iter().flat_map(|it| &it.targets).copied());
    if targets
        .iter()
        .any(|it| it.placement == Placement::Documentation)
    {
        words.push(Word::literal("--doc"));
    } else {
        for Crate { kind, name, .. } in binaries.iter().map(|it| &it.built_from) {
            words.push(Word::literal(&format!("--{}", kind.word())));
            words.extend((*kind != TargetKind::Lib).then(|| Word::literal(name)));
        }
    }
    // Cargo would stop at the first binary that fails.
    if binaries.len() > 1 && !call.arguments.has("--no-fail-fast") {
        words.push(Word::literal("--no-fail-fast"));
    }
    passed_on.extend(Word::literals(filter.words));
    words.extend((!passed_on.is_empty()).then(|| Word::literal("--")));
    NarrowedCall {
        widened_to: filter
            .widened_to
            .or(select::widening(binaries.iter().copied())),
        ..NarrowedCall::exact(words, passed_on, &targets)
    }
}

/// Whole names where they do. A group needs a filter that matches anywhere in a name, and a `--skip` for what else that finds.
fn filter(binary: &Binary, names: &WantedTests) -> Filter {
    if names.groups.is_empty() {
        // With no name at all, everything would run.
        let nothing = names.tests.is_empty().then(|| "::".to_owned());
        let words = chain!(["--exact".to_owned()], names.tests.clone(), nothing);
        return Filter::skipping(words, Vec::new(), None);
    }
    let groups = names.groups.iter().map(|group| format!("{group}::"));
    let words = Vec::from_iter(groups.chain(names.tests.clone()));
    let lies_in =
        |path: &str, groups: &BTreeSet<String>| groups.iter().any(|group| is_within(path, group));
    let is_wanted = |path: &str| {
        names.tests.contains(path)
            || (lies_in(path, &names.groups) && !lies_in(path, &names.except))
    };
    let modules = binary
        .items
        .modules
        .iter()
        .map(|it| (&it.path, format!("{}::", it.path)));
    let tests = binary.items.tests.iter();
    let tests = tests.map(|test| (&test.path, test.path.clone()));
    let (wanted, others): (Vec<_>, Vec<_>) =
        modules.chain(tests).partition(|(path, _)| is_wanted(path));
    let (mut skips, mut is_widened) = (Vec::new(), false);
    for (_, other) in others {
        let is_held = |part: &String| other.contains(part);
        if !words.iter().any(is_held) || skips.iter().any(is_held) {
            continue;
        }
        match wanted.iter().any(|(_, name)| name.contains(&other)) {
            true => is_widened |= !other.ends_with("::"),
            false => skips.push(other),
        }
    }
    let widened_to =
        is_widened.then(|| format!("the tests whose names contain {}", words.join(" or ")));
    Filter::skipping(words, skips, widened_to)
}
