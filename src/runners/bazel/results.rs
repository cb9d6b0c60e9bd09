//! A shim has Bazel write its build events as JSON lines, and run the tests whose results it has cached.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::{PROFILE, PROGRAMS, command_index, packages, test_command};
use crate::base::files;
use crate::runners::arguments::Arguments;
use crate::runners::program_test::BROKE_OFF;
use crate::runners::results::{NotedStart, Tally, junit, message, source};
use crate::runners::{Caches, Invocation, Probe, Shim, ShimCall, Status, TestCase};

pub const SHIM: Shim = Shim {
    programs: &PROGRAMS,
    run,
};

const EVENTS: &str = "--build_event_json_file";

/// Gives the shim an output base for Bazel. Its server ends when that folder is removed.
pub const OUTPUT_BASE_VARIABLE: &str = "REGRESS_BAZEL_OUTPUT";

/// A file in the probe's folder, whose presence tells the shim to have every test run.
const RERUN: &str = "bazel-reruns";

/// Bazel's own report of a test that wrote none says this, and the code.
const EXITED: &str = "exited with error code ";

pub fn ask(probe: &mut Probe) -> io::Result<()> {
    for program in PROGRAMS {
        probe.shim(program);
    }
    if probe.caches == Caches::Bypassed {
        probe.write(RERUN, "")?;
    }
    Ok(())
}

fn run(mut launch: ShimCall) -> io::Result<u8> {
    let words = launch.words();
    if let Some(command) = test_command(&words).filter(|_| launch.is_asked()) {
        let given = Arguments::parse(&words[command + 1..], PROFILE.valued);
        let mut added: Vec<OsString> = Vec::new();
        if launch.path(RERUN).exists() {
            added.push("--nocache_test_results".into());
        }
        let start = NotedStart::new(&launch, "bazel")?;
        if let Some(own) = given.value(EVENTS) {
            start.adopt(own.as_ref())?;
        } else if !has_rival_in_settings() {
            let mut events = OsString::from(format!("{EVENTS}="));
            events.push(start.report_path());
            // Otherwise the logs would be uploaded to a remote cache, and named by their place there.
            added.extend([events, "--nobuild_event_json_file_path_conversion".into()]);
        }
        let end = words.iter().position(|word| word == "--");
        let end = end.unwrap_or(words.len());
        launch.arguments.splice(end..end, added);
    }
    if let Some((at, folder)) = command_index(&words).zip(launch.variable(OUTPUT_BASE_VARIABLE)) {
        (launch.arguments).insert(at, format!("--output_base={folder}").into());
    }
    // A server that starts now keeps these variables.
    launch.unset(OUTPUT_BASE_VARIABLE);
    launch.leave();
    launch.exec()
}

fn has_rival_in_settings() -> bool {
    let dir = std::env::current_dir().unwrap_or_default();
    packages::workspace_of(&dir)
        .is_some_and(|root| files::text_or_empty(&root.join(".bazelrc")).contains(EVENTS))
}

pub fn read(probe: &Probe) -> Vec<Invocation> {
    let starts = NotedStart::all(probe, "bazel");
    let invocation = |start: &NotedStart| {
        let events = serde_json::Deserializer::from_reader(source::open(&start.report()?).ok()?);
        let mut build = BuildEvents::default();
        (events.into_iter().map_while(Result::ok)).for_each(|event| build.add(event));
        Some(build.into_invocation())
    };
    starts.iter().filter_map(invocation).collect()
}

