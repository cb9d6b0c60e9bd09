//! Reads the text that `cargo test` prints; stable Rust has no other report.
//!
//! A test's own output can split or imitate a line, so each binary's closing list and counts have the last word.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::examples;
use super::items::CrateItems;
use super::output::{self, Build};
use super::package::{CargoPackage, TargetKind, workspace_root};
use crate::base::files;
use crate::model::target::Placement;
use crate::runners::results::message::append_within;
use crate::runners::results::{Tally, Unlisted};
use crate::runners::{Invocation, Status, TestCase, summary};

/// The output that is kept of one test.
const LONGEST_OUTPUT: usize = 256 * 1024;

/// The binary whose tests are being printed.
#[derive(Default)]
struct RunningBinary {
    /// How cargo names it in `--test NAME`; empty for the library.
    name: String,
    placement: Placement,
    items: CrateItems,
    /// With `harness = false`, it may print anything.
    has_own_harness: bool,
}

/// The lines from `running 3 tests` to `test result:`.
#[derive(Default)]
struct BinaryOutput {
    announced: u64,
    /// By the closing counts.
    ignored: u64,
    failures: u64,
    has_failure: bool,
    /// A status is missing where output pushed it to a later line.
    tests: Vec<(String, Option<Status>, String)>,
    /// What the open sections of test binaries that a test started have announced.
    nested: Vec<u64>,
    /// The lines for tests that came meanwhile, of which some may be this section's.
    doubtful: Vec<(String, Option<Status>, String)>,
    /// A test has started cargo, so a header is no sign that this binary has ended.
    has_nested_cargo: bool,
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
    /// The latest lines have said that a binary failed, and its cause may follow.
    awaits_cause: bool,
    odd_status: Option<i32>,
}

