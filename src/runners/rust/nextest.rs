//! `cargo nextest`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{io, mem};

use itertools::Itertools;

use super::cargo;
use super::cargo::items::CrateItems;
use super::cargo::output::{self, Build};
use super::cargo::package::{CargoPackage, TargetKind, workspace_root};
use super::cargo::select::{self, Binary};
use crate::base::shell::Word;
use crate::base::text;
use crate::model::target::{Placement, Target};
use crate::runners::arguments::Arguments;
use crate::runners::results::message::first_filled;
use crate::runners::results::{Tally, Unlisted, duration_of};
use crate::runners::{
    CallSelection, Invocation, NarrowedCall, Probe, Profile, ProgramCall, Runner, RunnerCall,
    Status, Step, TestCase, summary,
};

#[derive(Debug)]
pub struct Nextest;

pub(super) const FILTERSETS: &str = "-E --filterset --filter-expr";

const PROFILE: Profile = Profile {
    valued: "-p --package --exclude -F --features --target --target-dir --manifest-path -P --profile --cargo-profile --test --bin -j \
        --test-threads --color -E --filterset --filter-expr --partition --retries --status-level --final-status-level --failure-output \
        --success-output --run-ignored --no-tests --config-file --archive-file --example --bench --build-jobs --config -Z --max-fail \
        --tool-config-file --message-format --cargo-message-format --workspace-remap --show-progress --skip",
    filters: "-p --package --exclude --lib --bins --bin --test --no-default-features -E --filterset --filter-expr --partition",
    extras: "--all-features -F --features --run-ignored",
    idle: "--no-run",
    summaries: &["{} tests run", "{} test run"],
    commands: &["cargo nextest"],
    reports_calls_as_one: false,
    own_files: &["nextest.toml"],
    known_as: "nextest",
    failure_status: Some(100),
    started_by: &["nextest"],
    sharding: "--partition",
    bail: Some("--fail-fast"),
    ..cargo::PROFILE
};

impl Runner for Nextest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    /// With no settings and no features, it runs what `cargo test` does, less the doc tests.
    fn needs_ci(&self, words: &[Word], tree: &Step) -> bool {
        words.iter().any(|word| word == "nextest")
            && !tree.scope.path(".config/nextest.toml").exists()
            && tree
                .runner_calls()
                .all(|call| call.selection.extras.is_empty())
    }

    fn recognize(&self, call: &ProgramCall) -> Option<usize> {
        let length = cargo::subcommand(call, "nextest")?;
        ["run", "r"]
            .contains(&call.words.get(length)?.text.as_str())
            .then_some(length + 1)
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        cargo::selection(&PROFILE, call, arguments)
    }

    fn takes(&self, call: &RunnerCall, target: &Target) -> bool {
        target.placement != Placement::Documentation && cargo::Cargo.takes(call, target)
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let binaries = select::binaries(call, targets);
        let (mut words, passed_on) = select::command(
            call,
            &Vec::from_iter(&binaries),
            &format!("{FILTERSETS} --partition"),
        );
        let mut filterset = binaries.iter().map(filterset).join(" | ");
        // Several filtersets are a union, so the project's own become part of ours.
        if call.arguments.has(FILTERSETS) {
            filterset = format!(
                "({filterset}) & ({})",
                call.arguments.values(FILTERSETS).format(" | ")
            );
        }
        words.extend(["-E", &filterset].map(Word::literal));
        words.extend((!passed_on.is_empty()).then(|| Word::literal("--")));
        let served: Vec<&Target> = binaries
            .iter()
            .flat_map(|binary| &binary.targets)
            .copied()
            .collect();
        let narrowed = NarrowedCall {
            widened_to: select::widening(binaries.iter()),
            ..NarrowedCall::exact(words, passed_on, &served)
        };
        Vec::from_iter((!served.is_empty()).then_some(narrowed))
    }

    fn going_on(&self, call: &RunnerCall) -> Option<Vec<Word>> {
        (!call.arguments.has("--no-fail-fast --nff"))
            .then(|| call.with_options("--fail-fast --ff --max-fail", &["--no-fail-fast"]))
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        cargo::Cargo.ask(probe)
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        let folders = output::folders(probe, self);
        if folders.is_empty() {
            return Vec::new();
        }
        let mut invocations = read(probe.output_lines(), &folders);
        let filtersets: Vec<&str> = probe
            .calls_of(self)
            .flat_map(|call| call.arguments.values(FILTERSETS))
            .filter(|set| set.contains("binary_id(="))
            .collect();
        let mut sources = Sources::new(&folders);
        for invocation in &mut invocations {
            invocation.edit_tests(|tests| {
                tests.retain_mut(|test| test.outside_tests || sources.place(test, &filtersets));
            });
        }
        invocations
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        select::belongs_to(test, target)
    }
}

