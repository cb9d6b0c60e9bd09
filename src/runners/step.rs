//! The tree of what a command runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::arguments::{Argument, Arguments};
use super::{CallSelection, Hiding, Intent, NonTestCommand, OnFailure, Runner, Turn};
use crate::base::shell::{self, Joint, Word};
use crate::base::words::lists;
use crate::model::target::Target;
use crate::source::language::Language;

/// One command, and what it turned out to be.
#[derive(Debug, Clone)]
pub struct Step {
    /// Shell text that runs just this step, in `scope`.
    pub source: String,
    pub scope: Scope,
    pub kind: StepKind,
    /// What keeps its failure from failing what contains it.
    pub hidden_by: Option<Hiding>,
    /// For a simple command of a shell script, what its failure means to that script.
    pub on_failure: OnFailure,
    /// `None` for any other step.
    pub turn: Option<Turn>,
    /// What joins it to the step after it.
    pub then: Joint,
}

#[derive(Debug, Clone)]
pub enum StepKind {
    Tests(Box<RunnerCall>),
    /// It runs these steps, in order.
    Wrapper(Via, Vec<Step>),
    NonTest(NonTestCommand),
    /// A program that we know nothing about.
    Unknown(ProgramCall),
    /// It names a script, target or file that is not there.
    Missing(String),
    /// It starts a script or target that is already running.
    Cycle,
}

/// How a wrapper holds its steps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Via {
    /// Steps that simply run one after the other.
    Sequence,
    /// Steps that run side by side, so that any of them may have failed.
    Parallel,
    /// Steps that may not run, or run many times: an `if`, a loop, what follows `||`.
    Branches,
    /// A script of npm, Composer or Deno, which gets the arguments of its call.
    Script,
    /// The same script in several packages.
    FanOut,
    /// The same step in several environments, until it fails in one.
    Matrix,
    /// A make target, just recipe or Task task.
    Recipe {
        /// The tool would skip it as up to date.
        skippable: bool,
    },
    /// A shell script of the project's own.
    ScriptFile,
    /// The `$(...)` of a command, and then the command.
    Substitution,
    /// The call of a shell function, and the command that it is given to run. Only `--checks` tells these apart.
    Function,
}

/// Where and with what a command runs, beyond what the outermost command was started with.
#[derive(Debug, Clone, PartialEq)]
pub struct Scope {
    pub dir: PathBuf,
    /// False after a `cd` to a computed folder; `dir` is then the last one known.
    pub dir_is_known: bool,
    /// In the order in which they were set.
    pub variables: Vec<Variable>,
    /// The words of prefixes such as `uv run` or `c8` through which it is started.
    pub launcher: Vec<Word>,
    /// The folders that script runners put in front of `PATH`.
    pub bins: Vec<PathBuf>,
    /// What the run adds to our own environment for the outermost command.
    pub run_env: Arc<BTreeMap<String, String>>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    pub name: String,
    pub value: Word,
    pub exported: bool,
    /// Where it was set.
    pub dir: PathBuf,
}

impl Scope {
    pub fn new(dir: &Path) -> Self {
        Self {
            dir: dir.to_owned(),
            dir_is_known: true,
            variables: Vec::new(),
            launcher: Vec::new(),
            bins: Vec::new(),
            run_env: Arc::default(),
        }
    }

    /// What a copy of it costs.
    pub fn cost(&self) -> usize {
        let words = (self.variables.iter().map(|variable| &variable.value)).chain(&self.launcher);
        let names = self.variables.iter().map(|variable| &variable.name);
        let dirs = (self.variables.iter().map(|variable| &variable.dir)).chain(&self.bins);
        let paths = dirs.chain([&self.dir]).map(|dir| dir.as_os_str().len());
        crate::base::budget::cost(words.flat_map(|word| [&word.text, &word.raw]).chain(names))
            + paths.sum::<usize>()
    }

    pub fn in_dir(&self, dir: impl AsRef<Path>) -> Self {
        Self {
            dir: self.path(dir),
            ..self.clone()
        }
    }

    /// `path` as a command here means it.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        crate::base::files::normalize(&self.dir.join(path))
    }

    pub fn export(&mut self, (name, value): (String, Word)) {
        self.variables.push(Variable {
            name,
            value,
            exported: true,
            dir: self.dir.clone(),
        });
    }

    pub fn variable(&self, name: &str) -> Option<&Word> {
        self.variables
            .iter()
            .rfind(|variable| variable.name == name)
            .map(|variable| &variable.value)
    }

    /// The value that the outermost command starts with.
    pub fn inherited(&self, name: &str) -> Option<String> {
        let own = || Some(std::env::var_os(name)?.to_string_lossy().into_owned());
        self.run_env.get(name).cloned().or_else(own)
    }

    /// The value that a program here sees, wherever it was set.
    pub fn value(&self, name: &str) -> Option<String> {
        let set = self.variable(name).map(|value| value.text.clone());
        set.or_else(|| self.inherited(name))
    }
}

