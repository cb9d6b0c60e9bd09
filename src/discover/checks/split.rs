//! Takes the checks out of a step that wraps several, or that also does what must not be done here.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Check, Obstacle, judge};
use crate::base::files;
use crate::base::shell::{self, Joint, ShellItem, Word};
use crate::discover::Found;
use crate::discover::ci::{local, variables};
use crate::model::check_kind::CheckKind;
use crate::runners::{Hiding, NonTestCommand, Scope, Step, StepKind, Via};

/// Whether `tree` is safe, and is either tests with their build or a single kind of check.
pub fn is_one_check(tree: &Step) -> bool {
    let mut kinds = judge::kinds(tree);
    let is_named = CheckKind::of_name(&judge::name(tree)).is_some_and(|kind| !kind.is_test());
    let has_tests = kinds.last().is_some_and(|kind| kind.is_test());
    if has_tests {
        kinds.remove(&CheckKind::Build);
    }
    judge::is_safe(tree) && (kinds.len() <= 1 || (is_named && !has_tests))
}

/// The checks in `tree`, which is a step called `label` in `file`, or has no label and is the full suite.
/// An unknown program is listed too, since it can fail.
pub fn checks(tree: &Step, label: &str, file: &Path) -> Vec<Check> {
    Splitter { label, file }.list(tree.children())
}

/// All of `tree` as one check of this kind.
pub fn whole(tree: &Step, kind: CheckKind, label: &str, file: &Path) -> Option<Check> {
    let steps = tree.children();
    Some(Splitter { label, file }.of_kind(kind, steps, &steps.last()?.scope, &[]))
}

/// One `step` of a script in `file` as a check of this kind.
pub fn alone(step: &Step, kind: CheckKind, file: &Path) -> Check {
    Splitter { label: "", file }.of_kind(kind, std::slice::from_ref(step), &step.scope, &[])
}

struct Splitter<'a> {
    label: &'a str,
    file: &'a Path,
}

