//! Python: pytest and unittest.

use super::MarkKind::{self, Focus, Retry, Skip};
use super::{Function, Outline, Reach, is_asserting};
use crate::base::words::{lists, mentions};
use crate::workflows::guard::strength::Strength;
use crate::workflows::guard::tokens::{Span, Tokens};

pub fn read(tokens: &Tokens, outline: &mut Outline) {
    // The names that were given to marks, as in `needs_db = pytest.mark.skipif(...)`.
    let mut aliases = Vec::new();
    let mut decorators = None;
    for at in 0..tokens.len() {
        let starts_statement = at == 0 || lists("; { } :", tokens.before(at));
        let statement = || at..tokens.find(at, "; {").unwrap_or(at);
        let scope = || {
            Reach::Tests(
                tokens
                    .parents(at)
                    .next()
                    .map_or(0..tokens.len(), |open| tokens.inside(open)),
            )
        };
        match tokens.code(at) {
            "@" if starts_statement => {
                decorators.get_or_insert(at);
                decorator(tokens, statement(), &aliases, outline);
            }
            "def" => function(tokens, decorators.take().unwrap_or(at), at + 1, outline),
            "class" => decorators = None,
            "assert" => {
                let whole = at + 1..tokens.find(at, ";").unwrap_or(at);
                let condition = tokens.items(whole).into_iter().next().unwrap_or_default();
                outline.assert(at..condition.end, Strength::of_condition(tokens, condition));
            }
            "__test__" if tokens.spell(at + 1, "= False") => {
                outline.mark(Skip, "__test__ = False", tokens.line(at), scope(), false);
            }
            "pytestmark" if starts_statement => {
                for (kind, word, is_mild) in marks(tokens, at..tokens.find(at, ";").unwrap_or(at)) {
                    outline.mark(kind, word, tokens.line(at), scope(), is_mild);
                }
            }
            name if starts_statement
                && tokens.code(at + 1) == "="
                && marks(tokens, statement()).next().is_some() =>
            {
                aliases.push(name)
            }
            _ if tokens.starts_chain(at) && tokens.before(at) != "@" => call(tokens, at, outline),
            _ => {}
        }
    }
}

fn function(tokens: &Tokens, start: usize, at: usize, outline: &mut Outline) {
    let Some(open) = tokens.find(at, "{ :") else {
        return;
    };
    let body = match tokens.code(open) {
        "{" => tokens.inside(open),
        _ => open + 1..tokens.find(open, ";").unwrap_or(open),
    };
    if (outline.functions.last()).is_some_and(|outer| outer.span.contains(&at)) {
        return;
    }
    let class = tokens
        .parents(at)
        .next()
        .and_then(|open| tokens.keyword(open));
    let is_collected = class.is_none_or(|class| {
        let name = tokens.code(class + 1);
        tokens.code(class) != "class"
            || tokens.code(class + 2) == "("
            || name.starts_with("Test")
            || mentions(name, "mixin base tests")
    });
    let name = tokens.code(at).to_owned();
    let is_test = name.starts_with("test") && is_collected && !tokens.holds(start..at, "fixture");
    outline.functions.push(Function {
        name,
        is_test,
        at,
        span: start..body.end,
        body,
    });
}

fn decorator(tokens: &Tokens, span: Span, aliases: &[&str], outline: &mut Outline) {
    let at = span.start;
    let end = tokens
        .find(at, "def class")
        .and_then(|keyword| tokens.find(keyword, "{ ;"));
    let reach = || Reach::Tests(at..end.map_or(at, |open| tokens.past(open)));
    let (words, _) = tokens.chain(at + 1);
    let name = words.last().copied().unwrap_or_default();
    let mut found: Vec<_> = marks(tokens, span.clone()).collect();
    if found.is_empty() {
        found.extend(
            meaning(name).map(|(kind, is_mild)| {
                (kind, name, is_mild && !tokens.holds(span.clone(), "True"))
            }),
        );
        found.extend((found.is_empty() && aliases.contains(&name)).then_some((Skip, name, true)));
    }
    for (kind, word, is_mild) in found {
        outline.mark(kind, word, tokens.line(at), reach(), is_mild);
    }
    if let Some(call) = tokens.find(at, "( ;").filter(|_| name == "parametrize") {
        let table = tokens.items(tokens.inside(call)).into_iter().nth(1);
        if let Some(table) = table.filter(|table| tokens.past(table.start) == table.end) {
            outline
                .cases
                .extend(tokens.items(tokens.inside(table.start)));
        }
    }
}

/// Each `mark.<name>` in `span` that makes a test easier.
fn marks<'a>(tokens: &Tokens<'a>, span: Span) -> impl Iterator<Item = (MarkKind, &'a str, bool)> {
    span.filter(|&at| tokens.spell(at, "mark ."))
        .filter_map(|at| {
            let name = tokens.code(at + 2);
            let (kind, is_mild) = meaning(name)?;
            Some((kind, name, is_mild && !tokens.spell(at + 3, "( True")))
        })
}

/// What a decorator of this name does, and whether it is mild.
fn meaning(name: &str) -> Option<(MarkKind, bool)> {
    match name {
        "skip" | "xfail" | "expectedFailure" => Some((Skip, false)),
        "only" | "focus" => Some((Focus, false)),
        "flaky" | "retry" => Some((Retry, true)),
        _ => (name.starts_with("skip") || name.starts_with("xfail")).then_some((Skip, true)),
    }
}

fn call(tokens: &Tokens, at: usize, outline: &mut Outline) {
    let (words, end) = tokens.chain(at);
    let kind = match words[..] {
        [.., "SkipTest"] if tokens.before(at) == "raise" => Skip,
        ["AssertionError"] if tokens.before(at) == "raise" => {
            return outline.assert(at..end, Strength::Partial);
        }
        _ if tokens.before(end) != ")" => return,
        ["pytest", "skip" | "xfail"] | ["skip" | "xfail"] | [_, "skipTest"] => Skip,
        [_, "mark", "skip" | "xfail"]
            if tokens
                .parents(at)
                .any(|open| tokens.before(open) == "add_marker") =>
        {
            Skip
        }
        [.., "importorskip"] => {
            let reach = tokens
                .parents(at)
                .next()
                .map_or(Reach::Tests(0..tokens.len()), |_| Reach::Around(at));
            return outline.mark(Skip, "importorskip", tokens.line(at), reach, true);
        }
        [.., "sleep"] => Retry,
        [.., last]
            if is_asserting(last)
                || lists("raises warns deprecated_call", last)
                || matches!(words[..], ["pytest" | "self", "fail"]) =>
        {
            return outline.assert(at..end, Strength::of_call(tokens, at..end));
        }
        _ => return,
    };
    outline.mark_call(tokens, at, kind, &words.join("."));
}
