//! The scripts of `package.json`.

use super::named;
use crate::base::error::InputError;
use crate::discover::candidate::OriginRank;
use crate::discover::{Found, Search};
use crate::project::manifest::package::{FILE_NAME, Manager};
use crate::project::manifest::tasks::NX_FILE;
use crate::runners::{Step, StepKind, Via};
use crate::source::language::Language;

pub fn propose(search: &mut Search) -> Result<(), InputError> {
    let Some(package) = search.follower.package(search.root)? else {
        return Ok(());
    };
    let file = search.root.join(FILE_NAME);
    let manager = package.manager();
    named::propose(search, &file, package.script_names(), |name| {
        manager.command(name)
    })?;

    let nx_file = search.root.join(NX_FILE);
    if nx_file.is_file() {
        for task in ["test", "e2e"] {
            let command = format!("{} nx run-many -t {task}", manager.launcher());
            let found = Found::new(command, search.root, &nx_file);
            // A task that no project is seen to have would be trusted by its name.
            let tree = search.follower.follow(&found.command, &found.dir)?;
            let is_fan_out = |step: &Step| matches!(step.kind, StepKind::Wrapper(Via::FanOut, _));
            if tree.walk().any(is_fan_out) {
                search.propose(found, OriginRank::Convention)?;
            }
        }
    }

    // A declared workspace has a root command even without a root script.
    if search
        .candidates
        .iter()
        .all(|known| known.standing == OriginRank::Reserve)
        && !package.member_dirs()?.is_empty()
    {
        let command = match manager {
            Manager::Npm => "npm test --workspaces --if-present",
            Manager::Pnpm => "pnpm -r test",
            Manager::Yarn if search.root.join(".yarnrc.yml").exists() => {
                "yarn workspaces foreach -A run test"
            }
            Manager::Yarn => "yarn workspaces run test",
            Manager::Bun => "bun run --filter '*' test",
        };
        let proposed = search.propose(
            Found::new(command, search.root, &file),
            OriginRank::Convention,
        );
        // A member's broken manifest can hide no tests where there are no test files.
        if (search.inventory.under(search.root, Language::JavaScript))
            .next()
            .is_some()
        {
            proposed?;
        }
    }
    Ok(())
}
