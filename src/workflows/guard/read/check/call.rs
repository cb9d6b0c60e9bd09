//! Assertions that are a call, such as `assertEqual(a, 3)` and `expect(a).toBe(3)`.

use super::CheckReader;
use super::claim::{Claim, tolerance};
use crate::base::words::lists;
use crate::source::outline::{CallChain, ChainLink, Field, Grammar, NodeKind, SyntaxNode, fits};
use crate::workflows::guard::read::strength::{Matcher, Strength};

/// The links that take the subject of the matcher after them.
pub(super) const OPENERS: &str =
    "expect Expect assertThat assertThatThrownBy assertThatCode assert_that that then verify";
/// Those that follow their subject.
const FOLLOWERS: &str = "should* must_* wont_*";
/// Those that are given the matcher, as in `to eq(3)`.
const CONNECTORS: &str = "to not_to to_not should should_not To ToNot NotTo Should ShouldNot and";
/// Those that only word the failure.
const MESSAGES: &str = "as describedAs withFailMessage overridingErrorMessage";
/// These compare loosely, unless they come from Node's strict module.
const LOOSE_IN_NODE: &str = "assert.equal assert.deepEqual assert.notEqual assert.notDeepEqual";
const ANY_ERROR: &str = "Exception BaseException Throwable Error StandardError";

impl<'a> CheckReader<'_, 'a> {
    pub(super) fn of_call(&self, chain: &CallChain<'a>) -> Vec<(SyntaxNode<'a>, Claim<'a>)> {
        let (subject, links) = subject_and_matcher(chain);
        let is_strict = self.has_strict_assert && chain.fits(LOOSE_IN_NODE);
        let names = links.iter().map(|it| it.name);
        let matcher = Matcher::of(names.chain(is_strict.then_some("strict")));
        let is_fluent = subject.is_some();
        let operands = self.operands(&links, &matcher, is_fluent);
        let tested = subject.or(operands.first().copied());
        let asks_truth = matcher.is_plain()
            && !links.is_empty()
            && (!is_fluent || operands.iter().all(|it| it.is(NodeKind::Constant)));
        if let Some(tested) =
            tested.filter(|it| asks_truth && (!is_fluent || it.unwrapped().is(NodeKind::Binary)))
        {
            let is_false =
                is_fluent && operands.first().is_some_and(|it| it.truth() == Some(false));
            let mut claims = self.of_condition(tested, matcher.is_negated() != is_false);
            for (_, claim) in claims.iter_mut().filter(|(_, it)| it.expected.is_empty()) {
                claim.matcher = matcher.clone();
            }
            return claims;
        }
        let tolerance = tolerance(&matcher, &operands);
        let mut claim = if matcher.expects_error() && !matcher.says("equal") {
            of_error(subject, operands)
        } else if is_fluent {
            let is_unfinished = links.is_empty()
                || (chain.fits("expect.to*") && links.len() == 1 && !links[0].is_called());
            let strength = if is_unfinished && !chain.fits("verify then") {
                Strength::Trivial
            } else {
                fluent_strength(&links, &matcher, &operands)
            };
            Claim {
                expected: operands,
                ..Claim::about(subject, strength)
            }
        } else {
            self.of_function(&matcher, operands, tolerance.is_some())
        };
        claim.is_negated = matcher.is_negated();
        claim.bounds_from_below = matcher.bounds_from_below();
        claim.tolerance = tolerance;
        claim.matcher = matcher;
        vec![(chain.node, claim.weighed())]
    }

    /// What the matcher is given, without Go's `t` and the message that JUnit 4 has first.
    fn operands(
        &self,
        links: &[ChainLink<'a>],
        matcher: &Matcher,
        is_fluent: bool,
    ) -> Vec<SyntaxNode<'a>> {
        let mut operands = Vec::from_iter(
            links
                .iter()
                .filter(|it| it.name != "require")
                .flat_map(|it| it.arguments()),
        );
        operands.retain(|it| {
            self.grammar != Grammar::Go || !matches!(it.text(), "t" | "s.T()" | "suite.T()")
        });
        // Minitest's `assert_operator a, :>, b`.
        operands.retain(|it| !(matcher.says("operator") && it.text().starts_with(':')));
        let needed = if matcher.is_unary() { 1 } else { 2 };
        if self.grammar == Grammar::Java
            && !is_fluent
            && operands.len() > needed
            && operands[0].is(NodeKind::Text)
            && !operands[operands.len() - 1].is(NodeKind::Text)
        {
            operands.remove(0);
        }
        operands
    }

    /// `assertEqual(a, 3, "message")` and its like.
    fn of_function(
        &self,
        matcher: &Matcher,
        mut operands: Vec<SyntaxNode<'a>>,
        has_tolerance: bool,
    ) -> Claim<'a> {
        let mut strength = matcher.strength(operands.len() > 1);
        if matcher.is_unary() && !matcher.says("equal eq") {
            operands.truncate(1);
        } else if strength != Strength::Unknown || matcher.is_unary() {
            operands.truncate(2);
        }
        if has_tolerance {
            strength = strength.min(Strength::Partial);
        }
        self.of_operands(operands, strength)
    }
}

