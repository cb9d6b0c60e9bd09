//! A run as another machine needs it: enough for a report, and none of its variables.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::command::ShellCommand;
use crate::discover::PassedOver;
use crate::model::check_kind::CheckKind;
use crate::model::issue::IssueKind;
use crate::plan::{Job, Mode, Narrowed, Source, Suite, SuiteId};
use crate::project::service::Service;
use crate::select::test_set::TestSet;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outline {
    id: SuiteId,
    repo: String,
    root: String,
    mode: Mode,
    kind: CheckKind,
    command: String,
    cwd: String,
    source: Source,
    services: Vec<String>,
    passed_over: Vec<PassedOver>,
    tests: TestSet,
    widened_to: Option<String>,
    is_part: bool,
    shares_block: bool,
    allowed: BTreeSet<IssueKind>,
}

impl Outline {
    pub fn of(job: &Job) -> Self {
        let suite = job.suite.clone();
        Self {
            id: suite.id,
            repo: suite.repo,
            root: suite.root.display().to_string(),
            mode: job.mode,
            kind: suite.kind,
            command: job.command().text.clone(),
            cwd: job.command().dir.display().to_string(),
            source: suite.source,
            services: (job.all_services().into_iter().map(|it| it.name)).collect(),
            passed_over: suite.passed_over,
            tests: job.tests.clone(),
            widened_to: job.widened_to().cloned(),
            is_part: job.is_part,
            shares_block: suite.shares_block,
            allowed: suite.allowed,
        }
    }

    /// A job to report on, never to execute. It gets what is `allowed` beside what its shard allowed.
    pub fn into_run(self, allowed: &BTreeSet<IssueKind>) -> Job {
        let service = |name| {
            let mut service = Service::default();
            service.name = name;
            service
        };
        let command = ShellCommand::unfollowed(self.command, self.cwd.into());
        let suite = Suite {
            id: self.id,
            repo: self.repo,
            root: self.root.into(),
            kind: self.kind,
            command: command.clone(),
            source: self.source,
            passed_over: self.passed_over,
            services: self.services.into_iter().map(service).collect(),
            shares_block: self.shares_block,
            allowed: &self.allowed | allowed,
            ..Suite::default()
        };
        let widened_to = self.widened_to;
        Job {
            tests: self.tests,
            mode: self.mode,
            narrowed: Some(Narrowed {
                command,
                widened_to,
            }),
            is_part: self.is_part,
            ..Job::of(suite)
        }
    }
}
