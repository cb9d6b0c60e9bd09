//! The kinds of finding that each repo's `allow` turns into warnings.

use std::collections::BTreeMap;

use super::{Plan, PlanOptions};
use crate::model::policy::Policy;
use crate::project::config::Config;
use crate::project::{DefaultRepos, Member, Project};

/// The policy of the options, with what the project's files add.
pub fn resolve_policy(project: &Project, plan: &Plan, settings: &PlanOptions) -> Policy {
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
        plan.jobs()
            .map(|job| (job.suite.repo.clone(), job.suite.allowed.clone())),
    );
    let current = project.current.iter().map(|repo| &repo.root);
    Policy {
        allow_in_repos: in_repos,
        allow_elsewhere: current
            .chain(workspace)
            .flat_map(|root| read(root))
            .collect(),
        ..settings.policy.clone()
    }
}
