//! What an assertion says, in whichever style it is written: a subject, what is expected of it, and how strictly.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Helpers;
use super::bindings::Bindings;
use super::code::{self, Code, Terms};
use super::flow::{Hurdles, Reachability};
use super::strength::{Matcher, Strength};
use crate::base::words::{lists, mentions};
use crate::source::outline::{
    Assertion, AssertionForm, CallChain, ChainLink, Field, Grammar, NodeId, NodeKind, Outline,
    SyntaxNode, fits,
};

/// The links that take the subject of the matcher after them.
const OPENERS: &str =
    "expect Expect assertThat assertThatThrownBy assertThatCode assert_that then verify";
/// Those that follow their subject.
const FOLLOWERS: &str = "should* must_* wont_*";
/// Those that are given the matcher, as in `to eq(3)`.
const CONNECTORS: &str = "to not_to to_not should should_not To ToNot NotTo Should ShouldNot and";
const WILDCARDS: &str = "objectContaining arrayContaining stringContaining stringMatching approx ANY anything hash_including";
const ANY_ERROR: &str = "Exception BaseException Throwable Error StandardError";

/// One thing that an assertion demands. `assert a and b` demands two.
pub struct Check<'a> {
    pub line: usize,
    pub code: Code<'a>,
    pub terms: Terms<'a>,
    pub values: Terms<'a>,
    pub reachability: Reachability,
    /// It guards a step, as `err != nil` does, or is a helper that is not named as an assertion.
    pub is_incidental: bool,
    pub subject: Code<'a>,
    pub subject_terms: Terms<'a>,
    pub claim: Claim<'a>,
    /// A hash of the expected values, with what their names stand for.
    pub expectation: u64,
    /// The same values, as they are written.
    pub shown: Vec<&'a str>,
    pub text: &'a str,
}

