//! One script in many packages: Turborepo, Nx, Lerna, and the package managers' own workspaces.

use super::package;
use crate::budget;
use crate::manifest::folders_up_to_repo;
use crate::manifest::package::{Manager, Package};
use crate::runner::follow::Followed;
use crate::runner::{Call, Follower, Kind, Scope, Step, Via, label};
use crate::shell::Word;

pub enum Members {
    All,
    /// Patterns for names or folders; one that starts with `!` leaves packages out.
    Matching(Vec<String>),
}

pub fn follow(follower: &mut Follower, call: &Call) -> Followed<Option<Kind>> {
    let Some(length) = ["turbo run", "turbo", "lerna run", "nx run-many"]
        .iter()
        .find_map(|command| call.starts_with(command))
    else {
        return Ok(None);
    };
    let Some(root) = package::nearest(follower, &call.scope)? else {
        return Ok(None);
    };
    let end = call
        .words
        .iter()
        .position(|word| word == "--")
        .unwrap_or(call.words.len());
    let own = Call {
        words: call.words[..end].to_vec(),
        ..call.clone()
    };
    let arguments = own.parse(
        length,
        "--filter -F --scope --concurrency --ignore --exclude -t --target --targets -p --projects",
    );
    let listed = arguments
        .values("-t --target --targets")
        .flat_map(|list| list.split(','));
    let scripts: Vec<&str> = listed
        .chain(arguments.operands().map(|word| word.text.as_str()))
        .collect();
    let patterns: Vec<String> = arguments
        .values("--filter -F --scope -p --projects")
        .map(str::to_owned)
        .collect();
    let members = if patterns.is_empty() {
        Members::All
    } else {
        Members::Matching(patterns)
    };
    let passed = call.words.get(end + 1..).unwrap_or_default();
    Ok(Some(
        match run(
            follower,
            &root,
            root.manager(),
            &members,
            &scripts,
            passed,
            &call.scope,
        )? {
            // Nx also has targets that no package.json shows.
            Kind::Wrapper(_, steps) if steps.is_empty() && call.program() == "nx" => {
                let mut steps = vec![Step::new(
                    call.text(),
                    &call.scope,
                    Kind::Unknown(call.clone()),
                )];
                label::take_name_at_its_word(
                    scripts
                        .iter()
                        .find(|name| name.contains("test"))
                        .unwrap_or(&""),
                    &mut steps,
                );
                super::in_order(steps)
            }
            kind => kind,
        },
    ))
}

/// `scripts` in each of the workspace's `members` that has them.
pub fn run(
    follower: &mut Follower,
    start: &Package,
    manager: Manager,
    members: &Members,
    scripts: &[&str],
    arguments: &[Word],
    scope: &Scope,
) -> Followed<Kind> {
    let mut steps = Vec::new();
    for root in folders_up_to_repo(&start.dir) {
        let dirs = follower.member_dirs(root)?;
        for dir in dirs.iter() {
            follower.spend(budget::cost(scripts))?;
            let Some(member) = follower.package(dir)? else {
                continue;
            };
            let folder = crate::files::relative(dir, root);
            let names = [
                member.name.as_str().unwrap_or_default(),
                &folder.to_string_lossy(),
            ];
            for script in scripts
                .iter()
                .filter(|script| member.script(script).is_some() && members.include(&names))
            {
                let kind = package::run(follower, &member, manager, script, arguments, scope)?;
                steps.push(Step::new(manager.command(script), &scope.in_dir(dir), kind));
            }
        }
        if !dirs.is_empty() {
            break;
        }
    }
    Ok(Kind::Wrapper(Via::FanOut, steps))
}

impl Members {
    fn include(&self, [name, folder]: &[&str; 2]) -> bool {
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
