//! The commit that a change is measured from.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::{history, is_repo, partial};
use crate::base::shell;
use crate::base::sync::locked;

/// Asks for the commit given to [`pin`], else for `auto`. On the target branch that is `HEAD`, or in CI the commit before
/// the push. No ref has such a name.
pub const USUAL: &str = "the usual base";

static PINNED: Mutex<BTreeMap<PathBuf, String>> = Mutex::new(BTreeMap::new());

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

/// Where they name the branch that is being built.
const BRANCH_VARIABLES: [&str; 6] = [
    "GITHUB_REF",
    "GITHUB_REF_NAME",
    "BUILDKITE_BRANCH",
    "CIRCLE_BRANCH",
    "BUILD_SOURCEBRANCH",
    "BRANCH_NAME",
];

const DEFAULT_BRANCHES: [&str; 5] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
];

/// Why a repo has no base, and the command that mends it.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{repo} {lack}. Run `{}` there.", lack.remedy())]
pub struct NoBase {
    repo: String,
    lack: Lack,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
enum Lack {
    #[error("cannot be read by git")]
    Unreadable,
    #[error("is not a git repo")]
    Repo,
    #[error("has no commit yet")]
    Commit,
    /// With the arguments of `git fetch` that bring the target, if that is missing too.
    #[error("is a shallow clone")]
    History(Option<String>),
    #[error("has no `{target}` to compare with")]
    Target { target: String, fetch: String },
    #[error("has no commit that both `{0}` and HEAD descend from")]
    CommonCommit(String),
    #[error("is a partial clone, and the files that it lacks cannot be fetched")]
    Objects,
}

impl Lack {
    fn remedy(&self) -> String {
        match self {
            Self::Unreadable => "git status".to_owned(),
            Self::Repo => "git init".to_owned(),
            Self::Commit => "git commit".to_owned(),
            Self::History(None) => "git fetch --unshallow".to_owned(),
            Self::History(Some(fetch)) => format!("git fetch --unshallow {fetch}"),
            Self::Target { fetch, .. } => format!("git fetch {fetch}"),
            Self::CommonCommit(_) => "git fetch --all".to_owned(),
            Self::Objects => format!("git fetch {}", partial::REFETCH),
        }
    }
}

/// The ID of the merge base with `asked`, else that of `HEAD`. Messages call the repo `name`.
pub fn find(name: &str, root: &Path, asked: Option<&str>) -> Result<String, NoBase> {
    if let Some(commit) = locked(&PINNED).get(root).filter(|_| asked == Some(USUAL)) {
        return Ok(commit.clone());
    }
    let found = match (history::commit(root, "HEAD"), asked) {
        (Some(head), None) => Ok(head),
        (Some(head), Some(USUAL)) => usual(root, head),
        (None, Some(USUAL)) => merge_base(root, "auto", false),
        (head, _) => merge_base(root, asked.unwrap_or("HEAD"), head.is_some()),
    };
    let repo = name.to_owned();
    found.map_err(|lack| NoBase { repo, lack })
}

/// Makes the commit with this ID the [`USUAL`] base of the repo at `root`, for the rest of the call.
pub fn pin(root: &Path, commit: String) {
    locked(&PINNED).insert(root.to_owned(), commit);
}

/// The commit of the target branch that an unfinished merge brings in. It is the merge base once that is committed.
pub fn merging_in(root: &Path) -> Option<String> {
    let merged = history::commit(root, "MERGE_HEAD")?;
    let (_, candidates) = candidates(root, "auto");
    let target = candidates.iter().find_map(|it| history::commit(root, it))?;
    history::is_ancestor(root, &merged, &target).then_some(merged)
}

fn usual(root: &Path, head: String) -> Result<String, Lack> {
    if let Some(merged) = merging_in(root) {
        return Ok(merged);
    }
    let base = match is_on_target(root) {
        true => head.clone(),
        false => merge_base(root, "auto", true)?,
    };
    match before_push_of(&head).filter(|_| base == head) {
        Some(before) => merge_base(root, &before, true),
        None => Ok(base),
    }
}

/// Where the branch stood before the push that started this CI job, if that push brought `head`.
fn before_push_of(head: &str) -> Option<String> {
    let on_github = || {
        let event = github_event()?;
        let before = event["before"].as_str().filter(|_| event["after"] == head);
        before.map(str::to_owned)
    };
    let on_gitlab = || {
        variable("CI_COMMIT_SHA").filter(|pushed| pushed == head)?;
        variable("CI_COMMIT_BEFORE_SHA")
    };
    // Zeros stand for a new branch, or a job that no push started.
    let is_commit = |id: &String| id.bytes().any(|digit| digit != b'0');
    on_github().or_else(on_gitlab).filter(is_commit)
}

fn github_event() -> Option<serde_json::Value> {
    serde_json::from_slice(&std::fs::read(variable("GITHUB_EVENT_PATH")?).ok()?).ok()
}

/// Whether the current branch is the one that `auto` finds, or the only one there is.
fn is_on_target(root: &Path) -> bool {
    let Some(branch) = history::branch(root) else {
        return false;
    };
    let is_own = |name: &str| {
        let short = name.strip_prefix("refs/remotes/origin/");
        short.or(name.strip_prefix("refs/heads/")) == Some(&branch)
    };
    let (_, candidates) = candidates(root, "auto");
    match candidates
        .iter()
        .find_map(|it| history::full_name(root, it))
    {
        // A pull request from a fork's `main` has a branch of the target's name.
        Some(target) => {
            is_own(&target)
                && !TARGET_VARIABLES
                    .into_iter()
                    .any(|it| variable(it).is_some())
        }
        None => {
            candidates == DEFAULT_BRANCHES
                && history::branches(root).len() == 1
                && !history::has_remote(root, "origin")
        }
    }
}

fn merge_base(root: &Path, asked: &str, has_head: bool) -> Result<String, Lack> {
    let is_shallow = match history::is_shallow(root) {
        None if is_repo(root) => return Err(Lack::Unreadable),
        None => return Err(Lack::Repo),
        Some(_) if !has_head => return Err(Lack::Commit),
        Some(is_shallow) => is_shallow,
    };
    let (target, candidates) = candidates(root, asked);
    let found = candidates
        .iter()
        .find_map(|name| history::commit(root, name));
    match found {
        // Where history is cut off, a common commit may well be older than the true merge base.
        Some(_) if is_shallow => Err(Lack::History(None)),
        None if is_shallow => Err(Lack::History(Some(source_of(root, &target)))),
        None => Err(Lack::Target {
            fetch: source_of(root, &target),
            target,
        }),
        Some(commit) => match history::merge_base(root, &commit, "HEAD") {
            Some(base) if partial::lacks_trees(root, &base) => Err(Lack::Objects),
            base => base.ok_or(Lack::CommonCommit(target)),
        },
    }
}

/// What messages call the base, and the revisions to try for it in turn.
fn candidates(root: &Path, asked: &str) -> (String, Vec<String>) {
    if asked != "auto" {
        return (asked.to_owned(), vec![asked.to_owned()]);
    }
    let target = (TARGET_VARIABLES.into_iter().find_map(variable)).or_else(|| queue_target(root));
    let Some(target) = target else {
        return (
            "origin/main".to_owned(),
            DEFAULT_BRANCHES.map(str::to_owned).into(),
        );
    };
    // No other branch may stand in for a target that was not fetched.
    let branch = target.strip_prefix("refs/heads/").unwrap_or(&target);
    let places = ["refs/remotes/origin", "refs/heads"].map(|place| format!("{place}/{branch}"));
    (format!("origin/{branch}"), places.into())
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The branch that a GitHub merge queue feeds. The entries ahead in the queue have not landed, so they are no base.
fn queue_target(root: &Path) -> Option<String> {
    let of_event = || {
        let event = github_event()?;
        Some(event["merge_group"]["base_ref"].as_str()?.to_owned())
    };
    // The queue's own branch is `gh-readonly-queue/<target>/pr-<number>-<commit>`.
    let of_name = |name: String| {
        let (_, rest) = name.split_once("gh-readonly-queue/")?;
        Some(rest.rsplit_once('/')?.0.to_owned())
    };
    let named = BRANCH_VARIABLES.into_iter().filter_map(variable);
    of_event().or_else(|| named.chain(history::branch(root)).find_map(of_name))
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
