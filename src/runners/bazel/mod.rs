//! Bazel. As in its own summary, each test target is one test.

mod packages;
mod results;

use std::io;

use super::arguments::{Arguments, first_operand};
use super::stopping::FailFast;
use super::{
    CallSelection, Invocation, NarrowedCall, Probe, Profile, ProgramCall, Runner, RunnerCall,
    TestCase, program_test,
};
use crate::base::shell::Word;
use crate::model::target::{Placement, Target};
use crate::source::language::Language;

#[derive(Debug)]
pub struct Bazel;

const PROGRAMS: [&str; 2] = ["bazel", "bazelisk"];

/// Each marks the root of a workspace.
const MANIFESTS: [&str; 3] = ["MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"];

const PROFILE: Profile = Profile {
    valued: "-c --compilation_mode --config -j --jobs --platforms --define --test_filter --test_output --test_arg --test_env \
        --test_tag_filters --test_size_filters --test_timeout_filters --test_lang_filters --build_event_json_file",
    filters: "--test_filter --test_tag_filters --test_size_filters --test_timeout_filters --test_lang_filters",
    name_filters: "--test_filter",
    idle: "--nobuild --noanalyze",
    no_tests_status: Some(4),
    failure_status: Some(3),
    fail_fast: Some((STOP, "--test_keep_going")),
    checkout_homes: &[results::OUTPUT_BASE_VARIABLE],
    summaries: &["No test targets were found"],
    takes_paths: false,
    shims: &[results::SHIM],
    ..Profile::new(Language::C, &["bazel test"])
};

const STOP: FailFast = FailFast {
    settings: "--notest_keep_going",
    files: ".bazelrc",
    ..FailFast::by("--notest_keep_going")
};

/// Where the command stands among the `arguments` of Bazel.
fn command_index(arguments: &[Word]) -> Option<usize> {
    let startup_options = "--bazelrc --output_base --output_user_root --host_jvm_args";
    first_operand(arguments, startup_options)
}

/// The same, if it is one that tests.
fn test_command(arguments: &[Word]) -> Option<usize> {
    command_index(arguments)
        .filter(|&at| matches!(arguments[at].text.as_str(), "test" | "coverage"))
}

impl Runner for Bazel {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn recognize(&self, call: &ProgramCall) -> Option<usize> {
        let at = test_command(call.arguments()).filter(|_| PROGRAMS.contains(&call.program()))?;
        Some(at + 2)
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        CallSelection {
            paths: packages::folders(call, arguments),
            ..PROFILE.selection_by_options(call, arguments)
        }
    }

    fn takes(&self, _: &RunnerCall, target: &Target) -> bool {
        target.placement != Placement::Documentation
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        Vec::from_iter(packages::narrow(call, targets))
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        match probe.may_start(self, &MANIFESTS) {
            true => results::ask(probe),
            false => Ok(()),
        }
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        probe.stopped_by(&STOP, self, results::read(probe))
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        packages::label_of(target).is_none() || program_test::belongs_to(test, target)
    }
}
