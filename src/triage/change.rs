//! A repo as it was before the call: its commit, its base, and what has changed since.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use crate::analyze::Revision;
use crate::git::history;
use crate::shell;

/// Where CI systems name the branch that a pull or merge request is aimed at.
const TARGET_VARIABLES: [&str; 7] = [
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "CHANGE_TARGET",
];

const DEFAULT_BRANCHES: [&str; 5] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
];

#[derive(Debug, Clone)]
pub struct RepoState {
    pub name: String,
    /// Absolute, with links resolved.
    pub root: PathBuf,
    pub branch: Option<String>,
    pub head: Option<String>,
    pub fingerprint: Option<String>,
    pub base: Base,
    /// Relative to `root`. `None` if the change cannot be identified.
    pub changed: Option<BTreeSet<PathBuf>>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Base {
    NotAsked,
    /// The merge base's commit ID.
    At(String),
    /// Why there is none, and the git command that mends it.
    Unavailable(String),
}

impl Base {
    /// The commit that a change is measured from: the merge base with `asked`, else `HEAD`.
    pub fn or_head(name: &str, root: &Path, asked: Option<&str>) -> Result<String, String> {
        match (history::commit(root, "HEAD"), asked) {
            (Some(head), None) => Ok(head),
            (head, _) => Self::find(name, root, asked.unwrap_or("HEAD"), head.is_some()),
        }
    }

    fn find(name: &str, root: &Path, asked: &str, has_head: bool) -> Result<String, String> {
        merge_base(root, asked, has_head)
            .map_err(|(cause, command)| format!("{name} {cause}. Run `{command}` there."))
    }
}

impl RepoState {
    /// `base` is the value of `--base`.
    pub fn read(name: &str, root: &Path, base: Option<&str>) -> Self {
        let head = history::commit(root, "HEAD");
        let base = base.map_or(Base::NotAsked, |asked| {
            Base::find(name, root, asked, head.is_some()).map_or_else(Base::Unavailable, Base::At)
        });
        let since = match &base {
            Base::NotAsked => head.as_ref(),
            Base::At(commit) => Some(commit),
            Base::Unavailable(_) => None,
        };
        Self {
            name: name.to_owned(),
            root: root.to_owned(),
            branch: history::branch(root),
            fingerprint: history::fingerprint(root),
            changed: since.and_then(|commit| history::changed_since(root, commit)),
            head,
            base,
        }
    }

    /// Takes files out of the change. `is_own` gets absolute paths.
    pub fn without(mut self, is_own: impl Fn(&Path) -> bool) -> Self {
        if let Some(changed) = &mut self.changed {
            changed
                .retain(|file| !file.starts_with("make-it-work") && !is_own(&self.root.join(file)));
        }
        self
    }

    pub fn revision(&self) -> Revision {
        Revision {
            repo: self.name.clone(),
            branch: self.branch.clone(),
            head: self.head.clone(),
            base: match &self.base {
                Base::At(commit) => Some(commit.clone()),
                Base::NotAsked | Base::Unavailable(_) => None,
            },
            worktree_fingerprint: self.fingerprint.clone(),
        }
    }

    pub fn is_unchanged(&self) -> bool {
        self.changed.as_ref().is_some_and(BTreeSet::is_empty)
    }

    pub fn may_have_changed(&self, file: &Path) -> bool {
        self.changed
            .as_ref()
            .is_none_or(|changed| changed.contains(file))
    }
}

/// The error is what is wrong with the repo, and the command that mends it.
fn merge_base(root: &Path, asked: &str, has_head: bool) -> Result<String, (String, String)> {
    let lack = |cause: &str, command: &str| Err((cause.to_owned(), command.to_owned()));
    let is_shallow = match history::is_shallow(root) {
        None if root.join(".git").exists() => return lack("cannot be read by git", "git status"),
        None => return lack("is not a git repo", "git init"),
        Some(_) if !has_head => return lack("has no commit yet", "git commit"),
        Some(is_shallow) => is_shallow,
    };
    let (shown, candidates) = candidates(asked);
    let target = candidates
        .iter()
        .find_map(|name| history::commit(root, name));
    match target {
        // Where history is cut off, a common commit may well be older than the true merge base.
        Some(_) if is_shallow => lack("is a shallow clone", "git fetch --unshallow"),
        None if is_shallow => lack(
            "is a shallow clone",
            &format!("git fetch --unshallow {}", source_of(root, &shown)),
        ),
        None => lack(
            &format!("has no `{shown}` to compare with"),
            &format!("git fetch {}", source_of(root, &shown)),
        ),
        Some(target) => history::merge_base_with_head(root, &target).ok_or_else(|| {
            (
                format!("has no commit that both `{shown}` and HEAD descend from"),
                "git fetch --all".to_owned(),
            )
        }),
    }
}

/// What messages call the base, and the revisions to try for it in turn.
fn candidates(asked: &str) -> (String, Vec<String>) {
    if asked != "auto" {
        return (asked.to_owned(), vec![asked.to_owned()]);
    }
    let target = TARGET_VARIABLES
        .iter()
        .find_map(|name| env::var(name).ok().filter(|value| !value.is_empty()));
    let Some(target) = target else {
        return (
            "origin/main".to_owned(),
            DEFAULT_BRANCHES.map(str::to_owned).into(),
        );
    };
    // No other branch may stand in for a target that was not fetched.
    let branch = target.strip_prefix("refs/heads/").unwrap_or(&target);
    (
        format!("origin/{branch}"),
        vec![
            format!("refs/remotes/origin/{branch}"),
            format!("refs/heads/{branch}"),
        ],
    )
}

/// The arguments of `git fetch` that bring `revision` here.
fn source_of(root: &Path, revision: &str) -> String {
    let name = revision.split(['~', '^', '@']).next().unwrap_or_default();
    let is_id = name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_id || matches!(name, "" | "HEAD") || name.starts_with('-') {
        return "origin".to_owned();
    }
    let (remote, refspec) = match name.split_once('/') {
        Some((remote, branch)) if remote == "origin" || history::has_remote(root, remote) => {
            (remote, format!("{branch}:refs/remotes/{name}"))
        }
        _ => ("origin", format!("{name}:{name}")),
    };
    format!("{} {}", shell::quote(remote), shell::quote(&refspec))
}
