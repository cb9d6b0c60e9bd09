//! Finds new exclusions, retries and ignored failures in what configures or starts the tests.

mod limits;
mod set_up;
mod settings;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

pub use set_up::SetUpFiles;
use settings::ConfigValue;

use super::Finding;
use crate::base::words::{lists, mentions};
use crate::model::issue::IssueKind::{self, ConfigWeakened, RetryAdded, TimeoutRaised};
use crate::project::manifest::{self, justfile, makefile, taskfile};
use crate::runners::signs;
use crate::source::change::FileChange;
use crate::source::language::Language;

const SHARED_FILES: &str =
    "pyproject.toml setup.cfg tox.ini Cargo.toml pom.xml build.gradle build.gradle.kts";
const SCRIPT_FILES: &str = ".gitlab-ci.yml .travis.yml azure-pipelines.yml bitbucket-pipelines.yml Jenkinsfile test.sh run_tests.sh run-tests.sh";
const EXCLUDING_KEYS: &str = "testPathIgnorePatterns modulePathIgnorePatterns testIgnore exclude ignore excludeSpecPattern grep grepInvert testNamePattern norecursedirs collect_ignore collect_ignore_glob default-filter ignore_changes \
    excludedGroups excludeTags excludeGroups excludeTestsMatching includeTestsMatching";
const INCLUDING_KEYS: &str =
    "testMatch testRegex roots include spec specPattern testpaths python_files directory file";

static HARMFUL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let ignored = r"\|\|\s*(?:true\b|:|exit 0|echo\b[^;&]*$)|;\s*(?:true|exit 0)\s*$";
    let switches = r"--(?:passWithNoTests|updateSnapshot|snapshot-update|update-snapshots|collect-only|onlyChanged|invert)\b|-D(?:skipTests|maven\.test\.skip|maven\.test\.failure\.ignore|testFailureIgnore)(?:=true)?(?:\s|$)|--tag[ =]~\S+";
    let valued = r#"(?:--(?:ignore|ignore-glob|exclude-pattern|exclude-group|deselect|exclude|skip|testPathIgnorePatterns|testNamePattern|grep|grep-invert|test-skip-pattern|retry|retries|reruns|rerun-fails)|\B-(?:skip|run|k))[ =]+(?:"[^"]*"?|'[^']*'?|\S+)|\B-m[ =]*["']not [^"']*"#;
    Regex::new(&format!("{ignored}|{switches}|{valued}")).ok()
});

#[derive(Clone, Copy, PartialEq)]
enum ConfigKind {
    /// All of it configures a test runner.
    Runner,
    /// It configures many tools.
    Shared,
    /// It holds commands.
    Script,
}

