//! Every call of git. None of them writes to the repo, its index included.
//!
//! `listing` gives the files of a working tree as `blobs`, `history` its commits and what differs from one, and `base` the
//! commit to compare with. `export` checks one out elsewhere, and `partial` fetches what a partial clone lacks.
//! `loose` makes commits outside the repo, and `status` is the quickest look at a working tree.

pub mod base;
mod blobs;
pub mod export;
pub mod history;
pub mod listing;
pub mod loose;
mod partial;
pub mod status;

use std::ffi::OsStr;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{fs, thread};

pub use blobs::Blobs;
pub use listing::Listing;

use itertools::Itertools;

use crate::base::error::InputError;

/// The variables that tie git to one repository: those of `git rev-parse --local-env-vars`, but for the two that
/// carry settings such as `safe.directory`, which git itself keeps when it enters another repository.
///
/// A hook inherits some of them. A suite that kept them would commit its fixtures to the user's repo.
pub const LOCAL_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("it is not a git repo")]
    NoRepo,
    #[error("git cannot be started: {0}")]
    Start(#[from] io::Error),
    #[error("git says: {0}")]
    Failed(String),
    #[error(
        "it is a partial clone, and the files that it lacks cannot be fetched. Run `git fetch {}` there",
        partial::REFETCH
    )]
    Unfetched,
}

impl GitError {
    /// The error for a repo at `root` whose files are needed.
    pub fn in_repo(&self, root: &Path) -> InputError {
        let cause = format!("its files cannot be listed: {self}");
        InputError::new(root, cause, "Check `git status` there.")
    }
}

/// A linked worktree and a submodule have a file in place of the folder.
pub fn is_repo(dir: &Path) -> bool {
    dir.join(".git").exists()
}

/// The top level of the repo that `dir` lies in.
pub fn top_level(dir: &Path) -> Option<&Path> {
    dir.ancestors().find(|dir| is_repo(dir))
}

/// Whether content is hashed as `git add` would store it, with line ends converted and clean filters run.
#[derive(Debug, Clone, Copy)]
pub enum Filters {
    Applied,
    Skipped,
}

/// The blob IDs of the content of `files`, read through links. The list ends before a file that git cannot read.
pub fn blob_ids(root: &Path, files: &[impl AsRef<Path>], filters: Filters) -> Vec<String> {
    blob_ids_by(git(root), &[], files, filters)
}

fn blob_ids_by(
    git: Command,
    more: &[&str],
    files: &[impl AsRef<Path>],
    filters: Filters,
) -> Vec<String> {
    if files.is_empty() {
        return Vec::new();
    }
    let options: &[&str] = match filters {
        Filters::Applied => &["--stdin-paths"],
        Filters::Skipped => &["--stdin-paths", "--no-filters"],
    };
    let mut paths = Vec::new();
    for file in files {
        paths.extend(quoted(file.as_ref()));
        paths.push(b'\n');
    }
    hash_by(git, &[more, options].concat(), &paths)
}

fn quoted(path: &Path) -> Vec<u8> {
    let mut quoted = vec![b'"'];
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'\n' => quoted.extend(br"\n"),
            b'"' | b'\\' => quoted.extend([b'\\', byte]),
            _ => quoted.push(byte),
        }
    }
    quoted.push(b'"');
    quoted
}

/// The blob ID that git gives a symbolic link, which is that of its text. `None` for any other file.
pub fn link_id(root: &Path, file: impl AsRef<Path>) -> Option<String> {
    let text = fs::read_link(root.join(file)).ok()?;
    hash(root, &["--stdin"], text.as_os_str().as_bytes()).pop()
}

fn hash(root: &Path, options: &[&str], input: &[u8]) -> Vec<String> {
    hash_by(git(root), options, input)
}

fn hash_by(mut git: Command, options: &[&str], input: &[u8]) -> Vec<String> {
    let output = feed(git.arg("hash-object").args(options), input);
    let ids = output.map(|output| output.stdout).unwrap_or_default();
    let ids = String::from_utf8_lossy(&ids);
    ids.lines().map(str::to_owned).collect()
}

fn feed(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let stdin = child.stdin.take();
    // Git answers while it reads, so one thread for both pipes would deadlock.
    thread::scope(|scope| {
        scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
        child.wait_with_output()
    })
}

fn git(root: &Path) -> Command {
    let mut command = Command::new("git");
    for name in LOCAL_VARIABLES {
        command.env_remove(name);
    }
    if let Some(folder) = loose::objects() {
        command.env(
            "GIT_ALTERNATE_OBJECT_DIRECTORIES",
            loose::as_alternate(&folder),
        );
    }
    command
        .current_dir(root)
        .stdin(Stdio::null())
        .env("GIT_OPTIONAL_LOCKS", "0")
        // A broken `.git` must not make an enclosing repo answer.
        .env("GIT_CEILING_DIRECTORIES", root.parent().unwrap_or(root))
        // The monitor is a daemon that would outlive the call.
        .args(["-c", "core.fsmonitor=false"]);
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

/// The three fields and the path in a record of `ls-files --stage` or `ls-tree`.
fn entry(record: &[u8]) -> Option<([&str; 3], &[u8])> {
    let (fields, path) = record.splitn(2, |&byte| byte == b'\t').collect_tuple()?;
    Some((
        str::from_utf8(fields).ok()?.split(' ').collect_array()?,
        path,
    ))
}

fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes.strip_suffix(b"/").unwrap_or(bytes)).into()
}
