//! Choosing a scope on a terminal: the repo, then its use cases and domains.

use std::path::Path;

use super::prompt;
use super::questions::cancelled;
use crate::plan::{self, ScopeToken};
use crate::project::{DefaultRepos, Member, Project, Repo, present, strategy};
use crate::usecases::inventory::{Inventory, InventoryItem};
use crate::workflows::verdict::{Stop, StopKind};

const REPO_QUESTION: &str = "Which repo's use cases and domains?";
const TOKEN_QUESTION: &str = "Which use cases and domains? Space marks one, Enter runs them.";

/// `chosen` is the repo that an earlier question settled.
pub fn pick(project: &Project, cwd: &Path, chosen: Option<&Repo>) -> Result<Vec<ScopeToken>, Stop> {
    let repo = match (chosen, &project.current, &project.scope) {
        (Some(repo), ..) => repo,
        (None, Some(repo), DefaultRepos::Workspace { root, .. }) if root != cwd => repo,
        (None, _, DefaultRepos::Workspace { root, members }) => {
            pick_member(project, root, members)?
        }
        (None, current, _) => current.as_ref().ok_or_else(cancelled)?,
    };
    plan::require_strategy(repo)?;
    let items = Inventory::load(&repo.root)?.items;
    if items.is_empty() {
        let problem = format!(
            "`{}` has no use cases or domains to choose from.",
            repo.name
        );
        let hint = "List them in `.claude/rules/product.md` and `.claude/rules/architecture.md`, or run `regress full`.";
        return Err(Stop::new(StopKind::ModeChoice, &problem).with([hint]));
    }
    let prefix = strategy::repo_id(&repo.root)?.unwrap_or_else(|| repo.name.clone());
    let label = |item: &InventoryItem| match item.title() {
        title if title.is_empty() => format!("{prefix}:{}", item.name),
        title => format!("{prefix}:{} — {title}", item.name),
    };
    let marked = prompt::select_many(TOKEN_QUESTION, &items, label);
    let token = |item: &InventoryItem| ScopeToken {
        prefix: repo.name.clone(),
        name: Some(item.name.clone()),
    };
    Ok(marked
        .ok_or_else(cancelled)?
        .into_iter()
        .map(token)
        .collect())
}

fn pick_member<'a>(
    project: &'a Project,
    root: &Path,
    members: &'a [Member],
) -> Result<&'a Repo, Stop> {
    let mut repos: Vec<_> = present(members).collect();
    let own = (project.current.as_ref()).filter(|own| own.root == root && !repos.contains(own));
    repos.splice(..0, own);
    prompt::select(REPO_QUESTION, repos, |repo| repo.name.clone()).ok_or_else(cancelled)
}