pub const SHELLS: &str = "sh bash dash zsh";

/// A program and its arguments.
#[derive(Debug, Clone, PartialEq)]
pub struct ProgramCall {
    pub words: Vec<Word>,
    pub scope: Scope,
}

impl ProgramCall {
    /// The program's name, without folder, version or the ending of a script.
    pub fn program(&self) -> &str {
        let path = self.words.first().map_or("", |word| &word.text);
        let name = path.rsplit('/').next().unwrap_or(path);
        let name = name.split('@').next().unwrap_or(name);
        // In `${PREFIX}ruff`, the variable is a folder.
        let name = name
            .rsplit_once('}')
            .map(|(_, rest)| rest)
            .filter(|rest| rest.starts_with(char::is_alphabetic))
            .unwrap_or(name);
        let is_installed = path.contains("node_modules/") || name.ends_with(".phar");
        match name.split('.').next() {
            Some("python" | "python2" | "python3" | "pypy3") => "python",
            Some(stem) if is_installed => stem.trim_start_matches('_'),
            _ => name,
        }
    }

    /// Whether its program runs the script that it is given.
    pub fn is_interpreter(&self) -> bool {
        lists(SHELLS, self.program()) || Language::run_by(self.program()).is_some()
    }

    pub fn arguments(&self) -> &[Word] {
        self.words.get(1..).unwrap_or_default()
    }

    /// Whether one of `words` is among its arguments.
    pub fn has(&self, words: &str) -> bool {
        self.arguments().iter().any(|word| lists(words, &word.text))
    }

    /// If the call starts with `command`, such as `cargo test`, the number of its words.
    pub fn starts_with(&self, command: &str) -> Option<usize> {
        let mut parts = command.split(' ');
        let mut given = self.arguments().iter();
        let matches = parts.next() == Some(self.program())
            && parts.all(|part| given.next().is_some_and(|word| word == part));
        matches.then(|| command.split(' ').count())
    }

    /// The arguments that follow the first `skip` words; the options in `valued` take a value.
    pub fn parse(&self, skip: usize, valued: &str) -> Arguments {
        Arguments::parse(self.words.get(skip..).unwrap_or_default(), valued)
    }

    pub fn text(&self) -> String {
        shell::join(&self.words)
    }
}

/// A command that runs tests.
#[derive(Debug, Clone)]
pub struct RunnerCall {
    /// `None` for a program of the project's own, whose tests cannot be seen.
    pub runner: Option<&'static dyn Runner>,
    pub command: ProgramCall,
    /// `None` if it may run tests in any language.
    pub language: Option<Language>,
    pub intent: Intent,
    pub selection: CallSelection,
    /// The runner's own arguments: the end of the call's words.
    pub arguments: Arguments,
}

impl RunnerCall {
    /// Its runner's options that choose tests by name.
    pub fn name_filters(&self) -> &'static str {
        (self.runner).map_or("", |runner| runner.profile().name_filters)
    }

    pub fn dir(&self) -> &Path {
        &self.command.scope.dir
    }

    /// `path` as an argument of this call means it.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.command.scope.path(path)
    }

    /// The paths that it is pointed at; its folder if there are none.
    pub fn roots(&self) -> Vec<&Path> {
        match &self.selection.paths[..] {
            [] => vec![&self.command.scope.dir],
            paths => paths.iter().map(PathBuf::as_path).collect(),
        }
    }

    /// The words before the runner's own arguments.
    pub fn program_words(&self) -> Vec<Word> {
        self.without(|_| true)
    }

    /// The call's words, less the arguments that are `unwanted`.
    pub fn without(&self, unwanted: impl Fn(&Argument) -> bool) -> Vec<Word> {
        let own: usize = self.arguments.iter().map(|(_, words)| words.len()).sum();
        let mut words = self.command.words[..self.command.words.len() - own].to_vec();
        words.extend(self.arguments.words_where(|argument| !unwanted(argument)));
        words
    }

    /// The call's words, less the options in `dropped`, and with `added` after the runner's own arguments.
    pub fn with_options(&self, dropped: &str, added: &[impl AsRef<str>]) -> Vec<Word> {
        let mut words = self.without(|argument| argument.is_option(dropped));
        let passed_on = words.iter().position(|word| word == "--");
        let at = passed_on.unwrap_or(words.len());
        words.splice(at..at, Word::literals(added));
        words
    }

    /// Whether `argument` is one of its paths, or a variable that may hold some.
    pub fn is_path(&self, argument: &Argument) -> bool {
        matches!(argument, Argument::Operand(word) if word.expands || self.selection.paths.contains(&self.command.scope.path(&word.text)))
    }

    /// `file` as an argument of this call.
    pub fn path_word(&self, file: &Path) -> Word {
        path_word(file, &self.command.scope.dir)
    }

    /// The files of `targets`, which are sorted, each once.
    pub fn file_words(&self, targets: &[&Target]) -> Vec<Word> {
        let files = targets.iter().map(|target| &target.file).dedup();
        files.map(|file| self.path_word(file)).collect()
    }

    /// Whether it needs a browser or a running application.
    pub fn is_end_to_end(&self) -> bool {
        self.runner
            .is_some_and(|runner| runner.profile().end_to_end)
    }
}

