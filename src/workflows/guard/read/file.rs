//! One version of a file with test code, and how that is shared out among its units.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::bindings::Bindings;
use super::check::CheckReader;
use super::flow::Hurdles;
use super::handler::ErrorHandler;
use super::helpers::AssertingHelpers;
use super::{Unit, rows, rust};
use crate::source::outline::{
    CallChain, Definition, DefinitionKind, Grammar, Mark, MarkKind, NodeKind, Outline, Span,
    SyntaxNode,
};

/// A test inherits no more marks than this from each suite around it, so that no input takes quadratic time.
const MOST_INHERITED: usize = 32;

/// One version of a changed file that holds test code.
pub struct ParsedTestFile<'a> {
    pub path: &'a Path,
    pub outline: Outline,
    /// Its test code, in order: all of it, except in a Rust file that is no test file.
    pub test_code: Vec<Span>,
    /// Where its assertions start, in order.
    assertions: Vec<usize>,
}

impl<'a> ParsedTestFile<'a> {
    pub fn parse(path: &'a Path, grammar: Grammar, text: &str, is_test_file: bool) -> Self {
        let outline = Outline::parse(grammar, text);
        let test_code = match is_test_file {
            true => vec![outline.root().span()],
            false => rust::test_code(&outline),
        };
        let starts = outline
            .assertions
            .iter()
            .map(|it| outline.node(it.node).span().start);
        let mut assertions = Vec::from_iter(starts);
        assertions.sort_unstable();
        Self {
            path,
            outline,
            test_code,
            assertions,
        }
    }

    pub fn is_test_code(&self, offset: usize) -> bool {
        rust::lies_in(&self.test_code, offset)
    }

    pub fn asserts_in(&self, span: &Span) -> bool {
        let next = self.assertions.partition_point(|&start| start < span.start);
        self.assertions
            .get(next)
            .is_some_and(|start| span.contains(start))
    }

    pub fn units(&'a self, helpers: &AssertingHelpers) -> Vec<Unit<'a>> {
        let outline = &self.outline;
        let bindings = Bindings::of(outline);
        let (mut units, homes) = self.empty_units();
        let home = |node: SyntaxNode| {
            let start = node.span().start;
            let home = outline.definition_at(start).map_or(0, |at| homes[at]);
            self.is_test_code(start).then_some(home)
        };
        let hurdles = Hurdles::of(self);
        let mut reader = CheckReader::new(outline, &bindings, &hurdles, helpers);
        for assertion in &outline.assertions {
            let node = outline.node(assertion.node);
            if let Some(at) = home(node).filter(|_| !is_repetition(node)) {
                units[at]
                    .checks
                    .extend(reader.assertion(outline, assertion));
            }
        }
        let known = HashSet::<_>::from_iter(outline.assertions.iter().map(|it| it.node));
        let marked = HashSet::<_>::from_iter(outline.marks.iter().filter_map(|it| it.node));
        for call in outline
            .root()
            .descendants()
            .filter(|it| it.is(NodeKind::Call))
        {
            let Some(unit) = home(call).map(|at| &mut units[at]) else {
                continue;
            };
            unit.calls += usize::from(
                !call
                    .ancestors()
                    .take(4)
                    .chain([call])
                    .any(|it| marked.contains(&it.id())),
            );
            if call.is_statement() && !known.contains(&call.id()) {
                unit.checks
                    .extend(CallChain::ending_at(call).and_then(|it| reader.helper_call(&it)));
            }
        }
        for (table, rows) in rows::tables(self, &bindings) {
            if let Some(at) = home(table) {
                units[at].add_rows(rows);
            }
        }
        for handler in ErrorHandler::all(outline) {
            if let Some(at) = home(handler.node).filter(|_| handler.hides_failures_of_argument()) {
                units[at].hides_failures = true;
            }
        }
        self.add_marks(&mut units, &homes, &bindings);
        if let Some(outside) = units.first_mut() {
            let names = outline.root().tokens().filter(|it| it.is(NodeKind::Name));
            outside.outer_names = (names
                .filter(|it| home(*it) == Some(0))
                .map(SyntaxNode::value))
            .collect();
            outside
                .terms
                .extend(outside.checks.iter().flat_map(|it| &it.terms));
        }
        units.retain(|unit| {
            unit.definition
                .is_none_or(|it| self.is_test_code(it.name_start))
        });
        units
    }

    /// The units, of which the first is the file's, and for each definition the index of the one that it belongs to.
    fn empty_units(&'a self) -> (Vec<Unit<'a>>, Vec<usize>) {
        use DefinitionKind::{Function, Hook, Test};
        let definitions = &self.outline.definitions;
        // In these languages a function replaces an earlier one of the same name.
        let replaces = matches!(self.outline.grammar, Grammar::Python | Grammar::Ruby);
        let key = |it: &'a Definition| {
            let node = self.outline.node(it.node);
            let block = || {
                node.ancestors()
                    .find(|it| it.is(NodeKind::Block))
                    .map(SyntaxNode::id)
            };
            (replaces && node.is(NodeKind::Function)).then(|| (block(), &it.name))
        };
        let last = HashMap::<_, _>::from_iter(
            definitions
                .iter()
                .filter_map(|it| Some((key(it)?, it.node))),
        );
        let (mut units, mut homes) = (vec![Unit::new(self, None)], Vec::new());
        for definition in definitions {
            let outer = definition.parent.map_or(0, |at| homes[at]);
            let is_own = match definition.kind {
                Test | Hook => !units[outer].is_test,
                Function => outer == 0,
                _ => false,
            };
            homes.push(if is_own { units.len() } else { outer });
            if is_own {
                let mut unit = Unit::new(self, Some(definition));
                let around = units[outer].definition.filter(|it| it.kind == Function);
                unit.declared_in = around.map(|it| &*it.name).filter(|it| !it.is_empty());
                unit.follows = units.last().map_or("", |it| it.name);
                unit.is_test &=
                    key(definition).is_none_or(|key| last.get(&key) == Some(&definition.node));
                units.push(unit);
            } else if definition.kind == Test {
                units[outer].parts.insert(vec![&*definition.name]);
            }
        }
        (units, homes)
    }

