//! mise: its tasks, and `mise exec`.

use std::rc::Rc;

use crate::base::shell::{self, Word};
use crate::base::words::lists;
use crate::command::follow::Followed;
use crate::command::{Follower, custom};
use crate::project::manifest::folders_up_to_repo;
use crate::project::manifest::mise::MiseTasks;
use crate::runners::arguments::{Arguments, first_operand};
use crate::runners::{NonTestCommand, ProgramCall, Scope, Step, StepKind, Via};

const VALUED: &str = "-C --cd -E --env -j --jobs -o --output -s --shell -t --tool --timeout";

/// These come before a task of the same name, unless `run` is said.
const PROVISIONING: &str = "install i use u upgrade up prepare trust";

pub fn follow(follower: &mut Follower, call: &ProgramCall) -> Followed<Option<StepKind>> {
    if call.program() != "mise" {
        return Ok(None);
    }
    let (mut options, mut rest, mut is_run) = (Vec::new(), call.arguments(), false);
    loop {
        let (own, after) = rest.split_at(first_operand(rest, VALUED).unwrap_or(rest.len()));
        options.extend_from_slice(own);
        rest = after;
        match rest.split_first() {
            Some((word, after)) if !is_run && lists("run r tasks", &word.text) => {
                (rest, is_run) = (after, word != "tasks");
            }
            _ => break,
        }
    }
    let options = Arguments::parse(&options, VALUED);
    let scope =
        (options.values("-C --cd")).fold(call.scope.clone(), |scope, dir| scope.in_dir(dir));
    let first = rest.first().map_or("", |word| &word.text);
    if options.has("-n --dry-run") {
        return Ok(Some(StepKind::NonTest(NonTestCommand::Idle)));
    } else if !is_run && lists(PROVISIONING, first) {
        return Ok(Some(StepKind::NonTest(NonTestCommand::Provision)));
    } else if !is_run && lists("exec x", first) {
        return exec(follower, call).map(Some);
    } else if !is_run && defining(follower, first, &scope)?.is_none() {
        return Ok(None);
    }
    let is_forced = options.has("-f --force");
    let mut steps = Vec::new();
    for words in rest.split(|word| word == ":::") {
        steps.extend(tasks(follower, words, &scope, is_forced)?);
    }
    Ok(Some(super::in_order(steps)))
}

/// `mise exec [TOOL]... -- COMMAND`.
fn exec(follower: &mut Follower, call: &ProgramCall) -> Followed<StepKind> {
    let end = call.words.iter().position(|word| word == "--");
    let Some(end) = end.filter(|end| end + 1 < call.words.len()) else {
        return Ok(custom::judge(call.clone()));
    };
    let mut inner = call.clone();
    inner.scope.launcher.extend(inner.words.drain(..=end));
    follower.inside(&call.scope.dir, &call.text(), |it| it.call(inner))
}

/// The nearest tasks from `scope` upwards that have `name`.
fn defining(follower: &mut Follower, name: &str, scope: &Scope) -> Followed<Option<Rc<MiseTasks>>> {
    for dir in folders_up_to_repo(&scope.dir) {
        let tasks = follower.mise_tasks(dir)?;
        if tasks.recipe(name, "").is_some() {
            return Ok(Some(tasks));
        }
    }
    Ok(None)
}

/// `words` are the name of a task, or a pattern for several, and then its arguments.
fn tasks(
    follower: &mut Follower,
    words: &[Word],
    scope: &Scope,
    is_forced: bool,
) -> Followed<Vec<Step>> {
    let name = words.first().map_or("default", |word| &word.text);
    let arguments = shell::join(words.iter().skip(1).filter(|word| *word != "--"));
    // In a monorepo, `//api:test` is a task of that folder, and `:test` one of the current folder.
    let (scope, name) = match name.strip_prefix("//").and_then(|it| it.split_once(':')) {
        Some((folder, name)) => {
            let root = folders_up_to_repo(&scope.dir).last().unwrap_or(&scope.dir);
            (scope.in_dir(root.join(folder)), name)
        }
        None => (scope.clone(), name.trim_start_matches(':')),
    };
    let mut names = vec![name.to_owned()];
    if name.contains(['*', '{']) {
        let is_wanted = super::matcher(name, ':');
        let own = follower.mise_tasks(&scope.dir)?;
        names = (own
            .names()
            .filter(|name| is_wanted(name))
            .map(str::to_owned))
        .collect();
    }
    let step = |name: &String| task(follower, name, &arguments, &scope, is_forced);
    names.iter().map(step).collect()
}

fn task(
    follower: &mut Follower,
    name: &str,
    arguments: &str,
    scope: &Scope,
    is_forced: bool,
) -> Followed<Step> {
    follower.spend(scope.cost())?;
    let source = format!("mise run {} {arguments}", shell::quote(name));
    let source = source.trim_end();
    let found = defining(follower, name, scope)?.filter(|_| scope.dir.is_dir());
    let Some((recipe, own)) = found.and_then(|it| Some((it.recipe(name, arguments)?, it))) else {
        // A task may also come from the user's settings, or from another repo.
        let words = ["mise", "run", name].map(Word::literal).to_vec();
        let unknown = ProgramCall {
            words,
            scope: scope.clone(),
        };
        return Ok(Step::new(source, scope, custom::judge(unknown)));
    };
    let outer = scope.in_dir(&own.root);
    let file = own.file.as_deref().unwrap_or(&own.root);
    let kind = follower.inside(file, source, |follower| {
        let mut needs = Vec::new();
        for need in &recipe.needs {
            let words: Vec<Word> = need.split_whitespace().map(Word::literal).collect();
            needs.extend(tasks(follower, &words, &outer, is_forced)?);
        }
        // A line that is run apart from its task still needs the project's tools and variables.
        let mut inner = outer.clone();
        let launcher = ["mise", "exec", "--"].map(Word::literal);
        if !inner.launcher.ends_with(&launcher) {
            inner.launcher.extend(launcher);
        }
        let skippable = !is_forced && own.may_skip(name);
        let steps = super::recipe_steps(follower, name, &recipe, needs, &inner)?;
        Ok(StepKind::Wrapper(Via::Recipe { skippable }, steps))
    })?;
    Ok(Step::new(source, scope, kind))
}
