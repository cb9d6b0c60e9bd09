//! The repos that the runs of a plan can depend on.

use crate::plan::{Plan, Request};
use crate::project::{DefaultRepos, Member, Project, Repo, test_repos};

/// A repo may be listed twice. A base is checked out for the whole workspace.
pub fn repos(project: &Project, request: Request, plan: &Plan, has_base: bool) -> Vec<Repo> {
    let present = |members: &[Member]| -> Vec<Repo> {
        members.iter().filter_map(Member::repo).cloned().collect()
    };
    let mut repos = match request {
        Request::Repo(repo) => vec![repo.clone()],
        Request::Workspace(members) => present(members),
        Request::Changed(comparison) => present(comparison.members),
        Request::Tokens(tokens) => tokens
            .iter()
            .filter_map(|token| project.repo_named(&token.prefix).ok()?)
            .collect(),
    };
    repos.extend(plan.jobs().map(|job| Repo {
        name: job.suite.repo.clone(),
        root: job.suite.root.clone(),
    }));
    // `full:qa` can run a row of the current repo's strategy, which then is the product under test.
    let is_tested = |product: &&Repo| {
        (test_repos(&product.root).iter())
            .any(|tests| plan.jobs().any(|job| job.suite.root == tests.root))
    };
    repos.extend(project.current.iter().filter(is_tested).cloned());
    if let (true, DefaultRepos::Workspace { members, .. }) = (has_base, &project.scope) {
        repos.extend(present(members));
    }
    let of_rows: Vec<Repo> = repos
        .iter()
        .flat_map(|repo| test_repos(&repo.root))
        .collect();
    repos.extend(of_rows);
    repos
}
