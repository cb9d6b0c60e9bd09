//! The analysis of a call, with the further runs that triage needs.

use std::cell::{Cell, RefCell};

use super::args::{Args, FailOn};
use super::live::Live;
use super::own_files::OwnFiles;
use crate::analyze::{Analysis, Expectations, Report};
use crate::exec;
use crate::plan::{Note, Plan, Request, Run};
use crate::render::console::Console;
use crate::triage::{RepoState, Triage};
use crate::workspace::{Member, Project, Repo, Scope, test_repos};

/// What is gathered before anything runs.
#[derive(Default)]
pub struct Investigation {
    pub expectations: Expectations,
    pub repos: Vec<RepoState>,
    /// The items under Known regressions.
    pub known: Vec<String>,
    /// The value of `--base`.
    pub base: Option<String>,
    pub own_files: OwnFiles,
}

/// What the further runs left behind.
#[derive(Default)]
pub struct Aftermath {
    pub notes: Vec<Note>,
    pub log_failed: bool,
}

impl Investigation {
    /// Notes the state of every repo that a run of `plan` can depend on.
    pub fn survey(&mut self, project: &Project, request: Request, plan: &Plan) {
        let mut repos: Vec<Repo> = plan
            .runs()
            .map(|run| Repo {
                name: run.repo.clone(),
                root: run.root.clone(),
            })
            .collect();
        let present = |members: &[Member]| -> Vec<Repo> {
            members.iter().filter_map(Member::repo).cloned().collect()
        };
        repos.extend(match request {
            Request::Repo(repo) => vec![repo.clone()],
            Request::Workspace(members) => present(members),
            Request::Tokens(tokens) => tokens
                .iter()
                .filter_map(|token| project.repo_named(&token.prefix).ok()?)
                .collect(),
        });
        if self.base.is_some() {
            if let Scope::Workspace { members, .. } = &project.scope {
                repos.extend(present(members));
            }
            let of_rows: Vec<Repo> = repos
                .iter()
                .flat_map(|repo| test_repos(&repo.root))
                .collect();
            repos.extend(of_rows);
        }
        for Repo { name, root } in &repos {
            if self.repos.iter().all(|known| known.root != *root) {
                let state = RepoState::read(name, root, self.base.as_deref());
                self.repos
                    .push(state.without(|file| self.own_files.holds(file)));
            }
        }
    }

    pub fn analyze(
        &self,
        report: &Report,
        args: &Args,
        options: &exec::Options,
        console: Console,
    ) -> (Analysis, Aftermath) {
        let mut analysis = Analysis::new(report, &self.expectations);
        let (aftermath, count) = (RefCell::new(Aftermath::default()), Cell::new(0));
        let execute = |run: Run| {
            count.set(count.get() + 1);
            let log_dir = options
                .log_dir
                .as_ref()
                .map(|dir| dir.join(format!("{:02}-{}", count.get(), run.purpose.label())));
            let plan = Plan::of(run);
            let live = Live::start(&plan, args, console, None, options.deadline);
            let outcome = exec::execute(
                &plan,
                &exec::Options {
                    log_dir,
                    ..options.clone()
                },
                &live,
            );
            let mut aftermath = aftermath.borrow_mut();
            aftermath.notes.extend(live.finish().1);
            aftermath.log_failed |= outcome.log_failed;
            outcome
                .entries
                .into_iter()
                .next()?
                .execution
                .filter(|execution| execution.end != exec::End::Interrupted)
        };
        let asked = &args.triage;
        let baseline = self.expectations.baseline.as_ref();
        let retries = asked.retry.unwrap_or(self.base.is_some().into());
        let triage = Triage::new(retries, &self.repos, baseline, &self.known, &execute);
        let wants_verdicts = self.base.is_some()
            || baseline.is_some()
            || retries > 0
            || !self.known.is_empty()
            || asked.fail_on == Some(FailOn::Regression);
        if wants_verdicts {
            triage.judge(report, &mut analysis);
        }
        if args.analysis.strict && self.base.is_some() {
            let (baseline, gaps) = triage.base_as_baseline(report);
            analysis.hold_against(&baseline, &gaps, report);
        }
        drop(triage);
        analysis.arrange();
        (analysis, aftermath.into_inner())
    }
}
