//! How long a test, or a step in it, may take.

use super::bindings::Bindings;
use super::code;
use crate::base::words::mentions;
use crate::source::outline::{CallChain, Field, Grammar, Mark, NodeKind, Outline, SyntaxNode};

/// In milliseconds. Jest, Vitest, Jasmine and Bun have the first.
const USUAL_DEFAULT: f64 = 5000.0;
const MOCHA_DEFAULT: f64 = 2000.0;
const PLAYWRIGHT_DEFAULT: f64 = 30_000.0;
/// A constant may be defined by another.
const MOST_STEPS: usize = 6;

pub struct TimeLimit<'a> {
    /// `None` for the runner's default.
    pub mark: Option<&'a Mark>,
    /// In the unit of its mark. Infinite for no limit, and `None` if it cannot be worked out.
    amount: Option<f64>,
    pub shown: &'a str,
}

impl<'a> TimeLimit<'a> {
    pub fn by_default(outline: &Outline) -> Self {
        let imports = |name| outline.imports.iter().take(200).any(|it| it == name);
        let amount = match outline.grammar {
            Grammar::JavaScript | Grammar::TypeScript if imports("@playwright/test") => {
                PLAYWRIGHT_DEFAULT
            }
            Grammar::JavaScript | Grammar::TypeScript if !imports("node:test") => USUAL_DEFAULT,
            _ => f64::INFINITY,
        };
        Self {
            mark: None,
            amount: Some(amount),
            shown: "the default",
        }
    }

    pub fn of(outline: &'a Outline, mark: &'a Mark, bindings: &Bindings<'a>) -> Self {
        let value = mark.value.map(|it| outline.node(it));
        let whole = mark
            .node
            .map(|it| outline.node(it))
            .filter(|it| it.is(NodeKind::Attribute));
        let amount = match value {
            Some(value) => {
                let words = whole.unwrap_or(bindings.resolve(value)).tokens().take(32);
                let unit = words.filter_map(|it| seconds_in(it.text())).next();
                amount(value, bindings, MOST_STEPS).map(|it| it * unit.unwrap_or(1.0))
            }
            None => mark.label.ends_with("slow").then_some(f64::INFINITY),
        };
        Self {
            mark: Some(mark),
            amount: amount.map(|it| if it <= 0.0 { f64::INFINITY } else { it }),
            shown: whole
                .or(value.map(|it| bindings.resolve(it)))
                .map_or(&mark.label, SyntaxNode::text),
        }
    }

    pub fn is_longer_than(&self, old: &Self) -> bool {
        let is_mocha = self.mark.is_some_and(|it| it.label.starts_with("this."));
        let before = match old.amount {
            Some(USUAL_DEFAULT) if old.mark.is_none() && is_mocha => Some(MOCHA_DEFAULT),
            amount => amount,
        };
        // Marks that are spelled differently may count in different units, except in JavaScript.
        let is_comparable = self
            .mark
            .zip(old.mark)
            .is_none_or(|(a, b)| (a.label == "Timeout") == (b.label == "Timeout"));
        let is_set = self.mark.is_some() || old.mark.is_some();
        is_set
            && is_comparable
            && self
                .amount
                .zip(before)
                .is_some_and(|(now, before)| now > before)
    }
}

fn amount<'a>(node: SyntaxNode<'a>, bindings: &Bindings<'a>, steps: usize) -> Option<f64> {
    let node = bindings.resolve(node);
    let of = |inner| amount(inner, bindings, steps.checked_sub(1)?);
    match node.kind() {
        _ if node.text().ends_with("Infinity")
            || node.text().contains("MAX_")
            || node.is(NodeKind::Constant) =>
        {
            Some(f64::INFINITY)
        }
        NodeKind::Binary => {
            let (left, right) = node.sides()?;
            match node.operator() {
                "*" => Some(of(left)? * of(right)?),
                "+" => Some(of(left)? + of(right)?),
                _ => None,
            }
        }
        NodeKind::If => Some(of(node.field(Field::Body)?)?.max(of(node.field(Field::Else)?)?)),
        NodeKind::Pair => of(node.sides()?.1),
        NodeKind::Call | NodeKind::Member => {
            let chain = CallChain::of(node);
            seconds_in(chain.last_word())?;
            let counted = chain
                .arguments()
                .next()
                .or(node.parts().next().filter(|it| it.is(NodeKind::Number)));
            counted.map_or(Some(1.0), of)
        }
        _ => code::number(node),
    }
}

/// The unit that a name such as `ofMillis` or `Second` stands for.
fn seconds_in(name: &str) -> Option<f64> {
    let units = [
        ("millisecond milliseconds millis", 0.001),
        ("second seconds secs", 1.0),
        ("minute minutes mins", 60.0),
        ("hour hours", 3600.0),
    ];
    Some(units.iter().find(|(words, _)| mentions(name, words))?.1)
}