    fn add_marks(&'a self, units: &mut [Unit<'a>], homes: &[usize], bindings: &Bindings<'a>) {
        let outline = &self.outline;
        let mut inherited = HashMap::<Option<usize>, Vec<&Mark>>::new();
        for mark in &outline.marks {
            let owner = mark.owner.map(|at| &outline.definitions[at]);
            let unit = &mut units[mark.owner.map_or(0, |at| homes[at])];
            let is_on_attribute = mark
                .node
                .is_some_and(|it| outline.node(it).is(NodeKind::Attribute));
            if unit.definition.is_none() || owner.is_some_and(|it| it.kind == DefinitionKind::Suite)
            {
                inherited.entry(mark.owner).or_default().push(mark);
            } else if unit.is_test || !is_on_attribute {
                let subtest = owner.filter(|it| {
                    it.kind == DefinitionKind::Test
                        && Some(it.node) != unit.definition.map(|it| it.node)
                });
                let row = || {
                    let (start, rows) =
                        (outline.node(mark.node?).span().start, unit.rows.as_ref()?);
                    let row = rows.get(rows.partition_point(|it| it.node.span().end <= start))?;
                    row.node.span().contains(&start).then(|| row.first_value())
                };
                let part = subtest.map(|it| vec![&*it.name]).or_else(row);
                unit.add_mark(outline, mark, part, bindings);
            }
        }
        for unit in units.iter_mut().filter(|unit| unit.is_test) {
            let around = outline.outwards(unit.definition.and_then(|it| it.parent));
            let owners = around.map(|(at, _)| Some(at)).chain([None]);
            let marks = owners.filter_map(|owner| inherited.get(&owner));
            for mark in marks.flat_map(|marks| marks.iter().take(MOST_INHERITED)) {
                if !matches!(
                    mark.kind,
                    MarkKind::Wait | MarkKind::StepTimeout | MarkKind::Recovery
                ) {
                    unit.add_mark(outline, mark, None, bindings);
                }
            }
        }
    }
}

/// Whether it is the same as the statement before it, and gives nothing the chance to change.
fn is_repetition(assertion: SyntaxNode) -> bool {
    let is_call = |it: SyntaxNode| it.is(NodeKind::Call);
    assertion
        .preceding()
        .find(|it| !it.is(NodeKind::Sign))
        .is_some_and(|it| it.text() == assertion.text())
        && !CallChain::of(assertion)
            .arguments()
            .flat_map(SyntaxNode::descendants)
            .any(is_call)
}
