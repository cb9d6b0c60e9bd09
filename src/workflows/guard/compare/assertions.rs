//! Finds each assertion of a test again, and reports those that are gone or were edited.

use std::collections::HashSet;

use super::edit::{CONDITIONAL, EDITED, Edit, LOOSER, edit, shown};
use super::pairing::Pairing;
use super::{MOST_DELEGATED, TestComparison};
use crate::base::text;
use crate::base::words::lists;
use crate::model::issue::IssueKind::{AssertionWeakened, SnapshotUpdated};
use crate::source::outline::fits;
use crate::workflows::guard::Finding;
use crate::workflows::guard::read::Unit;
use crate::workflows::guard::read::check::TestCheck;
use crate::workflows::guard::read::code::{Terms, coverage, likeness};
use crate::workflows::guard::read::strength::Strength;

/// The names of functions from other files that fail a test, although they are no assertions.
const JUDGES: &str = "waitFor* wait_for* ensure* validate*";
/// Django's assertions that check the status of a response too.
const CHECK_STATUS: &str = "assertContains assertNotContains assertRedirects";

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
        checks.by_key(|it| {
            let demand = (it.claim.strength, it.claim.matcher.says("strict"));
            Some((&it.code, it.reachability, it.expectation, demand))
        });
        if checks.gone.is_empty() {
            return Vec::new();
        }
        checks.pairs.clear();
        checks.by_key(|it| Some(&it.code));
        checks
            .gone
            .retain(|it| it.can_fail() && self.checks.has_lost(&it.code));
        let gained = checks.new.clone();
        if gained
            .iter()
            .flat_map(|it| &it.code)
            .any(|it| lists(CHECK_STATUS, it))
        {
            checks
                .gone
                .retain(|it| !it.subject.contains(&"status_code"));
        }
        let is_rewritten = is_rewritten(old, new, checks.gone.len(), &gained);
        // More assertions than before may share out what one demanded.
        let is_split = is_rewritten
            || gained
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
            match self.edit(was, is, is_split) {
                // The condition was a skip before.
                Some(Edit::Weakened(CONDITIONAL)) if new.skips() < old.skips() => {}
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
        if let Some(first) = lost.first().filter(|_| !is_rewritten) {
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
        mut gone: Vec<&'c TestCheck<'a>>,
        gained: &[&TestCheck<'a>],
    ) -> Vec<&'c TestCheck<'a>> {
        let new_terms = Terms::from_iter(new.terms.difference(&old.terms).copied());
        let delegated = self
            .delegated(old, new)
            .iter()
            .map(|it| it.claim.strength)
            .max();
        // Several assertions may have become one that compares the whole, or that runs for each row of a table.
        let has_whole = gained.iter().any(|it| it.claim.strength >= Strength::Exact)
            || new.rows().len() > old.rows().len();
        let exact = gained
            .iter()
            .filter(|it| it.claim.strength == Strength::Exact);
        let compared = HashSet::<_>::from_iter(exact.map(|it| &it.subject));
        // A step that can no longer fail takes its check along, unlike one whose failure is now only logged.
        let is_logged = new_terms.iter().any(|it| fits("Log Logf Print*", it));
        let has_new_steps = !is_logged
            && (!new_terms.is_empty()
                || (old.definition.is_none() && new.calls + gone.len() < old.calls));
        let has_fewer_handlers = handlers(new) < handlers(old);
        let has_new_judge = new_terms.iter().any(|it| fits(JUDGES, it));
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
            let is_kept = |value: &&str| kept.contains(value) || is_part_of_one(value, &new_terms);
            let is_absorbed =
                has_whole && !check.values.is_empty() && check.values.iter().all(is_kept);
            let is_handed_over = has_new_judge
                && check.values.is_subset(&new.values)
                && coverage(&check.terms, &new.terms) >= EDITED;
            let is_implied =
                check.claim.strength < Strength::Exact && compared.contains(&check.subject);
            let is_outdated = (check.is_incidental && has_new_steps)
                || (has_fewer_handlers && check.only_passes_error_on());
            let is_delegated =
                is_handed_over || delegated >= Some(check.claim.strength.min(Strength::Partial));
            !(is_absorbed || is_implied || is_delegated || is_outdated || self.has_heir(check))
        });
        gone
    }

    /// Where `is` calls a helper in place of `was`, that helper's assertions count.
    fn edit(&self, was: &TestCheck, is: &TestCheck, is_split: bool) -> Option<Edit> {
        let helper = is
            .helper
            .filter(|_| is.helper != was.helper)
            .and_then(|it| self.helpers.get(it));
        let checks = || helper.into_iter().flatten().take(MOST_DELEGATED);
        let is_looser = was.claim.strength == Strength::Exact
            && !was.expects_boolean()
            && checks()
                .map(|it| it.claim.strength)
                .max()
                .is_some_and(|best| best < Strength::Exact);
        match edit(was, is, is_split) {
            None | Some(Edit::NewExpectation) if is_looser => Some(Edit::Weakened(LOOSER)),
            Some(Edit::NewExpectation) if checks().any(|it| it.expectation == was.expectation) => {
                None
            }
            other => other,
        }
    }

    /// Whether an assertion went to a new function, and was edited on the way.
    fn has_heir(&self, old: &TestCheck) -> bool {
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

/// Whether a test has other steps, and strict new assertions on them in place of most of its old ones.
///
/// The number of its assertions then says nothing.
fn is_rewritten(old: &Unit, new: &Unit, replaced: usize, gained: &[&TestCheck]) -> bool {
    let own_steps = |unit: &Unit, other: &Unit| {
        let asserted = HashSet::<&&str>::from_iter(unit.checks.iter().flat_map(|it| &it.terms));
        unit.terms
            .iter()
            .filter(|it| !other.terms.contains(**it) && !asserted.contains(it))
            .count()
    };
    let is_strict = |it: &&TestCheck| {
        it.claim.strength >= Strength::Exact && it.can_fail() && !it.is_incidental
    };
    let (dropped, added) = (own_steps(old, new), own_steps(new, old));
    2 * replaced > old.checks.len()
        && gained.iter().any(is_strict)
        && added >= 2
        && dropped + added >= 3
}

/// As a message is of the pattern that has taken its place.
fn is_part_of_one(value: &str, terms: &Terms) -> bool {
    const SHORTEST: usize = 4;
    const MOST_TERMS: usize = 64;
    value.len() >= SHORTEST && terms.iter().take(MOST_TERMS).any(|it| it.contains(value))
}

fn handlers(unit: &Unit) -> usize {
    unit.body
        .iter()
        .filter(|it| matches!(**it, "catch" | "except" | "rescue"))
        .count()
}