impl Verdicts {
    fn take(&mut self, line: &str) {
        if self.awaits_cause && !["", "Caused by:"].contains(&line) {
            self.awaits_cause = false;
            self.odd_status = self.odd_status.or(odd_status(line));
        }
        let Some(error) = line.strip_prefix("error: ") else {
            return;
        };
        if let Some((_, target)) = error.split_once(" failed, to rerun pass ") {
            self.failed += 1;
            self.awaits_cause = target != "`--doc`";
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

/// How a test binary ended, if `line` tells of another end than that which failed tests give.
fn odd_status(line: &str) -> Option<i32> {
    let (_, end) =
        (line.strip_prefix("  process didn't exit successfully: ")?).rsplit_once("` (")?;
    let (kind, rest) = end.split_once(": ")?;
    let number: i32 = rest.split([',', ')']).next()?.parse().ok()?;
    Some(if kind == "signal" {
        number.saturating_add(128)
    } else {
        number
    })
    .filter(|status| *status != 101)
}

/// What has been read of one start of cargo.
#[derive(Default)]
struct Run {
    tests: Vec<TestCase>,
    binary: Option<RunningBinary>,
    section: Option<BinaryOutput>,
    build: Build,
    errors: Vec<TestCase>,
    verdicts: Verdicts,
    unlisted: Unlisted,
    has_run: bool,
    has_own_harness: bool,
    /// Sections to come that belong to a cargo which such a harness has started.
    nested_sections: usize,
    is_aborted: bool,
    /// A binary printed a dot for each test, or output hid which tests were ignored: no closing list names them.
    is_unknown: bool,
}

/// One invocation for each time that cargo tested, which it is known to have done `starts` times.
pub fn read(
    lines: impl Iterator<Item = String>,
    folders: &[PathBuf],
    starts: usize,
) -> Vec<Invocation> {
    let (mut runs, mut run) = (Vec::new(), Run::default());
    for line in lines {
        if run.has_run && run.section.is_none() && ends_build(&line) && runs.len() + 1 < starts {
            runs.push(std::mem::take(&mut run));
        }
        run.take(&line, folders);
    }
    runs.push(run);
    // If each start got to its tests, what failed to compile was another command, such as `cargo clippy || true`.
    if runs.iter().filter(|run| run.has_run).count() >= starts.max(1) {
        runs.iter_mut().for_each(|run| run.errors.clear());
    }
    runs.into_iter()
        .filter_map(|run| run.into_invocation(folders))
        .collect()
}

fn ends_build(line: &str) -> bool {
    line.contains("    Finished ") && line.contains(" target(s) in ")
}

impl Run {
    fn is_in_own_harness(&self) -> bool {
        self.binary.as_ref().is_some_and(|it| it.has_own_harness)
    }

    fn take(&mut self, line: &str, folders: &[PathBuf]) {
        let is_inside = self.section.is_some() || self.is_in_own_harness();
        let may_start = (self.section.as_ref()).is_none_or(|open| {
            !open.is_closing && open.nested.is_empty() && !open.has_nested_cargo
        });
        if (may_start || self.is_in_own_harness())
            && let Some(next) = header(line, folders, is_inside)
        {
            self.close(false, folders);
            self.has_own_harness |= next.has_own_harness;
            (self.binary, self.has_run, self.verdicts.has_cause) = (Some(next), true, false);
        } else if let Some(open) = &mut self.section {
            if open.take(line) {
                self.verdicts.has_cause |= line.starts_with("test result: FAILED");
                self.close(true, folders);
                // Since edition 2024, documentation tests come in several sections.
                (self.binary)
                    .take_if(|it| it.placement != Placement::Documentation && !it.has_own_harness);
            } else if self.is_in_own_harness() {
                self.take_verdict(line);
            }
        } else if line.contains("     Running ") && is_inside {
            // A harness of the project's own has started cargo elsewhere. The section that follows is not its own.
            self.nested_sections += 1;
        } else if let Some(announced) = announcement(line).filter(|_| self.binary.is_some()) {
            match self.nested_sections.checked_sub(1) {
                Some(left) => self.nested_sections = left,
                None => {
                    self.section = Some(BinaryOutput {
                        announced,
                        ..BinaryOutput::default()
                    })
                }
            }
        } else if output::ends_nextests_build(line) {
            self.errors.clear();
        } else {
            self.take_verdict(line);
            // What fails to compile after a test has started is that test's business.
            self.errors
                .extend(self.build.take(line, folders).filter(|_| !is_inside));
        }
    }

    fn take_verdict(&mut self, line: &str) {
        let own_harness = self.binary.as_ref().filter(|it| it.has_own_harness);
        let target = line
            .strip_prefix("error: ")
            .and_then(|rest| rest.split_once(" failed, to rerun pass "));
        if let Some((binary, (_, target))) = own_harness.zip(target) {
            if !target.contains(&binary.name) {
                return;
            }
            if !self.verdicts.has_cause {
                let message = "a test program with a harness of its own failed";
                let error = TestCase::outside(target.trim_matches('`'), message);
                self.tests.push(error);
            }
        }
        self.verdicts.take(line);
    }

    fn close(&mut self, is_whole: bool, folders: &[PathBuf]) {
        self.nested_sections = 0;
        let (Some(section), Some(binary)) = (self.section.take(), &self.binary) else {
            return;
        };
        let (announced, ignored) = (section.announced, section.ignored);
        let counted = Tally::new(announced, section.failures);
        let tests = section.into_tests(binary, is_whole, folders);
        let mut unlisted = counted.beyond(&tests);
        // Only its failures need names.
        if binary.has_own_harness && is_whole {
            unlisted.tests = 0;
        }
        self.unlisted = self.unlisted.plus(unlisted);
        let skips = tests
            .iter()
            .filter(|test| test.status == Status::Skip)
            .count();
        if !binary.has_own_harness {
            self.is_aborted |= !is_whole;
            self.is_unknown |=
                is_whole && (skips as u64 != ignored || (announced > 0 && tests.is_empty()));
        }
        self.tests.extend(tests);
    }

    fn into_invocation(mut self, folders: &[PathBuf]) -> Option<Invocation> {
        self.close(false, folders);
        let has_failure = self.tests.iter().any(TestCase::has_failed);
        // Such a harness may have run any number of tests, so zero would be a guess.
        let is_unseen =
            self.has_own_harness && !has_failure && !self.tests.iter().any(TestCase::was_executed);
        if self.is_unknown || (is_unseen && !self.is_aborted) {
            return None;
        }
        let verdicts = self.verdicts;
        self.tests.extend(self.errors.into_iter().take(1));
        (self.has_run || !self.tests.is_empty()).then(|| Invocation {
            tally: Some(Tally {
                odd_status: verdicts.odd_status,
                ..self.unlisted.tally(&self.tests)
            }),
            tests: self.tests,
            finished: !self.is_aborted,
            cut_short: has_failure && verdicts.passed_over < verdicts.failed.max(1),
            other_fault: (verdicts.lacks_cause)
                .then(|| "a test binary failed with no failed test".to_owned()),
            ..Invocation::default()
        })
    }
}

fn announcement(line: &str) -> Option<u64> {
    line.strip_prefix("running ")?
        .strip_suffix(" tests")
        .or(line.strip_prefix("running ")?.strip_suffix(" test"))?
        .parse()
        .ok()
}

/// The binary that `line` introduces. While another `is_running`, that must be one of this project.
fn header(line: &str, folders: &[PathBuf], is_running: bool) -> Option<RunningBinary> {
    if let Some((_, name)) = line.split_once("   Doc-tests ") {
        let is_own = |package: CargoPackage| package.library_name() == name;
        let mut roots = folders.iter().filter_map(|folder| workspace_root(folder));
        return (!is_running
            || roots.any(|root| CargoPackage::all_under(root).into_iter().any(is_own)))
        .then(|| RunningBinary {
            placement: Placement::Documentation,
            ..RunningBinary::default()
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
    let source = source.trim_start_matches("unittests ");
    let is_built_here = folders.iter().any(|it| it.join(executable).is_file());
    let root = crate_root(source, executable, folders);
    if is_running && !(is_built_here && root.is_some()) {
        return None;
    }
    let mut binary = RunningBinary {
        items: root.as_deref().map(CrateItems::of).unwrap_or_default(),
        ..RunningBinary::default()
    };
    if let Some(root) = root
        && let Some(package) = CargoPackage::of(&root)
        && let Some(found) = package.crates().into_iter().find(|it| it.root == root)
    {
        binary.placement = found.kind.placement();
        binary.has_own_harness = package.has_own_harness(&found);
        if found.kind != TargetKind::Lib {
            binary.name = found.name;
        }
    }
    Some(binary)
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
        Some(CargoPackage::of(folder)?.dir.join(source))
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

/// The name in `test NAME ... ok`, and what follows the dots.
fn test_line(line: &str) -> Option<(String, &str)> {
    let (front, rest) = line.split_once(" ... ")?;
    let modes = [" - should panic", " - compile fail", " - compile"].iter();
    let name = modes.fold(front.split_once("test ")?.1, |name, mode| {
        name.trim_end_matches(mode)
    });
    Some((name.trim_end().to_owned(), rest))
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

impl BinaryOutput {
    /// Whether `line` ends the section.
    fn take(&mut self, line: &str) -> bool {
        self.has_nested_cargo |= ends_build(line);
        if let Some((_, counts)) = line.split_once("test result: ") {
            let counted = ["{} passed", "{} failed", "{} ignored", "{} measured"]
                .iter()
                .filter_map(|part| summary::count(counts, part))
                .fold(0, u64::saturating_add);
            if let Some(at) = self
                .nested
                .iter()
                .rposition(|announced| *announced == counted)
            {
                self.nested.remove(at);
                return false;
            }
            if counted == self.announced && (self.printing.is_none() || !self.is_closing) {
                self.ignored = summary::count(counts, "{} ignored").unwrap_or_default();
                self.failures = summary::count(counts, "{} failed").unwrap_or_default();
                self.has_failure = counts.starts_with("FAILED");
                return true;
            }
        }
        if let Some(announced) = announcement(line).filter(|_| !self.is_closing) {
            self.nested.push(announced);
        } else if !self.nested.is_empty() {
            // A nested binary that dies prints no counts.
            if line.contains("process didn't exit successfully: ") {
                self.nested.pop();
            }
            self.doubtful.extend(
                test_line(line).map(|(name, rest)| (name, status(rest), skip_reason(rest))),
            );
        } else if line == "failures:" || line == "successes:" {
            (self.is_closing, self.printing) = (true, None);
            self.failed = (line == "failures:").then(Vec::new);
        } else if self.is_closing {
            self.take_closing(line);
        } else if let Some((name, rest)) = test_line(line) {
            self.tests.push((name, status(rest), skip_reason(rest)));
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
        if let Some(name) = self.printing.clone() {
            let output = self.outputs.entry(name).or_default();
            append_within(LONGEST_OUTPUT, output, &[line, "\n"]);
        }
    }

    fn into_tests(
        mut self,
        binary: &RunningBinary,
        is_whole: bool,
        folders: &[PathBuf],
    ) -> Vec<TestCase> {
        let is_declared = |name: &str| binary.items.get(name).is_some_and(|it| it.test().is_some());
        let missing = self.announced.saturating_sub(self.tests.len() as u64) as usize;
        self.doubtful
            .retain(|(name, ..)| self.tests.iter().all(|(known, ..)| known != name));
        let doubtful = self.doubtful.drain(..).unique_by(|(name, ..)| name.clone());
        let doubtful = doubtful.sorted_by_key(|(name, ..)| (!is_declared(name), name.clone()));
        self.tests
            .extend(doubtful.take(if is_whole { missing } else { 0 }));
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
                // No closing list was seen, although a test has failed.
                Some(Status::Fail) if self.failed.is_none() && self.has_failure => Status::Fail,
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
                let name = examples::ExampleName::parse(&name);
                test.file = name.file.and_then(|file| {
                    resolved
                        .entry(file.to_owned())
                        .or_insert_with(|| output::resolve(file, folders))
                        .clone()
                });
                test.line = name.line;
            } else {
                binary.items.place(&mut test);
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

    use super::*;

    const LINE: &str = r"(     Running é \(a\)|   Doc-tests a|running [0-2] tests|test é \.\.\. |ok|FAILED|failures:|---- é stdout ----|    é|test result: 1 passed|thread 'é' panicked at |error: could not compile |error\[| --> é:){1,2}";

    /// Of a run in which `a` passed and `b` was ignored; `rest` follows the name of `b`.
    fn ignored_test(rest: &str) -> Option<(Status, String)> {
        let text = format!(
            "     Running src/lib.rs (a)\nrunning 2 tests\ntest b ... {rest}\ntest a ... ok\n\
             test result: ok. 1 passed; 0 failed; 1 ignored"
        );
        let test = read(text.lines().map(str::to_owned), &[], 1)
            .pop()?
            .tests
            .remove(0);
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
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn any_lines_give_at_most_one_test_each(lines in prop::collection::vec(LINE, 0..40)) {
            let count = lines.len();
            prop_assert!(read(lines.into_iter(), &[], 1).iter().all(|invocation| invocation.tests.len() <= count));
        }
    }
}
