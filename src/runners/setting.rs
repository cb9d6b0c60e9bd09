//! Whether a runner is given a setting: by an option, a configuration file or a variable.

use std::path::PathBuf;

use crate::base::files;
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::runners::RunnerCall;

/// Lists are separated by spaces.
pub struct Setting {
    pub options: &'static str,
    /// The words that stand for those options in a file or variable.
    pub settings: &'static str,
    /// The starts of the names of configuration files, in the call's folder or above it.
    pub files: &'static str,
    /// Options that name a configuration file.
    pub file_options: &'static str,
    pub variable: Option<&'static str>,
}

impl Setting {
    pub const fn by(options: &'static str) -> Self {
        Self {
            options,
            settings: "",
            files: "",
            file_options: "",
            variable: None,
        }
    }

    /// Configuration may be a program, so a mention of the setting counts.
    pub fn is_set(&self, suite: &RunnerCall) -> bool {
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

    /// By its spelling: a table of options with values would read `-failfast` as `-f ailfast`.
    pub(super) fn is_option(&self, word: &Word) -> bool {
        let (name, value) = word.text.split_once('=').unwrap_or((&word.text, ""));
        lists(self.options, name) && value != "false"
    }

    fn configuration(&self, suite: &RunnerCall) -> Vec<PathBuf> {
        let scope = &suite.call.scope;
        let named = suite.arguments.values(self.file_options);
        let mut found: Vec<PathBuf> = named.map(|name| scope.path(name)).collect();
        for dir in scope.dir.ancestors() {
            for start in self.files.split_whitespace() {
                let (folder, start) = start.rsplit_once('/').unwrap_or((".", start));
                found.extend(files::entries_named(&dir.join(folder), |name| {
                    name.to_string_lossy().starts_with(start)
                }));
            }
            if dir.join(".git").exists() {
                break;
            }
        }
        found
    }
}
