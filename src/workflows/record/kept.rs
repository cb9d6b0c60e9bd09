//! What a test owes to work that was done before it and kept: in a cache, a memo, an object or a closure.
//!
//! Such a test never enters the functions that did the work. It gets all that could have run under the keeper.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::functions::{FunctionId, RanCode};
use crate::source::parts::{FunctionBody, Keeping, Symbol};

const CONSTRUCTORS: [&str; 4] = ["__init__", "__new__", "__post_init__", "constructor"];

pub struct Keepers<'a> {
    code: &'a RanCode,
    /// The functions that ran, by the names that lead to them. A class's name leads to its constructors.
    by_name: HashMap<Symbol, Vec<FunctionId>>,
    /// Callees by their caller, as far as they were seen. Without any, calls go by names alone.
    calls: HashMap<FunctionId, Vec<FunctionId>>,
    /// By a name, the functions that a cache or decorator may answer for when it is called.
    wrapped: HashMap<Symbol, Vec<FunctionId>>,
    triggered: HashMap<FunctionId, Vec<(FunctionId, Owed)>>,
    below: HashMap<FunctionId, Vec<FunctionId>>,
}

/// When a test that comes near a keeper owes it something.
#[derive(Clone, Copy, PartialEq)]
enum Owed {
    Always,
    UnlessItRan,
}

impl<'a> Keepers<'a> {
    pub fn new(
        code: &'a RanCode,
        ran: &HashSet<FunctionId>,
        calls: HashMap<FunctionId, Vec<FunctionId>>,
    ) -> Self {
        // A compiled function runs unseen.
        let callable = code
            .functions()
            .filter(|(id, it)| ran.contains(id) || it.keeping == Keeping::Decorated);
        let by_name = callable
            .map(|(id, it)| (called_by(it), id))
            .into_group_map();
        let is_wrapped =
            |it: &FunctionBody| matches!(it.keeping, Keeping::Cached | Keeping::Decorated);
        let wrapped = code.functions().filter(|(_, it)| is_wrapped(it));
        let mut wrapped = wrapped.map(|(id, it)| (called_by(it), id)).into_group_map();
        for (&file, parts) in &code.parts {
            for statement in &parts.statements {
                let mut inner = Vec::new();
                if statement.is_cache {
                    let own = parts
                        .functions
                        .iter()
                        .positions(|it| statement.functions.contains(&it.key));
                    inner.extend(own.map(|at| (file, at)));
                    inner.extend(
                        statement
                            .mentions
                            .iter()
                            .filter_map(|it| by_name.get(&it))
                            .flatten(),
                    );
                } else if statement.functions.is_empty() {
                    // An alias.
                    let named = statement
                        .mentions
                        .iter()
                        .filter_map(|it| wrapped.get(&it))
                        .flatten();
                    inner.extend(named.filter(|id| code.function(**id).keeping != Keeping::Decorated));
                }
                for name in statement.defines.iter().filter(|_| !inner.is_empty()) {
                    let known = wrapped.entry(Symbol::name(name)).or_default();
                    *known = known.iter().chain(&inner).copied().unique().collect();
                }
            }
        }
        Self {
            code,
            by_name,
            calls,
            wrapped,
            triggered: HashMap::new(),
            below: HashMap::new(),
        }
    }

    /// The functions whose results a test that `ran` these may have been given.
    pub fn owed_by(&mut self, ran: &HashSet<FunctionId>) -> HashSet<FunctionId> {
        let mut keepers = HashSet::new();
        for &id in ran {
            if !self.triggered.contains_key(&id) {
                self.triggered.insert(id, self.triggered_by(id));
            }
            let owed = self.triggered[&id]
                .iter()
                .filter(|(keeper, owed)| *owed == Owed::Always || !ran.contains(keeper));
            keepers.extend(owed.map(|(keeper, _)| *keeper));
        }
        let mut owed = HashSet::new();
        for keeper in keepers {
            if !self.below.contains_key(&keeper) {
                self.below.insert(keeper, self.all_below(keeper));
            }
            owed.extend(&self.below[&keeper]);
        }
        owed
    }

    fn triggered_by(&self, id: FunctionId) -> Vec<(FunctionId, Owed)> {
        let function = self.code.function(id);
        let wrapped = function
            .mentions
            .iter()
            .filter_map(|it| self.wrapped.get(&it))
            .flatten();
        let owed = |keeper: &FunctionId| match self.code.function(*keeper).keeping {
            Keeping::Decorated => (*keeper, Owed::UnlessItRan),
            _ => (*keeper, Owed::Always),
        };
        let mut triggered = Vec::from_iter(wrapped.map(owed));
        triggered.extend((function.keeping == Keeping::Itself).then_some((id, Owed::Always)));
        // Its object or its closure may have been made in an earlier test.
        let of_class = function
            .class()
            .and_then(|class| self.by_name.get(&Symbol::name(class)));
        let makers = of_class
            .into_iter()
            .flatten()
            .filter(|(file, _)| *file == id.0);
        triggered.extend(makers.map(|maker| (*maker, Owed::UnlessItRan)));
        triggered
    }

    /// `keeper`, and all that it may have called.
    fn all_below(&self, keeper: FunctionId) -> Vec<FunctionId> {
        let (mut found, mut open) = (HashSet::from([keeper]), vec![keeper]);
        while let Some(id) = open.pop() {
            let function = self.code.function(id);
            let is_meant = |callee: &&FunctionId| {
                self.calls.is_empty() || plainly_calls(function, self.code.function(**callee))
            };
            let named = function
                .mentions
                .iter()
                .filter_map(|it| self.by_name.get(&it))
                .flatten();
            let inner = self.code.parts[&id.0]
                .functions
                .iter()
                .positions(|it| function.inside.contains(&it.whole.start));
            let callees = named
                .filter(is_meant)
                .chain(self.calls.get(&id).into_iter().flatten())
                .copied();
            open.extend(
                callees
                    .chain(inner.map(|at| (id.0, at)))
                    .filter(|it| found.insert(*it)),
            );
        }
        if std::env::var_os("DBG").is_some() {
            eprintln!(
                "KEEPER {} {:?} {}",
                found.len(),
                self.code.function(keeper).keeping,
                self.code.function(keeper).name
            );
        }
        found.into_iter().collect()
    }
}

/// Where calls are seen, names only add those that an earlier call of the callee has hidden.
fn plainly_calls(caller: &FunctionBody, callee: &FunctionBody) -> bool {
    let calls = |name| caller.mentions.has(Symbol::called(name));
    match callee.class() {
        None => calls(callee.own_name()),
        Some(class) if is_constructor(callee) => {
            calls(class) || (caller.class() == Some(class) && calls("cls"))
        }
        Some(class) => calls(callee.own_name()) && caller.mentions.has(Symbol::name(class)),
    }
}

fn is_constructor(function: &FunctionBody) -> bool {
    CONSTRUCTORS.contains(&function.own_name())
}

/// The name that code spells in order to have `function` run.
fn called_by(function: &FunctionBody) -> Symbol {
    let is_implicit = is_constructor(function)
        || (function.own_name().starts_with("__") && function.keeping == Keeping::Cached);
    Symbol::name(
        function
            .class()
            .filter(|_| is_implicit)
            .unwrap_or(function.own_name()),
    )
}
