//! Which files configure or start the tests, and which of their settings do.

use std::path::Path;

use super::settings::ConfigValue;
use crate::base::words::lists;
use crate::project::manifest::{self, justfile, makefile, taskfile};
use crate::runners::signs;
use crate::source::language::Language;

const SHARED_FILES: &str =
    "pyproject.toml setup.cfg tox.ini Cargo.toml pom.xml build.gradle build.gradle.kts";
const SCRIPT_FILES: &str = ".gitlab-ci.yml .travis.yml azure-pipelines.yml bitbucket-pipelines.yml \
    Jenkinsfile test.sh run_tests.sh run-tests.sh";
/// The sections of a runner's settings that do not choose or judge tests.
const OTHER_SECTIONS: &str = "coverage watch typecheck deps server ruff lint source whitelist dependencies \
    configurations resources jacoco sets";

#[derive(Clone, Copy, PartialEq)]
pub enum ConfigKind {
    /// All of it configures a test runner.
    Runner,
    /// It configures many tools.
    Shared,
    /// It holds commands.
    Script,
}

pub fn kind_of(path: &Path) -> Option<ConfigKind> {
    let name = path.file_name()?.to_str()?;
    let first = name.trim_start_matches('.').split('.').next()?;
    let is_settings =
        name.contains(".conf") || Language::of(path).is_none() || lists("conftest mocharc", first);
    let in_ci = [".github/workflows", ".circleci", ".buildkite", ".ci"]
        .iter()
        .any(|folder| path.starts_with(folder));
    if name.ends_with(".md") {
        None
    } else if (signs::is_named_after_runner(name)
        || lists("conftest regress", first)
        || name == ".rspec")
        && is_settings
        && !in_ci
    {
        Some(ConfigKind::Runner)
    } else if lists(manifest::WITH_SCRIPTS, name)
        || lists(SHARED_FILES, name)
        || name.starts_with("vite.config.")
    {
        Some(ConfigKind::Shared)
    } else {
        let recipes = [
            makefile::FILE_NAMES,
            justfile::FILE_NAMES,
            taskfile::FILE_NAMES,
        ];
        let holds_recipes =
            recipes.iter().any(|names| names.contains(&name)) || name.ends_with(".mk");
        (in_ci || holds_recipes || lists(SCRIPT_FILES, name)).then_some(ConfigKind::Script)
    }
}

pub fn is_config(path: &Path) -> bool {
    kind_of(path).is_some()
}

pub fn is_for_runner(file_kind: ConfigKind, setting: &ConfigValue) -> bool {
    let is_about_tests = file_kind == ConfigKind::Runner
        || (file_kind == ConfigKind::Shared
            && signs::sections()
                .chain(["test", "surefire", "failsafe"])
                .any(|section| setting.is_under(section)));
    is_about_tests && !setting.is_under(OTHER_SECTIONS)
}
