//! `--shard`: one machine's share of a plan.
//!
//! Jobs are dealt out by their `weights`. Where they are too few, `division` cuts a suite into parts. The `identity` shows
//! the merge that all shards had the same plan.

mod division;
pub mod identity;
mod weights;

use std::iter::zip;
use std::str::FromStr;

use derive_more::Display;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::identity::ShardIdentity;
pub use self::weights::Timing;
use self::weights::Weights;
use super::{Job, NotRun, Order, Plan, PlanEntry, Shape};
use crate::base::shell;
use crate::model::check_kind::CheckKind;
use crate::model::note::Note;
use crate::runners::{Indivisible, ListedTests, ShardUnit};
use crate::select::split::{Workload, split};

const MOST_SHARDS: usize = 10_000;

/// One of `count` parts. `index` is counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
#[display("{index}/{count}")]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    pub fn new(index: usize, count: usize) -> Option<Self> {
        (count <= MOST_SHARDS && (1..=count).contains(&index)).then_some(Self { index, count })
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let shard =
            |(index, count): (&str, &str)| Self::new(index.parse().ok()?, count.parse().ok()?);
        text.split_once('/').and_then(shard).ok_or_else(|| {
            format!("expected I/N such as 2/4, with I from 1 to N and N at most {MOST_SHARDS}")
        })
    }
}

/// The place of a call among its shards, which it must remember for `regress merge`.
#[derive(Debug, Clone)]
pub struct Sharding {
    pub shard: Shard,
    pub identity: ShardIdentity,
    pub layout: ShardLayout,
    /// Removed tests were to be looked for, which only the merge can do.
    pub has_baseline: bool,
    /// One for each entry of the shard's plan.
    pub entries: Vec<ShardEntry>,
}

/// What it takes to put the shards' outcomes back in the places of the whole plan.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ShardLayout {
    pub shape: Shape,
    pub order: Order,
    /// For each entry of the whole plan, how many shards have some of it.
    pub holders: Vec<usize>,
}

/// One entry of a shard's plan, and what became of it once the shard has run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ShardEntry {
    /// The place of the entry of the whole plan that it stems from.
    pub origin: usize,
    /// That entry's job, if this is a part of it.
    pub whole: Option<Job>,
    pub not_run: Vec<NotRun>,
    pub was_started: bool,
    pub has_block: bool,
}

/// Finds the units of a run. `None` under `--dry-run`, if only its runner could tell.
pub type UnitLister<'a> = &'a mut dyn FnMut(&Job) -> Result<Option<ListedTests>, Indivisible>;

/// What is dealt out as one, or unit by unit.
struct Lot<'a> {
    first: &'a Job,
    /// The places in the plan of that job and of those that go with it.
    places: Vec<usize>,
    fate: Fate,
}

enum Fate {
    Whole,
    Divided(ListedTests),
    /// A dry run cannot know its units.
    WouldBeDivided,
}

impl Sharding {
    /// The part of `whole` that falls to its shard, of which it takes note. What is no run falls to the first shard.
    pub fn share(&mut self, whole: &Plan, baseline: &[Timing], list: UnitLister) -> Plan {
        let (shard, jobs) = (self.shard, whole.numbered_jobs());
        let mut lots = lots(&jobs);
        let mut plan = Plan {
            order: whole.order.clone(),
            ..Plan::default()
        };
        if lots.len() < shard.count {
            let is_suite = |lot: &&mut Lot| lot.places.len() == 1 && lot.first.suite.kind.is_test();
            plan.notes =
                Vec::from_iter(lots.iter_mut().filter(is_suite).map(|lot| lot.divide(list)));
        }
        let weights = Weights::new(&jobs, baseline);
        let work: Vec<Workload> = lots.iter().map(|lot| lot.work(&weights)).collect();
        let dealt = split(&work, shard.count);
        for (origin, entry) in whole.entries.iter().enumerate() {
            let lot = zip(&lots, &dealt).find(|(lot, _)| lot.places.contains(&origin));
            let (fate, shards) =
                lot.map_or((&Fate::Whole, &[0][..]), |(lot, dealt)| (&lot.fate, dealt));
            self.layout.holders.push(shards.iter().unique().count());
            for (entry, whole) in own_entries(entry, fate, shards, shard.index - 1) {
                plan.entries.push(entry);
                self.entries.push(ShardEntry {
                    origin,
                    whole,
                    ..ShardEntry::default()
                });
            }
        }
        let full_requested =
            !matches!(whole.shape, Shape::Tokens { full_requested } if !full_requested);
        plan.shape = Shape::Tokens { full_requested };
        plan.unmapped = Vec::from_iter(whole.unmapped.iter().filter(|_| shard.index == 1).cloned());
        (self.layout.shape, self.layout.order) = (whole.shape, whole.order.clone());
        self.identity.plan = identity::of_plan(whole);
        self.identity.split =
            identity::hash(&(Vec::from_iter(lots.iter().map(Lot::units_hash)), dealt));
        plan
    }
}

