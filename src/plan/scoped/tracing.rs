//! The runs that measure one test file.

use std::iter;

use super::survey::{KnownTest, Survey};
use super::{Scoped, runs};
use crate::base::error::InputError;
use crate::plan::{Measure, PlanEntry, PlanOptions, Purpose};
use crate::select::test_set::{TestSet, WhySelected};

impl Survey<'_> {
    /// The entries for `test` alone, in each of its rows. `None` if one of them cannot run it alone.
    pub fn trace_entries(
        &self,
        test: &KnownTest,
        settings: &PlanOptions,
    ) -> Result<Option<Vec<PlanEntry>>, InputError> {
        let mut scoped = Scoped::default();
        let demands = self
            .rows
            .demands(0, self.id, iter::once((test.target.clone(), None)));
        runs::add(demands, settings, &mut scoped)?;
        let mut is_alone = scoped.unmapped.is_empty();
        for entry in &mut scoped.entries {
            if let PlanEntry::Job(job) = entry {
                is_alone &= job.widened_to().is_none();
                (job.measure, job.purpose) = (Measure::Uses, Purpose::Trace);
                job.tests = TestSet::of(job.tests.targets(), &WhySelected::Trace);
            }
        }
        Ok(is_alone.then_some(scoped.entries))
    }
}
