//! Rust, where tests also live inside production files.

use super::MarkKind::{Recovery, Retry, Skip};
use super::{Function, Outline, Reach, is_asserting};
use crate::base::words::lists;
use crate::workflows::guard::strength::Strength;
use crate::workflows::guard::tokens::{Span, Tokens};

const TEST_ATTRIBUTES: &str = "test rstest test_case quickcheck proptest wasm_bindgen_test";

/// An item, and the inside of each of its attributes.
struct Item {
    span: Span,
    attributes: Vec<Span>,
}

impl Item {
    fn all(tokens: &Tokens) -> Vec<Self> {
        let (mut items, mut at) = (Vec::new(), 0);
        while at < tokens.len() {
            let (start, mut attributes) = (at, Vec::new());
            if tokens.spell(at, "# ! [") {
                let span = tokens
                    .parents(at)
                    .next()
                    .map_or(0..tokens.len(), |open| tokens.inside(open));
                items.push(Self {
                    span,
                    attributes: vec![tokens.inside(at + 2)],
                });
            }
            while tokens.spell(at, "# [") {
                attributes.push(tokens.inside(at + 1));
                at = tokens.past(at + 1);
            }
            if !attributes.is_empty() {
                let end = tokens
                    .find(at, "{ ; }")
                    .map_or(at, |last| tokens.past(last));
                items.push(Self {
                    span: start..end,
                    attributes,
                });
            }
            at += 1;
        }
        items
    }

    fn is_test(&self, tokens: &Tokens) -> bool {
        self.attributes.iter().any(|attribute| {
            let (words, _) = tokens.chain(attribute.start);
            words
                .last()
                .is_some_and(|name| lists(TEST_ATTRIBUTES, name))
                || (words == ["cfg_attr"] && tokens.code(attribute.end.saturating_sub(2)) == "test")
        })
    }

    fn is_test_code(&self, tokens: &Tokens) -> bool {
        let is_gate = |attribute: &Span| {
            tokens.spell(attribute.start, "cfg ( test )")
                || (tokens.spell(attribute.start, "cfg ( all (")
                    && tokens
                        .top(tokens.inside(attribute.start + 3))
                        .any(|at| tokens.code(at) == "test"))
        };
        self.is_test(tokens) || self.attributes.iter().any(is_gate)
    }
}

/// The indices of the tokens that are compiled without `cfg(test)`.
pub fn production_code(tokens: &Tokens) -> Vec<usize> {
    let (mut kept, mut at) = (Vec::new(), 0);
    for item in Item::all(tokens)
        .iter()
        .filter(|item| item.is_test_code(tokens))
    {
        kept.extend(at..item.span.start);
        at = at.max(item.span.end);
    }
    kept.extend(at..tokens.len());
    kept
}

pub fn read(tokens: &Tokens, outline: &mut Outline) {
    let items = Item::all(tokens);
    for item in &items {
        attributes(tokens, item, outline);
    }
    for at in 0..tokens.len() {
        if tokens.before(at) == "fn" {
            function(tokens, at, &items, outline);
        }
        let name = tokens.code(at);
        let is_macro = tokens.code(at + 1) == "!" && lists("( [ {", tokens.code(at + 2));
        let is_call = tokens.code(at + 1) == "(" && tokens.before(at) != "fn";
        let span = at..tokens.past(at + 1 + usize::from(is_macro));
        if is_call && lists("sleep sleep_ms retry", name) {
            outline.mark_call(tokens, at, Retry, name);
        } else if is_macro && lists("panic unreachable", name) {
            outline.assert(span, Strength::Partial);
        } else if (is_macro && (name.contains("assert") || name == "expect"))
            || (is_call
                && (is_asserting(name) || lists("unwrap_err expect_err", name))
                && name != "expect")
        {
            outline.assert(span.clone(), Strength::of_call(tokens, span));
        }
    }
}

fn function(tokens: &Tokens, at: usize, items: &[Item], outline: &mut Outline) {
    let Some(open) = tokens
        .find(at, "{ ;")
        .filter(|&open| tokens.code(open) == "{")
    else {
        return;
    };
    let end = tokens.past(open);
    let item = items.iter().find(|item| {
        item.span.end == end && item.span.start < at && !tokens.spell(item.span.start, "# !")
    });
    let is_test = item.is_some_and(|item| item.is_test(tokens));
    if is_test || !(outline.functions.last()).is_some_and(|outer| outer.span.contains(&at)) {
        let span = item.map_or(at, |item| item.span.start)..end;
        outline.functions.push(Function {
            name: tokens.code(at).to_owned(),
            is_test,
            at,
            span,
            body: tokens.inside(open),
        });
    }
}

fn attributes(tokens: &Tokens, item: &Item, outline: &mut Outline) {
    for attribute in &item.attributes {
        let at = attribute.start;
        let (kind, is_mild) = match tokens.code(at) {
            "ignore" => (Skip, false),
            "cfg_attr" if tokens.holds(attribute.clone(), "ignore") => (Skip, true),
            "cfg" if !tokens.spell(at, "cfg ( test )") => (Skip, true),
            "retry" | "flaky_test" => (Retry, true),
            "should_panic" => {
                let strength = if attribute.len() > 1 {
                    Strength::Partial
                } else {
                    Strength::Vague
                };
                outline.assert(attribute.clone(), strength);
                (Recovery, true)
            }
            "case" | "test_case" => {
                outline.cases.push(attribute.clone());
                continue;
            }
            _ => continue,
        };
        let never_holds = attribute.clone().any(|at| {
            tokens.spell(at, "any ( )")
                || tokens.spell(at, "( false")
                || tokens.spell(at, "cfg ( not ( test")
        });
        let label = format!("#[{}]", tokens.code(at));
        outline.mark(
            kind,
            &label,
            tokens.line(at),
            Reach::Tests(item.span.clone()),
            is_mild && !never_holds,
        );
    }
}
