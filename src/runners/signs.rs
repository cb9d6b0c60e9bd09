//! What the profiles say together, for the stages that do not know which runner they meet.

use super::{InSource, Profile, profiles};
use crate::base::words::lists;
use crate::source::language::{Language, test_files};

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

pub fn is_mode(option: &str) -> bool {
    !option.is_empty() && profiles().any(|profile| lists(profile.modes, option))
}

pub fn is_sharding(option: &str) -> bool {
    !option.is_empty() && profiles().any(|profile| lists(profile.sharding, option))
}

/// The variables that no suite may inherit.
pub fn unset() -> impl Iterator<Item = &'static str> {
    profiles().flat_map(|profile| profile.unset).copied()
}

/// The variables by which a temporary checkout gets folders of its own.
pub fn checkout_homes() -> impl Iterator<Item = &'static str> {
    profiles()
        .flat_map(|profile| profile.checkout_homes)
        .copied()
}

/// The options by which a runner in `line` chooses tests by name, or rewrites what they expect.
pub fn easing_options(line: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for command in line.split(['&', '|', ';']) {
        let words = Vec::from_iter(command.split_whitespace());
        for profile in profiles() {
            let arguments = (profile.commands.iter()).find_map(|name| words_after(&words, name));
            let options = arguments.unwrap_or_default().iter();
            let options = options.filter_map(|word| word.split('=').next());
            found.extend(options.filter(|option| {
                option.starts_with('-')
                    && (lists(profile.name_filters, option) || lists(profile.update, option))
            }));
        }
    }
    found
}

/// What follows `command` in `words`. Its program may have a folder.
fn words_after<'a, 'w>(words: &'a [&'w str], command: &str) -> Option<&'a [&'w str]> {
    let parts = Vec::from_iter(command.split(' '));
    let is_command = |window: &[&str]| {
        (window.iter().zip(&parts)).all(|(word, part)| word.rsplit('/').next() == Some(part))
    };
    let start = words.windows(parts.len()).position(is_command)?;
    words.get(start + parts.len()..)
}

/// The runners that are general frameworks.
pub fn frameworks() -> impl Iterator<Item = &'static Profile> {
    profiles().filter(|profile| profile.is_framework)
}

/// Whether a runner writes a file or folder of this name for its own use.
pub fn is_cache(name: &str) -> bool {
    profiles().any(|profile| profile.caches.contains(&name))
}

/// The language of the project that a file of this name is a manifest of.
pub fn manifest_language(name: &str) -> Option<Language> {
    let owner = || profiles().find(|profile| profile.language_manifests.contains(&name));
    Language::of_manifest(name).or_else(|| Some(owner()?.language))
}

pub fn is_manifest(name: &str) -> bool {
    profiles().any(|profile| profile.manifests.contains(&name))
}

/// Common options that take no value.
const SWITCHES: &str = "-- -m -v -vv --verbose --workspace --all --all-features --all-targets --no-default-features --no-fail-fast --release \
    --doc --lib --tests --locked -race --coverage --ci -B --no-daemon";

/// Whether the word after `word`, on the command line of any runner, may be its value.
pub fn may_take_value(word: &str) -> bool {
    word.starts_with('-') && !word.contains('=') && !lists(SWITCHES, word)
}
