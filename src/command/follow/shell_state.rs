//! What a shell remembers from one command to the next.

use super::status::ShellOptions;
use crate::base::budget;
use crate::base::shell::{Joint, ShellItem, Word};
use crate::runners::step::Variable;
use crate::runners::{Hiding, Scope};

/// Far enough for any real chain, and it keeps a script of a million commands linear.
const LOOKAHEAD: usize = 64;

#[derive(Clone)]
pub struct ShellState {
    pub scope: Scope,
    /// What `"$@"` stands for.
    arguments: Vec<Word>,
    pub options: ShellOptions,
}

impl ShellState {
    /// One that starts in `scope`, with `options` as `set` takes them.
    pub fn new(scope: &Scope, options: &str, arguments: &[Word]) -> Self {
        let mut shell = Self {
            scope: scope.clone(),
            arguments: arguments.to_vec(),
            options: ShellOptions::default(),
        };
        shell.scope.variables.retain(|variable| variable.exported);
        shell.options.set(options.split_whitespace());
        shell
    }

    /// What a copy of it costs.
    pub fn cost(&self) -> usize {
        self.scope.cost() + budget::cost(self.arguments.iter().map(|word| &word.raw))
    }

    /// The words that `word` becomes where it is a variable whose value the project's files give.
    pub fn expand(&self, word: &Word) -> Vec<Word> {
        let value = match word.variable() {
            Some(("@" | "*", _)) => return self.arguments.clone(),
            Some((name, default)) => match self.scope.variable(name) {
                Some(value) if !value.expands => Some(value.text.as_str()),
                Some(value) => value.variable().and_then(|(_, default)| default),
                None => default.filter(|_| self.scope.inherited(name).is_none()),
            },
            None => None,
        };
        match value.filter(|value| !value.contains(['$', '`', '*'])) {
            Some(value) if word.raw.starts_with('"') => vec![Word::literal(value)],
            Some(value) => value.split_whitespace().map(Word::literal).collect(),
            None => vec![word.clone()],
        }
    }

    pub fn assign(&mut self, (name, value): (String, Word)) {
        let exported = self.scope.inherited(&name).is_some()
            || self
                .scope
                .variables
                .iter()
                .any(|old| old.name == name && old.exported);
        self.scope.variables.push(Variable {
            name,
            value,
            exported,
            dir: self.scope.dir.clone(),
        });
    }

    pub fn export(&mut self, word: &Word) {
        match word.assignment() {
            Some(assignment) => self.scope.export(assignment),
            None => self
                .scope
                .variables
                .iter_mut()
                .filter(|old| old.name == word.text)
                .for_each(|old| old.exported = true),
        }
    }

    pub fn change_dir(&mut self, to: Option<&Word>) {
        match to.filter(|dir| !dir.expands && dir.text != "-" && !dir.text.starts_with('~')) {
            Some(dir) => self.scope.dir = self.scope.path(&dir.text),
            None => self.scope.dir_is_known = false,
        }
    }

    /// What in `items` would take the place of the first one's status.
    pub fn what_follows(&self, items: &[ShellItem]) -> Option<Hiding> {
        let mut is_last_of_chain = true;
        for (at, item) in items.iter().enumerate().take(LOOKAHEAD) {
            match item.then {
                Joint::Background => return Some(Hiding::Background),
                Joint::Pipe if !is_last_of_chain || self.options.pipes_fail => {}
                Joint::And => is_last_of_chain = false,
                Joint::Sequence if self.options.stops_on_failure && is_last_of_chain => break,
                joint => {
                    let next = items.get(at + 1).filter(|next| next.opens.is_none())?;
                    return Some(Hiding::Next(joint, next.source.clone()));
                }
            }
        }
        None
    }
}
