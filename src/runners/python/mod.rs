//! What Python's runners share: the names of tests, the choice among them, and the hooks that report results.

mod convention;
pub mod django;
pub mod doctest;
pub mod hooks;
pub mod names;
pub mod pytest;
pub mod tox;
pub mod unittest;

use std::path::Path;

use crate::base::shell::{self, Word};
use crate::project::manifest::python::Environment;
use crate::runners::Profile;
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