fn filterset(binary: &Binary) -> String {
    let id = binary.built_from.binary_id(&binary.package);
    let Some(names) = binary.names() else {
        return format!("binary_id(={id})");
    };
    let named = |name: &String| format!("test(={})", text::escaped(name, r"\),"));
    let inside = |group: &String| format!("test(/^{group}::/)");
    let groups = names.groups.iter().map(inside);
    let wanted = names.tests.iter().map(named).chain(groups).join(" | ");
    let wanted = first_filled(&[&wanted, "none()"]);
    let except = names
        .except
        .iter()
        .map(|group| format!(" & not {}", inside(group)));
    format!("binary_id(={id}) & ({wanted}){}", except.format(""))
}

/// Reads the status lines. Until [`Sources::place`], a test's `selector` holds the ID of its binary.
fn read(lines: impl Iterator<Item = String>, folders: &[PathBuf]) -> Vec<Invocation> {
    let mut invocations: Vec<Invocation> = Vec::new();
    let (mut build, mut error) = (Build::default(), None);
    let mut positions: BTreeMap<String, usize> = BTreeMap::new();
    let (mut is_running, mut printing): (bool, Option<usize>) = (false, None);
    // With `--no-capture`, a nextest that a test starts prints among these lines.
    let (mut depth, mut nested) = (0_usize, BTreeSet::new());
    for line in lines {
        let starts = line.starts_with("    Starting ") && line.contains(" across ");
        let title = status_line(&line).map(|(title, _)| title);
        if (starts && is_running)
            || depth > 0
            || title.as_ref().is_some_and(|title| nested.contains(title))
        {
            depth = (depth + usize::from(starts))
                .saturating_sub(usize::from(line.starts_with("     Summary [")));
            nested.extend(title);
            continue;
        }
        if starts {
            invocations.push(Invocation::default());
            positions.clear();
            is_running = true;
        } else if output::ends_nextests_build(&line) && !is_running {
            let tests = Vec::from_iter(error.take());
            invocations.push(Invocation::of_report(tests, true, None));
        } else if !is_running && error.is_none() {
            error = build.take(&line, folders);
        }
        let Some(invocation) = invocations.last_mut() else {
            continue;
        };
        if let Some(counts) = line.strip_prefix("     Summary [").filter(|_| is_running) {
            // `2/5 tests run` follows the first failure, unless the run is told to go on.
            invocation.finished = !counts.contains('/');
            invocation.cut_short = !invocation.finished && invocation.has_failure();
            invocation.tally = tally(counts, &invocation.tests);
            (is_running, printing) = (false, None);
        } else if let Some((title, test)) = status_line(&line) {
            // After the summary, failures are listed once more, perhaps with their output.
            let at = if is_running {
                Some(*positions.entry(title).or_insert(invocation.tests.len()))
            } else {
                positions.get(&title).copied()
            };
            match at.and_then(|at| invocation.tests.get_mut(at)) {
                Some(earlier) if is_running => *earlier = test,
                None if is_running => invocation.tests.push(test),
                _ => {}
            }
            printing = at;
        } else if let Some(test) = printing
            .and_then(|at| invocation.tests.get_mut(at))
            .filter(|test| test.has_failed())
        {
            let is_own = line.starts_with("  Cancelling ")
                || line.starts_with('─')
                || line.starts_with("error: test run failed")
                || (!is_running && (line.starts_with("warning: ") || line.starts_with("info: ")));
            match is_own {
                true => printing = None,
                false => test
                    .trace
                    .extend([line.strip_prefix("    ").unwrap_or(&line), "\n"]),
            }
        }
    }
    for invocation in &mut invocations {
        let is_failed_test = |test: &&mut TestCase| test.has_failed() && !test.outside_tests;
        for test in invocation.tests.iter_mut().filter(is_failed_test) {
            let (word, printed) = (mem::take(&mut test.message), mem::take(&mut test.trace));
            output::explain(test, &printed, folders);
            if test.status == Status::Error {
                let message = format!("the test ended with {word}\n{}", test.message);
                message.trim().clone_into(&mut test.message);
            }
        }
        let is_mute = |test: &TestCase| test.has_failed() && test.message.is_empty();
        if invocation.tests.iter().any(is_mute) {
            invocation.other_fault = Some("nextest does not show why a test failed".to_owned());
        }
    }
    invocations
}

