//! The source text of one line or cell: code spans, wrappings, labels and remarks.

use std::collections::HashMap;
use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    Code { source: &'a str, content: &'a str },
}

/// Cuts `text` into code spans and what lies between. Backticks with no partner stay text.
pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.match_indices('`') {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    let mut next_of_length = HashMap::new();
    let partner = |run: &Range<usize>| next_of_length.insert(run.len(), run.clone());
    let partners = Vec::from_iter(runs.iter().rev().map(partner));
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (open, close) in runs.iter().zip(partners.into_iter().rev()) {
        if let Some(close) = close.filter(|_| open.start >= done) {
            pieces.push(Piece::Text(&text[done..open.start]));
            pieces.push(Piece::Code {
                source: &text[open.start..close.end],
                content: text[open.end..close.start].trim(),
            });
            done = close.end;
        }
    }
    pieces.push(Piece::Text(&text[done..]));
    pieces.retain(|piece| *piece != Piece::Text(""));
    pieces
}

pub fn code_spans(text: &str) -> Vec<&str> {
    let content = |piece| match piece {
        Piece::Code { content, .. } => Some(content),
        Piece::Text(_) => None,
    };
    pieces(text).into_iter().filter_map(content).collect()
}

/// The text before the first code span, the span's content, and the text after it.
pub fn around_code(text: &str) -> Option<(&str, &str, &str)> {
    let (before, source, content) = match pieces(text)[..] {
        [Piece::Code { source, content }, ..] => ("", source, content),
        [Piece::Text(before), Piece::Code { source, content }, ..] => (before, source, content),
        _ => return None,
    };
    Some((
        before.trim(),
        content,
        text[before.len() + source.len()..].trim(),
    ))
}

/// The characters outside code spans, with their offsets and the number of brackets around them.
fn prose(text: &str) -> Vec<(usize, char, usize)> {
    let (mut found, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for piece in pieces(text) {
        let (Piece::Text(source) | Piece::Code { source, .. }) = piece;
        if let Piece::Text(_) = piece {
            for (at, c) in source.char_indices() {
                depth = depth.saturating_sub(usize::from(")]}".contains(c)));
                found.push((start + at, c, depth));
                depth += usize::from("([{".contains(c));
            }
        }
        start += source.len();
    }
    found
}

/// Whether every code span and bracket that opens in `text` also closes.
pub fn is_balanced(text: &str) -> bool {
    let prose = prose(text);
    let count = |marks: &str| prose.iter().filter(|(_, c, _)| marks.contains(*c)).count();
    count("`") == 0 && count("([{") <= count(")]}")
}

/// Splits at the `separators` outside code spans and brackets. The parts are not trimmed.
pub fn split<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, c, depth) in prose(text) {
        if depth == 0 && separators.contains(&c) {
            parts.push(&text[start..at]);
            start = at + c.len_utf8();
        }
    }
    parts.push(&text[start..]);
    parts
}

/// `text` without what stands in parentheses.
pub fn without_asides(text: &str) -> String {
    let (mut kept, mut start) = (String::new(), Some(0));
    for (at, c, depth) in prose(text) {
        match (c, depth, start) {
            ('(', 0, Some(from)) => {
                kept.push_str(&text[from..at]);
                start = None;
            }
            (')', 0, None) => start = Some(at + 1),
            _ => {}
        }
    }
    kept + start.map_or("", |from| &text[from..])
}

/// Splits `name — remark` or `name: remark` at the first such mark outside code spans and brackets.
pub fn split_remark(text: &str) -> (&str, Option<&str>) {
    let is_mark = |c| is_dash(c) || c == ':' || c == '→';
    let mark = prose(text).into_iter().find(|&(at, c, depth)| {
        // Only the first of a run of marks is looked at.
        if depth > 0 || !is_mark(c) || text[..at].ends_with(is_mark) {
            return false;
        }
        let (before, after) = (&text[..at], text[at..].trim_start_matches(is_mark));
        let is_apart = after.is_empty() || after.starts_with([' ', '\t', '`']);
        match c {
            '—' | '―' | '→' => true,
            ':' => is_apart || after.starts_with("**") || before.ends_with('`'),
            _ => (is_apart || after.starts_with("> ")) && before.ends_with([' ', '\t', '`', '*']),
        }
    });
    match mark {
        Some((at, ..)) => {
            let remark = text[at..].trim_start_matches(|c| is_mark(c) || c == '>');
            (text[..at].trim(), Some(remark.trim()))
        }
        None => (text.trim(), None),
    }
}

pub fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}')
}

/// Takes off bold marks, curly quotes and `<code>` tags that wrap all of `text`.
pub fn unwrap(text: &str) -> &str {
    const WRAPPINGS: [(&str, &str); 6] = [
        ("**", "**"),
        ("“", "”"),
        ("‘", "’"),
        ("„", "“"),
        ("«", "»"),
        ("<code>", "</code>"),
    ];
    let text = text.trim();
    WRAPPINGS
        .iter()
        .find_map(|(open, close)| {
            let inner = text.strip_prefix(open)?.strip_suffix(close)?;
            // `**/e2e/**` is a glob.
            let is_glob = *open == "**" && inner.starts_with('/');
            (!(inner.is_empty() || inner.contains(close) || is_glob)).then_some(inner)
        })
        .map_or(text, unwrap)
}

/// The name or path in a cell or heading: its code span or link text, or else all before a remark.
pub fn name(text: &str) -> String {
    let head = without_asides(split_remark(unwrap(text)).0);
    let head = unwrap(&head);
    match around_code(head) {
        Some((_, content, _)) => content.to_owned(),
        None => {
            let inside = |open, close| head.strip_prefix(open)?.strip_suffix(close);
            let inner = inside('[', ']')
                .or(inside('"', '"'))
                .or(inside('\'', '\''))
                .or(inside('*', '*'));
            unescape(inner.unwrap_or(head).trim())
        }
    }
}

/// Undoes the escapes that formatters put into paths and globs.
pub fn unescape(text: &str) -> String {
    text.replace("\\_", "_").replace("\\*", "*")
}

/// The letters and digits of `text`, in lower case.
pub fn key(text: &str) -> String {
    letters(text).collect()
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
}

/// Whether `text` is `label`, whatever its case, spacing, emphasis or trailing remark.
pub fn is_label(text: &str, label: &str) -> bool {
    let mut rest = letters(text);
    letters(label).next().is_some()
        && letters(label).all(|letter| rest.next() == Some(letter))
        && (rest.next().is_none() || key(&without_asides(split_remark(text).0)) == key(label))
}
