//! The analysis of a call, with the further runs that triage needs.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use super::args::{Args, FailOn};
use super::live::Live;
use super::own_files::OwnFiles;
use super::state::State;
use crate::base::error::InputError;
use crate::execute;
use crate::execute::isolation::Isolation;
use crate::model::note::Note;
use crate::plan::{Checks, Plan, Request, Run};
use crate::project::{Project, Repo, strategy};
use crate::report::terminal::console::Console;
use crate::report::terminal::progress::Progress;
use crate::source::{Base, RepoState};
use crate::usecases::testmap::{self, TestMap, Tie};
use crate::workflows::triage::{self, Inquiry, Surroundings, WorkPlan};
use crate::workflows::verdict::{Analysis, Baseline, Expectations, Report};

/// What is gathered before anything runs.
#[derive(Default)]
pub struct Investigation {
    pub expectations: Expectations,
    pub repos: Vec<RepoState>,
    /// The items under Known regressions.
    pub known: Vec<String>,
    /// The value of `--base`.
    pub base: Option<String>,
    /// The state file's phase.
    pub phase: Option<String>,
    /// The map of `--map`.
    pub given_map: Option<Arc<Result<TestMap, InputError>>>,
    plan: Option<WorkPlan>,
    pub own_files: OwnFiles,
}

/// What the further runs left behind.
#[derive(Default)]
pub struct Aftermath {
    pub notes: Vec<Note>,
    pub log_failed: bool,
}

impl Aftermath {
    /// Executes one further run. `None` if it was interrupted.
    pub fn execute(
        &mut self,
        run: Run,
        args: &Args,
        options: &execute::Options,
        console: Console,
    ) -> Option<execute::RunRecord> {
        let plan = Plan::of(run);
        let live = Live::start(&plan, args, console, None, options.deadline);
        let outcome = execute::execute(&plan, options, &live);
        self.notes.extend(live.finish().1);
        self.log_failed |= outcome.log_failed;
        let record = outcome.entries.into_iter().next()?.record;
        record.filter(|record| record.end != execute::End::Interrupted)
    }
}

impl Investigation {
    /// Reads the files that options name. The `state` gives defaults.
    pub fn new(args: &Args, state: State) -> Result<Self, InputError> {
        let plan =
            (args.triage.plan.clone().or(state.plan)).filter(|plan| plan != Path::new("none"));
        let baseline = args.analysis.baseline.as_deref();
        let read = match args.shard {
            Some(_) => Baseline::read_any,
            None => Baseline::read,
        };
        Ok(Self {
            expectations: Expectations {
                required_env: args.analysis.require_env.clone(),
                baseline: baseline.map(read).transpose()?,
                is_shard: args.shard.is_some(),
            },
            repos: Vec::new(),
            known: state.known,
            base: args.triage.base.clone().or(state.base),
            phase: state.phase,
            given_map: None,
            plan: plan.as_deref().map(WorkPlan::read).transpose()?,
            own_files: OwnFiles::of(args, plan.as_deref()),
        })
    }

    /// Notes the state of every repo that a run of `plan` can depend on.
    pub fn survey(&mut self, project: &Project, request: Request, plan: &Plan) {
        let repos = triage::involved(project, request, plan, self.base.is_some());
        for Repo { name, root } in &repos {
            if self.repos.iter().all(|known| known.root != *root) {
                let state = RepoState::read(name, root, self.base.as_deref());
                self.repos
                    .push(state.without(|file| self.own_files.holds(file)));
            }
        }
    }

    /// The repos that the runs can depend on.
    pub fn watched(&self) -> Vec<Repo> {
        let repo = |state: &RepoState| Repo {
            name: state.name.clone(),
            root: state.root.clone(),
        };
        self.repos.iter().map(repo).collect()
    }

    /// Notes the repos' state afresh. Each keeps its base, which a new commit must not move.
    pub fn refresh(&mut self) {
        for repo in &mut self.repos {
            let base = match &repo.base {
                Base::At(commit) => Some(&**commit),
                Base::NotAsked => None,
                Base::Unavailable(_) => continue,
            };
            *repo = RepoState::read(&repo.name, &repo.root, base)
                .without(|file| self.own_files.holds(file));
        }
    }

    /// What the repos' maps tie tests to. A map that cannot be read, or is another repo's, ties nothing.
    fn ties(&self) -> Vec<(PathBuf, Tie)> {
        let given = self.given_map.as_deref().and_then(|map| map.as_ref().ok());
        let of_repo = |repo: &RepoState| {
            let id = strategy::repo_id(&repo.root).ok().flatten();
            let ties = |map: &TestMap| map.is_of(id.as_deref()).then(|| map.ties(&repo.root));
            let own = || ties(&TestMap::load(&repo.root.join(testmap::PATH)).ok()?);
            given.and_then(ties).or_else(own)
        };
        self.repos.iter().filter_map(of_repo).flatten().collect()
    }

    /// For the further runs that follow those of `report`.
    fn isolation(&self, report: &Report, options: &execute::Options) -> Isolation {
        let roots = (self.repos.iter().map(|repo| &repo.root))
            .chain(report.records().map(|record| &record.run.root));
        let first_run = report.records().map(|record| record.started).min();
        Isolation::new(
            roots.cloned().collect(),
            first_run.unwrap_or_else(Instant::now),
            options.log_dir.as_deref(),
        )
    }

    pub fn analyze(
        &self,
        report: &mut Report,
        args: &Args,
        options: &execute::Options,
        console: Console,
    ) -> (Analysis, Aftermath) {
        let mut analysis = Analysis::new(report, &self.expectations);
        let (aftermath, count) = (RefCell::new(Aftermath::default()), Cell::new(0));
        let isolation = self.isolation(report, options);
        let execute = |run: Run| {
            count.set(count.get() + 1);
            let log_dir = options
                .log_dir
                .as_ref()
                .map(|dir| dir.join(format!("{:02}-{}", count.get(), run.purpose.label())));
            let options = execute::Options {
                log_dir,
                ..options.clone()
            };
            isolation.run(run, |run| {
                aftermath.borrow_mut().execute(run, args, &options, console)
            })
        };
        let progress = args.progress;
        let inquiry = Inquiry {
            announce: Rc::new(move |repo, step| {
                Box::new(Progress::preparing(progress, console, repo, step))
            }),
            repos: &self.repos,
            baseline: self.expectations.baseline.as_ref(),
            known: &self.known,
            retries: args.triage.retry,
            has_base: self.base.is_some(),
            runs_checks: args.checks() != Checks::None,
            strict: args.analysis.strict,
            excuses_explained: args.triage.fail_on == Some(FailOn::Regression),
        };
        inquiry.pursue(report, &mut analysis, &execute);
        aftermath
            .borrow_mut()
            .notes
            .extend(isolation.finish().inspect(|note| console.note(note)));
        if args.needs_repo_state() && analysis.runs.iter().any(|run| !run.failures.is_empty()) {
            Surroundings::new(&self.repos, self.plan.as_ref(), self.ties())
                .relate(report, &mut analysis);
        }
        analysis.repos = (self.repos.iter())
            .map(|repo| repo.revision_after(|file| self.own_files.holds(file)))
            .collect();
        analysis.conclude(report);
        (analysis, aftermath.into_inner())
    }
}
