//! The functions that tests define for themselves: those that assert, and those that only seem to.

use std::collections::HashSet;

use super::ParsedTestFile;
use super::handler::LOGGING;
use crate::base::words::lists;
use crate::source::outline::{
    CallChain, DefinitionKind, Field, NodeId, NodeKind, Outline, SyntaxNode,
};

/// What a function of the tests' own may be called on.
const OWNERS: &str = "self this static s suite global globalThis";

/// The names of the functions in the changed files that assert.
pub type AssertingHelpers<'a> = HashSet<&'a str>;

pub fn asserting_helpers<'a>(
    files: impl Iterator<Item = &'a ParsedTestFile<'a>>,
) -> AssertingHelpers<'a> {
    let in_file = |file: &'a ParsedTestFile| {
        file.outline.definitions.iter().filter(move |it| {
            it.kind == DefinitionKind::Function
                && file.is_test_code(it.span.start)
                && file.asserts_in(&it.span)
        })
    };
    files.flat_map(in_file).map(|it| &*it.name).collect()
}

/// The name that `chain` calls, if it may be a function of the tests' own.
pub fn own_function<'a>(chain: &CallChain<'a>) -> Option<&'a str> {
    match chain.links[..] {
        [function] => Some(function.name),
        [owner, method] if lists(OWNERS, owner.name) => Some(method.name),
        _ => None,
    }
}

/// The names that a file gives to what cannot fail, as in `const expect = () => stub`, each with its scope.
pub struct StandIns(HashSet<(String, Option<NodeId>)>);

impl StandIns {
    pub fn of(outline: &Outline) -> Self {
        let stand_in = |node: SyntaxNode| {
            let name = stand_in_name(node)?;
            Some((
                without_owner(&CallChain::of(name).label).to_owned(),
                scopes(node).next()?,
            ))
        };
        Self(outline.root().descendants().filter_map(stand_in).collect())
    }

    pub fn is_called_by(&self, chain: &CallChain) -> bool {
        let label = without_owner(&chain.label);
        let first = label.split('.').next().unwrap_or(label);
        let is_in = |scope| {
            [label, first]
                .iter()
                .any(|&name| self.0.contains(&(name.to_owned(), scope)))
        };
        !self.0.is_empty() && scopes(chain.node).any(is_in)
    }
}

fn stand_in_name(node: SyntaxNode) -> Option<SyntaxNode> {
    let acts = |it: SyntaxNode| match it.kind() {
        NodeKind::Call => !CallChain::of(it).fits(LOGGING),
        kind => matches!(kind, NodeKind::Throw | NodeKind::Assert),
    };
    let (name, is_idle) = match node.kind() {
        NodeKind::Assignment => {
            let (name, value) = node.sides()?;
            let is_callable =
                matches!(value.unwrapped().kind(), NodeKind::Function | NodeKind::Map);
            (name, is_callable && !value.descendants().any(acts))
        }
        // A macro's body is not parsed, so only one that replaces the standard library's counts.
        NodeKind::Function if node.operator() == "macro_rules!" => {
            let name = node.field(Field::Name)?;
            (name, lists("assert assert_eq assert_ne", name.text()))
        }
        NodeKind::Function => {
            let has_body = node.field(Field::Body).is_some() || node.text().ends_with("end");
            (
                node.field(Field::Name)?,
                has_body && !node.descendants().any(acts),
            )
        }
        _ => return None,
    };
    is_idle.then_some(name)
}

/// From the inside out. The last is `None`, for the file.
fn scopes(node: SyntaxNode) -> impl Iterator<Item = Option<NodeId>> {
    let is_scope = |it: &SyntaxNode| {
        matches!(
            it.kind(),
            NodeKind::Function | NodeKind::Class | NodeKind::Map
        )
    };
    node.ancestors()
        .filter(is_scope)
        .map(|it| Some(it.id()))
        .chain([None])
}

fn without_owner(label: &str) -> &str {
    let owned = label
        .split_once('.')
        .filter(|(owner, _)| lists(OWNERS, owner));
    owned.map_or(label, |(_, rest)| rest)
}
