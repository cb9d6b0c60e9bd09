//! Writes the shell text that starts a runner with new arguments, after the steps that prepare for it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::NarrowRun;
use super::route::Route;
use crate::base::files;
use crate::base::shell::{self, Joint, Word};
use crate::base::text::escaped;
use crate::command::Follower;
use crate::project::manifest::UNKNOWN;
use crate::project::manifest::tasks::TaskRunner;
use crate::runners::step::Variable;
use crate::runners::{Hiding, NonTestCommand, Scope, Step, Via};

/// The command that starts the runner of `route` as `words`. `None` if a part of it cannot be known.
pub fn command(route: &Route, words: &[Word], dir: &Path) -> Option<NarrowRun> {
    command_within(route, 0, words, dir)
}

/// [`command`], without what follows the route's step at `outermost`.
pub fn command_within(
    route: &Route,
    outermost: usize,
    words: &[Word],
    dir: &Path,
) -> Option<NarrowRun> {
    let (depth, text, scope) = appended(route, outermost, words).unwrap_or_else(|| {
        (
            route.steps.len() - 1,
            shell::join(words),
            &route.call.command.scope,
        )
    });
    // A package of a monorepo is tested in its own folder, unless a task runner starts its script.
    let package = route
        .steps
        .windows(2)
        .rfind(|pair| pair[0].via() == Some(Via::FanOut));
    let is_by_tool =
        TaskRunner::named_in(&route.steps[depth].source).is_some() && depth + 1 < route.steps.len();
    let dir = package
        .filter(|_| !is_by_tool)
        .map_or(dir, |pair| &pair[1].scope.dir);
    let mut shell = ScriptWriter::new(Scope::new(dir));
    for pair in route.steps[..=depth].windows(2) {
        let steps = pair[0].before(pair[1]);
        match pair[0].via() {
            Some(Via::FanOut) => {
                let own = steps
                    .iter()
                    .position(|it| it.scope.dir == pair[1].scope.dir);
                shell.prepare(&steps[own.unwrap_or(steps.len())..], scope);
            }
            // Of what merely runs beside the tests, only a build can be for their sake.
            Some(Via::Parallel) => steps
                .iter()
                .filter(|step| step.does(NonTestCommand::prepares))
                .for_each(|step| shell.prepare(std::slice::from_ref(step), scope)),
            _ => shell.prepare(steps, scope),
        }
    }
    shell.finish(&text, scope);
    shell.into_run(dir)
}

/// The command that runs `step`, a child of the last of `above`, after the steps before it have run.
pub fn alone(above: &[&Step], step: &Step, dir: &Path) -> Option<NarrowRun> {
    chain(above, std::slice::from_ref(step), dir)
}

/// As [`alone`], for `steps` that `|` or `||` tie together.
pub fn chain(above: &[&Step], steps: &[Step], dir: &Path) -> Option<NarrowRun> {
    let step = steps.first()?;
    let mut shell = ScriptWriter::new(Scope::new(dir));
    // Only what they did to the shell itself is gone.
    let path = above.iter().skip(1).copied().chain([step]);
    let earlier = above
        .iter()
        .zip(path)
        .flat_map(|(parent, own)| parent.before(own));
    for state in earlier.filter(|it| it.non_test() == Some(NonTestCommand::ShellState)) {
        shell.run_in(&state.source, &state.scope, false, &step.scope);
    }
    shell.finish(&Step::text_of(steps), &step.scope);
    shell.into_run(dir).filter(|_| step.scope.dir_is_known)
}

