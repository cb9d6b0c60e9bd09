//! The calls of `cargo test` that run just some tests. A filter reaches every binary of a call, so each filtered one gets its own.

use std::collections::BTreeSet;

use super::examples;
use super::outline::is_within;
use super::package::TargetKind;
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
                Some(names) => calls.push(narrowed(
                    call,
                    &[binary],
                    crate_options(&[binary]),
                    filter(binary, &names),
                )),
                None => whole.push(binary),
            }
        }
        if !whole.is_empty() {
            calls.push(narrowed(
                call,
                &whole,
                crate_options(&whole),
                Filter::default(),
            ));
        }
    }
    for binary in &select::binaries(call, &documentation) {
        calls.push(narrowed(
            call,
            &[binary],
            vec!["--doc".to_owned()],
            examples::filter(binary),
        ));
    }
    calls
}

fn crate_options(binaries: &[&Binary]) -> Vec<String> {
    let mut options = Vec::new();
    for Binary { built_from, .. } in binaries {
        options.push(format!("--{}", built_from.kind.word()));
        options.extend((built_from.kind != TargetKind::Lib).then(|| built_from.name.clone()));
    }
    options
}

fn narrowed(
    call: &RunnerCall,
    binaries: &[&Binary],
    options: Vec<String>,
    filter: Filter,
) -> NarrowedCall {
    let (mut words, mut passed_on) = select::command(call, binaries, "");
    words.extend(options.iter().map(|option| Word::literal(option)));
    // Cargo would stop at the first binary that fails.
    words.extend(
        (binaries.len() > 1 && !call.arguments.has("--no-fail-fast"))
            .then(|| Word::literal("--no-fail-fast")),
    );
    passed_on.extend(filter.words.iter().map(|word| Word::literal(word)));
    words.extend((!passed_on.is_empty()).then(|| Word::literal("--")));
    let targets: Vec<&Target> = binaries
        .iter()
        .flat_map(|binary| &binary.targets)
        .copied()
        .collect();
    NarrowedCall {
        widened_to: filter.widened_to,
        ..NarrowedCall::exact(words, passed_on, &targets)
    }
}

/// Whole names where they do. A group needs a filter that matches anywhere in a name, and a `--skip` for what else that finds.
fn filter(binary: &Binary, names: &WantedTests) -> Filter {
    if names.groups.is_empty() {
        // With no name at all, everything would run.
        let nothing = names.tests.is_empty().then(|| "::".to_owned());
        return Filter {
            words: ["--exact".to_owned()]
                .into_iter()
                .chain(names.tests.iter().cloned())
                .chain(nothing)
                .collect(),
            widened_to: None,
        };
    }
    let mut words: Vec<String> = names
        .groups
        .iter()
        .map(|group| format!("{group}::"))
        .chain(names.tests.iter().cloned())
        .collect();
    let lies_in =
        |path: &str, groups: &BTreeSet<String>| groups.iter().any(|group| is_within(path, group));
    let is_wanted = |path: &str| {
        names.tests.contains(path)
            || (lies_in(path, &names.groups) && !lies_in(path, &names.except))
    };
    let modules = binary
        .outline
        .modules
        .iter()
        .map(|module| (&module.path, format!("{}::", module.path)));
    let tests = binary
        .outline
        .functions
        .iter()
        .filter(|function| function.is_test())
        .map(|test| (&test.path, test.path.clone()));
    let (wanted, others): (Vec<_>, Vec<_>) =
        modules.chain(tests).partition(|(path, _)| is_wanted(path));
    let mut skips: Vec<&String> = Vec::new();
    let mut unavoidable = Vec::new();
    for (_, other) in others
        .iter()
        .filter(|(_, other)| words.iter().any(|word| other.contains(word)))
    {
        if skips.iter().any(|skip| other.contains(*skip)) {
            continue;
        }
        if !wanted.iter().any(|(_, name)| name.contains(other)) {
            skips.push(other);
        } else if !other.ends_with("::") {
            unavoidable.push(other.as_str());
        }
    }
    let widened_to = (!unavoidable.is_empty())
        .then(|| format!("the tests whose names contain {}", words.join(" or ")));
    words.extend(
        skips
            .into_iter()
            .flat_map(|skip| ["--skip".to_owned(), skip.clone()]),
    );
    Filter { words, widened_to }
}
