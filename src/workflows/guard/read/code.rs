//! The forms in which pieces of code are compared.

use std::collections::BTreeSet;

use crate::base::words::lists;
use crate::source::outline::{NodeKind, SyntaxNode, fits};

/// Names that say nothing about what a test is for.
const FILLER: &str = "self this t to err Errorf Fatalf Fatal require _";
const LONGEST_EXCERPT: usize = 80;

/// Tokens, without what formatters add, remove and respell.
pub type Code<'a> = Vec<&'a str>;

/// Names and values.
pub type Terms<'a> = BTreeSet<&'a str>;

fn tokens<'a>(
    nodes: impl IntoIterator<Item = SyntaxNode<'a>>,
) -> impl Iterator<Item = SyntaxNode<'a>> {
    nodes.into_iter().flat_map(SyntaxNode::tokens)
}

pub fn code<'a>(nodes: impl IntoIterator<Item = SyntaxNode<'a>>) -> Code<'a> {
    let is_layout = |it: &SyntaxNode| {
        it.is(NodeKind::Sign) && matches!(it.text(), "," | ";" | "(" | ")" | "{" | "}" | "pass")
    };
    let mut code = Vec::new();
    for token in tokens(nodes).filter(|it| !is_layout(it)) {
        match token.value() {
            lines if lines.contains('\n') => code.extend(lines.split_whitespace()),
            value => code.push(value),
        }
    }
    code
}

pub fn terms<'a>(nodes: impl IntoIterator<Item = SyntaxNode<'a>>) -> Terms<'a> {
    let is_term = |it: &SyntaxNode| match it.kind() {
        NodeKind::Name => !lists(FILLER, it.value()) && !fits("assert* expect to*", it.value()),
        _ => it.is_literal(),
    };
    tokens(nodes)
        .filter(is_term)
        .map(SyntaxNode::value)
        .collect()
}

/// The strings and numbers.
pub fn values<'a>(nodes: impl IntoIterator<Item = SyntaxNode<'a>>) -> Terms<'a> {
    let is_value = |it: &SyntaxNode| it.is_literal() && !it.is(NodeKind::Constant);
    tokens(nodes)
        .filter(is_value)
        .map(SyntaxNode::value)
        .collect()
}

/// From 0 for nothing in common to 100 for the same terms.
pub fn likeness(a: &Terms, b: &Terms) -> usize {
    200 * a.intersection(b).count() / (a.len() + b.len()).max(1)
}

/// How many in a hundred of the terms of `part` are in `whole`.
pub fn coverage(part: &Terms, whole: &Terms) -> usize {
    100 * part.intersection(whole).count() / part.len().max(1)
}

pub fn number(node: SyntaxNode) -> Option<f64> {
    let text = node.unwrapped().text();
    let is_numeric = node
        .tokens()
        .take(8)
        .all(|it| it.is(NodeKind::Number) || it.is(NodeKind::Sign));
    let digits = is_numeric.then(|| text.replace('_', ""))?;
    // What follows the digits is a type, as in `5u64` and `5L`.
    let end = digits.find(|c: char| c.is_alphabetic() && !"eE".contains(c));
    digits.get(..end.unwrap_or(digits.len()))?.parse().ok()
}

/// `text` on one line, and short enough for a finding.
pub fn excerpt(text: &str) -> String {
    excerpt_from(text, 0)
}

/// Excerpts of two texts that show where they first differ.
pub fn excerpts(old: &str, new: &str) -> [String; 2] {
    let same = on_one_line(old)
        .zip(on_one_line(new))
        .take_while(|(a, b)| a == b)
        .count();
    let start = if same < LONGEST_EXCERPT * 3 / 4 {
        0
    } else {
        same - LONGEST_EXCERPT / 4
    };
    [old, new].map(|text| excerpt_from(text, start))
}

fn on_one_line(text: &str) -> impl Iterator<Item = char> {
    (text
        .split_whitespace()
        .flat_map(|word| [' '].into_iter().chain(word.chars())))
    .skip(1)
}

fn excerpt_from(text: &str, start: usize) -> String {
    let mut rest = on_one_line(text).skip(start);
    let shown = String::from_iter(rest.by_ref().take(LONGEST_EXCERPT));
    let dots = |is_cut| if is_cut { "..." } else { "" };
    format!("{}{shown}{}", dots(start > 0), dots(rest.next().is_some()))
}
