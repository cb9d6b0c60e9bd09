//! The repos that the runs of a plan can depend on.

use itertools::Itertools;

use crate::plan::{Plan, Request};
use crate::project::{Project, Repo, present, test_repos};

/// A base is checked out for the whole workspace.
pub fn repos(project: &Project, request: Request, plan: &Plan, has_base: bool) -> Vec<Repo> {
    let mut repos = match request {
        Request::Repo(repo) => vec![repo.clone()],
        Request::Workspace(members) => present(members).cloned().collect(),
        Request::Changed(comparison) => present(comparison.members).cloned().collect(),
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
    repos.extend(present(project.workspace().1).filter(|_| has_base).cloned());
    let of_rows = Vec::from_iter(repos.iter().flat_map(|repo| test_repos(&repo.root)));
    let all = repos.into_iter().chain(of_rows);
    all.unique_by(|repo| repo.root.clone()).collect()
}
