//! The logs that one start of PHPUnit leaves: JUnit at its end, TeamCity as it goes, its own account, and any fatal error.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use regex::regex;
use serde::Deserialize;

use crate::base::files;
use crate::runners::results::junit::{self, Case};
use crate::runners::results::{Unlisted, message, source};
use crate::runners::{Invocation, Status, TestCase};

/// What the hook learns from PHPUnit's own result. Before version 10, the logs have it all.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Account {
    /// The tests that failed or broke.
    failed: usize,
    /// Those of a class's set-up and teardown, and of data providers.
    errors: Vec<TestCase>,
    /// The first of PHPUnit's own warnings, if they fail the run.
    warning: Option<String>,
    /// An extension or a shutdown function may change the exit status.
    has_last_word: bool,
}

/// Reads the logs whose paths are `stem` and an ending.
pub fn read(stem: &Path) -> Invocation {
    read_with(stem, test)
}

/// As [`read`], where `test` knows the runner's dialect of JUnit.
pub fn read_with(stem: &Path, test: impl Fn(Case) -> Option<TestCase>) -> Invocation {
    let log = |kind| stem.with_added_extension(kind);
    let progress = source::open(&log("teamcity"))
        .map(|log| teamcity(source::lines(log)))
        .unwrap_or_default();
    let mut tests = Vec::new();
    let unlisted = junit::read(&log("junit"), |case| tests.extend(test(case))).ok();
    let finished = unlisted.is_some();
    if finished {
        let reasons: HashMap<_, _> = progress
            .into_iter()
            .map(|it| (it.name, it.message))
            .collect();
        for test in tests.iter_mut().filter(|test| test.status == Status::Skip) {
            if let Some(reason) = reasons.get(test.name.as_str()) {
                test.message.clone_from(reason);
            }
        }
    } else {
        tests = progress;
    }
    let account: Option<Account> =
        serde_json::from_str(&files::text_or_empty(&log("account"))).ok();
    let unlisted = unlisted.zip(account.as_ref()).map(|(in_log, account)| {
        let listed = tests.iter().filter(|test| test.has_failed()).count();
        in_log.max(Unlisted {
            tests: 0,
            failed: account.failed.saturating_sub(listed),
        })
    });
    let account = account.unwrap_or_default();
    for error in account.errors {
        tests.push(TestCase {
            outside_tests: true,
            ..error
        });
    }
    tests.extend(files::read_text(&log("fatal")).ok().flatten().map(fatal));
    let is_held_back = |test: &TestCase| {
        test.status == Status::Skip
            && (test.message.starts_with("This test depends on")
                || test.message.contains("because of an error in hook method"))
    };
    let stops = log("stops").exists() || tests.iter().any(is_held_back);
    let fails_on = |text: String| {
        format!(
            "PHPUnit fails on its warning: {}",
            text.trim_end_matches('.')
        )
    };
    Invocation {
        other_fault: account.warning.map(fails_on),
        final_check: (account.has_last_word)
            .then(|| "what extensions and shutdown functions do after the tests".to_owned()),
        ..Invocation::of_report(tests, finished, unlisted)
    }
    .stopping(stops)
}

/// What the start at `stem` was set to fail on beside failed tests, and may have met. Only `output` counts such things.
pub fn other_fault(stem: &Path, output: impl Iterator<Item = String>) -> Option<String> {
    const ISSUES: &str = "warning risky incomplete skipped deprecation notice";
    let settings = files::read_text(&stem.with_added_extension("strict"))
        .ok()??
        .to_lowercase();
    let is_summary = |line: &String| line.starts_with("Tests: ") && line.contains(", Assertions: ");
    let counts = String::from_iter(output.filter(is_summary)).to_lowercase();
    let issue = ISSUES.split(' ').find(|issue| {
        (settings.contains(issue) || settings.contains("all"))
            && (counts.is_empty() || counts.contains(issue))
    })?;
    Some(format!(
        "PHPUnit is set to fail on a test that is marked `{issue}`"
    ))
}

/// `None` for the stand-in by which PHPUnit shows a warning.
fn test(
    Case {
        mut test,
        class,
        suites,
    }: Case,
) -> Option<TestCase> {
    match (class.as_str(), test.name.as_str()) {
        ("", "Warning") => return None,
        // A data provider kept the test from running; the suite around the stand-in is named after that test.
        ("", "Error") => (test.name, test.outside_tests) = (suites.last()?.name.clone(), true),
        ("", _) => {}
        (class, name) => test.name = format!("{}::{name}", class.replace('.', "\\")),
    }
    if let Some((_own_name, text)) = test.trace.split_once('\n') {
        test.message = message::without_stack(text);
    }
    // Version 9 reports this hook as a test.
    test.outside_tests |= test.has_failed() && test.name.ends_with("::tearDownAfterClass");
    Some(test)
}

/// The tests that got to their end.
fn teamcity(lines: impl Iterator<Item = String>) -> Vec<TestCase> {
    let (mut tests, mut test) = (Vec::new(), TestCase::default());
    for line in lines {
        let Some((event, _)) = line
            .strip_prefix("##teamcity[")
            .and_then(|rest| rest.split_once(' '))
        else {
            continue;
        };
        let value = |key| value(&line, key).unwrap_or_default();
        match event {
            "testStarted" => {
                let hint = value("locationHint");
                let place = hint
                    .strip_prefix("php_qn://")
                    .and_then(|place| place.split_once("::\\"));
                test = TestCase {
                    name: place.map_or_else(|| value("name"), |(_, name)| name.to_owned()),
                    file: place.map(|(file, _)| file.into()),
                    status: Status::Pass,
                    ..TestCase::default()
                };
            }
            // That is how the messages about risky tests start.
            "testFailed" if value("message").starts_with("This test ") => {}
            "testFailed" => {
                (test.status, test.message, test.trace) =
                    (Status::Fail, value("message"), value("details"))
            }
            "testIgnored" => (test.status, test.message) = (Status::Skip, value("message")),
            "testFinished" if !test.name.is_empty() => {
                test.duration = value("duration").parse().ok().map(Duration::from_millis);
                tests.push(std::mem::take(&mut test));
            }
            _ => {}
        }
    }
    tests
}

fn value(line: &str, key: &str) -> Option<String> {
    let mut characters = line.split_once(&format!(" {key}='"))?.1.chars();
    let mut value = String::new();
    loop {
        value.push(match characters.next()? {
            '\'' => return Some(value),
            '|' => match characters.next()? {
                'n' | 'r' => '\n',
                escaped => escaped,
            },
            plain => plain,
        });
    }
}

fn fatal(trace: String) -> TestCase {
    let parts = regex!(r"(?s)^(?:Uncaught )?(.*?) in (/[^\n]*?):([0-9]+)").captures(&trace);
    let [message, file, line] = parts.map_or([trace.as_str(), "", ""], |parts| parts.extract().1);
    TestCase {
        file: (!file.is_empty()).then(|| file.into()),
        line: line.parse().ok(),
        trace: trace.clone(),
        ..TestCase::outside("PHP fatal error", message)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::runners::results::tests::soup;

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn no_log_makes_the_readers_panic(text in soup(&["##teamcity[testStarted", "##teamcity[testFailed", "##teamcity[testFinished", " name='", " locationHint='php_qn://", "::\\", "|", "'", "\n", " in /", ":1"])) {
            prop_assert!(teamcity(text.lines().map(str::to_owned)).len() <= text.matches("testFinished").count());
            prop_assert!(fatal(text).has_failed());
        }
    }
}
