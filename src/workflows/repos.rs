//! The repos that a subcommand is about, given the folder that it starts in.

use std::path::Path;

use super::verdict::{Stop, StopKind};
use crate::base::text;
use crate::project::{DefaultRepos, Project, Repo, present};
use crate::usecases::{NoProduct, Product};

pub const NO_PROJECT: &str = "Could not identify the project root. \
    Please launch from the repo root, a service subdirectory, or the workspace root.";

fn project(cwd: &Path) -> Result<Project, Stop> {
    Project::find(cwd, false)?.ok_or_else(|| Stop::new(StopKind::NoProject, NO_PROJECT))
}

/// The repo that `prefix` names, or else the one that `cwd` lies in.
pub fn one(cwd: &Path, prefix: Option<&str>) -> Result<Repo, Stop> {
    let project = project(cwd)?;
    if let Some(prefix) = prefix {
        let problem = format!("There is no repo `{prefix}` here. Check the token's prefix.");
        return (project.repo_named(prefix)?).ok_or_else(|| Stop::new(StopKind::Usage, &problem));
    }
    if let (Some(repo), _) | (_, DefaultRepos::Single(repo)) = (&project.current, &project.scope) {
        return Ok(repo.clone());
    }
    let problem = format!(
        "This folder holds the repos {}. Start inside the one you mean, or name it with `-C`.",
        text::some_of(all(&project).iter().map(|repo| &repo.name), 8)
    );
    Err(Stop::new(StopKind::RepoAmbiguity, &problem))
}

/// The repo that `cwd` lies in, or else every repo below it.
pub fn in_scope(cwd: &Path) -> Result<Vec<Repo>, Stop> {
    let project = project(cwd)?;
    Ok(match (&project.current, project.workspace()) {
        (Some(repo), (Some(root), _)) if repo.root != *root => vec![repo.clone()],
        _ => all(&project),
    })
}

/// The repo that `cwd` lies in, and the other members of its workspace.
pub fn every(cwd: &Path) -> Result<Vec<Repo>, Stop> {
    Ok(all(&project(cwd)?))
}

/// [`one`], with its strategy and inventory.
pub fn product(cwd: &Path, prefix: Option<&str>) -> Result<Product, Stop> {
    Ok(Product::open(one(cwd, prefix)?.root)?)
}

/// The repo that `cwd` lies in and the other members of its workspace, as far as they have a current strategy.
pub fn products(cwd: &Path) -> Result<Vec<Product>, Stop> {
    let repos = all(&project(cwd)?).into_iter();
    let mut opened = Vec::from_iter(repos.map(|repo| Product::open(repo.root)));
    if opened.iter().any(Result::is_ok) {
        opened.retain(|product| !matches!(product, Err(NoProduct::NoStrategy(_))));
    }
    Ok(opened.into_iter().collect::<Result<_, _>>()?)
}

/// The current repo comes first.
fn all(project: &Project) -> Vec<Repo> {
    let mut repos: Vec<_> = match &project.scope {
        DefaultRepos::Single(repo) => vec![repo],
        DefaultRepos::Workspace { members, .. } => present(members).collect(),
        DefaultRepos::Clones(repos) => repos.iter().collect(),
    };
    repos.retain(|repo| Some(*repo) != project.current.as_ref());
    project.current.iter().chain(repos).cloned().collect()
}
