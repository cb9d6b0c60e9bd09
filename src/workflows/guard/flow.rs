//! What keeps an assertion from failing its test: a catch, a condition or an early return.

use super::languages::Assertion;
use super::tokens::{Span, Tokens};
use crate::base::words::lists;
use crate::source::language::Language;

/// What a handler does that does not swallow the failure.
const PASSES_ON: &str = "throw raise reject done fail expect assert resume_unwind";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flow {
    Direct,
    Conditional,
    AfterReturn,
    Unreachable,
    Caught,
}

pub fn is_conditional(tokens: &Tokens, at: usize) -> bool {
    let mut keywords = tokens.parents(at).filter_map(|open| tokens.keyword(open));
    inline_if(tokens, at)
        || keywords.any(|keyword| {
            lists(
                "if elif else except catch switch match",
                tokens.code(keyword),
            )
        })
}

/// `if (a) b` and `if a: b`, which have no block.
fn inline_if(tokens: &Tokens, at: usize) -> bool {
    match (tokens.language, tokens.before(at)) {
        (Language::JavaScript, ")") => tokens
            .leading(at)
            .nth(1)
            .is_some_and(|word| tokens.code(word) == "if"),
        (Language::Python, ":") => true,
        _ => false,
    }
}

/// The tokens that each early, successful `return` in `body` leaves out.
pub fn bypassed(tokens: &Tokens, body: Span, assertions: &[&Assertion]) -> Vec<(Span, Flow)> {
    let is_bare = |at: usize| {
        lists("; } undefined None", tokens.code(at + 1))
            || tokens.spell(at + 1, "Ok ( ( ) )")
            || tokens.spell(at + 1, "done ( )")
            || tokens.line(at + 1) > tokens.line(at)
    };
    let exits = body.filter(|&at| {
        (tokens.code(at) == "return" && is_bare(at))
            || tokens.spell(at, "exit ( 0 )")
            || tokens.spell(at, "Exit ( 0 )")
    });
    let left_out = |at: usize| {
        let is_branch = |open| {
            tokens
                .keyword(open)
                .is_some_and(|word| lists("if elif else except catch", tokens.code(word)))
        };
        let (block, outer) = (
            tokens.parents(at).next()?,
            tokens.parents(at).find(|&open| !is_branch(open))?,
        );
        let start = tokens.keyword(block).unwrap_or(block);
        if block == outer && !inline_if(tokens, at) {
            return Some((at..tokens.past(outer), Flow::Unreachable)).filter(|_| {
                !tokens
                    .keyword(block)
                    .is_some_and(|word| lists("switch select match", tokens.code(word)))
            });
        }
        let has_judged = block != outer
            && assertions
                .iter()
                .any(|assertion| (start..at).contains(&assertion.span.start));
        (!has_judged).then(|| (at..tokens.past(outer), Flow::AfterReturn))
    };
    exits.filter_map(left_out).collect()
}

pub fn of(tokens: &Tokens, assertion: &Span, body: &Span, bypassed: &[(Span, Flow)]) -> Flow {
    let at = assertion.start;
    let blocks = tokens.parents(at).take_while(|open| body.contains(open));
    let returns = bypassed.iter().filter(|(span, _)| span.contains(&at));
    let is_handled = (tokens.top(assertion.clone())).any(|at| is_silent_catch(tokens, at));
    (blocks.map(|open| through(tokens, open)))
        .chain(returns.map(|(_, flow)| *flow))
        .chain(inline_if(tokens, at).then_some(Flow::Conditional))
        .chain(is_handled.then_some(Flow::Caught))
        .fold(Flow::Direct, Flow::max)
}

fn is_silent_catch(tokens: &Tokens, at: usize) -> bool {
    tokens.spell(at, ". catch (") && !tokens.holds(tokens.inside(at + 2), PASSES_ON)
}

/// What the brackets that open at `open` do to the assertions in them.
fn through(tokens: &Tokens, open: usize) -> Flow {
    let after = tokens.past(open);
    if tokens.before(open) == "catch_unwind" || is_silent_catch(tokens, after) {
        return Flow::Caught;
    }
    let Some(keyword) = tokens.keyword(open) else {
        return Flow::Direct;
    };
    let header = keyword + 1..open;
    match tokens.code(keyword) {
        "if" | "while"
            if matches!(
                tokens.essence(header.clone())[..],
                ["false" | "False" | "0"]
            ) =>
        {
            Flow::Unreachable
        }
        "if" if !lists("else elif", tokens.code(after)) && tokens.before(keyword) != "else" => {
            Flow::Conditional
        }
        "with"
            if tokens.holds(header.clone(), "suppress raises")
                && tokens.holds(header, "AssertionError Exception BaseException") =>
        {
            Flow::Caught
        }
        "try" if swallows(tokens, after) => Flow::Caught,
        _ => Flow::Direct,
    }
}

/// Whether one of the handlers from `at` on takes a failed assertion and carries on.
fn swallows(tokens: &Tokens, mut at: usize) -> bool {
    while lists("catch except", tokens.code(at)) {
        let Some(open) = tokens.find(at, "{ :") else {
            break;
        };
        let end = match tokens.code(open) {
            "{" => tokens.past(open),
            _ => tokens.find(open, ";").unwrap_or(open) + 1,
        };
        if tokens.code(at) == "catch"
            || open == at + 1
            || tokens.holds(at..open, "AssertionError Exception BaseException")
        {
            return !tokens.holds(open..end, PASSES_ON);
        }
        at = end;
    }
    false
}
