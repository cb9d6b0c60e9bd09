//! Coverage thresholds. A part of a suite would miss one, or run without it.

use super::profiles;
use super::setting::RunnerSetting;
use crate::base::words::lists;
use crate::runners::RunnerCall;

const ISTANBUL: RunnerSetting = RunnerSetting {
    settings: "check-coverage checkCoverage extends",
    files: ".nycrc .c8rc nyc.config. c8.config.",
    ..RunnerSetting::by("")
};

const IN_PACKAGE: RunnerSetting = RunnerSetting {
    settings: "check-coverage checkCoverage",
    files: "package.json",
    ..RunnerSetting::by("")
};

const ISTANBUL_OPTIONS: &str =
    "--check-coverage --100 --lines --branches --functions --statements -c --config --nycrc-path";

/// Configuration may be a program, so a mention counts.
pub fn has_threshold(call: &RunnerCall) -> bool {
    let is_given =
        |start: &&str| (call.command.words.iter()).any(|word| word.text.starts_with(start));
    // A program of the project's own may hand these on to any runner.
    profiles()
        .flat_map(|profile| profile.thresholds)
        .any(is_given)
        || call.runner.is_some_and(|runner| runner.has_threshold(call))
        || is_checked_by_launcher(call)
}

fn is_checked_by_launcher(call: &RunnerCall) -> bool {
    let has = |names: &str| {
        call.command.scope.launcher.iter().any(|word| {
            let name = word.text.split('=').next().unwrap_or_default();
            lists(names, name.rsplit('/').next().unwrap_or_default())
        })
    };
    has("c8 nyc") && (has(ISTANBUL_OPTIONS) || ISTANBUL.is_set(call) || IN_PACKAGE.is_set(call))
}
