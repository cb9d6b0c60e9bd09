//! The settings that apply to one call of pytest.

use std::path::{Path, PathBuf};

use crate::manifest::pytest::{read, settings};
use crate::runner::Call;
use crate::runner::arguments::Arguments;
use crate::shell::Word;

/// The configuration that one call of pytest finds.
#[derive(Default, PartialEq)]
pub struct Configuration {
    pub dir: PathBuf,
    entries: Vec<(String, String)>,
}

impl Configuration {
    /// pytest looks upwards from the folder that holds all of its `paths`.
    pub fn of(call: &Call, arguments: &Arguments, paths: &[&Path]) -> Self {
        let found = match arguments.values("-c --config-file").last() {
            Some(name) => {
                let file = call.scope.path(name);
                file.parent().map(Path::to_owned).zip(read(&file))
            }
            None => {
                let first = paths.first().copied().unwrap_or(&call.scope.dir);
                let mut shared = first
                    .ancestors()
                    .filter(|dir| paths.iter().all(|path| path.starts_with(dir)));
                shared.find_map(|dir| Some((dir.to_owned(), settings(dir)?)))
            }
        };
        found
            .map(|(dir, entries)| Self { dir, entries })
            .unwrap_or_default()
    }

    pub fn words(&self, key: &str) -> Vec<Word> {
        self.entries
            .iter()
            .filter(|(name, _)| name == key)
            .flat_map(|(_, value)| split(value))
            .collect()
    }
}

/// The words of a setting or variable. pytest reads quotes in them, and expands nothing.
pub fn split(value: &str) -> Vec<Word> {
    let mut words: Vec<String> = Vec::new();
    let (mut quote, mut is_in_word) = (None, false);
    let mut characters = value.chars();
    while let Some(c) = characters.next() {
        if c.is_whitespace() && quote.is_none() {
            is_in_word = false;
            continue;
        }
        if !std::mem::replace(&mut is_in_word, true) {
            words.push(String::new());
        }
        match (c, quote) {
            ('\'' | '"', None) => quote = Some(c),
            (_, Some(open)) if open == c => quote = None,
            ('\\', None) => words
                .last_mut()
                .into_iter()
                .for_each(|word| word.extend(characters.next())),
            _ => words.last_mut().into_iter().for_each(|word| word.push(c)),
        }
    }
    words.iter().map(|word| Word::literal(word)).collect()
}
