//! A run as another machine needs it: enough for a report, and none of its variables.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::discover::PassedOver;
use crate::model::check_kind::CheckKind;
use crate::model::issue::IssueKind;
use crate::model::target::Target;
use crate::plan::{Mode, Run, Selected, Settings, Source};
use crate::project::service::Service;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outline {
    repo: String,
    root: String,
    mode: Mode,
    kind: CheckKind,
    command: String,
    cwd: String,
    source: Source,
    services: Vec<String>,
    passed_over: Vec<PassedOver>,
    selected: Vec<Target>,
    widened_to: Option<String>,
    is_part: bool,
    shares_block: bool,
    allowed: BTreeSet<IssueKind>,
}

impl Outline {
    pub fn of(run: &Run) -> Self {
        Self {
            repo: run.repo.clone(),
            root: run.root.display().to_string(),
            mode: run.mode,
            kind: run.kind,
            command: run.command.clone(),
            cwd: run.cwd.display().to_string(),
            source: run.provenance.source.clone(),
            services: (run.all_services().into_iter().map(|it| it.name)).collect(),
            passed_over: run.provenance.passed_over.clone(),
            selected: run
                .narrowed
                .selected
                .iter()
                .map(|it| it.target.clone())
                .collect(),
            widened_to: run.narrowed.widened_to.clone(),
            is_part: run.narrowed.part.is_some(),
            shares_block: run.shares_block,
            allowed: run.allowed.clone(),
        }
    }

    /// A run to report on, never to execute. It gets what is `allowed` beside what its shard allowed.
    pub fn into_run(self, allowed: &BTreeSet<IssueKind>) -> Run {
        let service = |name| {
            let mut service = Service::default();
            service.name = name;
            service
        };
        let selected = |target| Selected {
            target,
            tokens: Vec::new(),
            subjects: Vec::new(),
        };
        let (prepared, config) = Default::default();
        let (root, settings) = (self.root.as_ref(), Settings::default());
        let mut run = Run {
            mode: self.mode,
            kind: self.kind,
            command: self.command,
            shares_block: self.shares_block,
            allowed: &self.allowed | allowed,
            services: self.services.into_iter().map(service).collect(),
            ..Run::new(
                &self.repo,
                root,
                prepared,
                self.cwd.into(),
                &config,
                &settings,
            )
        };
        run.provenance.source = self.source;
        run.provenance.passed_over = self.passed_over;
        run.narrowed.selected = self.selected.into_iter().map(selected).collect();
        run.narrowed.widened_to = self.widened_to;
        run.narrowed.part = self.is_part.then(Vec::new);
        run
    }
}
