//! Coverage thresholds. A part of a suite would miss one, or run without it.

use super::setting::Setting;
use crate::runner::Suite;
use crate::words::lists;

/// What turns a tool's measuring on, and what sets its threshold.
const TOOLS: [(&str, Setting, Setting); 3] = [
    (
        "jest react-scripts craco react-app-rewired",
        Setting {
            settings: "collectCoverage",
            options: "--coverage --collectCoverage --collect-coverage",
            ..JEST
        },
        JEST,
    ),
    (
        "vitest",
        Setting {
            settings: "enabled",
            options: "--coverage --coverage.enabled",
            ..VITEST
        },
        VITEST,
    ),
    (
        "pytest py.test",
        Setting {
            settings: "--cov",
            options: "--cov",
            ..PYTEST
        },
        PYTEST,
    ),
];

const JEST: Setting = Setting {
    settings: "coverageThreshold",
    files: "jest.config. package.json",
    file_options: "-c --config",
    ..Setting::by("--coverageThreshold --coverage-threshold")
};

const VITEST: Setting = Setting {
    settings: "thresholds lines functions branches statements",
    files: "vitest. vite.config.",
    file_options: "-c --config",
    ..Setting::by("")
};

const PYTEST: Setting = Setting {
    settings: "--cov-fail-under fail_under --cov-config",
    files: ".coveragerc pyproject.toml setup.cfg tox.ini pytest. .pytest.",
    file_options: "-c --config-file --cov-config",
    variable: Some("PYTEST_ADDOPTS"),
    options: "--cov-fail-under",
};

const ISTANBUL: Setting = Setting {
    settings: "check-coverage checkCoverage extends",
    files: ".nycrc .c8rc nyc.config. c8.config.",
    ..Setting::by("")
};

const IN_PACKAGE: Setting = Setting {
    settings: "check-coverage checkCoverage",
    files: "package.json",
    ..Setting::by("")
};

const ISTANBUL_OPTIONS: &str =
    "--check-coverage --100 --lines --branches --functions --statements -c --config --nycrc-path";

const SIMPLECOV: Setting = Setting {
    settings: "minimum_coverage minimum_coverage_by_file maximum_coverage_drop refuse_coverage_drop",
    files: ".simplecov spec/spec_helper.rb spec/rails_helper.rb",
    ..Setting::by("")
};

/// The starts of the options by which Vitest and Node are given one.
const OPTIONS: [&str; 4] = [
    "--coverage.thresholds",
    "--test-coverage-lines",
    "--test-coverage-branches",
    "--test-coverage-functions",
];

/// Configuration may be a program, so a mention counts.
pub fn has_threshold(suite: &Suite) -> bool {
    let program = suite.call.program();
    let is_given =
        |start: &&str| (suite.call.words.iter()).any(|word| word.text.starts_with(start));
    let is_configured = |(programs, measuring, threshold): &(&str, Setting, Setting)| {
        lists(programs, program) && measuring.is_set(suite) && threshold.is_set(suite)
    };
    OPTIONS.iter().any(is_given)
        || TOOLS.iter().any(is_configured)
        || (program == "rspec" && SIMPLECOV.is_set(suite))
        || is_checked_by_launcher(suite)
}

fn is_checked_by_launcher(suite: &Suite) -> bool {
    let has = |names: &str| {
        suite.call.scope.launcher.iter().any(|word| {
            let name = word.text.split('=').next().unwrap_or_default();
            lists(names, name.rsplit('/').next().unwrap_or_default())
        })
    };
    has("c8 nyc") && (has(ISTANBUL_OPTIONS) || ISTANBUL.is_set(suite) || IN_PACKAGE.is_set(suite))
}
