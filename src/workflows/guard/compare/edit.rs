//! What became of one assertion: it demands less, or it expects something else.

use crate::source::outline::NodeKind;
use crate::workflows::guard::read::check::TestCheck;
use crate::workflows::guard::read::code::{self, coverage, excerpts, likeness};
use crate::workflows::guard::read::flow::Hurdle;
use crate::workflows::guard::read::strength::Strength;

/// The least likeness of an assertion that was moved and edited.
pub const EDITED: usize = 75;
pub const CONDITIONAL: &str = "now runs only under a condition";
pub const LOOSER: &str = "accepts more than it did";

pub enum Edit {
    Weakened(&'static str),
    NewSnapshot,
    NewExpectation,
}

impl TestCheck<'_> {
    pub(super) fn can_fail(&self) -> bool {
        self.claim.strength != Strength::Trivial && self.reachability.can_fail()
    }

    /// Whether it is the `fail()` in a handler. Without the handler, the error fails the test by itself.
    pub(super) fn only_passes_error_on(&self) -> bool {
        self.subject.is_empty()
            && self
                .node
                .ancestors()
                .take(2)
                .any(|it| it.is(NodeKind::Catch))
    }

    /// What an inline snapshot holds, without the code that it is a snapshot of.
    fn snapshot(&self) -> Option<&[&str]> {
        let is_insta = self.claim.matcher.says("snapshot");
        let starts = |pair: &[&str]| {
            pair[0].ends_with("InlineSnapshot")
                || matches!(pair, ["==", "snapshot"] | ["expect", "!"])
                || (is_insta && pair[0] == "@")
        };
        self.code.get(self.code.windows(2).position(starts)?..)
    }

    /// Whether it compares with `true` or `false`, which is the same as asking for the truth of its subject.
    pub(super) fn expects_boolean(&self) -> bool {
        let is_boolean =
            |it: &str| it.eq_ignore_ascii_case("true") || it.eq_ignore_ascii_case("false");
        matches!(self.shown[..], [value] if is_boolean(value))
    }

    /// Whether it wants its subject to be false, or to differ from the expected value.
    fn is_negative(&self) -> bool {
        self.claim.is_negated
            != (self.expects_boolean() && self.shown[0].eq_ignore_ascii_case("false"))
    }
}

/// `is_split` if several new assertions may share out what `old` demanded.
pub fn edit(old: &TestCheck, new: &TestCheck, is_split: bool) -> Option<Edit> {
    // As from `if got != want { fail }` to `if got != want { if strict { fail } }`.
    let asked = old.code.strip_suffix(&["!"]).unwrap_or(&old.code);
    let is_nested = !new.condition.is_empty()
        && new.condition != old.condition
        && asked.ends_with(&new.condition);
    let is_same = old.code == new.code || is_nested;
    let has_same_subject = old.subject == new.subject;
    let is_related = has_same_subject
        || (!old.subject_terms.is_empty() && coverage(&old.subject_terms, &new.terms) >= EDITED);
    let (was, is) = (old.reachability, new.reachability);
    let hurdle = is
        .worst
        .filter(|_| was.can_fail() && (is.worst > was.worst || (is_same && is.count > was.count)));
    let what = match hurdle {
        Some(Hurdle::Caught) => "is now caught when it fails",
        Some(Hurdle::Unreachable) => "can no longer be reached",
        Some(Hurdle::EarlyReturn) if is_related => "now comes after an early return",
        Some(Hurdle::Handled) if is_same => "is now inside a handler that may drop its failure",
        Some(Hurdle::NotAwaited) if is_same => "is no longer waited for",
        Some(Hurdle::Condition) if is_same => CONDITIONAL,
        _ if old.claim.strength == Strength::Trivial => return None,
        _ if new.claim.strength == Strength::Trivial => "can no longer fail",
        _ if (has_same_subject || !is_split) && is_looser(old, new, is_related) => LOOSER,
        _ => return new_value(old, new, is_related),
    };
    Some(Edit::Weakened(what))
}

