//! What is known of an agent's work beside its change.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::change::RepoChange;
use crate::base::files;
use crate::model::issue::Issue;
use crate::source::change::{Content, FileChange};
use crate::workflows::guard::{self, ChangePurpose};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentWork {
    pub started: Option<SystemTime>,
    /// The test files that it is being blocked for, by their absolute paths, as they were when they first failed.
    pub failed_files: BTreeMap<PathBuf, String>,
}

impl AgentWork {
    /// What guard finds in the failed files, beside the `known`. The base does not show a test that the agent has added.
    pub(super) fn weakened_since_block(&self, change: &RepoChange, known: &[Issue]) -> Vec<Issue> {
        let root = &change.repo.root;
        let edit = |(file, before): (&PathBuf, &String)| {
            let after = files::read_text(file).ok()?;
            Some(FileChange {
                path: file.strip_prefix(root).ok()?.to_owned(),
                before: Some(Content::of(before)),
                after: after.map(Content::of),
            })
        };
        let mut edits = Vec::from_iter(self.failed_files.iter().filter_map(edit));
        edits.retain(|it| it.before != it.after);
        if edits.is_empty() {
            return Vec::new();
        }
        let failed = Vec::from_iter(edits.iter().map(|it| it.path.clone()));
        // A test may have moved to one of the other files.
        let others = change.files.iter().filter(|it| !failed.contains(&it.path));
        edits.extend(others.cloned());
        let mut issues = guard::review(&change.repo.name, root, &edits, ChangePurpose::Any).issues;
        let file_of = |issue: &Issue| issue.location.as_ref().map(|it| it.file.clone());
        issues.retain(|issue| {
            let is_same = |it: &Issue| it.kind == issue.kind && file_of(it) == file_of(issue);
            file_of(issue).is_some_and(|it| failed.contains(&it)) && !known.iter().any(is_same)
        });
        issues
    }
}