/// The outermost step that only needs arguments appended: its depth, the new text, and its scope.
pub fn appended<'a>(
    route: &'a Route,
    outermost: usize,
    words: &[Word],
) -> Option<(usize, String, &'a Scope)> {
    let added = words.strip_prefix(&route.call.command.words[..])?;
    // cross-env reads quotes, backslashes and variables in its arguments once more.
    let survives_cross_env = added
        .iter()
        .all(|word| !word.text.is_empty() && !word.text.contains(['\'', '"', '\\', '$']));
    // npm leaves brackets and braces unquoted, so its shell would run `i.js` for `[id].js`.
    let survives_npm = added.iter().all(|word| !word.text.contains(['[', '{']));
    // Nx hands them to a shell, and quotes few.
    let is_plain = |c: char| c.is_alphanumeric() || "-_./=@+,:".contains(c);
    let survives_nx = added.iter().all(|word| word.text.chars().all(is_plain));
    let passes_arguments = |step: &&Step| {
        !matches!(step.via(), Some(Via::Recipe { .. } | Via::FanOut))
            && (survives_cross_env || !step.source.contains("cross-env"))
            && (survives_nx
                || TaskRunner::named_in(&step.source).is_none_or(|tool| tool == TaskRunner::Turbo))
            && (survives_npm || step.via() != Some(Via::Script))
    };
    let first = route
        .steps
        .iter()
        .rposition(|it| !passes_arguments(it))
        .map_or(0, |at| at + 1);
    (first.max(outermost)..route.steps.len()).find_map(|depth| {
        let step = route.steps[depth];
        let does_more = step.runner_calls().count() > 1 || step.publishes();
        let hides_status = step
            .walk()
            .skip(1)
            .any(|it| it.hidden_by.is_some() && it.runs_tests());
        let separator = ["", " --"]
            .into_iter()
            .filter(|_| !does_more && !hides_status)
            .find(|separator| forwards(step, separator, route))?;
        let (source, added) = (step.source.trim_end(), shell::join(added));
        let text = format!("{source}{separator} {added}");
        Some((depth, text.trim_end().to_owned(), &step.scope))
    })
}

/// Whether an option that is appended to `step` after `separator` reaches the runner, and nothing else does.
fn forwards(step: &Step, separator: &str, route: &Route) -> bool {
    const PROBE: &str = "--regress-probe";
    let Ok(tree) = Follower::default().follow(
        &format!("{}{separator} {PROBE}", step.source.trim_end()),
        &step.scope.dir,
    ) else {
        return false;
    };
    let arrived = tree
        .runner_calls()
        .next()
        .and_then(|call| call.command.words.split_last());
    arrived.is_some_and(|(last, before)| last == PROBE && before == route.call.command.words)
}

/// The commands written so far, and the state in which they leave the shell.
struct ScriptWriter {
    scope: Scope,
    commands: Vec<String>,
    secrets: BTreeMap<String, String>,
}

impl ScriptWriter {
    fn new(scope: Scope) -> Self {
        Self {
            scope,
            commands: Vec::new(),
            secrets: BTreeMap::new(),
        }
    }

    /// `None` if a part of the commands cannot be known.
    fn into_run(self, dir: &Path) -> Option<NarrowRun> {
        let command = self.commands.join(" && ");
        // npm's own variables exist only inside its scripts.
        let is_known =
            !command.contains(UNKNOWN) && !command.contains("$npm_") && !command.contains("${npm_");
        is_known.then(|| NarrowRun {
            command,
            dir: dir.to_owned(),
            secrets: self.secrets,
            ..NarrowRun::default()
        })
    }

    /// Adds those of `steps` that are no tests. `goal` is the scope in which the runner will start.
    fn prepare(&mut self, steps: &[Step], goal: &Scope) {
        for unit in Step::chains(steps) {
            let (Some(first), Some(last)) = (unit.first(), unit.last()) else {
                continue;
            };
            if let Some(tests) = unit.iter().find(|step| step.runs_tests()) {
                // What another suite builds first may be shared, as a make prerequisite is.
                if matches!(
                    tests.via(),
                    Some(Via::Sequence | Via::Parallel | Via::Script | Via::Recipe { .. })
                ) && let Some(last) = tests.children().iter().rposition(Step::runs_tests)
                {
                    self.prepare(&tests.children()[..=last], goal);
                }
            } else if !unit.iter().all(only_prints) && !unit.iter().any(Step::publishes) {
                let text = Step::text_of(unit);
                let is_compound = shell::parse(&text).is_none_or(|items| items.len() > 1);
                let text = match (last.then, &last.hidden_by) {
                    (Joint::Background, _) => format!("{{ {text} & }}"),
                    (_, Some(Hiding::Next(Joint::Sequence, _) | Hiding::MarkedLine(_))) => {
                        format!("({text}) || true")
                    }
                    _ => text,
                };
                let needs_own_shell =
                    is_compound || text.ends_with("|| true") || first.source.starts_with("cd ");
                self.run_in(&text, &first.scope, needs_own_shell, goal);
            }
        }
    }

