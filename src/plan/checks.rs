//! `--checks`: puts a repo's other gates around its full run.

use super::full::{FullSuite, Resolved};
use super::{CheckScope, CommandSource, Job, NotRun, NotRunReason, PlanEntry};
use crate::base::error::InputError;
use crate::base::{files, shell};
use crate::discover::Found;
use crate::discover::checks::{Check, CheckStage, Finder, Obstacle};
use crate::model::check_kind::CheckKind;
use crate::project::config;

impl FullSuite<'_> {
    pub fn with_checks(&mut self, resolved: Resolved) -> Result<Resolved, InputError> {
        let entries = match resolved {
            Resolved::Entries(entries) => entries,
            Resolved::NothingFound(_) => vec![self.not_run(NotRunReason::NoCommand)],
        };
        let root = &self.repo.root;
        let mut finder = Finder::new(root);
        let mut planned = Vec::new();
        for entry in entries {
            match entry {
                PlanEntry::Job(job) => planned.push(self.suite_among_checks(*job, &mut finder)?),
                PlanEntry::NotRun(NotRun {
                    reason: NotRunReason::SuiteLeftOut { .. },
                    ..
                }) => {}
                other => planned.push((CheckKind::Test.into(), other)),
            }
        }
        for declared in self.config.checks.clone() {
            let dir = files::normalize(&root.join(&declared.dir));
            let found = Found::new(declared.command, &dir, &root.join(config::FILE_NAME));
            let check = finder.declared(declared.name, declared.kind, found.clone())?;
            planned.extend(check.map(|check| self.entry(check, CommandSource::Config)));
            // A run that serves two checks needs the services of both.
            let services = declared.services.among(&self.config.defined_services);
            for (_, entry) in &mut planned {
                if let PlanEntry::Job(job) = entry
                    && job.command().text == found.command
                    && job.command().dir == dir
                {
                    let added: Vec<_> = services
                        .iter()
                        .filter(|service| !job.suite.services.contains(service))
                        .cloned()
                        .collect();
                    job.suite.services.extend(added);
                }
            }
        }
        let mut discovered = Vec::new();
        if self.config.checks.is_empty() {
            discovered = finder.discover(&self.left_out)?;
        }
        discovered.extend(finder.rest_of_suite()?);
        let has_checks = !(discovered.is_empty() && self.config.checks.is_empty());
        for check in discovered {
            let source = CommandSource::Discovered(files::relative(&check.found.file, root));
            planned.push(self.entry(check, source));
        }
        self.note_list(
            "these rewrite files, so they are not run",
            finder.rewriters.iter().cloned(),
        );
        let left_out = self
            .left_out
            .iter()
            .filter(|suite| !finder.speaks_for(suite));
        planned.extend(left_out.map(|suite| (CheckKind::Test.into(), self.not_run(suite.into()))));
        if !has_checks {
            self.note(
                "--checks found no check beside the tests. `[[check]]` in regress.toml adds one.",
            );
        }
        planned.sort_by_key(|(stage, _)| *stage);
        Ok(Resolved::Entries(
            planned.into_iter().map(|(_, entry)| entry).collect(),
        ))
    }

    fn suite_among_checks(
        &mut self,
        mut job: Job,
        finder: &mut Finder,
    ) -> Result<(CheckStage, PlanEntry), InputError> {
        if let CommandSource::Discovered(file) = &job.suite.source {
            let chosen = Found {
                secrets: job.command().env.clone(),
                ..Found::new(
                    &job.command().text,
                    &job.command().dir,
                    &job.suite.root.join(file),
                )
            };
            if let Some(tests) = finder.tests_alone(&chosen, &job.suite.passed_over)? {
                if let Some(obstacle) = &tests.obstacle {
                    return Ok((tests.stage(), self.suite_held_back(obstacle, &tests)));
                }
                let tests = tests.found;
                let source =
                    CommandSource::Discovered(files::relative(&tests.file, &job.suite.root));
                let mut whole = job.suite;
                job = self.job_of(tests, source);
                (whole.passed_over).retain(|lost| lost.candidate.command != job.command().text);
                job.suite.passed_over = whole.passed_over;
                job.suite.shares_block = whole.shares_block;
            }
        }
        job.suite.kind = finder.take_suite(&job.command().text, &job.command().dir);
        if self.leaves_out(job.suite.kind) {
            let found = Found::new(&job.command().text, &job.command().dir, &job.suite.root);
            return Ok((
                job.suite.kind.into(),
                self.held_back("the full suite".to_owned(), Obstacle::NoE2e, &found),
            ));
        }
        Ok((job.suite.kind.into(), PlanEntry::Job(Box::new(job))))
    }

    fn entry(&mut self, check: Check, source: CommandSource) -> (CheckStage, PlanEntry) {
        let stage = check.stage();
        let Check {
            name,
            kind,
            found,
            obstacle,
            ..
        } = check;
        let obstacle = (self.leaves_out(kind).then_some(Obstacle::NoE2e)).or(obstacle);
        if let Some(obstacle) = obstacle {
            return (stage, self.held_back(name, obstacle, &found));
        }
        let mut job = self.job_of(found, source);
        if job.suite.source == CommandSource::Config || !kind.is_test() {
            job.suite.services.clear();
        }
        job.suite.kind = kind;
        if !kind.is_test() {
            job.suite.reports.clear();
        }
        (stage, PlanEntry::Job(Box::new(job)))
    }

    fn leaves_out(&self, kind: CheckKind) -> bool {
        kind == CheckKind::E2e && self.settings.checks == CheckScope::WithoutE2e
    }

    /// Unlike a check that is not run, it keeps the call from passing.
    fn suite_held_back(&self, obstacle: &Obstacle, suite: &Check) -> PlanEntry {
        let command = shell::one_line(suite.found.typed_in(&self.repo.root).trim());
        self.not_run(NotRunReason::SuiteLeftOut {
            description: format!("{} {obstacle} (by hand: {command})", suite.name),
            is_special: false,
            name: suite.name.clone(),
            needs: obstacle.needs(),
            command: Some(command),
        })
    }

    fn held_back(&self, name: String, obstacle: Obstacle, found: &Found) -> PlanEntry {
        let command = (!found.command.is_empty())
            .then(|| shell::one_line(found.typed_in(&self.repo.root).trim()));
        self.not_run(NotRunReason::Check {
            name,
            obstacle,
            command,
        })
    }
}
