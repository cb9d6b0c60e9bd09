//! The analysis of a call, with the further runs that triage needs.

use std::cell::{Cell, RefCell};

use super::args::{Args, FailOn};
use super::live::Live;
use crate::analyze::{Analysis, Expectations, Report};
use crate::exec;
use crate::plan::{Note, Plan, Run};
use crate::render::console::Console;
use crate::triage::{RepoState, Triage};
use crate::workspace::Project;

/// What is gathered before anything runs.
#[derive(Default)]
pub struct Investigation {
    pub expectations: Expectations,
    pub repos: Vec<RepoState>,
    /// The items under Known regressions.
    pub known: Vec<String>,
    /// The value of `--base`.
    pub base: Option<String>,
}

/// What the further runs left behind.
#[derive(Default)]
pub struct Aftermath {
    pub notes: Vec<Note>,
    pub log_failed: bool,
}

impl Investigation {
    /// Notes the state of every repo that `plan` involves.
    pub fn survey(&mut self, _project: &Project, plan: &Plan) {
        for run in plan.runs() {
            if self.repos.iter().all(|repo| repo.root != run.root) {
                self.repos
                    .push(RepoState::read(&run.repo, &run.root, self.base.as_deref()));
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
