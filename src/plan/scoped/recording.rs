//! The suites of a strategy's rows, and the run that brings the record of one up to date.

use std::sync::Arc;

use super::recorded::RowSuite;
use super::survey::{Survey, enclosing};
use crate::base::error::InputError;
use crate::command::ShellCommand;
use crate::plan::compared::NO_COMMIT;
use crate::plan::{
    Basis, Job, Location, Measure, NotRunReason, Plan, PlanEntry, PlanOptions, Purpose, Subject,
    Suite, changed,
};
use crate::project::config::Config;
use crate::store::Store;

pub enum Recording {
    Job(Box<Job>),
    NotRun(NotRunReason),
    /// None of its runners can be measured, or git cannot list its repo.
    Impossible,
}

impl Survey<'_> {
    /// As a full run has them, so that both share their records. None is read yet.
    pub(super) fn suites(&self, settings: &PlanOptions) -> Vec<RowSuite> {
        let mut suites: Vec<RowSuite> = Vec::new();
        for (row, area) in self.areas.iter().enumerate() {
            let Some(command) = self.rows.narrower(row) else {
                continue;
            };
            let (command, _) = command.clone().unattended();
            if let Some(known) = suites.iter_mut().find(|it| it.suite.command.is(&command)) {
                known.rows.push(row);
                continue;
            }
            let root = enclosing(&area.run_from);
            // A fault in the file stops the call once the row is wanted.
            let config = Config::load(root).unwrap_or_default();
            suites.push(RowSuite {
                rows: vec![row],
                suite: Suite::new(&area.row.repo, root, command, &config, settings),
                record: None,
            });
        }
        suites
    }

    /// The job leaves its record in `target`. Unless it `runs_all`, it builds on the record of `of`.
    pub fn recording(
        &self,
        of: &RowSuite,
        runs_all: bool,
        target: &Store,
        settings: &PlanOptions,
    ) -> Result<Recording, InputError> {
        let suite = &of.suite;
        let config = Config::load(&suite.root)?;
        let (mut locations, mut obstacle) = (Vec::new(), None);
        for area in of.rows.iter().filter_map(|&row| self.areas.get(row)) {
            let subject = Subject {
                repo: self.id.to_owned(),
                location: Some(area.row.location.clone()),
            };
            let location = Location::new(&subject, &area.row, &config, self.root)?;
            match location.admit(Some(()), area.run_from.is_dir(), &config, settings) {
                Ok(()) => locations.push(location),
                Err(reason) => obstacle = obstacle.or(Some(reason)),
            }
        }
        if let Some(reason) = obstacle.filter(|_| locations.is_empty()) {
            return Ok(Recording::NotRun(reason));
        }
        if !may_be_measured(&suite.command) {
            return Ok(Recording::Impossible);
        }
        let whole = Job {
            locations,
            purpose: Purpose::Trace,
            ..Job::of(suite.clone())
        };
        whole.remember_secrets();
        let has_record = of.record.is_some() && !runs_all && !suite.without_hooks;
        let part = has_record.then(|| reached_part(&whole, settings)).flatten();
        let Some((job, mut basis)) = part.or_else(|| afresh(whole, target)) else {
            return Ok(Recording::Impossible);
        };
        basis.store = target.clone();
        Ok(Recording::Job(Box::new(Job {
            basis: Some(Arc::new(basis)),
            measure: Measure::Uses,
            ..job
        })))
    }
}

/// A script that cannot be followed may start any runner.
fn may_be_measured(command: &ShellCommand) -> bool {
    let mut runners = command.runner_calls().map(|call| call.runner);
    !command.is_followed() || runners.any(|it| it.is_none_or(|it| it.profile().measures_uses()))
}

/// What `--changed` would run of `whole`, without its checks.
fn reached_part(whole: &Job, settings: &PlanOptions) -> Option<(Job, Basis)> {
    let mut plan = Plan {
        entries: vec![PlanEntry::Job(Box::new(whole.clone()))],
        ..Plan::default()
    };
    changed::narrow(&mut plan, &NO_COMMIT, settings);
    plan.entries.into_iter().find_map(|entry| {
        let PlanEntry::Job(mut job) = entry else {
            return None;
        };
        let basis = Arc::into_inner(job.basis.take()?)?;
        Some((*job, basis))
    })
}

fn afresh(whole: Job, store: &Store) -> Option<(Job, Basis)> {
    let basis = Basis::new(store.clone(), &whole.suite, &[]);
    let now = basis.refresh(Default::default(), basis.list_files(), &whole.suite)?;
    Some((whole, basis.starting_over(now.record)))
}
