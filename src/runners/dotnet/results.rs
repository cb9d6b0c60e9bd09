//! A shim gives MSBuild `regress.targets`, which asks each test project for a TRX report.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use regex::regex;

use super::source::{DotNetSource, outermost};
use super::{DotNet, PROFILE};
use crate::base::files;
use crate::runners::arguments::Arguments;
use crate::runners::results::{NotedStart, Unlisted, source, trx};
use crate::runners::{Invocation, Probe, Shim, ShimCall, TestCase};

pub const SHIM: Shim = Shim {
    programs: &["dotnet"],
    run,
};

/// The reports that a command or a project asks for itself.
pub const OWN_REPORTS: &str = "**/*.trx";

/// MSBuild compiles a project again if a file that it imports is newer than its output.
const LONG_AGO: Duration = Duration::from_secs(1_000_000_000);

fn run(mut launch: ShimCall) -> io::Result<u8> {
    if launch.arguments.first().is_none_or(|word| word != "test") {
        return launch.exec();
    }
    let given = Arguments::parse(&launch.words(), PROFILE.valued);
    if launch.is_asked() && PROFILE.intent_by_options(&given).is_ok() {
        let start = NotedStart::new(&launch, "dotnet")?;
        // MSBuild has no part in a run of built assemblies.
        let is_built = |name: &str| name.ends_with(".dll") || name.ends_with(".exe");
        if !given.operands().any(|word| is_built(&word.text))
            && !super::uses_testing_platform(&std::env::current_dir()?)
        {
            let targets = start.folder.join("regress.targets");
            let mut file = File::create(&targets)?;
            file.write_all(include_bytes!("regress.targets"))?;
            file.set_modified(UNIX_EPOCH + LONG_AGO)?;
            let mut property = OsString::from("-property:VSTestTargets=");
            property.push(targets);
            let end = launch.arguments.iter().position(|word| word == "--");
            (launch.arguments).insert(end.unwrap_or(launch.arguments.len()), property);
        }
    }
    launch.leave();
    launch.exec()
}

/// The note that one project left, for one of its target frameworks, before it was built and tested.
struct ProjectNote {
    text: String,
    report: PathBuf,
}

impl ProjectNote {
    fn values<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        (self.text.lines()).filter_map(move |line| line.strip_prefix(key)?.strip_prefix('='))
    }

    fn is_asked(&self) -> bool {
        self.values("asked").any(|value| value == "true")
    }
}

pub fn read(probe: &Probe) -> Vec<Invocation> {
    let mut unclaimed = probe.watched(&DotNet).unwrap_or_default().written;
    let mut invocations = Vec::new();
    for start in NotedStart::all(probe, "dotnet").iter().rev() {
        let own = Vec::from_iter(unclaimed.extract_if(.., |report| start.precedes(report)));
        invocations.extend(invocation(probe, start, &own));
    }
    invocations.reverse();
    invocations
}

/// `None` where reports may be missing although nothing went wrong.
fn invocation(probe: &Probe, start: &NotedStart, own_reports: &[PathBuf]) -> Option<Invocation> {
    let note = |file: PathBuf| ProjectNote {
        text: files::text_or_empty(&file),
        report: file.with_extension("trx"),
    };
    let ending_in = |ending: &str| {
        files::entries_named(&start.folder, |name| {
            name.to_string_lossy().ends_with(ending)
        })
    };
    let notes = ending_in(".project").into_iter();
    let (asked, others): (Vec<_>, Vec<_>) = notes.map(note).partition(ProjectNote::is_asked);
    let mut joined = JoinedReports::default();
    for note in &asked {
        let classes = ClassIndex::of(std::slice::from_ref(note));
        joined.add(&note.report, &classes, note.values("framework").next());
    }
    if asked.is_empty() || !others.is_empty() {
        let classes = ClassIndex::of(&others);
        (own_reports.iter()).for_each(|report| joined.add(report, &classes, None));
    }
    let (mut tests, is_whole) = (joined.tests, joined.missing == 0);
    tests.sort_by(|a, b| (&a.name, &a.variant).cmp(&(&b.name, &b.variant)));
    // Projects that are given one name for their reports overwrite each other's.
    let has_all = own_reports.len() >= others.len() && asked.len() + own_reports.len() > 0;
    if !is_whole || !has_all {
        let mut errors = probe.output_lines().filter_map(|line| compile_error(&line));
        tests.extend(errors.next());
    }
    let has_failure = tests.iter().any(TestCase::has_failed);
    let has_threshold = (asked.iter().chain(&others)).any(|it| it.values("threshold").count() > 0);
    // A test project that has not been restored is none, and `dotnet test` then passes without a word.
    let has_no_test_project = asked.len() + others.len() == 0 && !ending_in(".untested").is_empty();
    (has_all || has_failure || has_no_test_project).then(|| Invocation {
        // Without the notes, nothing says how many projects were due.
        tally: (has_all && asked.len() + others.len() > 0).then(|| joined.unlisted.tally(&tests)),
        final_check: (has_threshold && has_failure).then(|| "Coverlet's threshold".to_owned()),
        finished: is_whole,
        tests,
        ..Invocation::default()
    })
}

#[derive(Default)]
struct JoinedReports {
    tests: Vec<TestCase>,
    unlisted: Unlisted,
    missing: usize,
}

impl JoinedReports {
    fn add(&mut self, report: &Path, classes: &ClassIndex, framework: Option<&str>) {
        let Ok(read) = source::open(report).and_then(trx::parse) else {
            self.missing += 1;
            return;
        };
        let unlisted = read.tally.map(|tally| tally.beyond(&read.tests));
        self.unlisted = self.unlisted.plus(unlisted.unwrap_or_default());
        for mut test in read.tests {
            test.variant = framework.map(str::to_owned);
            if let Some((file, line)) = classes.place_of(&test) {
                (test.file, test.line) = (Some(file), line);
            }
            self.tests.push(test);
        }
    }
}

/// The sources of some projects, by the classes that they declare.
#[derive(Default)]
struct ClassIndex {
    sources: Vec<DotNetSource>,
    by_class: HashMap<String, Vec<usize>>,
}

impl ClassIndex {
    fn of(notes: &[ProjectNote]) -> Self {
        let mut index = Self::default();
        for file in notes.iter().flat_map(|note| note.values("source")) {
            let source = DotNetSource::read(file.as_ref());
            for class in &source.classes {
                (index.by_class.entry(class.clone()).or_default()).push(index.sources.len());
            }
            index.sources.push(source);
        }
        index
    }

    /// A partial class has several files.
    fn place_of(&self, test: &TestCase) -> Option<(PathBuf, Option<u32>)> {
        let (class, method) = test.selector.as_deref()?.rsplit_once('.')?;
        let parts = self.by_class.get(outermost(class))?.iter();
        let places = parts.map(|&at| {
            let source = &self.sources[at];
            (
                source.file.clone(),
                source.declaration(method).map(|(line, _)| line),
            )
        });
        places.min_by_key(|(_, line)| line.is_none())
    }
}

/// A diagnostic as MSBuild prints it: `file(line,column): error CODE: message [project]`.
fn compile_error(line: &str) -> Option<TestCase> {
    let diagnostic =
        regex!(r"^\s*(/.+?)\(([0-9]+)[0-9,]*\): error ((?:CS|FS|BC)[0-9]+: .+?)(?: \[/.*\])?$");
    let (_, [file, line, message]) = diagnostic.captures(line)?.extract();
    Some(TestCase {
        file: Some(file.into()),
        line: line.parse().ok(),
        ..TestCase::outside("compilation", message)
    })
}
