//! What `cargo test` and nextest share in giving results: where they ran, panics, and compile errors.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::package::workspace_root;
use super::shim::STARTS;
use crate::base::files;
use crate::runners::results::FailureText;
use crate::runners::results::message::first_filled;
use crate::runners::{Probe, Runner, TestCase};

/// The folder of each start of `runner` that the shim has seen.
pub fn starts(probe: &Probe, runner: &dyn Runner) -> Vec<PathBuf> {
    let log = files::text_or_empty(&probe.path(STARTS));
    let prefix = format!("{} ", runner.profile().name());
    let own = log.lines().filter_map(|line| line.strip_prefix(&prefix));
    own.map(PathBuf::from).collect()
}

/// The folders in which `runner` may have been started.
pub fn folders(probe: &Probe, runner: &dyn Runner) -> Vec<PathBuf> {
    let seen = probe
        .calls_of(runner)
        .flat_map(|call| call.roots().into_iter().chain([call.dir()]));
    let all = seen.map(Path::to_owned).chain(starts(probe, runner));
    all.dedup().collect()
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

/// Gives `test` the failures that its `output` holds: one for each panic, in whatever thread.
pub fn explain(test: &mut TestCase, output: &str, folders: &[PathBuf]) {
    // Under nextest, the binary's list of failures is part of the output.
    let listed = format!("    {}", test.name);
    let lines = Vec::from_iter(output.lines().filter(|line| *line != listed));
    let starts_failure = |line: &str| panic_place(line).is_some();
    let (printed, panics) =
        lines.split_at((lines.iter().position(|line| starts_failure(line))).unwrap_or(lines.len()));
    let mut panics = panics
        .chunk_by(|_, next| !starts_failure(next))
        .map(|lines| Panic::read(lines, folders));
    let first = panics.next().unwrap_or_default();
    const STATEMENTS: [&str; 3] = ["Error: ", "error", "note: test did not panic"];
    let stated = lines
        .iter()
        .find(|line| STATEMENTS.iter().any(|it| line.starts_with(it)));
    let stated = stated.copied().unwrap_or_default();
    test.message = first_filled(&[&first.message, stated, first.place, output.trim()]).to_owned();
    // Snapshot libraries print the values that differ, and then panic with few words or none.
    let printed = printed.iter().filter(|line| !is_framing(line)).join("\n");
    if printed.trim().starts_with(&test.message) {
        printed.trim().clone_into(&mut test.message);
    } else if !printed.trim().is_empty() && !test.message.contains(printed.trim()) {
        test.message = format!("{}\n\n{}", test.message, printed.trim());
    }
    test.trace = first.frame + output;
    let later = panics.map(|panic| FailureText {
        message: first_filled(&[&panic.message, panic.place]).to_owned(),
        trace: panic.frame,
    });
    test.later_failures = later.collect();
}

#[derive(Default)]
struct Panic<'a> {
    /// Before Rust 1.73 it holds the message too.
    place: &'a str,
    /// The place as a line of a trace.
    frame: String,
    /// With what followed it, such as the error that the test then returned.
    message: String,
}

impl<'a> Panic<'a> {
    fn read(lines: &[&'a str], folders: &[PathBuf]) -> Self {
        let place = lines
            .first()
            .and_then(|line| panic_place(line))
            .unwrap_or_default();
        let mut is_in_backtrace = false;
        let message = lines.iter().skip(1).copied().filter(|line| {
            is_in_backtrace =
                *line == "stack backtrace:" || (is_in_backtrace && line.starts_with(' '));
            // Only the first panic of a process gets the first of these notes.
            let is_advice = [
                "note: run with `RUST_BACKTRACE",
                "note: Some details are omitted",
            ]
            .iter()
            .any(|note| line.starts_with(note));
            !is_in_backtrace && !is_advice && !is_framing(line)
        });
        let frame = place.split_once(':').and_then(|(file, position)| {
            Some(format!(
                "at {}:{position}\n",
                resolve(file, folders)?.display()
            ))
        });
        Self {
            place,
            frame: frame.unwrap_or_default(),
            message: Vec::from_iter(message).join("\n").trim().to_owned(),
        }
    }
}

fn panic_place(line: &str) -> Option<&str> {
    let (_, place) = line.strip_prefix("thread '")?.split_once(" panicked at ")?;
    Some(place.trim_end_matches(':'))
}

/// Whether `line` is one of those that nextest and the test binary put around a test's own output.
fn is_framing(line: &str) -> bool {
    let line = line.trim();
    line.ends_with(" ───")
        || ["running 1 test", "failures:"].contains(&line)
        || line.starts_with("test result: ")
        || (line.starts_with("test ") && line.contains(" ... "))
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
        let failed = line
            .strip_prefix("error: could not compile ")
            .or(line.strip_prefix("error: failed to run custom build command for "));
        if let Some(rest) = failed {
            let seen = std::mem::take(self);
            let name = rest.split('`').nth(1).unwrap_or(rest);
            let mut parts = seen.place.as_deref().unwrap_or_default().split(':');
            return Some(TestCase {
                file: parts.next().and_then(|file| resolve(file, folders)),
                line: parts.next().and_then(|line| line.parse().ok()),
                ..TestCase::outside(name, seen.first_error.as_deref().unwrap_or(line))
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
