//! Bazel. As in its own summary, each test target is one test.

mod packages;
mod results;

use std::io;

use self::packages::BUILD_FILES;
use super::arguments::{Arguments, first_operand};
use super::convention::Basis;
use super::stopping::FailFast;
use super::{
    CallSelection, Convention, Conventions, FileFilter, Invocation, NarrowedCall, Probe, Profile,
    ProgramCall, ProjectFolder, Runner, RunnerCall, TestCase, program_test,
};
use crate::base::files;
use crate::base::shell::Word;
use crate::model::target::{Placement, Target};
use crate::project::manifest::{first_present, nearest};
use crate::source::language::Language;

#[derive(Debug)]
pub struct Bazel;

const PROGRAMS: [&str; 2] = ["bazel", "bazelisk"];

/// Each marks the root of a workspace.
const MANIFESTS: [&str; 3] = ["MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"];

/// How the name of a rule for tests ends, as in `cc_test(`.
const TEST_RULE: &str = "_test(";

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
    runs_any_language: true,
    manifests: &MANIFESTS,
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

    fn conventions(&self, folder: &ProjectFolder) -> Conventions {
        let has_tests = || (folder.texts_of(&BUILD_FILES)).any(|text| text.contains(TEST_RULE));
        let manifest = first_present(folder.root, &MANIFESTS).filter(|_| has_tests());
        // Many projects keep a build for Bazel only for the sake of their users.
        let basis = match Language::of_manifests_in(folder.root).next() {
            None => Basis::Script,
            Some(_) => Basis::SecondChoice,
        };
        Ok(Vec::from_iter(manifest.map(|file| {
            Convention::usual("bazel test //...", &file).on(basis)
        })))
    }

    fn file_filter<'a>(&self, _: &'a RunnerCall) -> FileFilter<'a> {
        Box::new(|file| {
            let package = nearest(&file.path, &BUILD_FILES);
            package.is_some_and(|rules| files::text_or_empty(&rules).contains(TEST_RULE))
        })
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
