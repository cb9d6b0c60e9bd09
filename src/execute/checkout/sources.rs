//! The tracked files of a repo at its base, with nothing in them that leads back to the working tree.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::layout::Layout;
use crate::base::git::{GitError, export, listing};
use crate::source::RepoState;

#[derive(Debug, thiserror::Error)]
pub enum Unavailable {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Files(#[from] std::io::Error),
    #[error(
        "its submodule {0} is not at hand at that commit ({1}). `git submodule foreach git fetch` gets it"
    )]
    Submodule(String, Box<Self>),
}

/// Checks `commit` of `repo` out, and returns what the copy lacks, as doubts.
pub fn check_out(
    repo: &RepoState,
    commit: &str,
    layout: &Layout,
) -> Result<Vec<String>, Unavailable> {
    check_out_at(&repo.root, commit, repo, layout)
}

/// `root` is that of `repo` or of a submodule.
fn check_out_at(
    root: &Path,
    commit: &str,
    repo: &RepoState,
    layout: &Layout,
) -> Result<Vec<String>, Unavailable> {
    let copy = layout.mirrored(root);
    let exported = export::export(root, commit, &copy)?;
    let name_of = |path: &Path| crate::base::files::relative(&root.join(path), &repo.root);
    let has_changed = |path: &Path| repo.may_have_changed(&name_of(path));
    let mut doubts = Vec::new();

    let roots: Vec<_> = layout.moves().into_iter().map(|(root, _)| root).collect();
    for file in listing::files_holding(&copy, &roots)? {
        layout.move_file(&copy.join(&file), &copy.join(&file))?;
    }
    for link in exported.links.iter().map(|link| copy.join(link)) {
        let target = fs::read_link(&link).ok().filter(|to| to.is_absolute());
        if let Some(target) = target.and_then(|target| layout.moved(&target)) {
            fs::remove_file(&link)?;
            symlink(target, link)?;
        }
    }
    for file in &exported.filtered {
        if has_changed(file) {
            doubts.push(format!(
                "{} has changed, and its old content needs a git filter such as LFS",
                name_of(file).display()
            ));
        } else if root.join(file).is_file() && !copy.join(file).is_symlink() {
            fs::copy(root.join(file), copy.join(file))?;
        }
    }
    for (path, commit) in &exported.submodules {
        let (own, name) = (root.join(path), name_of(path).display().to_string());
        // A member of the workspace is checked out at its own base.
        if roots.contains(&own) {
            continue;
        } else if own.join(".git").exists() {
            let inner = check_out_at(&own, commit, repo, layout);
            doubts.extend(inner.map_err(|cause| Unavailable::Submodule(name, Box::new(cause)))?);
        } else if has_changed(path) {
            doubts.push(format!("its submodule {name} is no longer at hand"));
        }
    }
    Ok(doubts)
}
