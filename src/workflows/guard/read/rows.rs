//! The tables that drive tests, each row of which is a case.

use std::collections::{BTreeMap, HashSet};

use super::ParsedTestFile;
use super::bindings::Bindings;
use super::slice::Slice;
use crate::base::words::{lists, mentions};
use crate::source::outline::{
    CallChain, DefinitionKind, Field, Grammar, NodeKind, Span, SyntaxNode,
};

/// Calls and attributes that are given a table.
const TAKE_TABLE: &str = "each for with parametrize expand CsvSource ValueSource";
/// Those that are one row.
const ARE_ROW: &str = "case test_case TestWith arguments Arguments.of Arguments.arguments";
/// Methods that go through what they are called on.
const ITERATE: &str = "forEach for_each each each_pair each_with_index";

/// Each table with its rows, in order. A row that stands alone is a table of its own.
pub fn tables<'a>(
    file: &'a ParsedTestFile,
    bindings: &Bindings<'a>,
) -> Vec<(SyntaxNode<'a>, Vec<SyntaxNode<'a>>)> {
    let outline = &file.outline;
    let tests = Vec::from_iter(outline.tests().map(|test| test.span.start));
    let tests_in = |span: &Span| {
        let next = tests.get(tests.partition_point(|&start| start <= span.start));
        file.asserts_in(span) || next.is_some_and(|start| span.contains(start))
    };
    let (mut given, mut single) = (Vec::new(), Vec::new());
    for node in outline.root().descendants() {
        let chain = match node.kind() {
            NodeKind::Attribute => Some(CallChain::of(node)),
            NodeKind::Call => CallChain::ending_at(node),
            NodeKind::Loop if outline.grammar == Grammar::Go || tests_in(&node.span()) => {
                let source = node.field(Field::Right).or_else(|| node.parts().next());
                given.extend(source.map(|it| (iterated(it), Slice::of(it))));
                continue;
            }
            _ => {
                given.extend(provided(file, node).map(|it| (it, Slice::ALL)));
                let is_yield = outline.grammar == Grammar::Php
                    && node.is(NodeKind::Other)
                    && node.operator() == "yield";
                single.extend(is_yield.then_some(node));
                continue;
            }
        };
        let Some(chain) = chain else { continue };
        single.extend(chain.fits(ARE_ROW).then_some(node));
        let is_declaration = node.is(NodeKind::Attribute)
            || outline
                .definition_at(node.span().start)
                .is_some_and(|at| outline.definitions[at].node == node.id());
        for link in chain
            .links
            .iter()
            .filter(|link| is_declaration && lists(TAKE_TABLE, link.name))
        {
            let table = link
                .arguments()
                .nth(usize::from(link.name == "parametrize"));
            let table = table.map(|it| {
                it.sides()
                    .filter(|_| it.is(NodeKind::Pair))
                    .map_or(it, |(_, value)| value)
            });
            given.extend(table.map(|it| match Slice::of(it) {
                Slice::ALL => (it, Slice::ALL),
                slice => (iterated(it), slice),
            }));
        }
        if !is_declaration && lists(ITERATE, chain.last_word()) && tests_in(&node.span()) {
            given.push((iterated(node), Slice::of(node)));
        }
    }
    let mut slices = BTreeMap::new();
    for (named, slice) in given {
        let table = items(bindings.resolve(named));
        let is_list = matches!(
            table.kind(),
            NodeKind::List | NodeKind::Map | NodeKind::Arguments
        );
        let has_fields = || table.parts().next().is_some_and(|it| !it.is_token());
        if is_list
            && (outline.grammar != Grammar::Go
                || has_fields()
                || table
                    .ancestors()
                    .take(3)
                    .any(|it| it.is(NodeKind::Loop) && tests_in(&it.span())))
        {
            let (_, taken) = slices.entry(table.id()).or_insert((table, HashSet::new()));
            taken.insert(slice);
        }
    }
    let used_rows = |(id, (table, taken)): (_, (SyntaxNode<'a>, HashSet<Slice>))| {
        let count = table.parts().count();
        let is_used = |at: &usize| taken.iter().any(|it| it.range(count).contains(at));
        let rows = table.parts().enumerate().filter(|(at, _)| is_used(at));
        (id, (table, rows.map(|(_, row)| row).collect()))
    };
    let mut tables = BTreeMap::from_iter(slices.into_iter().map(used_rows));
    // A subtest without assertions of its own is a case of the function that it names.
    let is_bare_subtest = |test: &&crate::source::outline::Definition| {
        let mut around = outline.outwards(test.parent);
        test.body.is_none() && around.any(|(_, it)| it.kind == DefinitionKind::Test)
    };
    single.extend(
        outline
            .tests()
            .filter(is_bare_subtest)
            .map(|it| outline.node(it.node)),
    );
    tables.extend(single.into_iter().map(|row| (row.id(), (row, vec![row]))));
    tables.into_values().collect()
}

/// `cases` of `cases.iter()`, `cases.forEach(f)` and `cases[1:]`.
fn iterated(node: SyntaxNode) -> SyntaxNode {
    match CallChain::of(node).links.first() {
        Some(first) if first.node.is(NodeKind::Index) && Slice::of(node) != Slice::ALL => {
            first.node.parts().next().unwrap_or(node)
        }
        Some(first) if !first.is_called() => first.node,
        _ => node,
    }
}

/// What holds the items of a list that a call makes.
fn items(node: SyntaxNode) -> SyntaxNode {
    let chain = CallChain::of(node);
    let made = chain
        .fits("vec List.of Arrays.asList Stream.of")
        .then(|| chain.links.last()?.call);
    made.flatten().unwrap_or(node)
}

/// The table that a data provider of PHPUnit, JUnit or TestNG returns.
fn provided<'a>(file: &ParsedTestFile, node: SyntaxNode<'a>) -> Option<SyntaxNode<'a>> {
    if !node.is(NodeKind::Return) || !matches!(file.outline.grammar, Grammar::Php | Grammar::Java) {
        return None;
    }
    let function = &file.outline.definitions[file.outline.definition_at(node.span().start)?];
    let table = node.parts().next()?.unwrapped();
    let is_row = |it: SyntaxNode| {
        it.parts()
            .last()
            .filter(|_| it.is(NodeKind::Pair))
            .unwrap_or(it)
            .unwrapped()
            .is(NodeKind::List)
    };
    let is_table = table.is(NodeKind::List)
        && (table.parts().all(is_row) || mentions(&function.name, "provider provide"));
    (function.kind == DefinitionKind::Function && is_table).then_some(table)
}