impl Splitter<'_> {
    fn list(&self, steps: &[Step]) -> Vec<Check> {
        let chains: Vec<&[Step]> = Step::chains(steps).collect();
        let is_safe = |chain: &[Step]| chain.iter().all(judge::is_safe);
        let mut checks = Vec::new();
        let mut prepared_from = 0;
        let mut next = 0;
        while let Some(chain) = chains.get(next) {
            let at = next;
            next += 1;
            let is_forgiven =
                (chain.iter().filter_map(|step| step.hidden_by.as_ref())).any(Hiding::forgives);
            match chain {
                [.., last] if last.then == Joint::Background => {}
                _ if is_forgiven && !chain.iter().any(only_prints) => {}
                [step] if defines_function(step) => continue,
                [step] if !is_one_check(step) => checks.extend(self.parts(step, &chains[..at])),
                _ if !is_safe(chain) => {}
                _ if kinds(chain).is_empty() => {
                    checks.extend(self.held_back(chain));
                    continue;
                }
                _ => {
                    if chain.iter().any(only_prints) {
                        let gives_verdict =
                            |chain: &&&[Step]| is_safe(chain) && kinds(chain).is_empty();
                        next += chains[next..].iter().take_while(gives_verdict).count();
                    }
                    let is_needed =
                        |step: &Step| prepares(step) && step.scope.dir == chain[0].scope.dir;
                    let first = (prepared_from..at)
                        .find(|index| chains[*index].iter().any(is_needed))
                        .unwrap_or(at);
                    checks.extend(self.check(&chains[first..next].concat(), &chains[..first]));
                }
            }
            prepared_from = next;
        }
        checks
    }

    /// The checks inside `step`; or `step` whole, if it is safe and they cannot run alone.
    fn parts(&self, step: &Step, before: &[&[Step]]) -> Vec<Check> {
        let is_safe = judge::is_safe(step);
        let has_name = matches!(
            step.kind,
            StepKind::Wrapper(Via::Script | Via::Recipe { .. } | Via::ScriptFile, _)
        );
        if has_name && !is_safe && judge::is_no_check(&judge::name(step)) {
            return Vec::new();
        }
        let inner = step.children();
        // A script that is a test program by its name stands as its own last step.
        let is_own_suite = matches!(step.kind, StepKind::Wrapper(Via::ScriptFile, _))
            && inner
                .last()
                .is_some_and(|last| last.runs_tests() && step.source.ends_with(&last.source));
        let is_knotted = is_own_suite
            || inner.is_empty()
            || inner
                .iter()
                .any(|step| defines_function(step) && !judge::kinds(step).is_empty())
            || matches!(
                step.kind,
                StepKind::Wrapper(Via::Branches | Via::Substitution, _)
            );
        let mut parts = if is_knotted {
            Vec::new()
        } else {
            self.list(inner)
        };
        let is_tied = |part: &Check| {
            matches!(
                part.obstacle,
                Some(Obstacle::EarlierStep | Obstacle::Expression)
            )
        };
        if !is_knotted && !parts.iter().any(is_tied) {
            return parts;
        }
        let mut whole = self.check(std::slice::from_ref(step), before);
        if is_safe {
            return Vec::from_iter(whole);
        }
        parts.retain(|part| !is_tied(part));
        whole
            .iter_mut()
            .for_each(|whole| whole.obstacle = Some(Obstacle::SideEffects));
        parts.extend(whole);
        parts
    }

    /// A `chain` that shows no check and can fail all the same, as one that is not run.
    fn held_back(&self, chain: &[Step]) -> Option<Check> {
        let scope = &chain.first()?.scope;
        let steps = || chain.iter().flat_map(Step::walk);
        let obstacle = if steps().any(judge::judges_coverage) {
            Obstacle::EarlierStep
        } else if steps().any(judge::may_be_a_check) {
            Obstacle::Unrecognized
        } else {
            return None;
        };
        let mut check = self.of_kind(CheckKind::Lint, chain, scope, &[]);
        check.obstacle = Some(obstacle);
        if self.label.is_empty() {
            check.name = "a step of the full suite".to_owned();
        }
        Some(check)
    }

    /// `steps` as one check. The chains `before` them do not run with it.
    fn check(&self, steps: &[Step], before: &[&[Step]]) -> Option<Check> {
        let main = steps.iter().find(|step| !judge::kinds(step).is_empty())?;
        let kind = judge::kind(&kinds(steps), &judge::name(main), self.label)?;
        Some(self.of_kind(kind, steps, &main.scope, before))
    }

    fn of_kind(&self, kind: CheckKind, steps: &[Step], scope: &Scope, before: &[&[Step]]) -> Check {
        let text = Step::text_of(steps);
        let items = shell::parse(&text).unwrap_or_default();
        let command = match &items[..] {
            [only] => plain_command(only, scope),
            _ => None,
        };
        let command = command.unwrap_or_else(|| {
            let unexported = scope
                .variables
                .iter()
                .filter(|variable| !variable.exported && is_read(&variable.name, &text));
            let assignments: String = unexported
                .map(|variable| format!("{}={}", variable.name, variable.value.raw))
                .filter(|assignment| !text.starts_with(assignment))
                .map(|assignment| assignment + "; ")
                .collect();
            shell::strictly(&(assignments + &text))
        });
        let (mut shown, secrets) = variables::of(&[], scope, kind);
        shown.extend(path_variable(scope, &command));
        let lost_variable = (before.iter().copied().flatten()).any(|step| {
            let is_exported = |name: &str| {
                scope
                    .variables
                    .iter()
                    .any(|variable| variable.name == name && variable.exported)
            };
            step.source
                .split_once('=')
                .is_some_and(|(name, _)| is_exported(name.trim_start_matches("export ")))
        });
        let is_missing = steps
            .iter()
            .flat_map(Step::certain)
            .any(|step| matches!(step.kind, StepKind::Missing(_)));
        let is_stranded = lost_variable || is_missing || !scope.dir_is_known || !scope.dir.is_dir();
        let obstacle = (needs_unknown_variable(&text, scope).then_some(Obstacle::Expression))
            .or_else(|| steps.iter().find_map(judge::needs))
            .or(is_stranded.then_some(Obstacle::EarlierStep));
        Check {
            name: if self.label.is_empty() {
                kind.to_string()
            } else {
                self.label.to_owned()
            },
            kind,
            found: Found {
                secrets,
                ..Found::new(
                    shell::with_variables(&shown, &command),
                    &scope.dir,
                    self.file,
                )
            },
            obstacle,
        }
    }
}

