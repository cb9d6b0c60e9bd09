//! One script in many packages of a workspace.

use std::path::PathBuf;
use std::rc::Rc;

use super::package;
use crate::base::budget;
use crate::base::shell::Word;
use crate::command::Follower;
use crate::command::follow::Followed;
use crate::project::manifest::folders_up_to_repo;
use crate::project::manifest::package::{Manager, Package};
use crate::runners::{Scope, StepKind, Via};

pub enum Members {
    All,
    /// Patterns for names or folders; one that starts with `!` leaves packages out.
    Matching(Vec<String>),
}

/// The root and the packages of the workspace that `start` is in.
pub fn workspace(
    follower: &mut Follower,
    start: &Package,
) -> Followed<(PathBuf, Vec<Rc<Package>>)> {
    for root in folders_up_to_repo(&start.dir) {
        let dirs = follower.member_dirs(root)?;
        if !dirs.is_empty() {
            let packages = dirs
                .iter()
                .filter_map(|dir| follower.package(dir).transpose());
            return Ok((root.to_owned(), packages.collect::<Followed<_>>()?));
        }
    }
    Ok((start.dir.clone(), Vec::new()))
}

/// `script` in each of the workspace's `members` that has it.
pub fn run(
    follower: &mut Follower,
    start: &Package,
    manager: Manager,
    members: &Members,
    script: &str,
    arguments: &[Word],
    scope: &Scope,
) -> Followed<StepKind> {
    let mut steps = Vec::new();
    let (root, packages) = workspace(follower, start)?;
    for member in packages {
        follower.spend(budget::cost([script]))?;
        let folder = crate::base::files::relative(&member.dir, &root);
        let name = member.name.as_str().unwrap_or_default();
        if member.script(script).is_some() && members.include(&[name, &folder.to_string_lossy()]) {
            let step = package::step(follower, &member, manager, script, arguments, scope)?;
            steps.push(step);
        }
    }
    Ok(StepKind::Wrapper(Via::FanOut, steps))
}

impl Members {
    pub fn include(&self, [name, folder]: &[&str; 2]) -> bool {
        let Self::Matching(patterns) = self else {
            return true;
        };
        let unscoped = name.rsplit('/').next().unwrap_or(name);
        let matches = |pattern: &str| {
            let pattern = pattern
                .trim_matches(['!', '.', '^'])
                .trim_start_matches(['{', '.', '/'])
                .trim_end_matches(['}', '/']);
            [*name, unscoped, folder]
                .into_iter()
                .any(super::matcher(pattern, '/'))
                || std::path::Path::new(folder).starts_with(pattern)
        };
        let (left_out, wanted): (Vec<&String>, Vec<&String>) = patterns
            .iter()
            .partition(|pattern| pattern.starts_with('!'));
        (wanted.is_empty() || wanted.iter().any(|pattern| matches(pattern)))
            && !left_out.iter().any(|pattern| matches(pattern))
    }
}
