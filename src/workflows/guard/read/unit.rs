//! What is compared of one test or helper.

use std::collections::HashSet;
use std::path::Path;

use super::ParsedTestFile;
use super::bindings::Bindings;
use super::check::TestCheck;
use super::code::{self, Code, Terms};
use super::limit::TimeLimit;
use crate::source::outline::{Definition, DefinitionKind, Mark, MarkKind, Outline, SyntaxNode};

/// A test with its subtests, a hook, a helper, or what a file has outside those. Layout and comments leave no trace.
pub struct Unit<'a> {
    pub path: &'a Path,
    /// `None` for what is outside any function.
    pub definition: Option<&'a Definition>,
    pub name: &'a str,
    /// With the suites and classes around it.
    pub full_name: Vec<&'a str>,
    /// The name of the unit before it.
    pub follows: &'a str,
    pub line: usize,
    pub is_test: bool,
    /// The plain function that declares this test, and must be called for it to run.
    pub declared_in: Option<&'a str>,
    /// Of the file's own unit: the names in the code outside any test or function.
    pub outer_names: Terms<'a>,
    /// The names in its decorators.
    pub decorators: Terms<'a>,
    /// It calls a function that it is given, in a handler that would hide a failed assertion.
    pub hides_failures: bool,
    pub body: Code<'a>,
    pub terms: Terms<'a>,
    pub values: Terms<'a>,
    /// How many calls it makes, beside those that are marks.
    pub calls: usize,
    pub checks: Vec<TestCheck<'a>>,
    pub marks: Vec<UnitMark<'a>>,
    /// The limit for the whole test, and those for its steps.
    pub limit: TimeLimit<'a>,
    pub step_limits: Vec<TimeLimit<'a>>,
    /// The cases in its tables. `None` if it has no table.
    pub rows: Option<Vec<TableCase<'a>>>,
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

pub struct TableCase<'a> {
    pub node: SyntaxNode<'a>,
    pub code: Code<'a>,
    pub terms: Terms<'a>,
}

impl<'a> Unit<'a> {
    pub(super) fn new(file: &'a ParsedTestFile, definition: Option<&'a Definition>) -> Self {
        let outline = &file.outline;
        let body = definition.map(|it| outline.node(it.body.unwrap_or(it.node)));
        let attributes = definition.into_iter().flat_map(|it| &it.attributes);
        Self {
            path: file.path,
            definition,
            name: definition.map_or("", |it| &it.name),
            full_name: definition.map_or_else(Vec::new, |it| outline.qualified_name(it)),
            follows: "",
            line: definition.map_or(1, |it| it.line),
            is_test: definition.is_some_and(|it| it.kind == DefinitionKind::Test),
            declared_in: None,
            outer_names: Terms::new(),
            decorators: code::terms(attributes.map(|it| outline.node(*it))),
            hides_failures: false,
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

    pub fn skips(&self) -> usize {
        self.marks
            .iter()
            .filter(|it| it.mark.kind.is_skip())
            .count()
    }

    pub fn rows(&self) -> &[TableCase<'a>] {
        self.rows.as_deref().unwrap_or_default()
    }

    pub(super) fn add_rows(&mut self, nodes: Vec<SyntaxNode<'a>>) {
        let rows = self.rows.get_or_insert_default();
        for node in nodes {
            let row = TableCase {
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
    pub(super) fn add_mark(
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

impl<'a> TableCase<'a> {
    /// What stays the same when a row is given a mark.
    pub(super) fn first_value(&self) -> Code<'a> {
        code::code(self.node.tokens().find(|it| it.is_literal()))
    }
}
