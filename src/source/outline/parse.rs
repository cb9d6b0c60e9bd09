//! From text to a [`SyntaxTree`], by way of tree-sitter.

use std::borrow::Cow;
use std::collections::HashMap;
use std::iter::{once, once_with};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Language, ParseOptions, ParseState, Parser, TreeCursor};

use super::languages::{Grammar, LanguageRules};
use super::tree::{Field, NodeKind, StoredNode, SyntaxTree};
use crate::base::words::lists;

/// What is nested deeper counts as an error. This bounds every walk towards the root, and every recursion.
const DEEPEST: usize = 500;
/// Each macro inside another is parsed once more.
const DEEPEST_MACRO: usize = 6;
/// Recovering from errors can take tree-sitter very long. Valid code takes a small part of this.
const TIME_LIMIT: Duration = Duration::from_secs(10);
const TIME_LIMIT_PER_BYTE: Duration = Duration::from_micros(10);

/// Takes the first reading in which `source` is valid, or else the one with the least in error.
///
/// Each of the grammar's dialects is tried on the text as it is, and then with what the grammar lacks respelled.
pub fn parse(grammar: Grammar, source: &str) -> SyntaxTree {
    let deadline = Instant::now() + TIME_LIMIT + TIME_LIMIT_PER_BYTE * source.len() as u32;
    let damage = |tree: &SyntaxTree| tree.errors.iter().map(|it| it.len() + 1).sum::<usize>();
    let mut best: Option<SyntaxTree> = None;
    let respelled = once_with(|| respelled(grammar.rules(), source)).flatten();
    for text in once(Cow::Borrowed(source)).chain(respelled.map(Cow::Owned)) {
        for dialect in grammar.dialects() {
            let tree = TreeBuilder::new(grammar.rules(), source, deadline).build(&dialect, &text);
            if tree.errors.is_empty() {
                return tree;
            }
            best = best.filter(|it| damage(it) <= damage(&tree)).or(Some(tree));
        }
    }
    best.unwrap_or_else(|| SyntaxTree::new(source))
}

/// tree-sitter's own tree of `source`, if that is valid in some reading.
pub fn valid_tree(grammar: Grammar, source: &str) -> Option<tree_sitter::Tree> {
    let mut builder = TreeBuilder::new(grammar.rules(), "", Instant::now() + TIME_LIMIT);
    let respelled = once_with(|| respelled(grammar.rules(), source)).flatten();
    let mut texts = once(Cow::Borrowed(source)).chain(respelled.map(Cow::Owned));
    texts.find_map(|text| {
        grammar.dialects().iter().find_map(|dialect| {
            builder.parser.set_language(dialect).ok()?;
            (builder.parse(&text)).filter(|tree| !tree.root_node().has_error())
        })
    })
}

/// `source` with each byte in its place, so that a tree of the one fits the other. `None` if nothing would change.
fn respelled(rules: &LanguageRules, source: &str) -> Option<String> {
    let mut bytes = source.as_bytes().to_vec();
    for (pattern, filler) in rules.respellings {
        for found in pattern().captures_iter(source) {
            if let Some(part) = found.get(1) {
                bytes[part.range()].fill(*filler);
            }
        }
    }
    String::from_utf8(bytes).ok().filter(|text| text != source)
}

/// What becomes of a node of tree-sitter's.
#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    Keep(NodeKind),
    /// Its children take its place.
    Dissolve,
    Comment,
    /// The tokens that a Rust macro or attribute is given, which the grammar leaves unparsed.
    Reparse,
}

/// Where the text of a tree of tree-sitter's lies in the source.
#[derive(Clone, Copy, Default)]
struct Embedding {
    offset: usize,
    /// How many macros are around it.
    level: usize,
}

/// What a node is added to.
#[derive(Clone, Copy, Default)]
struct Slot {
    parent: u32,
    /// That of a dissolved node, which its children inherit.
    field: Option<Field>,
}

struct TreeBuilder<'s> {
    rules: &'static LanguageRules,
    source: &'s str,
    deadline: Instant,
    parser: Parser,
    treatments: HashMap<u16, Treatment>,
    tree: SyntaxTree,
}

impl<'s> TreeBuilder<'s> {
    fn new(rules: &'static LanguageRules, source: &'s str, deadline: Instant) -> Self {
        Self {
            rules,
            source,
            deadline,
            parser: Parser::new(),
            treatments: HashMap::new(),
            tree: SyntaxTree::new(source),
        }
    }

    /// `text` is the source, perhaps respelled.
    fn build(mut self, dialect: &Language, text: &str) -> SyntaxTree {
        let is_ready = self.parser.set_language(dialect).is_ok();
        match is_ready.then(|| self.parse(text)).flatten() {
            Some(parsed) => {
                self.add(parsed.walk(), Slot::default(), Embedding::default());
                // A missing token that the grammar hides has no node.
                if parsed.root_node().has_error() && self.tree.errors.is_empty() {
                    self.tree.errors.push(innermost_error(parsed.root_node()));
                }
            }
            None => self.tree.errors.push(0..self.source.len()),
        }
        let nodes = &mut self.tree.nodes;
        for index in (1..nodes.len()).rev() {
            let (parent, past) = (nodes[index].parent as usize, nodes[index].past);
            nodes[parent].past = nodes[parent].past.max(past);
        }
        self.tree
    }

