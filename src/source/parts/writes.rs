//! What a function changes outside itself, and whether that is a memo.

use std::collections::{HashMap, HashSet};

use regex::regex;

use super::tokens::last_word;
use super::{FunctionBody, Keeping, Symbol};
use crate::base::list::add_new;
use crate::base::words::{has_name, lists};

const MUTATING: &str = "append extend insert add update setdefault pop popitem remove discard clear put register \
    push unshift shift splice set delete";
const GLOBALS: &str = "process global globalThis window cls";

#[derive(Clone, Copy, PartialEq)]
pub enum Write {
    Sets,
    /// As `??=` does.
    SetsIfEmpty,
    /// As `+=` does.
    Alters,
}

impl Write {
    /// What `place = value` does.
    pub fn by_assignment(place: &str, value: &str) -> Self {
        let holder = place.split('[').next().unwrap_or_default();
        if lists("None null undefined", value) {
            Self::Alters
        } else if has_name(value, holder) && regex!(r"\s(or|if|\|\||\?\??)\s").is_match(value) {
            Self::SetsIfEmpty
        } else if has_name(value, place) && !regex!(r"^(self|this)\b").is_match(place) {
            // Unlike an object's attribute, which may be converted on first use, this is seen to change.
            Self::Alters
        } else {
            Self::Sets
        }
    }

    /// What the mutating method `name` does to `place`.
    pub fn by_method(name: &str, place: &str) -> Self {
        match lists("set setdefault put", name) || !place.contains('.') {
            true => Self::Sets,
            false => Self::Alters,
        }
    }
}

/// `cart.prices.rates` of `cart.prices.rates[0]`.
#[derive(Clone, Copy)]
struct Place<'s> {
    first: &'s str,
    last: &'s str,
    /// It has no names between those two.
    is_direct: bool,
    /// It is set after a branch, having been looked at.
    is_filled: bool,
}

/// Of one function.
#[derive(Clone, Default)]
pub struct Writes<'s> {
    places: Vec<Place<'s>>,
    /// Each local name that was given another's object, with that place.
    aliases: Vec<(&'s str, &'s str)>,
    pub declared_global: Vec<&'s str>,
    pub locals: Vec<&'s str>,
    pub has_branch: bool,
    pub returns: bool,
    pub is_nested: bool,
}

impl<'s> Writes<'s> {
    /// Takes note of `name = value`, where `name` is local.
    pub fn add_local(&mut self, name: &'s str, value: &'s str) {
        self.locals.push(name);
        // As in `options = given or DEFAULTS`.
        let place =
            regex!(r"(?:^|\s(?:or|else|\|\||\?\?)\s+)([\w$.]+)(?:\[[^:]*\])?$").captures(value);
        (self.aliases).extend(place.map(|found| (name, found.extract::<1>().1[0])));
    }

    /// `mentions` are those of the function up to here.
    pub fn add(&mut self, place: &'s str, write: Write, mentions: &[Symbol]) {
        let name = first_word(place);
        for (_, original) in self.aliases.clone().iter().filter(|(own, _)| *own == name) {
            self.add_place(original, Write::Alters, mentions);
        }
        self.add_place(place, write, mentions);
    }

    /// The same without regard to aliases, as for a name that is bound anew.
    pub fn add_place(&mut self, place: &'s str, write: Write, mentions: &[Symbol]) {
        let place = place.split('[').next().unwrap_or_default();
        let last = last_word(place);
        self.has_branch |= write == Write::SetsIfEmpty;
        let symbol = Symbol::name(last);
        let mentioned = mentions.iter().filter(|it| **it == symbol);
        let was_read =
            || mentioned.count() > self.places.iter().filter(|it| it.last == last).count();
        let is_filled = match write {
            Write::Sets => self.has_branch && was_read(),
            Write::SetsIfEmpty => true,
            Write::Alters => false,
        };
        self.places.push(Place {
            first: first_word(place),
            last,
            is_direct: place.matches('.').count() <= 1,
            is_filled,
        });
    }

    /// Tells `function` what it writes and keeps. Its module defines the names `of_module`.
    pub fn describe(
        &self,
        function: &mut FunctionBody,
        of_module: &HashSet<String>,
        imported: &HashMap<&str, &str>,
        is_python: bool,
    ) {
        let mut keeping = Keeping::No;
        for place in &self.places {
            let Place { first, last, .. } = *place;
            let is_outer = !self.locals.contains(&first);
            let lasts = of_module.contains(first)
                || lists(GLOBALS, first)
                || self.declared_global.contains(&first);
            let memo = if is_self(first, is_python) {
                function.writes_own_object |= !function.is_constructor();
                match place.is_direct {
                    // A method that answers nothing just changes its object.
                    _ if function.is_constructor() || !self.returns => Keeping::No,
                    true => Keeping::InObject,
                    false => Keeping::Itself,
                }
            } else {
                if lasts && is_outer {
                    let is_module = imported.contains_key(first) || lists(GLOBALS, first);
                    let name = if is_module { last } else { first };
                    add_new(&mut function.writes, [name.to_owned()]);
                }
                match is_cache(first) || is_cache(last) || (is_outer && (lasts || self.is_nested)) {
                    true => Keeping::Itself,
                    false => Keeping::No,
                }
            };
            if place.is_filled {
                keeping = keeping.max(memo);
            }
        }
        function.keeping = function.keeping.max(keeping);
    }
}

fn first_word(place: &str) -> &str {
    let mut words = place.split(['.', '(', '[', '?', '!']);
    words.next().unwrap_or_default()
}

pub fn is_self(name: &str, is_python: bool) -> bool {
    name == "self" || (name == "this" && !is_python)
}

pub fn is_mutating(method: &str) -> bool {
    lists(MUTATING, method)
}

/// Whether a function or decorator of this name is likely to keep results.
pub fn is_cache(name: &str) -> bool {
    regex!(r"(?i)cache|memo[^r]|memo$|^once$|^lazy|singleton|^reify$").is_match(name)
        && !regex!(r"^use|(?i)clear|invalidate|purge|reset").is_match(name)
}
