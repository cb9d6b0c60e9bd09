//! Maven.

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::commands;
use super::pom::Pom;
use crate::base::files;
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::model::target::{Placement, Target};
use crate::runners::arguments::Arguments;
use crate::runners::results::Tally;
use crate::runners::results::message::first_filled;
use crate::runners::{
    CallSelection, Convention, Conventions, FileFilter, Intent, Invocation, NarrowedCall,
    NonTestCommand, Probe, Profile, ProgramCall, ProjectFolder, Runner, RunnerCall, TestCase, jvm,
    summary,
};
use crate::source::language::Language;

#[derive(Debug)]
pub struct Maven;

const PROFILE: Profile = Profile {
    valued: "-f --file -P --activate-profiles -pl --projects -s --settings -T --threads -gs --global-settings -t --toolchains -l --log-file -rf --resume-from",
    filters: "-Dtest -Dgroups -pl --projects",
    variants: "-P --activate-profiles",
    idle: "-DskipTests -Dmaven.test.skip",
    summaries: &["Tests run: {}", "Tests are skipped.", "No tests to run."],
    reports_calls_as_one: true,
    takes_paths: false,
    started_by: &["mvn"],
    enters: |call, project| call.names(project, &["pom.xml"]),
    shims: &[jvm::shim::SHIM],
    ..Profile::new(Language::Jvm, &["mvn", "mvnw"])
};

const REPORTS: &str = "**/target/{surefire,failsafe}-reports/**/TEST-*.xml";
const INTEGRATION_GOALS: &str = "verify install integration-test";

/// Before version 3, Surefire trims what `@AfterEach` throws from the report of a test that has already failed.
pub const WHOLE_TRACES: &str = "-DtrimStackTrace=false";

/// How Surefire says that a JVM of its own did not end as it should.
const LOST_FORK: [&str; 3] = [
    "The forked VM terminated",
    "There was an error in the forked process",
    "There was a timeout",
];

/// Each plugin fails in a module that has none of the named tests. Their versions differ in the switch for that.
const MAY_MATCH_NOTHING: [&str; 2] = [
    "-DfailIfNoTests=false",
    "-Dsurefire.failIfNoSpecifiedTests=false",
];
const FAILSAFE_MAY_MATCH_NOTHING: [&str; 2] = [
    "-Dit.failIfNoSpecifiedTests=false",
    "-Dfailsafe.failIfNoSpecifiedTests=false",
];

fn has_goal(arguments: &Arguments, goals: &str) -> bool {
    arguments.operands().any(|goal| lists(goals, &goal.text))
}

impl Runner for Maven {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn conventions(&self, folder: &ProjectFolder) -> Conventions {
        folder.by_manifest(&["pom.xml"], |file| {
            let program = commands::program(folder.root, "mvnw", "mvn");
            let phase = if folder.has_test("IT.java") {
                "verify"
            } else {
                "test"
            };
            Ok(vec![Convention::usual(format!("{program} {phase}"), file)])
        })
    }

    fn outside_ci(&self, words: &[Word], _dir: &Path) -> Option<String> {
        ["mvn", "./mvnw"]
            .contains(&&*words.first()?.text)
            .then(|| commands::with_test_goals(words, "install", "verify"))
    }

    fn intent(&self, _call: &ProgramCall, arguments: &Arguments) -> Result<Intent, NonTestCommand> {
        const UPLOADS: [&str; 4] = ["deploy", "release:", "sonar", "coveralls:"];
        const TESTING: &str = "test package verify install integration-test surefire:test";
        let uploads = |goal: &str| UPLOADS.iter().any(|word| goal.contains(word));
        match PROFILE.intent_by_options(arguments) {
            _ if arguments.operand_texts().any(uploads) => Err(NonTestCommand::Publish),
            Ok(intent) if has_goal(arguments, TESTING) => Ok(intent),
            _ => Err(NonTestCommand::Build),
        }
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        let mut selection = PROFILE.selection_by_options(call, arguments);
        let named = arguments.value("-f --file").map(|it| call.scope.path(it));
        let project = named.and_then(|it| it.ancestors().find(|it| it.is_dir()).map(Into::into));
        (selection.paths).extend(project.filter(|it| *it != call.scope.dir));
        if !has_goal(arguments, INTEGRATION_GOALS) {
            selection.skipped_endings = &["IT.java", "IT.kt", "ITCase.java"];
        }
        selection
    }

