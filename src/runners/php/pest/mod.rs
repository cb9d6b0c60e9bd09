//! Pest, from version 2 on. It takes PHPUnit's options and writes its logs, with names of its own.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::artisan;
use super::phpunit::{self, DATA_SET, Phpunit};
use crate::base::files;
use crate::base::shell::Word;
use crate::model::target::Target;
use crate::runners::name_filter::{NameFilter, Spelling};
use crate::runners::results::junit::Case;
use crate::runners::{
    FileFilter, Invocation, NarrowedCall, Probe, Profile, ProgramCall, Runner, RunnerCall, Status,
    TestCase,
};

#[derive(Debug)]
pub struct Pest;

const PROFILE: Profile = Profile {
    commands: &["pest"],
    filters: "--filter --group --exclude-group --testsuite --dirty --retry",
    sharding: "--shard",
    by_name: NameFilter::combining("--filter", Spelling::Slashed, "", "No tests found."),
    watch: "--watch",
    update: "--update-snapshots",
    idle: "--list-tests --list-suites --migrate-configuration --init --todos --type-coverage --profanity --drift",
    measuring: "--mutate",
    summaries: &["No tests found."],
    own_files: &[],
    started_by: &["/pest"],
    ..phpunit::PROFILE
};

/// What the hook knows of a class of tests.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TestClass {
    file: Option<PathBuf>,
    /// Pest has made it of a file of `test(...)` calls.
    is_generated: bool,
    is_focused: bool,
    /// These two go by the name that Pest prints.
    methods: HashMap<String, String>,
    reasons: HashMap<String, String>,
}

impl Runner for Pest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn file_filter<'a>(&self, call: &'a RunnerCall) -> FileFilter<'a> {
        super::phpunit::suites::file_filter(call)
    }

    fn recognize(&self, call: &ProgramCall) -> Option<usize> {
        let by_artisan = || artisan::recognize(call).filter(|_| artisan::starts_pest(call));
        PROFILE.recognize(call).or_else(by_artisan)
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        Phpunit.narrow(call, targets)
    }

    fn passing_over(&self, call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
        Phpunit.passing_over(call, failed)
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        probe.write("php/pest.php", include_str!("classes.php"))?;
        Phpunit.ask(probe)
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        let mut invocations = phpunit::read_each(probe, self, read);
        // `--ci` turns a focus off.
        if probe.each_call_of(self, |call| call.arguments.has("--ci")) {
            invocations.iter_mut().for_each(|it| it.focused = None);
        }
        invocations
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        Phpunit.belongs_to(test, target)
    }
}

fn read(stem: &Path) -> Invocation {
    let classes = files::text_or_empty(&stem.with_added_extension("classes"));
    let classes: HashMap<String, TestClass> = serde_json::from_str(&classes).unwrap_or_default();
    let mut focused = classes.values().filter(|class| class.is_focused);
    Invocation {
        focused: focused.find_map(|class| Some(class.file.as_ref()?.display().to_string())),
        ..phpunit::logs::read_with(stem, |case| Some(test(case, &classes)))
    }
}

fn test(Case { test, class, .. }: Case, classes: &HashMap<String, TestClass>) -> TestCase {
    let class = class
        .strip_prefix("P.")
        .unwrap_or(&class)
        .replace('.', "\\");
    let (printed, unknown) = (&test.name, TestClass::default());
    let known = classes.get(&class).unwrap_or(&unknown);
    let (title, data) = printed.split_at(printed.find(DATA_SET).unwrap_or(printed.len()));
    let method = known.methods.get(title).map_or(title, String::as_str);
    // The text of a failure starts with the name, and ends with frames.
    let text = test.trace.strip_prefix(printed).unwrap_or(&test.trace);
    let message = match test.status {
        Status::Skip => known.reasons.get(printed).cloned().unwrap_or_default(),
        _ => text.split("\nat ").next().unwrap_or(text).trim().to_owned(),
    };
    TestCase {
        name: format!("{class}::{method}{data}"),
        // Not every version can select one row of a data set.
        selector: known.is_generated.then(|| format!("{class}::{method}")),
        file: known.file.clone(),
        message,
        trace: text.to_owned(),
        ..test.clone()
    }
}
