//! Follows shell text down to the programs that it starts.

mod manifests;
mod shell_state;
mod status;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::manifests::Manifests;
use self::shell_state::ShellState;
use self::status::Script;
use super::{custom, wrappers};
use crate::base::budget::{self, Budget};
use crate::base::error::InputError;
use crate::base::shell::{self, Joint, ShellItem, ShellNode, Simple, Word};
use crate::runners;
use crate::runners::{
    Hiding, NonTestCommand, OnFailure, ProgramCall, Scope, Step, StepKind, Via, launcher, non_test,
};

/// Bounds for scripts and targets that call each other. What lies beyond is an error.
const MAX_DEPTH: usize = 64;
const MAX_CALLS: usize = 50_000;

/// For groups, branches and substitutions, counted through all the scripts that hold them.
const MAX_NESTING: usize = 256;

pub type Followed<T> = Result<T, InputError>;

#[derive(Default)]
pub struct Follower {
    manifests: Manifests,
    run_env: Arc<BTreeMap<String, String>>,
    /// What errors name while no script or target is open.
    origin: PathBuf,
    /// The scripts and targets that are being followed: a file, and a name in it.
    open: Vec<(PathBuf, String)>,
    /// The shell scripts that have been read, also those that turned out to run no tests.
    pub scripts: BTreeSet<PathBuf>,
    calls: usize,
    nesting: usize,
    budget: Budget,
    /// What is left of [`status::FUEL`].
    fuel: Cell<usize>,
    /// See [`Follower::thorough`].
    pub(super) is_thorough: bool,
}

impl Follower {
    /// One that also shows what `$(...)` runs, and the inside of scripts that start no test runner.
    pub fn thorough() -> Self {
        Self {
            is_thorough: true,
            ..Self::default()
        }
    }

    /// One for commands that start with `env` added to our own environment.
    pub fn with_env(env: &BTreeMap<String, String>) -> Self {
        Self {
            run_env: Arc::new(env.clone()),
            ..Self::default()
        }
    }

    /// What `command` runs when `/bin/sh -c` starts it in `dir`.
    pub fn follow(&mut self, command: &str, dir: &Path) -> Followed<Step> {
        self.follow_from(dir, command, dir)
    }

    /// As [`Follower::follow`], for a command that stands in `file`.
    pub fn follow_from(&mut self, file: &Path, command: &str, dir: &Path) -> Followed<Step> {
        file.clone_into(&mut self.origin);
        (self.calls, self.nesting, self.budget) = Default::default();
        self.fuel.set(status::FUEL);
        let scope = Scope {
            run_env: Arc::clone(&self.run_env),
            ..Scope::new(dir)
        };
        let steps = self.script(command, &scope, "", &[])?;
        Ok(Step::wrapping(command, &scope, Via::Sequence, steps))
    }

    /// The file whose commands are being followed.
    pub(super) fn file(&self) -> &Path {
        self.open.last().map_or(&self.origin, |(file, _)| file)
    }

    pub(super) fn spend(&self, cost: usize) -> Followed<()> {
        self.budget.spend(cost);
        self.budget.check(self.file())
    }

    /// Runs `follow` as the inside of the script or target `name` of `file`, unless that closes a cycle.
    pub(super) fn inside(
        &mut self,
        file: &Path,
        name: &str,
        follow: impl FnOnce(&mut Self) -> Followed<StepKind>,
    ) -> Followed<StepKind> {
        let key = (file.to_owned(), name.to_owned());
        if self.open.contains(&key) {
            return Ok(StepKind::Cycle);
        }
        self.calls += 1;
        if self.open.len() >= MAX_DEPTH || self.calls > MAX_CALLS {
            let cause = format!(
                "`{name}` is past the limit of {MAX_DEPTH} levels or {MAX_CALLS} calls of scripts and targets"
            );
            return Err(InputError::past_limit(file, cause));
        }
        self.open.push(key);
        let kind = follow(self);
        self.open.pop();
        kind
    }

    /// The steps of `text`, run by a new shell with `options` (as `set` takes them) and `arguments`.
    pub(super) fn script(
        &mut self,
        text: &str,
        scope: &Scope,
        options: &str,
        arguments: &[Word],
    ) -> Followed<Vec<Step>> {
        self.spend(budget::cost([text, options]) + scope.cost())?;
        let Some(items) = shell::parse(text) else {
            let call = ProgramCall {
                words: vec![Word {
                    expands: true,
                    ..Word::literal(text)
                }],
                scope: scope.clone(),
            };
            return Ok(vec![Step::new(text, scope, StepKind::Unknown(call))]);
        };
        let mut shell = ShellState::new(scope, options, arguments);
        let mut script = Script::new(&items, shell.options);
        self.list(&items, &mut shell, &mut script)
    }

