//! How the runners show in a project's files, for the stages that read files and no command.

use super::{InSource, profiles};
use crate::language::test_files;
use crate::words::lists;

fn own_files() -> impl Iterator<Item = &'static str> {
    profiles().flat_map(|profile| profile.own_files).copied()
}

/// Whether a file of this name holds one runner's settings.
pub fn is_own_file(name: &str) -> bool {
    own_files().any(|start| name.starts_with(start)) && !test_files::is_named_as_test(name.as_ref())
}

/// Whether `name` starts as a runner's own file does, as `jest.e2e.json` does.
pub fn is_named_after_runner(name: &str) -> bool {
    fn head(name: &str) -> Option<&str> {
        name.trim_start_matches('.').split('.').next()
    }
    own_files().any(|start| head(start) == head(name))
}

pub fn is_runner(word: &str) -> bool {
    !word.is_empty() && profiles().any(|profile| lists(profile.known_as, word))
}

/// The runners' keys in shared manifests.
pub fn sections() -> impl Iterator<Item = &'static str> {
    profiles()
        .map(|profile| profile.section)
        .filter(|section| !section.is_empty())
}

pub fn in_source() -> impl Iterator<Item = &'static InSource> {
    profiles().flat_map(|profile| profile.in_source)
}
