//! Which repos belong together, by `regress.toml` or else by an orientation file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::config::{self, Config};
use super::{DefaultRepos, Member, Repo, folder_name, orientation, present};
use crate::base::error::InputError;
use crate::base::{files, git};

/// The scope seen from `repo`: the workspace that it is a member or the root of, else itself.
pub fn around(repo: &Repo, notes: &mut Vec<String>) -> Result<DefaultRepos, InputError> {
    for (steps, dir) in repo.root.ancestors().enumerate().skip(1) {
        let mut found = Vec::new();
        let members = match stated(dir)? {
            Some(paths) => listed(dir, &paths, &mut found)?,
            None if steps == 1 => named(dir, || repos_in(dir), &mut found)?,
            None => continue,
        };
        if present(&members).any(|member| member.root == repo.root) {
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
    let mut repos = repos_in(dir);
    if let Some(enclosing) = enclosing.filter(|_| !repos.is_empty()) {
        let submodules = git::listing::declared_submodules(&enclosing.root)?;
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
    let opens_workspace = |line: &str| {
        let key = line.trim_start().trim_start_matches(['[', ' ', '"', '\'']);
        key.starts_with("workspace") || key.starts_with("repos")
    };
    let text = files::read_text(&file)?.unwrap_or_default().to_lowercase();
    match Config::load(dir) {
        Err(_) if !text.lines().any(opens_workspace) => Ok(None),
        config => Ok(config?.workspace_repos),
    }
}

/// The members that `[workspace]` gives. With no list, they are the repos in `root`.
fn listed(
    root: &Path,
    paths: &[PathBuf],
    notes: &mut Vec<String>,
) -> Result<Vec<Member>, InputError> {
    let repos = repos_in(root);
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
    let paths = paths.iter().map(|path| files::normalize(&root.join(path)));
    // An empty folder is what a submodule leaves when it is not checked out.
    let is_filled = |repo: &Repo| !files::entries(&repo.root).is_empty();
    let member = |path: PathBuf| match Repo::at(&path).filter(is_filled) {
        Some(repo) => Member::Present(repo),
        None => Member::Missing {
            name: folder_name(&path),
        },
    };
    let members: Vec<_> = paths.sorted().dedup().map(member).collect();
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
    let repos = candidates.first().map(|_| repos()).unwrap_or_default();
    if repos.len() < 2 {
        return Ok(Vec::new());
    }
    let (mut members, mut sources) = (Vec::new(), Vec::new());
    for file in candidates {
        let names =
            orientation::MentionedNames::read(&files::read_text(&file)?.unwrap_or_default());
        let named: Vec<_> = repos.iter().filter(|repo| names.has(&repo.name)).collect();
        if !named.iter().map(|repo| &repo.root).all_equal() {
            members.extend(named.into_iter().cloned().map(Member::Present));
            sources.push(folder_name(&file));
        }
    }
    if !members.is_empty() {
        notes.extend(left_out(&repos, &members, &sources.join(" or ")));
    }
    Ok(members)
}

fn left_out(repos: &[Repo], members: &[Member], source: &str) -> Option<String> {
    let is_left_out = |repo: &&Repo| present(members).all(|member| member.root != repo.root);
    let others = repos
        .iter()
        .filter(is_left_out)
        .map(|it| &it.name)
        .join(", ");
    let note = format!("Left out of the workspace, as not named in {source}: {others}.");
    (!others.is_empty()).then_some(note)
}

/// Sorts the members by name, and keeps each folder once however many links lead to it.
fn workspace(root: &Path, mut members: Vec<Member>) -> DefaultRepos {
    let is_alias = |repo: &Repo| !repo.root.ends_with(&repo.name);
    members.sort_by_key(|member| member.repo().is_some_and(is_alias));
    let mut seen = HashSet::new();
    members.retain(|member| member.repo().is_none_or(|it| seen.insert(it.root.clone())));
    members.sort_by(|a, b| a.name().cmp(b.name()));
    DefaultRepos::Workspace {
        root: root.to_owned(),
        members,
    }
}

/// The subfolders of `dir` that are repos, sorted by name.
fn repos_in(dir: &Path) -> Vec<Repo> {
    let folders = files::entries(dir)
        .into_iter()
        .filter(|it| git::is_repo(it));
    folders.filter_map(|path| Repo::at(&path)).collect()
}
