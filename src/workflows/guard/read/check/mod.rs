//! What an assertion says, in whichever style it is written: a subject, what is expected of it, and how strictly.
//!
//! `call`, `method` and `condition` read the three forms of an assertion, and each gives a `claim`.

mod call;
mod claim;
mod condition;
mod method;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use claim::Claim;
use regex::regex;

use super::bindings::Bindings;
use super::code::{self, Code, Terms};
use super::flow::{Hurdles, Reachability};
use super::helpers::{AssertingHelpers, StandIns, own_function};
use super::strength::Strength;
use crate::base::words::mentions;
use crate::source::outline::{
    Assertion, AssertionForm, CallChain, Field, Grammar, NodeId, NodeKind, Outline, SyntaxNode,
};

/// Names are followed in no more of an expected value than this, as many assertions may share a large one.
const MOST_FOLLOWED_TOKENS: usize = 200;

/// One thing that an assertion demands. `assert a and b` demands two.
pub struct TestCheck<'a> {
    pub line: usize,
    pub code: Code<'a>,
    pub terms: Terms<'a>,
    pub values: Terms<'a>,
    pub reachability: Reachability,
    /// The condition of the `if` right around it.
    pub condition: Code<'a>,
    /// It guards a step, as `err != nil` does, or is a helper that is not named as an assertion.
    pub is_incidental: bool,
    pub subject: Code<'a>,
    pub subject_terms: Terms<'a>,
    /// The subject, or what it was assigned if it is a name.
    pub sources: Vec<SyntaxNode<'a>>,
    /// The function of the tests' own that it calls.
    pub helper: Option<&'a str>,
    pub claim: Claim<'a>,
    /// A hash of the expected values, with what their names stand for.
    pub expectation: u64,
    /// The same values, as they are written.
    pub shown: Vec<&'a str>,
    /// The values of the names inside those.
    pub constants: Vec<&'a str>,
    /// The whole assertion, and the text of this part.
    pub node: SyntaxNode<'a>,
    pub text: &'a str,
}

pub struct CheckReader<'r, 'a> {
    grammar: Grammar,
    bindings: &'r Bindings<'a>,
    hurdles: &'r Hurdles,
    helpers: &'r AssertingHelpers<'r>,
    stand_ins: StandIns,
    /// Node's `assert.equal` is then `assert.strictEqual`.
    has_strict_assert: bool,
    /// Many assertions may name one large value.
    hashes: HashMap<NodeId, u64>,
}

impl<'r, 'a> CheckReader<'r, 'a> {
    pub fn new(
        outline: &Outline,
        bindings: &'r Bindings<'a>,
        hurdles: &'r Hurdles,
        helpers: &'r AssertingHelpers<'r>,
    ) -> Self {
        Self {
            grammar: outline.grammar,
            stand_ins: StandIns::of(outline),
            has_strict_assert: regex!(
                r#"assert/strict['"]|assert['"]\)\.strict\b|\bstrict(?: as|:) assert\b"#
            )
            .is_match(outline.root().text()),
            bindings,
            hurdles,
            helpers,
            hashes: HashMap::new(),
        }
    }

    pub fn assertion(&mut self, outline: &'a Outline, assertion: &Assertion) -> Vec<TestCheck<'a>> {
        let node = outline.node(assertion.node);
        let claims = match assertion.form {
            AssertionForm::Call => match CallChain::of(node) {
                // `console.assert` only prints.
                chain if self.stand_ins.is_called_by(&chain) || chain.fits("console.assert") => {
                    vec![(node, Claim::about([], Strength::Trivial))]
                }
                chain => method::claims(&chain).unwrap_or_else(|| self.of_call(&chain)),
            },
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
    pub fn helper_call(&mut self, chain: &CallChain<'a>) -> Option<TestCheck<'a>> {
        let takes_test = || {
            self.grammar == Grammar::Go
                && chain.arguments().next().is_some_and(|it| it.text() == "t")
                && chain.arguments().nth(1).is_some()
        };
        if !own_function(chain).is_some_and(|name| self.helpers.contains(name)) && !takes_test() {
            return None;
        }
        let plain = chain.arguments().filter(|it| !it.is(NodeKind::Function));
        let claim = self.of_operands(plain.collect(), Strength::Unknown);
        Some(TestCheck {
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
    ) -> TestCheck<'a> {
        // In Go's `if got := f(); got != 3`, the subject is in the first statement.
        let setup = whole
            .parts()
            .next()
            .filter(|it| whole.is(NodeKind::If) && it.is(NodeKind::Assignment));
        let own = if claim.code.is_empty() {
            vec![part]
        } else {
            claim.code.clone()
        };
        let nodes = || setup.into_iter().chain(own.iter().copied());
        let values = Vec::from_iter(claim.expected.iter().map(|it| self.expected_value(*it)));
        let hashes = Vec::from_iter(values.iter().map(|it| {
            *self
                .hashes
                .entry(it.id())
                .or_insert_with(|| hash(&code::code([*it])))
        }));
        let tokens = values
            .iter()
            .flat_map(|it| it.tokens())
            .take(MOST_FOLLOWED_TOKENS);
        let constants = Vec::from_iter(tokens.filter_map(|it| self.bindings.constant(it)));
        let subject = code::code(claim.subject.iter().copied());
        let is_no_error = matches!(subject[..], [name] if mentions(name, "err error ok"))
            && claim.expected.iter().all(|it| it.is(NodeKind::Constant));
        let choice = whole.ancestors().take(2).find(|it| it.is(NodeKind::If));
        let mut code = code::code(nodes());
        code.extend(claim.is_negated.then_some("!"));
        TestCheck {
            line: whole.line(),
            code,
            terms: code::terms(nodes()),
            values: code::values(claim.subject.iter().chain(&claim.expected).copied()),
            reachability: self.hurdles.before(whole.span().start),
            is_incidental: is_no_error || (claim.is_negated && claim.matcher.says("error err")),
            condition: code::code(choice.and_then(|it| it.field(Field::Condition))),
            subject,
            subject_terms: code::terms(setup.into_iter().chain(claim.subject.iter().copied())),
            sources: claim
                .subject
                .iter()
                .map(|it| self.bindings.resolve(*it))
                .collect(),
            helper: whole
                .is(NodeKind::Call)
                .then(|| own_function(&CallChain::of(whole)))
                .flatten(),
            expectation: hash(&(hashes, &constants)),
            constants,
            shown: values.iter().map(|it| it.text()).collect(),
            node: whole,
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

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
