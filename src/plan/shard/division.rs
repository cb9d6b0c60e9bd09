//! One run, divided: its units, and the runs that execute some of them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::command::NarrowRun;
use crate::model::check_kind::CheckKind;
use crate::model::target::{Placement, Target};
use crate::plan::{Job, Mode};
use crate::runners::{Indivisible, ListedTests, ShardUnit};
use crate::select::test_set::{TestSet, WhySelected};

impl Job {
    /// Whether it can be divided, as far as its files tell. A scoped run has its units; a full one's runner must list them.
    pub fn known_units(&self) -> Result<Option<ListedTests>, Indivisible> {
        if self.tests.asked().is_empty() {
            return self.suite.command.divider().map(|_| None);
        }
        if self.suite.command.has_threshold() {
            return Err(Indivisible::Threshold);
        }
        let is_file =
            |target: &Target| target.test.is_none() && target.placement == Placement::Separate;
        let targets = || self.tests.asked().iter().map(|selected| &selected.target);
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
        let longest =
            (self.command().divider().ok()).and_then(|divider| divider.leaving_out(&files));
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
        if !self.tests.asked().is_empty() {
            return self.scoped_parts(units, &others);
        }
        let divider = self.suite.command.divider()?;
        let mut jobs: Vec<Self> = match divider.leaving_out(&others) {
            Some(job) => {
                let expected = units.iter().filter(|unit| unit.has_tests);
                vec![self.part(job?, expected.map(|unit| unit.path.clone()).collect())]
            }
            None => (divider.parts(units, &inventory.shared)?.into_iter())
                .map(|it| self.part(it.run, it.expected))
                .collect(),
        };
        let trailer = |step| {
            let mut job = self.part(step, Vec::new());
            job.suite.kind = CheckKind::Lint;
            job.suite.reports.clear();
            job.suite.command = job.command().clone();
            job
        };
        jobs.extend((divider.into_trailers().into_iter().filter(|_| first)).map(trailer));
        Ok(jobs)
    }

    fn scoped_parts(
        &self,
        units: &[&ShardUnit],
        others: &[&Path],
    ) -> Result<Vec<Self>, Indivisible> {
        let files: HashSet<_> = units.iter().map(|unit| &unit.path).collect();
        let tests = self.tests.only(|it| files.contains(&it.target.file));
        let mut narrowing = self.suite.command.narrow(&tests.targets(), None);
        let is_exact = narrowing.runs.iter().all(|run| run.widened_to.is_none());
        // Rows of one command may have led to several runs, of which this is one.
        if !is_exact || !narrowing.refused.is_empty() || narrowing.runs.len() > 1 {
            return Err(Indivisible::Unnarrowed);
        }
        let narrowed = match self.scoped_without(others) {
            Some(run) => run?,
            None => narrowing.runs.pop().ok_or(Indivisible::Unnarrowed)?,
        };
        Ok(vec![Self {
            tests,
            ..self.part(narrowed, Vec::new())
        }])
    }

    /// Its own command, made to load `files` without running their tests; `None` if it cannot or need not be.
    fn scoped_without(&self, files: &[&Path]) -> Option<Result<NarrowRun, Indivisible>> {
        let divider = self.command().divider().ok()?;
        let run = divider.leaving_out(files)?;
        divider.into_trailers().is_empty().then_some(run)
    }

    /// Its results must show a test of each of the `expected` files and folders.
    fn part(&self, run: NarrowRun, expected: Vec<PathBuf>) -> Self {
        let tests = TestSet::of(expected.into_iter().map(Target::whole), &WhySelected::Shard);
        let mut part = self.with_command(tests, run);
        (part.mode, part.is_part) = (Mode::Scoped, true);
        part.suite.shares_block = false;
        part.suite.passed_over.clear();
        part
    }
}
