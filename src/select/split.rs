//! Deals work out to shards. It is a function of its arguments alone, so every machine comes to the same answer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What goes to one shard, or is shared among several. Weights are in any one unit of time.
#[derive(Debug, Clone, PartialEq)]
pub enum Workload {
    Whole(u64),
    /// A weight for each unit.
    Divided(Vec<u64>),
}

/// For each of `work`, the shard of each of its units, counted from 0. Whole work is one unit.
///
/// Whole work is dealt first. Each time, the heaviest unit left goes to the shard that has least.
pub fn split(work: &[Workload], shards: usize) -> Vec<Vec<usize>> {
    let mut queue = Vec::new();
    let mut dealt = Vec::new();
    for (at, work) in work.iter().enumerate() {
        let (is_divided, weights) = match work {
            Workload::Whole(weight) => (false, std::slice::from_ref(weight)),
            Workload::Divided(weights) => (true, &weights[..]),
        };
        let units = weights.iter().enumerate();
        queue.extend(units.map(|(unit, &weight)| (is_divided, Reverse(weight), at, unit)));
        dealt.push(vec![0; weights.len()]);
    }
    queue.sort_unstable();
    let mut loads: BinaryHeap<_> = (0..shards).map(|shard| Reverse((0_u128, shard))).collect();
    for (_, Reverse(weight), at, unit) in queue {
        if let Some(mut least) = loads.peek_mut() {
            let Reverse((load, shard)) = &mut *least;
            dealt[at][unit] = *shard;
            // What seems to take no time still must not pile up on one shard.
            *load += u128::from(weight.max(1));
        }
    }
    dealt
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn any_work() -> impl Strategy<Value = Vec<Workload>> {
        let weight = || prop_oneof![0..100_u64, Just(u64::MAX)];
        let divided = prop::collection::vec(weight(), 0..30).prop_map(Workload::Divided);
        prop::collection::vec(
            prop_oneof![weight().prop_map(Workload::Whole), divided],
            0..8,
        )
    }

    fn weights(work: &Workload) -> Vec<u64> {
        match work {
            Workload::Whole(weight) => vec![*weight],
            Workload::Divided(weights) => weights.clone(),
        }
    }

    #[test]
    fn files_fill_the_room_that_whole_runs_leave() {
        let work = [Workload::Divided(vec![2, 3, 2, 3]), Workload::Whole(5)];
        assert_eq!(split(&work, 3), [vec![1, 1, 2, 2], vec![0]]);
    }

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn every_unit_has_one_shard_and_no_shard_idles_beside_a_crowded_one(work in any_work(), shards in 1..12_usize) {
            let mut counts = vec![0; shards];
            let dealt = split(&work, shards);
            prop_assert_eq!(dealt.len(), work.len());
            for (work, dealt) in work.iter().zip(&dealt) {
                prop_assert_eq!(dealt.len(), weights(work).len());
                dealt.iter().for_each(|&shard| counts[shard] += 1);
            }
            prop_assert!(!counts.contains(&0) || counts.iter().all(|&count| count <= 1));
        }

        #[test]
        fn loads_differ_by_one_unit_at_most(work in any_work(), shards in 1..12_usize) {
            let weights: Vec<u128> = work.iter().flat_map(weights).map(|weight| weight.max(1).into()).collect();
            let mut loads = vec![0; shards];
            for (shard, weight) in split(&work, shards).concat().into_iter().zip(&weights) {
                loads[shard] += weight;
            }
            let spread = loads.iter().max().unwrap() - loads.iter().min().unwrap();
            prop_assert!(spread <= weights.into_iter().max().unwrap_or(0));
        }
    }
}
