//! One file per test runner, all behind [`Runner`].

use super::{
    Hook, Profile, ProgramCall, Runner, RunnerCall, Shim, StepKind, go, javascript, jvm, others,
    php, python, ruby, rust, shell,
};
use crate::source::language::Language;

pub const RUNNERS: &[&dyn Runner] = &[
    &javascript::node::Node,
    &javascript::jest::JEST,
    &javascript::jest::REACT_SCRIPTS,
    &javascript::vitest::Vitest,
    &javascript::mocha::Mocha,
    &javascript::playwright::Playwright,
    &javascript::bun::Bun,
    &javascript::deno::Deno,
    &python::pytest::Pytest,
    &python::unittest::Unittest,
    &python::doctest::Doctest,
    &python::tox::Tox,
    &python::tox::Nox,
    &rust::nextest::Nextest,
    &rust::cargo::Cargo,
    &go::Go,
    &ruby::rspec::Rspec,
    &php::phpunit::Phpunit,
    &shell::bats::Bats,
    &jvm::maven::Maven,
    &jvm::gradle::Gradle,
    &others::JAVASCRIPT,
    &others::ANGULAR,
    &others::CYPRESS,
    &python::django::Django,
    &others::Rake,
    &others::MIX,
    &others::DOTNET,
    &others::Ctest,
];

pub const SHIMS: &[&Shim] = &[
    &javascript::hooks::SHIM,
    &javascript::junit::SHIM,
    &python::hooks::SHIM,
    &rust::cargo::shim::SHIM,
    &go::relay::SHIM,
    &jvm::shim::SHIM,
];

pub fn profiles() -> impl Iterator<Item = &'static Profile> {
    RUNNERS.iter().map(|runner| runner.profile())
}

pub fn hooks(language: Language) -> impl Iterator<Item = &'static Hook> {
    let own = profiles().filter(move |profile| profile.language == language);
    own.flat_map(|profile| profile.hooks)
}

/// What `call` is, if it starts a known runner.
pub fn recognize(call: &ProgramCall) -> Option<StepKind> {
    let (runner, length) = RUNNERS
        .iter()
        .find_map(|runner| Some((*runner, runner.recognize(call)?)))?;
    let arguments = call.parse(length, runner.profile().valued);
    Some(match runner.intent(call, &arguments) {
        Ok(intent) => StepKind::Tests(Box::new(RunnerCall {
            runner: Some(runner),
            command: call.clone(),
            language: Some(runner.profile().language),
            intent,
            selection: runner.selection(call, &arguments),
            arguments,
        })),
        Err(non_test) => StepKind::NonTest(non_test),
    })
}
