//! Bun's own runner.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use super::names;
use super::syntax::Syntax;
use crate::base::files;
use crate::base::shell::Word;
use crate::model::target::Target;
use crate::project::manifest::keys_and_strings;
use crate::runners::arguments::Arguments;
use crate::runners::name_filter::{NameFilter, Spelling};
use crate::runners::results::FailureText;
use crate::runners::results::junit::Case;
use crate::runners::stopping::FailFast;
use crate::runners::{
    CallSelection, Invocation, NarrowedCall, Probe, Profile, ProgramCall, Runner, RunnerCall,
    Status, TestCase, javascript,
};

#[derive(Debug)]
pub struct Bun;

const PROFILE: Profile = Profile {
    valued: "-t --test-name-pattern --timeout --preload --rerun-each --reporter --reporter-outfile --coverage-reporter --coverage-dir \
        -r --require --import --env-file --cwd --seed --retry --max-concurrency --conditions --tsconfig-override -d --define \
        --path-ignore-patterns --shard --grep",
    filters: "-t --test-name-pattern --only",
    watch: "--watch --hot",
    update: "-u --update-snapshots",
    imports: &["bun:test"],
    unscripted: super::convention::built_in("bun test"),
    summaries: &["Ran {} test"],
    name_filters: "-t --test-name-pattern --grep",
    by_name: NameFilter::combining(
        "--test-name-pattern",
        Spelling::Pattern,
        "-t --test-name-pattern --grep",
        "matched 0 tests",
    ),
    bail: Some("--bail=1"),
    sharding: "--shard",
    enters: super::has_same_runner,
    ..super::profile(&["bun test"])
};

const SYNTAX: Syntax = Syntax {
    rivals: "--shard --changed",
    ..Syntax::PLAIN
};

const STOP: FailFast = FailFast {
    settings: "bail",
    files: "bunfig.toml",
    ..FailFast::by("--bail")
};

fn is_configured(call: &RunnerCall, setting: &str) -> bool {
    keys_and_strings(&call.path("bunfig.toml")).contains(setting)
}

fn test_of(case: Case, dir: &Path) -> TestCase {
    // The outermost suite is the file.
    let groups = case.suites.iter().skip(1).map(|group| group.name.as_str());
    let titles: Vec<&str> = groups.chain([case.test.name.as_str()]).collect();
    let (name, selector) = (titles.join(" > "), Some(titles.join(" ")));
    // The second is a `beforeAll` or `afterAll` hook.
    let outside_tests =
        ["(unhandled error)", "(unnamed)"].contains(&&*case.test.name) && case.test.has_failed();
    let mut test = case.into_test(dir);
    let mut errors = errors_in(&test.trace).into_iter();
    if let Some(first) = errors.next() {
        test.trace = first.trace;
        test.later_failures.extend(errors);
    }
    TestCase {
        name,
        selector,
        outside_tests,
        status: if outside_tests {
            Status::Error
        } else {
            test.status
        },
        ..test
    }
}

/// Bun gives all of a test's errors as one text, in which a blank line follows each stack.
fn errors_in(text: &str) -> Vec<FailureText> {
    let ends_in_frame =
        |part: &str| (part.lines().last()).is_some_and(|it| it.starts_with("      at "));
    let mut traces: Vec<String> = Vec::new();
    for part in text.split("\n\n") {
        match traces.last_mut().filter(|trace| !ends_in_frame(trace)) {
            Some(trace) => trace.extend(["\n\n", part]),
            None => traces.push(part.to_owned()),
        }
    }
    traces.into_iter().map(FailureText::of_trace).collect()
}

/// Bun writes no report if it finds no test file, and only its output tells that from a test that ends the process.
fn note_empty_runs(probe: &Probe, invocations: &mut [Invocation]) {
    const SIGNS: [&str; 4] = [
        "No tests found!",
        "did not match any test files",
        "0 test files matching",
        "Ran 0 tests across",
    ];
    let mut unreported = Vec::from_iter(invocations.iter_mut().filter(|it| !it.finished));
    let is_sign = |line: &String| SIGNS.iter().any(|sign| line.contains(sign));
    if !unreported.is_empty() && probe.output_lines().filter(is_sign).count() >= unreported.len() {
        unreported.iter_mut().for_each(|it| it.finished = true);
    }
}

/// Bun ends with `process.exitCode` only if all tests pass. A preloaded script is its global teardown.
fn may_set_status(probe: &Probe, invocation: &Invocation) -> bool {
    let preloads = |call: &RunnerCall| {
        call.arguments.has("--preload -r --require --import") || is_configured(call, "preload")
    };
    let test_files = BTreeSet::from_iter(invocation.tests.iter().flat_map(|test| &test.file));
    probe.calls_of(&Bun).any(preloads)
        || (test_files.iter()).any(|file| files::text_or_empty(file).contains("process.exitCode"))
}

impl Runner for Bun {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        SYNTAX.selection(self.profile(), call, arguments)
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        javascript::narrow(call, targets, &SYNTAX, names::exactly, |bare, batch| {
            // Any other spelling is a part of a name.
            let files = javascript::dotted_files(call, batch);
            [bare.words, batch.filter("-t"), files].concat()
        })
    }

    fn passing_over(&self, call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
        let pattern = |test: &&TestCase| names::whole(test.selector_or_name());
        let others = names::all_but(failed.iter().map(pattern));
        (!call.arguments.has(PROFILE.name_filters)).then(|| call.with_options("", &["-t", &others]))
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        if !probe.each_call_of(self, |call| !is_configured(call, "junit")) {
            return Ok(());
        }
        javascript::junit::ask(probe, self, "bun")
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        let filter = javascript::junit::name_filter(probe, self);
        let mut invocations = javascript::junit::read(probe, "bun", filter, test_of);
        note_empty_runs(probe, &mut invocations);
        let has_threshold = |call| is_configured(call, "coverageThreshold");
        for invocation in invocations.iter_mut().filter(|it| it.has_failure()) {
            // Bun says nothing when it misses one.
            if probe.calls_of(self).any(has_threshold) {
                invocation.other_fault =
                    Some("a coverage threshold may have been missed".to_owned());
            }
            invocation.final_check = may_set_status(probe, invocation)
                .then(|| "the exit status that a hook may set".to_owned());
        }
        probe.stopped_by(&STOP, self, invocations)
    }
}
