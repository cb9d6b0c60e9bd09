//! A partial clone lacks old objects. Git fetches them when it needs them, and would store them in the user's repo.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{GitError, answer, git, path_of};
use crate::base::files;
use crate::base::scratch::Scratch;

/// The arguments of `git fetch` that bring all that a partial clone lacks.
pub const REFETCH: &str = "--refetch --no-filter";

/// Git for reading old commits. What it has to fetch is gone with this value.
pub struct HistoryReader<'a> {
    root: &'a Path,
    store: Option<Scratch>,
}

impl<'a> HistoryReader<'a> {
    pub fn new(root: &'a Path) -> Self {
        let store = || {
            let store = Scratch::new().ok()?;
            borrow_objects(root, store.path()).ok().map(|()| store)
        };
        Self {
            root,
            store: is_partial(root).then(store).flatten(),
        }
    }

    pub fn git(&self) -> Command {
        match &self.store {
            Some(store) => git_storing_in(self.root, store.path()),
            None => git(self.root),
        }
    }
}

/// Whether `root` is a partial clone that cannot get the list of the files of `commit`.
pub fn lacks_trees(root: &Path, commit: &str) -> bool {
    let list = ["ls-tree", "-rd", commit];
    is_partial(root) && answer(HistoryReader::new(root).git().args(list)).is_err()
}

/// Fetches to `store`, which borrows the repo's objects, the files of `commit` that a partial clone lacks.
pub fn complete(root: &Path, commit: &str, store: &Path) -> Result<(), GitError> {
    if !is_partial(root) {
        return Ok(());
    }
    // A diff asks for all that it lacks at once.
    let diff = || {
        let nothing = answer(git(root).args(["hash-object", "-t", "tree", "--stdin"]))?;
        let mut command = git_storing_in(root, store);
        command.args(["diff-tree", "-r", "--shortstat"]);
        answer(command.arg(path_of(nothing.trim_ascii_end())).arg(commit))
    };
    diff().map(drop).map_err(|_| GitError::Unfetched)
}

/// Makes `store` a folder of objects that also reads those of the repo at `root`.
pub fn borrow_objects(root: &Path, store: &Path) -> Result<(), GitError> {
    fs::create_dir_all(store.join("info"))?;
    let objects = common_dir(root)?.join("objects");
    let folders = Vec::from_iter([objects].into_iter().chain(super::loose::objects()));
    let lines = Vec::from_iter(folders.iter().map(|it| it.as_os_str().as_bytes()));
    Ok(fs::write(
        store.join("info/alternates"),
        lines.join(&b'\n'),
    )?)
}

/// The git folder that all worktrees of a repo share.
pub fn common_dir(root: &Path) -> Result<PathBuf, GitError> {
    let own = root.join(".git");
    if own.join("objects").is_dir() {
        return Ok(own);
    }
    let common = answer(git(root).args(["rev-parse", "--git-common-dir"]))?;
    Ok(root.join(path_of(common.trim_ascii_end())))
}

fn is_partial(root: &Path) -> bool {
    let is_promise = |name: &std::ffi::OsStr| name.as_bytes().ends_with(b".promisor");
    common_dir(root)
        .is_ok_and(|dir| !files::entries_named(&dir.join("objects/pack"), is_promise).is_empty())
}

/// It runs in the user's repo, whose settings say how to reach the remote.
fn git_storing_in(root: &Path, store: &Path) -> Command {
    let mut command = git(root);
    command
        .env("GIT_OBJECT_DIRECTORY", store)
        .env("GIT_TERMINAL_PROMPT", "0");
    for setting in [
        "gc.auto=0",
        "maintenance.auto=false",
        "fetch.writeCommitGraph=false",
        "core.hooksPath=/dev/null",
    ] {
        command.args(["-c", setting]);
    }
    command
}
