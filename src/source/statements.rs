//! The statements inside functions that some lines of a file belong to. They are what line coverage can speak of.

use std::collections::BTreeMap;
use std::ops::Range;

use tree_sitter::Node;

use super::outline::{Grammar, valid_tree};
use super::parts::Point;
use crate::base::words::lists;

const FUNCTIONS: &str = "function_definition function_declaration function_expression method_declaration \
    method_definition generator_function generator_function_declaration arrow_function func_literal";
const OTHER_STATEMENTS: &str = "lexical_declaration variable_declaration short_var_declaration elif_clause except_clause case_clause";
/// Nothing runs for these.
const IDLE: &str = "global_statement nonlocal_statement empty_statement labeled_statement type_alias_declaration \
    interface_declaration const_declaration type_declaration comment";
/// A statement's own text ends at the first of these.
const BODIES: &str = "block statement_block switch_body except_clause finally_clause catch_clause else_clause \
    expression_case type_case default_case communication_case case_clause";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Statement {
    pub start: Point,
    /// The last line of its own text, without the blocks in it. Counted from 0.
    pub last_line: u32,
}

impl Statement {
    /// Counted from 1.
    pub fn line(self) -> u32 {
        self.start.0 + 1
    }
}

/// `lines` are counted from 1. `None` if `source` is no valid code.
pub fn on_lines(grammar: Grammar, source: &str, lines: &[Range<usize>]) -> Option<Vec<Statement>> {
    let tree = valid_tree(grammar, source)?;
    let is_changed = |node: &Node| {
        let (first, last) = (node.start_position().row + 1, node.end_position().row + 1);
        let next = lines.partition_point(|it| it.end <= first);
        let mut near = lines[next..].iter().take_while(|it| it.start <= last);
        near.any(|it| !it.is_empty())
    };
    let mut found = BTreeMap::new();
    // Each node comes with the statement that it is a part of, and with whether it lies in a function.
    let mut pending = vec![(tree.root_node(), None, false)];
    while let Some((node, mut owner, is_in_function)) = pending.pop() {
        let kind = node.kind();
        if lists("comment", kind) || is_docstring(node) {
            continue;
        } else if lists(FUNCTIONS, kind) || lists(IDLE, kind) {
            owner = None;
        } else if is_in_function && (kind.ends_with("_statement") || lists(OTHER_STATEMENTS, kind))
        {
            owner = Some(node);
        } else if lists(BODIES, kind) {
            owner = None;
        }
        let is_word =
            node.child_count() == 0 && node.utf8_text(source.as_bytes()).is_ok_and(has_word);
        if let Some(owner) = owner.filter(|_| is_word || node.is_named() && node.child_count() == 0)
        {
            found.insert(owner.start_byte(), owner);
        }
        let body = lists(FUNCTIONS, kind)
            .then(|| node.child_by_field_name("body"))
            .flatten();
        for child in node.children(&mut node.walk()).filter(is_changed) {
            // An arrow function's expression stands for a statement.
            let own = body.filter(|it| *it == child).or(owner);
            pending.push((child, own, is_in_function || body.is_some()));
        }
    }
    Some(Vec::from_iter(
        found.into_values().map(|it| statement(it, source)),
    ))
}

fn has_word(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

fn is_docstring(node: Node) -> bool {
    node.kind() == "expression_statement"
        && node.named_child_count() == 1
        && node.named_child(0).is_some_and(|it| it.kind() == "string")
}

fn statement(node: Node, source: &str) -> Statement {
    let start = node.start_position();
    let before = source.get(node.start_byte() - start.column..node.start_byte());
    let mut cursor = node.walk();
    let own = (node.children(&mut cursor)).take_while(|it| !lists(BODIES, it.kind()));
    let last_line = own.last().unwrap_or(node).end_position().row;
    Statement {
        start: (
            start.row as u32,
            before.unwrap_or_default().encode_utf16().count() as u32,
        ),
        last_line: last_line as u32,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(grammar: Grammar, source: &str, changed: Range<usize>) -> Vec<u32> {
        let found = on_lines(grammar, source, &[changed]).unwrap();
        Vec::from_iter(found.into_iter().map(Statement::line))
    }

    #[test]
    fn only_what_runs_inside_a_function_counts() {
        let python = "A = 1\ndef f(a):\n    'Doc.'\n    global A\n    # note\n    if a:\n        return g(\n            1)\n    else:\n        pass\n";
        assert_eq!(lines(Grammar::Python, python, 1..11), [6, 7, 10]);
        assert_eq!(lines(Grammar::Python, python, 8..9), [7]);
        assert_eq!(lines(Grammar::Python, python, 7..7), [0; 0]);
        let handler = "def f():\n    try:\n        g()\n    except E:\n        pass\n";
        assert_eq!(lines(Grammar::Python, handler, 4..6), [4, 5]);
        let script =
            "let a = 1;\nconst f = (b) =>\n  b + 1;\nfunction g() {\n  if (a)\n    return 1;\n}\n";
        assert_eq!(lines(Grammar::JavaScript, script, 1..8), [3, 5, 6]);
        let go = "package a\nvar b = 1\nfunc f() int {\n\tc := 1\n\treturn c\n}\n";
        assert_eq!(lines(Grammar::Go, go, 1..7), [4, 5]);
    }
}