    fn parse(&mut self, text: &str) -> Option<tree_sitter::Tree> {
        let deadline = self.deadline;
        let mut progress = |_: &ParseState| match Instant::now() < deadline {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
        let options = ParseOptions::new().progress_callback(&mut progress);
        self.parser.reset();
        self.parser
            .parse_with_options(&mut read, None, Some(options))
    }

    /// Adds the node at `cursor`, with all below it.
    fn add(&mut self, mut cursor: TreeCursor, top: Slot, embedding: Embedding) {
        let mut slots = Vec::new();
        loop {
            let slot = slots.last().copied().unwrap_or(top);
            if let Some(inner) = self.add_one(&cursor, slot, embedding)
                && cursor.goto_first_child()
            {
                slots.push(inner);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if slots.pop().is_none() || !cursor.goto_parent() {
                    return;
                }
            }
        }
    }

    /// Returns the slot for the node's children, unless they are to be left out.
    fn add_one(&mut self, cursor: &TreeCursor, slot: Slot, embedding: Embedding) -> Option<Slot> {
        use NodeKind::{Constant, Heredoc, Name, Number, Other, Pair, Sign, Text};
        let node = cursor.node();
        let span = node.start_byte() + embedding.offset..node.end_byte() + embedding.offset;
        let depth = self.tree.nodes[slot.parent as usize].depth + 1;
        let is_too_deep = usize::from(depth) > DEEPEST;
        if is_too_deep || ((node.is_error() || node.is_missing()) && embedding.level == 0) {
            self.tree.errors.push(span.clone());
        }
        let text = self.source.get(span.clone())?;
        let field = cursor.field_name().and_then(field_named).or(slot.field);
        let kind = match self.treatment(node) {
            _ if text.trim().is_empty() => return None,
            _ if is_too_deep => Text,
            Treatment::Comment => {
                self.tree.comments.push(span);
                return None;
            }
            Treatment::Keep(Pair) if node.named_child_count() == 1 => {
                return Some(Slot { field, ..slot });
            }
            Treatment::Dissolve => return Some(Slot { field, ..slot }),
            Treatment::Keep(kind) => kind,
            Treatment::Reparse => match self.add_macro_input(&span, slot.parent, embedding) {
                Some(()) => return None,
                None => Other,
            },
        };
        let index = self.tree.nodes.len() as u32;
        let is_input = self.treatment(node) == Treatment::Reparse;
        self.tree.nodes.push(StoredNode {
            kind: if kind == Name && text == "undefined" {
                Constant
            } else {
                kind
            },
            field: is_input.then_some(Field::Arguments).or(field),
            depth,
            start: span.start as u32,
            end: span.end as u32,
            parent: slot.parent,
            past: index + 1,
        });
        (!matches!(kind, Name | Text | Number | Constant | Heredoc | Sign)).then_some(Slot {
            parent: index,
            field: None,
        })
    }

    /// Adds the tokens at `span` as arguments, a list or a block, if they can be read as such.
    fn add_macro_input(&mut self, span: &super::Span, parent: u32, outer: Embedding) -> Option<()> {
        let text = self.source.get(span.clone())?;
        let is_part_of_input = self.tree.nodes[parent as usize].field == Some(Field::Arguments)
            && self.tree.nodes[parent as usize].kind == NodeKind::Other;
        if outer.level >= DEEPEST_MACRO || is_part_of_input {
            return None;
        }
        let callee = if text.starts_with('(') { 'f' } else { ' ' };
        let parsed = self.parse(&format!("{callee}{text};"))?;
        let input = parsed
            .root_node()
            .descendant_for_byte_range(1, 1 + text.len())?;
        // Macros that make tests have a syntax of their own around ordinary code.
        let holds_tests =
            text.starts_with('{') && (text.contains("#[test]") || text.contains("assert"));
        if input.byte_range() != (1..1 + text.len())
            || (parsed.root_node().has_error() && !holds_tests)
        {
            return None;
        }
        let embedding = Embedding {
            offset: span.start.checked_sub(1)?,
            level: outer.level + 1,
        };
        let field = Some(Field::Arguments);
        self.add(input.walk(), Slot { parent, field }, embedding);
        Some(())
    }

    fn treatment(&mut self, node: tree_sitter::Node) -> Treatment {
        if !node.is_named() {
            return Treatment::Keep(NodeKind::Sign);
        }
        let (rules, name) = (self.rules, node.kind());
        *self.treatments.entry(node.kind_id()).or_insert_with(|| {
            let listed = rules.kinds.iter().find(|(_, names)| lists(names, name));
            match listed {
                Some((kind, _)) => Treatment::Keep(*kind),
                None if name.ends_with("comment") => Treatment::Comment,
                None if name == "token_tree" => Treatment::Reparse,
                None if lists(rules.dissolved, name) => Treatment::Dissolve,
                None => Treatment::Keep(NodeKind::Other),
            }
        })
    }
}

fn innermost_error(root: tree_sitter::Node) -> super::Span {
    let inwards = std::iter::successors(Some(root), |node| {
        let mut cursor = node.walk();
        node.children(&mut cursor).find(|child| child.has_error())
    });
    inwards.last().unwrap_or(root).byte_range()
}

/// The grammars agree on the names of fields well enough for one table.
fn field_named(name: &str) -> Option<Field> {
    Some(match name {
        "name" => Field::Name,
        "type" | "superclass" | "superclasses" | "exceptions" => Field::Type,
        "parameters" | "parameter" => Field::Parameters,
        "body" | "consequence" => Field::Body,
        "condition" => Field::Condition,
        "alternative" => Field::Else,
        "handler" => Field::Handler,
        "function" | "method" | "macro" | "constructor" => Field::Callee,
        "object" | "receiver" | "scope" | "module_name" => Field::Object,
        "arguments" => Field::Arguments,
        "block" => Field::Block,
        "left" | "key" | "pattern" => Field::Left,
        "right" | "value" => Field::Right,
        _ => return None,
    })
}
