//! Keeps a fan-out to some packages of its workspace.

use std::collections::BTreeSet;
use std::path::Path;

use regex::regex;
use serde_json::Value;

use crate::base::files;
use crate::base::shell;
use crate::base::words::lists;
use crate::command::{Cut, Follower};
use crate::project::manifest::package::{FILE_NAME, Package};
use crate::project::manifest::read_json;
use crate::project::manifest::tasks::{PROJECT_FILE, TURBO_FILES, TaskRunner};
use crate::runners::workspace::{PackageSet, Workspace};
use crate::runners::{Step, StepKind};

/// Options of a task runner that bear neither on which packages it takes nor on what their tasks get.
const TOOL_OPTIONS: &str = "-t --target --targets --all --parallel --concurrency --continue --force --no-cache --stream \
    --skip-nx-cache --skipNxCache --output-style --outputStyle --output-logs --log-order --log-prefix --ui --no-daemon \
    --cache-dir --env-mode --no-bail --nx-bail --nxBail --verbose -c --configuration";

/// The same for a package manager, and those with which it takes the packages that are named.
const MANAGER_OPTIONS: &str = "--workspaces -ws --ws -r --recursive --if-present --parallel --stream --no-bail --silent -s \
    --aggregate-output --workspace-concurrency -A --all -p -t -pt -Apt -Ap -At --topological --topological-dev -v --verbose \
    -w --workspace --filter -F";

/// How the fan-out `step` comes to run just `chosen`, given in the order in which they depend on each other.
pub fn cut<'a>(step: &'a Step, workspace: &Workspace, chosen: &[usize]) -> Option<Cut<'a>> {
    let words = shell_words::split(&step.source).ok()?;
    let has_only = |known| {
        let options = words.iter().filter(|word| word.starts_with('-'));
        (options.filter_map(|word| word.split('=').next())).all(|name| lists(known, name))
    };
    let dirs = BTreeSet::from_iter(workspace.packages.iter().map(|it| &it.dir));
    // The root may be among the packages, and all else is inside it.
    if !step
        .children()
        .iter()
        .all(|it| dirs.contains(&it.scope.dir))
    {
        return None;
    }
    let children = |&at: &usize| {
        let is_own = move |child: &&Step| child.scope.dir == workspace.packages[at].dir;
        step.children().iter().filter(is_own)
    };
    let kept = Vec::from_iter(chosen.iter().flat_map(children));
    let tool = TaskRunner::named_in(&step.source);
    let is_for_one = !words.iter().any(|word| word == "run-many");
    match tool {
        Some(_) if !has_only(TOOL_OPTIONS) || step.source.contains(['#', '>', '$']) => None,
        Some(TaskRunner::Nx) if is_for_one => kept.is_empty().then_some(Cut::Only(kept)),
        Some(tool) => by_option(tool, workspace, &chosen.iter().copied().collect()),
        None => {
            // These add a package's dependencies, or ask git.
            let is_plain = has_only(MANAGER_OPTIONS)
                && !regex!(r"\.\.\.|[\[^>$]").is_match(&step.source)
                && !may_take_root(step, &workspace.root);
            (is_plain && kept.iter().all(|it| stands_alone(it))).then_some(Cut::Only(kept))
        }
    }
}

/// Whether the script of `child`, a package's part of a fan-out, may build what other packages need.
pub fn builds(child: &Step) -> bool {
    // A task runner starts the tasks that a task depends on in any case.
    let own = child
        .walk()
        .filter(|it| TaskRunner::named_in(&it.source).is_none());
    own.into_iter().any(|step| match step.kind {
        StepKind::NonTest(non_test) => non_test.prepares(),
        StepKind::Unknown(_) => true,
        _ => false,
    })
}

/// The tool itself is told, as it also builds packages that have no tests.
fn by_option<'a>(tool: TaskRunner, workspace: &Workspace, chosen: &PackageSet) -> Option<Cut<'a>> {
    let others = &workspace.those(|_| true) - chosen;
    let names = |set| -> Option<Vec<String>> {
        let named = workspace.among(set).map(|it| name_for(tool, &it.dir));
        named.collect()
    };
    let each = |option: &str, names: Vec<String>| {
        Vec::from_iter(names.iter().map(|name| format!("{option}={name}")))
    };
    let root = &workspace.root;
    let has_root_tasks = match tool {
        TaskRunner::Turbo => {
            (TURBO_FILES.iter()).any(|name| files::text_or_empty(&root.join(name)).contains("//#"))
        }
        _ => {
            root.join(PROJECT_FILE).is_file()
                || !read_json(&root.join(FILE_NAME)).ok()?["nx"].is_null()
        }
    };
    if chosen.is_empty() && !has_root_tasks {
        return Some(Cut::Only(Vec::new()));
    }
    Some(Cut::Append(match tool {
        TaskRunner::Turbo => {
            let root = Vec::from_iter(has_root_tasks.then(|| "//".to_owned()));
            each("--filter", [names(chosen)?, root].concat())
        }
        // Plugins may give Nx projects that no manifest shows.
        TaskRunner::Nx => vec![format!(
            "--exclude={}",
            exact_names(names(&others)?, names(chosen)?)?.join(",")
        )],
        TaskRunner::Lerna => each("--ignore", names(&others)?),
    }))
}

/// `excluded`, unless Nx could take one of them for a word in the name of a project that is `kept`.
fn exact_names(excluded: Vec<String>, kept: Vec<String>) -> Option<Vec<String>> {
    let is_in_another =
        |name: &String| kept.iter().any(|it| crate::base::words::has_name(it, name));
    (!excluded.iter().any(is_in_another)).then_some(excluded)
}

fn name_for(tool: TaskRunner, dir: &Path) -> Option<String> {
    let manifest = read_json(&dir.join(FILE_NAME)).ok()?;
    let project = read_json(&dir.join(PROJECT_FILE)).ok()?;
    let for_nx = [&project["name"], &manifest["nx"]["name"]];
    let given = for_nx.into_iter().filter(|_| tool == TaskRunner::Nx);
    let name = given.chain([&manifest["name"]]).find_map(Value::as_str);
    name.map(str::to_owned)
}

/// Whether the manager may also run a script of the root, which is none of the step's children.
fn may_take_root(step: &Step, root: &Path) -> bool {
    let settings = [".npmrc", "pnpm-workspace.yaml"].map(|it| files::text_or_empty(&root.join(it)));
    let is_set = regex!("(?i)include-?workspace-?root").is_match(&settings.concat());
    let name = step
        .children()
        .first()
        .and_then(|it| it.source.rsplit(' ').next());
    let package = Package::read(root).ok().flatten();
    let script = package
        .as_ref()
        .zip(name)
        .and_then(|(it, name)| it.script(name));
    (is_set || step.source.contains("foreach"))
        && script.is_some_and(|script| !script.contains(step.source.trim()))
}

/// Whether `child`, started by itself, calls its runners as it does in the fan-out, which may have passed it arguments.
fn stands_alone(child: &Step) -> bool {
    let calls =
        |step: &Step| Vec::from_iter(step.runner_calls().map(|it| shell::join(&it.command.words)));
    let alone = Follower::default().follow(&child.source, &child.scope.dir);
    alone.is_ok_and(|alone| calls(&alone) == calls(child))
}