#[derive(Default)]
struct BuildEvents {
    invocation: Invocation,
    workspace: PathBuf,
    /// The summaries that were announced.
    due: u64,
    /// For each target without a summary yet, the last attempt of each run and shard.
    attempts: BTreeMap<String, BTreeMap<String, Value>>,
    /// Why the first target or action failed.
    build_error: Option<String>,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl BuildEvents {
    fn add(&mut self, mut event: Value) {
        let children = event["children"].as_array().into_iter().flatten();
        self.due += children.filter(|id| id["testSummary"].is_object()).count() as u64;
        let target = |id: &Value| format!("{} {}", id["label"], id["configuration"]);
        let cause = (["completed", "finished"].iter())
            .find_map(|kind| event[kind]["failureDetail"]["message"].as_str());
        self.build_error = self.build_error.take().or(cause.map(str::to_owned));
        if let Some(dir) = event["started"]["workspaceDirectory"].as_str() {
            self.workspace = dir.into();
        } else if let Some(result) = event.get_mut("testResult").map(Value::take) {
            let id = &event["id"]["testResult"];
            let part = format!("{} {}", id["run"], id["shard"]);
            (self.attempts.entry(target(id)).or_default()).insert(part, result);
        } else if let Some(id) = event["id"].get("testSummary") {
            let attempts = self.attempts.remove(&target(id)).unwrap_or_default();
            self.add_test(text(&id["label"]), &event, attempts.values());
        } else if let Some(ending) = event["finished"].get("exitCode") {
            self.finish(text(&ending["name"]));
        }
    }

    fn add_test<'a>(&mut self, label: &str, event: &Value, parts: impl Iterator<Item = &'a Value>) {
        let summary = &event["testSummary"];
        let parts = Vec::from_iter(parts.map(TestOutputs::read));
        let status = match text(&summary["overallStatus"]) {
            "PASSED" if !parts.is_empty() && parts.iter().all(|it| it.is_idle) => Status::Skip,
            "PASSED" | "FLAKY" => Status::Pass,
            "FAILED" => Status::Fail,
            _ if event["aborted"]["reason"] == "SKIPPED" => Status::Skip,
            "" | "NO_STATUS" | "FAILED_TO_BUILD" => return,
            _ => Status::Error,
        };
        if status == Status::Error || (status == Status::Fail && parts.iter().any(|it| it.crashed))
        {
            self.invocation.other_fault = Some(BROKE_OFF.to_owned());
        }
        self.invocation.cached |= summary["totalNumCached"].as_u64() > Some(0);
        let said = Vec::from_iter(parts.into_iter().map(|it| it.said)).concat();
        let millis = text(&summary["totalRunDurationMillis"]).parse();
        let test = TestCase {
            name: label.to_owned(),
            file: packages::file_of(label, &self.workspace),
            status,
            duration: millis.ok().map(Duration::from_millis),
            message: match status {
                Status::Pass => String::new(),
                Status::Skip => "none of its tests ran".to_owned(),
                Status::Fail => message::plain(&said),
                Status::Error => message::plain(&(said + text(&summary["overallStatus"]))),
            },
            ..TestCase::default()
        };
        self.invocation.tests.push(test);
    }

    fn finish(&mut self, ending: &str) {
        self.invocation.finished = true;
        if !matches!(ending, "SUCCESS" | "TESTS_FAILED" | "NO_TESTS_FOUND") {
            let cause = self.build_error.take().unwrap_or(ending.to_owned());
            (self.invocation.tests).push(TestCase::outside("build", cause));
        }
    }

    fn into_invocation(self) -> Invocation {
        let mut invocation = self.invocation;
        invocation.tests.sort_by(|a, b| a.name.cmp(&b.name));
        // A failure whose log cannot be read would equal any other.
        let is_mute = |test: &TestCase| test.has_failed() && test.message.is_empty();
        let is_whole = !invocation.tests.iter().any(is_mute);
        invocation.tally = is_whole.then(|| Tally::new(self.due, 0));
        invocation
    }
}

/// What the files of one attempt say.
#[derive(Default)]
struct TestOutputs {
    /// The failed cases of its report, and its log.
    said: String,
    /// Its report has no case that ran.
    is_idle: bool,
    crashed: bool,
}

impl TestOutputs {
    fn read(result: &Value) -> Self {
        let file = |name: &str| {
            let mut files = result["testActionOutput"].as_array()?.iter();
            local_path(text(&files.find(|file| file["name"] == name)?["uri"]))
        };
        let (mut outputs, mut has_run, mut ending) = (Self::default(), false, String::new());
        let report = file("test.xml").map(|report| {
            junit::read(&report, |case| {
                let test = case.into_test(Path::new(""));
                has_run |= test.status != Status::Skip;
                if let Some(code) = test.message.strip_prefix(EXITED) {
                    outputs.crashed = code.parse().is_ok_and(|code: u32| code > 128);
                    ending = test.message + "\n";
                } else if test.has_failed() {
                    message::append(
                        &mut outputs.said,
                        &format!("{}: {}", test.name, test.message),
                    );
                }
            })
        });
        outputs.is_idle = !has_run && report.is_some_and(|read| read.is_ok());
        let log = file("test.log").filter(|_| result["status"] != "PASSED");
        let log = log.and_then(|log| source::open(&log).ok());
        // The first lines are Bazel's own.
        let is_heading = |line: &String| {
            let starts = ["exec ${PAGER", "Executing tests from ", "-----"];
            starts.iter().any(|start| line.starts_with(start))
        };
        for line in log
            .into_iter()
            .flat_map(source::lines)
            .skip_while(is_heading)
        {
            message::append(&mut outputs.said, &line);
        }
        outputs.said += &ending;
        outputs
    }
}

fn local_path(uri: &str) -> Option<PathBuf> {
    let mut pieces = uri.strip_prefix("file://")?.split('%');
    let mut path = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (code, rest) = piece.split_at_checked(2)?;
        path.push(u8::from_str_radix(code, 16).ok()?);
        path.extend(rest.bytes());
    }
    Some(OsString::from_vec(path).into())
}
