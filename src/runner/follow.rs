//! Follows shell text down to the programs that it starts.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::step::Variable;
use super::{Call, Chore, Kind, Scope, Step, Via, chore, custom, launcher, tools, wrappers};
use crate::error::InputError;
use crate::manifest::makefile::Makefile;
use crate::manifest::package::Package;
use crate::shell::{self, Item, Joint, Node, Simple, Word};

/// Bounds for scripts and targets that call each other. What lies beyond is an error.
const MAX_DEPTH: usize = 64;
const MAX_STEPS: usize = 50_000;

pub type Followed<T> = Result<T, InputError>;

type MakefileKey = (PathBuf, PathBuf, Vec<(String, String)>);

/// Reads each manifest once, however many commands lead through it.
#[derive(Default)]
pub struct Follower {
    packages: HashMap<PathBuf, Option<Rc<Package>>>,
    makefiles: HashMap<MakefileKey, Rc<Makefile>>,
    /// The scripts and targets that are being followed: a file, and a name in it.
    open: Vec<(PathBuf, String)>,
    steps: usize,
    /// See [`Follower::thorough`].
    pub(super) is_thorough: bool,
}

/// The state of one shell while its commands are read.
#[derive(Clone)]
struct Shell {
    scope: Scope,
    /// What `"$@"` stands for.
    arguments: Vec<Word>,
    stops_on_failure: bool,
    pipes_fail: bool,
}

impl Follower {
    /// One that also shows what `$(...)` runs, and the inside of scripts that start no test runner.
    pub fn thorough() -> Self {
        Self {
            is_thorough: true,
            ..Self::default()
        }
    }

    /// What `command` runs when `/bin/sh -c` starts it in `dir`.
    pub fn follow(&mut self, command: &str, dir: &Path) -> Followed<Step> {
        self.steps = 0;
        let scope = Scope::new(dir);
        let steps = self.script(command, &scope, "", &[])?;
        Ok(Step::new(
            command,
            &scope,
            Kind::Wrapper(Via::Sequence, steps),
        ))
    }

    pub fn package(&mut self, dir: &Path) -> Followed<Option<Rc<Package>>> {
        if let Some(known) = self.packages.get(dir) {
            return Ok(known.clone());
        }
        let package = Package::read(dir)?.map(Rc::new);
        self.packages.insert(dir.to_owned(), package.clone());
        Ok(package)
    }

    pub fn makefile(
        &mut self,
        file: &Path,
        dir: &Path,
        overrides: &[(String, String)],
    ) -> Followed<Rc<Makefile>> {
        let key = (file.to_owned(), dir.to_owned(), overrides.to_vec());
        if let Some(known) = self.makefiles.get(&key) {
            return Ok(Rc::clone(known));
        }
        let makefile = Rc::new(Makefile::read(file, dir, overrides)?);
        self.makefiles.insert(key, Rc::clone(&makefile));
        Ok(makefile)
    }

