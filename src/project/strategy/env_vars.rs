//! The variable names in an `Env vars` bullet, among remarks and values.

use itertools::Itertools;

use super::bullets::BulletEntry;
use super::{cell, fault};
use crate::base::error::InputError;
use crate::base::markdown::inline;
use crate::base::shell::is_name;

/// Words that may stand before or between names.
const FILLERS: [&str; 9] = [
    "", "and", "also", "plus", "both", "set", "export", "needs", "requires",
];

pub fn read(entries: &[BulletEntry]) -> Result<Vec<String>, InputError> {
    let mut names = Vec::new();
    for entry in entries {
        entry.check_is_balanced()?;
        let text = inline::without_asides(&entry.text).replace("<br>", ";");
        let mut in_remark = false;
        for part in inline::split(&text, &[',', ';']) {
            let (head, remark) = inline::split_remark(part);
            let (listed, prose) = leading_names(head, in_remark);
            let is_prose_alone = listed.is_empty() && !prose.is_empty() && !in_remark;
            let may_go_on = matches!(prose[..], ["or", word, ..] | [word, ..] if word.len() > 1 && is_capitals(&bare(word)));
            let mut unread = prose
                .iter()
                .copied()
                .chain(words(remark.unwrap_or_default()));
            if is_prose_alone || may_go_on || unread.any(may_be_name) {
                return Err(fault(
                    entry.line,
                    format!(
                        "cannot tell which variables {} asks for",
                        cell::quoted(part)
                    ),
                    "List their names with commas between, and put remarks in parentheses.",
                ));
            }
            in_remark = remark.is_some() || !prose.is_empty();
            names.extend(listed);
        }
    }
    Ok(names.into_iter().unique().collect())
}

/// The names that `text` starts with, and the words after them.
fn leading_names(text: &str, in_remark: bool) -> (Vec<String>, Vec<&str>) {
    let mut words = words(text);
    words.retain(|word| {
        word.contains('`') || is_capitals(word) || !FILLERS.contains(&&*inline::key(word))
    });
    let all_capitals = words.iter().all(|word| is_capitals(&bare(word)));
    let mut names = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let is_code = word.contains('`');
        let content = inline::unwrap(word).replace('`', "");
        let listed: Vec<_> = if content.contains('=') {
            assigned(&content)
        } else {
            inline::split(&content, &[',', ' ', '/'])
                .into_iter()
                .map(bare)
                .filter(|name| !name.is_empty())
                .collect()
        };
        // `TOKEN` and `http_proxy` are names, but the `API` of "API key" is not.
        let is_set_apart = is_code || all_capitals || (words.len() == 1 && !in_remark);
        let is_name = |name: &String| is_name(name) && (is_set_apart || name.contains('_'));
        if listed.is_empty() || !listed.iter().all(is_name) {
            return (names, words.split_off(at));
        }
        names.extend(listed);
    }
    (names, Vec::new())
}

fn may_be_name(word: &str) -> bool {
    let name = bare(word);
    is_unmistakable(&name) || (word.contains('`') && is_capitals(&name))
}

/// The names in `A=1 B=2` or `export A=1`.
fn assigned(text: &str) -> Vec<String> {
    text.split_whitespace()
        .filter(|word| word.contains('='))
        .map(bare)
        .collect()
}

fn words(text: &str) -> Vec<&str> {
    inline::split(text, &[' ', '\t'])
        .into_iter()
        .filter(|word| !word.is_empty())
        .collect()
}

/// `NAME`, from `${NAME}`, `**NAME**`, `NAME=value` and the like.
fn bare(word: &str) -> String {
    let name = word.split('=').next().unwrap_or_default();
    inline::unescape(name.trim_matches(|c| "`*${}.:\"'“”‘’".contains(c)))
}

fn is_capitals(name: &str) -> bool {
    is_name(name) && !name.contains(char::is_lowercase)
}

/// Whether `word` can hardly be anything but a variable's name.
pub fn is_unmistakable(word: &str) -> bool {
    is_capitals(word) && word.contains('_')
}
