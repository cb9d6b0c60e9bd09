//! One play of a script: the ways in which it can end, if one command has a given status.

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;

use super::state::{Jump, PlayState, ShellOptions};
use crate::base::shell::{self, Clause, Joint, ShellItem, ShellNode, Simple, Word};
use crate::base::words::{lists, mentions};

/// Enough to tell a retry from a plain loop.
const ROUNDS: usize = 2;

/// For functions that call themselves.
const DEEPEST: usize = 64;

#[derive(Clone, Copy)]
pub struct Plot<'a> {
    pub command: &'a ShellItem,
    pub status: u8,
    /// Whatever reruns the command's tests has that status too.
    pub is_lasting: bool,
    /// Other commands that run tests. They pass, even as a condition.
    pub tests: &'a HashSet<*const ShellItem>,
}

/// What stands around a command.
#[derive(Clone, Copy, Default)]
struct Enclosure {
    /// An `if` or a loop asks it.
    is_condition: bool,
    /// `set -e` does not hold for it.
    is_guarded: bool,
    depth: usize,
}

pub struct Play<'a> {
    plot: Plot<'a>,
    fuel: &'a Cell<usize>,
    functions: BTreeMap<&'a str, &'a [ShellItem]>,
    pub ends: Vec<PlayState>,
    /// After [`PlayState::has_note`], the script asked something that cannot be told.
    pub may_act_on_note: bool,
}

impl<'a> Play<'a> {
    pub fn through(
        items: &'a [ShellItem],
        options: ShellOptions,
        plot: Plot<'a>,
        fuel: &'a Cell<usize>,
    ) -> Self {
        let mut play = Self {
            plot,
            fuel,
            functions: BTreeMap::new(),
            ends: Vec::new(),
            may_act_on_note: false,
        };
        let start = PlayState {
            options,
            ..PlayState::default()
        };
        play.ends = play.list(items, start, Enclosure::default());
        play
    }

    pub fn most_runs(&self) -> u8 {
        self.ends.iter().map(|end| end.runs).max().unwrap_or(0)
    }

    /// Whether the script can end with 0 after the command has run.
    pub fn may_succeed(&self) -> bool {
        self.ends.iter().any(|end| end.runs > 0 && end.status == 0)
    }

    fn list(
        &mut self,
        items: &'a [ShellItem],
        start: PlayState,
        place: Enclosure,
    ) -> Vec<PlayState> {
        let place = Enclosure {
            depth: place.depth + 1,
            ..place
        };
        let mut states = vec![start];
        let mut before = Joint::Sequence;
        for stages in items.split_inclusive(|item| item.then != Joint::Pipe) {
            if self.fuel.get() == 0 || place.depth >= DEEPEST {
                return Vec::new();
            }
            self.fuel.update(|left| left - 1);
            let then = stages.last().map_or(Joint::Sequence, |last| last.then);
            let place = Enclosure {
                is_guarded: place.is_guarded || then != Joint::Sequence,
                ..place
            };
            states = advance(states, |state| match before {
                Joint::And if state.status != 0 => vec![state],
                Joint::Or if state.status == 0 => vec![state],
                _ => self.statement(stages, then, state, place),
            });
            before = then;
        }
        states
    }

    fn statement(
        &mut self,
        stages: &'a [ShellItem],
        then: Joint,
        state: PlayState,
        place: Enclosure,
    ) -> Vec<PlayState> {
        let mut states = match stages {
            [only] => self.item(only, state, place),
            _ => self.pipeline(stages, state, place),
        };
        // `set -e` passes over a `!`, but whoever writes one means it to count.
        let is_negated = stages[0].source.starts_with('!');
        let is_compound = matches!(stages, [ShellItem { node: ShellNode::Group(_) | ShellNode::Branches(_), source, .. }] if !source.starts_with("[["));
        for state in &mut states {
            let stops = is_negated || (state.options.stops_on_failure && !is_compound);
            if then == Joint::Background {
                state.has_note |= state.status != 0;
                state
                    .variables
                    .insert("!".to_owned(), state.status.to_string());
                (state.status, state.flow) = (0, Jump::Next);
            } else if stops && state.status != 0 && !place.is_guarded && state.flow == Jump::Next {
                state.flow = Jump::Exit;
            }
        }
        states
    }

