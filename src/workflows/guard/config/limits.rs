//! Finds time limits for tests that a runner's settings or a command have raised.

use std::collections::HashMap;

use super::commands::runs_tests;
use super::kind::{ConfigKind, is_for_runner};
use super::settings::ConfigValue;
use crate::base::words::lists;

const KEYS: &str =
    "timeout testTimeout hookTimeout slow-timeout period defaultCommandTimeout defaultTimeLimit";
const OPTIONS: &str = "--timeout -timeout --testTimeout --test-timeout";

/// Each with its line and its description.
pub fn raised(
    kind: ConfigKind,
    file_name: &str,
    before: &[ConfigValue],
    after: &[ConfigValue],
) -> Vec<(usize, String)> {
    let mut had = HashMap::<_, Vec<_>>::new();
    for (setting, name, value) in limits(kind, before) {
        had.entry((&setting.keys, name)).or_default().push(value);
    }
    let describe = |(setting, name, value): (&ConfigValue, &str, &str)| {
        let is_for = |runner| {
            file_name.contains(runner) || setting.is_under(runner) || setting.value.contains(runner)
        };
        let default = match name.trim_start_matches('-') {
            "testTimeout" => Some("5000"),
            "timeout" if is_for("mocha") => Some("2000"),
            "timeout" if is_for("playwright") && setting.keys.len() == 1 => Some("30000"),
            _ => None,
        };
        let earlier = had
            .get(&(&setting.keys, name))
            .into_iter()
            .flatten()
            .copied();
        let old = (earlier.max_by(|a, b| amount(a).total_cmp(&amount(b))))
            .or(default.filter(|_| !before.is_empty() || kind == ConfigKind::Runner))?;
        (amount(value) > amount(old)).then(|| {
            (
                setting.line,
                format!("`{name}` went up from `{old}` to `{value}`."),
            )
        })
    };
    limits(kind, after)
        .into_iter()
        .filter_map(describe)
        .collect()
}

/// Each with its name and its value.
fn limits(kind: ConfigKind, settings: &[ConfigValue]) -> Vec<(&ConfigValue, &str, &str)> {
    let mut found = Vec::new();
    for setting in settings {
        if lists(KEYS, setting.key()) && is_for_runner(kind, setting) {
            found.push((setting, setting.key(), &*setting.value));
        } else if setting.value.contains("imeout") && runs_tests(setting) {
            let words = Vec::from_iter(setting.value.split([' ', '=']));
            let options = words.windows(2).filter(|pair| lists(OPTIONS, pair[0]));
            found.extend(options.map(|pair| (setting, pair[0], pair[1])));
        }
    }
    found
}

/// In milliseconds, if it has a unit. Zero is no limit, and what is no time compares with nothing.
fn amount(value: &str) -> f64 {
    let factors = value
        .split('*')
        .map(|factor| factor.trim().replace('_', "").parse::<f64>().ok());
    let with_unit = || Some(humantime::parse_duration(value).ok()?.as_secs_f64() * 1000.0);
    match factors.product::<Option<f64>>().or_else(with_unit) {
        Some(0.0) => f64::INFINITY,
        amount => amount.unwrap_or(f64::NAN),
    }
}
