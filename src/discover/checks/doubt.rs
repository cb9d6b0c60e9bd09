//! Only what is known to be a check is run. This says what speaks against a step that shows no harm.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Obstacle, download, judge, overwriting, own_program, purpose};
use crate::base::files;
use crate::base::words::{lists, mentions, name_parts};
use crate::discover::ci::SERVICE_CLIENTS;
use crate::model::check_kind::CheckKind;
use crate::project::manifest::{nearest, read_json, yaml};
use crate::runners::{NonTestCommand, ProgramCall, RunnerCall, Step, StepKind, Via};

/// Words by which a name says that something is only looked at.
const CHECKING: &str =
    "check checks lint lints typecheck analyze analyse validate verify audit vet";

/// Checkers whose names do not say so.
const CHECKERS: &str = "depcruise dependency-cruiser sherif ts-prune type-coverage jscpd license-checker vulture deptry xenon radon \
    interrogate pydoclint brakeman reek erb_lint srb detekt zizmor vale deadcode deptrac squawk glint";

/// Programs that run what the project's files define. Where that cannot be followed, a task's name proves nothing.
const TASK_RUNNERS: &str =
    "make just task mise pixi moon invoke inv doit earthly dagger nix devbox";

/// Tools whose `build` stays on this machine.
const BUILDERS: &str = "nest remix react-router vue-cli-service craco react-app-rewired gatsby vitepress vuepress docusaurus storybook \
    rsbuild rspack rslib ncc electron-vite wxt plasmo ember stencil nx bun deno uv poetry hatch pdm flit maturin swift zig dune hugo jekyll \
    mdbook zola forge hardhat sbt gleam stack cabal bazel meson ninja";

/// Tools with no reader of ours whose `test` stays on this machine.
const TESTERS: &str = "swift zig sbt lein clojure stack cabal dune forge hardhat gleam nx ember craco vue-cli-service \
    react-app-rewired vscode-test ava tap tape uvu karma jasmine behave cucumber cucumber-js behat busted artisan cargo wasm-pack";

/// Words in the names of the tasks of Gradle, Maven and rake that only check or build, and of those that do more.
const HARMLESS_TASKS: &str = "check lint detekt checkstyle pmd spotbugs rubocop standard assemble build compile classes jar war package \
    clean verify validate test spec javadoc dokka jacoco kover";
const OTHER_TASKS: &str = "install apply format fix correct autocorrect update image docker jib run generate baseline dump \
    push publish upload deploy connected";

/// What speaks against running `step`. `is_promised` says that what holds it is named as a check.
pub fn about(step: &Step, is_promised: bool) -> Option<Obstacle> {
    let is_known = match &step.kind {
        StepKind::Wrapper(via, steps) => {
            let has_name = matches!(
                via,
                Via::Script | Via::Recipe { .. } | Via::ScriptFile | Via::FanOut
            );
            let is_promised = is_promised || (has_name && promises_a_check(&judge::name(step)));
            let inner = || {
                about_task_dependencies(step)
                    .or_else(|| steps.iter().find_map(|step| about(step, is_promised)))
            };
            return (has_name && download::fetches_its_tool(step))
                .then_some(Obstacle::Download)
                .or_else(inner);
        }
        _ if overwriting::harms_a_file(step) => return Some(Obstacle::SideEffects),
        _ if download::fetches_its_tool(step) => return Some(Obstacle::Download),
        StepKind::Tests(call) if call.is_end_to_end() => return about_server(call),
        StepKind::Tests(call)
            if call
                .runner
                .is_some_and(|it| it.needs_ci(&call.command.words, step)) =>
        {
            return Some(Obstacle::Toolchain);
        }
        StepKind::Tests(call) if call.runner.is_some() => has_only_harmless_tasks(step),
        StepKind::Tests(call) => {
            own_program::is_harmless(&call.command)
                || lists(TESTERS, call.command.program())
                || judge::only_reads(&call.command)
        }
        StepKind::Unknown(call) if is_doubtful_alias(call) => false,
        StepKind::Unknown(call) => {
            let name = judge::name_in(&call.text());
            judge::only_reads(call)
                || if own_program::file_of(call).is_some() {
                    (is_promised || promises_a_check(&name) || says_it_checks(call))
                        && own_program::is_harmless(call)
                } else {
                    says_it_checks(call)
                        || (lists(BUILDERS, call.program()) && mentions(&name, "build compile"))
                        || (["xargs", "find"].contains(&call.program())
                            && !judge::kinds(step).is_empty())
                }
        }
        StepKind::NonTest(NonTestCommand::ShellState) => !step.source.starts_with("eval "),
        StepKind::NonTest(NonTestCommand::Housekeeping) => {
            !judge::has_word(step, "start dev serve preview")
        }
        StepKind::NonTest(_) => has_only_harmless_tasks(step),
        StepKind::Missing(_) | StepKind::Cycle => true,
    };
    (!is_known).then_some(Obstacle::Unrecognized)
}

pub fn promises_a_check(name: &str) -> bool {
    CheckKind::of_name(name).is_some() || mentions(name, CHECKING)
}