#[derive(Clone)]
pub struct Claim<'a> {
    subject: Vec<SyntaxNode<'a>>,
    pub expected: Vec<SyntaxNode<'a>>,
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
    fn about(subject: impl IntoIterator<Item = SyntaxNode<'a>>, strength: Strength) -> Self {
        Self {
            subject: subject.into_iter().collect(),
            expected: Vec::new(),
            matcher: Matcher::default(),
            strength,
            is_negated: false,
            bounds_from_below: None,
            alternatives: 0,
            tolerance: None,
        }
    }

    /// Lowers its strength where its operands undo its matcher.
    fn weighed(mut self) -> Self {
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

pub struct CheckReader<'r, 'a> {
    grammar: Grammar,
    bindings: &'r Bindings<'a>,
    hurdles: &'r Hurdles,
    helpers: &'r Helpers<'r>,
    /// Many assertions may name one large value.
    hashes: HashMap<NodeId, u64>,
}

impl<'r, 'a> CheckReader<'r, 'a> {
    pub fn new(
        grammar: Grammar,
        bindings: &'r Bindings<'a>,
        hurdles: &'r Hurdles,
        helpers: &'r Helpers<'r>,
    ) -> Self {
        Self {
            grammar,
            bindings,
            hurdles,
            helpers,
            hashes: HashMap::new(),
        }
    }

    pub fn assertion(&mut self, outline: &'a Outline, assertion: &Assertion) -> Vec<Check<'a>> {
        let node = outline.node(assertion.node);
        let claims = match assertion.form {
            AssertionForm::Call => self.of_call(&CallChain::of(node)),
            AssertionForm::Holds(condition) => self.of_condition(outline.node(condition), false),
            AssertionForm::FailsIf(condition) => self.of_condition(outline.node(condition), true),
            AssertionForm::Fails => vec![(node, Claim::about([], Strength::Partial))],
        };
        (claims
            .into_iter()
            .map(|(part, claim)| self.check(node, part, claim)))
        .collect()
    }

    /// A statement that is not named as an assertion, but calls a function that asserts, or that is given Go's `t`.
    pub fn helper_call(&mut self, chain: &CallChain<'a>) -> Option<Check<'a>> {
        let takes_test = || {
            self.grammar == Grammar::Go
                && chain.arguments().next().is_some_and(|it| it.text() == "t")
                && chain.arguments().nth(1).is_some()
        };
        if !own_function(chain).is_some_and(|name| self.helpers.asserting.contains(name))
            && !takes_test()
        {
            return None;
        }
        let plain = chain.arguments().filter(|it| !it.is(NodeKind::Function));
        let claim = self.of_operands(plain.collect(), Strength::Unknown);
        Some(Check {
            is_incidental: true,
            ..self.check(chain.node, chain.node, claim)
        })
    }

    /// `part` is what the `whole` assertion says in `claim`.
    fn check(
        &mut self,
        whole: SyntaxNode<'a>,
        part: SyntaxNode<'a>,
        claim: Claim<'a>,
    ) -> Check<'a> {
        // In Go's `if got := f(); got != 3`, the subject is in the first statement.
        let setup = whole
            .parts()
            .next()
            .filter(|it| whole.is(NodeKind::If) && it.is(NodeKind::Assignment));
        let nodes = || setup.into_iter().chain([part]);
        let values = Vec::from_iter(claim.expected.iter().map(|it| self.expected_value(*it)));
        let hashes = Vec::from_iter(values.iter().map(|it| {
            *self
                .hashes
                .entry(it.id())
                .or_insert_with(|| hash(&code::code([*it])))
        }));
        let subject = code::code(claim.subject.iter().copied());
        let is_no_error = matches!(subject[..], [name] if mentions(name, "err error ok"))
            && claim.expected.iter().all(|it| it.is(NodeKind::Constant));
        let mut code = code::code(nodes());
        code.extend(claim.is_negated.then_some("!"));
        Check {
            line: whole.line(),
            code,
            terms: code::terms(nodes()),
            values: code::values(claim.subject.iter().chain(&claim.expected).copied()),
            reachability: self.hurdles.before(whole.span().start),
            is_incidental: is_no_error || (claim.is_negated && claim.matcher.says("error err")),
            subject,
            subject_terms: code::terms(setup.into_iter().chain(claim.subject.iter().copied())),
            expectation: hash(&hashes),
            shown: values.iter().map(|it| it.text()).collect(),
            text: part.text(),
            claim,
        }
    }

    /// What a name stands for, if that is written out.
    fn expected_value(&self, node: SyntaxNode<'a>) -> SyntaxNode<'a> {
        let value = self.bindings.resolve(node);
        match value.tokens().take(64).any(SyntaxNode::is_literal) {
            true => value,
            false => node,
        }
    }

    /// The claims that make `condition` true, or false if it `is_negated`, each with its part of the condition.
    fn of_condition(
        &self,
        condition: SyntaxNode<'a>,
        is_negated: bool,
    ) -> Vec<(SyntaxNode<'a>, Claim<'a>)> {
        let node = condition.unwrapped();
        if node.truth() == Some(!is_negated) {
            return vec![(node, Claim::about([], Strength::Trivial))];
        }
        let operator = node.operator();
        let claim = match (node.kind(), node.sides()) {
            (NodeKind::Unary, _) if matches!(operator, "!" | "not") => {
                return node
                    .parts()
                    .take(1)
                    .flat_map(|it| self.of_condition(it, !is_negated))
                    .collect();
            }
            (NodeKind::Binary, Some((left, right))) if lists("&& || and or", operator) => {
                let mut claims = self.of_condition(left, is_negated);
                claims.extend(self.of_condition(right, is_negated));
                if lists("&& and", operator) != is_negated {
                    return claims;
                }
                let alternatives = claims.iter().map(|(_, it)| it.alternatives).sum::<usize>() + 1;
                let strength = claims
                    .iter()
                    .map(|(_, it)| it.strength)
                    .fold(Strength::Partial, Strength::min);
                Claim {
                    alternatives,
                    strength,
                    ..claims.swap_remove(0).1
                }
            }
            (NodeKind::Binary, Some((left, right))) => {
                self.of_comparison(left, operator, right, is_negated)
            }
            (NodeKind::Call, _) => self.of_predicate(node, is_negated),
            _ if node.truth().is_some() => Claim::about([], Strength::Partial),
            _ => Claim {
                is_negated,
                ..Claim::about(
                    [node],
                    if is_negated {
                        Strength::Unknown
                    } else {
                        Strength::Vague
                    },
                )
            },
        };
        vec![(node, claim)]
    }

    fn of_comparison(
        &self,
        left: SyntaxNode<'a>,
        operator: &str,
        right: SyntaxNode<'a>,
        is_negated: bool,
    ) -> Claim<'a> {
        let is_negated = is_negated != (lists("!= !== !~", operator) || operator.contains("not"));
        // Go's `diff := cmp.Diff(want, got); diff != ""`.
        let computed = self.bindings.resolve(left);
        if computed.is(NodeKind::Call) && CallChain::of(computed).fits("*Diff") {
            return self.of_predicate(computed, is_negated);
        }
        let strength = match lists("== === != !== is", operator) || operator.starts_with("is ") {
            true if is_negated => Strength::Vague,
            true => Strength::Exact,
            false => Strength::Partial,
        };
        let is_swapped = self.expectedness(left) > self.expectedness(right)
            || (operator.ends_with("in") && !right.is(NodeKind::List));
        let (subject, expected) = if is_swapped {
            (right, left)
        } else {
            (left, right)
        };
        let is_bound = lists("< <= > >=", operator);
        Claim {
            expected: vec![expected],
            is_negated: is_negated && !is_bound,
            bounds_from_below: is_bound
                .then_some(operator.starts_with('>') ^ is_negated ^ is_swapped),
            tolerance: tolerance(&Matcher::default(), &[expected]),
            ..Claim::about([subject], strength)
        }
        .weighed()
    }

    /// A call that is a condition, such as `a.contains(b)` or `reflect.DeepEqual(a, b)`.
    fn of_predicate(&self, call: SyntaxNode<'a>, is_negated: bool) -> Claim<'a> {
        let chain = CallChain::of(call);
        let matcher = Matcher::of([chain.last_word()]);
        let strength = if matcher.says("eq equal equals eql diff") {
            if is_negated { Strength::Vague } else { Strength::Exact }
        } else if matcher.says("contains includes include starts ends startswith endswith isinstance prefix suffix matches match any") {
            Strength::Partial
        } else {
            let is_vague = match is_negated {
                true => matcher.says("empty none nil null"),
                false => matcher.says("ok some err len present bool"),
            };
            return Claim { is_negated, ..Claim::about([call], if is_vague { Strength::Vague } else { Strength::Unknown }) };
        };
        let mut operands =
            Vec::from_iter(chain.links.last().into_iter().flat_map(|it| it.arguments()));
        if operands.len() == 1 {
            let receiver = call
                .field(Field::Object)
                .or_else(|| call.field(Field::Callee)?.parts().next());
            operands.splice(..0, receiver);
        }
        operands.truncate(2);
        let mut claim = self.of_operands(operands, strength);
        claim.is_negated = is_negated;
        claim.weighed()
    }

    fn of_call(&self, chain: &CallChain<'a>) -> Vec<(SyntaxNode<'a>, Claim<'a>)> {
        let (subject, links) = subject_and_matcher(chain);
        let matcher = Matcher::of(links.iter().map(|it| it.name));
        let mut operands = Vec::from_iter(
            links
                .iter()
                .filter(|it| it.name != "require")
                .flat_map(|it| it.arguments()),
        );
        operands.retain(|it| {
            self.grammar != Grammar::Go || !matches!(it.text(), "t" | "s.T()" | "suite.T()")
        });
        let is_fluent = subject.is_some();
        // JUnit 4 has the message first.
        if self.grammar == Grammar::Java
            && !is_fluent
            && operands.len() > if matcher.is_unary() { 1 } else { 2 }
            && operands[0].is(NodeKind::Text)
            && !operands[operands.len() - 1].is(NodeKind::Text)
        {
            operands.remove(0);
        }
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
        let mut claim = if own_function(chain).is_some_and(|it| {
            self.helpers.hollow.contains(it) && !self.helpers.asserting.contains(it)
        }) {
            Claim::about([], Strength::Trivial)
        } else if matcher.expects_error() && !matcher.says("equal") {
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
            let mut strength = matcher.strength(operands.len() > 1);
            if strength != Strength::Unknown || matcher.is_unary() {
                operands.truncate(if matcher.is_unary() && !matcher.says("equal eq") {
                    1
                } else {
                    2
                });
            }
            if tolerance.is_some() {
                strength = strength.min(Strength::Partial);
            }
            self.of_operands(operands, strength)
        };
        claim.is_negated = matcher.is_negated();
        claim.bounds_from_below = matcher.bounds_from_below();
        claim.tolerance = tolerance;
        claim.matcher = matcher;
        vec![(chain.node, claim.weighed())]
    }

    /// Tells the expected value among the arguments of `assertEqual` and its like.
    fn of_operands(&self, mut operands: Vec<SyntaxNode<'a>>, strength: Strength) -> Claim<'a> {
        let expects_first = matches!(
            self.grammar,
            Grammar::Java | Grammar::Php | Grammar::Ruby | Grammar::Go
        );
        let rank = |(at, it): &(usize, &SyntaxNode<'a>)| {
            (
                self.expectedness(**it),
                if expects_first { usize::MAX - at } else { *at },
            )
        };
        let best = operands
            .iter()
            .enumerate()
            .max_by_key(rank)
            .map(|(at, _)| at);
        let expected = best
            .filter(|_| operands.len() > 1)
            .map(|at| operands.remove(at));
        Claim {
            expected: Vec::from_iter(expected),
            ..Claim::about(operands, strength)
        }
    }

    /// How much an operand looks like an expected value.
    fn expectedness(&self, operand: SyntaxNode<'a>) -> u8 {
        let node = operand.unwrapped();
        let is_written_out = |it: SyntaxNode| {
            it.is_literal()
                || matches!(it.kind(), NodeKind::List | NodeKind::Map)
                || code::number(it).is_some()
        };
        let says = |words| {
            matches!(node.kind(), NodeKind::Name | NodeKind::Member)
                && node
                    .tokens()
                    .next_back()
                    .is_some_and(|it| mentions(it.text(), words))
        };
        if is_written_out(node) {
            4
        } else if says("want expected expect exp") {
            3
        } else if says("got actual result") {
            0
        } else {
            1 + u8::from(is_written_out(self.bindings.resolve(node)))
        }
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

fn tolerance(matcher: &Matcher, operands: &[SyntaxNode]) -> Option<f64> {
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

/// The name that `chain` calls, if it is a function of the tests' own.
fn own_function<'a>(chain: &CallChain<'a>) -> Option<&'a str> {
    match chain.links[..] {
        [function] => Some(function.name),
        [owner, method] if lists("self this static s suite", owner.name) => Some(method.name),
        _ => None,
    }
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