    fn pipeline(
        &mut self,
        stages: &'a [ShellItem],
        state: PlayState,
        place: Enclosure,
    ) -> Vec<PlayState> {
        let mut states = vec![state.with_status(0)];
        for (at, stage) in stages.iter().enumerate() {
            states = advance(states, |before| {
                let mut states = self.item(stage, before.clone(), place);
                for state in &mut states {
                    let name = format!("PIPESTATUS[{at}]");
                    state.variables.insert(name, state.status.to_string());
                    state.flow = Jump::Next;
                    if before.options.pipes_fail && state.status == 0 {
                        state.status = before.status;
                    }
                }
                states
            });
        }
        states
    }

    fn item(
        &mut self,
        item: &'a ShellItem,
        mut state: PlayState,
        place: Enclosure,
    ) -> Vec<PlayState> {
        let is_it = std::ptr::eq(item, self.plot.command);
        if is_it || are_alike(item, self.plot.command) {
            let has_status = self.plot.is_lasting || (is_it && state.runs == 0);
            state.runs = (state.runs + u8::from(is_it)).min(2);
            state.alike_runs = (state.alike_runs + 1).min(2);
            if item.source.starts_with("exec ") {
                state.flow = Jump::Exit;
            }
            return vec![state.with_status(if has_status { self.plot.status } else { 0 })];
        }
        match &item.node {
            _ if self.plot.tests.contains(&std::ptr::from_ref(item)) => {
                vec![state.with_status(0)]
            }
            ShellNode::Simple(simple) => self.simple(simple, &item.source, state, place),
            ShellNode::Subshell(_) if item.source.starts_with("((") => {
                let counts = ["++", "+="].iter().any(|sign| item.source.contains(sign));
                state.has_note |= counts && self.has_failed(&state);
                self.choose(None, state)
            }
            ShellNode::Subshell(items) => {
                let leave = |inner: PlayState| PlayState {
                    flow: Jump::Next,
                    options: state.options,
                    variables: state.variables.clone(),
                    ..inner
                };
                self.list(items, state.clone(), place)
                    .into_iter()
                    .map(leave)
                    .collect()
            }
            ShellNode::Group(items) => self.list(items, state, place),
            ShellNode::Branches(items) => self.compound(items, &item.source, state, place),
        }
    }

    fn compound(
        &mut self,
        items: &'a [ShellItem],
        source: &'a str,
        mut state: PlayState,
        place: Enclosure,
    ) -> Vec<PlayState> {
        let mut words = source
            .split([' ', '\t', '\n', '('])
            .filter(|word| !word.is_empty());
        match words.next().unwrap_or_default() {
            "!" => {
                let place = Enclosure {
                    is_guarded: true,
                    ..place
                };
                let mut states = self.list(items, state, place);
                for state in states.iter_mut().filter(|state| state.flow == Jump::Next) {
                    state.status = u8::from(state.status == 0);
                }
                states
            }
            "if" => self.branch(items, state, place),
            keyword @ ("for" | "while" | "until") => self.rounds(keyword, items, state, place),
            "case" => {
                let subject = words.next().unwrap_or_default();
                let is_status = subject.contains('?')
                    || state.variables.iter().any(|(name, value)| {
                        subject.contains(name) && *value == self.plot.status.to_string()
                    });
                self.may_act_on_note |= state.has_note || (is_status && self.has_failed(&state));
                state.status = 0;
                let arms = items.chunk_by(|_, next| next.opens != Some(Clause::Arm));
                let taken = arms.flat_map(|arm| self.list(arm, state.clone(), place));
                taken.chain([state.clone()]).collect()
            }
            "[[" => {
                let items = shell::parse(&source.replacen("[[", "test", 1)).unwrap_or_default();
                let question = items.iter().exactly_one().ok().and_then(|it| it.simple());
                state.has_note |= question.is_none() && self.has_failed(&state);
                let answer = question.and_then(|simple| state.test(&simple.words[1..]));
                self.choose(answer, state)
            }
            first => {
                let name = words.next().filter(|_| first == "function");
                self.functions.insert(name.unwrap_or(first), items);
                vec![state.with_status(0)]
            }
        }
    }

