//! Every call of git. None of them writes to the repo, its index included.

pub mod export;
pub mod history;

use std::collections::HashMap;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::{fs, thread};

use crate::error::InputError;

/// The variables that tie git to one repository, as `git rev-parse --local-env-vars` lists them.
///
/// A hook inherits some of them. A suite that kept them would commit its fixtures to the user's repo.
pub const LOCAL_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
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
}

impl GitError {
    /// The error for a repo at `root` whose files are needed.
    pub fn in_repo(&self, root: &Path) -> InputError {
        let cause = format!("its files cannot be listed: {self}");
        InputError::new(root, cause, "Check `git status` there.")
    }
}

/// The files of a working tree that are tracked, or untracked and not ignored. A deleted one may be among them.
#[derive(Debug, Clone)]
pub struct Listing(HashMap<String, Option<String>>);

impl Listing {
    /// Lists the repo whose top level is `root`, at about the cost of `git status`.
    pub fn read(root: &Path) -> Result<Self, GitError> {
        if !root.join(".git").exists() {
            return Err(GitError::NoRepo);
        }
        let kinds = ["--stage", "--modified", "--others", "--exclude-standard"];
        let output = git(root)
            .args(["ls-files", "-z", "-v"])
            .args(kinds)
            .output()?;
        if !output.status.success() {
            let message = String::from_utf8_lossy(&output.stderr);
            let cause = message.lines().next().unwrap_or("nothing");
            return Err(GitError::Failed(cause.to_owned()));
        }
        let text = String::from_utf8_lossy(&output.stdout);
        let mut files = HashMap::with_capacity(text.matches('\0').count());
        // A modified file is listed a second time, and that record replaces the first.
        files.extend(text.split('\0').filter_map(record));
        Ok(Self(files))
    }

    /// Each file with what [`Listing::indexed`] says of it, in no order.
    pub fn files(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.0.iter().map(|(file, id)| (&**file, id.as_deref()))
    }

    pub fn has(&self, file: &str) -> bool {
        self.0.contains_key(file)
    }

    /// The blob ID of `file`, if it is a regular file that git has found to be as the index has it.
    pub fn indexed(&self, file: &str) -> Option<&str> {
        self.0.get(file)?.as_deref()
    }
}

/// Reads `? <path>` or `<tag> <mode> <id> <stage>\t<path>`. Submodules and nested repos are no files.
fn record(line: &str) -> Option<(String, Option<String>)> {
    let (tag, rest) = line.split_once(' ')?;
    if tag == "?" {
        return (!rest.ends_with('/')).then(|| (rest.to_owned(), None));
    }
    let (entry, path) = rest.split_once('\t')?;
    let (mode, id) = entry.split_once(' ')?;
    // The other tags mean modified or in conflict, or that git was told not to look.
    let is_current = tag == "H" && mode.starts_with("100");
    let id = id.strip_suffix(" 0").filter(|_| is_current);
    (mode != "160000").then(|| (path.to_owned(), id.map(str::to_owned)))
}

/// Whether content is hashed as `git add` would store it, with line ends converted and clean filters run.
#[derive(Debug, Clone, Copy)]
pub enum Filters {
    Applied,
    Skipped,
}

/// The blob IDs of the content of `files`, read through links. The list ends before a file that git cannot read.
pub fn blob_ids(root: &Path, files: &[impl AsRef<Path>], filters: Filters) -> Vec<String> {
    if files.is_empty() {
        return Vec::new();
    }
    let options: &[&str] = match filters {
        Filters::Applied => &["--stdin-paths"],
        Filters::Skipped => &["--stdin-paths", "--no-filters"],
    };
    let mut paths = Vec::new();
    for file in files {
        paths.push(b'"');
        for &byte in file.as_ref().as_os_str().as_bytes() {
            match byte {
                b'\n' => paths.extend(br"\n"),
                b'"' | b'\\' => paths.extend([b'\\', byte]),
                _ => paths.push(byte),
            }
        }
        paths.extend(b"\"\n");
    }
    hash(root, options, &paths)
}

/// The blob ID that git gives a symbolic link, which is that of its text. `None` for any other file.
pub fn link_id(root: &Path, file: impl AsRef<Path>) -> Option<String> {
    let text = fs::read_link(root.join(file)).ok()?;
    hash(root, &["--stdin"], text.as_os_str().as_bytes()).pop()
}

fn hash(root: &Path, options: &[&str], input: &[u8]) -> Vec<String> {
    let output = feed(git(root).arg("hash-object").args(options), input);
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
