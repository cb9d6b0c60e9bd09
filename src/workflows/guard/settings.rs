//! Reads any configuration file as a flat list of values, each under its keys.

use super::tokens::{Kind, Tokens};
use crate::base::words::lists;
use crate::source::language::Language;

pub struct Setting {
    /// From the outside in: sections, keys, or a Makefile's target.
    pub keys: Vec<String>,
    pub value: String,
    pub line: usize,
    /// The lines on which the things around it start, from the outside in.
    pub within: Vec<usize>,
}

impl Setting {
    pub fn key(&self) -> &str {
        self.keys.last().map_or("", String::as_str)
    }

    pub fn is_under(&self, words: &str) -> bool {
        self.keys
            .iter()
            .any(|key| crate::base::words::mentions(key, words))
    }
}

/// JSON, or the literals in a program.
pub fn of_code(language: Language, source: &str) -> Vec<Setting> {
    let tokens = Tokens::read(language, source);
    let key_of = |at: usize| {
        let sign = tokens
            .leading(at)
            .find(|&at| lists(": = , ; append extend", tokens.code(at)))?;
        let key = match tokens.code(sign) {
            "," | ";" => return None,
            ":" | "=" if tokens.before(sign) != "+" => sign.checked_sub(1)?,
            _ => sign.checked_sub(2)?,
        };
        Some(tokens.get(key)?.text.to_owned())
    };
    let setting = |at: usize| {
        let token = tokens.get(at)?;
        let is_value =
            matches!(token.kind, Kind::Text | Kind::Number) || lists("true True", token.text);
        (is_value && tokens.code(at + 1) != ":").then(|| {
            let mut keys: Vec<_> = [at]
                .into_iter()
                .chain(tokens.parents(at))
                .filter_map(key_of)
                .collect();
            keys.reverse();
            Setting {
                keys,
                value: token.text.replace("\\\"", "\""),
                line: token.line,
                within: Vec::new(),
            }
        })
    };
    (0..tokens.len()).filter_map(setting).collect()
}

/// YAML, TOML, INI, Makefiles and shell scripts, by their indentation.
pub fn of_lines(source: &str) -> Vec<Setting> {
    let mut settings: Vec<Setting> = Vec::new();
    let mut section = "";
    let mut open: Vec<(usize, &str, usize)> = Vec::new();
    let mut is_continued = false;
    for (raw, line) in source.lines().zip(1..) {
        let text = raw.split(" #").next().unwrap_or(raw).trim();
        if text.is_empty() || text.starts_with(['#', ';']) {
            continue;
        }
        let continues = std::mem::replace(&mut is_continued, text.ends_with('\\'));
        if let Some(last) = settings.last_mut().filter(|_| continues) {
            last.value = format!("{} {text}", last.value.trim_end_matches('\\'));
            continue;
        }
        if raw.starts_with('[') && text.ends_with(']') {
            (section, open) = (text, Vec::new());
            continue;
        }
        let indent = raw.len() - raw.trim_start().len();
        let (indent, text, is_item) = text
            .strip_prefix("- ")
            .map_or((indent, text, false), |item| (indent + 2, item, true));
        open.retain(|(outer, ..)| outer + usize::from(is_item) < indent);
        open.extend(is_item.then_some((indent - usize::from(is_item), "", line)));
        let within = open.iter().map(|(.., line)| *line).collect();
        let is_key = |key: &str| {
            !key.starts_with('-')
                && key
                    .trim()
                    .chars()
                    .all(|c| c.is_alphanumeric() || "_-.\"".contains(c))
        };
        let pair = text
            .split_once(['=', ':'])
            .filter(|(key, value)| is_key(key) && !value.starts_with(':'));
        let (key, value) = pair.unwrap_or(("", text));
        open.push((indent, key.trim(), line));
        let keys = [section]
            .into_iter()
            .chain(open.iter().map(|(_, key, _)| *key));
        let keys = keys
            .filter(|key| !key.is_empty())
            .map(str::to_owned)
            .collect();
        let value = value
            .trim()
            .trim_end_matches(',')
            .trim_matches(['"', '\''])
            .to_owned();
        settings.push(Setting {
            keys,
            value,
            line,
            within,
        });
    }
    settings
}