    /// `items` are those of an `if` from one of its conditions on.
    fn branch(
        &mut self,
        items: &'a [ShellItem],
        state: PlayState,
        place: Enclosure,
    ) -> Vec<PlayState> {
        let (condition, rest) = split_clause(items);
        let (body, rest) = split_clause(rest);
        let asked = self.list(condition, state, place.as_condition());
        let deeper = Enclosure {
            depth: place.depth + 1,
            ..place
        };
        advance(asked, |state| match rest.first().map(|item| item.opens) {
            _ if state.status == 0 => self.list(body, state, place),
            Some(Some(Clause::Elif)) => self.branch(rest, state, deeper),
            Some(_) => self.list(rest, state, place),
            None => vec![state.with_status(0)],
        })
    }

    fn rounds(
        &mut self,
        keyword: &str,
        items: &'a [ShellItem],
        state: PlayState,
        place: Enclosure,
    ) -> Vec<PlayState> {
        let (condition, body) = match keyword {
            "for" => (&[][..], items),
            _ => split_clause(items),
        };
        let (mut states, mut ended) = (vec![state.with_status(0)], Vec::new());
        for _ in 0..ROUNDS {
            states = advance(states, |before| {
                let status = before.status;
                let asked = self.list(condition, before, place.as_condition());
                let states = advance(asked, |state| {
                    if keyword == "for" || (state.status == 0) == (keyword == "while") {
                        return self.list(body, state, place);
                    }
                    ended.push(state.with_status(status));
                    Vec::new()
                });
                resumed(states, Jump::Continue)
            });
        }
        // Any other loop goes on until its condition or its body ends it, so its failure is not lost here.
        for state in states
            .iter_mut()
            .filter(|state| keyword != "for" && state.flow == Jump::Next)
        {
            (state.status, state.flow) = (1, Jump::Exit);
        }
        [resumed(states, Jump::Break), ended].concat()
    }

    fn simple(
        &mut self,
        simple: &Simple,
        source: &str,
        mut state: PlayState,
        place: Enclosure,
    ) -> Vec<PlayState> {
        let Some((program, arguments)) = simple.words.split_first() else {
            self.assign(simple.assignments.iter().cloned(), &mut state);
            return vec![state.with_status(0)];
        };
        if let Some(body) = self.functions.get(&*program.text).copied() {
            let values = Vec::from_iter(arguments.iter().map(|word| state.value(word)));
            for (at, value) in values.into_iter().enumerate() {
                state.store((at + 1).to_string(), value);
            }
            return resumed(self.list(body, state, place), Jump::Return);
        }
        let writes = program == "touch"
            || source
                .replace(">&", "")
                .replace("/dev/", "\0")
                .split('>')
                .skip(1)
                .any(|target| !target.trim_start().starts_with('\0'));
        state.has_note |=
            writes && self.has_failed(&state) && (state.status != 0 || source.contains('$'));
        let number = |word: &Word| state.value(word)?.parse::<u8>().ok();
        let (status, flow) = match &*program.text {
            "exit" | "return" | "wait" => {
                let status = match arguments.last() {
                    None if program == "wait" => Some(0),
                    None => Some(state.status),
                    Some(word) => number(word),
                };
                let mut states = match status {
                    Some(status) => vec![state.with_status(status)],
                    None => self.choose(None, state),
                };
                for state in states.iter_mut().filter(|_| program != "wait") {
                    state.flow = if program == "exit" {
                        Jump::Exit
                    } else {
                        Jump::Return
                    };
                }
                return states;
            }
            "[" | "test" => return self.choose(state.test(arguments), state),
            "break" => (0, Jump::Break),
            "continue" => (0, Jump::Continue),
            "exec" if !arguments.is_empty() => (0, Jump::Exit),
            "false" => (1, Jump::Next),
            "true" | ":" | "echo" | "printf" => (0, Jump::Next),
            // Functions of these names come from files that are not read.
            "die" | "fail" | "abort" | "fatal" => (1, Jump::Exit),
            "set" => {
                state.options.set(arguments.iter().map(|word| &*word.text));
                (0, Jump::Next)
            }
            "export" | "local" | "readonly" | "declare" => {
                self.assign(arguments.iter().filter_map(Word::assignment), &mut state);
                (0, Jump::Next)
            }
            name if name == "let" || name.contains("+=") => {
                state.has_note |= self.has_failed(&state);
                (0, Jump::Next)
            }
            name if place.is_condition || lists("grep command which type hash diff cmp", name) => {
                return self.choose(None, state);
            }
            _ => {
                // A program that is given the status may end with it.
                let mut given = arguments
                    .iter()
                    .filter(|word| word.expands)
                    .filter_map(number);
                let status =
                    given.find(|status| *status == self.plot.status && self.has_failed(&state));
                (status.unwrap_or(0), Jump::Next)
            }
        };
        vec![PlayState {
            status,
            flow,
            ..state
        }]
    }

