//! How long runs and their units are expected to take, in microseconds.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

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
    /// For each run of the plan.
    timings: Vec<Option<&'a Timing>>,
    average: u64,
}

impl<'a> Weights<'a> {
    pub fn new(jobs: &[&Job], baseline: &'a [Timing]) -> Self {
        // A repo's name is its folder's, which may differ between machines. One that is alone needs no name.
        let is_alone = jobs
            .windows(2)
            .all(|pair| pair[0].suite.repo == pair[1].suite.repo)
            && baseline.windows(2).all(|pair| pair[0].repo == pair[1].repo);
        let timing = |job: &&Job| {
            let alike = || {
                (baseline.iter()).filter(|it| {
                    (is_alone || it.repo == job.suite.repo) && it.kind == job.suite.kind
                })
            };
            let command = shell::one_line(&job.command().text);
            (alike().find(|timing| timing.command == command)).or_else(|| alike().next())
        };
        let timings: Vec<_> = jobs.iter().map(timing).collect();
        let known = timings.iter().flatten().map(|it| micro(it.milliseconds));
        Self {
            average: average(known).unwrap_or(UNKNOWN_RUN),
            timings,
        }
    }

    /// Of the run at this position among the plan's runs.
    pub fn of_run(&self, at: usize) -> u64 {
        self.timings[at].map_or(self.average, |timing| micro(timing.milliseconds))
    }

    /// A new unit weighs what the known ones do on average. The run's time outside its tests is spread evenly.
    pub fn of_units(&self, at: usize, root: &Path, units: &[ShardUnit]) -> Vec<u64> {
        let mut measured: HashMap<&Path, u64> = HashMap::new();
        for (file, &milliseconds) in self.timings[at].iter().flat_map(|timing| &timing.files) {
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