    /// Runs `follow` as the inside of the script or target `name` of `file`, unless that closes a cycle.
    pub(super) fn inside(
        &mut self,
        file: &Path,
        name: &str,
        follow: impl FnOnce(&mut Self) -> Followed<Kind>,
    ) -> Followed<Kind> {
        let key = (file.to_owned(), name.to_owned());
        if self.open.contains(&key) {
            return Ok(Kind::Cycle);
        }
        self.steps += 1;
        if self.open.len() >= MAX_DEPTH || self.steps > MAX_STEPS {
            let cause = format!(
                "`{name}` is past the limit of {MAX_DEPTH} levels or {MAX_STEPS} calls of scripts and targets"
            );
            return Err(InputError::new(
                file,
                cause,
                "Give the test command with --command.",
            ));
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
        let Some(items) = shell::parse(text) else {
            let call = Call {
                words: vec![Word {
                    expands: true,
                    ..Word::literal(text)
                }],
                scope: scope.clone(),
            };
            return Ok(vec![Step::new(text, scope, Kind::Unknown(call))]);
        };
        let mut shell = Shell {
            scope: scope.clone(),
            arguments: arguments.to_vec(),
            stops_on_failure: false,
            pipes_fail: false,
        };
        shell.scope.variables.retain(|variable| variable.exported);
        shell.set(options.split_whitespace());
        self.list(&items, &mut shell)
    }

    fn list(&mut self, items: &[Item], shell: &mut Shell) -> Followed<Vec<Step>> {
        let mut steps = Vec::new();
        let mut before = Joint::Sequence;
        for (index, item) in items.iter().enumerate() {
            let scope = shell.scope.clone();
            let kind = match &item.node {
                Node::Simple(simple) => {
                    let kind = self.simple(simple, shell)?;
                    self.with_substitutions(item, &scope, kind)?
                }
                Node::Subshell(items) => Some(Kind::Wrapper(
                    Via::Sequence,
                    self.list(items, &mut shell.clone())?,
                )),
                Node::Group(items) => Some(Kind::Wrapper(Via::Sequence, self.list(items, shell)?)),
                Node::Branches(items) => {
                    let mut steps = self.list(items, &mut shell.clone())?;
                    // What stands next may be another branch, and so hides nothing.
                    for step in &mut steps {
                        step.hidden_by.take_if(|piece| piece.starts_with(';'));
                    }
                    if let Some(head) = shell.forgetful_loop(item) {
                        for step in &mut steps {
                            step.hidden_by.get_or_insert_with(|| head.to_owned());
                        }
                    }
                    Some(Kind::Wrapper(Via::Branches, steps))
                }
            };
            if let Some(kind) = kind {
                let mut step = Step::new(&item.source, &scope, kind);
                if before == Joint::Or {
                    step = Step::new(
                        &item.source,
                        &scope,
                        Kind::Wrapper(Via::Branches, vec![step]),
                    );
                }
                steps.push(Step {
                    hidden_by: shell.what_hides_failure(&items[index..]),
                    then: item.then,
                    ..step
                });
            }
            before = item.then;
        }
        Ok(steps)
    }

    /// `kind` after the steps that the command substitutions of `item` run.
    fn with_substitutions(
        &mut self,
        item: &Item,
        scope: &Scope,
        kind: Option<Kind>,
    ) -> Followed<Option<Kind>> {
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
        Ok(Some(Kind::Wrapper(Via::Substitution, steps)))
    }

    /// `None` for a command that only changes the shell's state.
    fn simple(&mut self, simple: &Simple, shell: &mut Shell) -> Followed<Option<Kind>> {
        let words: Vec<Word> = simple
            .words
            .iter()
            .flat_map(|word| shell.expand(word))
            .collect();
        let Some((program, arguments)) = words.split_first() else {
            simple
                .assignments
                .iter()
                .for_each(|assignment| shell.assign(assignment.clone()));
            return Ok(None);
        };
        match program.text.as_str() {
            "cd" | "pushd" => shell.change_dir(arguments.last()),
            "popd" => shell.change_dir(None),
            "set" => shell.set(arguments.iter().map(|word| word.text.as_str())),
            "export" => arguments.iter().for_each(|word| shell.export(word)),
            "local" | "readonly" | "declare" => arguments
                .iter()
                .filter_map(Word::assignment)
                .for_each(|pair| shell.assign(pair)),
            _ => {
                let mut scope = shell.scope.clone();
                simple
                    .assignments
                    .iter()
                    .for_each(|assignment| scope.export(assignment.clone()));
                return self.call(Call { words, scope }).map(Some);
            }
        }
        Ok(None)
    }

    pub(super) fn call(&mut self, call: Call) -> Followed<Kind> {
        let mut call = launcher::strip(call);
        if self.is_thorough
            && let [program, script, ..] = &mut call.words[..]
            && (program == "source" || program == ".")
            && !script.text.ends_with("activate")
            && call.scope.path(&script.text).is_file()
        {
            *program = Word::literal("sh");
        }
        if let Some(kind) = tools::recognize(&call) {
            return Ok(kind);
        }
        if let Some(chore) = chore::of(&call) {
            return Ok(Kind::Chore(chore));
        }
        for wrapper in wrappers::ALL {
            if let Some(kind) = wrapper(self, &call)? {
                return Ok(kind);
            }
        }
        let only_asks = call
            .arguments()
            .iter()
            .any(|word| word == "--version" || word == "--help");
        Ok(if only_asks {
            Kind::Chore(Chore::Idle)
        } else {
            custom::judge(call)
        })
    }
}

impl Shell {
    /// The words that `word` becomes where it is a variable whose value the project's files give.
    fn expand(&self, word: &Word) -> Vec<Word> {
        let value = match word.variable() {
            Some(("@" | "*", _)) => return self.arguments.clone(),
            Some((name, default)) => match self.scope.variable(name) {
                Some(value) if !value.expands => Some(value.text.as_str()),
                Some(value) => value.variable().and_then(|(_, default)| default),
                None => default.filter(|_| std::env::var_os(name).is_none()),
            },
            None => None,
        };
        match value.filter(|value| !value.contains(['$', '`', '*'])) {
            Some(value) if word.raw.starts_with('"') => vec![Word::literal(value)],
            Some(value) => value.split_whitespace().map(Word::literal).collect(),
            None => vec![word.clone()],
        }
    }

