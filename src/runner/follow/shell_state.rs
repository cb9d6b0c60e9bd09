//! What a shell remembers from one command to the next, and what that means for a failure.

use super::status::{self, LOOKAHEAD};
use crate::budget;
use crate::runner::step::Variable;
use crate::runner::{Hiding, Scope};
use crate::shell::{Item, Joint, Node, Word};
use crate::words::mentions;

#[derive(Clone)]
pub struct Shell {
    pub scope: Scope,
    /// What `"$@"` stands for.
    arguments: Vec<Word>,
    stops_on_failure: bool,
    pipes_fail: bool,
}

impl Shell {
    /// One that starts in `scope`, with `options` as `set` takes them.
    pub fn new(scope: &Scope, options: &str, arguments: &[Word]) -> Self {
        let mut shell = Self {
            scope: scope.clone(),
            arguments: arguments.to_vec(),
            stops_on_failure: false,
            pipes_fail: false,
        };
        shell.scope.variables.retain(|variable| variable.exported);
        shell.set(options.split_whitespace());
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

    pub fn set<'a>(&mut self, options: impl Iterator<Item = &'a str>) {
        let mut on = true;
        for option in options {
            if let Some(letters) = option
                .strip_prefix(['-', '+'])
                .filter(|letters| !letters.starts_with('-'))
            {
                on = option.starts_with('-');
                self.stops_on_failure = if letters.contains('e') {
                    on
                } else {
                    self.stops_on_failure
                };
            } else if option == "errexit" {
                self.stops_on_failure = on;
            } else if option == "pipefail" {
                self.pipes_fail = on;
            }
        }
    }

    /// The head of `item`, if it is a loop that goes on after a failure and ends with the status of its last round.
    pub fn forgetful_loop<'a>(&self, item: &'a Item) -> Option<&'a str> {
        let source = item.source.as_str();
        let heeds_status = self.stops_on_failure
            || source.contains("||")
            || source.contains("$?")
            || mentions(source, "if exit return break");
        let head = source.split([';', '\n']).next()?;
        (source.starts_with("for ") && !heeds_status).then_some(head)
    }

    /// What in `items` turns a failure of the first into a success of the whole. For `is_followed`, see [`status::is_kept`].
    pub fn what_hides_failure(&self, items: &[Item], is_followed: bool) -> Option<Hiding> {
        let first = items.first()?;
        if first.source.starts_with("exec ")
            || (matches!(first.node, Node::Branches(_)) && status::leaves(first))
        {
            return None;
        }
        let keeps_status_of_pipe = || {
            let mut near = items.iter().take(LOOKAHEAD);
            near.position(|item| item.source.contains("PIPESTATUS"))
                .is_some_and(|at| status::is_kept(Joint::Sequence, &items[at..], is_followed))
        };
        let mut is_last_of_chain = true;
        for (at, item) in items.iter().enumerate().take(LOOKAHEAD) {
            let later = &items[at + 1..];
            let next = later.first();
            let hides = match (item.then, next) {
                (Joint::Background, Some(next)) if next.source.starts_with("wait $") => None,
                (Joint::Background, _) => return Some(Hiding::Background),
                (Joint::Pipe, _) if is_last_of_chain && !self.pipes_fail => {
                    next.filter(|_| !keeps_status_of_pipe())
                }
                (Joint::Pipe, _) => continue,
                (Joint::And, _) => {
                    is_last_of_chain = false;
                    continue;
                }
                (Joint::Sequence, _) if self.stops_on_failure && is_last_of_chain => None,
                (Joint::Or | Joint::Sequence, _) => next.filter(|next| {
                    next.source != first.source && !status::is_kept(item.then, later, is_followed)
                }),
            };
            return hides.map(|next| Hiding::Next(item.then, next.source.clone()));
        }
        None
    }
}
