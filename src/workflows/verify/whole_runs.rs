//! Runs of a whole suite, which show the tests that its runner finds. A file that is named to it is exempt from some
//! exclusions.

use std::cell::OnceCell;

use itertools::Itertools;

use super::change::RepoChange;
use super::overlay;
use crate::base::git::loose::LooseCommits;
use crate::execute::{Executor, RunRecord, last_words};
use crate::plan::{Job, Measure, Purpose, Tree};
use crate::workflows::run::{Call, DefinedTest};
use crate::workflows::verdict::Report;

/// Of one suite. Each takes place at most once, when it is first needed. An error says why it shows nothing.
pub struct WholeRuns<'a> {
    pub job: &'a Job,
    /// It has run, and given `report`.
    pub call: &'a Call<'a>,
    pub report: &'a Report,
    pub changes: &'a [RepoChange],
    commits: &'a LooseCommits,
    at_base: OnceCell<Result<RunRecord, String>>,
    here: OnceCell<Result<RunRecord, String>>,
}

impl<'a> WholeRuns<'a> {
    /// For each suite of tests that can run.
    pub fn of_each_suite(
        call: &'a Call<'a>,
        report: &'a Report,
        changes: &'a [RepoChange],
        commits: &'a LooseCommits,
    ) -> impl Iterator<Item = Self> {
        let jobs = call.plan.whole_jobs();
        jobs.filter(|it| it.suite.kind.is_test() && !report.holds_back(it))
            .map(move |job| Self {
                job,
                call,
                report,
                changes,
                commits,
                at_base: OnceCell::new(),
                here: OnceCell::new(),
            })
    }

    /// Those of `tests` that the base runs, where each is `defined` so.
    pub fn ran_at_base<'t, T>(
        &self,
        tests: &[&'t T],
        defined: impl Fn(&T) -> &DefinedTest,
    ) -> Result<Vec<&'t T>, String> {
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        let base = self.at_base.get_or_init(|| self.run_base()).as_ref()?;
        let root = &self.job.suite.root;
        let has_run = |test: &&T| defined(test).cases(base, root).any(|it| it.was_executed());
        let ran = Vec::from_iter(tests.iter().copied().filter(has_run));
        if ran.len() < tests.len() && !base.results().is_whole() {
            return Err(last_words(base));
        }
        Ok(ran)
    }

    /// `None` if the report has such a run already.
    pub fn here(&self) -> Result<Option<&RunRecord>, String> {
        let is_whole = |it: &RunRecord| it.job.runs_all() && it.job.suite.is(&self.job.suite);
        if self.report.test_records().any(is_whole) {
            return Ok(None);
        }
        let here = self.here.get_or_init(|| {
            let job = self.job.again(Tree::Protected, Purpose::Evidence);
            run(self.call.executor(&self.call.repos), job)
        });
        Ok(Some(here.as_ref()?))
    }

    fn run_base(&self) -> Result<RunRecord, String> {
        let repos = self.changes.iter().map(|it| {
            overlay::on_base(it, self.commits, || {
                Ok(overlay::version_files(&it.repo.root))
            })
        });
        let repos: Vec<_> = repos.try_collect()?;
        let job = self.job.again(Tree::Base, Purpose::Base);
        run(self.call.executor(&repos), job)
    }
}

fn run(executor: Executor, job: Job) -> Result<RunRecord, String> {
    let record = executor.run_one(Job {
        measure: Measure::EveryResult,
        ..job
    });
    executor.finish();
    record.map_err(|it| it.to_string().trim_end_matches('.').to_owned())
}
