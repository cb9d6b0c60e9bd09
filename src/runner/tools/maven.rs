//! Maven.

use super::{Intent, Profile, Runner};
use crate::runner::arguments::{Arguments, lists};
use crate::runner::{Call, Chore, Language, Selection};

#[derive(Debug)]
pub struct Maven;

const PROFILE: Profile = Profile {
    valued: "-f --file -P --activate-profiles -pl --projects -s --settings -T --threads",
    filters: "-Dtest -Dgroups -pl --projects",
    variants: "-P --activate-profiles",
    idle: "-DskipTests -Dmaven.test.skip",
    summaries: &["Tests run: {}", "Tests are skipped.", "No tests to run."],
    ..Profile::new(Language::Jvm, &["mvn", "mvnw"])
};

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
        let runs_integration_tests = has_goal(arguments, "verify install integration-test");
        Selection {
            paths: Vec::new(),
            skipped_endings: if runs_integration_tests {
                &[]
            } else {
                &["IT.java", "IT.kt", "ITCase.java"]
            },
            ..PROFILE.selection_by_options(call, arguments)
        }
    }
}
