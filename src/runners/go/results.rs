//! Reads the events of `go test -json`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use regex::Regex;
use serde::Deserialize;

use super::narrow::top_level;
use super::relay::{self, GoStart};
use super::source;
use crate::base::files;
use crate::runners::results::message::{append_within, first_filled};
use crate::runners::results::{FailureText, Tally, duration_of};
use crate::runners::{DropCause, Dropped, Invocation, Probe, Status, TestCase};

/// The output that is kept of one test.
const LONGEST_OUTPUT: usize = 256 * 1024;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct TestEvent {
    pub action: Action,
    #[serde(default, alias = "ImportPath")]
    pub package: String,
    pub test: Option<String>,
    #[serde(default)]
    pub output: String,
    elapsed: Option<f64>,
    failed_build: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Run,
    Output,
    Pass,
    Fail,
    Skip,
    BuildOutput,
    #[serde(other)]
    Other,
}

/// Turns lines into events.
#[derive(Default)]
pub struct Decoder {
    /// The packages whose last line has been printed.
    ended: BTreeSet<String>,
}

impl Decoder {
    /// When a test ends the process with 0, go credits it with the package's `ok` and `pass`. They go back to the package.
    pub fn event(&mut self, line: &[u8]) -> Option<TestEvent> {
        let mut event: TestEvent = serde_json::from_slice(line).ok()?;
        if event
            .output
            .strip_prefix("ok  \t")
            .is_some_and(|rest| rest.split('\t').next() == Some(&event.package))
        {
            self.ended.insert(event.package.clone());
        }
        event.test.take_if(|_| self.ended.contains(&event.package));
        Some(event)
    }
}

/// Whether `line` only marks the start or end of a test.
pub fn is_framing(line: &str) -> bool {
    let marks = [
        "=== RUN ",
        "=== PAUSE ",
        "=== CONT ",
        "=== NAME ",
        "--- PASS: ",
        "--- FAIL: ",
        "--- SKIP: ",
    ];
    marks.iter().any(|mark| line.trim_start().starts_with(mark))
}

pub fn read(probe: &Probe) -> Vec<Invocation> {
    let records = files::entries(&probe.path(relay::FOLDER));
    let read = |record: &PathBuf| {
        let mut lines = BufReader::new(File::open(record).ok()?)
            .lines()
            .map_while(Result::ok);
        let start = serde_json::from_str(&lines.next()?).ok()?;
        Some(invocation(&start, lines))
    };
    records.iter().filter_map(read).collect()
}

#[derive(Default)]
struct PackageRun {
    /// The output of the tests that have not ended, and under the empty name the package's own.
    output: BTreeMap<String, String>,
    tests: Vec<TestCase>,
    /// How many tests go has started, and how many it has called failed.
    started: usize,
    failed: usize,
    end: Option<Action>,
    failed_build: Option<String>,
}

