//! Whether a runner is given a setting: by an option, a configuration file or a variable.

use std::path::PathBuf;

use crate::base::files;
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::project::manifest::keys_and_strings;
use crate::runners::RunnerCall;

/// Lists are separated by spaces.
#[derive(Debug)]
pub struct RunnerSetting {
    pub options: &'static str,
    /// The words that stand for those options in a file or variable.
    pub settings: &'static str,
    /// The starts of the names of configuration files, in the call's folder or above it.
    pub files: &'static str,
    /// Options that name a configuration file.
    pub file_options: &'static str,
    pub variable: Option<&'static str>,
}

impl RunnerSetting {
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
    pub fn is_set(&self, call: &RunnerCall) -> bool {
        let mentions = |text: String| {
            text.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_')
                .any(|word| !word.is_empty() && lists(self.settings, word))
        };
        let texts = self
            .configuration(call)
            .into_iter()
            .map(|file| keys_and_strings(&file));
        call.command.words.iter().any(|word| self.is_option(word))
            || texts
                .chain(
                    self.variable
                        .and_then(|name| call.command.scope.value(name)),
                )
                .any(mentions)
    }

    /// By its spelling: a table of options with values would read `-failfast` as `-f ailfast`.
    pub(super) fn is_option(&self, word: &Word) -> bool {
        let (name, value) = word.text.split_once('=').unwrap_or((&word.text, ""));
        lists(self.options, name) && value != "false"
    }

    fn configuration(&self, call: &RunnerCall) -> Vec<PathBuf> {
        let scope = &call.command.scope;
        let named = call.arguments.values(self.file_options);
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
