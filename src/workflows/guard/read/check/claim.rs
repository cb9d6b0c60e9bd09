//! What an assertion demands of its subject, and how strictly.

use crate::base::words::lists;
use crate::source::outline::{CallChain, NodeKind, SyntaxNode};
use crate::workflows::guard::read::code;
use crate::workflows::guard::read::strength::{Matcher, Strength};

const WILDCARDS: &str = "objectContaining arrayContaining stringContaining stringMatching approx ANY anything hash_including";

#[derive(Clone)]
pub struct Claim<'a> {
    pub subject: Vec<SyntaxNode<'a>>,
    pub expected: Vec<SyntaxNode<'a>>,
    /// Its own code, where it is one of several claims in a chain.
    pub code: Vec<SyntaxNode<'a>>,
    pub matcher: Matcher,
    pub strength: Strength,
    pub is_negated: bool,
    /// Whether the expected value is a lower bound or an upper one.
    pub bounds_from_below: Option<bool>,
    /// How many other ways there are to satisfy it.
    pub alternatives: usize,
    /// How far off a number may be, on a scale that only serves to compare.
    pub tolerance: Option<f64>,
}

impl<'a> Claim<'a> {
    pub(super) fn about(
        subject: impl IntoIterator<Item = SyntaxNode<'a>>,
        strength: Strength,
    ) -> Self {
        Self {
            subject: subject.into_iter().collect(),
            expected: Vec::new(),
            code: Vec::new(),
            matcher: Matcher::default(),
            strength,
            is_negated: false,
            bounds_from_below: None,
            alternatives: 0,
            tolerance: None,
        }
    }

    /// Lowers its strength where its operands undo its matcher.
    pub(super) fn weighed(mut self) -> Self {
        let mut words = self
            .expected
            .iter()
            .flat_map(|it| it.tokens())
            .map(SyntaxNode::text);
        let is_any = |it: &SyntaxNode| it.text().contains("expect.any(");
        if words.any(|word| lists(WILDCARDS, word)) || self.expected.iter().any(is_any) {
            let is_whole = self
                .expected
                .iter()
                .all(|it| CallChain::of(*it).fits("*anything *ANY"));
            self.strength = self.strength.min(if is_whole {
                Strength::Vague
            } else {
                Strength::Partial
            });
        }
        let is_constant = |it: &SyntaxNode| {
            it.tokens()
                .all(|it| it.is_literal() || it.is(NodeKind::Sign))
        };
        let is_comparison =
            matches!(self.strength, Strength::Exact | Strength::Partial) && !self.is_negated;
        let has_subject = !self.subject.is_empty();
        let is_circular = has_subject
            && self
                .subject
                .iter()
                .flat_map(|it| it.code())
                .eq(self.expected.iter().flat_map(|it| it.code()));
        let is_fixed = has_subject
            && self.strength != Strength::Unknown
            && self.subject.iter().chain(&self.expected).all(is_constant);
        let is_empty_part = self.strength == Strength::Partial
            && matches!(self.expected[..], [it] if it.is(NodeKind::Text) && it.value().is_empty());
        if is_fixed || (is_comparison && (is_circular || is_empty_part)) {
            self.strength = Strength::Trivial;
        }
        self
    }
}

/// See [`Claim::tolerance`].
pub(super) fn tolerance(matcher: &Matcher, operands: &[SyntaxNode]) -> Option<f64> {
    let by_digits = |digits: f64| 10_f64.powf(-digits);
    let named = |pair: SyntaxNode| {
        let (key, value) = pair.is(NodeKind::Pair).then(|| pair.sides())??;
        match key.value() {
            "abs" | "rel" | "delta" | "atol" | "rtol" | "epsilon" => code::number(value),
            "places" | "decimal" => code::number(value).map(by_digits),
            _ => None,
        }
    };
    let is_argument = |it: &SyntaxNode| it.parent().is_some_and(|it| it.is(NodeKind::Arguments));
    let by_name = operands
        .iter()
        .flat_map(|it| it.descendants())
        .filter(is_argument)
        .find_map(named);
    by_name.or_else(|| match operands {
        [_, digits] if matcher.says("close") && matcher.says("be") => {
            code::number(*digits).map(by_digits)
        }
        [delta, ..] if matcher.says("within") => code::number(*delta),
        [_, _, delta, ..] if matcher.says("delta epsilon equals") => {
            code::number(*delta).filter(|it| *it > 0.0)
        }
        _ => None,
    })
}
