//! A test or a helper, reduced to what is compared. Layout and comments leave no trace in it.

use std::collections::BTreeSet;
use std::path::Path;

use super::flow::{self, Flow};
use super::languages::{Function, Mark, Outline, Reach, production_code};
use super::strength::Strength;
use super::tokens::{Kind, Span, Tokens};
use crate::base::words::lists;
use crate::source::language::Language;

/// Words that say nothing about what a test is for.
const FILLER: &str = "const let var async await function return if self t to mut err nil Errorf Fatalf Fatal require";

/// The names and values in a piece of code.
pub type Terms<'a> = BTreeSet<&'a str>;

pub struct Unit<'a> {
    pub path: &'a Path,
    pub name: String,
    pub line: usize,
    pub is_test: bool,
    pub body: Vec<&'a str>,
    pub terms: Terms<'a>,
    pub values: Terms<'a>,
    pub checks: Vec<Check<'a>>,
    pub marks: Vec<Mark>,
    pub cases: Vec<Vec<&'a str>>,
}

pub struct Check<'a> {
    pub line: usize,
    pub code: Vec<&'a str>,
    pub terms: Terms<'a>,
    pub values: Terms<'a>,
    pub strength: Strength,
    pub flow: Flow,
}

/// The functions in `source` that belong to tests. In a production file, only Rust has any.
pub fn read<'a>(
    path: &'a Path,
    language: Language,
    source: &'a str,
    is_test_file: bool,
) -> Vec<Unit<'a>> {
    let tokens = Tokens::read(language, source);
    let outline = Outline::read(&tokens, source);
    let production = if is_test_file {
        Vec::new()
    } else {
        production_code(&tokens)
    };
    let functions = (outline.functions.iter())
        .filter(|function| production.binary_search(&function.at).is_err());
    functions
        .map(|function| Unit::new(path, &tokens, &outline, function))
        .collect()
}

impl<'a> Unit<'a> {
    fn new(path: &'a Path, tokens: &Tokens<'a>, outline: &Outline, function: &Function) -> Self {
        let Function { span, body, .. } = function;
        let assertions = outline.assertions.iter();
        let assertions: Vec<_> = assertions
            .filter(|assertion| span.contains(&assertion.span.start))
            .collect();
        let bypassed = flow::bypassed(tokens, body.clone(), &assertions);
        let checks = assertions.iter().map(|assertion| Check {
            line: tokens.line(assertion.span.start),
            code: tokens.essence(assertion.span.clone()),
            terms: terms(tokens, assertion.span.clone()),
            values: values(tokens, assertion.span.clone()),
            strength: assertion.strength,
            flow: flow::of(tokens, &assertion.span, body, &bypassed),
        });
        let marks = outline.marks.iter().filter(|mark| match &mark.reach {
            Reach::Around(at) => span.contains(at),
            Reach::Tests(tests) => function.is_test && tests.contains(&function.at),
        });
        let cases = outline
            .cases
            .iter()
            .filter(|case| span.contains(&case.start));
        Self {
            path,
            name: function.name.clone(),
            line: tokens.line(function.at),
            is_test: function.is_test,
            body: tokens.essence(body.clone()),
            terms: terms(tokens, body.clone()),
            values: values(tokens, span.start..function.at)
                .into_iter()
                .chain(values(tokens, body.clone()))
                .chain(cases.clone().flat_map(|case| values(tokens, case.clone())))
                .collect(),
            checks: checks.collect(),
            marks: marks.cloned().collect(),
            cases: cases.map(|case| tokens.essence(case.clone())).collect(),
        }
    }
}

impl Check<'_> {
    pub fn is_snapshot(&self) -> bool {
        let is_inline = |word: &&str| {
            word.ends_with("InlineSnapshot")
                || (word.starts_with("assert_") && word.ends_with("snapshot"))
        };
        self.code.iter().any(is_inline)
            || self
                .code
                .windows(2)
                .any(|pair| matches!(pair, ["==", "snapshot"] | ["expect", "!"]))
    }
}

fn terms<'a>(tokens: &Tokens<'a>, span: Span) -> Terms<'a> {
    let is_filler = |word: &str| {
        lists(FILLER, word)
            || word == "expect"
            || word.starts_with("assert")
            || word
                .strip_prefix("to")
                .is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    let kept = tokens.slice(span).iter().filter(|token| match token.kind {
        Kind::Word => !is_filler(token.text),
        kind => kind != Kind::Sign,
    });
    kept.map(|token| token.text).collect()
}

fn values<'a>(tokens: &Tokens<'a>, span: Span) -> Terms<'a> {
    let literals = tokens
        .slice(span)
        .iter()
        .filter(|token| matches!(token.kind, Kind::Text | Kind::Number));
    literals.map(|token| token.text).collect()
}

/// From 0 for nothing in common to 100 for the same terms.
pub fn likeness(a: &Terms, b: &Terms) -> usize {
    200 * a.intersection(b).count() / (a.len() + b.len()).max(1)
}