/// The subject of an assertion in the style of `expect(a).toBe(b)`, and the links that make the matcher.
fn subject_and_matcher<'a>(chain: &CallChain<'a>) -> (Option<SyntaxNode<'a>>, Vec<ChainLink<'a>>) {
    let links = &chain.links[..];
    let opener = links
        .iter()
        .take(3)
        .position(|it| it.is_called() && (lists(OPENERS, it.name) || it.name == "soft"));
    let follower = links
        .iter()
        .position(|it| fits(FOLLOWERS, it.name))
        .filter(|at| *at > 0);
    let (subject, mut rest) = match (opener, follower) {
        (Some(at), _) if at + 1 < links.len() || links[at].arguments().nth(1).is_none() => {
            (links[at].arguments().next(), links[at + 1..].to_vec())
        }
        // Hamcrest's `assertThat(a, is(b))`.
        (Some(at), _) if links[at].name.starts_with("assert") => {
            let arguments = Vec::from_iter(links[at].arguments());
            let [.., subject, matcher] = arguments[..] else {
                return (None, links.to_vec());
            };
            (Some(subject), matcher_links(matcher))
        }
        (_, Some(at)) => {
            let before = links[at].node.parent().and_then(|it| it.parts().next());
            (before, links[at..].to_vec())
        }
        _ if chain.fits("is_expected*") => (Some(links[0].node), links[1..].to_vec()),
        _ => return (None, links.to_vec()),
    };
    rest.retain(|it| !lists(MESSAGES, it.name));
    for at in (0..rest.len()).rev() {
        if let Some(matcher) = rest[at]
            .arguments()
            .next()
            .filter(|it| lists(CONNECTORS, rest[at].name) && !it.is(NodeKind::Text))
        {
            (rest[at].call, rest[at].block) = (None, None);
            rest.splice(at + 1..=at, matcher_links(matcher));
        }
    }
    (subject, rest)
}

/// The links of `is(not(equalTo(3)))`, and of RSpec's `be > 3`.
fn matcher_links(matcher: SyntaxNode) -> Vec<ChainLink> {
    if let Some((_, bound)) = matcher.sides().filter(|_| matcher.is(NodeKind::Binary)) {
        let name = match matcher.operator() {
            ">" | ">=" => "greater",
            "<" | "<=" => "less",
            _ => "equal",
        };
        return vec![ChainLink {
            name,
            node: matcher,
            call: Some(bound),
            block: None,
        }];
    }
    let mut links = CallChain::of(matcher).links;
    if let Some(last) = links.last_mut().filter(|it| lists("is not Not", it.name))
        && let Some(inner) = last
            .arguments()
            .next()
            .filter(|it| it.is(NodeKind::Call) && it.field(Field::Object).is_none())
    {
        last.call = None;
        links.extend(matcher_links(inner));
    }
    links
}

/// AssertJ chains several matchers, of which the strictest counts.
fn fluent_strength(links: &[ChainLink], matcher: &Matcher, operands: &[SyntaxNode]) -> Strength {
    let own =
        |link: &ChainLink| Matcher::of([link.name]).strength(link.arguments().next().is_some());
    let is_series = links.len() > 1
        && links
            .iter()
            .all(|it| it.is_called() && fits("is* has* contains* starts* ends* does*", it.name));
    let strictest = is_series.then(|| links.iter().map(own).max()).flatten();
    strictest.unwrap_or_else(|| matcher.strength(!operands.is_empty()))
}

/// The more it says of the error, in type and in message, the stricter it is.
fn of_error<'a>(subject: Option<SyntaxNode<'a>>, operands: Vec<SyntaxNode<'a>>) -> Claim<'a> {
    let is_code = |it: &SyntaxNode| {
        it.is(NodeKind::Function)
            || (subject.is_none()
                && it.unwrapped().is(NodeKind::Call)
                && !it.text().starts_with("new "))
    };
    let (code, expected): (Vec<_>, Vec<_>) = operands.into_iter().partition(is_code);
    let is_specific = |it: &&SyntaxNode| {
        !it.tokens().any(|it| lists(ANY_ERROR, it.text()))
            || it.tokens().any(|it| it.is(NodeKind::Text))
    };
    let has_message = expected
        .iter()
        .flat_map(|it| it.tokens())
        .any(|it| it.is(NodeKind::Text));
    let strength = match expected.iter().filter(is_specific).count() {
        0 => Strength::Vague,
        1 => Strength::Partial,
        _ if has_message => Strength::Exact,
        _ => Strength::Partial,
    };
    Claim {
        expected,
        ..Claim::about(subject.into_iter().chain(code), strength)
    }
}
