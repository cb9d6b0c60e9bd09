//! One file per test runner, all behind [`Runner`].

mod bats;
mod bun;
pub mod by_name;
mod cargo;
mod contract;
pub mod coverage;
mod deno;
mod django;
mod doctest;
pub mod go;
mod gradle;
mod javascript;
mod jest;
mod jvm;
mod jvm_shim;
pub mod listing;
mod maven;
mod mocha;
mod nextest;
mod node;
mod others;
pub mod phpunit;
mod playwright;
mod profile;
mod pytest;
mod python;
mod rspec;
mod selection;
mod setting;
pub mod signs;
pub mod stopping;
mod tox;
mod unittest;
mod vitest;

pub use self::contract::{Narrowed, Runner};
pub use self::javascript::task_runners;
pub use self::profile::{Cure, Hook, InSource, Intent, Profile};
pub use self::selection::{Choice, Selection};
use super::{Call, Kind, Shim, Suite};
use crate::language::Language;

pub const RUNNERS: &[&dyn Runner] = &[
    &node::Node,
    &jest::JEST,
    &jest::REACT_SCRIPTS,
    &vitest::Vitest,
    &mocha::Mocha,
    &playwright::Playwright,
    &bun::Bun,
    &deno::Deno,
    &pytest::Pytest,
    &unittest::Unittest,
    &doctest::Doctest,
    &tox::Tox,
    &tox::Nox,
    &nextest::Nextest,
    &cargo::Cargo,
    &go::Go,
    &rspec::Rspec,
    &phpunit::Phpunit,
    &bats::Bats,
    &maven::Maven,
    &gradle::Gradle,
    &others::JAVASCRIPT,
    &others::ANGULAR,
    &others::CYPRESS,
    &django::Django,
    &others::Rake,
    &others::MIX,
    &others::DOTNET,
    &others::Ctest,
];

pub const SHIMS: &[&Shim] = &[
    &javascript::hooks::SHIM,
    &javascript::junit::SHIM,
    &python::hooks::SHIM,
    &cargo::shim::SHIM,
    &go::relay::SHIM,
    &jvm_shim::SHIM,
];

pub fn profiles() -> impl Iterator<Item = &'static Profile> {
    RUNNERS.iter().map(|runner| runner.profile())
}

fn hooks(language: Language) -> impl Iterator<Item = &'static Hook> {
    let own = profiles().filter(move |profile| profile.language == language);
    own.flat_map(|profile| profile.hooks)
}

/// What `call` is, if it starts a known runner.
pub fn recognize(call: &Call) -> Option<Kind> {
    let (runner, length) = RUNNERS
        .iter()
        .find_map(|runner| Some((*runner, runner.recognize(call)?)))?;
    let arguments = call.parse(length, runner.profile().valued);
    Some(match runner.intent(call, &arguments) {
        Ok(intent) => Kind::Suite(Box::new(Suite {
            runner: Some(runner),
            call: call.clone(),
            language: Some(runner.profile().language),
            intent,
            selection: runner.selection(call, &arguments),
            arguments,
        })),
        Err(chore) => Kind::Chore(chore),
    })
}
