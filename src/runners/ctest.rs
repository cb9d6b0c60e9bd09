//! CTest, which is run whole.

use super::arguments::Arguments;
use super::{CallSelection, Convention, Conventions, Profile, ProgramCall, ProjectFolder, Runner};
use crate::base::shell;
use crate::source::language::Language;

#[derive(Debug)]
pub struct Ctest;

const PROFILE: Profile = Profile {
    valued: "-R -E -L -LE -C -j --test-dir --preset --timeout --build-config",
    filters: "-R -E -L -LE",
    idle: "-N --show-only",
    summaries: &[
        "failed out of {}",
        "No tests were found",
        "No test configuration file found",
    ],
    started_by: &["ctest"],
    needs_build_folder: true,
    ..Profile::new(Language::C, &["ctest"])
};

impl Runner for Ctest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    /// Its tests are those that CMake registers, which need not be files.
    fn conventions(&self, folder: &ProjectFolder) -> Conventions {
        let manifest = folder.root.join("CMakeLists.txt");
        let text = folder.text(&manifest)?;
        let lists = text.to_lowercase();
        let is_enabled = lists.contains("enable_testing") || lists.contains("include(ctest");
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
