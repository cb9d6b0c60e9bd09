//! Only what is known to be a check is run. This says what speaks against a step that shows no harm.

use std::path::Path;

use serde_json::Value;

use super::{Obstacle, judge, purpose};
use crate::base::files;
use crate::base::git::listing;
use crate::base::words::{lists, mentions, name_parts};
use crate::model::check_kind::CheckKind;
use crate::project::manifest::{folders_up_to_repo, nearest, package, read_json, yaml};
use crate::runners::{NonTestCommand, ProgramCall, Step, StepKind, Via};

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
    mdbook zola wasm-pack forge hardhat sbt gleam stack cabal bazel meson ninja";

/// Tools with no reader of ours whose `test` stays on this machine.
const TESTERS: &str = "flutter dart swift zig sbt lein clojure stack cabal dune forge hardhat gleam nx ember craco vue-cli-service \
    react-app-rewired vscode-test ava tap tape uvu karma jasmine behave cucumber cucumber-js behat busted artisan cargo wasm-pack";

/// Words in the names of the tasks of Gradle, Maven and rake that only check or build, and of those that do more.
const HARMLESS_TASKS: &str = "check lint detekt checkstyle pmd spotbugs rubocop standard assemble build compile classes jar war package \
    clean verify validate test spec javadoc dokka jacoco kover precompile";
const OTHER_TASKS: &str = "install apply format fix correct autocorrect update image docker jib run generate baseline dump";

