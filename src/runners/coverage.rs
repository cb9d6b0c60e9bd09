//! Coverage thresholds. A part of a suite would miss one, or run without it.

use super::profiles;
use super::setting::Setting;
use crate::base::words::lists;
use crate::runners::RunnerCall;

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

/// Configuration may be a program, so a mention counts.
pub fn has_threshold(suite: &RunnerCall) -> bool {
    let is_given =
        |start: &&str| (suite.call.words.iter()).any(|word| word.text.starts_with(start));
    // A program of the project's own may hand these on to any runner.
    profiles()
        .flat_map(|profile| profile.thresholds)
        .any(is_given)
        || suite
            .runner
            .is_some_and(|runner| runner.has_threshold(suite))
        || is_checked_by_launcher(suite)
}

fn is_checked_by_launcher(suite: &RunnerCall) -> bool {
    let has = |names: &str| {
        suite.call.scope.launcher.iter().any(|word| {
            let name = word.text.split('=').next().unwrap_or_default();
            lists(names, name.rsplit('/').next().unwrap_or_default())
        })
    };
    has("c8 nyc") && (has(ISTANBUL_OPTIONS) || ISTANBUL.is_set(suite) || IN_PACKAGE.is_set(suite))
}
