//! The checks among a repo's scripts and targets.

use super::{Check, Finder, Obstacle, doubt, judge, split, work};
use crate::base::error::InputError;
use crate::base::words::{mentions, name_parts};
use crate::discover::sources::named::is_hook;
use crate::discover::sources::recipes;
use crate::discover::{Found, LeftOut, Reason};
use crate::model::check_kind::CheckKind;
use crate::project::manifest::package;

/// Words for another way to run a check, which adds nothing to it.
const VARIANTS: &str = "cov cover coverage debug ui headed open staged changed verbose only docker";

pub fn propose(finder: &mut Finder, left_out: &[LeftOut]) -> Result<Vec<Check>, InputError> {
    let root = finder.root;
    let mut named = Vec::new();
    if let Some(package) = finder.follower.package(root)? {
        let file = root.join(package::FILE_NAME);
        let entry = |name: &str| {
            (
                name.to_owned(),
                Found::new(package.manager().command(name), root, &file),
            )
        };
        named.extend(checks_among(package.script_names()).into_iter().map(entry));
    }
    for recipes in recipes::all(&mut finder.follower, root)? {
        let entry = |name: &str| {
            (
                name.to_owned(),
                Found::new(recipes.command(name), root, &recipes.file),
            )
        };
        let names = recipes.names.iter().map(String::as_str);
        named.extend(checks_among(names).into_iter().map(entry));
    }
    let mut checks = Vec::new();
    for (name, found) in &named {
        let tree = finder.follow(&found.command, root)?;
        // Nobody asked for a `format` script to be run.
        if judge::says_it_changes(name) && judge::kinds(&tree).is_empty() {
            continue;
        }
        for mut check in split::checks(&tree, name, &found.file) {
            let tree = finder.follow(&check.found.command, &check.found.dir)?;
            let calls = Vec::from_iter(tree.runner_calls().cloned());
            let is_still_lacking = |suite: &LeftOut| match suite.reason {
                Reason::Apart => false,
                Reason::Browser => calls.iter().any(doubt::lacks_its_server),
                _ => true,
            };
            // A script does not bring what its suite was left out for.
            let is_its_suite = |suite: &&LeftOut| {
                check.kind.is_test()
                    && (suite.found.iter().any(|it| it.is_same(&check.found))
                        || suite.is_run_by(&calls))
            };
            if left_out.iter().filter(is_its_suite).any(is_still_lacking) {
                continue;
            }
            // With no CI to vouch for it, `test:email` may be a program that sends one.
            if check.kind == CheckKind::Test && tree.runner_calls().all(|it| it.runner.is_none()) {
                check.obstacle.get_or_insert(Obstacle::Unrecognized);
            }
            checks.push((work(&tree), check));
        }
    }
    // `lint` runs `lint:js` already.
    let is_part = |(work, check): &&(super::Work, Check)| {
        checks.iter().any(|(whole, other)| {
            other.kind == check.kind
                && whole.len() > work.len()
                && work.iter().all(|piece| whole.contains(piece))
        })
    };
    Ok(checks
        .iter()
        .filter(|entry| !is_part(entry))
        .map(|(_, check)| check.clone())
        .collect())
}

/// Those of one file's `names` that may be checks.
fn checks_among<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let names: Vec<&str> = names.collect();
    let is_check = |name: &&str| may_be_check(name) && !is_hook(name, &names);
    names.iter().copied().filter(is_check).collect()
}

fn may_be_check(name: &str) -> bool {
    let is_named = match CheckKind::of_name(name) {
        Some(CheckKind::Build) => name_parts(name).len() == 1,
        // The full run stands for these.
        Some(CheckKind::Test) => !name_parts(name)
            .iter()
            .all(|part| mentions(part, "test tests all ci")),
        Some(_) => true,
        None => mentions(name, "check fmtcheck"),
    };
    is_named
        && !name.contains(['/', '.'])
        && !mentions(name, judge::ASIDES)
        && !mentions(name, VARIANTS)
        && !mentions(name, "fix write update")
}