    fn assign(&self, assignments: impl Iterator<Item = (String, Word)>, state: &mut PlayState) {
        for (name, word) in assignments {
            let value = state.value(&word);
            let is_derived =
                word.text.contains(&name) || word.text.contains("$?") || word.text.contains("$((");
            state.has_note |= value.is_none() && is_derived && self.has_failed(state);
            state.store(name, value);
        }
    }

    fn has_failed(&self, state: &PlayState) -> bool {
        self.plot.status != 0 && state.runs > 0
    }

    /// The ways on from a question, whose `answer` may be unknown.
    fn choose(&mut self, answer: Option<bool>, state: PlayState) -> Vec<PlayState> {
        self.may_act_on_note |= answer.is_none() && state.has_note;
        let ways = [true, false]
            .into_iter()
            .filter(|way| answer.is_none_or(|answer| answer == *way));
        ways.map(|way| state.clone().with_status(u8::from(!way)))
            .collect()
    }
}

impl Enclosure {
    fn as_condition(self) -> Self {
        Self {
            is_condition: true,
            is_guarded: true,
            ..self
        }
    }
}

/// Takes each of `states` through `step`, unless it is on its way out.
fn advance(
    states: Vec<PlayState>,
    mut step: impl FnMut(PlayState) -> Vec<PlayState>,
) -> Vec<PlayState> {
    let mut after = Vec::new();
    for state in states {
        match state.flow {
            Jump::Next => step(state)
                .into_iter()
                .for_each(|state| state.join(&mut after)),
            _ => state.join(&mut after),
        }
    }
    after
}

/// `states`, in which those that were on their way out by `jump` go on.
fn resumed(mut states: Vec<PlayState>, jump: Jump) -> Vec<PlayState> {
    for state in states.iter_mut().filter(|state| state.flow == jump) {
        state.flow = Jump::Next;
    }
    states
}

/// The first clause of `items`, and the rest.
fn split_clause(items: &[ShellItem]) -> (&[ShellItem], &[ShellItem]) {
    let next = items.iter().skip(1).position(|item| item.opens.is_some());
    items.split_at(next.map_or(items.len(), |at| at + 1))
}

/// Whether one would rerun the tests of the other: they differ only in options, or one asks for the failed tests.
fn are_alike(one: &ShellItem, other: &ShellItem) -> bool {
    let Some((first, second)) = one.simple().zip(other.simple()) else {
        return false;
    };
    let is_operand = |word: &&Word| !word.text.starts_with('-');
    let reruns = |item: &ShellItem| mentions(&item.source, "lf failed failures retry rerun");
    !first.words.is_empty()
        && first.words.first() == second.words.first()
        && first.assignments == second.assignments
        && (first
            .words
            .iter()
            .filter(is_operand)
            .eq(second.words.iter().filter(is_operand))
            || reruns(one) != reruns(other))
}
