//! What Python's runners share: the names of tests, the choice among them, and the hooks that report results.

mod bytecode;
mod convention;
pub mod django;
pub mod doctest;
pub mod hatch;
pub mod hooks;
mod hosted;
pub mod names;
pub mod nox;
mod own_environments;
pub mod pytest;
pub mod tox;
pub mod unittest;

pub use bytecode::remove_outdated_bytecode;

use std::path::Path;

use self::pytest::settings::split as split_words;
use crate::base::shell::{self, Word};
use crate::project::manifest::python::Environment;
use crate::runners::{Profile, RunnerCall};
use crate::source::language::Language;

const fn profile(commands: &'static [&'static str]) -> Profile {
    Profile {
        // Unless it knows better, a runner descends only into packages.
        enters: |call, project| {
            call.way_to(project)
                .all(|folder| folder.join("__init__.py").exists())
        },
        shims: &[hooks::SHIM],
        install_hooks: hooks::install,
        ..Profile::new(Language::Python, commands)
    }
}

/// A line of CI, which installs into the machine's own Python, for the environment of the project in `dir`.
pub fn outside_ci(words: &[Word], dir: &Path) -> String {
    match Environment::of(dir) {
        Environment::Active => shell::join(words),
        environment => environment.run(&shell::join(words)),
    }
}

/// `command`, which runs in `dir`, in the project's environment, if it leads to `call`, which would take whatever Python is on the `PATH`.
pub fn activated(call: &RunnerCall, command: &str, dir: &Path) -> Option<String> {
    let (profile, scope) = (call.runner?.profile(), &call.command.scope);
    let program = scope.launcher.first().or(call.command.words.first())?;
    let is_bare = ["python", "python3", "coverage", profile.name()].contains(&&*program.text);
    let is_up_to_path = profile.language == Language::Python
        && !profile.starts_others
        && is_bare
        && scope.variable("PATH").is_none();
    is_up_to_path.then(|| Environment::activated(&scope.dir, command, dir))?
}
