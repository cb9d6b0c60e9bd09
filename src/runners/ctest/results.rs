//! A shim has CTest list its tests, and then write a JUnit report of them.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Stdio;

use super::{PROFILE, build_tree};
use crate::base::files;
use crate::runners::arguments::Arguments;
use crate::runners::program_test::{BROKE_OFF, SourceIndex};
use crate::runners::results::{NotedStart, Tally, junit};
use crate::runners::{Invocation, Probe, Shim, ShimCall, Status, TestCase};

pub const SHIM: Shim = Shim {
    programs: &["ctest"],
    run,
};

const REPORT: &str = "--output-junit";
const FIRST_VERSION_WITH_REPORT: [u32; 2] = [3, 21];

/// With these it does more than run the tests of one folder.
const OTHER_MODES: &str = "-S --script -SP --script-new-process -D --dashboard -M --test-model -T --test-action --build-and-test";

/// What stands in place of output past `--test-output-size-failed`.
const CUT_MARKS: [&str; 2] = ["of the test output was removed", "bytes truncated"];

fn run(mut launch: ShimCall) -> io::Result<u8> {
    let is_asked = launch.is_asked();
    launch.leave();
    let given = Arguments::parse(&launch.words(), PROFILE.valued);
    let runs_tests = PROFILE.intent_by_options(&given).is_ok() && !given.has(OTHER_MODES);
    // The option would take the place of the preset's.
    let has_rival = given.has("--preset")
        && (["CMakePresets.json", "CMakeUserPresets.json"].iter())
            .any(|file| files::text_or_empty(file.as_ref()).contains("outputJUnitFile"));
    if is_asked && runs_tests && !has_rival && can_report(&launch) {
        let start = NotedStart::new(&launch, "ctest")?;
        // Even a list would write the report.
        let others = given.words_where(|argument| !argument.is_option(REPORT));
        (launch.command())
            .arg(build_tree::LIST)
            .args(others.iter().map(|word| &word.text))
            .stdin(Stdio::null())
            .stdout(File::create(start.folder.join("listing"))?)
            .stderr(Stdio::null())
            .status()?;
        match given.value(REPORT) {
            Some(own) => {
                let dir = given.value("--test-dir").unwrap_or(".");
                start.adopt(&Path::new(dir).join(own))?;
            }
            None => _ = (launch.arguments).splice(..0, [REPORT.into(), start.report_path().into()]),
        }
    }
    launch.exec()
}

fn can_report(launch: &ShimCall) -> bool {
    let said = launch.command().arg("--version").output();
    let said = said.map_or(String::new(), |it| files::decode(it.stdout));
    let numbers = said.split([' ', '.']).flat_map(str::parse::<u32>);
    numbers.take(2).ge(FIRST_VERSION_WITH_REPORT)
}

pub fn read(probe: &Probe) -> Vec<Invocation> {
    let starts = NotedStart::all(probe, "ctest");
    starts.iter().filter_map(invocation).collect()
}

fn invocation(start: &NotedStart) -> Option<Invocation> {
    let listed = build_tree::tests(&files::text_or_empty(&start.folder.join("listing")));
    let Some(report) = start.report() else {
        // A preset's folder, in which the command's own report lies, is not known.
        let is_due = listed.is_some() && !start.report_path().is_symlink();
        return is_due.then(|| Invocation {
            finished: listed.is_some_and(|tests| tests.is_empty()),
            ..Invocation::default()
        });
    };
    let by_name: HashMap<_, _> = (listed.iter().flatten()).map(|it| (&it.name, it)).collect();
    let (mut index, mut invocation) = (SourceIndex::default(), Invocation::default());
    let unlisted = junit::read(&report, |case| {
        let mut test = case.test;
        test.file = by_name.get(&test.name).and_then(|it| index.file_of(it));
        if let Some(fault) = refine_status(&mut test) {
            invocation.other_fault = Some(fault.to_owned());
        }
        invocation.tests.push(test);
    });
    invocation.finished = unlisted.is_ok();
    invocation.tally = unlisted.ok().zip(listed).map(|(unlisted, listed)| {
        let not_started = Tally::new(listed.len() as u64, 0).beyond(&invocation.tests);
        unlisted.max(not_started).tally(&invocation.tests)
    });
    Some(invocation)
}

/// Gives `test` the status that CTest's summary gives it, and tells what its failure may hide.
fn refine_status(test: &mut TestCase) -> Option<&'static str> {
    let ending = test.message.lines().next().unwrap_or_default();
    match test.status {
        Status::Skip if ending.is_empty() => test.message = "DISABLED".to_owned(),
        // The report also calls a test skipped if its program is missing, or its fixture has failed.
        Status::Skip if !ending.starts_with("SKIP_") => {
            test.status = Status::Error;
            return Some(BROKE_OFF);
        }
        Status::Fail if CUT_MARKS.iter().any(|mark| test.trace.contains(mark)) => {
            return Some("CTest has cut the output of a failed test");
        }
        Status::Fail
            if !ending.is_empty() && ending != "Failed" && !ending.contains("expression") =>
        {
            return Some(BROKE_OFF);
        }
        Status::Fail if !test.trace.is_empty() => test.message.clone_from(&test.trace),
        _ => {}
    }
    None
}
