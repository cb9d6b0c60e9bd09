//! Gradle.

use super::{Intent, Profile, Runner};
use crate::runner::arguments::{Arguments, lists};
use crate::runner::{Call, Chore, Language, Selection, name_parts};

#[derive(Debug)]
pub struct Gradle;

const PROFILE: Profile = Profile {
    valued: "-x --exclude-task --tests -p --project-dir --console --warning-mode --max-workers -I --init-script",
    filters: "--tests",
    watch: "-t --continuous",
    idle: "-m --dry-run",
    summaries: &[":test NO-SOURCE"],
    ..Profile::new(Language::Jvm, &["gradle", "gradlew"])
};

/// The tasks that run tests, as they were typed.
fn test_tasks(arguments: &Arguments) -> impl Iterator<Item = &str> {
    arguments
        .operands()
        .map(|task| task.text.as_str())
        .filter(|task| {
            let name = task.rsplit(':').next().unwrap_or(task);
            let parts = name_parts(name);
            let is_test = parts.last().is_some_and(|last| lists("test tests", last))
                && !lists("compile assemble clean", &parts[0]);
            is_test || lists("check build", name)
        })
}

impl Runner for Gradle {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn intent(&self, _call: &Call, arguments: &Arguments) -> Result<Intent, Chore> {
        let uploads = |task: &str| {
            name_parts(task)
                .iter()
                .any(|part| lists("publish upload sonar sonarqube coveralls", part))
        };
        if arguments.operands().any(|task| uploads(&task.text)) || arguments.has("--scan") {
            Err(Chore::Publish)
        } else if test_tasks(arguments).next().is_none()
            || arguments
                .values("-x --exclude-task")
                .any(|task| lists("test check", task))
        {
            Err(Chore::Build)
        } else {
            PROFILE.intent_by_options(arguments)
        }
    }

    fn selection(&self, call: &Call, arguments: &Arguments) -> Selection {
        let mut selection = Selection {
            paths: Vec::new(),
            ..PROFILE.selection_by_options(call, arguments)
        };
        if !test_tasks(arguments).any(|task| lists("test check build allTests", task)) {
            selection
                .filters
                .extend(test_tasks(arguments).map(str::to_owned));
        }
        selection
    }
}
