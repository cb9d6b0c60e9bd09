//! Turborepo and Nx, which stand between a command and its runners, and may replay a task's output instead.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde::Serialize;
use serde_json::Value;

use super::hooks;
use crate::project::manifest::package::{Manager, Package};
use crate::project::manifest::tasks::{TURBO_FILES, TaskRunner, turbo_key};
use crate::project::manifest::{first_present, folders_up_to_repo, read_json};
use crate::runners::{Caches, Invocation, Probe, ResultGap, Results, Step};

/// A task with such a name is taken to test, also where its commands cannot be seen.
const TEST_NAME: &str = "(^|[^a-z])(tests?|specs?|e2e|jest|vitest)($|[^a-z])";

/// The hook for Nx notes in it each test task that was replayed.
const REPLAYED: &str = "replayed";

/// What the hooks are told.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HookSettings {
    replays_tests: bool,
    test_tasks: BTreeSet<String>,
    test_name: &'static str,
    turbo: Option<Turbo>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Turbo {
    root: PathBuf,
    /// A copy of the root's settings in which no test task has a cache, if that is enough.
    uncached: Option<PathBuf>,
    /// `NODE_OPTIONS` is part of some task's hash.
    hashes_options: bool,
}

fn steps(probe: &Probe) -> impl Iterator<Item = &Step> {
    probe.tree().into_iter().flat_map(Step::walk)
}

/// The first step that calls a tool which `is_wanted`.
fn call_of(probe: &Probe, is_wanted: fn(TaskRunner) -> bool) -> Option<&Step> {
    let is_call = |step: &&Step| TaskRunner::named_in(&step.source).is_some_and(is_wanted);
    // An outer step may hold the `cd` that leads to it.
    let first = steps(probe).find(is_call)?;
    Some(first.children().iter().find(is_call).unwrap_or(first))
}

/// The names of the package scripts that run tests.
fn test_tasks(probe: &Probe) -> BTreeSet<String> {
    let name = |step: &Step| {
        let (program, rest) = step.source.split_once(' ')?;
        let name = rest.strip_prefix("run ").unwrap_or(rest).trim_matches('\'');
        (Manager::named(program).is_some() && step.runs_tests()).then(|| name.to_owned())
    };
    steps(probe).filter_map(name).collect()
}

/// Tells the tasks that test, with or without their package in front.
fn test_matcher(tasks: &BTreeSet<String>) -> impl Fn(&str) -> bool {
    let pattern = Regex::new(TEST_NAME).ok();
    move |task| {
        let task = task.rsplit('#').next().unwrap_or(task);
        tasks.contains(task) || pattern.as_ref().is_some_and(|name| name.is_match(task))
    }
}

/// The outermost folder from `dir` upwards that has a `turbo.json`.
fn turbo_root(dir: &Path) -> Option<&Path> {
    (folders_up_to_repo(dir).filter(|dir| first_present(dir, TURBO_FILES).is_some())).last()
}

pub fn ask(probe: &mut Probe) -> io::Result<()> {
    if call_of(probe, |_| true).is_some() {
        hooks::install(probe)?;
    } else if !hooks::is_installed(probe) {
        return Ok(());
    }
    let replays_tests = probe.caches == Caches::Allowed;
    let turbo_dir =
        call_of(probe, |tool| tool == TaskRunner::Turbo).map(|step| step.scope.dir.clone());
    // For a binary that no script of Node starts. The hook takes it out again.
    if turbo_dir.is_some() && !replays_tests {
        probe.set("TURBO_FORCE", "true");
    }
    let test_tasks = test_tasks(probe);
    let root = turbo_root(turbo_dir.as_ref().unwrap_or(&probe.cwd));
    let settings = HookSettings {
        replays_tests,
        test_name: TEST_NAME,
        turbo: (root.map(|root| turbo(probe, root, &test_tasks))).transpose()?,
        test_tasks,
    };
    let text = serde_json::to_string(&settings)?;
    probe.write("javascript/task-runners.json", &text).map(drop)
}

fn turbo(probe: &Probe, root: &Path, test_tasks: &BTreeSet<String>) -> io::Result<Turbo> {
    let read = |dir: &Path| read_json(&first_present(dir, TURBO_FILES)?).ok();
    let package = Package::read(root).ok().flatten();
    let dirs = package.and_then(|package| package.member_dirs().ok());
    let members = Vec::from_iter(dirs.iter().flatten().filter_map(|dir| read(dir)));
    let mut settings = read(root).unwrap_or_default();
    let hashes_options = members.iter().chain([&settings]).any(hashes_options);
    let uncached = without_test_caches(&mut settings, &members, test_matcher(test_tasks))
        .map(|()| probe.write("javascript/turbo.json", &settings.to_string()))
        .transpose()?;
    Ok(Turbo {
        root: root.to_owned(),
        uncached,
        hashes_options,
    })
}

