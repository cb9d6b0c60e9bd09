//! Make's variables.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use super::expansion;
use crate::base::budget::{self, Budget};
use crate::base::shell;
use crate::project::manifest::{self, UNKNOWN};

#[derive(Debug, Clone)]
pub struct Assignment {
    name: String,
    operator: Operator,
    value: String,
    exported: bool,
}

#[derive(Debug, Clone, Copy)]
enum Operator {
    Lazy,
    Now,
    IfUnset,
    Append,
    Shell,
}

impl Assignment {
    /// What a copy of it costs.
    pub fn cost(&self) -> usize {
        budget::cost([&self.name, &self.value])
    }

    pub fn parse(line: &str) -> Option<Self> {
        let (left, value) = line.split_at(find_outside_references(line, '=')?);
        let operator = match left.chars().next_back()? {
            ':' => Operator::Now,
            '?' => Operator::IfUnset,
            '+' => Operator::Append,
            '!' => Operator::Shell,
            _ => Operator::Lazy,
        };
        let left = left.trim_end_matches([':', '?', '+', '!']);
        let name = left
            .split_whitespace()
            .next_back()
            .filter(|_| find_outside_references(left, ':').is_none())?;
        let exported = left.split_whitespace().any(|word| word == "export");
        Some(Self {
            name: name.to_owned(),
            operator,
            value: value[1..].trim().to_owned(),
            exported,
        })
    }
}

#[derive(Debug, Default)]
pub struct MakeVariables {
    /// Not yet expanded.
    values: BTreeMap<String, String>,
    /// The file's, if these are a target's own.
    outer: Option<Rc<MakeVariables>>,
    /// Given on the command line, which beats the file.
    overridden: BTreeSet<String>,
    exported: BTreeSet<String>,
    exports_all: bool,
    pub budget: Budget,
}

impl MakeVariables {
    /// For one target, whose assignments leave `outer` as it is.
    pub fn within(outer: &Rc<Self>) -> Self {
        let variables = Self {
            outer: Some(Rc::clone(outer)),
            overridden: outer.overridden.clone(),
            exported: outer.exported.clone(),
            exports_all: outer.exports_all,
            ..Self::default()
        };
        variables.budget.spend(budget::cost(&outer.exported));
        variables
    }

    pub fn new(dir: &Path, overrides: &[(String, String)]) -> Self {
        let mut variables = Self::default();
        let dir = dir.to_string_lossy().replace('$', "$$");
        for (name, value) in [
            ("MAKE", "make"),
            ("CC", "cc"),
            ("CXX", "c++"),
            ("RM", "rm -f"),
            ("CURDIR", &dir),
            ("PWD", &dir),
        ] {
            variables.set(name, value);
        }
        for (name, value) in overrides {
            variables.set(name, value);
            variables.overridden.insert(name.clone());
            variables.exported.insert(name.clone());
        }
        variables
    }

    /// Not yet expanded.
    pub fn get(&self, name: &str) -> Option<&String> {
        self.values
            .get(name)
            .or_else(|| self.outer.as_ref()?.get(name))
    }

    pub fn set(&mut self, name: &str, value: &str) {
        if !self.overridden.contains(name) {
            self.values.insert(name.to_owned(), value.to_owned());
        }
    }

    pub fn assign(&mut self, assignment: &Assignment) {
        let Assignment {
            name,
            operator,
            value,
            exported,
        } = assignment;
        if *exported {
            self.export(name);
        }
        self.budget.spend(budget::cost([value]));
        if let (Operator::Append, Some(old)) = (operator, self.values.get_mut(name))
            && !self.overridden.contains(name)
        {
            return old.extend([" ", value]);
        }
        let value = match (operator, self.get(name)) {
            (Operator::IfUnset, old) if old.is_some() || std::env::var_os(name).is_some() => return,
            (Operator::Append, Some(old)) => format!("{old} {value}"),
            (Operator::Append, None) if std::env::var_os(name).is_some() => {
                format!("$${{{name}}} {value}")
            }
            (Operator::Now, _) => self.shell_text(value).replace('$', "$$"),
            (Operator::Shell, _) => format!("$(shell {value})"),
            _ => value.clone(),
        };
        self.set(name, &value);
    }

    /// An `export` line; with no names it exports everything.
    pub fn export(&mut self, names: &str) {
        self.exports_all |= names.is_empty();
        self.exported.extend(self.words(names));
    }

    /// The variables that recipes see in their environment, as `NAME=value` shell words.
    pub fn exported(&self) -> Vec<String> {
        let built_in = ["MAKE", "CC", "CXX", "RM", "CURDIR", "PWD", "SHELL"];
        let levels = [self].into_iter().chain(self.outer.as_deref());
        let all = levels
            .filter(|_| self.exports_all)
            .flat_map(|level| level.values.keys().cloned());
        // A variable that came from the environment goes back into it.
        let inherited = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let names: BTreeSet<String> = (all.chain(inherited))
            .filter(|name| !built_in.contains(&name.as_str()))
            .chain(self.exported.iter().cloned())
            .collect();
        (names.iter().filter(|name| shell::is_name(name)))
            .filter_map(|name| {
                Some(manifest::assignment(
                    name,
                    &self.shell_text(self.get(name)?),
                ))
            })
            .collect()
    }

    pub fn shell_text(&self, text: &str) -> String {
        expansion::expand(text, self)
    }

    /// `text` expanded for a comparison, with the environment filled in.
    pub fn value(&self, text: &str) -> String {
        resolve(&self.shell_text(text))
    }

    /// The words of `text` that are known. One that is known in part, like a tool in a computed folder, still names a rule.
    pub fn words(&self, text: &str) -> Vec<String> {
        let value = self.value(text);
        let known = value.split("$(").next().unwrap_or_default();
        known
            .split_whitespace()
            .filter(|word| {
                !word.contains('$')
                    || word
                        .strip_prefix(UNKNOWN)
                        .is_some_and(|rest| rest.starts_with('/') && !rest.contains('$'))
            })
            .map(str::to_owned)
            .collect()
    }
}

fn resolve(text: &str) -> String {
    let text = text.trim();
    let name = text
        .strip_prefix("${")
        .and_then(|rest| rest.strip_suffix('}'));
    name.and_then(|name| std::env::var(name).ok())
        .unwrap_or_else(|| text.to_owned())
}

/// The first `wanted` in `text` that no bracket encloses.
pub fn find_outside_references(text: &str, wanted: char) -> Option<usize> {
    let mut depth = 0_usize;
    text.find(|c| {
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == wanted && depth == 0
    })
}
