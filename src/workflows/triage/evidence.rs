//! What the runs so far show of one failure. It decides from values alone.

use super::retry::Retried;
use super::signature::{Positions, Signature};
use super::witness::{Seen, Witness};
use crate::execute::Shared;
use crate::workflows::verdict::Failure;

pub struct Evidence {
    /// The run that failed.
    pub first: Witness,
    /// The runs at the base, or the one saved result.
    pub past: Vec<Witness>,
    /// The one of them that ran the same command as the first run.
    pub whole: Option<usize>,
    /// Reruns on today's tree. A saved result cannot be run again, so these show what varies.
    pub reruns: Vec<Witness>,
}

/// How a test that fails today did in the past.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Then<'a> {
    Passed,
    Absent,
    Skipped,
    /// Nothing can be said, for this reason.
    Unseen(&'a str),
    /// The run failed, and its tests are not known.
    FailedAsAWhole,
    /// In fewer subtests or phases than today. This and the next two hold the first line of that failure.
    FailedLess(&'a str),
    FailedOtherwise(&'a str),
    /// It differs in words that look random, and no rerun has shown that they are.
    FailedNearly(&'a str),
    FailedAlike,
}

impl Evidence {
    pub fn new(first: Witness, saved: Option<Witness>) -> Self {
        Self {
            first,
            past: Vec::from_iter(saved),
            whole: None,
            reruns: Vec::new(),
        }
    }

    pub fn of(&self, failure: &Failure, retried: Retried) -> Then<'_> {
        match retried {
            Retried::Flaky => self.of_flaky(failure),
            _ => self.of_steady(failure),
        }
    }

    /// For a test that keeps failing. The whole command outweighs a part of it.
    pub fn of_steady(&self, failure: &Failure) -> Then<'_> {
        self.in_run(self.whole.unwrap_or(0), failure)
    }

    /// For a test that fails only sometimes: the closest that any run came.
    fn of_flaky(&self, failure: &Failure) -> Then<'_> {
        let closeness = |then: &Then| match then {
            Then::FailedAlike => 0,
            Then::FailedNearly(_) => 1,
            Then::FailedLess(_) | Then::FailedOtherwise(_) => 2,
            _ => 3,
        };
        let all = (0..self.past.len()).map(|at| self.in_run(at, failure));
        all.min_by_key(closeness).unwrap_or(Then::Absent)
    }

    /// What may be the cause of `failure` in the past, unless it was also seen in a run that shared nothing with today's code.
    pub fn shared_cause(&self, failure: &Failure, retried: Retried) -> Option<&Shared> {
        // A flaky test has passed with the files as today's code left them.
        let matters = |it: &&Shared| retried != Retried::Flaky || !matches!(it, Shared::File(_));
        let alike =
            (0..self.past.len()).filter(|at| self.in_run(*at, failure) == Then::FailedAlike);
        let causes: Option<Vec<_>> = alike
            .map(|at| self.past[at].shared.iter().find(matters))
            .collect();
        causes?.pop()
    }

    fn in_run(&self, at: usize, failure: &Failure) -> Then<'_> {
        let Some(witness) = self.past.get(at) else {
            return Then::Absent;
        };
        let old = match witness.sees(failure) {
            Seen::Passed => return Then::Passed,
            Seen::Absent => return Then::Absent,
            Seen::Skipped => return Then::Skipped,
            Seen::Blind(reason) => return Then::Unseen(reason),
            Seen::Failed([]) => return Then::FailedAsAWhole,
            Seen::Failed(old) => old,
        };
        let headline = witness.headline_of(failure);
        let new = self.first.failures_of(failure);
        if new.len() > old.len() || witness.saw_namesake_pass(failure, &self.first) {
            return Then::FailedLess(headline);
        }
        let Some(pairs) = pair(new, old).filter(|_| !new.is_empty()) else {
            return Then::FailedOtherwise(headline);
        };
        // Randomness that only today's tree has is the change's doing, so the past speaks first.
        let is_explained = |pair: &Pair| {
            let (own, others) = match self.reruns.is_empty() {
                true => (pair.old, &self.past),
                false => (pair.new, &self.reruns),
            };
            let others = others.iter().map(|other| other.failures_of(failure));
            let unsteady = Positions::from_iter(others.flat_map(|other| own.unsteady(other)));
            pair.differences.is_subset(&unsteady)
        };
        match pairs.iter().all(is_explained) {
            true => Then::FailedAlike,
            false => Then::FailedNearly(headline),
        }
    }
}

struct Pair<'a> {
    new: &'a Signature,
    old: &'a Signature,
    differences: Positions,
}

/// Gives each of `new` a partner of its own in `old`, and returns the pairs that differ. `None` if one is left without.
fn pair<'a>(new: &'a [Signature], old: &'a [Signature]) -> Option<Vec<Pair<'a>>> {
    let mut free = Vec::from_iter(old);
    let is_without_equal = |own: &&Signature| {
        let is_equal = |old: &&Signature| own.differences(old).is_some_and(|it| it.is_empty());
        free.iter()
            .position(is_equal)
            .map(|at| free.remove(at))
            .is_none()
    };
    let inexact = Vec::from_iter(new.iter().filter(is_without_equal));
    let nearest = |new: &'a Signature| {
        let near =
            (free.iter().enumerate()).filter_map(|(at, old)| Some((at, new.differences(old)?)));
        let (at, differences) = near.min_by_key(|(_, differences)| differences.len())?;
        let old = free.remove(at);
        Some(Pair {
            new,
            old,
            differences,
        })
    };
    inexact.into_iter().map(nearest).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::workflows::triage::signature::tests::signature;

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn failures_are_old_only_if_each_has_its_own_equal(
            new in prop::collection::vec(0..4u8, 1..5),
            old in prop::collection::vec(0..4u8, 0..6),
        ) {
            let of_rows = |rows: &[u8]| Vec::from_iter(rows.iter().map(|row| signature(&format!("row {row}"))));
            let count = |rows: &[u8], row: &u8| rows.iter().filter(|own| *own == row).count();
            let is_subset = new.iter().all(|row| count(&new, row) <= count(&old, row));
            prop_assert_eq!(pair(&of_rows(&new), &of_rows(&old)).is_some(), is_subset);
        }
    }

    #[test]
    fn an_exact_partner_is_not_taken_by_another_failure() {
        let new = [signature("row 3000"), signature("row 1000")];
        let old = [signature("row 1000"), signature("row 2000")];
        let pairs = pair(&new, &old).unwrap();
        assert!(pairs.len() == 1 && (pairs[0].new, pairs[0].old) == (&new[0], &old[1]));
    }
}
