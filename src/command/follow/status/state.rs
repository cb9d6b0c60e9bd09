//! What a shell knows at one point of one way through a script.

use std::collections::BTreeMap;

use crate::base::shell::Word;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ShellOptions {
    pub stops_on_failure: bool,
    pub pipes_fail: bool,
}

impl ShellOptions {
    /// Takes the arguments of `set`.
    pub fn set<'a>(&mut self, options: impl Iterator<Item = &'a str>) {
        let mut on = true;
        for option in options {
            let letters = option.strip_prefix(['-', '+']);
            if let Some(letters) = letters.filter(|letters| !letters.starts_with('-')) {
                on = option.starts_with('-');
                if letters.contains('e') {
                    self.stops_on_failure = on;
                }
            } else if option == "errexit" {
                self.stops_on_failure = on;
            } else if option == "pipefail" {
                self.pipes_fail = on;
            }
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Jump {
    #[default]
    Next,
    Break,
    Continue,
    Return,
    Exit,
}

#[derive(Debug, Clone, Default)]
pub struct PlayState {
    pub status: u8,
    pub flow: Jump,
    pub options: ShellOptions,
    /// How often the command in question has run, up to 2.
    pub runs: u8,
    /// The same, with the commands that would rerun its tests.
    pub alike_runs: u8,
    /// Its failure may have been noted where it cannot be followed: in a sum, a list or a file.
    pub has_note: bool,
    /// The variables whose values are known. `!` holds the status of the last background job, in place of its id.
    pub variables: BTreeMap<String, String>,
}

impl PlayState {
    pub fn with_status(self, status: u8) -> Self {
        Self { status, ..self }
    }

    /// `None` is a value that cannot be told.
    pub fn store(&mut self, name: String, value: Option<String>) {
        match value {
            Some(value) => self.variables.insert(name, value),
            None => self.variables.remove(&name),
        };
    }

    pub fn value(&self, word: &Word) -> Option<String> {
        if !word.expands {
            return Some(word.text.clone());
        }
        let name = word.text.strip_prefix('$')?.trim_matches(['{', '}']);
        let (name, default) = word.variable().unwrap_or((name, None));
        match name {
            "?" => Some(self.status.to_string()),
            _ => (self.variables.get(name).cloned()).or(default.map(str::to_owned)),
        }
    }

    /// What `test` says to `words`, if that can be told.
    pub fn test(&self, words: &[Word]) -> Option<bool> {
        let is_closer = |word: &&Word| *word == "]" || *word == "]]";
        let words = words.iter().take_while(|word| !is_closer(word));
        let values: Vec<String> = words.map(|word| self.value(word)).collect::<Option<_>>()?;
        test(&Vec::from_iter(values.iter().map(String::as_str)))
    }

    /// Adds it to `states`. Ways that differ only in their variables become one, so their number stays small.
    pub fn join(self, states: &mut Vec<Self>) {
        let key = |it: &Self| {
            (
                it.status,
                it.flow,
                it.options,
                it.runs,
                it.alike_runs,
                it.has_note,
            )
        };
        match states.iter_mut().find(|other| key(other) == key(&self)) {
            Some(other) => {
                (other.variables).retain(|name, value| self.variables.get(name) == Some(value))
            }
            None => states.push(self),
        }
    }
}

fn test(words: &[&str]) -> Option<bool> {
    Some(match *words {
        ["!", ref rest @ ..] => !test(rest)?,
        [text] | ["-n", text] => !text.is_empty(),
        ["-z", text] => text.is_empty(),
        [one, "=" | "==", other] => one == other,
        [one, "!=", other] => one != other,
        [one, operator, other] => {
            let order = one.parse::<i64>().ok()?.cmp(&other.parse().ok()?);
            match operator {
                "-eq" => order.is_eq(),
                "-ne" => order.is_ne(),
                "-gt" => order.is_gt(),
                "-ge" => order.is_ge(),
                "-lt" => order.is_lt(),
                "-le" => order.is_le(),
                _ => return None,
            }
        }
        _ => return None,
    })
}