impl Step {
    pub fn new(source: impl Into<String>, scope: &Scope, kind: StepKind) -> Self {
        Self {
            source: source.into(),
            scope: scope.clone(),
            kind,
            hidden_by: None,
            on_failure: OnFailure::Fails,
            turn: None,
            then: Joint::And,
        }
    }

    pub fn wrapping(source: impl Into<String>, scope: &Scope, via: Via, steps: Vec<Self>) -> Self {
        Self::new(source, scope, StepKind::Wrapper(via, steps))
    }

    /// `steps` in the groups that `|` and `||` tie together.
    pub fn chains(steps: &[Self]) -> impl Iterator<Item = &[Self]> {
        steps.split_inclusive(|step| !matches!(step.then, Joint::Pipe | Joint::Or))
    }

    /// The shell text of `steps`, with the joints between them.
    pub fn text_of(steps: &[Self]) -> String {
        let mut pieces = Vec::from_iter(steps.iter().flat_map(|it| [&*it.source, it.then.text()]));
        pieces.pop();
        pieces.concat()
    }

    /// `None` unless it is a wrapper.
    pub fn via(&self) -> Option<Via> {
        match self.kind {
            StepKind::Wrapper(via, _) => Some(via),
            _ => None,
        }
    }

    pub fn non_test(&self) -> Option<NonTestCommand> {
        match self.kind {
            StepKind::NonTest(non_test) => Some(non_test),
            _ => None,
        }
    }

    pub fn children(&self) -> &[Step] {
        match &self.kind {
            StepKind::Wrapper(_, steps) => steps,
            _ => &[],
        }
    }

    /// Its children that come before `child`.
    pub fn before(&self, child: &Step) -> &[Step] {
        let mut parts = self.children().split(|step| std::ptr::eq(step, child));
        parts.next().unwrap_or_default()
    }

    /// This step and all below it, in the order in which they start.
    pub fn walk(&self) -> impl Iterator<Item = &Step> {
        self.walk_where(|_| true)
    }

    /// The steps of [`Step::walk`] that run whenever this one does.
    pub fn certain(&self) -> impl Iterator<Item = &Step> {
        self.walk_where(|step| !matches!(step.via(), Some(Via::Branches | Via::ScriptFile)))
    }

    fn walk_where(&self, enter: fn(&Step) -> bool) -> impl Iterator<Item = &Step> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let step = pending.pop()?;
            pending.extend(step.children().iter().rev().filter(|_| enter(step)));
            Some(step)
        })
    }

    pub fn runner_calls(&self) -> impl Iterator<Item = &RunnerCall> {
        self.walk().filter_map(Self::runner_call)
    }

    /// Those of [`Step::runner_calls`] that stand in no branch or loop.
    pub fn unconditional_calls(&self) -> impl Iterator<Item = &RunnerCall> {
        self.walk_where(|step| step.via() != Some(Via::Branches))
            .filter_map(Self::runner_call)
    }

    fn runner_call(&self) -> Option<&RunnerCall> {
        match &self.kind {
            StepKind::Tests(call) => Some(call),
            _ => None,
        }
    }

    pub fn runs_tests(&self) -> bool {
        self.runner_calls().next().is_some()
    }

    /// Whether a step below is a command of this sort.
    pub fn does(&self, is_of_sort: impl Fn(NonTestCommand) -> bool) -> bool {
        self.walk().filter_map(Self::non_test).any(is_of_sort)
    }

    pub fn publishes(&self) -> bool {
        self.does(|it| it == NonTestCommand::Publish)
    }

    /// The first step below that is such a command.
    pub fn doing(&self, non_test: NonTestCommand) -> Option<&Step> {
        self.walk().find(|step| step.non_test() == Some(non_test))
    }
}

/// `file` as an argument of a command in `dir`; it never looks like an option.
pub fn path_word(file: &Path, dir: &Path) -> Word {
    let relative = crate::base::files::relative(file, dir);
    let relative = relative.to_string_lossy();
    let is_option_like = relative.starts_with(['-', '@', '+', '!']);
    let dot = if is_option_like { "./" } else { "" };
    Word::literal(&format!("{dot}{relative}"))
}
