//! What `cargo test` and nextest share in giving results: where they ran, panics, and compile errors.

use std::io;
use std::path::{Path, PathBuf};

use super::package::workspace_root;
use super::shim::STARTS;
use crate::files;
use crate::runner::tools::Runner;
use crate::runner::{Probe, TestCase};

pub fn ask(probe: &mut Probe) -> io::Result<()> {
    probe.shim("cargo");
    Ok(())
}

/// The folders in which `runner` may have been started.
pub fn folders(probe: &Probe, runner: &dyn Runner) -> Vec<PathBuf> {
    let log = files::text_or_empty(&probe.path(STARTS));
    let prefix = format!("{} ", runner.profile().name());
    let noted = log
        .lines()
        .filter_map(|line| line.strip_prefix(&prefix))
        .map(PathBuf::from);
    let seen = probe.suites_of(runner).flat_map(|suite| {
        suite
            .roots()
            .into_iter()
            .chain([&*suite.call.scope.dir])
            .map(Path::to_owned)
    });
    let mut folders: Vec<PathBuf> = seen.chain(noted).collect();
    folders.dedup();
    folders
}

/// The file that cargo, started in one of `folders`, calls `name`.
pub fn resolve(name: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    let roots = folders
        .iter()
        .flat_map(|folder| workspace_root(folder).into_iter().chain([&**folder]));
    roots
        .map(|root| files::normalize(&root.join(name)))
        .find(|file| file.is_file())
}

/// Gives `test` the message and the trace that its `output` holds.
pub fn explain(test: &mut TestCase, output: &str, folders: &[PathBuf]) {
    let is_panic = |line: &str| line.starts_with("thread '") && line.contains(" panicked at ");
    let is_message = |line: &&str| {
        !line.starts_with("stack backtrace:")
            && !line.starts_with("note: run with")
            && !is_panic(line)
    };
    let mut lines = output.lines();
    let place = lines
        .find(|line| is_panic(line))
        .and_then(|line| line.split_once(" panicked at "))
        .map(|(_, place)| place.trim_end_matches(':'));
    let stated = || {
        output.lines().find(|line| {
            ["Error: ", "error", "note: test did not panic"]
                .iter()
                .any(|start| line.starts_with(start))
        })
    };
    let panic = lines.take_while(is_message).collect::<Vec<_>>().join("\n");
    test.message = [
        panic.trim(),
        stated().unwrap_or_default(),
        place.unwrap_or_default(),
        output.trim(),
    ]
    .into_iter()
    .find(|text| !text.is_empty())
    .unwrap_or_default()
    .to_owned();
    // Snapshot libraries print the values that differ, and then panic with few words or none.
    let printed = Vec::from_iter(
        output
            .lines()
            .take_while(|line| !is_panic(line))
            .filter(|line| !is_framing(line)),
    );
    let printed = printed.join("\n");
    if printed.trim().starts_with(&test.message) {
        printed.trim().clone_into(&mut test.message);
    } else if !printed.trim().is_empty() && !test.message.contains(printed.trim()) {
        test.message = format!("{}\n\n{}", test.message, printed.trim());
    }
    let frame = place
        .and_then(|place| place.split_once(':'))
        .and_then(|(file, position)| {
            Some(format!(
                "at {}:{position}\n",
                resolve(file, folders)?.display()
            ))
        });
    test.trace = frame.unwrap_or_default() + output;
}

/// Whether `line` is one of those that nextest and the test binary put around a test's own output.
fn is_framing(line: &str) -> bool {
    let line = line.trim();
    line.ends_with(" ───")
        || ["running 1 test", "failures:"].contains(&line)
        || line.starts_with("test result: ")
        || (line.starts_with("test ") && line.contains(" ... "))
}

/// How often the shim has seen `runner` start.
pub fn starts(probe: &Probe, runner: &dyn Runner) -> usize {
    let log = files::text_or_empty(&probe.path(STARTS));
    log.lines()
        .filter(|line| line.starts_with(runner.profile().name()))
        .count()
}

/// Whether `line` is how nextest says that its build failed.
pub fn ends_nextests_build(line: &str) -> bool {
    line.starts_with("error: command `") && line.contains("--no-run")
}

/// Watches the lines outside any test for a build that fails.
#[derive(Default)]
pub struct Build {
    first_error: Option<String>,
    place: Option<String>,
    after_error: bool,
}

impl Build {
    /// The first diagnostic, once `line` says that the build has failed.
    pub fn take(&mut self, line: &str, folders: &[PathBuf]) -> Option<TestCase> {
        let after_error = std::mem::take(&mut self.after_error);
        let verdicts = [
            "error: could not compile ",
            "error: failed to run custom build command for ",
        ];
        if let Some(rest) = verdicts
            .iter()
            .find_map(|verdict| line.strip_prefix(verdict))
        {
            let Self {
                first_error, place, ..
            } = std::mem::take(self);
            let mut parts = place.as_deref().unwrap_or_default().split(':');
            return Some(TestCase {
                name: rest.split('`').nth(1).unwrap_or(rest).to_owned(),
                file: parts.next().and_then(|file| resolve(file, folders)),
                line: parts.next().and_then(|line| line.parse().ok()),
                outside_tests: true,
                message: first_error.unwrap_or_else(|| line.to_owned()),
                ..TestCase::default()
            });
        }
        let is_diagnostic = line.starts_with("error[")
            || (line.starts_with("error: ")
                && !line.contains("to rerun pass")
                && !line.contains("test run failed"));
        if is_diagnostic && self.first_error.is_none() {
            (self.first_error, self.after_error) = (Some(line.to_owned()), true);
        } else if after_error {
            self.place = line.trim_start().strip_prefix("--> ").map(str::to_owned);
        }
        None
    }
}
