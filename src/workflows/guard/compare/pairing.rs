//! Finds each old test, assertion or row again, wherever it went and whatever it is called now.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use crate::workflows::guard::read::code::Terms;

/// Each old item is compared with about this many new ones, so that the time grows only as the change does.
const MOST_CANDIDATES: usize = 24;

pub struct Pairing<'i, T> {
    pub pairs: Vec<(&'i T, &'i T)>,
    pub gone: Vec<&'i T>,
    pub new: Vec<&'i T>,
}

impl<'i, T> Pairing<'i, T> {
    pub fn new(
        before: impl IntoIterator<Item = &'i T>,
        after: impl IntoIterator<Item = &'i T>,
    ) -> Self {
        Self {
            pairs: Vec::new(),
            gone: before.into_iter().collect(),
            new: after.into_iter().collect(),
        }
    }

    /// Pairs the items that have the same key, in their order.
    pub fn by_key<K: Hash + Eq>(&mut self, key: impl Fn(&'i T) -> Option<K>) {
        let mut waiting = HashMap::<_, VecDeque<usize>>::new();
        for (at, key) in self
            .new
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((at, key(it)?)))
        {
            waiting.entry(key).or_default().push_back(at);
        }
        let partner =
            |(at, old): (usize, &&'i T)| Some((at, waiting.get_mut(&key(old)?)?.pop_front()?));
        self.take(self.gone.iter().enumerate().filter_map(partner).collect());
    }

    /// Pairs the items that have a score, best first. `terms` leads to the candidates that are worth one.
    pub fn by_score<'t>(
        &mut self,
        terms: impl Fn(&'i T) -> &'t Terms<'t>,
        score: impl Fn(&T, &T) -> Option<usize>,
    ) {
        if self.gone.is_empty() || self.new.is_empty() {
            return;
        }
        let index = TermIndex::new(self.new.iter().map(|it| terms(it)));
        let mut scored = Vec::new();
        for (at, old) in self.gone.iter().enumerate() {
            let place = at * self.new.len() / self.gone.len();
            let rank = |other: usize| {
                Some((
                    Reverse(score(old, self.new[other])?),
                    other.abs_diff(place),
                    at,
                    other,
                ))
            };
            scored.extend(
                index
                    .candidates(terms(old), place)
                    .into_iter()
                    .filter_map(rank),
            );
        }
        scored.sort_unstable();
        self.take(
            scored
                .into_iter()
                .map(|(.., old, new)| (old, new))
                .collect(),
        );
    }

    /// Takes pairs in the order of `candidates`, each item once.
    fn take(&mut self, candidates: Vec<(usize, usize)>) {
        let [mut gone, mut new] =
            [&self.gone, &self.new].map(|items| Vec::from_iter(items.iter().copied().map(Some)));
        for (i, j) in candidates {
            if let Some(pair) = gone[i].zip(new[j]) {
                self.pairs.push(pair);
                (gone[i], new[j]) = (None, None);
            }
        }
        [self.gone, self.new] = [gone, new].map(|items| items.into_iter().flatten().collect());
    }
}

/// For each term, the positions of the items that have it.
pub struct TermIndex<'t> {
    positions: HashMap<&'t str, Vec<usize>>,
    all: Vec<usize>,
}

impl<'t> TermIndex<'t> {
    pub fn new(items: impl Iterator<Item = &'t Terms<'t>>) -> Self {
        let (mut positions, mut all) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (at, terms) in items.enumerate() {
            terms
                .iter()
                .for_each(|term| positions.entry(*term).or_default().push(at));
            all.push(at);
        }
        Self { positions, all }
    }

    /// The items that share the rarest of `terms`, and those around `place`.
    pub fn candidates(&self, terms: &Terms, place: usize) -> Vec<usize> {
        let mut lists = Vec::from_iter(terms.iter().filter_map(|term| self.positions.get(term)));
        lists.sort_by_key(|list| list.len());
        let sharing = lists.into_iter().flat_map(|list| around(list, place));
        let mut found = Vec::from_iter(
            sharing
                .take(MOST_CANDIDATES)
                .chain(around(&self.all, place)),
        );
        found.sort_unstable();
        found.dedup();
        found
    }
}

fn around(positions: &[usize], place: usize) -> impl Iterator<Item = usize> {
    let middle = positions.partition_point(|&at| at < place);
    let last_start = positions.len().saturating_sub(MOST_CANDIDATES / 2);
    let start = middle.saturating_sub(MOST_CANDIDATES / 4).min(last_start);
    positions[start..].iter().copied().take(MOST_CANDIDATES / 2)
}