    fn file_filter<'a>(&self, call: &'a RunnerCall) -> FileFilter<'a> {
        Box::new(|file| {
            let moves_tests = |project: &PathBuf| {
                files::text_or_empty(&project.join("pom.xml")).contains("testSourceDirectory")
            };
            let is_among_sources = file.path.to_string_lossy().contains("/src/main/");
            call.reaches(file)
                && (!is_among_sources || file.project.iter().any(moves_tests))
                && (!file.ends_with("IT.java") || is_for_failsafe(&file.path))
        })
    }

    fn takes(&self, call: &RunnerCall, target: &Target) -> bool {
        target.placement == Placement::Separate
            && Language::of(&target.file) == Some(Language::Jvm)
            && (has_goal(&call.arguments, INTEGRATION_GOALS) || !is_for_failsafe(&target.file))
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let (integration, unit): (Vec<&Target>, Vec<&Target>) = targets
            .iter()
            .partition(|target| is_for_failsafe(&target.file));
        let mut added = vec![format!("-Dtest={}", patterns(&unit))];
        if !integration.is_empty() {
            added.push(format!("-Dit.test={}", patterns(&integration)));
            added.extend(FAILSAFE_MAY_MATCH_NOTHING.map(str::to_owned));
        } else if has_goal(&call.arguments, INTEGRATION_GOALS) {
            added.push("-DskipITs".to_owned());
        }
        added.extend(MAY_MATCH_NOTHING.map(str::to_owned));
        let words = call.without(|argument| argument.is_option("-Dtest -Dit.test"));
        vec![NarrowedCall::exact(words, Word::literals(added), targets)]
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        if probe.watch(self, REPORTS, &["pom.xml"])? {
            probe.shim("mvn");
            // No shim stands before the wrapper.
            if probe
                .calls_of(self)
                .any(|call| call.command.program() == "mvnw")
            {
                probe.prepend("MAVEN_OPTS", WHOLE_TRACES, " ");
            }
        }
        Ok(())
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        // The reports of classes that did not run this time stay on disk.
        let Some(mut reports) = probe.watched(self).map(|reports| reports.written) else {
            return Vec::new();
        };
        reports.retain(|report| !jvm::is_of_a_sample(report, "target", &["pom.xml"]));
        let (mut lost_fork, mut failed_goal, mut failed) = (false, None, 0_u64);
        let (mut found_none, mut counted_some) = (false, false);
        // A test may start builds of its own, or print what a compiler says. Its build then succeeds all the same.
        let (mut open_builds, mut error, mut confirmed) = (0_usize, None, None);
        for line in probe.output_lines() {
            if line.contains("] Scanning for projects") {
                open_builds += 1;
            } else if line.contains("] BUILD SUCCESS") || line.contains("] BUILD FAILURE") {
                open_builds = open_builds.saturating_sub(1);
                if open_builds == 0 {
                    let error = error.take().filter(|_| line.contains("FAILURE"));
                    confirmed = confirmed.or(error);
                }
            }
            if open_builds <= 1 {
                lost_fork |= LOST_FORK.iter().any(|words| line.contains(words));
                failed = failed.saturating_add(failures_in_summary(&line));
                failed_goal = failed_goal.or_else(|| other_failed_goal(&line));
            }
            match self.tests_run(&line) {
                Some(0) => found_none = true,
                Some(_) => counted_some = true,
                None if line.starts_with("[ERROR] ") => {
                    error = error.or_else(|| jvm::compile_error(&line))
                }
                None => {}
            }
        }
        // The summary counts a test once for each of its failures.
        let mut invocation = jvm::read_reports(&reports, "target", Tally::new(0, 0));
        let later: usize = invocation
            .tests
            .iter()
            .map(|test| test.later_failures.len())
            .sum();
        let counted = Tally::new(0, failed.saturating_sub(later as u64));
        if let Some(tally) = &mut invocation.tally {
            tally.failed = tally.failed.max(counted.failed);
        }
        invocation.finished &= open_builds == 0 && !lost_fork;
        if invocation.has_failure() {
            invocation.other_fault =
                failed_goal.or_else(|| invocation.tests.iter().find_map(trimmed));
        }
        invocation.tests.extend(confirmed.or(error));
        let has_spoken = !reports.is_empty() || (found_none && !counted_some);
        jvm::known_invocation(
            invocation,
            has_spoken,
            probe.each_call_of(self, ends_with_its_tests),
        )
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        jvm::belongs_to(test, target)
    }
}

