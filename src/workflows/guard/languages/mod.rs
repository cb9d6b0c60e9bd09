//! The readers. Each turns one language's tokens into the same [`Outline`].

mod go;
mod javascript;
mod python;
mod rust;

pub use rust::production_code;

use super::strength::Strength;
use super::tokens::{Span, Tokens};
use crate::source::language::Language;

#[derive(Default)]
pub struct Outline {
    pub functions: Vec<Function>,
    pub assertions: Vec<Assertion>,
    pub marks: Vec<Mark>,
    /// The rows of tables that drive tests.
    pub cases: Vec<Span>,
}

/// A test, a hook or a helper.
pub struct Function {
    pub name: String,
    pub is_test: bool,
    /// The token of its name.
    pub at: usize,
    /// With its decorators or attributes.
    pub span: Span,
    pub body: Span,
}

pub struct Assertion {
    pub span: Span,
    pub strength: Strength,
}

#[derive(Clone, Copy, PartialEq)]
pub enum MarkKind {
    Skip,
    Focus,
    Retry,
    /// It catches or expects a panic.
    Recovery,
}

/// A skip, a focus, a retry or the like.
#[derive(Clone)]
pub struct Mark {
    pub kind: MarkKind,
    pub label: String,
    pub line: usize,
    pub reach: Reach,
    /// It is at home in a new test, as a skip for another platform is.
    pub is_mild: bool,
}

#[derive(Clone)]
pub enum Reach {
    /// The function around this token.
    Around(usize),
    /// The tests in these tokens.
    Tests(Span),
}

impl Outline {
    pub fn read(tokens: &Tokens, source: &str) -> Self {
        let mut outline = Self::default();
        match tokens.language {
            Language::JavaScript => javascript::read(tokens, &mut outline),
            Language::Python => python::read(tokens, &mut outline),
            Language::Rust => rust::read(tokens, &mut outline),
            Language::Go => go::read(tokens, source, &mut outline),
            _ => {}
        }
        outline
    }

    fn assert(&mut self, span: Span, strength: Strength) {
        self.assertions.push(Assertion { span, strength });
    }

    fn mark(&mut self, kind: MarkKind, label: &str, line: usize, reach: Reach, is_mild: bool) {
        let label = label.to_owned();
        self.marks.push(Mark {
            kind,
            label,
            line,
            reach,
            is_mild,
        });
    }

    /// A statement at `at` that skips, retries or waits. Outside any block it concerns the whole file.
    fn mark_call(&mut self, tokens: &Tokens, at: usize, kind: MarkKind, label: &str) {
        let reach = match tokens.parents(at).next() {
            Some(_) => Reach::Around(at),
            None => Reach::Tests(0..tokens.len()),
        };
        let is_mild = kind != MarkKind::Skip || super::flow::is_conditional(tokens, at);
        self.mark(kind, label, tokens.line(at), reach, is_mild);
    }
}

/// Whether a function of this name is taken to assert.
fn is_asserting(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    ["assert", "Assert", "expect", "Expect", "verify", "check"]
        .iter()
        .any(|start| {
            name.strip_prefix(start)
                .is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        })
}
