//! One run, divided: its units, and the runs that execute some of them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::command::{NarrowRun, Narrower};
use crate::model::check_kind::CheckKind;
use crate::model::target::{Placement, Target};
use crate::plan::{Mode, Run};
use crate::runners::{Indivisible, ListedTests, ShardUnit};

impl Run {
    /// Whether it can be divided, as far as its files tell. A scoped run has its units; a full one's runner must list them.
    pub fn known_units(&self) -> Result<Option<ListedTests>, Indivisible> {
        if self.narrowed.selected.is_empty() {
            return self.narrower().divider().map(|_| None);
        }
        if self.narrower().has_threshold() {
            return Err(Indivisible::Threshold);
        }
        let is_file =
            |target: &Target| target.test.is_none() && target.placement == Placement::Separate;
        let targets = || {
            self.narrowed
                .selected
                .iter()
                .map(|selected| &selected.target)
        };
        // One row may be held up while another is not, and a part must not share only some of that fate.
        if !targets().all(is_file) || self.locations.len() > 1 {
            return Err(Indivisible::Unnarrowed);
        }
        let inventory: ListedTests =
            (targets().map(|it| ShardUnit::at(it.file.clone(), false))).collect();
        if inventory.units.len() < 2 {
            return Err(Indivisible::TooSmall);
        }
        self.scoped_parts(&Vec::from_iter(&inventory.units), &[])?;
        Ok(Some(inventory))
    }

    /// Fails if a part could not leave out as many of `inventory` as it may have to.
    pub(super) fn check_parts(&self, inventory: &ListedTests) -> Result<(), Indivisible> {
        let files = Vec::from_iter(inventory.units.iter().map(|unit| &*unit.path));
        let narrower = Narrower::new(&self.command, &self.cwd, &self.env);
        let longest = (narrower.divider().ok()).and_then(|divider| divider.leaving_out(&files));
        longest.transpose().map(drop)
    }

    /// The runs of `units`, of all in `inventory`. The `first` share also gets the checks that follow the tests.
    pub(super) fn parts(
        &self,
        units: &[&ShardUnit],
        inventory: &ListedTests,
        first: bool,
    ) -> Result<Vec<Self>, Indivisible> {
        let own: HashSet<&Path> = units.iter().map(|unit| &*unit.path).collect();
        let all = inventory.units.iter().map(|unit| &*unit.path);
        let others = Vec::from_iter(all.filter(|path| !own.contains(path)));
        if !self.narrowed.selected.is_empty() {
            return self.scoped_parts(units, &others);
        }
        let narrower = self.narrower();
        let divider = narrower.divider()?;
        let mut runs: Vec<Self> = match divider.leaving_out(&others) {
            Some(run) => {
                let expected = units.iter().filter(|unit| unit.has_tests);
                vec![self.part(run?, expected.map(|unit| unit.path.clone()).collect())]
            }
            None => (divider.parts(units, &inventory.shared)?.into_iter())
                .map(|it| self.part(it.run, it.expected))
                .collect(),
        };
        let trailer = |step| {
            let mut run = self.part(step, Vec::new());
            run.kind = CheckKind::Lint;
            run.reading.reports.clear();
            run.narrowed.narrowed_from = None;
            run
        };
        runs.extend((divider.into_trailers().into_iter().filter(|_| first)).map(trailer));
        Ok(runs)
    }

    fn scoped_parts(
        &self,
        units: &[&ShardUnit],
        others: &[&Path],
    ) -> Result<Vec<Self>, Indivisible> {
        let targets = self
            .narrowed
            .selected
            .iter()
            .map(|selected| &selected.target);
        let files: HashSet<_> = units.iter().map(|unit| &unit.path).collect();
        let targets: Vec<Target> = targets
            .filter(|it| files.contains(&it.file))
            .cloned()
            .collect();
        let mut narrowing = self.narrower().narrow(&targets, None);
        let is_exact = narrowing.runs.iter().all(|run| run.widened_to.is_none());
        // Rows of one command may have led to several runs, of which this is one.
        if !is_exact || !narrowing.refused.is_empty() || narrowing.runs.len() > 1 {
            return Err(Indivisible::Unnarrowed);
        }
        let narrowed = match self.scoped_without(others) {
            Some(run) => run?,
            None => narrowing.runs.pop().ok_or(Indivisible::Unnarrowed)?,
        };
        let mut part = self.part(narrowed, Vec::new());
        part.narrowed
            .selected
            .retain(|it| files.contains(&it.target.file));
        Ok(vec![part])
    }

    /// Its own command, made to load `files` without running their tests; `None` if it cannot or need not be.
    fn scoped_without(&self, files: &[&Path]) -> Option<Result<NarrowRun, Indivisible>> {
        let narrower = Narrower::new(&self.command, &self.cwd, &self.env);
        let divider = narrower.divider().ok()?;
        let run = divider.leaving_out(files)?;
        divider.into_trailers().is_empty().then_some(run)
    }

    fn part(&self, narrowed: NarrowRun, expected: Vec<PathBuf>) -> Self {
        let whole = || (self.command.clone(), self.cwd.clone());
        let mut part = self.clone();
        part.mode = Mode::Scoped;
        part.shares_block = false;
        part.set_command(&narrowed.command, narrowed.dir, narrowed.secrets);
        part.narrowed.narrowed_from.get_or_insert_with(whole);
        part.narrowed.part = Some(expected);
        part.provenance.passed_over.clear();
        part
    }
}
