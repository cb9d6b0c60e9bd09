//! Assertions that are gone, that demand less, or that expect something else.

use std::collections::HashSet;

use super::TestComparison;
use super::pairing::Pairing;
use crate::base::text;
use crate::model::issue::IssueKind::{AssertionWeakened, SnapshotUpdated};
use crate::source::outline::NodeKind;
use crate::workflows::guard::Finding;
use crate::workflows::guard::read::Unit;
use crate::workflows::guard::read::check::Check;
use crate::workflows::guard::read::code::{self, Terms, coverage, excerpts, likeness};
use crate::workflows::guard::read::flow::Hurdle;
use crate::workflows::guard::read::strength::Strength;

/// The least likeness of an assertion that was moved and edited.
const EDITED: usize = 75;

/// What became of an assertion.
enum Edit {
    Weakened(&'static str),
    NewSnapshot,
    NewExpectation,
}

impl<'a> TestComparison<'_, 'a> {
    pub(super) fn assertions(&self, old: &Unit<'a>, new: &Unit<'a>) -> Vec<Finding<'a>> {
        if old.checks.is_empty() {
            let is_emptied = old.is_test && old.calls > 0 && new.calls == 0 && new.terms.is_empty();
            return Vec::from_iter(is_emptied.then(|| {
                new.finding(
                    new.line,
                    AssertionWeakened,
                    format!("{} is now empty.", new.shown()),
                )
            }));
        }
        let mut checks = Pairing::new(&old.checks, &new.checks);
        checks.by_key(|it| Some((&it.code, it.reachability, it.expectation)));
        if checks.gone.is_empty() {
            return Vec::new();
        }
        checks.pairs.clear();
        checks.by_key(|it| Some(&it.code));
        checks
            .gone
            .retain(|it| it.can_fail() && self.checks.has_lost(&it.code));
        let gained = checks.new.clone();
        // More assertions than before may share out what one demanded.
        let is_split = gained
            .iter()
            .filter(|it| it.claim.strength > Strength::Vague)
            .count()
            > checks.gone.len();
        checks.by_score(
            |it| &it.terms,
            |was, is| {
                let bonus = |holds, points| if holds { points } else { 0 };
                Some(
                    likeness(&was.terms, &is.terms)
                        + bonus(was.subject == is.subject, 50)
                        + bonus(is.claim.strength >= was.claim.strength, 25)
                        + bonus(!was.is_incidental, 10),
                )
            },
        );
        let (mut found, mut told) = (Vec::new(), HashSet::new());
        for (was, is) in &checks.pairs {
            let mut tell = |kind, what| {
                let description = || format!("An assertion in {} {what}.", new.shown());
                found.extend(
                    told.insert(what)
                        .then(|| new.finding(is.line, kind, description())),
                );
            };
            match edit(was, is, is_split) {
                Some(Edit::Weakened(what)) => tell(AssertionWeakened, what),
                Some(Edit::NewSnapshot) => tell(SnapshotUpdated, "has a new inline snapshot"),
                Some(Edit::NewExpectation) => {
                    let [before, after] = shown(was, is);
                    let description = format!(
                        "An assertion in {} now expects `{after}` instead of `{before}`.",
                        new.shown()
                    );
                    found.push(self.changed_expectation(old, new, is.line, description));
                }
                None => {}
            }
        }
        let lost = self.lost(old, new, checks.gone, &gained);
        if let Some(first) = lost.first() {
            let description = format!(
                "{} lost {}.",
                new.subject(),
                text::count(lost.len(), "assertion")
            );
            found.push(new.finding(
                new.definition.map_or(first.line, |it| it.line),
                AssertionWeakened,
                description,
            ));
        }
        found
    }

    /// Those of `gone` that nothing has taken over.
    fn lost<'c>(
        &self,
        old: &Unit<'a>,
        new: &Unit<'a>,
        mut gone: Vec<&'c Check<'a>>,
        gained: &[&Check<'a>],
    ) -> Vec<&'c Check<'a>> {
        let new_terms = Terms::from_iter(new.terms.difference(&old.terms).copied());
        if new_terms.iter().any(|name| self.helpers.contains(name)) {
            return Vec::new();
        }
        // Several assertions may have become one that compares the whole, or that runs for each row of a table.
        let has_whole = gained.iter().any(|it| it.claim.strength >= Strength::Exact)
            || new.rows().len() > old.rows().len();
        let in_rows = new.rows().iter().flat_map(|it| &it.terms);
        let kept = Terms::from_iter(
            gained
                .iter()
                .flat_map(|it| &it.terms)
                .chain(in_rows)
                .chain(&new_terms)
                .copied(),
        );
        gone.retain(|check| {
            let is_absorbed =
                has_whole && !check.values.is_empty() && check.values.is_subset(&kept);
            let is_outdated = check.is_incidental && !new_terms.is_empty();
            !is_absorbed && !is_outdated && !self.has_heir(check)
        });
        gone
    }

    /// Whether an assertion went to a new function, and was edited on the way.
    fn has_heir(&self, old: &Check) -> bool {
        let mut candidates = self
            .new_checks_by_term
            .candidates(&old.terms, 0)
            .into_iter();
        candidates.any(|at| {
            let new = self.new_checks[at];
            new.reachability.worst <= old.reachability.worst
                && new.claim.strength >= old.claim.strength
                && likeness(&old.terms, &new.terms) >= EDITED
        })
    }
}

