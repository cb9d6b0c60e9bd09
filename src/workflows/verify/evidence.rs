//! What the changed tests and lines do today. A record may have spared tests that show this, so those get a run of their own.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::change::RepoChange;
use super::changed_tests::ChangedTest;
use crate::execute::{Executor, Refusal, RunRecord};
use crate::model::issue::{Issue, IssueKind, Position};
use crate::model::target::Placement;
use crate::plan::{self, Job, Measure, Mode, Purpose, Suite, Tree};
use crate::runners::lines::{BlindSpot, MeasuredFile, WantedFile};
use crate::runners::{Status, TestCase};
use crate::select::test_set::{TestSet, WhySelected};
use crate::source::parts::Point;
use crate::workflows::run::Call;
use crate::workflows::verdict::Report;

pub struct Evidence(pub Vec<SuiteEvidence>);

pub struct SuiteEvidence {
    /// It runs all the tests.
    pub job: Job,
    records: Vec<RunRecord>,
    /// What is known of lines without a run.
    inferred: Vec<MeasuredFile>,
}

impl Evidence {
    pub fn gather(call: &Call, report: &Report, changes: &[RepoChange]) -> Self {
        let of_suite = |job: &Job| {
            let is_own = |it: &&RunRecord| it.job.suite.is(&job.suite);
            SuiteEvidence {
                job: job.clone(),
                records: report.test_records().filter(is_own).cloned().collect(),
                inferred: Vec::new(),
            }
        };
        let suites = call.plan.whole_jobs().filter(|it| it.suite.kind.is_test());
        let mut evidence = Self(suites.map(of_suite).collect());
        let executor = call.executor(&call.repos);
        for at in 0..evidence.0.len() {
            let job = &evidence.0[at].job;
            let is_held_back = report.holds_back(job);
            let change = changes.iter().find(|it| it.repo.root == job.suite.root);
            if let Some(change) = change.filter(|_| !is_held_back && !evidence.0[at].is_whole()) {
                let open = evidence.open_places(change);
                evidence.0[at].complete(change, &open, &executor);
            }
        }
        executor.finish();
        evidence
    }

    /// A changed test that was spared, and has failed in a run of its own, must not leave the call green.
    pub fn overlooked_failures(&self, changes: &[RepoChange]) -> Vec<Issue> {
        let mut findings = Vec::new();
        for SuiteEvidence { job, records, .. } in &self.0 {
            let Suite { repo, root, .. } = &job.suite;
            let failed = |purpose| {
                let own = records.iter().filter(move |it| it.job.purpose == purpose);
                own.flat_map(|it| it.results().tests())
                    .filter(|it| it.has_failed())
            };
            let own = changes.iter().filter(|it| it.repo.root == *root);
            for test in own.flat_map(|it| &it.tests) {
                if let Some(case) = failed(Purpose::Evidence).find(|it| test.has(it, root))
                    && !failed(Purpose::Gate).any(|it| test.has(it, root))
                {
                    let description = format!(
                        "`{}` was left out, and fails when its file is run.",
                        case.name
                    );
                    findings.push(Issue {
                        suggestion: "Run `regress full` to see whether it fails among all tests."
                            .to_owned(),
                        ..Issue::new(IssueKind::TestsDropped, repo, description)
                            .at(Some(Position::new(&test.file, Some(test.line))))
                    });
                }
            }
        }
        findings
    }

    /// What is known of `file` in the repo at `root`, by each run.
    pub fn of_file<'a>(
        &'a self,
        root: &'a Path,
        file: &'a Path,
    ) -> impl Iterator<Item = &'a MeasuredFile> {
        let suites = self.0.iter().filter(move |it| it.job.suite.root == root);
        let all = suites.flat_map(|suite| {
            let measured = suite.records.iter().flat_map(|it| &it.results().lines);
            measured.chain(&suite.inferred)
        });
        all.filter(move |it| it.path == file)
    }

    /// The changed statements that have not been seen to run.
    fn open_places<'c>(&self, change: &'c RepoChange) -> Vec<(&'c WantedFile, Vec<Point>)> {
        let of_file = |file: &'c WantedFile| {
            let seen = Vec::from_iter(self.of_file(&change.repo.root, &file.path));
            let is_open = |line: u32| {
                // A run leaves out the lines that have no code.
                let runs = Vec::from_iter(seen.iter().filter_map(|it| it.lines.get(&line)));
                seen.is_empty() || (!runs.is_empty() && !runs.contains(&&true))
            };
            let open = file.statements.iter().filter(|it| is_open(it.line()));
            (file, Vec::from_iter(open.map(|it| it.start)))
        };
        let all = change.wanted.iter().map(of_file);
        all.filter(|(_, open)| !open.is_empty()).collect()
    }
}

