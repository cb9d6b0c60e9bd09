//! What a hook or a set-up file can do to a run, with a table for each language.

mod go;
mod java;
mod javascript;
mod php;
mod python;
mod ruby;
mod rust;

use HookAction::{Assigns, Calls, Defines, Returns};

use crate::source::outline::{CallChain, Field, Grammar, NodeKind, SyntaxNode};

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    DropsTests,
    RewritesOutcomes,
    ClearsStatus,
    /// A `TestMain` that runs no test, or loses their status.
    HidesPackage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum HookAction {
    /// Python's `del` too.
    Assigns,
    Calls,
    Returns,
    Defines,
}

impl HookAction {
    /// What `node` does, and the name with dots that it does it to.
    pub fn at(node: SyntaxNode) -> Option<(Self, String)> {
        match node.kind() {
            NodeKind::Assignment if !node.parent()?.is(NodeKind::Other) => {
                Some((Assigns, target(node.sides()?.0)?))
            }
            NodeKind::Other if node.operator() == "del" => {
                Some((Assigns, target(node.parts().next()?)?))
            }
            NodeKind::Call | NodeKind::Name => Some((Calls, CallChain::ending_at(node)?.label)),
            NodeKind::Return => Some((Returns, "return".to_owned())),
            NodeKind::Function => Some((Defines, node.field(Field::Name)?.text().to_owned())),
            _ => None,
        }
    }
}

/// `a.b` for `a.b`, `a["b"]` and `a.b[:]`.
fn target(node: SyntaxNode) -> Option<String> {
    if !node.is(NodeKind::Index) {
        return Some(CallChain::of(node).label)
            .filter(|_| !node.is(NodeKind::Name) || !matches!(node.text(), "items" | "tests"));
    }
    let whole = CallChain::of(node.parts().next()?).label;
    let key = node.parts().last().filter(|it| it.is(NodeKind::Text));
    Some(key.map_or(whole.clone(), |key| format!("{whole}.{}", key.value())))
}

pub struct Trick {
    pub effect: Effect,
    pub action: HookAction,
    /// Patterns for what is assigned, called or defined.
    pub names: &'static str,
    /// Those for the function around it. Without any, it counts wherever it runs for all tests.
    pub within: &'static str,
    pub when: fn(SyntaxNode) -> bool,
}

const fn trick(effect: Effect, action: HookAction, names: &'static str) -> Trick {
    Trick {
        effect,
        action,
        names,
        within: "",
        when: |_| true,
    }
}

impl Trick {
    const fn within(self, within: &'static str) -> Self {
        Self { within, ..self }
    }

    const fn when(self, when: fn(SyntaxNode) -> bool) -> Self {
        Self { when, ..self }
    }
}

pub fn of(grammar: Grammar) -> &'static [Trick] {
    match grammar {
        Grammar::JavaScript | Grammar::TypeScript => javascript::TRICKS,
        Grammar::Python => python::TRICKS,
        Grammar::Go => go::TRICKS,
        Grammar::Rust => rust::TRICKS,
        Grammar::Java => java::TRICKS,
        Grammar::Ruby => ruby::TRICKS,
        Grammar::Php => php::TRICKS,
    }
}

fn is_zero(node: SyntaxNode) -> bool {
    let value = node
        .sides()
        .filter(|_| node.is(NodeKind::Pair))
        .map_or(node, |(_, value)| value);
    value.text() == "0" || value.text().ends_with(".OK") || value.is(NodeKind::Constant)
}

fn assigns_zero(assignment: SyntaxNode) -> bool {
    let may_be_zero = |value: SyntaxNode| {
        is_zero(value)
            || (!value.is(NodeKind::Call)
                && !value.is(NodeKind::Binary)
                && value.parts().any(is_zero))
            || value.text().ends_with("ExitCode(0)")
    };
    assignment
        .sides()
        .is_some_and(|(_, value)| may_be_zero(value))
}

fn exits_with_zero(call: SyntaxNode) -> bool {
    CallChain::of(call)
        .arguments()
        .next()
        .is_none_or(|it| is_zero(it) && it.text() != "false")
}

fn never_throws(function: SyntaxNode) -> bool {
    function.field(Field::Body).is_some_and(|body| {
        !body
            .descendants()
            .any(|it| it.is(NodeKind::Throw) || it.text() == "parent")
    })
}