pub fn invocation(start: &GoStart, lines: impl Iterator<Item = String>) -> Invocation {
    let dir = &start.dir;
    let mut packages: BTreeMap<String, PackageRun> = BTreeMap::new();
    let mut builds: BTreeMap<String, String> = BTreeMap::new();
    let (mut decoder, mut stops) = (Decoder::default(), start.stops);
    for line in lines {
        match decoder.event(line.as_bytes()) {
            Some(event) if event.action == Action::BuildOutput => builds
                .entry(event.package)
                .or_default()
                .push_str(&event.output),
            Some(event) if event.action == Action::Other => {}
            Some(event) => packages
                .entry(event.package.clone())
                .or_default()
                .take(event),
            // Before 1.24, a failed build is a line of text.
            None => {
                if let Some((name, cause)) = line
                    .strip_prefix("FAIL\t")
                    .and_then(|rest| rest.split_once(' '))
                {
                    let package = packages.entry(name.to_owned()).or_default();
                    package.end = Some(Action::Fail);
                    package.output.insert(String::new(), cause.to_owned());
                }
            }
        }
    }
    let modules = source::modules(dir);
    let mut invocation = Invocation {
        finished: !packages.is_empty(),
        ..Invocation::default()
    };
    let mut reported_builds = Vec::new();
    let mut tally = Tally::new(0, 0);
    for (name, mut package) in packages {
        let own_output = package.output.remove("").unwrap_or_default();
        let panicked = package.tests.iter().any(|test| {
            test.has_failed() && test.trace.lines().any(|line| line.starts_with("panic: "))
        });
        invocation.finished &= package.end.is_some() && package.output.is_empty() && !panicked;
        stops |= panicked;
        tally.tests += package.started;
        tally.failed += package.failed;
        if own_output.contains("WARNING: DATA RACE") {
            invocation.other_fault = Some("a data race was found outside any test".to_owned());
        } else if !panicked && own_output.lines().any(|line| line.starts_with("panic: ")) {
            invocation.other_fault = Some("a package panicked outside any test".to_owned());
        }
        invocation.cached |= own_output
            .lines()
            .any(|line| line.starts_with("ok ") && line.contains("\t(cached)"));
        if package.end == Some(Action::Fail) {
            for (test, output) in std::mem::take(&mut package.output) {
                let told = message(&output);
                let message =
                    first_filled(&[&told, "the process ended while this test ran"]).to_owned();
                package.tests.push(TestCase {
                    name: test,
                    message,
                    trace: output,
                    ..TestCase::default()
                });
            }
        }
        let folder = source::folder_of(&name, &modules);
        folder
            .iter()
            .for_each(|folder| place(&mut package.tests, folder));
        if package.failed > 0 && !panicked {
            let has_main = (folder.as_deref())
                .is_some_and(|folder| source::tests_behind_main(folder, &start.tags).is_some());
            if has_main {
                invocation.final_check = Some("what `TestMain` does after the tests".to_owned());
            }
            match Ending::of(&own_output) {
                Some(ending) => {
                    tally.odd_status = tally.odd_status.or(ending.odd_status);
                    if has_main {
                        ending.pin_on(&mut package.tests);
                    }
                }
                None => invocation.finished = false,
            }
        }
        // `m.Run` prints its verdict even if it finds no test.
        let has_not_run = package.end == Some(Action::Pass)
            && package.tests.is_empty()
            && package.output.is_empty()
            && own_output.lines().any(|line| line.contains("ok  \t"))
            && !own_output
                .lines()
                .any(|line| line.ends_with("PASS") || line == "FAIL");
        let dropped = folder.filter(|folder| has_not_run && has_wanted_tests(folder, start));
        invocation.dropped.extend(dropped.map(|path| Dropped {
            path,
            cause: DropCause::TestMain,
        }));
        let is_repeated =
            package.failed_build.is_some() && reported_builds.contains(&package.failed_build);
        if package.end == Some(Action::Fail)
            && !package.tests.iter().any(TestCase::has_failed)
            && !is_repeated
        {
            let build = package
                .failed_build
                .as_ref()
                .and_then(|build| builds.get(build));
            package
                .tests
                .push(outside_tests(name, build.unwrap_or(&own_output), dir));
            reported_builds.push(package.failed_build);
        }
        invocation.tests.append(&mut package.tests);
    }
    invocation.tally = Some(tally);
    invocation.stopping(stops)
}

/// What came after `m.Run` had said that tests failed.
#[derive(Default)]
struct Ending {
    printed: String,
    odd_status: Option<i32>,
}

impl Ending {
    /// `None` if the process did not get that far, or was killed.
    fn of(own_output: &str) -> Option<Self> {
        let mut lines = own_output.lines();
        lines.find(|line| line.ends_with("FAIL"))?;
        let mut ending = Self::default();
        for line in lines {
            if let Some(status) = line.strip_prefix("exit status ") {
                ending.odd_status = status.parse().ok().filter(|status| *status != 1);
            } else if line.starts_with("signal: ") || line.starts_with("*** Test killed") {
                return None;
            } else if !line.starts_with("FAIL") && !line.starts_with("coverage: ") {
                ending.printed.extend([line, "\n"]);
            }
        }
        Some(ending)
    }

    /// A teardown may fail only over what a failed test leaves behind, so its words are compared with that test's.
    fn pin_on(&self, tests: &mut [TestCase]) {
        let printed = self.printed.trim();
        let is_cause = |test: &&mut TestCase| test.has_failed() && !test.name.contains('/');
        for test in tests
            .iter_mut()
            .filter(is_cause)
            .filter(|_| !printed.is_empty())
        {
            test.later_failures.push(FailureText {
                message: format!("after the tests, `TestMain` printed: {printed}"),
                trace: String::new(),
            });
        }
    }
}

/// Whether the package in `folder` has a `TestMain`, and tests that `start` asks for.
fn has_wanted_tests(folder: &Path, start: &GoStart) -> bool {
    let Some((main, tests)) = source::tests_behind_main(folder, &start.tags) else {
        return false;
    };
    let pattern = |text: &str| Regex::new(top_level(text)).ok();
    let run = start.run.as_deref().and_then(pattern);
    let skip = start
        .skip
        .as_deref()
        .filter(|text| !text.is_empty() && !text.contains('/'))
        .and_then(pattern);
    let is_wanted = |name: &str| {
        run.as_ref().is_none_or(|run| run.is_match(name))
            && !skip.as_ref().is_some_and(|skip| skip.is_match(name))
    };
    !(start.is_short && main.contains("testing.Short()"))
        && tests.iter().any(|test| is_wanted(&test.name))
}

