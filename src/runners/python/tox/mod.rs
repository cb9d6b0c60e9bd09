//! tox and nox, which run tests and other things in named environments.

pub mod settings;

use std::path::Path;

use crate::base::shell::{self, Word};
use crate::base::words::name_parts;
use crate::runners::arguments::Arguments;
use crate::runners::{
    CallSelection, Convention, Intent, NonTestCommand, Profile, ProgramCall, Runner, RunnerCall,
    Step, signs,
};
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
    caches: &[".tox"],
    enters: is_named,
    ..super::profile(&["tox"])
};

const NOX: Profile = Profile {
    valued: "-s --session --sessions -e -p --python",
    idle: "-l --list --install-only",
    starts_others: true,
    known_as: "nox",
    caches: &[".nox"],
    enters: is_named,
    ..super::profile(&["nox"])
};

/// Whether an environment's name, such as `py312-django` or `tests`, stands for a test run.
fn runs_tests(name: &str) -> bool {
    let parts = name_parts(name);
    let is_interpreter = |part: &String| {
        ["py", "pypy", "python"]
            .contains(&part.trim_end_matches(|c: char| c.is_ascii_digit() || c == 't'))
    };
    let is_test = |part: &String| {
        is_interpreter(part)
            || part.starts_with(|c: char| c.is_ascii_digit())
            || ["test", "tests", "unit", "cov"].contains(&part.as_str())
            || signs::frameworks().any(|it| it.language == Language::Python && it.known_as == part)
    };
    parts.iter().any(is_test)
        && !parts.iter().any(|part| {
            ["lint", "mypy", "typing", "docs", "pyright", "style"].contains(&part.as_str())
        })
}

fn is_named(call: &RunnerCall, project: &Path) -> bool {
    call.names(project, &["tox.ini", "noxfile.py"])
}

/// The call of tox that tests the project in `root`. `manifest` stands for settings with no file of their own.
pub fn convention(root: &Path, manifest: &Path) -> Option<Convention> {
    (settings::has_settings(root) && settings::has_plain_environment(root)).then(|| {
        let command = format!("tox -e {}", settings::environment(root));
        Convention::usual(
            command,
            settings::own_file(root).as_deref().unwrap_or(manifest),
        )
    })
}

/// Whether tox is left to the environment that CI picks for each job.
fn is_bare(words: &[Word]) -> bool {
    let mut from_tox = words.iter().skip_while(|word| *word != "tox").peekable();
    from_tox.peek().is_some()
        && !from_tox
            .any(|word| word.text.starts_with("-e") || ["-m", "-f"].contains(&word.text.as_str()))
}

/// Whether `words` start `program` for one version of something.
fn pins_version(words: &[Word], program: &str) -> bool {
    let is_version = |word: &Word| {
        word.text.contains(|c: char| c.is_ascii_digit()) && !word.text.starts_with("python")
    };
    words.iter().any(|word| word == program) && words.iter().any(is_version)
}

impl Runner for Tox {
    fn profile(&self) -> &Profile {
        &TOX
    }

    fn outside_ci(&self, words: &[Word], dir: &Path) -> Option<String> {
        (is_bare(words) && settings::has_plain_environment(dir)).then(|| {
            let end = words.iter().position(|word| word == "--");
            let (own, passed_on) = words.split_at(end.unwrap_or(words.len()));
            let environment = ["-e", &settings::environment(dir)].map(Word::literal);
            shell::join(own.iter().chain(&environment).chain(passed_on))
        })
    }

    fn needs_ci(&self, words: &[Word], tree: &Step) -> bool {
        pins_version(words, "tox")
            || (is_bare(words) && !settings::has_plain_environment(&tree.scope.dir))
    }

    fn is_given_up(&self, call: &RunnerCall) -> bool {
        !call.arguments.has("-c --conf") && settings::is_given_up(&call.command.scope.dir)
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
        NOX.intent_by_options(arguments)
    }

    fn selection(&self, _call: &ProgramCall, _arguments: &Arguments) -> CallSelection {
        CallSelection::default()
    }
}
