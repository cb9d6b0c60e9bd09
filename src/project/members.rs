//! Which repos belong together, by `regress.toml` or else by an orientation file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::config::{self, Config};
use super::repo::{self, Repo};
use super::{DefaultRepos, Member, orientation};
use crate::base::error::InputError;
use crate::base::files;

/// The scope seen from `repo`: the workspace that it is a member or the root of, else itself.
pub fn around(repo: &Repo, notes: &mut Vec<String>) -> Result<DefaultRepos, InputError> {
    for (steps, dir) in repo.root.ancestors().enumerate().skip(1) {
        let mut found = Vec::new();
        let members = match stated(dir)? {
            Some(paths) => listed(dir, &paths, &mut found)?,
            None if steps == 1 => named(dir, || repo::repos_in(dir), &mut found)?,
            None => continue,
        };
        if members
            .iter()
            .filter_map(Member::repo)
            .any(|member| member.root == repo.root)
        {
            notes.append(&mut found);
            return Ok(workspace(dir, members));
        }
    }
    Ok(match stated(&repo.root)? {
        Some(paths) => workspace(&repo.root, listed(&repo.root, &paths, notes)?),
        None => DefaultRepos::Single(repo.clone()),
    })
}

/// The scope that the repos below `dir` make up, if there are any. `dir` is no repo, but may lie in one.
pub fn below(
    dir: &Path,
    enclosing: Option<&Repo>,
    notes: &mut Vec<String>,
) -> Result<Option<DefaultRepos>, InputError> {
    if let Some(paths) = stated(dir)? {
        return Ok(Some(workspace(dir, listed(dir, &paths, notes)?)));
    }
    let mut repos = repo::repos_in(dir);
    if let Some(enclosing) = enclosing.filter(|_| !repos.is_empty()) {
        let submodules = repo::submodules(enclosing)?;
        repos.retain(|repo| !submodules.contains(&repo.root));
    }
    if repos.is_empty() {
        return Ok(None);
    }
    // With repos below it, this file can only be meant for them, so a fault in it matters.
    Config::load(dir)?;
    let members = named(dir, || repos.clone(), notes)?;
    Ok(Some(if members.is_empty() {
        DefaultRepos::Clones(repos)
    } else {
        workspace(dir, members)
    }))
}

/// The `[workspace]` of the `regress.toml` in `dir`. A fault in a file that has none is left to whoever needs the file.
fn stated(dir: &Path) -> Result<Option<Vec<PathBuf>>, InputError> {
    let file = dir.join(config::FILE_NAME);
    if !file.is_file() {
        return Ok(None);
    }
    let text = files::read_text(&file)?.unwrap_or_default().to_lowercase();
    let opens_workspace = |line: &str| {
        let key = line.trim_start().trim_start_matches(['[', ' ', '"', '\'']);
        key.starts_with("workspace") || key.starts_with("repos")
    };
    if text.lines().any(opens_workspace) {
        Ok(Config::load(dir)?.workspace_repos)
    } else {
        Ok(None)
    }
}

/// The members that `[workspace]` gives. With no list, they are the repos in `root`.
fn listed(
    root: &Path,
    paths: &[PathBuf],
    notes: &mut Vec<String>,
) -> Result<Vec<Member>, InputError> {
    let repos = repo::repos_in(root);
    if paths.is_empty() && repos.is_empty() {
        return Err(InputError::new(
            &root.join(config::FILE_NAME),
            "`[workspace]` has no `repos`, and no subfolder is a repo",
            r#"List the members, as in `repos = [".", "../billing"]`."#,
        ));
    }
    if paths.is_empty() {
        return Ok(repos.into_iter().map(Member::Present).collect());
    }
    let mut paths: Vec<_> = paths
        .iter()
        .map(|path| files::normalize(&root.join(path)))
        .collect();
    paths.sort();
    paths.dedup();
    // An empty folder is what a submodule leaves when it is not checked out.
    let is_filled = |repo: &Repo| {
        repo.root
            .read_dir()
            .is_ok_and(|mut all| all.next().is_some())
    };
    let member = |path: &PathBuf| match Repo::at(path).filter(is_filled) {
        Some(repo) => Member::Present(repo),
        None => Member::Missing {
            name: repo::folder_name(path),
        },
    };
    let members: Vec<_> = paths.iter().map(member).collect();
    notes.extend(left_out(&repos, &members, config::FILE_NAME));
    Ok(members)
}

/// The repos that the orientation files in `root` name. Most folders have none, and then `repos` is not called.
fn named(
    root: &Path,
    repos: impl FnOnce() -> Vec<Repo>,
    notes: &mut Vec<String>,
) -> Result<Vec<Member>, InputError> {
    let candidates = orientation::candidates(root);
    let repos = if candidates.is_empty() {
        Vec::new()
    } else {
        repos()
    };
    if repos.len() < 2 {
        return Ok(Vec::new());
    }
    let (mut members, mut sources) = (Vec::new(), Vec::new());
    for file in candidates {
        let names =
            orientation::MentionedNames::read(&files::read_text(&file)?.unwrap_or_default());
        let named: Vec<_> = repos.iter().filter(|repo| names.has(&repo.name)).collect();
        if named
            .iter()
            .any(|repo| named.first().is_some_and(|first| first.root != repo.root))
        {
            members.extend(named.into_iter().cloned().map(Member::Present));
            sources.push(repo::folder_name(&file));
        }
    }
    if !members.is_empty() {
        notes.extend(left_out(&repos, &members, &sources.join(" or ")));
    }
    Ok(members)
}

fn left_out(repos: &[Repo], members: &[Member], source: &str) -> Option<String> {
    let roots: HashSet<_> = members
        .iter()
        .filter_map(Member::repo)
        .map(|repo| &repo.root)
        .collect();
    let others: Vec<_> = repos
        .iter()
        .filter(|repo| !roots.contains(&repo.root))
        .map(|repo| &*repo.name)
        .collect();
    (!others.is_empty()).then(|| {
        format!(
            "Left out of the workspace, as not named in {source}: {}.",
            others.join(", ")
        )
    })
}

/// Sorts the members by name, and keeps each folder once however many links lead to it.
fn workspace(root: &Path, mut members: Vec<Member>) -> DefaultRepos {
    let is_alias = |member: &Member| {
        member
            .repo()
            .is_some_and(|repo| !repo.root.ends_with(&repo.name))
    };
    members.sort_by_key(is_alias);
    let mut seen = HashSet::new();
    members.retain(|member| {
        member
            .repo()
            .is_none_or(|repo| seen.insert(repo.root.clone()))
    });
    members.sort_by(|a, b| a.name().cmp(b.name()));
    DefaultRepos::Workspace {
        root: root.to_owned(),
        members,
    }
}
