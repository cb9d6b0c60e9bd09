//! Reads the text that `cargo test` prints; stable Rust has no other report.
//!
//! A test's own output can split or imitate a line, so each binary's closing list and counts have the last word.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::examples;
use super::outline::Outline;
use super::output::{self, Build};
use super::package::{Kind, Package};
use crate::files;
use crate::runner::{Invocation, Placement, Status, TestCase, summary};

/// The output that is kept of one test.
const LONGEST_OUTPUT: usize = 256 * 1024;

/// The binary whose tests are being printed.
struct Binary {
    placement: Placement,
    outline: Outline,
}

/// The lines from `running 3 tests` to `test result:`.
#[derive(Default)]
struct Section {
    announced: u64,
    /// By the closing counts.
    ignored: u64,
    /// A status is missing where output pushed it to a later line.
    tests: Vec<(String, Option<Status>, String)>,
    /// Sections of test binaries that a test started.
    nested: usize,
    /// The failures are being listed.
    is_closing: bool,
    outputs: BTreeMap<String, String>,
    printing: Option<String>,
    /// The names under the last heading, unless that was `successes:`.
    failed: Option<Vec<String>>,
}

/// What cargo itself says about the binaries that failed.
#[derive(Default)]
struct Verdicts {
    /// The latest binary has counted a failed test.
    has_cause: bool,
    /// A binary failed without one, as one with a harness of its own does.
    lacks_cause: bool,
    failed: u64,
    /// Those that cargo is seen to have gone past, or that came last.
    passed_over: u64,
}

impl Verdicts {
    fn take(&mut self, line: &str) {
        let Some(error) = line.strip_prefix("error: ") else {
            return;
        };
        if let Some((_, target)) = error.split_once(" failed, to rerun pass ") {
            self.failed += 1;
            self.lacks_cause |= !std::mem::take(&mut self.has_cause);
            // Documentation tests come last, and the package is named if there are several.
            self.passed_over += u64::from(target == "`--doc`");
        } else if error.ends_with(" target failed:") || error.ends_with(" targets failed:") {
            // Only `--no-fail-fast` ends with this list.
            let listed = summary::count(error, "{} target").unwrap_or_default();
            self.passed_over = self.passed_over.saturating_add(listed);
        }
    }
}

pub fn read(lines: impl Iterator<Item = String>, folders: &[PathBuf]) -> Option<Invocation> {
    let mut invocation = Invocation {
        finished: true,
        ..Invocation::default()
    };
    let (mut binary, mut section): (Option<Binary>, Option<Section>) = (None, None);
    let (mut build, mut errors, mut has_run) = (Build::default(), Vec::new(), false);
    let mut verdicts = Verdicts::default();
    let (mut is_unlisted, mut is_garbled) = (false, false);
    let mut close = |section: Option<Section>, binary: &Option<Binary>, is_whole: bool| {
        if let (Some(section), Some(binary)) = (section, binary) {
            invocation.finished &= is_whole;
            is_unlisted |= is_whole && section.announced > 0 && section.tests.is_empty();
            let ignored = section.ignored;
            let tests = section.into_tests(binary, is_whole, folders);
            let skips = tests.iter().filter(|test| test.status == Status::Skip);
            is_garbled |= is_whole && skips.count() as u64 != ignored;
            invocation.tests.extend(tests);
        }
    };
    for line in lines {
        if let Some(next) = header(&line, folders, section.as_ref()) {
            close(section.take(), &binary, false);
            (binary, has_run) = (Some(next), true);
            verdicts.has_cause = false;
        } else if let Some(open) = &mut section {
            if open.take(&line) {
                verdicts.has_cause |= line.starts_with("test result: FAILED");
                close(section.take(), &binary, true);
                // Since edition 2024, documentation tests come in several sections.
                binary.take_if(|binary| binary.placement != Placement::Documentation);
            }
        } else if let Some(announced) = announcement(&line).filter(|_| binary.is_some()) {
            section = Some(Section {
                announced,
                ..Section::default()
            });
        } else if output::ends_nextests_build(&line) {
            errors.clear();
        } else {
            verdicts.take(&line);
            errors.extend(build.take(&line, folders));
        }
    }
    close(section, &binary, false);
    // The terse format prints a dot for each test, which leaves the results unknown.
    // So does output that hid which tests were ignored: no closing list names them.
    if is_unlisted || is_garbled {
        return None;
    }
    invocation.cut_short =
        invocation.has_failure() && verdicts.passed_over < verdicts.failed.max(1);
    invocation.other_fault = verdicts
        .lacks_cause
        .then(|| "a test binary failed with no failed test".to_owned());
    invocation.tests.extend(errors.into_iter().take(1));
    (has_run || !invocation.tests.is_empty()).then_some(invocation)
}