/// Words in the paths of what builds and tests leave behind.
const OUTPUT: &str = "dist build out output lib target bin coverage cov tmp temp cache next nuxt generated reports report results tsbuildinfo log logs";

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
            return (has_name && downloads_its_tool(step))
                .then_some(Obstacle::Download)
                .or_else(inner);
        }
        _ if overwrites_a_file(step) => return Some(Obstacle::SideEffects),
        StepKind::Tests(call)
            if call
                .runner
                .is_some_and(|it| it.needs_ci(&call.command.words, step)) =>
        {
            return Some(Obstacle::Toolchain);
        }
        StepKind::Tests(call) if call.runner.is_some() => has_only_harmless_tasks(step),
        _ if downloads_its_tool(step) => return Some(Obstacle::Download),
        StepKind::Tests(call) => {
            is_harmless_own_program(&call.command)
                || lists(TESTERS, call.command.program())
                || judge::only_reads(&call.command)
        }
        StepKind::Unknown(call) => {
            let name = judge::name_in(&call.text());
            judge::only_reads(call)
                || if own_file(call).is_some() {
                    (is_promised || promises_a_check(&name) || says_it_checks(call))
                        && is_harmless_own_program(call)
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
        || (lists(TASK_RUNNERS, call.program()) && !call.has("--check"));
    let name = judge::name_in(&call.text());
    let is_named =
        |part: &String| lists(CHECKING, part) || part.ends_with("lint") || part.ends_with("check");
    !does_more
        && (lists(CHECKERS, call.program())
            || name_parts(&name).iter().any(is_named)
            || call.has("--check -check --lint --noEmit --set-exit-if-changed"))
}

/// The file or folder of the project that `call` runs as a program.
fn own_file(call: &ProgramCall) -> Option<&str> {
    let is_started = call.is_interpreter()
        || lists("tsx ts-node vite-node bun zx", call.program())
        || ["go run", "deno run"]
            .iter()
            .any(|it| call.starts_with(it).is_some());
    let mut words = call.words.iter().skip(usize::from(is_started));
    let file = words.find(|word| !word.text.starts_with('-') && *word != "run")?;
    let is_path = file.text.contains('/')
        || file.text.ends_with(".py")
        || (is_started && file.text.contains('.'));
    let is_installed =
        mentions(&file.text, "modules vendor venv") || file.text.starts_with(['/', '~', '$']);
    (is_path && !is_installed && !file.text.contains([' ', '@'])).then_some(&file.text)
}

/// Whether `call` runs a program of the project's own, in whose name and text nothing is seen to reach beyond a check.
fn is_harmless_own_program(call: &ProgramCall) -> bool {
    const STARTING: &str = "exec execa spawn subprocess system popen run call command";
    const BEYOND: &str = "install publish upload deploy migrate docker curl wget";
    let starts_something = |line: &str| {
        let head = line.split(['"', '\'', '`']).next().unwrap_or_default();
        mentions(head, STARTING) && mentions(line, BEYOND)
    };
    own_file(call).is_some_and(|file| {
        let name = file.rsplit('/').next().unwrap_or(file);
        let makes_files = mentions(name, "generate sync download fetch") && !says_it_checks(call);
        !makes_files
            && !files::text_or_empty(&call.scope.path(file))
                .lines()
                .any(starts_something)
    })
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
    names.all(|task| mentions(task, HARMLESS_TASKS) && !mentions(task, OTHER_TASKS))
}

/// Whether `step` has a package manager fetch a tool that the project does not depend on.
fn downloads_its_tool(step: &Step) -> bool {
    let words = judge::words(step);
    let mut operands = words.iter().skip(1).filter(|word| !word.starts_with('-'));
    match words[..] {
        ["uvx" | "pipx" | "pnpx", ..] | ["pnpm" | "yarn", "dlx", ..] | ["uv", "tool", ..] => true,
        ["uv", "run", ..] => words.contains(&"--with"),
        ["go", "run", ..] => operands.any(|word| word.contains('@')),
        ["npx" | "bunx", ..] if !words.contains(&"--no-install") => operands
            .next()
            .is_some_and(|tool| !is_dependency(tool, &step.scope.dir)),
        _ => false,
    }
}

fn is_dependency(tool: &str, dir: &Path) -> bool {
    let package = match tool {
        "tsc" => "typescript",
        "ng" => "@angular/cli",
        "nuxi" => "nuxt",
        "svelte-kit" => "@sveltejs/kit",
        "depcruise" => "dependency-cruiser",
        _ => tool,
    };
    folders_up_to_repo(dir).any(|dir| {
        let manifest = read_json(&dir.join(package::FILE_NAME)).unwrap_or_default();
        let lists = ["dependencies", "devDependencies"].map(|list| manifest[list].as_object());
        let mut names = lists.into_iter().flatten().flat_map(|list| list.keys());
        dir.join("node_modules/.bin").join(tool).exists()
            || names.any(|name| name.contains(package))
    })
}

/// Whether `step` writes or removes a file that no build makes, as `cp .env.example .env` does.
fn overwrites_a_file(step: &Step) -> bool {
    let words = judge::words(step);
    let operands = Vec::from_iter(words.iter().skip(1).filter(|word| !word.starts_with('-')));
    let own = match words.first().copied().unwrap_or_default() {
        "rm" | "rimraf" | "mv" | "tee" => &operands[..],
        "cp" | "ln" | "install" => &operands[operands.len().saturating_sub(1)..],
        _ => &[],
    };
    let redirected =
        (words.windows(2)).filter_map(|pair| lists("> >>", pair[0]).then_some(&pair[1]));
    own.iter().copied().chain(redirected).any(|target| {
        let target = target.trim_matches(['"', '\'']);
        let is_scratch = target.starts_with("/dev/") || target.starts_with("/tmp/");
        let is_users = target.starts_with(['~', '/'])
            || mentions(target, "env home npmrc")
            || target.ends_with("node_modules");
        let is_project_file = step.scope.path(target).is_file() && !mentions(target, OUTPUT);
        !is_scratch && (is_users || (is_project_file && is_tracked(target, &step.scope.dir)))
    })
}

fn is_tracked(file: &str, dir: &Path) -> bool {
    listing::tracked(dir, &[file]).map_or(true, |files| !files.is_empty())
}
