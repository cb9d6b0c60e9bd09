//! Further runs that are derived from a planned one.

use super::{Purpose, Run};
use crate::command::{NarrowRun, Narrower};
use crate::model::target::Target;

impl Run {
    /// The same command once more. Its prerequisites have been met.
    pub fn again(&self, purpose: Purpose) -> Self {
        let mut again = Self {
            purpose,
            services: self.all_services(),
            locations: Vec::new(),
            ..self.clone()
        };
        again.provenance.derived_from = Some(self.suite_id());
        again.narrowed.selected.clear();
        again.narrowed.widened_to = None;
        again
    }

    pub fn with_command(&self, narrowed: NarrowRun, purpose: Purpose) -> Self {
        let mut run = self.again(purpose);
        run.set_command(&narrowed.command, narrowed.dir, narrowed.secrets);
        run.narrowed.narrowed_from = None;
        run
    }

    /// Runs of just `targets`, with the same options. `None` if it cannot be narrowed to them.
    pub fn for_targets(&self, targets: &[Target], purpose: Purpose) -> Option<Vec<Self>> {
        let narrowing = self
            .narrower()
            .narrow(targets, self.scoped_command.as_deref());
        narrowing.refused.is_empty().then(|| {
            narrowing
                .runs
                .into_iter()
                .map(|narrowed| self.with_command(narrowed, purpose))
                .collect()
        })
    }

    /// This run, with its runner told not to stop at the first failure.
    pub fn to_its_end(&self) -> Self {
        Narrower::new(&self.command, &self.cwd, &self.env)
            .to_its_end()
            .map_or_else(
                || self.clone(),
                |changed| self.with_command(changed, self.purpose),
            )
    }
}