fn announcement(line: &str) -> Option<u64> {
    line.strip_prefix("running ")?
        .strip_suffix(" tests")
        .or(line.strip_prefix("running ")?.strip_suffix(" test"))?
        .parse()
        .ok()
}

/// The binary that `line` introduces. Within an `open` section that is one of this project, after a test ended the process.
fn header(line: &str, folders: &[PathBuf], open: Option<&Section>) -> Option<Binary> {
    if open.is_some_and(|open| open.is_closing || open.nested > 0) {
        return None;
    }
    if line.contains("   Doc-tests ") {
        return Some(Binary {
            placement: Placement::Documentation,
            outline: Outline::default(),
        });
    }
    let (_, rest) = line.split_once("     Running ")?;
    // `--verbose` prints the command in place of the source file.
    let (source, executable) = match rest.strip_prefix('`') {
        Some(command) if command.contains("rustc ") || command.contains("rustdoc ") => return None,
        Some(command) => (
            "",
            command
                .trim_end_matches('`')
                .split(' ')
                .rfind(|word| word.contains("/deps/") && !word.contains('='))?,
        ),
        None => rest.strip_suffix(')')?.split_once(" (")?,
    };
    let root = crate_root(source.trim_start_matches("unittests "), executable, folders);
    (root.is_some() || open.is_none()).then(|| Binary {
        placement: (root.as_deref().and_then(Kind::of_root))
            .map_or(Placement::Separate, Kind::placement),
        outline: root.as_deref().map(Outline::of).unwrap_or_default(),
    })
}

/// Cargo names `source` within its package and does not name the package; the executable's dependency file tells it.
fn crate_root(source: &str, executable: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    let by_dependencies = |folder: &PathBuf| {
        let rules = files::read_text(&folder.join(executable).with_extension("d"))
            .ok()??
            .replace("\\ ", "\0");
        let first = rules.lines().next()?.split(' ').nth(1)?.replace('\0', " ");
        output::resolve(&first, std::slice::from_ref(folder))
            .or_else(|| output::resolve(&first, folders))
    };
    let by_package = |folder: &PathBuf| {
        Some(Package::of(folder)?.dir.join(source))
            .filter(|file| file.is_file() && Path::new(executable).is_relative())
    };
    folders
        .iter()
        .find_map(by_dependencies)
        .or_else(|| folders.iter().find_map(by_package))
}

fn status(text: &str) -> Option<Status> {
    match text.split([',', ' ']).next()? {
        "ok" => Some(Status::Pass),
        "FAILED" => Some(Status::Fail),
        "ignored" => Some(Status::Skip),
        _ => None,
    }
}

fn is_bare_status(line: &str) -> bool {
    matches!(line, "ok" | "FAILED" | "ignored") || line.starts_with("ignored, ")
}

fn skip_reason(status: &str) -> String {
    status
        .strip_prefix("ignored, ")
        .unwrap_or_default()
        .to_owned()
}

impl Section {
    /// Whether `line` ends the section.
    fn take(&mut self, line: &str) -> bool {
        if line.starts_with("test result: ") && self.nested == 0 {
            let counted = ["{} passed", "{} failed", "{} ignored", "{} measured"]
                .iter()
                .filter_map(|part| summary::count(line, part));
            if counted.fold(0, u64::saturating_add) == self.announced
                && (self.printing.is_none() || !self.is_closing)
            {
                self.ignored = summary::count(line, "{} ignored").unwrap_or_default();
                return true;
            }
        }
        if self.nested > 0 || (announcement(line).is_some() && !self.is_closing) {
            self.nested = self.nested + usize::from(announcement(line).is_some())
                - usize::from(line.starts_with("test result: "));
        } else if line == "failures:" || line == "successes:" {
            (self.is_closing, self.printing) = (true, None);
            self.failed = (line == "failures:").then(Vec::new);
        } else if self.is_closing {
            self.take_closing(line);
        } else if let Some((name, rest)) = line
            .split_once(" ... ")
            .and_then(|(front, rest)| Some((front.split_once("test ")?.1, rest)))
        {
            let name = [" - should panic", " - compile fail", " - compile"]
                .iter()
                .fold(name, |name, mode| name.trim_end_matches(mode));
            self.tests
                .push((name.trim_end().to_owned(), status(rest), skip_reason(rest)));
            self.take_uncaptured(rest);
        } else if let Some((_, pending @ None, reason)) =
            self.tests.last_mut().filter(|_| is_bare_status(line))
        {
            (*pending, *reason) = (status(line), skip_reason(line));
        } else {
            self.take_uncaptured(line);
        }
        false
    }

