//! The settings by which a runner stops at a failure, and how they are undone.

use std::path::PathBuf;

use crate::files;
use crate::runner::Suite;
use crate::runner::arguments::lists;
use crate::shell::Word;

/// Lists are separated by spaces.
pub struct Stop {
    pub options: &'static str,
    /// The words that stand for those options in a file or variable.
    pub settings: &'static str,
    /// The starts of the names of configuration files, in the call's folder or above it.
    pub files: &'static str,
    /// Options that name a configuration file.
    pub file_options: &'static str,
    pub variable: Option<&'static str>,
}

impl Stop {
    pub const fn by(options: &'static str) -> Self {
        Self {
            options,
            settings: "",
            files: "",
            file_options: "",
            variable: None,
        }
    }

    /// For a runner that is known only by its report: the spellings that are common.
    pub const COMMON: Self = Self {
        settings: "bail failFast",
        files: "package.json ava.config. .taprc bunfig.toml",
        ..Self::by("-b --bail --fail-fast --failfast --max-failures --stop-on-failure --abort")
    };

    /// Configuration may be a program, so a mention of the setting counts.
    pub fn is_set(&self, suite: &Suite) -> bool {
        let mentions = |text: String| {
            text.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_')
                .any(|word| !word.is_empty() && lists(self.settings, word))
        };
        let texts = self
            .configuration(suite)
            .into_iter()
            .filter_map(|file| files::read_text(&file).ok()?);
        suite.call.words.iter().any(|word| self.is_option(word))
            || texts
                .chain(self.variable.and_then(|name| suite.call.scope.value(name)))
                .any(mentions)
    }

    /// The call with `cure`, which overrides any configuration, in place of the options that stop it.
    pub fn undone(&self, suite: &Suite, cure: &str) -> Option<Vec<Word>> {
        if suite.call.words.iter().any(|word| word == cure) || !self.is_set(suite) {
            return None;
        }
        let mut words = self.without_options(suite);
        let passed_on = words
            .iter()
            .position(|word| word == "--" || word == "-args");
        words.insert(passed_on.unwrap_or(words.len()), Word::literal(cure));
        Some(words)
    }

    pub fn without_options(&self, suite: &Suite) -> Vec<Word> {
        // In `--bail 2`, the number goes with the option.
        let mut words = suite.call.words.clone();
        words.dedup_by(|word, before| {
            lists(self.options, &before.text) && word.text.parse::<u32>().is_ok()
        });
        words.retain(|word| !self.is_option(word));
        words
    }

    /// By its spelling: a table of options with values would read `-failfast` as `-f ailfast`.
    fn is_option(&self, word: &Word) -> bool {
        let (name, value) = word.text.split_once('=').unwrap_or((&word.text, ""));
        lists(self.options, name) && value != "false"
    }

    fn configuration(&self, suite: &Suite) -> Vec<PathBuf> {
        let scope = &suite.call.scope;
        let named = suite.arguments.values(self.file_options);
        let mut found: Vec<PathBuf> = named.map(|name| scope.path(name)).collect();
        for dir in scope.dir.ancestors() {
            for start in self.files.split_whitespace() {
                let (folder, start) = start.rsplit_once('/').unwrap_or((".", start));
                let entries = dir.join(folder).read_dir().into_iter().flatten().flatten();
                found.extend(
                    entries
                        .filter(|entry| entry.file_name().to_string_lossy().starts_with(start))
                        .map(|entry| entry.path()),
                );
            }
            if dir.join(".git").exists() {
                break;
            }
        }
        found
    }
}

/// Whether `word` is a run of short options, such as `-vx`, with `letter` among them.
pub fn has_letter(word: &str, letter: char) -> bool {
    word.strip_prefix('-').is_some_and(|letters| {
        letters.contains(letter) && letters.chars().all(|c| c.is_ascii_alphabetic())
    })
}
