//! Selects CTest's tests, which only their names can do.

use super::build_tree;
use crate::model::target::Target;
use crate::runners::program_test::{ChosenPrograms, name_of};
use crate::runners::{NarrowedCall, RunnerCall};

const INCLUDE: &str = "-R --tests-regex";
const EXCLUDE: &str = "-E --exclude-regex";

/// CMake refuses a pattern that compiles to more bytes than this; a name takes some beyond its own.
const LARGEST_PATTERN: usize = 32_000;
const BYTES_AROUND_A_NAME: usize = 16;

pub fn calls(call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
    let (named, whole): (Vec<&Target>, _) = targets.iter().partition(|it| name_of(it).is_some());
    let by_name = pattern(named.iter().flat_map(|target| name_of(target)))
        .filter(|_| !named.is_empty())
        .map(|it| NarrowedCall::exact(call.with_options(INCLUDE, &["-R", &it]), [], &named));
    by_name.into_iter().chain(by_file(call, &whole)).collect()
}

/// It leaves the other tests out, because the build that comes first may register new ones.
fn by_file(call: &RunnerCall, targets: &[&Target]) -> Option<NarrowedCall> {
    if targets.is_empty() || call.arguments.has("--preset") {
        return None;
    }
    let tests = build_tree::last_built(call)?;
    let chosen = ChosenPrograms::of(&tests, targets);
    let names = tests.iter().map(|test| test.name.as_str());
    let others = pattern(names.filter(|name| !chosen.names.contains(name)))?;
    let words = match call.arguments.value(EXCLUDE) {
        _ if others.is_empty() => call.command.words.clone(),
        Some(own) => call.with_options(EXCLUDE, &["-E", &format!("{own}|{others}")]),
        None => call.with_options("", &["-E", &others]),
    };
    (!chosen.served.is_empty()).then(|| NarrowedCall {
        widened_to: chosen.widened_to,
        ..NarrowedCall::exact(words, [], &chosen.served)
    })
}

/// Without groups, of which CMake allows only a few.
fn pattern<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let each = Vec::from_iter(names.map(|name| format!("^{}$", regex::escape(name))));
    let size: usize = each.iter().map(|it| it.len() + BYTES_AROUND_A_NAME).sum();
    (size <= LARGEST_PATTERN).then(|| each.join("|"))
}
