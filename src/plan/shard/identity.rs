//! What the shards of one call must agree on. No name or path of a machine's own is part of it.

use std::fmt::Debug;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::base::{files, text};
use crate::plan::{Job, Plan, PlanEntry};
use crate::runners::ShardUnit;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Identity"))]
pub struct ShardIdentity {
    /// The commit of every repo that the runs can depend on; null where there is none.
    pub commits: Vec<Option<String>>,
    /// A hash of the uncommitted changes to tracked files.
    pub changes: String,
    /// A hash of the whole plan.
    pub plan: String,
    /// A hash of the runs and files that each shard has.
    pub split: String,
}

pub fn hash(value: &impl Debug) -> String {
    text::hex(&Sha256::digest(format!("{value:?}")))
}

pub(super) fn of_plan(plan: &Plan) -> String {
    let entry = |entry: &PlanEntry| match entry {
        PlanEntry::Job(run) => of_run(run),
        PlanEntry::NotRun(left) => hash(&(&left.subject.location, &left.reason)),
        PlanEntry::Undiscoverable { .. } => String::new(),
    };
    let entries: Vec<String> = plan.entries.iter().map(entry).collect();
    hash(&(plan.shape, entries, &plan.unmapped))
}

fn of_run(job: &Job) -> String {
    let inside = |path: &Path| files::relative(path, &job.suite.root);
    // A narrowed command may name folders of this machine, and follows from the rest.
    let command = (job.suite.command.text).replace(&*job.suite.root.to_string_lossy(), "");
    let targets = job.tests.asked().iter().map(|selected| &selected.target);
    let targets: Vec<_> = targets.map(|it| (inside(&it.file), &it.test)).collect();
    hash(&(
        job.mode,
        job.suite.kind,
        command,
        inside(&job.command().dir),
        targets,
    ))
}

pub(super) fn of_units(units: &[ShardUnit], root: &Path) -> String {
    let unit = |unit: &ShardUnit| (files::relative(&unit.path, root), unit.selector.clone());
    hash(&Vec::from_iter(units.iter().map(unit)))
}
