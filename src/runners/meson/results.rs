//! Reads the logs that `meson test` writes into its build folder: one of JSON lines, and one of text.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::build_folder::{BuildFolder, MesonTest};
use crate::runners::program_test::{BROKE_OFF, SourceIndex};
use crate::runners::results::{Tally, duration_of, message, source};
use crate::runners::{Invocation, Status, TestCase};

pub const LOGS: &str = "**/meson-logs/*.json";

#[derive(Deserialize)]
struct LoggedTest {
    name: String,
    result: String,
    duration: Option<f64>,
    returncode: Option<i32>,
    command: Option<Vec<String>>,
    stdout: Option<String>,
    stderr: Option<String>,
}

pub fn read(logs: &[PathBuf]) -> Vec<Invocation> {
    logs.iter().filter_map(|log| invocation(log)).collect()
}

fn invocation(log: &Path) -> Option<Invocation> {
    let folder = BuildFolder::read(log.parent()?.parent()?);
    let mut by_name: HashMap<&str, Vec<&MesonTest>> = HashMap::new();
    for test in folder.iter().flat_map(|folder| &folder.tests) {
        by_name.entry(&test.program.name).or_default().push(test);
    }
    let tally = summary(&log.with_extension("txt"));
    let mut invocation = Invocation {
        finished: tally.is_some(),
        tally,
        // Older versions exit with the number of failures.
        failure_status: tally.and_then(|tally| tally.failed.try_into().ok()),
        ..Invocation::default()
    };
    let mut index = SourceIndex::default();
    let lines = serde_json::Deserializer::from_reader(source::open(log).ok()?).into_iter();
    for logged in lines.map_while(Result::<LoggedTest, _>::ok) {
        let declared = logged.declared(&by_name);
        if logged.broke_off() {
            invocation.other_fault = Some(BROKE_OFF.to_owned());
        }
        invocation.tests.push(TestCase {
            file: declared.and_then(|test| index.file_of(&test.program)),
            selector: declared.map(|test| test.program.name.clone()),
            ..logged.into_test()
        });
    }
    Some(invocation)
}

/// The counts with which the text log ends, once all tests are over.
fn summary(log: &Path) -> Option<Tally> {
    let mut counts = None;
    for line in source::lines(source::open(log).ok()?).filter(|line| !line.trim().is_empty()) {
        let (label, count) = line.split_once(':').unwrap_or_default();
        counts = match (label, count.trim().parse::<u64>(), counts) {
            ("Ok", Ok(count), _) => Some((count, 0u64)),
            (_, Ok(count), Some((all, failed))) => {
                let is_bad = matches!(label, "Fail" | "Unexpected Pass" | "Timeout");
                let failed = failed.saturating_add(if is_bad { count } else { 0 });
                Some((count.saturating_add(all), failed))
            }
            _ => None,
        };
    }
    counts.map(|(all, failed)| Tally::new(all, failed))
}

impl LoggedTest {
    /// Its project and suites stand before its name, which has no colon: `suite - project:name` or `project:suite / name`.
    fn declared<'a>(&self, by_name: &HashMap<&str, Vec<&'a MesonTest>>) -> Option<&'a MesonTest> {
        let after_colon = self.name.rsplit(':').next()?;
        let after_slash = after_colon.split_once(" / ").map(|(_, name)| name);
        let namesakes = by_name
            .get(after_colon)
            .or_else(|| by_name.get(after_slash?))?;
        let is_run = |test: &&&MesonTest| {
            let command = self.command.as_deref().unwrap_or_default();
            test.command.first().is_some_and(|it| command.contains(it))
        };
        namesakes.iter().find(is_run).or(namesakes.first()).copied()
    }

    fn status(&self) -> Status {
        match self.result.as_str() {
            "OK" | "EXPECTEDFAIL" => Status::Pass,
            "SKIP" | "IGNORED" => Status::Skip,
            "FAIL" | "UNEXPECTEDPASS" | "TIMEOUT" => Status::Fail,
            _ => Status::Error,
        }
    }

    fn broke_off(&self) -> bool {
        match self.status() {
            Status::Fail => self.result == "TIMEOUT" || self.returncode.is_some_and(|it| it < 0),
            status => status == Status::Error,
        }
    }

    fn into_test(self) -> TestCase {
        let status = self.status();
        let mut said = String::new();
        if status != Status::Pass {
            let streams = [&self.stdout, &self.stderr].into_iter().flatten();
            (streams.flat_map(|text| text.lines())).for_each(|it| message::append(&mut said, it));
            let ending = match self.returncode.unwrap_or(0) {
                signal @ ..0 => format!("signal {}", signal.unsigned_abs()),
                code => format!("exit status {code}"),
            };
            if status != Status::Skip {
                said += &format!("{}: {ending}", self.result);
            }
        }
        TestCase {
            name: message::plain(&self.name),
            status,
            duration: self.duration.and_then(duration_of),
            message: message::plain(&said),
            ..TestCase::default()
        }
    }
}
