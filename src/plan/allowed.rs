//! The kinds of finding that `--allow` and `allow` turn into warnings.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Plan, Settings};
use crate::model::issue::IssueKind;
use crate::project::config::Config;
use crate::project::{DefaultRepos, Member, Project};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Allowed {
    /// By `--allow`.
    everywhere: BTreeSet<IssueKind>,
    /// By each repo's own `regress.toml`.
    in_repos: BTreeMap<String, BTreeSet<IssueKind>>,
    /// By the file of the workspace or the current repo, for a repo that is not there to have one.
    elsewhere: BTreeSet<IssueKind>,
}

impl Allowed {
    pub fn of(project: &Project, plan: &Plan, settings: &Settings) -> Self {
        // A broken file has stopped the call or failed its repo by now.
        let read = |root| Config::load(root).unwrap_or_default().allow;
        let (workspace, members) = match &project.scope {
            DefaultRepos::Workspace { root, members } => (Some(root), &members[..]),
            DefaultRepos::Single(_) | DefaultRepos::Clones(_) => (None, &[][..]),
        };
        let repos = members
            .iter()
            .filter_map(Member::repo)
            .chain(&project.current);
        let mut in_repos: BTreeMap<_, _> =
            (repos.map(|repo| (repo.name.clone(), read(&repo.root)))).collect();
        in_repos.extend(
            plan.runs()
                .map(|run| (run.repo.clone(), run.allowed.clone())),
        );
        let current = project.current.iter().map(|repo| &repo.root);
        Self {
            everywhere: settings.allow.clone(),
            in_repos,
            elsewhere: current
                .chain(workspace)
                .flat_map(|root| read(root))
                .collect(),
        }
    }

    pub fn add_everywhere(&mut self, kinds: &BTreeSet<IssueKind>) {
        self.everywhere.extend(kinds);
    }

    pub fn allows(&self, kind: IssueKind, repo: &str) -> bool {
        let own = self.in_repos.get(repo).unwrap_or(&self.elsewhere);
        self.everywhere.contains(&kind) || own.contains(&kind)
    }
}
