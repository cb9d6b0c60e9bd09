//! Programs that run commands which the project's files define.

mod composer;
mod deno_task;
mod fan_out;
pub mod fan_out_filter;
mod hatch;
mod just;
mod make;
mod make_flags;
mod mise;
mod package;
mod parallel;
mod pixi;
mod script_hooks;
mod shell_script;
mod task;
mod task_runner;

pub use make_flags::without_no_op_flags;

use super::follow::Followed;
use super::{Follower, label};
use crate::base::glob::Glob;
use crate::base::shell::{self, Word};
use crate::project::manifest::Recipe;
use crate::runners::{Hiding, ProgramCall, Scope, Step, StepKind, Via};

/// Gives `None` for a call of another program.
type Wrapper = fn(&mut Follower, &ProgramCall) -> Followed<Option<StepKind>>;

pub const ALL: &[Wrapper] = &[
    package::follow,
    parallel::follow,
    task_runner::follow,
    make::follow,
    just::follow,
    task::follow,
    mise::follow,
    pixi::follow,
    composer::follow,
    hatch::follow,
    deno_task::follow,
    shell_script::follow,
];

/// The steps of a script's `body`, to which its runner appends `arguments` as text.
fn script_steps(
    follower: &mut Follower,
    name: &str,
    body: &str,
    arguments: &[Word],
    scope: &Scope,
) -> Followed<Vec<Step>> {
    let mut steps = follower.script(
        &format!("{body} {}", shell::join(arguments)),
        scope,
        "",
        &[],
    )?;
    label::take_name_at_its_word(name, &mut steps);
    Ok(steps)
}

/// The steps of `recipe`, after those of what it needs.
fn recipe_steps(
    follower: &mut Follower,
    name: &str,
    recipe: &Recipe,
    mut steps: Vec<Step>,
    scope: &Scope,
) -> Followed<Vec<Step>> {
    follower.spend(recipe.cost)?;
    let mut scope = scope.in_dir(recipe.dir.clone().unwrap_or_default());
    for item in recipe.env.iter().flat_map(|it| shell::parse(it)).flatten() {
        let assignments = item.simple().into_iter().flat_map(|it| &it.assignments);
        assignments.for_each(|pair| scope.export(pair.clone()));
    }
    for line in &recipe.lines {
        follower.spend(scope.cost())?;
        let inside = follower.script(&line.script, &scope, &line.options, &[])?;
        let hidden_by = line
            .ignores_failure
            .then(|| Hiding::MarkedLine(line.script.clone()));
        steps.push(Step {
            hidden_by,
            ..Step::wrapping(&line.script, &scope, Via::Sequence, inside)
        });
    }
    label::take_name_at_its_word(name, &mut steps);
    Ok(steps)
}

/// One step stands for itself; several run in order.
fn in_order(mut steps: Vec<Step>) -> StepKind {
    match steps.pop() {
        Some(only) if steps.is_empty() => only.kind,
        last => StepKind::Wrapper(Via::Sequence, steps.into_iter().chain(last).collect()),
    }
}

/// A test for the names that match `pattern`, where `*` stands for any text but `separator`.
fn matcher(pattern: &str, separator: char) -> impl Fn(&str) -> bool + use<> {
    let glob = Glob::new(&pattern.replace(separator, "/")).ok();
    move |name| (glob.as_ref()).is_some_and(|glob| glob.is_match(name.replace(separator, "/")))
}