/// Reads `3 tests run: 1 passed (1 slow), 1 failed, 1 timed out, 2 skipped`. Skips are counted apart there.
fn tally(counts: &str, listed: &[TestCase]) -> Option<Tally> {
    let run = summary::count(counts, "{} tests run").or(summary::count(counts, "{} test run"))?;
    let own = Tally::new(
        run,
        run.saturating_sub(summary::count(counts, "{} passed")?),
    );
    let executed = listed.iter().filter(|test| test.was_executed()).count();
    let unlisted = Unlisted {
        tests: own.tests.saturating_sub(executed),
        ..own.beyond(listed)
    };
    Some(unlisted.tally(listed))
}

/// Reads `  TRY 2 FAIL [   0.109s] (2/2) shop::it pays`, and gives what follows the counter too.
fn status_line(line: &str) -> Option<(String, TestCase)> {
    let (words, rest) = line
        .split_once(" [")
        .filter(|(words, _)| words.len() == 12)?;
    let (time, title) = rest.split_once("] ")?;
    let title = title
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(") "))
        .map_or(title, |(_, title)| title)
        .trim();
    let (binary, name) = title.split_once(' ')?;
    let word = words.rsplit(' ').next()?;
    let status = match word {
        "PASS" | "LEAK" | "TMPASS" | "TIMEOUT-PASS" => Status::Pass,
        "SKIP" => Status::Skip,
        "FAIL" | "LEAK-FAIL" | "LKFAIL" | "FAIL+LEAK" | "FL+LK" => Status::Fail,
        _ if word.starts_with("SIG")
            || ["TIMEOUT", "TMT", "ABORT", "ABRT", "SEGV", "KILL", "XFAIL"].contains(&word) =>
        {
            Status::Error
        }
        _ => return None,
    };
    let test = TestCase {
        name: name.trim().to_owned(),
        selector: Some(binary.to_owned()),
        status,
        duration: time
            .trim()
            .trim_end_matches('s')
            .parse()
            .ok()
            .and_then(duration_of),
        message: String::from_iter((status == Status::Error).then_some(word)),
        ..TestCase::default()
    };
    Some((title.to_owned(), test))
}

/// The crates of a run by the IDs of their binaries, each read when it is first needed.
struct Sources(BTreeMap<String, (TargetKind, PathBuf, Option<CrateItems>)>);

impl Sources {
    fn new(folders: &[PathBuf]) -> Self {
        let roots = folders.iter().filter_map(|folder| workspace_root(folder));
        let mut crates = BTreeMap::new();
        for package in roots.sorted().dedup().flat_map(CargoPackage::all_under) {
            for found in package.crates() {
                crates.insert(found.binary_id(&package), (found.kind, found.root, None));
            }
        }
        Self(crates)
    }

    /// Gives `test` its file and line. False if nextest calls it skipped only because a filter left it out.
    fn place(&mut self, test: &mut TestCase, own_filtersets: &[&str]) -> bool {
        let binary = test.selector.take().unwrap_or_default();
        let mut is_ignored = true;
        if let Some((kind, root, items)) = self.0.get_mut(&binary)
            && let Some(origin) = items
                .get_or_insert_with(|| CrateItems::of(root))
                .place(test)
        {
            test.placement = kind.placement();
            let reason = origin.test().map(|function| function.ignored.as_ref());
            is_ignored = reason.is_none_or(|reason| reason.is_some());
            if test.status == Status::Skip {
                test.message = reason.flatten().cloned().unwrap_or_default();
            }
        }
        let names_it = |set: &&str| {
            set.contains(&format!("test(={})", test.name))
                || !set.contains(&format!("binary_id(={binary}) &"))
        };
        test.status != Status::Skip || (is_ignored && own_filtersets.iter().all(names_it))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LINE: &str = r"(    Starting 1 across |     Summary \[|        (PASS|FAIL|SKIP) \[-?1s\] (\(é\) )?a [bé]|error: command `--no-run|error: could not compile |é){1,2}";

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn any_lines_give_at_most_one_test_each(lines in prop::collection::vec(LINE, 0..40)) {
            let count = lines.len();
            prop_assert!(read(lines.into_iter(), &[]).iter().map(|invocation| invocation.tests.len()).sum::<usize>() <= count);
        }
    }
}
