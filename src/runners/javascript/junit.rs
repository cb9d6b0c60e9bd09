//! Asks the runners that cannot be hooked, and take an option for a JUnit report instead.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use regex::Regex;

use crate::base::files;
use crate::runners::results::junit::{self, Case};
use crate::runners::{Invocation, Probe, Runner, RunnerCall, Shim, ShimCall, Status, TestCase};

pub const SHIM: Shim = Shim {
    programs: &["bun", "deno"],
    run: add_report,
};

/// With one of these, no report is written.
const IDLE: &[&str] = &["-h", "--help", "--no-run", "--watch"];

pub fn ask(probe: &mut Probe, runner: &dyn Runner, program: &'static str) -> io::Result<()> {
    let is_installed = |call: &RunnerCall| {
        let mut folders = call.dir().ancestors();
        folders.any(|it| it.join("node_modules/.bin").join(program).is_file())
    };
    if probe.calls_of(runner).any(is_installed) {
        probe.shim_by_alias(program);
        super::script_shell::keep_shims_first(probe)?;
    } else {
        probe.shim(program);
    }
    fs::create_dir_all(probe.path(program))
}

/// Makes `bun test` and `deno test` write a report, unless they are given a rival option.
fn add_report(mut launch: ShimCall) -> io::Result<u8> {
    let (options, rival) = match launch.program.as_str() {
        "bun" => ("--reporter=junit --reporter-outfile", "--reporter"),
        _ => ("--junit-path", "--junit-path"),
    };
    let has_rival = (launch.arguments.iter()).any(|word| word.to_string_lossy().starts_with(rival));
    let is_test = launch.arguments.first().is_some_and(|word| word == "test");
    // Turborepo strips the variable that asks, and leaves the way to this shim.
    let is_asked = launch.is_asked()
        || launch
            .variable("TURBO_HASH")
            .is_some_and(|task| launch.variable("REGRESS_TASK") != Some(task));
    let is_idle = (launch.arguments.iter()).any(|word| IDLE.iter().any(|option| word == option));
    if is_test && is_asked && !has_rival && !is_idle {
        let stem = (launch.path(&launch.program)).join(std::process::id().to_string());
        let dir = std::env::current_dir()?;
        fs::write(
            stem.with_extension("dir"),
            dir.as_os_str().as_encoded_bytes(),
        )?;
        let mut added: Vec<OsString> = options.split(' ').map(OsString::from).collect();
        if let Some(last) = added.last_mut() {
            last.push("=");
            last.push(stem.with_extension("xml"));
        }
        launch.arguments.splice(1..1, added);
    }
    if is_test {
        launch.leave();
        launch.unset("REGRESS_TASK");
    }
    launch.exec()
}

/// The pattern by which the command has `runner` choose tests by name.
pub fn name_filter<'a>(probe: &'a Probe, runner: &'a dyn Runner) -> Option<&'a str> {
    let own = |call: &'a RunnerCall| call.arguments.value(call.name_filters());
    probe.calls_of(runner).filter_map(own).last()
}

/// One invocation for each report. `convert` gets the folder in which the runner was started.
///
/// A report lists tests that the name `filter` left out as skipped, although the runner's summary does not count them.
pub fn read(
    probe: &Probe,
    program: &str,
    filter: Option<&str>,
    convert: fn(Case, &Path) -> TestCase,
) -> Vec<Invocation> {
    let has_filter = filter.is_some();
    let filter = filter.and_then(|filter| Regex::new(filter).ok());
    let is_counted = |test: &TestCase| {
        let name = test.selector_or_name();
        test.status != Status::Skip || filter.as_ref().is_none_or(|filter| filter.is_match(name))
    };
    let mut starts = files::entries(&probe.path(program));
    starts.retain(|path| path.extension().is_some_and(|ending| ending == "dir"));
    let invocation = |start: &PathBuf| {
        let dir = fs::read_to_string(start).unwrap_or_default();
        let dir = Path::new(dir.trim_end_matches('\n'));
        let mut tests = Vec::new();
        let report = start.with_extension("xml");
        let unlisted = junit::read(&report, |case| tests.push(convert(case, dir))).ok();
        let finished = unlisted.is_some();
        let focused = super::focus::among(&tests).filter(|_| finished && !has_filter);
        tests.retain(is_counted);
        Invocation {
            focused,
            ..Invocation::of_report(tests, finished, unlisted)
        }
    };
    starts.iter().map(invocation).collect()
}
