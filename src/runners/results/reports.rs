//! Results in a common format: the report files that a suite writes itself, and TAP in its output.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use super::overlap::Counted;
use super::source::{self, Flaw};
use super::watch::FilesBefore;
use super::{
    Invocation, ResultGap, Results, Stale, attempts, by_product, ctrf, elements, jest_json, junit,
    nunit, tap, trx, xunit,
};
use crate::base::files;

/// Where two formats give the same test, the earlier one here says more about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ReportFileFormat {
    JestJson,
    Ctrf,
    Xunit,
    Junit,
    Nunit,
    Trx,
    Tap,
}

/// How many bytes at the start of a report are searched for its format.
const HEAD: u64 = 16 * 1024;

/// Adds the files that the run in `dir` wrote. Tells whether any of them gave tests that were not known.
///
/// With `may_have_retried`, a failed case that a namesake follows is an earlier attempt.
pub fn add_files(
    results: &mut Results,
    watches: &[FilesBefore],
    dir: &Path,
    may_have_retried: bool,
) -> bool {
    let mut written = BTreeSet::new();
    for watch in watches {
        let mut matches = watch.matches();
        let may_be_report =
            |file: &PathBuf| !(watch.glob.takes_with_folder(file) && by_product::is(file));
        matches.written.retain(may_be_report);
        matches.stale.retain(may_be_report);
        let stale = matches.stale.split_first().map(|(first, others)| Stale {
            first: files::relative(first, dir),
            others: others.len(),
        });
        if matches.written.is_empty() {
            let none = || ResultGap::NoReport(watch.glob.text.clone());
            results.gaps.push(stale.map_or_else(none, ResultGap::Stale));
        } else {
            results.stale.extend(stale);
        }
        written.extend(matches.written);
    }
    let mut by_format: BTreeMap<ReportFileFormat, Vec<Invocation>> = BTreeMap::new();
    for file in written {
        let flaw = match source::open(&file).and_then(|source| parse(source, dir)) {
            Ok((format, mut invocations)) => {
                if may_have_retried && format == ReportFileFormat::Junit {
                    (invocations.iter_mut())
                        .for_each(|it| it.edit_tests(attempts::drop_earlier_attempts));
                }
                let is_whole = invocations.iter().all(|invocation| invocation.finished);
                by_format.entry(format).or_default().extend(invocations);
                (!is_whole).then_some(Flaw::Truncated)
            }
            Err(flaw) => Some(flaw),
        };
        results
            .gaps
            .extend(flaw.map(|flaw| ResultGap::Flawed(files::relative(&file, dir), flaw)));
    }
    let known = results.invocations.len();
    for invocations in by_format.into_values() {
        let mut counted = Counted::new(&results.invocations);
        for mut invocation in invocations {
            if !invocation.edit_tests(|tests| counted.remove_from(tests))
                || !invocation.tests.is_empty()
            {
                results.invocations.push(invocation);
            }
        }
    }
    results.invocations.len() > known
}

/// Adds the TAP documents in a run's output that no other source gave, and tells how many there were.
pub fn add_output(results: &mut Results, lines: impl Iterator<Item = String>, dir: &Path) -> usize {
    let mut documents = tap::parse(lines, dir)
        .into_iter()
        .filter(tap::TapDocument::is_evident)
        .map(tap::TapDocument::into_invocation)
        .collect::<Vec<_>>();
    if !documents.is_empty() && !results.invocations.is_empty() {
        let mut counted = Counted::new(&results.invocations);
        documents.retain_mut(|document| {
            !document.tests.is_empty() && !document.edit_tests(|tests| counted.remove_from(tests))
        });
    }
    let added = documents.len();
    results.invocations.extend(documents);
    added
}

/// Reads a report in the format that its content shows. Only TAP is of use when it is cut off.
pub(super) fn parse(
    mut source: impl BufRead,
    dir: &Path,
) -> Result<(ReportFileFormat, Vec<Invocation>), Flaw> {
    let first = loop {
        let chunk = source.fill_buf()?;
        match (chunk.trim_ascii_start().first(), chunk.len()) {
            (Some(first), _) => break *first,
            (None, 0) => return Err(Flaw::Empty),
            (None, length) => source.consume(length),
        }
    };
    let mut head = Vec::new();
    source.by_ref().take(HEAD).read_to_end(&mut head)?;
    let source = head.chain(source);
    match first {
        b'<' => Ok(match elements::root(&head).as_deref() {
            Some("TestRun") => (ReportFileFormat::Trx, vec![trx::parse(source)?]),
            Some("test-run" | "test-results") => {
                (ReportFileFormat::Nunit, vec![nunit::parse(source)?])
            }
            Some("assemblies" | "assembly") => {
                (ReportFileFormat::Xunit, vec![xunit::parse(source, dir)?])
            }
            _ => (ReportFileFormat::Junit, vec![parse_junit(source, dir)?]),
        }),
        b'{' if ctrf::starts(&head) => {
            Ok((ReportFileFormat::Ctrf, vec![ctrf::parse(source, dir)?]))
        }
        b'{' => Ok((
            ReportFileFormat::JestJson,
            vec![jest_json::parse(source, dir)?],
        )),
        _ => {
            let documents = tap::parse(source::lines(source), dir);
            let is_tap = |document: &tap::TapDocument| {
                document.is_evident() || document.points.iter().any(|point| point.number.is_some())
            };
            let invocations: Vec<Invocation> = documents
                .into_iter()
                .filter(is_tap)
                .map(tap::TapDocument::into_invocation)
                .collect();
            match &invocations[..] {
                [] => Err(Flaw::Foreign),
                [only] if only.tests.is_empty() && !only.finished => Err(Flaw::Truncated),
                _ => Ok((ReportFileFormat::Tap, invocations)),
            }
        }
    }
}

fn parse_junit(source: impl BufRead, dir: &Path) -> Result<Invocation, Flaw> {
    let mut tests = Vec::new();
    let mut class_files: HashMap<String, Option<PathBuf>> = HashMap::new();
    let unlisted = junit::parse(source, |mut case| {
        if case.test.file.is_none() {
            let call = case.suites.last().map(|call| &call.name);
            case.test.file = [Some(&case.class), call]
                .into_iter()
                .flatten()
                .find_map(|name| match class_files.get(name) {
                    Some(file) => file.clone(),
                    None => class_files
                        .entry(name.clone())
                        .or_insert(file_named(name, dir))
                        .clone(),
                });
        }
        case.test.selector = Some(case.test.name.clone());
        tests.push(case.into_test(dir));
    })?;
    Ok(Invocation::of_report(tests, true, Some(unlisted)))
}

/// The file that a class or suite is named after: by its path, or as a Python module or a JVM class.
fn file_named(name: &str, dir: &Path) -> Option<PathBuf> {
    let path = name.split('$').next()?.replace('.', "/");
    let module = path.rsplit_once('/').map_or("", |(module, _class)| module);
    let candidates = [
        name.to_owned(),
        format!("{path}.py"),
        format!("{module}.py"),
        format!("src/test/java/{path}.java"),
        format!("src/test/kotlin/{path}.kt"),
    ];
    candidates
        .into_iter()
        .map(|candidate| dir.join(candidate))
        .find(|file| file.is_file())
}
