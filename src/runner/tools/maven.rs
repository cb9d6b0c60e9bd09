//! Maven.

use std::io;
use std::path::Path;

use super::{Intent, Narrowed, Profile, Runner, jvm};
use crate::files;
use crate::language::Language;
use crate::runner::arguments::{Argument, Arguments};
use crate::runner::{
    Call, Chore, Invocation, Placement, Probe, Selection, Suite, Target, TestCase,
};
use crate::shell::Word;
use crate::words::lists;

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
    ..Profile::new(Language::Jvm, &["mvn", "mvnw"])
};

const REPORTS: &str = "**/target/{surefire,failsafe}-reports/**/TEST-*.xml";
const INTEGRATION_GOALS: &str = "verify install integration-test";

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

    fn intent(&self, _call: &Call, arguments: &Arguments) -> Result<Intent, Chore> {
        let uploads = |goal: &str| {
            ["deploy", "release:", "sonar", "coveralls:"]
                .iter()
                .any(|word| goal.contains(word))
        };
        if arguments.operands().any(|goal| uploads(&goal.text)) {
            Err(Chore::Publish)
        } else if has_goal(
            arguments,
            "test package verify install integration-test surefire:test",
        ) {
            PROFILE.intent_by_options(arguments).or(Err(Chore::Build))
        } else {
            Err(Chore::Build)
        }
    }

    fn selection(&self, call: &Call, arguments: &Arguments) -> Selection {
        let runs_integration_tests = has_goal(arguments, INTEGRATION_GOALS);
        Selection {
            skipped_endings: if runs_integration_tests {
                &[]
            } else {
                &["IT.java", "IT.kt", "ITCase.java"]
            },
            ..PROFILE.selection_by_options(call, arguments)
        }
    }

    fn takes(&self, suite: &Suite, target: &Target) -> bool {
        target.placement == Placement::Separate
            && Language::of(&target.file) == Some(Language::Jvm)
            && (has_goal(&suite.arguments, INTEGRATION_GOALS) || !is_for_failsafe(&target.file))
    }

    fn narrow(&self, suite: &Suite, targets: &[&Target]) -> Vec<Narrowed> {
        let (integration, unit): (Vec<&Target>, Vec<&Target>) = targets
            .iter()
            .partition(|target| is_for_failsafe(&target.file));
        let mut added = vec![format!("-Dtest={}", patterns(&unit))];
        if !integration.is_empty() {
            added.push(format!("-Dit.test={}", patterns(&integration)));
            added.extend(FAILSAFE_MAY_MATCH_NOTHING.map(str::to_owned));
        } else if has_goal(&suite.arguments, INTEGRATION_GOALS) {
            added.push("-DskipITs".to_owned());
        }
        added.extend(MAY_MATCH_NOTHING.map(str::to_owned));
        let words = suite.without(|argument| matches!(argument, Argument::Option { name, .. } if lists("-Dtest -Dit.test", name)));
        vec![Narrowed::exact(
            words,
            added.iter().map(|word| Word::literal(word)),
            targets,
        )]
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        if probe.watch(self, REPORTS, &["pom.xml"])? {
            probe.shim("mvn");
        }
        Ok(())
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        // The reports of classes that did not run this time stay on disk.
        let Some(mut reports) = probe.watched(self).map(|reports| reports.written) else {
            return Vec::new();
        };
        reports.retain(|report| !jvm::is_of_a_sample(report, "target", &["pom.xml"]));
        let mut invocation = jvm::read_reports(&reports, "target", false);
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
            invocation.finished &= open_builds > 1 || !line.contains("The forked VM terminated");
            match self.tests_run(&line) {
                Some(0) => found_none = true,
                Some(_) => counted_some = true,
                None if line.starts_with("[ERROR] ") => {
                    error = error.or_else(|| jvm::compile_error(&line))
                }
                None => {}
            }
        }
        invocation.finished &= open_builds == 0;
        invocation.tests.extend(confirmed.or(error));
        let has_spoken = !reports.is_empty() || (found_none && !counted_some);
        jvm::settle(
            invocation,
            has_spoken,
            probe.each_call_of(self, ends_with_its_tests),
        )
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        jvm::belongs_to(test, target)
    }
}

/// Whether no module, phase or test is left out after a test has failed.
fn ends_with_its_tests(suite: &Suite) -> bool {
    let pom = files::read_text(&suite.call.scope.path("pom.xml"))
        .ok()
        .flatten();
    let goes_further = |text: &str| {
        [
            "<module>",
            "<subproject>",
            "<phase>test</phase>",
            "skipAfterFailureCount",
        ]
        .iter()
        .any(|part| text.contains(part))
    };
    suite
        .arguments
        .operands()
        .all(|goal| lists("clean compile test surefire:test", &goal.text))
        && !suite.arguments.has("-f --file")
        && !goes_further(&suite.call.text())
        && pom.is_some_and(|pom| !goes_further(&pom))
}

/// Whether `file` has the name of an integration test, in a build that has a plugin for those.
fn is_for_failsafe(file: &Path) -> bool {
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    let is_unit = name.ends_with("Test") || name.ends_with("Tests");
    let uses_failsafe = |dir: &Path| {
        files::read_text(&dir.join("pom.xml"))
            .ok()
            .flatten()
            .is_some_and(|pom| pom.contains("failsafe"))
    };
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
    let patterns: Vec<String> = targets
        .iter()
        .flat_map(|target| jvm::selectors(target))
        .map(pattern)
        .collect();
    // An empty list would select every test.
    if patterns.is_empty() {
        "no.such.Test".to_owned()
    } else {
        patterns.join(",")
    }
}
