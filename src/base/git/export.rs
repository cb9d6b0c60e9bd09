//! A commit as a repo of its own, which borrows the objects of the original and only reads them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{GitError, answer, git, listing, partial, paths};

/// The settings that shape a working tree, or that tests ask git for.
const KEPT_SETTINGS: &str = r"^(core\.(autocrlf|eol|symlinks)|user\.(name|email)|remote\..*\.url)$";

/// What an export leaves to its caller. Paths are relative to its root.
pub struct Exported {
    /// Each with its commit. Their folders are empty.
    pub submodules: Vec<(PathBuf, String)>,
    /// The files of a filter such as LFS, written as git stores them, since a filter may fetch.
    pub filtered: Vec<PathBuf>,
    pub links: Vec<PathBuf>,
}

/// Checks `commit` of the repo at `root` out into `copy`, with the history, refs and branch name of the original.
pub fn export(root: &Path, commit: &str, copy: &Path) -> Result<Exported, GitError> {
    fs::create_dir_all(copy)?;
    let hash = if commit.len() == 64 { "sha256" } else { "sha1" };
    answer(
        writer(copy)
            .args(["init", "-q", "--template="])
            .env("GIT_DEFAULT_HASH", hash)
            .env("GIT_DEFAULT_REF_FORMAT", "files"),
    )?;
    borrow_history(root, commit, copy)?;
    answer(writer(copy).args(["read-tree", commit]))?;
    let unfiltered = [":(exclude,attr:!filter)", ":(exclude,attr:-filter)"];
    let filtered = paths(git(copy).args(["ls-files", "-z", "."]).args(unfiltered))?;
    fs::create_dir_all(copy.join(".git/info"))?;
    fs::write(copy.join(".git/info/attributes"), "* -filter\n")?;
    answer(writer(copy).args(["checkout-index", "--all", "--force", "--index"]))?;

    Ok(Exported {
        submodules: listing::submodules(copy)?,
        filtered,
        links: listing::links(copy)?,
    })
}

fn borrow_history(root: &Path, commit: &str, copy: &Path) -> Result<(), GitError> {
    let own = copy.join(".git");
    partial::borrow_objects(root, &own.join("objects"))?;
    partial::complete(root, commit, &own.join("objects"))?;
    let common = partial::common_dir(root)?;
    if common.join("shallow").exists() {
        fs::copy(common.join("shallow"), own.join("shallow"))?;
    }
    let refs = answer(
        git(root)
            .args(["for-each-ref", "--format=%(objectname) %(refname)"])
            .args(["refs/heads", "refs/remotes", "refs/tags"]),
    )?;
    // The .NET SDK reads this file in every build, and demands the header that git can do without.
    let header = b"# pack-refs with: \n";
    fs::write(own.join("packed-refs"), [&header[..], &refs].concat())?;
    match answer(git(root).args(["symbolic-ref", "-q", "HEAD"])) {
        Ok(branch) => {
            fs::write(own.join("HEAD"), [b"ref: ", &branch[..]].concat())?;
            answer(writer(copy).args(["update-ref", "HEAD", commit]))?;
        }
        Err(_) => fs::write(own.join("HEAD"), format!("{commit}\n"))?,
    }
    let settings =
        answer(git(root).args(["config", "--local", "-z", "--get-regexp", KEPT_SETTINGS]));
    for setting in String::from_utf8_lossy(&settings.unwrap_or_default()).split('\0') {
        if let Some((key, value)) = setting.split_once('\n') {
            answer(writer(copy).args(["config", "--local", "--", key, value]))?;
        }
    }
    Ok(())
}

/// Git in a copy, where hooks from the user's global settings would otherwise run.
fn writer(copy: &Path) -> Command {
    let mut command = git(copy);
    command.args(["-c", "core.hooksPath=/dev/null"]);
    command
}