fn is_looser(old: &TestCheck, new: &TestCheck, is_related: bool) -> bool {
    let (was, is) = (&old.claim, &new.claim);
    // `assertEqual(a, True)` and `assert a` are the same test in two styles.
    let is_restyled = old.expects_boolean()
        && is.expected.is_empty()
        && !is.matcher.says("truthy falsy falsey defined null nil none");
    // What was to be nothing is now to be something.
    let is_other_claim = was.matcher.says("undefined null nil none")
        && was.expected.is_empty()
        && !is.expected.is_empty()
        && is.alternatives == 0
        && is.strength == Strength::Partial;
    let is_lower = is.strength < was.strength && !is_restyled && !is_other_claim;
    let demands_less = match was.strength {
        Strength::Unknown => {
            is_lower && is_related && is.strength == Strength::Vague && !is.matcher.is_plain()
        }
        _ => is_lower && (is_related || (is.strength == Strength::Vague && !old.is_incidental)),
    };
    if demands_less || old.subject != new.subject {
        return demands_less;
    }
    let lost_strictness = was.matcher.says("strict same")
        && !is.matcher.says("strict same be is")
        && is.matcher.says("equal equals")
        && old.code.first() == new.code.first();
    let bounds = [was, is].map(|it| {
        it.bounds_from_below
            .zip(it.expected.first().and_then(|it| code::number(*it)))
    });
    let has_wider_bound = match bounds {
        [Some((true, was)), Some((true, is))] => is < was,
        [Some((false, was)), Some((false, is))] => is > was,
        _ => false,
    };
    // As from `assert.equal(a, 3)` to `assert(a, 3)`.
    let asks_only_truth = was.strength == Strength::Exact
        && !old.expects_boolean()
        && !old.is_negative()
        && matches!(was.expected[..], [it] if it.is_literal() && it.truth() == Some(true))
        && is.matcher.is_plain()
        && is.expected.is_empty()
        && new.helper.is_none_or(|it| it == "assert");
    lost_strictness
        || asks_only_truth
        || has_wider_bound
        || is.alternatives > was.alternatives
        || was
            .tolerance
            .zip(is.tolerance)
            .is_some_and(|(was, is)| is > was)
}

fn new_value(old: &TestCheck, new: &TestCheck, is_related: bool) -> Option<Edit> {
    if let Some((was, is)) = old.snapshot().zip(new.snapshot()) {
        return (was != is).then_some(Edit::NewSnapshot);
    }
    let has_value = |it: &TestCheck| !it.shown.is_empty() && !it.expects_boolean();
    let is_written_out = |it: &TestCheck| {
        it.claim
            .expected
            .iter()
            .all(|it| !matches!(it.kind(), NodeKind::Name | NodeKind::Member))
    };
    let differs = match (has_value(old), has_value(new)) {
        (true, true) if old.subject == new.subject => {
            old.expectation != new.expectation
                || old.claim.is_negated != new.claim.is_negated
                || old.claim.bounds_from_below != new.claim.bounds_from_below
        }
        (true, true) => {
            old.expectation != new.expectation
                && is_written_out(old)
                && is_written_out(new)
                && (is_related || likeness(&old.subject_terms, &new.subject_terms) >= 50)
        }
        (false, false) => old.subject == new.subject && old.is_negative() != new.is_negative(),
        // As from `toBe(3)` to `toBeNull()`, but not from `toBe(null)`.
        _ => {
            old.subject == new.subject
                && [old, new].iter().any(|it| {
                    has_value(it)
                        && !it.values.is_empty()
                        && it.claim.strength == Strength::Exact
                        && it.claim.expected.iter().all(|it| it.truth() == Some(true))
                })
        }
    };
    differs.then_some(Edit::NewExpectation)
}

/// The two expected values, or the two assertions where the values do not show the difference.
pub fn shown(old: &TestCheck, new: &TestCheck) -> [String; 2] {
    match old.expectation == new.expectation || old.shown.is_empty() || new.shown.is_empty() {
        true => excerpts(old.text, new.text),
        false if old.shown == new.shown => {
            excerpts(&old.constants.join(", "), &new.constants.join(", "))
        }
        false => excerpts(&old.shown.join(", "), &new.shown.join(", ")),
    }
}
