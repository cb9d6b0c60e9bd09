//! The runs that measure one test file.

use std::iter;

use super::survey::{Known, Survey};
use super::{Scoped, runs};
use crate::base::error::InputError;
use crate::plan::{Entry, Measure, Purpose, Settings};
use crate::select::test_set::{Reason, TestSet};

impl Survey<'_> {
    /// The entries for `test` alone, in each of its rows. `None` if one of them cannot run it alone.
    pub fn trace_entries(
        &self,
        test: &Known,
        settings: &Settings,
    ) -> Result<Option<Vec<Entry>>, InputError> {
        let mut scoped = Scoped::default();
        let demands = self
            .rows
            .demands(0, self.id, iter::once((test.target.clone(), None)));
        runs::add(demands, settings, &mut scoped)?;
        let mut is_alone = scoped.unmapped.is_empty();
        for entry in &mut scoped.entries {
            if let Entry::Job(job) = entry {
                is_alone &= job.widened_to().is_none();
                (job.measure, job.purpose) = (Measure::Uses, Purpose::Trace);
                job.tests = TestSet::of(job.tests.targets(), &Reason::Trace);
            }
        }
        Ok(is_alone.then_some(scoped.entries))
    }
}
