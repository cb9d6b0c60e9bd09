//! Runners that are only recognised: `regress` runs them whole and goes by their exit status.

use super::{Criterion, DisableWatch, Intent, Profile, Runner};
use crate::base::words::{lists, name_parts};
use crate::runners::arguments::Arguments;
use crate::runners::{CallSelection, NonTestCommand, ProgramCall};
use crate::source::language::Language;

pub const JAVASCRIPT: Profile = Profile {
    valued: "-r --require -m --match -i --ignore --config --reporter --timeout",
    filters: "-m --match --grep --filter",
    watch: "-w --watch --no-single-run --auto-watch",
    update: "-u --update-snapshots --snapshot",
    own_files: &["ava.config.", "karma.conf."],
    section: "ava",
    known_as: "ava",
    name_filters: "-m --match --grep",
    ..Profile::new(
        Language::JavaScript,
        &[
            "ava",
            "tap",
            "tape",
            "uvu",
            "borp",
            "jasmine",
            "qunit",
            "lab",
            "poku",
            "karma start",
            "web-test-runner",
            "wtr",
            "ember test",
        ],
    )
};

pub const ANGULAR: WatchesByDefault = WatchesByDefault(Profile {
    watch: "--watch",
    disable_watch: Some(DisableWatch::Option("--watch=false")),
    ..Profile::new(Language::JavaScript, &["ng test"])
});

pub const CYPRESS: Profile = Profile {
    valued: "-b --browser -s --spec -c --config",
    filters: "-s --spec",
    end_to_end: true,
    own_files: &["cypress.config."],
    known_as: "cypress",
    ..Profile::new(
        Language::JavaScript,
        &["cypress run", "wdio", "nightwatch", "testcafe"],
    )
};

pub const MIX: Profile = Profile {
    valued: "--only --exclude --include --seed --max-cases",
    filters: "--only --exclude --failed --stale",
    extras: "--include",
    summaries: &["{} tests, ", "{} test, "],
    ..Profile::new(Language::Elixir, &["mix test"])
};

pub const DOTNET: Profile = Profile {
    valued: "--filter -c --configuration -f --framework -l --logger -v --verbosity",
    filters: "--filter -f --framework --no-build --no-restore",
    idle: "-t --list-tests",
    summaries: &["Passed: {}", "No test is available"],
    takes_paths: false,
    ..Profile::new(Language::DotNet, &["dotnet test"])
};

#[derive(Debug)]
pub struct WatchesByDefault(Profile);

impl Runner for WatchesByDefault {
    fn profile(&self) -> &Profile {
        &self.0
    }

    fn intent(&self, _call: &ProgramCall, arguments: &Arguments) -> Result<Intent, NonTestCommand> {
        if arguments.options("--watch --no-watch").next().is_none() {
            return Ok(Intent::WatchByDefault);
        }
        self.0.intent_by_options(arguments)
    }
}

#[derive(Debug)]
pub struct Rake;

const RAKE: Profile = Profile {
    summaries: &["{} runs, "],
    starts_others: true,
    ..Profile::new(Language::Ruby, &["rake", "rails"])
};

impl Runner for Rake {
    fn profile(&self) -> &Profile {
        &RAKE
    }

    fn intent(&self, call: &ProgramCall, arguments: &Arguments) -> Result<Intent, NonTestCommand> {
        let tasks: Vec<Vec<String>> = arguments
            .operands()
            .filter(|word| word.assignment().is_none())
            .map(|word| name_parts(&word.text))
            .collect();
        let starts_with = |names| {
            tasks
                .iter()
                .any(|task| task.first().is_some_and(|part| lists(names, part)))
        };
        let rakefile = || crate::base::files::text_or_empty(&call.scope.path("Rakefile"));
        let default_tests = || {
            rakefile().lines().any(|line| {
                line.contains("default")
                    && name_parts(line).iter().any(|part| lists("test spec", part))
            })
        };
        if starts_with("release deploy publish") {
            Err(NonTestCommand::Publish)
        } else if starts_with("test spec") || tasks.iter().any(|task| matches!(&task[..], [all, what] if all == "all" && lists("tests specs", what))) || (tasks.is_empty() && default_tests()) {
            Ok(Intent::Test)
        } else {
            Err(NonTestCommand::Build)
        }
    }

    fn selection(&self, _call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        let slices = arguments
            .operands()
            .map(|task| task.text.clone())
            .filter(|task| task.starts_with("test:") || task.starts_with("spec:"));
        CallSelection {
            filters: slices
                .filter(|task| !task.ends_with(":all"))
                .map(Criterion::Operand)
                .collect(),
            ..CallSelection::default()
        }
    }
}

#[derive(Debug)]
pub struct Ctest;

const CTEST: Profile = Profile {
    valued: "-R -E -L -LE -C -j --test-dir --preset --timeout --build-config",
    filters: "-R -E -L -LE",
    idle: "-N --show-only",
    summaries: &[
        "failed out of {}",
        "No tests were found",
        "No test configuration file found",
    ],
    ..Profile::new(Language::C, &["ctest"])
};

impl Runner for Ctest {
    fn profile(&self) -> &Profile {
        &CTEST
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        // It runs in a build folder, and its tests' sources lie in the project above that.
        let project = call
            .scope
            .dir
            .ancestors()
            .find(|dir| dir.join("CMakeLists.txt").is_file());
        CallSelection {
            paths: project.map(Into::into).into_iter().collect(),
            ..CTEST.selection_by_options(call, arguments)
        }
    }
}
