//! Make's variables and functions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::manifest::{self, UNKNOWN};
use crate::shell;

/// Bounds on one expansion, for variables that hold each other.
const MAX_DEPTH: usize = 32;
const MAX_REFERENCES: usize = 4096;
const MAX_LENGTH: usize = 1 << 16;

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

#[derive(Debug, Clone, Default)]
pub struct Variables {
    /// Not yet expanded.
    values: BTreeMap<String, String>,
    /// Given on the command line, which beats the file.
    overridden: BTreeSet<String>,
    exported: BTreeSet<String>,
    exports_all: bool,
}

impl Variables {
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
        let value = match (operator, self.values.get(name)) {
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
        // A variable that came from the environment goes back into it.
        let goes_out = |name: &str| {
            (self.exports_all || std::env::var_os(name).is_some()) && !built_in.contains(&name)
        };
        self.values
            .iter()
            .filter(|(name, _)| {
                shell::is_name(name) && (self.exported.contains(*name) || goes_out(name))
            })
            .map(|(name, value)| manifest::assignment(name, &self.shell_text(value)))
            .collect()
    }

    /// `text` expanded for a shell. What only a run can tell stays a shell substitution.
    pub fn shell_text(&self, text: &str) -> String {
        Expansion {
            variables: self,
            locals: Vec::new(),
            depth: 0,
            references: 0,
        }
        .expand(text)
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

struct Expansion<'a> {
    variables: &'a Variables,
    /// The arguments of `call` and the variable of `foreach`, innermost last.
    locals: Vec<(String, String)>,
    depth: usize,
    references: usize,
}

impl Expansion<'_> {
    fn expand(&mut self, text: &str) -> String {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            expanded.push_str(before);
            let (reference, after) = split_reference(after);
            rest = after;
            self.references += 1;
            if self.depth >= MAX_DEPTH
                || self.references > MAX_REFERENCES
                || expanded.len() > MAX_LENGTH
            {
                return UNKNOWN.to_owned();
            }
            self.depth += 1;
            expanded.push_str(&self.reference(reference));
            self.depth -= 1;
        }
        expanded + rest
    }

    fn reference(&mut self, body: &str) -> String {
        if body == "$" {
            return "$".to_owned();
        }
        if let Some((function, arguments)) = body.split_once([' ', '\t'])
            && function.chars().all(|c| c.is_ascii_lowercase() || c == '-')
        {
            let value = self.function(function, arguments.trim_start());
            return value
                .filter(|value| value.len() <= MAX_LENGTH)
                .unwrap_or_else(|| UNKNOWN.to_owned());
        }
        let body = self.expand(body);
        match body
            .split_once(':')
            .and_then(|(name, change)| Some((name, change.split_once('=')?)))
        {
            Some((name, (from, to))) if from.contains('%') => {
                substitute(from, to, &self.variable(name))
            }
            Some((name, (from, to))) => {
                substitute(&format!("%{from}"), &format!("%{to}"), &self.variable(name))
            }
            None => self.variable(&body),
        }
    }

    fn variable(&mut self, name: &str) -> String {
        if let Some((_, value)) = self.locals.iter().rfind(|(local, _)| local == name) {
            return value.clone();
        }
        match self.variables.values.get(name) {
            Some(value) => self.expand(value),
            // Left to the shell, so that a secret's value is never printed.
            None if shell::is_name(name) && std::env::var_os(name).is_some() => {
                format!("${{{name}}}")
            }
            None => String::new(),
        }
    }

    fn function(&mut self, name: &str, text: &str) -> Option<String> {
        let raw = split_arguments(text);
        match (name, &raw[..]) {
            ("shell", ["pwd"]) => Some(self.variable("CURDIR")),
            ("shell", _) => Some(shell_output(self.expand(text).trim())),
            ("wildcard", _) => Some(self.expand(text)),
            ("info" | "warning" | "error" | "eval", _) => Some(String::new()),
            ("if", [test, then, otherwise @ ..]) => {
                let holds = !self.expand(test).trim().is_empty();
                Some(self.expand(if holds {
                    then
                } else {
                    otherwise.first().unwrap_or(&"")
                }))
            }
            ("or", _) => Some(
                raw.iter()
                    .map(|text| self.expand(text))
                    .find(|value| !value.trim().is_empty())
                    .unwrap_or_default(),
            ),
            ("call", [callee, arguments @ ..]) => {
                let locals = (1..)
                    .zip(arguments)
                    .map(|(number, text)| (format!("{number}"), self.expand(text)))
                    .collect();
                Some(self.expand_with(locals, &format!("$({})", callee.trim())))
            }
            ("foreach", [variable, list, body]) => {
                let list = Some(self.expand(list)).filter(|list| is_known(list))?;
                let each = list.split_whitespace().map(|word| {
                    self.expand_with(vec![(variable.trim().to_owned(), word.to_owned())], body)
                });
                Some(each.collect::<Vec<_>>().join(" "))
            }
            _ => {
                let values: Vec<String> = raw.iter().map(|text| self.expand(text)).collect();
                let known = name == "strip" || values.iter().all(|value| is_known(value));
                known.then(|| text_function(name, &values))?
            }
        }
    }

    fn expand_with(&mut self, locals: Vec<(String, String)>, text: &str) -> String {
        let outer = self.locals.len();
        self.locals.extend(locals);
        let expanded = self.expand(text);
        self.locals.truncate(outer);
        expanded
    }
}