    fn run_in(&mut self, text: &str, scope: &Scope, needs_own_shell: bool, goal: &Scope) {
        let is_on_the_way = scope.variables.iter().all(|it| goal.variables.contains(it));
        if is_on_the_way && scope.dir == goal.dir {
            self.enter(scope);
            let text = subshell_if(needs_own_shell, &launched(text, scope));
            return self.commands.push(text);
        }
        let mut inner = Self::new(self.scope.clone());
        inner.finish(&subshell_if(needs_own_shell, text), scope);
        self.secrets.append(&mut inner.secrets);
        let all = subshell_if(inner.commands.len() != 1, &inner.commands.join(" && "));
        self.commands.push(all);
    }

    /// Adds the last command. Variables that only it needs stand in front of it.
    fn finish(&mut self, text: &str, scope: &Scope) {
        let text = launched(text, scope);
        let mut new = scope
            .variables
            .iter()
            .filter(|variable| !self.scope.variables.contains(variable));
        if new.all(|variable| variable.exported && !variable.value.expands)
            && shell::is_plain_command(&text)
        {
            self.change_dir(&scope.dir);
            let mut words: Vec<String> = scope
                .variables
                .iter()
                .filter_map(|variable| self.assignment(variable))
                .collect();
            words.extend(self.path(scope));
            words.push(text);
            self.commands.push(words.join(" "));
        } else {
            self.enter(scope);
            self.commands.push(text);
        }
    }

    fn enter(&mut self, scope: &Scope) {
        for variable in &scope.variables {
            if let Some(assignment) = self.assignment(variable) {
                // `$PWD` and `$(...)` mean what they meant where the variable was set.
                if variable.value.expands {
                    self.change_dir(&variable.dir);
                }
                self.commands.push(if variable.exported {
                    format!("export {assignment}")
                } else {
                    assignment
                });
            }
        }
        self.change_dir(&scope.dir);
        let path = self.path(scope);
        self.commands
            .extend(path.map(|path| format!("export {path}")));
    }

    fn change_dir(&mut self, dir: &Path) {
        if self.scope.dir != dir {
            self.commands
                .push(format!("cd {}", super::path_word(dir, &self.scope.dir).raw));
            dir.clone_into(&mut self.scope.dir);
        }
    }

    /// `variable` as a shell word, unless it is set already or must not be shown.
    fn assignment(&mut self, variable: &Variable) -> Option<String> {
        let Variable { name, value, .. } = variable;
        if self.scope.variables.contains(variable) {
            return None;
        }
        self.scope.variables.push(variable.clone());
        if crate::base::secrets::looks_secret(name, &value.text) && !value.expands {
            self.secrets.insert(name.clone(), value.text.clone());
            return None;
        }
        // `export` splits an unquoted expansion into words in some shells.
        let is_bare = value.expands && value.raw == value.text;
        let quote = if is_bare { "\"" } else { "" };
        Some(format!("{name}={quote}{}{quote}", value.raw))
    }

    /// The `PATH` that a script's runner would have given it, if that adds anything.
    fn path(&mut self, scope: &Scope) -> Option<String> {
        let mut new = scope.bins.clone();
        new.retain(|bin| !self.scope.bins.contains(bin) && bin.is_dir());
        let entry = |bin: &PathBuf| {
            let relative = files::relative(bin, &self.scope.dir);
            format!("$PWD/{}:", escaped(&relative.to_string_lossy(), "$`\"\\"))
        };
        let entries: String = new.iter().map(entry).collect();
        self.scope.bins.extend(new);
        (!entries.is_empty()).then(|| format!("PATH=\"{entries}$PATH\""))
    }
}

pub fn subshell_if(is_needed: bool, text: &str) -> String {
    match is_needed {
        true => format!("({text})"),
        false => text.to_owned(),
    }
}

/// `text` behind the prefixes, such as `uv run`, that it ran behind.
fn launched(text: &str, scope: &Scope) -> String {
    let is_simple = |items: Vec<shell::ShellItem>| matches!(&items[..], [only] if only.simple().is_some_and(|simple| simple.assignments.is_empty()));
    match shell::join(&scope.launcher) {
        launcher if launcher.is_empty() => text.to_owned(),
        launcher if shell::parse(text).is_some_and(is_simple) => format!("{launcher} {text}"),
        launcher => format!("{launcher} sh -c {}", shell::quote(text)),
    }
}

pub fn only_prints(step: &Step) -> bool {
    let prints = |step: &Step| {
        let program = step.source.split(' ').next().unwrap_or_default();
        !step.source.contains('>') && ["echo", "printf", "true", ":"].contains(&program)
    };
    step.walk()
        .all(|it| matches!(it.via(), Some(Via::Sequence | Via::Branches)) || prints(it))
}
