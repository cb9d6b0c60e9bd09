//! The values in cells and bullets: `none`, commands, lists and fixed words.

use itertools::Itertools;

use super::fault;
use crate::base::error::InputError;
use crate::base::markdown::inline;

/// Whether `text` says that there is nothing: `None.`, `_none_`, `n/a`, a dash, `none (yet)`.
pub fn is_none(text: &str) -> bool {
    const SPELLINGS: [&str; 7] = [
        "none",
        "na",
        "nonerequired",
        "noneneeded",
        "noneyet",
        "notrequired",
        "notneeded",
    ];
    let is_stroke =
        !text.trim().is_empty() && text.trim().trim_matches('`').chars().all(inline::is_dash);
    let head = inline::without_asides(inline::split_remark(text).0);
    let sentence = head.split(". ").next().unwrap_or_default();
    // `./none` and `none/**` are paths.
    let is_path = sentence.contains('/') && !sentence.to_lowercase().contains("n/a");
    is_stroke || (!is_path && SPELLINGS.contains(&&*inline::key(sentence)))
}

/// The command in a cell, whole and unchanged; `None` where the cell says `none`.
pub fn command(cell: &str, line: usize) -> Result<Option<String>, InputError> {
    if is_none(cell) {
        return Ok(None);
    }
    let unclear = |cause: &str| {
        fault(
            line,
            format!("the command cell {cause}"),
            "Write the whole command in one pair of backticks (double ones if it holds a backtick), or write `none`.",
        )
    };
    let cell = inline::unwrap(cell);
    let command = match inline::around_code(cell) {
        Some((_, _, after)) if after.contains('`') => {
            return Err(unclear("has more than one code span"));
        }
        Some((before, command, after)) if is_lead_in(before) && is_remark(after) => command,
        Some(_) => {
            return Err(unclear(
                "has text outside its backticks that may be part of the command",
            ));
        }
        None => bare_command_fault(cell).map_or(Ok(cell), |cause| Err(unclear(cause)))?,
    };
    // A shell runs each of these as nothing, and succeeds.
    if command.is_empty() || command == "." || command.starts_with('#') {
        return Err(unclear("holds no command"));
    }
    if command.contains('\0') {
        return Err(unclear("holds a NUL character"));
    }
    Ok(Some(command.to_owned()))
}

/// Why text with no backticks around it cannot be given to a shell as it is.
pub fn bare_command_fault(text: &str) -> Option<&'static str> {
    const HTML: [&str; 9] = [
        "<br>", "<br/>", "<br />", "&amp;", "&lt;", "&gt;", "&nbsp;", "&vert;", "&#124;",
    ];
    let lower = text.to_lowercase();
    let unquoted: String = text.split(['\'', '"']).step_by(2).collect();
    let ends_in_aside = unquoted.ends_with(')')
        && unquoted
            .split_once(" (")
            .is_some_and(|(head, _)| !head.trim_end().ends_with(['&', '|', ';', '(', '!', '{']));
    if text.contains('`') {
        Some("has a backtick with no partner")
    } else if HTML.iter().any(|mark| lower.contains(mark)) {
        Some("holds HTML")
    } else if unquoted.contains(|c| "“”‘’".contains(c) || (c != '-' && inline::is_dash(c)))
    {
        Some("holds a typographic quote or dash, which means nothing to a shell")
    } else if ends_in_aside {
        Some("ends in a remark")
    } else {
        None
    }
}

fn is_lead_in(text: &str) -> bool {
    let text = text.trim_matches(['*', '_', ' ']);
    text.is_empty() || text.ends_with(':') || ["run", "use"].contains(&&*text.to_lowercase())
}

/// Whether what follows a code span is set off as prose.
fn is_remark(text: &str) -> bool {
    let text = text.trim_start_matches(['*', '_', ' ']);
    let after_dash = text.strip_prefix(inline::is_dash);
    matches!(text, "" | ".")
        || text.starts_with(['(', '—'])
        || after_dash.is_some_and(|rest| rest.starts_with(' '))
}

/// `Unit, E2E` or `unit + e2e`.
pub fn names(cell: &str) -> Vec<String> {
    let cell = with_line_breaks_as_commas(inline::unwrap(cell));
    let parts = inline::split(&cell, &[',', ';', '+']).into_iter();
    let list = parts.map(inline::name).join(",");
    let names = list.split(',').map(|name| name.trim().to_owned());
    names
        .filter(|name| !name.is_empty() && !is_none(name))
        .collect()
}

/// The globs in a cell, which may also hold prose: `src/test_*.py; docstrings in src/*.py`.
pub fn globs(cell: &str) -> Vec<String> {
    if is_none(cell) {
        return Vec::new();
    }
    let cell = with_line_breaks_as_commas(inline::unwrap(cell));
    let mut globs = Vec::new();
    for part in inline::split(&cell, &[',', ';']) {
        let words = inline::split(inline::unwrap(part), &[' ']);
        for word in words.iter().filter(|word| !word.starts_with('(')) {
            if let Some((_, span, _)) = inline::around_code(word) {
                let listed = inline::split(span, &[',']);
                globs.extend(listed.iter().map(|glob| glob.trim().to_owned()));
            } else if words.len() == 1 || word.trim_end_matches('.').contains(['*', '/', '.']) {
                globs.push(inline::unescape(inline::unwrap(word)));
            }
        }
    }
    globs.retain(|glob| !glob.is_empty());
    globs
}

fn with_line_breaks_as_commas(text: &str) -> String {
    text.replace("<br>", ",")
        .replace("<br/>", ",")
        .replace("<br />", ",")
}

/// The value whose word `text` starts with. `ci-only` may be typed `CI only`; `slowly` is not `slow`.
pub fn choice<T: Copy>(
    text: &str,
    what: &str,
    choices: &[(&str, T)],
    line: usize,
) -> Result<T, InputError> {
    let words: Vec<_> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(2)
        .map(inline::key)
        .collect();
    let starts_with = |word: &str| {
        words.first() == Some(&inline::key(word)) || words.concat() == inline::key(word)
    };
    let found = choices.iter().find(|(word, _)| starts_with(word));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
        let value = if text.is_empty() {
            "empty".to_owned()
        } else {
            quoted(text)
        };
        fault(
            line,
            format!("`{what}` is {value}"),
            format!("Start it with one of `{}`.", words.join("`, `")),
        )
    })
}

/// The start of `text`, for a message.
pub fn quoted(text: &str) -> String {
    let text = text.trim();
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