/// Turns off the cache of each test task in the `root`'s settings. `None` if one of `members` would turn it on again.
fn without_test_caches(
    root: &mut Value,
    members: &[Value],
    is_test: impl Fn(&str) -> bool,
) -> Option<()> {
    let key = turbo_key(root);
    let tasks = root.get_mut(key)?.as_object_mut()?;
    let mut own = (members.iter())
        .filter_map(|member| member[turbo_key(member)].as_object())
        .flatten();
    let is_cached = |(name, task): (&String, &Value)| {
        let inherits = tasks.contains_key(name) && task["extends"] != false;
        is_test(name) && task["cache"].as_bool().unwrap_or(!inherits)
    };
    if own.any(is_cached) {
        return None;
    }
    for (_, task) in tasks.iter_mut().filter(|(name, _)| is_test(name)) {
        (task.as_object_mut()?).insert("cache".to_owned(), false.into());
    }
    Some(())
}

fn hashes_options(settings: &Value) -> bool {
    let tasks = settings[turbo_key(settings)].as_object().into_iter();
    let lists = tasks.flatten().map(|(_, task)| &task["env"]);
    let patterns = (lists.chain([&settings["globalEnv"], &settings["global"]["env"]]))
        .filter_map(Value::as_array)
        .flatten();
    patterns
        .filter_map(Value::as_str)
        .any(|pattern| match pattern.split_once('*') {
            Some((start, _)) => "NODE_OPTIONS".starts_with(start),
            None => pattern == "NODE_OPTIONS",
        })
}

pub fn note_replays(probe: &Probe, results: &mut Results) {
    let may_have_replayed = call_of(probe, |_| true).is_some()
        || results.invocations.is_empty() && turbo_root(&probe.cwd).is_some();
    if probe.path(REPLAYED).exists() || may_have_replayed && tells_of_replay(probe, results) {
        results.invocations.push(Invocation {
            finished: true,
            cached: true,
            ..Invocation::default()
        });
        // The tests of a replayed task are unknown, not none.
        if results.gaps.is_empty() {
            results.gaps.push(ResultGap::Uncounted);
        }
    }
}

fn tells_of_replay(probe: &Probe, results: &Results) -> bool {
    let tasks = test_tasks(probe);
    let is_test = test_matcher(&tasks);
    // Turborepo can be told to say nothing of a task, and then only counts it.
    let may_be_untold = probe.caches == Caches::Allowed && !results.gaps.is_empty();
    let mut before = String::new();
    probe.output_lines().any(|line| {
        let is_replay = replayed_task(&line, &before).is_some_and(&is_test)
            || may_be_untold && counts_replays(&line);
        before = line;
        is_replay
    })
}

/// The task whose output is replayed, if `line` says so. In CI, its name is in the line `before`.
fn replayed_task<'a>(line: &'a str, before: &'a str) -> Option<&'a str> {
    const NX_MARKS: [&str; 3] = ["[local cache]", "[remote cache]", "[existing outputs match"];
    let label = if line.starts_with("cache hit") {
        before.strip_prefix("::group::")?
    } else if let Some((_, rest)) = line.split_once("> nx run ") {
        let (label, rest) = rest.split_once(' ')?;
        (NX_MARKS.iter().any(|mark| rest.contains(mark))).then_some(label)?
    } else {
        let (label, rest) = line.split_once(": ")?;
        rest.starts_with("cache hit").then_some(label)?
    };
    Some(label.split_once(':').map_or(label, |(_, task)| task))
}

fn counts_replays(line: &str) -> bool {
    let count = line
        .trim_start()
        .strip_prefix("Cached:")
        .map(str::trim_start);
    count.is_some_and(|count| count.contains(" cached, ") && !count.starts_with("0 "))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_replay_is_told_by_the_tools_own_lines() {
        for (before, line, task) in [
            (
                "",
                "cart:test:unit: cache hit, replaying logs 2b",
                Some("test:unit"),
            ),
            (
                "::group::@shop/cart:test",
                "cache hit, suppressing logs 2b",
                Some("test"),
            ),
            ("", "> nx run cart:test  [local cache]", Some("test")),
            ("", "> nx run cart:test", None),
            ("", "cart:test: cache miss, executing 2b", None),
            (
                "",
                "cart:test: inner:test: cache hit, replaying logs 2b",
                None,
            ),
        ] {
            assert_eq!(replayed_task(line, before), task, "{line}");
        }
    }

    #[test]
    fn only_test_tasks_lose_their_cache() {
        let mut root = json!({"tasks": {"build": {}, "test": {}, "web#e2e": {"cache": true}}});
        let none = BTreeSet::new();
        let mut strip = |own: Value| {
            without_test_caches(&mut root, &[json!({"tasks": own})], test_matcher(&none))
        };
        assert_eq!(strip(json!({"test": {"cache": true}})), None);
        assert_eq!(strip(json!({"test:own": {}})), None);
        assert_eq!(strip(json!({"test": {"outputs": []}})), Some(()));
        let tasks = json!({"build": {}, "test": {"cache": false}, "web#e2e": {"cache": false}});
        assert_eq!(root["tasks"], tasks);
    }
}
