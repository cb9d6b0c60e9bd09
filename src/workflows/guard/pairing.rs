//! Finds each old test again, wherever it went and whatever it is called now.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use super::unit::{Unit, likeness};

/// The least likeness of a test that was renamed and edited.
const RENAMED: usize = 60;
/// More candidates than this are not compared one by one.
const MOST_COMPARISONS: usize = 1_000_000;

pub struct Pairing<'u, 'a> {
    pub pairs: Vec<(&'u Unit<'a>, &'u Unit<'a>)>,
    pub gone: Vec<&'u Unit<'a>>,
    pub new: Vec<&'u Unit<'a>>,
}

impl<'u, 'a> Pairing<'u, 'a> {
    pub fn new(before: &'u [Unit<'a>], after: &'u [Unit<'a>]) -> Self {
        let mut pairing = Self {
            pairs: Vec::new(),
            gone: before.iter().collect(),
            new: after.iter().collect(),
        };
        pairing.by_key(|unit| (unit.path, &unit.name, &unit.body));
        pairing.by_key(|unit| (&unit.name, &unit.body));
        pairing.by_score(|old, new| {
            (old.path == new.path && old.name == new.name).then(|| likeness(&old.terms, &new.terms))
        });
        pairing.by_key(|unit| &unit.body);
        pairing.by_score(|old, new| {
            let names = (strsim::sorensen_dice(&old.name, &new.name) * 100.0) as usize;
            let bodies = likeness(&old.terms, &new.terms);
            // A test keeps its assertions when its set-up moves in or out.
            let codes = [old, new]
                .map(|unit| Vec::from_iter(unit.checks.iter().map(|check| check.code.last())));
            let has_grown = old.path == new.path
                && old.terms.len() >= 5
                && codes[0] == codes[1]
                && 100 * old.terms.intersection(&new.terms).count() >= RENAMED * old.terms.len();
            (has_grown
                || bodies >= RENAMED
                || names == 100
                || (names >= 70 && bodies >= RENAMED / 2))
                .then_some(bodies + names)
        });
        pairing
    }

    fn by_key<K: Hash + Eq>(&mut self, key: impl Fn(&'u Unit<'a>) -> K) {
        let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (at, unit) in self.new.iter().enumerate() {
            waiting
                .entry((unit.is_test, key(unit)))
                .or_default()
                .push_back(at);
        }
        let found = (self.gone.iter().enumerate()).filter_map(|(at, unit)| {
            Some((
                at,
                waiting.get_mut(&(unit.is_test, key(unit)))?.pop_front()?,
            ))
        });
        self.take(found.collect());
    }

    fn by_score(&mut self, score: impl Fn(&Unit, &Unit) -> Option<usize>) {
        let score =
            |old: &&Unit, new: &&Unit| (old.is_test == new.is_test).then(|| score(old, new))?;
        self.take(ranked(&self.gone, &self.new, score));
    }

    fn take(&mut self, candidates: Vec<(usize, usize)>) {
        self.pairs
            .extend(take_pairs(&mut self.gone, &mut self.new, candidates));
    }
}

/// The indices of each two items that have a score, best first.
pub fn ranked<T>(
    old: &[T],
    new: &[T],
    score: impl Fn(&T, &T) -> Option<usize>,
) -> Vec<(usize, usize)> {
    let all = (old.iter().enumerate()).flat_map(|a| new.iter().enumerate().map(move |b| (a, b)));
    let scored = all.filter_map(|((i, a), (j, b))| Some((Reverse(score(a, b)?), i, j)));
    let mut scored: Vec<_> = scored.take(MOST_COMPARISONS).collect();
    scored.sort_unstable();
    scored.into_iter().map(|(_, i, j)| (i, j)).collect()
}

/// Takes pairs out of the two lists in the order of `candidates`, each item once.
pub fn take_pairs<T: Copy>(
    old: &mut Vec<T>,
    new: &mut Vec<T>,
    candidates: Vec<(usize, usize)>,
) -> Vec<(T, T)> {
    let [mut left, mut right] =
        [&*old, &*new].map(|items| Vec::from_iter(items.iter().copied().map(Some)));
    let take = |(i, j): (usize, usize)| {
        let (a, b) = (left.get_mut(i)?, right.get_mut(j)?);
        let pair = a.zip(*b)?;
        (*a, *b) = (None, None);
        Some(pair)
    };
    let pairs = candidates.into_iter().filter_map(take).collect();
    *old = left.into_iter().flatten().collect();
    *new = right.into_iter().flatten().collect();
    pairs
}
