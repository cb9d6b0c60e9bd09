//! `pixi run`, which starts a task, or else a program in one of the project's environments.

use crate::base::shell::Word;
use crate::command::Follower;
use crate::command::follow::Followed;
use crate::project::manifest::folders_up_to_repo;
use crate::runners::arguments::{Arguments, first_operand};
use crate::runners::{NonTestCommand, ProgramCall, StepKind, Via};

const VALUED: &str = "-e --environment -m --manifest-path --color";

pub fn follow(follower: &mut Follower, call: &ProgramCall) -> Followed<Option<StepKind>> {
    if call.starts_with("pixi install").is_some() {
        return Ok(Some(StepKind::NonTest(NonTestCommand::Provision)));
    }
    let name_at = (call.starts_with("pixi run").or(call.starts_with("pixi r")))
        .and_then(|length| Some(length + first_operand(&call.words[length..], VALUED)?));
    let Some((own, [name, arguments @ ..])) = name_at.map(|at| call.words.split_at(at)) else {
        return Ok(None);
    };
    let options = Arguments::parse(own, VALUED);
    if options.has("-n --dry-run") {
        return Ok(Some(StepKind::NonTest(NonTestCommand::Idle)));
    }
    let start = call
        .scope
        .path(options.values("-m --manifest-path").last().unwrap_or("."));
    let mut folders = folders_up_to_repo(&start).filter(|dir| dir.is_dir());
    let workspace = folders.find_map(|dir| follower.pixi_workspace(dir).transpose());
    let workspace = workspace.transpose()?;
    let arguments = arguments
        .strip_prefix(&[Word::literal("--")])
        .unwrap_or(arguments);
    let task = (workspace
        .as_ref()
        .filter(|_| !options.has("-x --executable")))
    .and_then(|it| {
        let asked = options.values("-e --environment").last();
        let environment = asked.or_else(|| it.environment_of(&name.text))?;
        let recipe = it.recipe(environment, &name.text, arguments)?;
        Some((it, environment, recipe))
    });
    let Some((workspace, environment, recipe)) = task else {
        let mut inner = call.clone();
        inner.scope.launcher.extend(inner.words.drain(..own.len()));
        return (follower.inside(&call.scope.dir, &call.text(), |it| it.call(inner))).map(Some);
    };
    let outer = call.scope.in_dir(workspace.file.parent().unwrap_or(&start));
    let kind = follower.inside(&workspace.file, &call.text(), |follower| {
        let mut needs = Vec::new();
        for need in &recipe.needs {
            needs.extend(follower.script(&format!("pixi run {need}"), &outer, "", &[])?);
        }
        // A line that is run apart from its task still needs the environment, and must not be taken for a task.
        let names = workspace.names();
        let commands = recipe
            .lines
            .iter()
            .flat_map(|it| it.script.split(['&', ';']));
        let mut words = commands.filter_map(|command| command.split_whitespace().next());
        let mut inner = outer.clone();
        let launcher = ["pixi", "run", "-e", environment];
        inner.launcher.extend(launcher.map(Word::literal));
        if words.any(|word| names.contains(word)) {
            inner.launcher.push(Word::literal("env"));
        }
        let skippable = workspace.may_skip(environment, &name.text);
        let steps = super::recipe_steps(follower, &name.text, &recipe, needs, &inner)?;
        Ok(StepKind::Wrapper(Via::Recipe { skippable }, steps))
    })?;
    Ok(Some(kind))
}
