//! tox and nox, which run tests and other things in named environments.

use crate::base::words::{lists, name_parts};
use crate::runners::arguments::Arguments;
use crate::runners::{CallSelection, Intent, NonTestCommand, Profile, ProgramCall, Runner};
use crate::source::language::Language;

#[derive(Debug)]
pub struct Tox;

#[derive(Debug)]
pub struct Nox;

const TOX: Profile = Profile {
    valued: "-e -m -f -c --conf --installpkg",
    idle: "--notest -l -a --listenvs --showconfig --devenv",
    starts_others: true,
    known_as: "tox",
    ..Profile::new(Language::Python, &["tox"])
};

const NOX: Profile = Profile {
    valued: "-s --session --sessions -e -p --python",
    idle: "-l --list --install-only",
    starts_others: true,
    known_as: "nox",
    ..Profile::new(Language::Python, &["nox"])
};

/// Whether an environment's name, such as `py312-django` or `tests`, stands for a test run.
fn runs_tests(name: &str) -> bool {
    let parts = name_parts(name);
    let is_interpreter = |part: &String| {
        lists(
            "py pypy python",
            part.trim_end_matches(|c: char| c.is_ascii_digit() || c == 't'),
        )
    };
    let is_test = |part: &String| {
        is_interpreter(part)
            || part.starts_with(|c: char| c.is_ascii_digit())
            || lists("test tests pytest unit cov", part)
    };
    parts.iter().any(is_test)
        && !parts
            .iter()
            .any(|part| lists("lint mypy typing docs pyright style", part))
}

impl Runner for Tox {
    fn profile(&self) -> &Profile {
        &TOX
    }

    fn intent(&self, _call: &ProgramCall, arguments: &Arguments) -> Result<Intent, NonTestCommand> {
        let named: Vec<&str> = arguments
            .values("-e -m -f")
            .flat_map(|names| names.split(','))
            .collect();
        if !named.is_empty()
            && !named
                .iter()
                .any(|name| runs_tests(name) || name.contains('$'))
        {
            return Err(NonTestCommand::Lint);
        }
        TOX.intent_by_options(arguments)
    }

    fn selection(&self, _call: &ProgramCall, _arguments: &Arguments) -> CallSelection {
        CallSelection::default()
    }
}

impl Runner for Nox {
    fn profile(&self) -> &Profile {
        &NOX
    }

    fn intent(&self, _call: &ProgramCall, arguments: &Arguments) -> Result<Intent, NonTestCommand> {
        // Which sessions a bare `nox` runs is decided by Python code.
        if !arguments
            .values("-s --session --sessions -e")
            .any(runs_tests)
        {
            return Err(NonTestCommand::Lint);
        }
        NOX.intent_by_options(arguments)
    }

    fn selection(&self, _call: &ProgramCall, _arguments: &Arguments) -> CallSelection {
        CallSelection::default()
    }
}