/// The failures and errors in `line`, if it sums up a module. The line of a class has its time too.
fn failures_in_summary(line: &str) -> u64 {
    if !line.contains("Tests run: ") || line.contains("Time elapsed") {
        return 0;
    }
    let counts = ["Failures: {}", "Errors: {}"].map(|pattern| summary::count(line, pattern));
    counts.into_iter().flatten().fold(0, u64::saturating_add)
}

fn other_failed_goal(line: &str) -> Option<String> {
    let goal = line
        .strip_prefix("[ERROR] Failed to execute goal ")?
        .split(' ')
        .next()?;
    (!goal.contains("surefire") && !goal.contains("failsafe"))
        .then(|| format!("the goal `{goal}` failed"))
}

/// Why the report of a JUnit 5 `test` may lack a failure. A whole stack has the reflective call of the test.
fn trimmed(test: &TestCase) -> Option<String> {
    let is_whole = ["reflect.", "at org.junit.", "at java."]
        .iter()
        .any(|frame| test.trace.contains(frame));
    let file = test
        .file
        .as_ref()
        .filter(|_| test.has_failed() && !is_whole)?;
    files::text_or_empty(file)
        .contains("org.junit.jupiter")
        .then(|| "Surefire's `trimStackTrace` hides what fails after a failed test".to_owned())
}

/// Whether no module, phase, execution or test is left out after a test has failed.
fn ends_with_its_tests(call: &RunnerCall) -> bool {
    const STOPS: &str = "skipAfterFailureCount";
    let dir = call.dir();
    let mut with_parents = dir.ancestors().map_while(Pom::read);
    call.arguments
        .operand_texts()
        .all(|goal| ["clean", "compile", "test", "surefire:test"].contains(&goal))
        && !call.arguments.has("-f --file")
        && !call.command.text().contains(STOPS)
        && Pom::read(dir).is_some_and(|pom| !pom.has_modules())
        && !with_parents.any(|pom| pom.adds_to_test_phase() || pom.mentions(STOPS))
}

/// Whether `file` has the name of an integration test, in a build that has a plugin for those.
fn is_for_failsafe(file: &Path) -> bool {
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let is_unit = name.ends_with("Test") || name.ends_with("Tests");
    let uses_failsafe = |dir: &Path| Pom::read(dir).is_some_and(|pom| pom.mentions("failsafe"));
    (name.ends_with("IT") || name.ends_with("ITCase") || (name.starts_with("IT") && !is_unit))
        && file.ancestors().skip(1).any(uses_failsafe)
}

fn patterns(targets: &[&Target]) -> String {
    let pattern = |jvm::Selector {
                       class,
                       method,
                       has_nested_tests,
                   }| match method {
        Some(method) => format!("{class}#{method}"),
        None if has_nested_tests => format!("{class},{class}$*"),
        None => class,
    };
    let selectors = targets.iter().flat_map(|target| jvm::selectors(target));
    // An empty list would select every test.
    first_filled(&[&selectors.map(pattern).join(","), "no.such.Test"]).to_owned()
}
