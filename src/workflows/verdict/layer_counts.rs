//! The counts of a call's unit, integration and end-to-end tests.

use std::collections::HashMap;

use super::failure::test_type;
use super::{Metrics, Report};
use crate::base::text;
use crate::plan::TestType;
use crate::runners::Status;

pub struct LayerCounts {
    /// Every layer, also one in which no test ran.
    pub layers: [(TestType, Metrics); 3],
    /// How many runs of tests have no counts, or only some.
    incomplete_runs: usize,
}

impl LayerCounts {
    /// `None` if no run has counts: unknown is not zero.
    pub fn of(report: &Report) -> Option<Self> {
        Metrics::sum(&report.blocks)?;
        let mut statuses: Vec<(TestType, Status)> = Vec::new();
        for record in report.test_records() {
            for invocation in &record.results().invocations {
                let mut of_file = HashMap::new();
                for test in &invocation.tests {
                    let find = || test_type(&record.job, invocation, test);
                    let layer = match &test.file {
                        Some(file) => *of_file.entry(file).or_insert_with(find),
                        None => find(),
                    };
                    statuses.push((layer, test.status));
                }
            }
        }
        let counts = |layer| {
            let own = statuses.iter().filter(move |(of, _)| *of == layer);
            (layer, Metrics::count(own.map(|(_, status)| *status)))
        };
        let incomplete = (report.blocks.iter()).filter(|block| {
            block.is_for_tests() && (block.metrics().is_none() || block.is_partial())
        });
        Some(Self {
            layers: [TestType::Unit, TestType::Integration, TestType::E2e].map(counts),
            incomplete_runs: incomplete.count(),
        })
    }

    /// A sentence on the tests that the counts leave out.
    pub fn caveat(&self) -> Option<String> {
        let runs = text::count(self.incomplete_runs, "run");
        (self.incomplete_runs > 0)
            .then(|| format!("Some or all tests of {runs} could not be counted."))
    }
}