impl PackageRun {
    fn take(&mut self, event: TestEvent) {
        let status = match event.action {
            Action::Pass => Status::Pass,
            Action::Fail => Status::Fail,
            Action::Skip => Status::Skip,
            // Benchmarks have no end.
            _ if event.test.iter().any(|it| it.starts_with("Benchmark")) => return,
            action => {
                self.started += usize::from(action == Action::Run);
                let name = event
                    .test
                    .filter(|test| action == Action::Run || self.output.contains_key(test));
                let output = self.output.entry(name.unwrap_or_default()).or_default();
                if !is_framing(&event.output) {
                    append_within(LONGEST_OUTPUT, output, &[&event.output]);
                }
                return;
            }
        };
        let Some(name) = event.test else {
            (self.end, self.failed_build) = (Some(event.action), event.failed_build);
            return;
        };
        let mut output = self
            .output
            .remove(&name)
            .filter(|_| status != Status::Pass)
            .unwrap_or_default();
        if status == Status::Fail {
            self.failed += 1;
            // A test and the subtest that fails it have one cause. A subtest's panic is printed with the outermost test.
            let prefix = format!("{name}/");
            let is_cause =
                |test: &&mut TestCase| test.has_failed() && test.name.starts_with(&prefix);
            for subtest in self.tests.iter_mut().filter(is_cause) {
                if output.is_empty() {
                    output.clone_from(&subtest.trace);
                } else if subtest.trace.is_empty() {
                    (subtest.message, subtest.trace) = (message(&output), output.clone());
                }
            }
        }
        // An example's output is its value, however it is indented.
        let message = match name.starts_with("Example") && output.starts_with("got:") {
            true => output.trim().to_owned(),
            false => message(&output),
        };
        self.tests.push(TestCase {
            name,
            status,
            duration: event.elapsed.and_then(duration_of),
            message,
            trace: output,
            ..TestCase::default()
        });
    }
}

/// Splits `file.go:12:3: text` into the file, the line and the text.
fn located(line: &str) -> Option<(String, u32, &str)> {
    let (stem, rest) = line.trim_start().split_once(".go:")?;
    let (numbers, text) = rest.split_once(' ').unwrap_or((rest, ""));
    let number = numbers.split_once(':')?.0.parse().ok()?;
    Some((format!("{stem}.go"), number, text))
}

/// A panic's first line, else what was logged through `t`, else the whole output.
fn message(output: &str) -> String {
    let panic = output
        .lines()
        .find(|line| line.starts_with("panic: "))
        .map(|line| line.split(" [recovered").next().unwrap_or(line));
    let logged = output
        .lines()
        .filter(|line| line.starts_with("    "))
        .map(|line| located(line).map_or(line, |(.., text)| text).trim())
        .join("\n");
    first_filled(&[panic.unwrap_or_default(), logged.trim(), output.trim()]).to_owned()
}

/// Gives `tests` their declarations, and the bare file names in their output a folder.
fn place(tests: &mut [TestCase], folder: &Path) {
    let declared = source::places_in_package(folder);
    let declared = declared.iter().into_group_map_by(|test| test.name.as_str());
    for test in tests {
        if let Some([first, ..]) = declared.get(top_level(&test.name)).map(Vec::as_slice) {
            (test.file, test.line) = (Some(first.file.clone()), first.line.try_into().ok());
        }
        let with_folder = |line: &str| match located(line) {
            Some((file, number, text)) if line.starts_with("    ") => {
                format!("{}:{number}: {text}\n", folder.join(file).display())
            }
            _ => format!("{line}\n"),
        };
        test.trace = test.trace.lines().map(with_folder).collect();
    }
}

/// A package that failed with no failing test: it did not build, or its `init` or `TestMain` broke.
fn outside_tests(name: String, output: &str, dir: &Path) -> TestCase {
    let mut lines = output
        .lines()
        .filter(|line| !line.starts_with("# ") && *line != "PASS");
    let mut unindented = lines.clone().filter(|line| !line.starts_with('\t'));
    let mut error = TestCase::outside(name, lines.next().unwrap_or_default());
    if let Some((file, line, text)) = unindented.find_map(located) {
        (error.file, error.line) = (Some(files::normalize(&dir.join(file))), Some(line));
        text.clone_into(&mut error.message);
    }
    output.clone_into(&mut error.trace);
    error
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn any_events_give_at_most_one_test_each(
            events in prop::collection::vec(("run|output|pass|fail|skip|build-output", prop::option::of("T(/é)?"), "( {4}|panic: |é|a\\.go:|1:|\n)*", any::<f64>()), 0..30)
        ) {
            let line = |(action, test, output, elapsed)| serde_json::json!({"Action": action, "Package": "p", "Test": test, "Output": output, "Elapsed": elapsed}).to_string();
            let count = events.len();
            let start = GoStart { dir: "/nowhere".into(), ..GoStart::default() };
            prop_assert!(invocation(&start, events.into_iter().map(line)).tests.len() <= count);
        }
    }
}