/// Each run on its own, but end-to-end tests with their repo's build, whose output they may serve.
fn lots(jobs: &[Job]) -> Vec<Lot<'_>> {
    let has = |job: &Job, kind| {
        (jobs.iter()).any(|it| it.suite.root == job.suite.root && it.suite.kind == kind)
    };
    let is_tied = |job: &Job| {
        matches!(job.suite.kind, CheckKind::Build | CheckKind::E2e)
            && has(job, CheckKind::Build)
            && has(job, CheckKind::E2e)
    };
    let mut lots: Vec<Lot> = Vec::new();
    for job in jobs {
        let is_its_lot = |lot: &&mut Lot| {
            is_tied(job) && is_tied(lot.first) && lot.first.suite.root == job.suite.root
        };
        match lots.iter_mut().find(is_its_lot) {
            Some(lot) => lot.places.push(job.place),
            None => lots.push(Lot {
                places: vec![job.place],
                first: job,
                fate: Fate::Whole,
            }),
        }
    }
    lots
}

impl Lot<'_> {
    /// The note says what became of it.
    fn divide(&mut self, list: UnitLister) -> Note {
        let checked = |inventory| self.first.check_parts(&inventory).map(|()| inventory);
        let listed = list(self.first).and_then(|inventory| inventory.map(checked).transpose());
        let (fate, outcome) = match listed {
            Ok(Some(inventory)) => {
                let outcome = format!("is split into {} units.", inventory.units.len());
                (Fate::Divided(inventory), outcome)
            }
            Ok(None) => (
                Fate::WouldBeDivided,
                "would be split among the shards, once its runner has listed its tests.".to_owned(),
            ),
            Err(reason) => (Fate::Whole, format!("stays whole, as {reason}.")),
        };
        self.fate = fate;
        let command = shell::one_line(&self.first.command().text);
        Note::new(format!("{}: `{command}` {outcome}", self.first.suite.repo))
    }

    fn work(&self, weights: &Weights) -> Workload {
        let runs = self.places.iter().map(|&at| weights.of_run(at));
        match &self.fate {
            Fate::Whole => Workload::Whole(runs.fold(0, u64::saturating_add)),
            Fate::Divided(listed) => Workload::Divided(weights.of_units(self.first, &listed.units)),
            Fate::WouldBeDivided => Workload::Divided(Vec::new()),
        }
    }

    fn units_hash(&self) -> Option<String> {
        match &self.fate {
            Fate::Divided(inventory) => {
                Some(identity::of_units(&inventory.units, &self.first.suite.root))
            }
            Fate::Whole | Fate::WouldBeDivided => None,
        }
    }
}

/// What the shard `own` runs of `entry`, whose units were dealt to `shards`; each with the run that it is a part of.
fn own_entries(
    entry: &PlanEntry,
    fate: &Fate,
    shards: &[usize],
    own: usize,
) -> Vec<(PlanEntry, Option<Job>)> {
    let (run, inventory) = match (entry, fate) {
        (_, Fate::WouldBeDivided) => return vec![(entry.clone(), None)],
        _ if !shards.contains(&own) => return Vec::new(),
        (PlanEntry::Job(run), Fate::Divided(inventory)) => (run, inventory),
        _ => return vec![(entry.clone(), None)],
    };
    let dealt = inventory.units.iter().zip(shards);
    let units: Vec<&ShardUnit> = dealt
        .filter_map(|(unit, &to)| (to == own).then_some(unit))
        .collect();
    // All of the units could be selected. Should some of them not be, too much is better than too little.
    let parts = (run.parts(&units, inventory, shards.first() == Some(&own)))
        .unwrap_or_else(|_| vec![(**run).clone()]);
    let entry = |part| (PlanEntry::Job(Box::new(part)), Some(Job::clone(run)));
    parts.into_iter().map(entry).collect()
}
