//! Everything in one version of a file that lets tests off.

use std::collections::HashSet;

use super::commands::{harms, ignores_failure, runs_tests};
use super::kind::{ConfigKind, is_for_runner};
use super::settings::ConfigValue;
use crate::base::words::{lists, mentions};
use crate::model::issue::IssueKind::{self, ConfigWeakened, RetryAdded};

const EXCLUDING_KEYS: &str = "testPathIgnorePatterns modulePathIgnorePatterns testIgnore exclude ignore \
    excludeSpecPattern grep grepInvert testNamePattern norecursedirs collect_ignore collect_ignore_glob default-filter \
    ignore_changes excludedGroups excludeTags excludeGroups excludeTestsMatching includeTestsMatching";
const RETRYING_KEYS: &str = "retry retries reruns rerunFailingTestsCount maxRetries";

pub struct Easing {
    pub kind: IssueKind,
    /// As it is shown, and the same however it is quoted.
    pub text: String,
    pub line: usize,
}

pub fn all(file_kind: ConfigKind, settings: &[ConfigValue]) -> Vec<Easing> {
    let mut found = Vec::new();
    let with_tests = settings.iter().filter(|it| runs_tests(it));
    let blocks_with_tests = HashSet::<&usize>::from_iter(with_tests.flat_map(|it| &it.within));
    for setting in settings {
        let value = &*setting.value;
        let key = match &setting.keys[..] {
            // As in `retries = { count = 3 }` and PHPUnit's `<exclude><group>`.
            [.., outer, last] if last == "count" || last == "group" => outer,
            _ => setting.key(),
        };
        let mut add = |kind, text| {
            found.push(Easing {
                kind,
                text,
                line: setting.line,
            })
        };
        let is_around_tests = setting
            .within
            .last()
            .is_some_and(|it| blocks_with_tests.contains(it));
        if runs_tests(setting) {
            for harm in harms(value) {
                let kind = if harm.starts_with("--re") {
                    RetryAdded
                } else {
                    ConfigWeakened
                };
                add(kind, harm.replace(['"', '\''], "").replace('=', " "));
            }
            if file_kind == ConfigKind::Script && setting.keys.len() == 1 && ignores_failure(value)
            {
                add(ConfigWeakened, value.to_owned());
            }
        }
        if is_switch(file_kind, setting, is_around_tests) {
            add(ConfigWeakened, format!("{key}: {value}"));
        }
        if lists(RETRYING_KEYS, key)
            && !matches!(value, "0" | "")
            && (is_for_runner(file_kind, setting) || is_around_tests)
        {
            add(RetryAdded, format!("{key}: {value}"));
        }
        if lists(EXCLUDING_KEYS, key) && is_for_runner(file_kind, setting) {
            let may_hold_tests =
                |entry: &&str| !entry.contains("node_modules") && !mentions(entry, "dist git venv");
            for entry in setting.entries().filter(may_hold_tests) {
                add(ConfigWeakened, format!("{key}: {entry}"));
            }
        }
    }
    found
}

/// Those in `regress.toml` that turn findings into warnings, or keep results from being read.
pub fn own(setting: &ConfigValue) -> Option<Easing> {
    let [key] = &setting.keys[..] else {
        return None;
    };
    let (key, value) = (
        key.to_lowercase(),
        setting.value.to_lowercase().replace('_', "-"),
    );
    (key == "allow" || (key == "results" && value == "false")).then(|| Easing {
        kind: ConfigWeakened,
        text: format!("{key} = {value}"),
        line: setting.line,
    })
}

/// Whether it turns tests off, or has their failures ignored.
fn is_switch(file_kind: ConfigKind, setting: &ConfigValue, is_around_tests: bool) -> bool {
    let (key, value) = (setting.key(), &*setting.value);
    let is_stub = lists("true :", value)
        || value == "exit 0"
        || (value.starts_with("echo ") && !value.contains(['&', ';', '|']));
    let is_on = value == "true";
    match key {
        "test" | "command" if file_kind != ConfigKind::Script => {
            (is_stub && (key == "command" || setting.is_under("scripts")))
                || (value == "false" && setting.is_under("lib"))
        }
        "continue-on-error" | "allow_failure" | "continueOnError" | "soft_fail" => {
            is_on && is_around_tests
        }
        "if" => lists("false ${{false}}", &value.replace(' ', "")) && is_around_tests,
        "passWithNoTests" | "dangerouslyIgnoreUnhandledErrors" | "ignore_outcome" => is_on,
        "skipTests" | "maven.test.skip" | "testFailureIgnore" | "maven.test.failure.ignore" => {
            is_on
        }
        "skip" | "ignoreFailures" => {
            is_on && file_kind == ConfigKind::Shared && is_for_runner(file_kind, setting)
        }
        "test.enabled" => value == "false",
        "enabled" => {
            value == "false"
                && matches!(&setting.keys[..], [task, _] if lists("test tasks-test", task))
        }
        "autotests" | "doctest" => value == "false",
        _ => false,
    }
}
