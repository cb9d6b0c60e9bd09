//! How long runs and their units are expected to take, in microseconds.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::base::{files, shell};
use crate::model::check_kind::CheckKind;
use crate::plan::Job;
use crate::runners::ShardUnit;

/// What every run weighs when nothing is known of any.
const UNKNOWN_RUN: u64 = 60_000_000;

/// What one run of a baseline took.
#[derive(Debug)]
pub struct Timing {
    pub repo: String,
    pub kind: CheckKind,
    pub command: String,
    pub milliseconds: u64,
    /// Of its tests, by file from the repo's root.
    pub files: HashMap<PathBuf, u64>,
}

pub struct Weights<'a> {
    /// By the place of a job in the plan.
    timings: HashMap<usize, &'a Timing>,
    average: u64,
}

impl<'a> Weights<'a> {
    pub fn new(jobs: &[Job], baseline: &'a [Timing]) -> Self {
        // A repo's name is its folder's, which may differ between machines. One that is alone needs no name.
        let is_alone = jobs.iter().map(|job| &job.suite.repo).all_equal()
            && baseline.iter().map(|it| &it.repo).all_equal();
        let timing = |job: &Job| {
            let is_alike =
                |it: &&Timing| (is_alone || it.repo == job.suite.repo) && it.kind == job.suite.kind;
            let command = shell::one_line(&job.command().text);
            let found = baseline
                .iter()
                .filter(is_alike)
                .find_or_first(|it| it.command == command);
            Some((job.place, found?))
        };
        let timings: HashMap<_, _> = jobs.iter().filter_map(timing).collect();
        let known = timings.values().map(|it| micro(it.milliseconds));
        Self {
            average: average(known).unwrap_or(UNKNOWN_RUN),
            timings,
        }
    }

    /// Of the job at this place in the plan.
    pub fn of_run(&self, at: usize) -> u64 {
        (self.timings.get(&at)).map_or(self.average, |timing| micro(timing.milliseconds))
    }

    /// A new unit weighs what the known ones do on average. The run's time outside its tests is spread evenly.
    pub fn of_units(&self, job: &Job, units: &[ShardUnit]) -> Vec<u64> {
        let (at, root) = (job.place, &job.suite.root);
        let mut measured: HashMap<&Path, u64> = HashMap::new();
        for (file, &milliseconds) in self.timings.get(&at).iter().flat_map(|it| &it.files) {
            for path in [Some(&**file), file.parent()].into_iter().flatten() {
                let path = Some(path).filter(|path| !path.as_os_str().is_empty());
                let sum = measured.entry(path.unwrap_or(Path::new("."))).or_default();
                *sum = sum.saturating_add(micro(milliseconds));
            }
        }
        let known: Vec<Option<u64>> = (units.iter())
            .map(|unit| measured.get(&*files::relative(&unit.path, root)).copied())
            .collect();
        let usual = average(known.iter().flatten().copied()).unwrap_or(0);
        let own = || known.iter().map(|time| time.unwrap_or(usual));
        let rest = (self.of_run(at)).saturating_sub(own().fold(0, u64::saturating_add));
        let overhead = rest / (units.len() as u64).max(1);
        own().map(|time| time.saturating_add(overhead)).collect()
    }
}

fn micro(milliseconds: u64) -> u64 {
    milliseconds.saturating_mul(1000)
}

fn average(values: impl Iterator<Item = u64> + Clone) -> Option<u64> {
    let count = values.clone().count() as u64;
    values.fold(0, u64::saturating_add).checked_div(count)
}
