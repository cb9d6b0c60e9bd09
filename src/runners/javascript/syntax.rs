//! Tells the paths in a call from the values of its options.

use crate::base::shell::Word;
use crate::base::words::lists;
use crate::runners::arguments::{Argument, Arguments};
use crate::runners::{CallSelection, Profile, ProgramCall, RunnerCall};

/// What [`Profile::valued`] cannot say about a runner's options.
pub struct Syntax {
    /// Options that take every word up to the next option.
    pub greedy: &'static str,
    /// Whether an option that is not `valued` takes the next word all the same.
    pub takes_value: fn(&str) -> bool,
    /// Options that would replace the chosen files, or leave some out.
    pub rivals: &'static str,
}

/// Whether `names` lists `name` in any spelling: `--test-match` is `--testMatch`.
pub fn spells(names: &str, name: &str) -> bool {
    let plain = |name: &str| name.replace('-', "").to_lowercase();
    lists(names, name) || (name.starts_with("--") && lists(&plain(names), &plain(name)))
}

/// An option with its values, or a path.
struct Group<'a> {
    first: &'a Argument,
    words: Vec<&'a Word>,
    /// A word that came next would be one more value.
    is_open: bool,
}

impl Syntax {
    pub const PLAIN: Self = Self {
        greedy: "",
        takes_value: |_| false,
        rivals: "",
    };

    fn groups<'a>(&self, arguments: &'a Arguments) -> Vec<Group<'a>> {
        let mut groups: Vec<Group> = Vec::new();
        for (argument, words) in arguments.iter() {
            if let (Argument::Operand(word), Some(last)) = (argument, groups.last_mut())
                && let Argument::Option { name, .. } = last.first
                && (last.is_open || word == "true" || word == "false")
            {
                last.words.push(word);
                last.is_open = spells(self.greedy, name);
                continue;
            }
            let is_open = matches!(argument, Argument::Option { name, value }
                if spells(self.greedy, name) || (value.is_none() && (self.takes_value)(name)));
            groups.push(Group {
                first: argument,
                words: words.iter().collect(),
                is_open,
            });
        }
        groups
    }

    pub fn selection(
        &self,
        profile: &Profile,
        call: &ProgramCall,
        arguments: &Arguments,
    ) -> CallSelection {
        let path = |group: &Group| match group.first {
            Argument::Operand(word) if !word.expands => Some(call.scope.path(&word.text)),
            _ => None,
        };
        CallSelection {
            paths: self.groups(arguments).iter().filter_map(path).collect(),
            ..profile.selection_by_options(call, arguments)
        }
    }

    /// The call's words, less all that chooses files, and, if `by_name`, all that chooses tests.
    pub fn bare(&self, call: &RunnerCall, by_name: bool) -> Bare {
        let mut groups = self.groups(&call.arguments);
        groups.retain(|group| match group.first {
            Argument::Option { name, .. } => {
                !(spells(self.rivals, name) || (by_name && spells(call.name_filters(), name)))
            }
            // What is not among the paths is a subcommand, or sets a variable.
            Argument::Operand(word) => {
                word.assignment().is_some_and(|_| word.expands) || !call.is_path(group.first)
            }
            Argument::Separator => false,
        });
        let mut words = call.program_words();
        words.extend(
            groups
                .iter()
                .flat_map(|group| &group.words)
                .copied()
                .cloned(),
        );
        Bare {
            words,
            is_open: groups.last().is_some_and(|group| group.is_open),
        }
    }
}

/// A call that is pointed at nothing.
pub struct Bare {
    pub words: Vec<Word>,
    /// Its last option would swallow a file.
    pub is_open: bool,
}