fn kinds(steps: &[Step]) -> BTreeSet<CheckKind> {
    steps.iter().flat_map(judge::kinds).collect()
}

/// Whether `step` may find a fault and still succeed, leaving it to what follows to fail.
fn only_prints(step: &Step) -> bool {
    let program = step.source.split_whitespace().next().unwrap_or_default();
    ["gofmt", "goimports", "gofumpt", "golint"]
        .contains(&program.rsplit('/').next().unwrap_or(program))
        || step.source.contains(" > ")
        || matches!(step.kind, StepKind::Wrapper(Via::Substitution, _))
}

/// A definition runs nothing, so as a check of its own it would always pass.
fn defines_function(step: &Step) -> bool {
    let header = step.source.split('{').next().unwrap_or_default().trim_end();
    matches!(step.kind, StepKind::Wrapper(Via::Branches, _))
        && (header.ends_with("()") || header.starts_with("function "))
}

/// Whether the check after `step` may need it.
fn prepares(step: &Step) -> bool {
    let sets_variable = step
        .source
        .split_once('=')
        .is_some_and(|(name, _)| shell::is_name(name.trim_start_matches("export ")));
    match step.kind {
        StepKind::NonTest(NonTestCommand::ShellState) => true,
        StepKind::Wrapper(Via::Substitution, _) => sets_variable,
        _ => {
            step.source.starts_with("source ")
                || step.source.starts_with(". ")
                || defines_function(step)
        }
    }
}

/// `item` as a person would type it, if it is a single command that needs no shell of its own.
fn plain_command(item: &ShellItem, scope: &Scope) -> Option<String> {
    let simple = item.simple().filter(|simple| !simple.words.is_empty())?;
    let launcher = shell::join(scope.launcher.iter().filter(|word| *word != "exec"));
    if simple
        .words
        .iter()
        .any(|word| word.text.contains("$(") || word.text.contains('`') || word.has_braces())
        || item.source.contains(['<', '>'])
    {
        return None;
    }
    let is_known = |word: &Word| {
        !word.expands
            || word.variable().is_some_and(|(name, _)| {
                name == "@" || scope.variable(name).is_some_and(|value| !value.expands)
            })
    };
    if !simple.words.iter().all(is_known) {
        return None;
    }
    let assignments =
        (simple.assignments.iter()).map(|(name, value)| format!("{name}={}", value.raw));
    let mut words = simple.words.clone();
    words.retain(|word| word != "$@");
    let command = local::command(&local::known_words(&words, scope), &scope.dir);
    let words: Vec<String> = assignments
        .chain([launcher, command])
        .filter(|word| !word.is_empty())
        .collect();
    Some(words.join(" "))
}

/// The `PATH` under which a line of a package script finds its tools.
fn path_variable(scope: &Scope, command: &str) -> Option<String> {
    let program = command.split(' ').next().unwrap_or_default();
    let folders: Vec<String> = (scope.bins.iter().filter(|folder| folder.is_dir()))
        .map(|folder| shell::quote(&files::relative(folder, &scope.dir).to_string_lossy()))
        .collect();
    (!folders.is_empty() && !["npm", "npx", "pnpm", "yarn", "bun"].contains(&program))
        .then(|| format!("PATH={}:\"$PATH\"", folders.join(":")))
}

fn is_read(name: &str, text: &str) -> bool {
    names_read(text).any(|read| read == name)
}

/// The variables that `text` reads and gives no default.
fn names_read(text: &str) -> impl Iterator<Item = &str> {
    text.split('$').skip(1).filter_map(|rest| {
        let rest = rest.trim_start_matches('{');
        let end = rest
            .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .unwrap_or(rest.len());
        Some(&rest[..end]).filter(|name| shell::is_name(name) && !rest[end..].starts_with(":-"))
    })
}

fn needs_unknown_variable(text: &str, scope: &Scope) -> bool {
    names_read(text).any(|name| {
        let is_set_here = text.contains(&format!("{name}="))
            || text.contains(&format!("for {name} "))
            || text.contains(&format!("read {name}"));
        !is_set_here
            && scope
                .variable(name)
                .map_or(std::env::var_os(name).is_none(), local::is_unknown)
    })
}
