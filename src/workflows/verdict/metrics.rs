//! The counts of one run.

use serde::{Deserialize, Serialize};

use super::Block;
use crate::base::text::count;
use crate::runners::{Results, Status};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Metrics {
    pub total: usize,
    pub passing: usize,
    pub failing: usize,
    pub errors: usize,
    pub skipped: usize,
    /// The percentage of executed tests that passed; null if none was executed.
    pub pass_rate: Option<f64>,
}

impl Metrics {
    /// `None` where nothing could be read: unknown is not zero.
    pub fn of(results: &Results) -> Option<Self> {
        let counts = Self::count(results.tests().map(|test| test.status));
        (counts.total > 0 || results.are_known()).then_some(counts)
    }

    pub(super) fn count(statuses: impl Iterator<Item = Status>) -> Self {
        let statuses = Vec::from_iter(statuses);
        let count = |status| statuses.iter().filter(|it| **it == status).count();
        let [passing, failing, errors, skipped] =
            [Status::Pass, Status::Fail, Status::Error, Status::Skip].map(count);
        Self::new(passing, failing, errors, skipped)
    }

    /// The counts of `blocks` together. `None` if none has any.
    pub fn sum<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Option<Self> {
        blocks
            .into_iter()
            .filter_map(Block::metrics)
            .reduce(|a, b| {
                let (passing, failing) = (a.passing + b.passing, a.failing + b.failing);
                Self::new(passing, failing, a.errors + b.errors, a.skipped + b.skipped)
            })
    }

    fn new(passing: usize, failing: usize, errors: usize, skipped: usize) -> Self {
        let executed = passing + failing + errors;
        // Rounded down, so that one failure in many thousands never reads as 100.
        let pass_rate = (passing * 10_000)
            .checked_div(executed)
            .map(|hundredths| hundredths as f64 / 100.0);
        Self {
            total: executed + skipped,
            passing,
            failing,
            errors,
            skipped,
            pass_rate,
        }
    }

    pub fn executed(&self) -> usize {
        self.total.saturating_sub(self.skipped)
    }
}

impl std::fmt::Display for Metrics {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (total, errors) = (count(self.total, "test"), count(self.errors, "error"));
        let (passing, failing, skipped) = (self.passing, self.failing, self.skipped);
        write!(
            f,
            "{total}: {passing} passing, {failing} failing, {errors}, {skipped} skipped"
        )?;
        self.pass_rate
            .map_or(Ok(()), |rate| write!(f, "; pass rate {rate}%"))
    }
}
