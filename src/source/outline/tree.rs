//! A syntax tree without comments, whose kinds of node are the same in every language.
//!
//! The nodes lie in one list in the order of the source, so a walk needs no recursion and a parent costs nothing.

use std::iter::successors;

use super::{Definition, Span};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum NodeKind {
    /// With or without a name. A block that Ruby passes to a call is one too.
    Function,
    /// Any type with a name, and Rust's `impl`.
    Class,
    Module,
    /// A decorator or an annotation too.
    Attribute,
    Import,
    /// Of a function, a constructor or a macro.
    Call,
    Arguments,
    /// `a.b`, `a::b` or `a->b`.
    Member,
    Index,
    Name,
    /// A string, a symbol, a pattern or the text in markup. It is one token, whatever it interpolates.
    Text,
    Number,
    /// `true`, `false`, or a word for nothing.
    Constant,
    List,
    Map,
    /// An entry of a map, or a named argument.
    Pair,
    /// A declaration with a value too.
    Assignment,
    Binary,
    Unary,
    /// What leaves a value as it is: brackets, `await`, `&` or a cast.
    Wrapper,
    Block,
    If,
    Unless,
    Else,
    /// An arm of a `switch` or a `match`.
    Case,
    Loop,
    Try,
    /// It handles what the nodes before it in its parent throw.
    Catch,
    Finally,
    With,
    Return,
    /// `break` or `continue`.
    Jump,
    Throw,
    /// The statement of Python and Java.
    Assert,
    /// A keyword, an operator or punctuation.
    Sign,
    /// The body of a Ruby heredoc, which may lie anywhere after its start.
    Heredoc,
    Other,
}

/// What a node is to its parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Name,
    Type,
    Parameters,
    /// Also what an `if` does when its condition holds.
    Body,
    Condition,
    Else,
    Handler,
    Callee,
    /// What a method is called on.
    Object,
    Arguments,
    /// The block after a Ruby call.
    Block,
    Left,
    /// Also the value of a declaration, and what a loop goes through.
    Right,
}

/// Its order is that of the source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(u32);

pub(super) struct StoredNode {
    pub kind: NodeKind,
    pub field: Option<Field>,
    pub depth: u16,
    pub start: u32,
    pub end: u32,
    pub parent: u32,
    /// The index after its last descendant.
    pub past: u32,
}

pub(super) struct SyntaxTree {
    source: String,
    line_ends: Vec<usize>,
    /// The first is the whole file.
    pub nodes: Vec<StoredNode>,
    pub comments: Vec<Span>,
    pub errors: Vec<Span>,
}

impl SyntaxTree {
    pub fn new(source: &str) -> Self {
        let root = StoredNode {
            kind: NodeKind::Block,
            field: None,
            depth: 0,
            start: 0,
            end: source.len() as u32,
            parent: 0,
            past: 1,
        };
        Self {
            source: source.to_owned(),
            line_ends: memchr::memchr_iter(b'\n', source.as_bytes()).collect(),
            nodes: vec![root],
            comments: Vec::new(),
            errors: Vec::new(),
        }
    }

    pub fn root(&self) -> SyntaxNode<'_> {
        self.node(NodeId(0))
    }

    pub fn node(&self, NodeId(index): NodeId) -> SyntaxNode<'_> {
        SyntaxNode { tree: self, index }
    }

    pub fn node_from(&self, offset: usize) -> Option<SyntaxNode<'_>> {
        let index = (self.nodes).partition_point(|it| (it.start as usize) < offset);
        (index < self.nodes.len()).then(|| self.node(NodeId(index as u32)))
    }

    pub fn text(&self, span: &Span) -> &str {
        self.source.get(span.clone()).unwrap_or_default()
    }

    pub fn line(&self, offset: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < offset)
    }

    pub fn comments_above(&self, definition: &Definition) -> &[Span] {
        let before = |offset| self.comments.partition_point(|it| it.start < offset);
        let (mut first, mut start) = (before(definition.span.start), definition.span.start);
        while let Some(comment) = first.checked_sub(1).map(|at| &self.comments[at])
            && self.text(&(comment.end..start)).trim().is_empty()
            && self.line(start) <= self.line(comment.end.saturating_sub(1)) + 1
            && self.starts_line(comment.start)
        {
            (first, start) = (first - 1, comment.start);
        }
        &self.comments[first..before(definition.name_start).max(first)]
    }

    fn starts_line(&self, offset: usize) -> bool {
        let before = self.text(&(0..offset)).trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    }
}

#[derive(Clone, Copy)]
pub struct SyntaxNode<'t> {
    tree: &'t SyntaxTree,
    index: u32,
}

impl PartialEq for SyntaxNode<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.tree, other.tree)
    }
}

