//! What a fixer did to the assertions of a test that was failing.
//!
//! Any other test may swap an assertion for a different one. This one must still ask the question that it failed on.

use super::TestComparison;
use super::pairing::Pairing;
use crate::source::outline::{CallChain, NodeKind, SyntaxNode, fits};
use crate::workflows::guard::Finding;
use crate::workflows::guard::read::Unit;
use crate::workflows::guard::read::check::TestCheck;
use crate::workflows::guard::read::code::{excerpt, excerpts, likeness};

impl<'a> TestComparison<'_, 'a> {
    /// For the first assertion of `old` that neither `new` nor a helper of it still makes.
    pub(super) fn rewritten_failure(&self, old: &Unit<'a>, new: &Unit<'a>) -> Option<Finding<'a>> {
        let failed = self.failed.filter(|_| old.body != new.body)?;
        let made = new.checks.iter().chain(self.delegated(old, new));
        let mut checks = Pairing::new(
            old.checks.iter().filter(|it| it.can_fail()),
            made.filter(|it| it.can_fail()),
        );
        checks.by_key(|it| Some((&it.code, it.expectation, inputs(it), enclosures(it))));
        checks.by_score(
            |it| &it.terms,
            |was, is| asks_the_same(was, is).then(|| likeness(&was.terms, &is.terms)),
        );
        let was = checks.gone.first().filter(|_| failed.may_include(old))?;
        let nearest = checks
            .new
            .iter()
            .max_by_key(|it| likeness(&was.terms, &it.terms));
        let (line, edit) = match nearest {
            Some(is) if was.code == is.code && inputs(was) == inputs(is) => (
                is.line,
                format!("may no longer check `{}`", excerpt(was.text)),
            ),
            Some(is) => {
                let [before, after] = match was.code == is.code {
                    true => excerpts(&written(was), &written(is)),
                    false => excerpts(was.text, is.text),
                };
                (
                    is.line,
                    format!("now checks `{after}` instead of `{before}`"),
                )
            }
            None => (
                new.line,
                format!("no longer checks `{}`", excerpt(was.text)),
            ),
        };
        Some(self.changed_expectation(old, new, line, format!("{} {edit}.", new.subject())))
    }
}

/// Names may change and arguments may be added, as they do when a test follows its code.
fn asks_the_same(was: &TestCheck, is: &TestCheck) -> bool {
    let (old, new) = (&was.claim, &is.claim);
    let mut given = inputs(is).into_iter();
    was.expectation == is.expectation
        && (old.is_negated, old.bounds_from_below) == (new.is_negated, new.bounds_from_below)
        && new.strength >= old.strength
        && is.reachability.worst <= was.reachability.worst
        && (!old.expected.is_empty() || old.matcher.asks_the_same(&new.matcher))
        && enclosures(is) <= enclosures(was)
        && operations(is) <= operations(was)
        && inputs(was)
            .into_iter()
            .all(|input| given.any(|it| it == input))
}

fn subject_nodes<'a>(check: &TestCheck<'a>) -> impl Iterator<Item = SyntaxNode<'a>> {
    check.sources.iter().flat_map(|it| it.descendants())
}

/// The values that its subject is made from, and what is asked of it by a name such as `is_ok`. A module's path is none.
fn inputs<'a>(check: &TestCheck<'a>) -> Vec<&'a str> {
    let is_input = |it: &SyntaxNode| match it.kind() {
        NodeKind::Name => fits("is*", it.text()) || it.text().ends_with('?'),
        _ => it.is_literal() && !it.value().starts_with("./") && !it.value().starts_with("../"),
    };
    subject_nodes(check)
        .filter(is_input)
        .map(SyntaxNode::value)
        .collect()
}

/// How often its subject is worked on before it is judged, as in `total() + 1` and `total() || 3`.
fn operations(check: &TestCheck) -> usize {
    let is_operation =
        |it: &SyntaxNode| matches!(it.kind(), NodeKind::Binary | NodeKind::Unary | NodeKind::If);
    subject_nodes(check).filter(is_operation).count()
}

/// How many loops and functions are around it, each of which may never run. Waiting for it to hold is an honest fix.
fn enclosures(check: &TestCheck) -> usize {
    let is_awaited = |function: SyntaxNode| {
        let call = function.ancestors().nth(1);
        call.is_some_and(|it| CallChain::of(it).fits("*waitFor act"))
    };
    let encloses =
        |it: &SyntaxNode| it.is(NodeKind::Loop) || (it.is(NodeKind::Function) && !is_awaited(*it));
    check.node.ancestors().filter(encloses).count()
}

fn written(check: &TestCheck) -> String {
    Vec::from_iter(check.sources.iter().map(|it| it.text())).join(", ")
}
