//! The settings by which a runner stops at a failure, and how they are undone.

use super::setting::RunnerSetting;
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::runners::RunnerCall;

pub type FailFast = RunnerSetting;

impl FailFast {
    /// For a runner that is known only by its report: the spellings that are common.
    pub const COMMON: Self = Self {
        settings: "bail failFast",
        files: "package.json ava.config. .taprc bunfig.toml",
        ..Self::by("-b --bail --fail-fast --failfast --max-failures --stop-on-failure --abort")
    };

    /// The call with `go_on`, which overrides any configuration or is empty, in place of the options that stop it.
    pub fn undone(&self, call: &RunnerCall, go_on: &str) -> Option<Vec<Word>> {
        if call.command.words.iter().any(|word| word == go_on) || !self.is_set(call) {
            return None;
        }
        let mut words = self.without_options(call);
        let passed_on = words
            .iter()
            .position(|word| word == "--" || word == "-args");
        let at = passed_on.unwrap_or(words.len());
        words.splice(at..at, Word::literals(go_on.split_whitespace()));
        Some(words)
    }

    pub fn without_options(&self, call: &RunnerCall) -> Vec<Word> {
        // In `--bail 2`, the number goes with the option.
        let mut words = call.command.words.clone();
        words.dedup_by(|word, before| {
            lists(self.options, &before.text) && word.text.parse::<u32>().is_ok()
        });
        words.retain(|word| !self.is_option(word));
        words
    }
}

/// Whether `word` is a run of short options, such as `-vx`, with `letter` among them.
pub fn has_letter(word: &str, letter: char) -> bool {
    word.strip_prefix('-').is_some_and(|letters| {
        letters.contains(letter) && letters.chars().all(|c| c.is_ascii_alphabetic())
    })
}
