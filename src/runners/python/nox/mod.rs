//! nox, whose sessions are Python functions.

pub mod sessions;

use super::hosted::{self, Guest, HostedLine, pins_version, runs_tests};
use crate::base::shell::{self, Word};
use crate::base::words::mentions;
use crate::model::target::Target;
use crate::runners::arguments::Arguments;
use crate::runners::setting::RunnerSetting;
use crate::runners::{
    CallSelection, Intent, NarrowedCall, NonTestCommand, Profile, ProgramCall, Runner, RunnerCall,
    Step, TestCase,
};

#[derive(Debug)]
pub struct Nox;

const PROFILE: Profile = Profile {
    valued: "-s --session --sessions -e -p --python -f --noxfile -k --keywords -t --tags",
    idle: "-l --list --install-only",
    known_as: "nox",
    caches: &[".nox"],
    ..hosted::profile(&["nox"])
};

const THRESHOLD: RunnerSetting = RunnerSetting {
    settings: "fail_under --fail-under",
    files: ".coveragerc pyproject.toml setup.cfg tox.ini noxfile.py",
    ..RunnerSetting::by("")
};

impl Runner for Nox {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn needs_ci(&self, words: &[Word], _tree: &Step) -> bool {
        pins_version(words, "nox")
    }

    fn intent(&self, call: &ProgramCall, arguments: &Arguments) -> Result<Intent, NonTestCommand> {
        let (_, named, _) = sessions::split(call);
        let runs = sessions::runs(call, arguments);
        let shows_runner = runs.iter().any(|run| run.has_runner(&call.scope));
        // The sessions of a bare `nox` often include a formatter.
        let only_checks = || runs.iter().all(|run| !run.may_change_files(&call.scope));
        match named.iter().any(|name| runs_tests(name)) || (shows_runner && only_checks()) {
            true => PROFILE.intent_by_options(arguments),
            false => Err(NonTestCommand::Lint),
        }
    }

    /// It exits 0 although it has skipped a session, as it does if the interpreter is missing.
    fn tests_run(&self, line: &str) -> Option<u64> {
        let (name, outcome) = line.strip_prefix("nox > Session ")?.split_once(' ')?;
        match outcome.starts_with("skipped") {
            true => Some(0),
            false => runs_tests(name).then_some(1),
        }
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        hosted::selection(call, &sessions::runs(call, arguments))
    }

    /// The rest of a session cannot be left out.
    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let misses_threshold = |guest: &Guest| {
            let is_report =
                |line: &HostedLine| mentions(&shell::join(&line.words), "coverage cover cov");
            guest.later_lines().iter().any(is_report) && THRESHOLD.is_set(call)
        };
        let runs = sessions::runs(&call.command, &call.arguments);
        hosted::narrow(
            call,
            &runs,
            targets,
            |guest, targets| match misses_threshold(guest) {
                true => Vec::new(),
                false => guest.narrowed_in_place(targets),
            },
        )
    }

    fn passing_over(&self, call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
        let runs = sessions::runs(&call.command, &call.arguments);
        hosted::passing_over(call, &runs, &call.command.words, failed)
    }
}