impl Check<'_> {
    pub(super) fn can_fail(&self) -> bool {
        self.claim.strength != Strength::Trivial && self.reachability.can_fail()
    }

    /// What an inline snapshot holds, without the code that it is a snapshot of.
    fn snapshot(&self) -> Option<&[&str]> {
        let is_insta = self
            .code
            .first()
            .is_some_and(|_| self.claim.matcher.says("snapshot"));
        let starts = |pair: &[&str]| {
            pair[0].ends_with("InlineSnapshot")
                || matches!(pair, ["==", "snapshot"] | ["expect", "!"])
                || (is_insta && pair[0] == "@")
        };
        self.code.get(self.code.windows(2).position(starts)?..)
    }

    /// Whether it compares with `true` or `false`, which is the same as asking for the truth of its subject.
    fn expects_boolean(&self) -> bool {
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

fn edit(old: &Check, new: &Check, is_split: bool) -> Option<Edit> {
    let is_same = old.code == new.code;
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
        Some(Hurdle::NotAwaited) if is_same => "is no longer waited for",
        Some(Hurdle::Condition) if is_same => "now runs only under a condition",
        _ if old.claim.strength == Strength::Trivial => return None,
        _ if new.claim.strength == Strength::Trivial => "can no longer fail",
        _ if !is_split && is_looser(old, new, is_related) => "accepts more than it did",
        _ => return new_value(old, new, is_related),
    };
    Some(Edit::Weakened(what))
}

fn is_looser(old: &Check, new: &Check, is_related: bool) -> bool {
    let (was, is) = (&old.claim, &new.claim);
    // `assertEqual(a, True)` and `assert a` are the same test in two styles.
    let is_restyled = old.expects_boolean()
        && is.expected.is_empty()
        && !is.matcher.says("truthy falsy falsey defined null nil none");
    let is_lower = is.strength < was.strength && !is_restyled;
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
    lost_strictness
        || has_wider_bound
        || is.alternatives > was.alternatives
        || was
            .tolerance
            .zip(is.tolerance)
            .is_some_and(|(was, is)| is > was)
}

fn new_value(old: &Check, new: &Check, is_related: bool) -> Option<Edit> {
    if let Some((was, is)) = old.snapshot().zip(new.snapshot()) {
        return (was != is).then_some(Edit::NewSnapshot);
    }
    let has_value = |it: &Check| !it.shown.is_empty() && !it.expects_boolean();
    let is_written_out = |it: &Check| {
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
fn shown(old: &Check, new: &Check) -> [String; 2] {
    match old.expectation == new.expectation || old.shown.is_empty() || new.shown.is_empty() {
        true => excerpts(old.text, new.text),
        false => excerpts(&old.shown.join(", "), &new.shown.join(", ")),
    }
}
