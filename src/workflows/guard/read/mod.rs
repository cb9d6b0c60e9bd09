//! Reduces the outline of a file to what is compared: a [`Unit`] for each test and helper.
//!
//! `check` reads what an assertion demands, with its `strength`, and `flow` what can keep it from failing, such as a
//! `handler`. `rows` finds the tables that drive tests, `limit` works out time limits, and `bindings` follows names.

mod bindings;
pub mod check;
pub mod code;
pub mod flow;
pub mod handler;
pub mod limit;
mod rows;
pub mod rust;
pub mod strength;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use bindings::Bindings;
use check::{Check, CheckReader};
use code::{Code, Terms};
use flow::Hurdles;
use limit::TimeLimit;

use crate::source::outline::{
    CallChain, Definition, DefinitionKind, Grammar, Mark, MarkKind, NodeKind, Outline, Span,
    SyntaxNode,
};

/// A test inherits no more marks than this from each suite around it, so that no input takes quadratic time.
const MOST_INHERITED: usize = 32;

/// One version of a changed file that holds test code.
pub struct TestFile<'a> {
    pub path: &'a Path,
    pub outline: Outline,
    /// Its test code, in order: all of it, except in a Rust file that is no test file.
    pub test_code: Vec<Span>,
    /// Where its assertions start, in order.
    assertions: Vec<usize>,
}

/// A test with its subtests, a hook, a helper, or what a file has outside those. Layout and comments leave no trace.
pub struct Unit<'a> {
    pub path: &'a Path,
    /// `None` for what is outside any function.
    pub definition: Option<&'a Definition>,
    pub name: &'a str,
    /// With the suites and classes around it.
    pub full_name: Vec<&'a str>,
    pub line: usize,
    pub is_test: bool,
    pub body: Code<'a>,
    pub terms: Terms<'a>,
    pub values: Terms<'a>,
    /// How many calls it makes, beside those that are marks.
    pub calls: usize,
    pub checks: Vec<Check<'a>>,
    pub marks: Vec<UnitMark<'a>>,
    /// The limit for the whole test, and those for its steps.
    pub limit: TimeLimit<'a>,
    pub step_limits: Vec<TimeLimit<'a>>,
    /// The cases in its tables. `None` if it has no table.
    pub rows: Option<Vec<Row<'a>>>,
    /// The titles of its subtests, and its rows.
    pub parts: HashSet<Code<'a>>,
}

pub struct UnitMark<'a> {
    pub mark: &'a Mark,
    /// The subtest or the row that it concerns, if not the whole.
    pub part: Option<Code<'a>>,
    /// The names and values in its condition.
    pub terms: Terms<'a>,
}

pub struct Row<'a> {
    pub node: SyntaxNode<'a>,
    pub code: Code<'a>,
    pub terms: Terms<'a>,
}

/// The functions that the changed files define for their tests, by name.
#[derive(Default)]
pub struct Helpers<'a> {
    pub asserting: HashSet<&'a str>,
    /// Those that assert nothing and call nothing, whatever their name says.
    pub hollow: HashSet<&'a str>,
}

impl<'a> Helpers<'a> {
    pub fn of(files: impl Iterator<Item = &'a TestFile<'a>>) -> Self {
        let mut helpers = Self::default();
        for file in files {
            let functions = file.outline.definitions.iter();
            for function in functions.filter(|it| {
                it.kind == DefinitionKind::Function && file.is_test_code(it.span.start)
            }) {
                let acts = |it: SyntaxNode| matches!(it.kind(), NodeKind::Call | NodeKind::Throw);
                if file.asserts_in(&function.span) {
                    helpers.asserting.insert(&function.name);
                } else if function
                    .body
                    .is_some_and(|body| !file.outline.node(body).descendants().any(acts))
                {
                    helpers.hollow.insert(&function.name);
                }
            }
        }
        helpers
    }
}

impl<'a> TestFile<'a> {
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

    pub fn units(&'a self, helpers: &Helpers) -> Vec<Unit<'a>> {
        let outline = &self.outline;
        let bindings = Bindings::of(outline);
        let (mut units, homes) = self.empty_units();
        let home = |node: SyntaxNode| {
            let start = node.span().start;
            let home = outline.definition_at(start).map_or(0, |at| homes[at]);
            self.is_test_code(start).then_some(home)
        };
        let hurdles = Hurdles::of(self);
        let mut reader = CheckReader::new(outline.grammar, &bindings, &hurdles, helpers);
        for assertion in &outline.assertions {
            if let Some(at) = home(outline.node(assertion.node)) {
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
        self.add_marks(&mut units, &homes, &bindings);
        if let Some(outside) = units.first_mut() {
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
            (replaces && node.is(NodeKind::Function))
                .then(|| (node.parent().map(SyntaxNode::id), &it.name))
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

impl<'a> Unit<'a> {
    fn new(file: &'a TestFile, definition: Option<&'a Definition>) -> Self {
        let outline = &file.outline;
        let body = definition.map(|it| outline.node(it.body.unwrap_or(it.node)));
        Self {
            path: file.path,
            definition,
            name: definition.map_or("", |it| &it.name),
            full_name: definition.map_or_else(Vec::new, |it| outline.qualified_name(it)),
            line: definition.map_or(1, |it| it.line),
            is_test: definition.is_some_and(|it| it.kind == DefinitionKind::Test),
            body: code::code(body),
            terms: code::terms(body),
            values: code::values(body),
            calls: 0,
            checks: Vec::new(),
            marks: Vec::new(),
            limit: TimeLimit::by_default(outline),
            step_limits: Vec::new(),
            rows: None,
            parts: HashSet::new(),
        }
    }

    /// How a finding names it.
    pub fn shown(&self) -> String {
        match self.definition {
            Some(_) => format!("`{}`", code::excerpt(self.name)),
            None => "the file".to_owned(),
        }
    }

    pub fn rows(&self) -> &[Row<'a>] {
        self.rows.as_deref().unwrap_or_default()
    }

    fn add_rows(&mut self, nodes: Vec<SyntaxNode<'a>>) {
        let rows = self.rows.get_or_insert_default();
        for node in nodes {
            let row = Row {
                node,
                code: code::code([node]),
                terms: code::terms([node]),
            };
            self.values.extend(code::values([node]));
            self.parts.insert(row.first_value());
            rows.push(row);
        }
    }

    /// The marks come from the inside out, so the first time limit is the one that holds.
    fn add_mark(
        &mut self,
        outline: &'a Outline,
        mark: &'a Mark,
        part: Option<Code<'a>>,
        bindings: &Bindings<'a>,
    ) {
        match mark.kind {
            MarkKind::Timeout if part.is_none() => {
                if self.limit.mark.is_none() {
                    self.limit = TimeLimit::of(outline, mark, bindings);
                }
            }
            MarkKind::Timeout | MarkKind::StepTimeout => self
                .step_limits
                .push(TimeLimit::of(outline, mark, bindings)),
            _ => {
                let terms = code::terms(mark.value.map(|it| outline.node(it)));
                self.marks.push(UnitMark { mark, part, terms });
            }
        }
    }
}

impl<'a> Row<'a> {
    /// What stays the same when a row is given a mark.
    fn first_value(&self) -> Code<'a> {
        code::code(self.node.tokens().find(|it| it.is_literal()))
    }
}