fn kind_of(path: &Path) -> Option<ConfigKind> {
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

pub fn findings(change: &FileChange) -> Vec<Finding<'_>> {
    let is_json = (change.path.extension()).is_some_and(|end| end == "json" || end == "jsonc");
    // A new script or manifest adds runs; a runner's new configuration changes the existing ones.
    let file_kind = kind_of(&change.path).filter(|file_kind| {
        change.before.is_some()
            || *file_kind == ConfigKind::Runner
            || change.path.extension().is_some() && !is_json && *file_kind == ConfigKind::Shared
    });
    let Some(file_kind) = file_kind else {
        return Vec::new();
    };
    let [before, after] = settings::read(&change.path, change.texts());
    let finding = |line, kind, description| Finding::new(&change.path, line, kind, description);
    let name = change
        .path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let mut known = HashMap::<_, usize>::new();
    for (_, what, _) in weakenings(file_kind, &before) {
        *known.entry(what).or_default() += 1;
    }
    let mut found = Vec::new();
    for (kind, what, line) in weakenings(file_kind, &after) {
        // An old filter or exclusion may be repeated; each ignored failure counts.
        match known.get_mut(&what).filter(|count| **count > 0) {
            Some(count) => *count -= usize::from(!what.starts_with('-')),
            None => found.push(finding(
                line,
                kind,
                format!("`{what}` is new in the test configuration."),
            )),
        }
    }
    if name == crate::project::config::FILE_NAME {
        let had = HashSet::<_>::from_iter(before.iter().filter_map(own_easing));
        let easings = after
            .iter()
            .filter_map(|it| Some((it.line, own_easing(it)?)));
        found.extend(
            easings
                .filter(|(_, what)| !had.contains(what))
                .map(|(line, what)| {
                    finding(
                        line,
                        ConfigWeakened,
                        format!("`{what}` is new in the test configuration."),
                    )
                }),
        );
    } else {
        let raised = limits::raised(file_kind, &name, &before, &after).into_iter();
        found.extend(raised.map(|(line, description)| finding(line, TimeoutRaised, description)));
    }
    for setting in &after {
        let options = new_options(setting, &before).into_iter();
        found.extend(options.map(|option| {
            let description = format!("`{option}` is new in the test command.");
            finding(setting.line, ConfigWeakened, description)
        }));
    }
    let [had, has] = [&before, &after].map(|settings| {
        let included = settings.iter().filter(|setting| {
            lists(INCLUDING_KEYS, setting.key()) && is_for_runner(file_kind, setting)
        });
        Vec::from_iter(
            included.flat_map(|setting| entries(setting).map(|entry| (entry, setting.line))),
        )
    });
    let is_in = |list: &[(&str, usize)], entry: &str| list.iter().any(|(other, _)| *other == entry);
    if let Some((_, line)) = has
        .first()
        .filter(|_| has.iter().all(|(entry, _)| is_in(&had, entry)))
    {
        let dropped = had.iter().filter(|(entry, _)| !is_in(&has, entry));
        found.extend(dropped.map(|(entry, _)| {
            finding(
                *line,
                ConfigWeakened,
                format!("`{entry}` is no longer searched for tests."),
            )
        }));
    }
    found
}

/// A setting of `regress.toml` that turns findings into warnings, or keeps results from being read.
fn own_easing(setting: &ConfigValue) -> Option<String> {
    let [key] = &setting.keys[..] else {
        return None;
    };
    let (key, value) = (
        key.to_lowercase(),
        setting.value.to_lowercase().replace('_', "-"),
    );
    (key == "allow" || (key == "results" && value == "false")).then(|| format!("{key} = {value}"))
}

/// A runner's own easing options that an existing command has gained. A new script takes nothing away.
fn new_options<'a>(setting: &'a ConfigValue, before: &[ConfigValue]) -> Vec<&'a str> {
    let mut options = signs::easing_options(&setting.value);
    let is_harmful_anywhere = |option: &str| {
        let mut harms = HARMFUL.iter().flat_map(|it| it.find_iter(&setting.value));
        harms.any(|harm| harm.as_str().starts_with(option))
    };
    options.retain(|option| !is_harmful_anywhere(option));
    if options.is_empty() {
        return options;
    }
    let earlier = Vec::from_iter(before.iter().filter(|old| old.keys == setting.keys));
    let had =
        |option| (earlier.iter()).any(|old| signs::easing_options(&old.value).contains(&option));
    options.retain(|option| !earlier.is_empty() && !had(*option));
    options
}

fn is_for_runner(file_kind: ConfigKind, setting: &ConfigValue) -> bool {
    let is_about_tests = file_kind == ConfigKind::Runner
        || (file_kind == ConfigKind::Shared
            && signs::sections()
                .chain(["test", "surefire", "failsafe"])
                .any(|section| setting.is_under(section)));
    is_about_tests && !setting.is_under("coverage watch typecheck deps server ruff lint source whitelist dependencies configurations resources jacoco sets")
}

fn entries(setting: &ConfigValue) -> impl Iterator<Item = &str> {
    let entries = setting.value.split([',', ' ', '"', '\'', '[', ']']);
    entries.filter(|entry| !entry.is_empty())
}

