//! nox, whose sessions are Python functions.

use std::io;

use super::hooks;
use super::hosted::{self, pins_version, runs_tests};
use crate::base::shell::Word;
use crate::runners::arguments::Arguments;
use crate::runners::{
    CallSelection, Intent, NonTestCommand, Probe, Profile, ProgramCall, Runner, Step,
};

#[derive(Debug)]
pub struct Nox;

const PROFILE: Profile = Profile {
    valued: "-s --session --sessions -e -p --python",
    idle: "-l --list --install-only",
    known_as: "nox",
    caches: &[".nox"],
    ..hosted::profile(&["nox"])
};

impl Runner for Nox {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn needs_ci(&self, words: &[Word], _tree: &Step) -> bool {
        pins_version(words, "nox")
    }

    fn intent(&self, _call: &ProgramCall, arguments: &Arguments) -> Result<Intent, NonTestCommand> {
        // Which sessions a bare `nox` runs is decided by Python code.
        if !arguments
            .values("-s --session --sessions -e")
            .any(runs_tests)
        {
            return Err(NonTestCommand::Lint);
        }
        PROFILE.intent_by_options(arguments)
    }

    fn selection(&self, _call: &ProgramCall, _arguments: &Arguments) -> CallSelection {
        CallSelection::default()
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        hooks::install(probe)
    }
}