    fn assign(&mut self, (name, value): (String, Word)) {
        let exported = std::env::var_os(&name).is_some()
            || self
                .scope
                .variables
                .iter()
                .any(|old| old.name == name && old.exported);
        self.scope.variables.push(Variable {
            name,
            value,
            exported,
            dir: self.scope.dir.clone(),
        });
    }

    fn export(&mut self, word: &Word) {
        match word.assignment() {
            Some(assignment) => self.scope.export(assignment),
            None => self
                .scope
                .variables
                .iter_mut()
                .filter(|old| old.name == word.text)
                .for_each(|old| old.exported = true),
        }
    }

    fn change_dir(&mut self, to: Option<&Word>) {
        match to.filter(|dir| !dir.expands && dir.text != "-" && !dir.text.starts_with('~')) {
            Some(dir) => self.scope.dir = self.scope.path(&dir.text),
            None => self.scope.dir_is_known = false,
        }
    }

    fn set<'a>(&mut self, options: impl Iterator<Item = &'a str>) {
        let mut on = true;
        for option in options {
            if let Some(letters) = option
                .strip_prefix(['-', '+'])
                .filter(|letters| !letters.starts_with('-'))
            {
                on = option.starts_with('-');
                self.stops_on_failure = if letters.contains('e') {
                    on
                } else {
                    self.stops_on_failure
                };
            } else if option == "errexit" {
                self.stops_on_failure = on;
            } else if option == "pipefail" {
                self.pipes_fail = on;
            }
        }
    }

    /// The head of `item`, if it is a loop that goes on after a failure and ends with the status of its last round.
    fn forgetful_loop<'a>(&self, item: &'a Item) -> Option<&'a str> {
        let source = item.source.as_str();
        let heeds_status = self.stops_on_failure
            || source.contains("||")
            || source.contains("$?")
            || custom::mentions(source, "if exit return break");
        let head = source.split([';', '\n']).next()?;
        (source.starts_with("for ") && !heeds_status).then_some(head)
    }

    /// What in `items` turns a failure of the first into a success of the whole.
    fn what_hides_failure(&self, items: &[Item]) -> Option<String> {
        let leaves = |item: &Item| {
            custom::mentions(&item.source, "exit return false die fail abort fatal")
                && item.source != "exit 0"
                && !item.source.starts_with("echo ")
        };
        let first = items.first()?;
        if first.source.starts_with("exec ")
            || (matches!(first.node, Node::Branches(_)) && leaves(first))
        {
            return None;
        }
        let keeps_status = |item: &Item| {
            leaves(item)
                || item.source == first.source
                || item.source.contains("$?")
                || item.source.contains("PIPESTATUS")
                || item.simple().is_some_and(|simple| simple.words.is_empty())
        };
        // Far enough for any real chain, and it keeps a script of a million commands linear.
        let mut is_last_of_chain = true;
        for (item, next) in items
            .iter()
            .zip(items.iter().skip(1).map(Some).chain([None]))
            .take(64)
        {
            let hides = match (item.then, next) {
                (Joint::Background, Some(next)) if next.source.starts_with("wait $") => None,
                (Joint::Background, _) => return Some("&".to_owned()),
                (Joint::Pipe, _) if is_last_of_chain && !self.pipes_fail => next.filter(|_| {
                    !items
                        .iter()
                        .take(64)
                        .any(|item| item.source.contains("PIPESTATUS"))
                }),
                (Joint::Pipe, _) => continue,
                (Joint::And, _) => {
                    is_last_of_chain = false;
                    continue;
                }
                (Joint::Sequence, _) if self.stops_on_failure && is_last_of_chain => None,
                (Joint::Or | Joint::Sequence, _) => next.filter(|next| !keeps_status(next)),
            };
            return hides.map(|next| format!("{} {}", item.then.text().trim(), next.source));
        }
        None
    }
}
