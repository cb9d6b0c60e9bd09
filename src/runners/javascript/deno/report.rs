//! Deno's JUnit report, and the files that it leaves out because they could not be loaded.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;

use crate::base::files;
use crate::model::target::Placement;
use crate::runners::results::junit::Case;
use crate::runners::results::{FailureText, message};
use crate::runners::{Invocation, Probe, TestCase, javascript};

pub fn read(probe: &Probe) -> Vec<Invocation> {
    let filter = javascript::junit::name_filter(probe, &super::Deno);
    let pattern = filter.and_then(|filter| filter.strip_prefix('/')?.strip_suffix('/'));
    let mut invocations = javascript::junit::read(probe, "deno", pattern, test_of);
    invocations.iter_mut().for_each(fold_steps);
    if let Some(last) = invocations.last_mut() {
        last.tests.extend(load_errors(probe));
    }
    invocations
}

fn test_of(Case { test, class, .. }: Case, dir: &Path) -> TestCase {
    let (file, placement, name) = match super::example(&class) {
        Some((file, _)) => (
            file,
            Placement::Documentation,
            class.trim_start_matches("./").to_owned(),
        ),
        None => (class.as_str(), Placement::Separate, test.name),
    };
    let message = message_in(&test.trace).unwrap_or(test.message);
    TestCase {
        name,
        message,
        placement,
        file: Some(files::normalize(&dir.join(file))),
        ..test
    }
}

/// A failure's text, less its stack and the line of source that a `^` points at. The attribute lacks what has leaked.
fn message_in(trace: &str) -> Option<String> {
    let text = message::without_stack(trace);
    let lines = Vec::from_iter(text.lines());
    let told = match &lines[..] {
        [told @ .., _source, mark] if mark.trim() == "^" => told,
        all => all,
    };
    (!told.is_empty()).then(|| told.join("\n"))
}

/// Deno's summary counts a test's steps apart. Each failed step is a failure of its test.
fn fold_steps(Invocation { tests, tally, .. }: &mut Invocation) {
    let mut places = BTreeMap::new();
    for test in std::mem::take(tests) {
        let mut parents = test
            .name
            .match_indices(" > ")
            .filter(|_| !is_declared_whole(&test))
            .map(|(at, _)| (test.file.clone(), test.name[..at].to_owned()));
        match parents
            .find_map(|key| places.get(&key))
            .and_then(|&place: &usize| tests.get_mut(place))
        {
            Some(parent) => {
                if let Some(tally) = tally {
                    tally.tests = tally.tests.saturating_sub(1);
                    let is_told = test.has_failed() && parent.has_failed();
                    tally.failed = tally.failed.saturating_sub(is_told.into());
                }
                add_step(parent, test);
            }
            None => {
                places.insert((test.file.clone(), test.name.clone()), tests.len());
                tests.push(test);
            }
        }
    }
}

fn add_step(test: &mut TestCase, step: TestCase) {
    let only_counts_steps = |message: &str| {
        let (count, rest) = message.split_once(' ').unwrap_or_default();
        count.parse::<usize>().is_ok()
            && ["test step failed.", "test steps failed."].contains(&rest)
    };
    if !step.has_failed() || only_counts_steps(&step.message) {
        return;
    }
    let name = step
        .name
        .strip_prefix(&format!("{} > ", test.name))
        .unwrap_or(&step.name);
    let (first, rest) = step
        .message
        .split_at(step.message.find('\n').unwrap_or(step.message.len()));
    let (message, trace) = (format!("{first} [{name}]{rest}"), step.trace);
    if only_counts_steps(&test.message) {
        (test.message, test.trace) = (message, trace);
    } else {
        test.later_failures.push(FailureText { message, trace });
    }
}

/// Whether the name is a title in the source, although it reads like that of a step.
fn is_declared_whole(test: &TestCase) -> bool {
    let text = (test.file.as_deref()).map_or(String::new(), files::text_or_empty);
    (['"', '\'', '`'].iter()).any(|quote| text.contains(&format!("{quote}{}{quote}", test.name)))
}

/// Each is a line `FILE (uncaught error)`, then one that starts with `error:`, then the stack.
fn load_errors(probe: &Probe) -> Vec<TestCase> {
    let mut errors = Vec::new();
    let mut lines = probe.output_lines().peekable();
    while let Some(line) = lines.next() {
        let Some(file) = line.strip_suffix(" (uncaught error)") else {
            continue;
        };
        let Some(message) =
            lines.next_if(|next| next.starts_with("error: ") && next != "error: Test failed")
        else {
            continue;
        };
        let name = file.trim_start_matches("./");
        errors.push(TestCase {
            file: Some(files::normalize(&probe.cwd.join(file))),
            trace: lines.by_ref().take_while(|it| !it.is_empty()).join("\n"),
            ..TestCase::outside(name, message.trim_start_matches("error: "))
        });
    }
    errors
}
