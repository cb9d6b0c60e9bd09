//! CTest.

mod build_tree;
mod narrow;
mod results;

use std::io;

use super::arguments::Arguments;
use super::stopping::FailFast;
use super::{
    CallSelection, Convention, Conventions, Invocation, NarrowedCall, Probe, Profile, ProgramCall,
    ProjectFolder, Runner, RunnerCall, TestCase, program_test,
};
use crate::base::shell;
use crate::model::target::Target;
use crate::runners::name_filter::{NameFilter, Spelling};
use crate::source::language::Language;

#[derive(Debug)]
pub struct Ctest;

const PROFILE: Profile = Profile {
    valued: "-R -E -L -LE -C -j --test-dir --preset --timeout --build-config --output-junit \
        --tests-regex --exclude-regex --label-regex --label-exclude",
    filters: "-R -E -L -LE --tests-regex --exclude-regex --label-regex --label-exclude",
    name_filters: "-R --tests-regex",
    by_name: NameFilter::combining("-R", Spelling::Pattern, "", "No tests were found"),
    idle: "-N --show-only --list-presets --print-labels",
    summaries: &[
        "failed out of {}",
        "No tests were found",
        "No test configuration file found",
    ],
    // The report of version 3.25 does not say how a test has failed.
    faults: &[(
        r"Test +#[0-9]+: .*\*\*\*(Exception|Timeout)",
        program_test::BROKE_OFF,
    )],
    failure_status: Some(8),
    fail_fast: Some((STOP, "")),
    bail: Some("--stop-on-failure"),
    started_by: &["ctest"],
    needs_build_folder: true,
    shims: &[results::SHIM],
    ..Profile::new(Language::C, &["ctest"])
};

const STOP: FailFast = FailFast::by("--stop-on-failure");

impl Runner for Ctest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    /// Its tests are those that CMake registers, which need not be files.
    fn conventions(&self, folder: &ProjectFolder) -> Conventions {
        let manifest = folder.root.join("CMakeLists.txt");
        let text = folder.text(&manifest)?;
        let lists = text.to_lowercase();
        let is_enabled = [
            "enable_testing",
            "include(ctest",
            "include(kdecmakesettings",
        ]
        .iter()
        .any(|it| lists.contains(it));
        if !is_enabled || (!lists.contains("add_test") && folder.tests.is_empty()) {
            return Ok(Vec::new());
        }
        let switch = cmake_test_switch(&text)
            .map(|name| format!(" -D{name}=ON"))
            .unwrap_or_default();
        let command = format!(
            "cmake -S . -B build{switch} && cmake --build build && ctest --test-dir build --output-on-failure --no-tests=error"
        );
        Ok(vec![Convention::usual(command, &manifest)])
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        // It runs in a build folder, and its tests' sources lie in the project above that.
        let project = call
            .scope
            .dir
            .ancestors()
            .find(|dir| dir.join("CMakeLists.txt").is_file());
        CallSelection {
            paths: project.map(Into::into).into_iter().collect(),
            ..PROFILE.selection_by_options(call, arguments)
        }
    }

    fn takes(&self, _: &RunnerCall, target: &Target) -> bool {
        program_test::takes(target)
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        narrow::calls(call, targets)
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        if probe.may_start(self, &["CMakeLists.txt"]) {
            probe.shim("ctest");
        }
        Ok(())
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        probe.stopped_by(&STOP, self, results::read(probe))
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        program_test::belongs_to(test, target)
    }
}

/// The option that builds the tests, where it is off by default.
fn cmake_test_switch(lists: &str) -> Option<&str> {
    let (name, rest) = (lists.split("option(").skip(1))
        .chain(lists.split("OPTION(").skip(1))
        .filter_map(|option| option.trim_start().split_once(char::is_whitespace))
        .find(|(name, _)| {
            ["_TEST", "_TESTS", "_TESTING"]
                .iter()
                .any(|end| name.ends_with(end))
        })?;
    // It follows the description, and is off where it is left out.
    let default = rest.splitn(3, '"').nth(2)?.trim_start();
    (shell::is_name(name) && (default.starts_with("OFF") || default.starts_with(')')))
        .then_some(name)
}