    /// `items` are all or a part of `script`.
    fn list<'a>(
        &mut self,
        items: &'a [ShellItem],
        shell: &mut ShellState,
        script: &mut Script<'a>,
    ) -> Followed<Vec<Step>> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            let cause = format!("nests commands past the limit of {MAX_NESTING} levels");
            return Err(InputError::past_limit(self.file(), cause));
        }
        let mut steps = Vec::new();
        let mut before = Joint::Sequence;
        for (index, item) in items.iter().enumerate() {
            self.spend(size_of::<Step>() + item.source.len() + shell.cost())?;
            let scope = shell.scope.clone();
            let kind = match &item.node {
                ShellNode::Simple(simple) => {
                    let kind = self.simple(simple, shell)?;
                    self.with_substitutions(item, &scope, kind)?
                }
                ShellNode::Subshell(items) => Some(StepKind::Wrapper(
                    Via::Sequence,
                    self.list(items, &mut shell.clone(), script)?,
                )),
                ShellNode::Group(items) => Some(StepKind::Wrapper(
                    Via::Sequence,
                    self.list(items, shell, script)?,
                )),
                ShellNode::Branches(items) => {
                    let mut steps = self.list(items, &mut shell.clone(), script)?;
                    let head = item.source.split([';', '\n']).next().unwrap_or_default();
                    for step in steps.iter_mut().filter(|step| loses_failure(step)) {
                        (step.hidden_by).get_or_insert_with(|| Hiding::Compound(head.to_owned()));
                    }
                    Some(StepKind::Wrapper(Via::Branches, steps))
                }
            };
            if let Some(kind) = kind {
                let mut step = Step::new(&item.source, &scope, kind);
                let rest = &items[index..];
                if item.simple().is_some() {
                    let (on_failure, turn) = match step.runs_tests() {
                        true => script.judge_tests(rest, shell.options, &self.fuel),
                        false => script.judge_other(rest, shell.options, &self.fuel),
                    };
                    (step.on_failure, step.turn) = (on_failure, Some(turn));
                }
                let is_lost = loses_failure(&step);
                if before == Joint::Or {
                    step = Step::wrapping(&item.source, &scope, Via::Branches, vec![step]);
                }
                steps.push(Step {
                    hidden_by: is_lost.then(|| shell.what_follows(rest)).flatten(),
                    then: item.then,
                    ..step
                });
            }
            before = item.then;
        }
        self.nesting -= 1;
        Ok(steps)
    }

    /// `kind` after the steps that the command substitutions of `item` run.
    fn with_substitutions(
        &mut self,
        item: &ShellItem,
        scope: &Scope,
        kind: Option<StepKind>,
    ) -> Followed<Option<StepKind>> {
        let mut steps = Vec::new();
        if self.is_thorough {
            for inner in shell::substitutions(&item.source) {
                steps.extend(self.script(inner, scope, "", &[])?);
            }
        }
        if steps.is_empty() {
            return Ok(kind);
        }
        steps.extend(kind.map(|kind| Step::new(&item.source, scope, kind)));
        Ok(Some(StepKind::Wrapper(Via::Substitution, steps)))
    }

    /// `None` for a command that only changes the shell's state.
    fn simple(&mut self, simple: &Simple, shell: &mut ShellState) -> Followed<Option<StepKind>> {
        let mut words = Vec::new();
        for word in &simple.words {
            let expanded = shell.expand(word);
            self.spend(budget::cost(
                expanded.iter().flat_map(|word| [&word.text, &word.raw]),
            ))?;
            words.extend(expanded);
        }
        let assignments = simple.assignments.iter().cloned();
        let Some((program, arguments)) = words.split_first() else {
            assignments.for_each(|pair| shell.assign(pair));
            return Ok(None);
        };
        match program.text.as_str() {
            "cd" | "pushd" => shell.change_dir(arguments.last()),
            "popd" => shell.change_dir(None),
            "set" => shell
                .options
                .set(arguments.iter().map(|word| word.text.as_str())),
            "export" => arguments.iter().for_each(|word| shell.export(word)),
            "local" | "readonly" | "declare" => arguments
                .iter()
                .filter_map(Word::assignment)
                .for_each(|pair| shell.assign(pair)),
            _ => {
                let mut scope = shell.scope.clone();
                assignments.for_each(|pair| scope.export(pair));
                return self.call(ProgramCall { words, scope }).map(Some);
            }
        }
        Ok(None)
    }

    pub(super) fn call(&mut self, call: ProgramCall) -> Followed<StepKind> {
        let mut call = launcher::strip(call);
        if self.is_thorough
            && let [program, script, ..] = &mut call.words[..]
            && (program == "source" || program == ".")
            && !script.text.ends_with("activate")
            && call.scope.path(&script.text).is_file()
        {
            *program = Word::literal("sh");
        }
        if let Some(kind) = runners::recognize(&call) {
            return Ok(kind);
        }
        if let Some(non_test) = non_test::of(&call) {
            return Ok(StepKind::NonTest(non_test));
        }
        for wrapper in wrappers::ALL {
            if let Some(kind) = wrapper(self, &call)? {
                return Ok(kind);
            }
        }
        Ok(if call.has("--version --help") {
            StepKind::NonTest(NonTestCommand::Idle)
        } else {
            custom::judge(call)
        })
    }
}

/// Whether the script that holds `step` loses the failure of its tests, or if it has none, of its last command.
fn loses_failure(step: &Step) -> bool {
    let steps = step.children();
    match step.on_failure {
        OnFailure::Lost => true,
        _ if step.turn.is_some() => false,
        _ if step.runs_tests() => steps
            .iter()
            .any(|step| step.runs_tests() && loses_failure(step)),
        _ => steps.last().is_some_and(loses_failure),
    }
}