impl<'t> SyntaxNode<'t> {
    fn stored(self) -> &'t StoredNode {
        &self.tree.nodes[self.index as usize]
    }

    fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    pub fn id(self) -> NodeId {
        NodeId(self.index)
    }

    pub fn kind(self) -> NodeKind {
        self.stored().kind
    }

    pub fn is(self, kind: NodeKind) -> bool {
        self.kind() == kind
    }

    /// Whether it is this field of its parent.
    pub fn is_field(self, field: Field) -> bool {
        self.stored().field == Some(field)
    }

    pub fn is_literal(self) -> bool {
        use NodeKind::{Constant, Heredoc, Number, Text};
        matches!(self.kind(), Text | Number | Constant | Heredoc)
    }

    pub fn span(self) -> Span {
        self.stored().start as usize..self.stored().end as usize
    }

    /// Its first line, counted from 1.
    pub fn line(self) -> usize {
        self.tree.line(self.span().start)
    }

    /// As it is written.
    pub fn text(self) -> &'t str {
        self.tree.text(&self.span())
    }

    /// A string without its quotes, and a symbol or a variable without its sigil. Escapes stay as they are written.
    pub fn value(self) -> &'t str {
        let text = self.text();
        match self.kind() {
            NodeKind::Text => unquoted(text),
            NodeKind::Name if text.len() > 1 => text.strip_prefix('$').unwrap_or(text),
            _ => text,
        }
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.stored().parent))
    }

    /// From its parent outwards. A tree's depth is bounded.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |node| node.parent())
    }

    /// With its signs.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |index: u32| (index < self.stored().past).then(|| self.at(index));
        successors(within(self.index + 1), move |it| within(it.stored().past))
    }

    /// Its children that are no signs: the statements of a block, the items of a list, the sides of a pair.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        (self.children()).filter(|it| !matches!(it.kind(), NodeKind::Sign | NodeKind::Heredoc))
    }

    pub fn field(self, field: Field) -> Option<Self> {
        self.parts().find(|part| part.is_field(field))
    }

    /// The children of its parent that come before it, the nearest first.
    pub fn preceding(self) -> impl Iterator<Item = Self> {
        let previous = |node: &Self| {
            let last = node.at(node.index.checked_sub(1)?);
            let mut outwards = [last].into_iter().chain(last.ancestors());
            let level = outwards.find(|it| it.stored().depth <= node.stored().depth)?;
            (level.stored().depth == node.stored().depth).then_some(level)
        };
        successors(previous(&self), previous)
    }

    /// Itself and all below it, in the order of the source.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.index..self.stored().past).map(move |index| self.at(index))
    }

    pub fn is_token(self) -> bool {
        self.stored().past == self.index + 1 && self.index > 0
    }

    pub fn tokens(self) -> impl DoubleEndedIterator<Item = Self> {
        self.descendants().filter(|node| node.is_token())
    }

    /// What is the same for two nodes that differ only in comments and layout: each token, with its depth.
    pub fn code(self) -> impl Iterator<Item = (u16, &'t str)> {
        (self.tokens()).map(move |it| (it.stored().depth - self.stored().depth, it.text()))
    }

    /// The first of its own signs, such as the operator of a comparison.
    pub fn operator(self) -> &'t str {
        (self.children().find(|it| it.is(NodeKind::Sign))).map_or("", Self::text)
    }

    /// The value inside its wrappers.
    pub fn unwrapped(self) -> Self {
        let inner = |node: &Self| {
            node.is(NodeKind::Wrapper).then_some(())?;
            let named = node.field(Field::Body).or_else(|| node.field(Field::Right));
            named.or_else(|| node.parts().next())
        };
        successors(Some(self), inner).last().unwrap_or(self)
    }

    /// The outermost wrapper around it, or itself.
    pub fn wrapped(self) -> Self {
        let wrappers = self.ancestors().take_while(|it| it.is(NodeKind::Wrapper));
        wrappers.last().unwrap_or(self)
    }

    /// The key and the value of a pair, the target and the value of an assignment, or two operands.
    pub fn sides(self) -> Option<(Self, Self)> {
        let named = self.field(Field::Left).or_else(|| self.field(Field::Name));
        let left = named.or_else(|| self.parts().next())?;
        let unnamed = || self.parts().last().filter(|it| !it.is_field(Field::Type));
        let right = self.field(Field::Right).or_else(unnamed)?;
        (left != right).then_some((left, right))
    }

    /// Whether its value goes unused, or is all that a function does.
    pub fn is_statement(self) -> bool {
        use NodeKind::{Block, Case, Catch, Else, Finally, Try};
        let whole = self.wrapped();
        let holds_statements =
            |it: Self| matches!(it.kind(), Block | Case | Else | Try | Catch | Finally);
        whole.is_field(Field::Body)
            || whole.is_field(Field::Else)
            || whole.parent().is_some_and(holds_statements)
    }

    /// Whether it is a literal that counts as true or as false.
    pub fn truth(self) -> Option<bool> {
        let node = self.unwrapped();
        match node.kind() {
            NodeKind::Constant => Some(node.text().eq_ignore_ascii_case("true")),
            NodeKind::Number => Some(node.text() != "0"),
            NodeKind::Text => Some(!node.value().is_empty()),
            NodeKind::Unary if matches!(node.operator(), "!" | "not") => {
                node.parts().next()?.truth().map(|truth| !truth)
            }
            NodeKind::Binary => {
                let deciding = match node.operator() {
                    "||" | "or" => true,
                    "&&" | "and" => false,
                    _ => return None,
                };
                let (left, right) = node.sides()?;
                let sides = [left.truth(), right.truth()];
                (sides.contains(&Some(deciding)).then_some(deciding)).or(sides[0].and(sides[1]))
            }
            _ => None,
        }
    }
}

fn unquoted(literal: &str) -> &str {
    let text = literal.strip_prefix(':').unwrap_or(literal);
    let quoted = text.trim_start_matches(|c| "rbfucRBFU#".contains(c));
    let Some(quote) = quoted.chars().next().filter(|c| "\"'`".contains(*c)) else {
        return text;
    };
    let quoted = quoted.trim_end_matches('#');
    let is_triple = quoted.len() >= 6 && quoted.chars().take(3).all(|c| c == quote);
    let width = if is_triple { 3 } else { 1 };
    (quoted.get(width..quoted.len() - width)).unwrap_or(text)
}
