//! The options and shell forms by which a command lets tests off.

use std::sync::LazyLock;

use regex::Regex;

use super::settings::ConfigValue;
use crate::base::words::lists;
use crate::runners::signs;

static HARMFUL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let ignored = r"\|\|\s*(?:true\b|:|exit 0|echo\b[^;&]*$)|;\s*(?:true|exit 0)\s*$";
    let switches = r"--(?:passWithNoTests|updateSnapshot|snapshot-update|update-snapshots|collect-only|onlyChanged|invert)\b|-D(?:skipTests|maven\.test\.skip|maven\.test\.failure\.ignore|testFailureIgnore)(?:=true)?(?:\s|$)|--tag[ =]~\S+";
    let valued = r#"(?:--(?:ignore|ignore-glob|exclude-pattern|exclude-group|deselect|exclude|skip|testPathIgnorePatterns|testNamePattern|grep|grep-invert|test-skip-pattern|retry|retries|reruns|rerun-fails)|\B-(?:skip|run|k))[ =]+(?:"[^"]*"?|'[^']*'?|\S+)|\B-m[ =]*["']not [^"']*"#;
    Regex::new(&format!("{ignored}|{switches}|{valued}")).ok()
});

/// The parts of a test command that let tests off, whichever runner it starts.
pub fn harms(command: &str) -> impl Iterator<Item = &str> {
    let found = HARMFUL
        .iter()
        .flat_map(|pattern| pattern.find_iter(command));
    // Go runs only benchmarks by asking for no test.
    (found.map(|it| it.as_str()))
        .filter(|it| !(it.starts_with("-run") && command.contains("-bench")))
}

/// Whether a line of a recipe starts with the `-` that makes `make` and `just` ignore its failure.
pub fn ignores_failure(line: &str) -> bool {
    let rest = line.trim_start_matches('@').strip_prefix('-');
    rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_alphabetic() || "$@.".contains(c)))
}

/// A runner's own easing options that an existing command has gained. A new script takes nothing away.
pub fn new_options<'a>(setting: &'a ConfigValue, before: &[ConfigValue]) -> Vec<&'a str> {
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

pub fn runs_tests(setting: &ConfigValue) -> bool {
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