    /// With `--nocapture`, a panic is printed as it happens, under the name of the test's thread.
    fn take_uncaptured(&mut self, line: &str) {
        if let Some((name, _)) = line
            .strip_prefix("thread '")
            .and_then(|rest| rest.split_once('\''))
        {
            self.printing = Some(name.to_owned());
        } else if line.is_empty() || status(line).is_some() {
            self.printing = None;
        }
        self.keep(line);
    }

    fn take_closing(&mut self, line: &str) {
        if let Some(name) = line
            .strip_prefix("---- ")
            .and_then(|rest| rest.strip_suffix(" stdout ----"))
        {
            self.printing = Some(name.to_owned());
        } else if self.printing.is_some() {
            self.keep(line);
        } else if let Some(failed) = &mut self.failed {
            failed.extend(line.strip_prefix("    ").map(str::to_owned));
        }
    }

    fn keep(&mut self, line: &str) {
        let output = self
            .printing
            .clone()
            .map(|name| self.outputs.entry(name).or_default());
        output
            .filter(|output| output.len() < LONGEST_OUTPUT)
            .into_iter()
            .for_each(|output| output.extend([line, "\n"]));
    }

    fn into_tests(mut self, binary: &Binary, is_whole: bool, folders: &[PathBuf]) -> Vec<TestCase> {
        let is_declared = |name: &str| {
            binary
                .outline
                .functions
                .iter()
                .any(|function| function.path == name)
        };
        if self.tests.len() as u64 > self.announced
            && self.tests.iter().any(|(name, ..)| is_declared(name))
        {
            let mut seen = std::collections::BTreeSet::new();
            self.tests.retain(|(name, ..)| seen.insert(name.clone()));
            let mut surplus = (self.tests.len() as u64).saturating_sub(self.announced);
            self.tests.retain(|(name, ..)| {
                is_declared(name) || surplus.checked_sub(1).map(|left| surplus = left).is_none()
            });
        }
        let mut resolved: BTreeMap<String, Option<PathBuf>> = BTreeMap::new();
        let test = |(name, printed, message): (String, Option<Status>, String)| {
            let status = match printed {
                _ if !is_whole => printed?,
                Some(Status::Skip) => Status::Skip,
                _ if self
                    .failed
                    .as_ref()
                    .is_some_and(|failed| failed.contains(&name)) =>
                {
                    Status::Fail
                }
                _ => Status::Pass,
            };
            let mut test = TestCase {
                name: name.clone(),
                status,
                message,
                placement: binary.placement,
                ..TestCase::default()
            };
            if binary.placement == Placement::Documentation {
                let name = examples::Name::parse(&name);
                test.file = name.file.and_then(|file| {
                    resolved
                        .entry(file.to_owned())
                        .or_insert_with(|| output::resolve(file, folders))
                        .clone()
                });
                test.line = name.line;
            } else {
                binary.outline.place(&mut test);
            }
            if status == Status::Fail {
                output::explain(
                    &mut test,
                    self.outputs.get(&name).map_or("", String::as_str),
                    folders,
                );
            }
            Some(test)
        };
        self.tests.into_iter().filter_map(test).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const LINE: &str = r"(     Running é \(a\)|   Doc-tests a|running [0-2] tests|test é \.\.\. |ok|FAILED|failures:|---- é stdout ----|    é|test result: 1 passed|thread 'é' panicked at |error: could not compile |error\[| --> é:){1,2}";

    /// Of a run in which `a` passed and `b` was ignored; `rest` follows the name of `b`.
    fn ignored_test(rest: &str) -> Option<(Status, String)> {
        let text = format!(
            "     Running src/lib.rs (a)\nrunning 2 tests\ntest b ... {rest}\ntest a ... ok\n\
             test result: ok. 1 passed; 0 failed; 1 ignored"
        );
        let test = read(text.lines().map(str::to_owned), &[])?.tests.remove(0);
        Some((test.status, test.message))
    }

    #[test]
    fn a_skip_whose_line_was_split_is_never_a_pass() {
        for (rest, reason) in [
            ("ignored, later", "later"),
            ("noise\nignored, later", "later"),
            ("test fake ... ok\nignored", ""),
        ] {
            let skip = Some((Status::Skip, reason.to_owned()));
            assert_eq!(ignored_test(rest), skip, "{rest}");
        }
        for rest in ["ok\nignored", "noiseignored", "ignorednoise"] {
            assert_eq!(ignored_test(rest), None, "{rest}");
        }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_lines_give_at_most_one_test_each(lines in prop::collection::vec(LINE, 0..40)) {
            let count = lines.len();
            prop_assert!(read(lines.into_iter(), &[]).is_none_or(|invocation| invocation.tests.len() <= count));
        }
    }
}
