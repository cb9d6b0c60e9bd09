//! Task.

use std::path::Path;

use itertools::Itertools;

use crate::base::shell::{self, Word};
use crate::command::follow::Followed;
use crate::command::{Follower, custom};
use crate::project::manifest::nearest;
use crate::project::manifest::taskfile::{self, Taskfile};
use crate::runners::arguments::Arguments;
use crate::runners::{ProgramCall, Scope, Step, StepKind, Via};

const VALUED: &str = "-d --dir -o --output";

pub fn follow(follower: &mut Follower, call: &ProgramCall) -> Followed<Option<StepKind>> {
    if !["task", "go-task"].contains(&call.program()) {
        return Ok(None);
    }
    let arguments = call.parse(1, VALUED);
    let scope = arguments
        .values("-d --dir")
        .fold(call.scope.clone(), |scope, dir| scope.in_dir(dir));
    let Some(file) = nearest(&scope.dir, taskfile::FILE_NAMES) else {
        return Ok(None);
    };
    let taskfile = follower.taskfile(&file)?;
    let run = TaskCall {
        taskfile: &taskfile,
        file: &file,
        scope: scope.in_dir(file.parent().unwrap_or(&scope.dir)),
        forced: arguments.has("-f --force"),
    };
    let own = call.arguments().split(|word| word == "--").next();
    let own = Arguments::parse(own.unwrap_or_default(), VALUED);
    let mut names: Vec<&str> = own
        .operands()
        .filter(|word| word.assignment().is_none())
        .map(|word| word.text.as_str())
        .collect();
    if names.is_empty() {
        names.push("default");
    }
    let steps = names
        .iter()
        .map(|name| run.task(follower, name))
        .try_collect()?;
    Ok(Some(super::in_order(steps)))
}

/// One invocation of `task`.
struct TaskCall<'a> {
    taskfile: &'a Taskfile,
    file: &'a Path,
    scope: Scope,
    forced: bool,
}

impl TaskCall<'_> {
    fn task(&self, follower: &mut Follower, name: &str) -> Followed<Step> {
        follower.spend(self.scope.cost())?;
        let kind = match self.taskfile.recipe(name) {
            Some(recipe) => follower.inside(self.file, name, |follower| {
                let needs = recipe
                    .needs
                    .iter()
                    .map(|it| self.task(follower, it))
                    .try_collect()?;
                let steps = super::recipe_steps(follower, name, &recipe, needs, &self.scope)?;
                let skippable = !self.forced && self.taskfile.may_skip(name);
                Ok(StepKind::Wrapper(Via::Recipe { skippable }, steps))
            })?,
            None if self.taskfile.is_included(name) => custom::judge(ProgramCall {
                words: vec![Word::literal("task"), Word::literal(name)],
                scope: self.scope.clone(),
            }),
            None => StepKind::Missing(format!("the task `{name}`")),
        };
        Ok(Step::new(
            format!("task {}", shell::quote(name)),
            &self.scope,
            kind,
        ))
    }
}
