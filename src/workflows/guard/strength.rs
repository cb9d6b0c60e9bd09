//! How much an assertion demands.

use super::tokens::{Kind, Span, Tokens};
use crate::base::words::{lists, mentions};

const CONSTANTS: &str = "true True false False null None nil undefined";
const ALWAYS: &str = "true True 1";
const WILDCARDS: &str =
    "objectContaining arrayContaining stringContaining stringMatching approx ANY anything";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It cannot fail.
    Trivial,
    /// Nearly any value passes: it is defined, truthy or an error.
    Vague,
    /// A bound, a part or a pattern.
    Partial,
    Exact,
    /// A helper, which may demand anything.
    Unknown,
}

impl Strength {
    /// A call such as `expect(a).toBe(b)` or `assert_eq!(a, b)`.
    pub fn of_call(tokens: &Tokens, span: Span) -> Self {
        let top: Vec<_> = tokens.top(span.clone()).collect();
        let words = top.iter().filter(|&&at| tokens.is(at, Kind::Word));
        let name = Vec::from_iter(words.map(|&at| tokens.code(at))).join(" ");
        let calls = top.iter().filter(|&&at| tokens.code(at) == "(");
        let mut arguments: Vec<_> = calls
            .flat_map(|&open| tokens.items(tokens.inside(open)))
            .collect();
        arguments.retain(|argument| tokens.essence(argument.clone()) != ["t"]);
        let says = |words| mentions(&name, words);
        let first = arguments.first().cloned().unwrap_or_default();
        let is_plain = name.split(' ').all(|word| lists("assert debug_assert prop_assert require self t ok true truthy True assertTrue isTrue", word));
        if is_plain && !first.is_empty() {
            return Self::of_condition(tokens, first);
        }
        let is_equality = says("eq equal equals eql be is same exactly");
        let is_constant = !first.is_empty()
            && arguments
                .iter()
                .all(|argument| is_constant(tokens, argument.clone()));
        let is_circular = arguments
            .get(1)
            .is_some_and(|second| are_same(tokens, first.clone(), second.clone()));
        if name == "t pass"
            || (is_equality
                && (is_circular
                    || (is_constant
                        && top.iter().take(4).any(|&at| {
                            lists("expect assert require self t assert_eq", tokens.code(at))
                        }))))
        {
            return Self::Trivial;
        }
        if says("throw throws raises rejects") && !says("not equal be") {
            let is_specific = arguments.len() > usize::from(!says("raises"))
                && !tokens.holds(span.clone(), "Exception BaseException");
            let has_message = arguments.iter().skip(1).any(|argument| {
                tokens
                    .slice(argument.clone())
                    .iter()
                    .any(|token| token.kind == Kind::Text)
            });
            return [Self::Vague, Self::Partial, Self::Exact]
                [usize::from(is_specific) + usize::from(is_specific && has_message)];
        }
        if (says("not ne") && (is_equality || says("nil none null empty zero")))
            || says("defined truthy falsy ok exist exists")
            || lists(
                "Error",
                name.trim_start_matches("assert ")
                    .trim_start_matches("require "),
            )
        {
            Self::Vague
        } else if says("snapshot") {
            Self::Exact
        } else if says(
            "contain contains containing include includes match matches regex regexp greater less above below least most close almost delta epsilon in instance type subset property",
        ) || tokens.holds(span.clone(), WILDCARDS)
            || span.clone().any(|at| tokens.spell(at, "expect . any"))
            || (says("called") && !says("with times once not"))
        {
            Self::Partial
        } else if is_equality || says("with times once length len") {
            Self::Exact
        } else {
            Self::Unknown
        }
    }

    /// A condition that must hold.
    pub fn of_condition(tokens: &Tokens, mut span: Span) -> Self {
        while tokens.code(span.start) == "(" && tokens.past(span.start) == span.end {
            span = tokens.inside(span.start);
        }
        let operator = |signs| {
            tokens
                .top(span.clone())
                .find(|&at| lists(signs, tokens.code(at)))
        };
        let equality = operator("== === is").filter(|&at| tokens.code(at + 1) != "not");
        let is_always = |at| lists(ALWAYS, tokens.code(at));
        let alternative = operator("or ||");
        if (is_constant(tokens, span.clone()) && !lists("False false 0", tokens.code(span.start)))
            || alternative.is_some_and(|at| (at + 2 == span.end && is_always(at + 1)) || (at == span.start + 1 && is_always(span.start)))
            || equality.is_some_and(|at| are_same(tokens, span.start..at, at + 1..span.end))
        {
            Self::Trivial
        } else if alternative.is_some() || tokens.holds(span.clone(), WILDCARDS) {
            Self::Partial
        } else if equality.is_some() {
            Self::Exact
        } else if operator("!= !== is is_ok is_some is_err").is_some() {
            Self::Vague
        } else if operator("< > <= >= in contains includes startswith endswith starts_with ends_with isinstance Contains matches").is_some() {
            Self::Partial
        } else if operator("not ! all is_empty is_none eq equals Equal DeepEqual Is").is_some() {
            Self::Unknown
        } else {
            Self::Vague
        }
    }

    /// A condition under which a Go test fails.
    pub fn of_failure(tokens: &Tokens, span: Span) -> Self {
        let operator = |signs| {
            tokens
                .top(span.clone())
                .find(|&at| lists(signs, tokens.code(at)))
        };
        let difference = operator("!=");
        if (operator("false").is_some() && operator("== != ||").is_none())
            || span.clone().any(|at| {
                tokens.spell(at, "&& false") || (at == span.start && tokens.spell(at, "false &&"))
            })
            || difference.is_some_and(|at| are_same(tokens, span.start..at, at + 1..span.end))
        {
            Self::Trivial
        } else if operator("&&").is_some() {
            Self::Partial
        } else if difference.is_some() || operator("DeepEqual Equal").is_some() {
            Self::Exact
        } else if operator("< > <= >= Contains HasPrefix HasSuffix").is_some() {
            Self::Partial
        } else if operator("==").is_some() {
            Self::Vague
        } else {
            Self::Unknown
        }
    }
}

fn is_constant(tokens: &Tokens, span: Span) -> bool {
    tokens
        .slice(span)
        .iter()
        .all(|token| token.kind != Kind::Word || lists(CONSTANTS, token.text))
}

fn are_same(tokens: &Tokens, left: Span, right: Span) -> bool {
    let texts = |span| {
        tokens
            .slice(span)
            .iter()
            .map(|token| (token.kind, token.text))
    };
    texts(left).eq(texts(right))
}
