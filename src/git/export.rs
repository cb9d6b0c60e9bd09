//! A commit as a repo of its own, which borrows the objects of the original and only reads them.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{GitError, git};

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

    let entries = answer(git(copy).args(["ls-files", "-z", "--stage"]))?;
    let of_mode = |mode: &'static str| {
        records(&entries).filter_map(move |record| {
            let (entry, path) = record.split_at(record.iter().position(|&byte| byte == b'\t')?);
            let id = str::from_utf8(entry).ok()?.strip_prefix(mode)?;
            Some((path_of(path.get(1..)?), id.strip_suffix(" 0")?.to_owned()))
        })
    };
    Ok(Exported {
        submodules: of_mode("160000 ").collect(),
        filtered,
        links: of_mode("120000 ").map(|(path, _)| path).collect(),
    })
}

fn borrow_history(root: &Path, commit: &str, copy: &Path) -> Result<(), GitError> {
    let own = copy.join(".git");
    let common = answer(git(root).args(["rev-parse", "--git-common-dir"]))?;
    let common = root.join(path_of(common.trim_ascii_end()));
    fs::create_dir_all(own.join("objects/info"))?;
    fs::write(
        own.join("objects/info/alternates"),
        common.join("objects").as_os_str().as_bytes(),
    )?;
    if common.join("shallow").exists() {
        fs::copy(common.join("shallow"), own.join("shallow"))?;
    }
    let refs = answer(
        git(root)
            .args(["for-each-ref", "--format=%(objectname) %(refname)"])
            .args(["refs/heads", "refs/remotes", "refs/tags"]),
    )?;
    fs::write(own.join("packed-refs"), refs)?;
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

/// The files in the index of the repo at `root` that match `patterns`; all of them if there are none.
pub fn tracked(root: &Path, patterns: &[&str]) -> Result<Vec<PathBuf>, GitError> {
    paths(git(root).args(["ls-files", "-z", "--"]).args(patterns))
}

/// What is not tracked, ignored or not. A folder stands for all that is in it.
pub fn untracked(root: &Path) -> Result<Vec<PathBuf>, GitError> {
    paths(git(root).args(["ls-files", "-z", "--others", "--directory"]))
}

/// What is ignored. A folder stands for all that is in it.
pub fn ignored(root: &Path) -> Result<Vec<PathBuf>, GitError> {
    let kinds = ["--others", "--ignored", "--exclude-standard", "--directory"];
    paths(git(root).args(["ls-files", "-z"]).args(kinds))
}

/// The tracked text files that hold any of `texts`.
pub fn files_holding(root: &Path, texts: &[impl AsRef<OsStr>]) -> Result<Vec<PathBuf>, GitError> {
    if texts.is_empty() {
        return Ok(Vec::new());
    }
    let mut command = git(root);
    command.args(["grep", "-z", "-l", "-I", "-F", "--no-color"]);
    for text in texts {
        command.arg("-e").arg(text);
    }
    match paths(&mut command) {
        // That is how it says that nothing matches.
        Err(GitError::Failed(cause)) if cause.is_empty() => Ok(Vec::new()),
        found => found,
    }
}

/// Git in a copy, where hooks from the user's global settings would otherwise run.
fn writer(copy: &Path) -> Command {
    let mut command = git(copy);
    command.args(["-c", "core.hooksPath=/dev/null"]);
    command
}

fn answer(command: &mut Command) -> Result<Vec<u8>, GitError> {
    let output = command.output()?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let message = String::from_utf8_lossy(&output.stderr);
    let cause = message.lines().next().unwrap_or_default();
    Err(GitError::Failed(cause.to_owned()))
}

fn paths(command: &mut Command) -> Result<Vec<PathBuf>, GitError> {
    Ok(records(&answer(command)?).map(path_of).collect())
}

fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|record| !record.is_empty())
}

fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes.strip_suffix(b"/").unwrap_or(bytes)).into()
}