impl SuiteEvidence {
    /// The results of `test`. Those of skipped cases count only where there are no others.
    pub fn cases_of(&self, test: &ChangedTest) -> Vec<&TestCase> {
        let all = self.records.iter().flat_map(|it| it.results().tests());
        let own = all.filter(|case| test.has(case, &self.job.suite.root));
        let (skipped, run): (Vec<_>, Vec<_>) = own.partition(|it| it.status == Status::Skip);
        if run.is_empty() { skipped } else { run }
    }

    fn is_whole(&self) -> bool {
        self.records.iter().any(|it| it.job.runs_all())
    }

    fn complete(
        &mut self,
        change: &RepoChange,
        open: &[(&WantedFile, Vec<Point>)],
        executor: &Executor,
    ) {
        let suite = &self.job.suite.clone();
        let is_unseen =
            |test: &&ChangedTest| !self.cases_of(test).iter().any(|it| it.was_executed());
        let unseen = change.tests.iter().filter(is_unseen);
        let unseen = Vec::from_iter(unseen.map(|it| suite.root.join(&it.file)));
        let mut files = plan::run_by(suite, &suite.history(), &unseen);
        let may_run = |file: &WantedFile| {
            let mut calls = suite.command.runner_calls();
            calls.any(|call| file.language().is_some_and(|it| call.may_run(it)))
        };
        let open = Vec::from_iter(open.iter().filter(|(file, _)| may_run(file)));
        let places = Vec::from_iter(
            open.iter()
                .map(|(file, points)| (&*file.path, points.clone())),
        );
        let mut jobs = Vec::new();
        if !open.is_empty() && change.lines_for(suite).is_some() {
            match plan::callers(suite, &places) {
                Some(callers) => files.extend(self.unrun(callers)),
                None => {
                    let changed = places.iter().map(|(file, _)| suite.root.join(file));
                    let dependents = plan::dependents(&self.job, &changed.collect());
                    jobs = dependents.unwrap_or_else(|| vec![self.job.clone()]);
                    jobs.retain(|job| job.suite.kind.is_test() && !self.has_run(job));
                }
            }
            // The record and the packages name every test that can run them.
            let unreached = open.iter().map(|(file, _)| file.measured(|_| Some(false)));
            self.inferred.extend(unreached);
        }
        if !files.is_empty() && !jobs.iter().any(|job| job.mode == Mode::Full) {
            jobs.push(self.job.clone().for_tests(tests_in(files)));
        }
        for job in jobs {
            let job = Job {
                measure: Measure::EveryResult,
                lines: change.lines_for(suite),
                ..job.again(Tree::Protected, Purpose::Evidence)
            };
            match run_or_whole(executor, job) {
                Ok(record) => self.records.push(record),
                Err(_) => (self.inferred.iter_mut())
                    .for_each(|it| it.blind_spot = Some(BlindSpot::Runner)),
            }
        }
        // A run knows better which lines have code.
        let measured = Vec::from_iter(self.records.iter().flat_map(|it| &it.results().lines));
        (self.inferred).retain(|file| {
            file.blind_spot.is_some() || measured.iter().all(|it| it.path != file.path)
        });
    }

    /// The files of those `callers` that have not run.
    fn unrun(&self, callers: Vec<(PathBuf, String)>) -> BTreeSet<PathBuf> {
        let cases = self.records.iter().flat_map(|it| it.results().tests());
        let run = cases
            .filter(|it| it.was_executed())
            .flat_map(|it| [&*it.name, ""].map(|name| (it.file.as_deref(), name)));
        let run = HashSet::<_>::from_iter(run);
        let unrun = (callers.into_iter()).filter(|(file, name)| !run.contains(&(Some(file), name)));
        unrun
            .map(|(file, _)| file)
            .filter(|it| it.is_file())
            .collect()
    }

    fn has_run(&self, job: &Job) -> bool {
        let is_it = |own: &Job| own.skipped.is_none() && own.command().is(job.command());
        self.records.iter().any(|it| is_it(&it.job))
    }
}

/// All tests of `files`, which are absolute, but for the examples in their documentation.
pub fn tests_in(files: impl IntoIterator<Item = PathBuf>) -> TestSet {
    let targets = files.into_iter().flat_map(|file| plan::targets_in(&file));
    let own = targets.filter(|it| it.placement != Placement::Documentation);
    TestSet::of(own, &WhySelected::Change)
}

/// The whole suite runs if it cannot be narrowed to the tests of `job`.
pub fn run_or_whole(executor: &Executor, job: Job) -> Result<RunRecord, Refusal> {
    match executor.run_one(job.clone()) {
        Err(Refusal::CannotNarrow) => executor.run_one(job.for_tests(TestSet::All)),
        outcome => outcome,
    }
}