fn runs_tests(setting: &ConfigValue) -> bool {
    let mut words = setting
        .value
        .split_whitespace()
        .map(|word| word.trim_start_matches(['-', '@']));
    let is_chore = words.clone().next().is_some_and(|first| {
        lists(
            "rm mkdir cp mv cat echo kill docker test [ find grep git",
            first,
        )
    });
    let is_runner = |word: &str| {
        let task = word.split(':').next().unwrap_or(word);
        let name = task.rsplit("bin/").next().unwrap_or(task);
        lists("test tests regress rspec phpunit pest", name) || signs::is_runner(name)
    };
    !is_chore
        && !lists("name if uses", setting.key())
        && (words.any(is_runner)
            || lists("test command addopts", setting.key())
            // The files that hold nothing but a runner's options, such as `.rspec`.
            || (setting.keys.is_empty() && setting.value.starts_with("--"))
            || setting.key().starts_with("test:"))
}

/// Everything in a file that lets tests off: its kind, its text and its line.
fn weakenings(file_kind: ConfigKind, settings: &[ConfigValue]) -> Vec<(IssueKind, String, usize)> {
    let mut found = Vec::new();
    let with_tests = settings.iter().filter(|it| runs_tests(it));
    let blocks_with_tests = HashSet::<&usize>::from_iter(with_tests.flat_map(|it| &it.within));
    for setting in settings {
        let value = &*setting.value;
        let key = match &setting.keys[..] {
            // As in `retries = { count = 3 }`.
            [.., outer, last] if last == "count" => outer,
            // PHPUnit's `<exclude><group>`.
            [.., outer, last] if last == "group" => outer,
            _ => setting.key(),
        };
        let mut add = |kind, what: String| found.push((kind, what, setting.line));
        let around_tests = || {
            setting
                .within
                .last()
                .is_some_and(|it| blocks_with_tests.contains(it))
        };
        if runs_tests(setting) {
            for harm in HARMFUL.iter().flat_map(|pattern| pattern.find_iter(value)) {
                let harm = harm.as_str();
                let kind = if harm.starts_with("--re") {
                    RetryAdded
                } else {
                    ConfigWeakened
                };
                if !(harm.starts_with("-run") && value.contains("-bench")) {
                    add(kind, harm.replace(['"', '\''], "").replace('=', " "));
                }
            }
            if file_kind == ConfigKind::Script
                && value
                    .trim_start_matches('@')
                    .strip_prefix('-')
                    .is_some_and(|rest| {
                        rest.starts_with(|c: char| c.is_alphabetic() || "$@.".contains(c))
                    })
                && setting.keys.len() == 1
            {
                add(ConfigWeakened, value.to_owned());
            }
        }
        let is_stub = lists("true :", value)
            || value == "exit 0"
            || (value.starts_with("echo ") && !value.contains(['&', ';', '|']));
        let is_on = value == "true";
        let is_set = match key {
            "test" | "command" if file_kind != ConfigKind::Script => {
                (is_stub && (key == "command" || setting.is_under("scripts")))
                    || (value == "false" && setting.is_under("lib"))
            }
            "continue-on-error" | "allow_failure" | "continueOnError" | "soft_fail" => {
                is_on && around_tests()
            }
            "if" => lists("false ${{false}}", &value.replace(' ', "")) && around_tests(),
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
        };
        if is_set {
            add(ConfigWeakened, format!("{key}: {value}"));
        }
        if lists(
            "retry retries reruns rerunFailingTestsCount maxRetries",
            key,
        ) && !matches!(value, "0" | "")
            && (is_for_runner(file_kind, setting) || around_tests())
        {
            add(RetryAdded, format!("{key}: {value}"));
        }
        if lists(EXCLUDING_KEYS, key) && is_for_runner(file_kind, setting) {
            for entry in entries(setting).filter(|entry| {
                !entry.contains("node_modules") && !mentions(entry, "dist git venv")
            }) {
                add(ConfigWeakened, format!("{key}: {entry}"));
            }
        }
    }
    found
}