/// Whether the program, its subcommand or an option says that `call` only checks.
pub fn says_it_checks(call: &ProgramCall) -> bool {
    // The first mends what it finds unless told not to. Trunk and Lefthook install their linters.
    let does_more = (call.program() == "vue-cli-service" && !call.has("--no-fix"))
        || lists("trunk lefthook", call.program())
        || lists(SERVICE_CLIENTS, call.program())
        || (lists(TASK_RUNNERS, call.program()) && !call.has("--check"));
    let name = judge::name_in(&call.text());
    let is_named =
        |part: &String| lists(CHECKING, part) || part.ends_with("lint") || part.ends_with("check");
    !does_more
        && (lists(CHECKERS, call.program())
            || name_parts(&name).iter().any(is_named)
            || call.has("--check -check --lint --noEmit --set-exit-if-changed"))
}

/// Whether `call` starts an alias of `mix.exs` that holds a task which is not named as a check.
fn is_doubtful_alias(call: &ProgramCall) -> bool {
    let ("mix", Some(task)) = (call.program(), call.arguments().first()) else {
        return false;
    };
    let settings = files::text_or_empty(&call.scope.path("mix.exs"));
    let keys = [format!(" {}: ", task.text), format!("\"{}\": ", task.text)];
    let Some((_, rest)) = keys.iter().find_map(|key| settings.split_once(key)) else {
        return false;
    };
    let is_check = |task: &str| {
        (promises_a_check(task) || mentions(task, "credo dialyzer"))
            && !task.starts_with("run ")
            && !judge::says_it_changes(task)
            && !purpose::sets_up_database(task)
    };
    let list = rest.split(']').next().unwrap_or_default();
    !list.split('"').skip(1).step_by(2).all(is_check)
}

/// Turborepo and Nx first run the tasks that those of `step` depend on.
fn about_task_dependencies(step: &Step) -> Option<Obstacle> {
    let file = match step.kind {
        StepKind::Wrapper(Via::FanOut, _) if judge::has_word(step, "turbo") => "turbo.json",
        StepKind::Wrapper(Via::FanOut, _) if judge::has_word(step, "nx") => "nx.json",
        _ => return None,
    };
    let settings = read_json(&nearest(&step.scope.dir, &[file])?).ok()?;
    let tasks =
        (["tasks", "pipeline", "targetDefaults"].iter()).find_map(|key| settings.get(key))?;
    let mut reached: Vec<&str> = step.source.split([' ', ',', '=']).collect();
    let mut at = 0;
    while let Some(task) = reached.get(at) {
        for needed in yaml::items(&tasks[task]["dependsOn"])
            .into_iter()
            .filter_map(Value::as_str)
        {
            let name = needed.rsplit(['^', '#']).next().unwrap_or(needed);
            if purpose::sets_up_database(name) {
                return Some(Obstacle::Database);
            } else if judge::says_it_changes(name) {
                return Some(Obstacle::SideEffects);
            } else if !reached.contains(&name) {
                reached.push(name);
            }
        }
        at += 1;
    }
    None
}

/// Gradle, Maven and rake run whatever their tasks say.
fn has_only_harmless_tasks(step: &Step) -> bool {
    let words = judge::words(step);
    let Some(at) = words.iter().position(|word| judge::takes_tasks(word)) else {
        return true;
    };
    let is_value = |before: &str| {
        lists(
            "-x --exclude-task -p --project-dir -pl --projects -f --file -P -T -s --tests --console --warning-mode",
            before,
        )
    };
    let tasks = (words[at..].windows(2))
        .filter(|pair| {
            !is_value(pair[0]) && pair[1].starts_with(|c: char| c.is_alphabetic() || c == ':')
        })
        .map(|pair| pair[1])
        .filter(|task| !task.contains(['=', '/']));
    // Gradle's `:docker:test` is the test task of a module.
    let mut names = tasks.map(|task| {
        if task.starts_with(':') {
            task.rsplit(':').next().unwrap_or(task)
        } else {
            task
        }
    });
    // A profile of Maven binds further goals to the same phases.
    let mut profiles = words
        .iter()
        .filter(|word| word.starts_with("-P") && !word.contains('='));
    names.all(|task| mentions(task, HARMLESS_TASKS) && !mentions(task, OTHER_TASKS))
        && !profiles.any(|word| mentions(&word[2..], OTHER_TASKS))
}

/// Playwright first starts the `webServer` of its settings, with commands that we do not follow.
fn server_commands(call: &RunnerCall) -> Vec<String> {
    static COMMAND: LazyLock<Regex> =
        LazyLock::new(|| overwriting::pattern(r#"\bcommand:[^'"`]*['"`](.*)"#));
    let names = ["ts", "js", "mjs"].map(|ending| format!("playwright.config.{ending}"));
    let texts = names.map(|name| files::text_or_empty(&call.path(name)));
    let commands = texts.iter().flat_map(|text| COMMAND.captures_iter(text));
    commands.map(|it| it[1].to_owned()).collect()
}

/// Whether `call` drives a browser at an application that something else must have started.
pub fn lacks_its_server(call: &RunnerCall) -> bool {
    call.is_end_to_end() && server_commands(call).is_empty()
}

fn about_server(call: &RunnerCall) -> Option<Obstacle> {
    server_commands(call)
        .join(";")
        .split(['&', ';'])
        .find_map(|command| {
            (purpose::sets_up_database(command.trim()).then_some(Obstacle::Database))
                .or(mentions(command, "docker podman").then_some(Obstacle::Containers))
                .or(mentions(command, "install").then_some(Obstacle::SideEffects))
        })
}
