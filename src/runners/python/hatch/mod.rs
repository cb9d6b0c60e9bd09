//! `hatch test`, which hands pytest the arguments that are not its own.

use super::hosted::{self, HostedLine, HostedRun};
use super::split_words;
use crate::base::shell::{self, Word};
use crate::model::target::Target;
use crate::project::manifest::hatch::{HatchEnvironment, TEST_ENVIRONMENT};
use crate::runners::arguments::{Argument, Arguments, first_operand};
use crate::runners::{
    CallSelection, NarrowedCall, Profile, ProgramCall, Runner, RunnerCall, TestCase,
};

#[derive(Debug)]
pub struct HatchTest;

const PROFILE: Profile = Profile {
    valued: "--retries --retry-delay --cover-xml-output -py --python -i --include -x --exclude",
    idle: "-s --show",
    summaries: &[" incompatible environment"],
    checkout_homes: &["HATCH_DATA_DIR"],
    ..hosted::profile(&["hatch test"])
};

const SWITCHES: &str = "-r --randomize -p --parallel -a --all";

/// A few tests cannot reach the coverage that the report after them may ask for.
const COVERAGE: &str = "-c --cover --cover-quiet --cover-xml --cover-xml-output";

/// The index of the word that says what a call of Hatch does.
pub fn subcommand(call: &ProgramCall) -> Option<usize> {
    let valued = "-e --env -p --project --data-dir --cache-dir --config";
    Some(call.starts_with("hatch")? + first_operand(call.arguments(), valued)?)
}

fn runs(call: &ProgramCall, arguments: &Arguments) -> Vec<HostedRun> {
    let mut start = call.words[..=subcommand(call).unwrap_or_default()].to_vec();
    let (mut given, mut is_own) = (Vec::new(), true);
    for (argument, words) in arguments.iter() {
        match argument {
            Argument::Separator if is_own => is_own = false,
            _ if is_own && argument.is_option(COVERAGE) => {}
            _ if is_own && (argument.is_option(PROFILE.valued) || argument.is_option(SWITCHES)) => {
                start.extend_from_slice(words)
            }
            _ => given.extend_from_slice(words),
        }
    }
    let environment = HatchEnvironment::read(&call.scope.dir, TEST_ENVIRONMENT);
    let words =
        |key, default: &[&str]| Word::literals(environment.list(key).unwrap_or(default.to_vec()));
    if given.is_empty() {
        given = words("default-args", &["tests"]);
    }
    let extra = format!(" {}", shell::join(&words("extra-args", &[])));
    let line = |line: &String| {
        let variable = |name: &str| (name == "HATCH_TEST_ARGS").then(|| extra.clone());
        let with = |given: &[Word]| {
            split_words(&environment.fill(line, Some(&shell::join(given)), variable))
        };
        HostedLine {
            words: with(&given),
            fixed: line.contains("{args").then(|| with(&[])),
        }
    };
    let script = environment.script("run");
    let script = script.unwrap_or(vec!["pytest{env:HATCH_TEST_ARGS:} {args}".to_owned()]);
    vec![HostedRun {
        start,
        dir: call.scope.dir.clone(),
        lines: script.iter().map(line).collect(),
    }]
}

impl Runner for HatchTest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn recognize(&self, call: &ProgramCall) -> Option<usize> {
        subcommand(call)
            .filter(|at| call.words[*at] == *"test")
            .map(|at| at + 1)
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        hosted::selection(call, &runs(call, arguments))
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let runs = runs(&call.command, &call.arguments);
        hosted::narrow(call, &runs, targets, |guest, targets| {
            guest.narrowed_in_place(targets)
        })
    }

    fn passing_over(&self, call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
        let runs = runs(&call.command, &call.arguments);
        hosted::passing_over(call, &runs, &call.command.words, failed)
    }
}