/// Whether `text` is a value, rather than a substitution or a glob that stands in for one.
fn is_known(text: &str) -> bool {
    !text.contains(['$', '*'])
}

fn shell_output(command: &str) -> String {
    match command {
        "uname" | "uname -s" => crate::platform::SYSTEM_NAME.to_owned(),
        _ => format!("$({command})"),
    }
}

fn text_function(name: &str, arguments: &[String]) -> Option<String> {
    let each = |list: &str, change: &dyn Fn(&str) -> Option<String>| {
        list.split_whitespace()
            .filter_map(change)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let matches = |patterns: &str, word: &str| {
        patterns
            .split_whitespace()
            .any(|pattern| pattern == word || stem(pattern, word).is_some())
    };
    Some(match (name, arguments) {
        ("strip", [list]) => each(list, &|word| Some(word.to_owned())),
        ("firstword", [list]) => list
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .to_owned(),
        ("subst", [from, to, text]) if !from.is_empty() && to.len() * text.len() <= MAX_LENGTH => {
            text.replace(from, to)
        }
        ("patsubst", [from, to, list]) => substitute(from, to, list),
        ("findstring", [part, text]) => {
            if text.contains(part) {
                part.clone()
            } else {
                String::new()
            }
        }
        ("addprefix", [prefix, list]) => substitute("%", &format!("{prefix}%"), list),
        ("addsuffix", [suffix, list]) => substitute("%", &format!("%{suffix}"), list),
        ("filter", [patterns, list]) => each(list, &|word| {
            matches(patterns, word).then(|| word.to_owned())
        }),
        ("filter-out", [patterns, list]) => each(list, &|word| {
            (!matches(patterns, word)).then(|| word.to_owned())
        }),
        _ => return None,
    })
}

/// The part of `word` that the `%` of `pattern` stands for.
pub fn stem<'a>(pattern: &str, word: &'a str) -> Option<&'a str> {
    let (prefix, suffix) = pattern.split_once('%')?;
    word.strip_prefix(prefix)?.strip_suffix(suffix)
}

fn substitute(from: &str, to: &str, list: &str) -> String {
    if !is_known(list) || to.len() * list.split_whitespace().count() > MAX_LENGTH {
        return UNKNOWN.to_owned();
    }
    let change =
        |word: &str| stem(from, word).map_or(word.to_owned(), |stem| to.replacen('%', stem, 1));
    list.split_whitespace()
        .map(change)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Splits what follows a `$` into the reference's body and the rest.
fn split_reference(text: &str) -> (&str, &str) {
    let (open, close) = match text.chars().next() {
        Some('(') => ('(', ')'),
        Some('{') => ('{', '}'),
        first => return text.split_at(first.map_or(0, char::len_utf8)),
    };
    let mut depth = 0_usize;
    for (at, c) in text.char_indices() {
        depth += usize::from(c == open);
        depth -= usize::from(c == close);
        if depth == 0 {
            return (&text[1..at], &text[at + 1..]);
        }
    }
    (&text[1..], "")
}

fn split_arguments(mut text: &str) -> Vec<&str> {
    let mut arguments = Vec::new();
    while let Some(comma) = find_outside_references(text, ',') {
        arguments.push(&text[..comma]);
        text = &text[comma + 1..];
    }
    arguments.push(text);
    arguments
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
