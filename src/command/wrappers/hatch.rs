//! `hatch run`, which runs a script or a program in one of the project's environments.

use crate::base::shell::{self, Word};
use crate::command::Follower;
use crate::command::follow::Followed;
use crate::project::manifest::hatch::HatchEnvironment;
use crate::project::manifest::{Recipe, RecipeLine};
use crate::runners::arguments::{Arguments, first_operand};
use crate::runners::python::hatch;
use crate::runners::{ProgramCall, Step, StepKind, Via};

/// The options of `hatch env run` that take a value.
const VALUED: &str = "-e --env -i --include -x --exclude -f --filter";

pub fn follow(follower: &mut Follower, call: &ProgramCall) -> Followed<Option<StepKind>> {
    let Some((launcher, words)) = split(call) else {
        return Ok(None);
    };
    let options = Arguments::parse(&launcher, VALUED);
    let name = options.values("-e --env").last().map(str::to_owned);
    let name = name.or_else(|| call.scope.value("HATCH_ENV"));
    let name = name.as_deref().unwrap_or("default");
    let environment = HatchEnvironment::read(&call.scope.dir, name);
    let mut scope = call.scope.clone();
    scope.launcher.extend(launcher);

    let script = &words[0].text;
    let kind = match environment.script(script) {
        None => follower.call(ProgramCall { words, scope })?,
        Some(lines) => {
            let arguments = Some(shell::join(&words[1..])).filter(|text| !text.is_empty());
            let line = |line: &String| RecipeLine {
                script: environment.fill(
                    line.trim_start_matches("- "),
                    arguments.as_deref(),
                    |name| scope.value(name),
                ),
                ignores_failure: line.starts_with("- "),
                ..RecipeLine::default()
            };
            let recipe = Recipe {
                lines: lines.iter().map(line).collect(),
                ..Recipe::default()
            };
            follower.inside(&environment.file, &format!("{name}:{script}"), |follower| {
                let steps = super::recipe_steps(follower, script, &recipe, Vec::new(), &scope)?;
                Ok(StepKind::Wrapper(Via::Script, steps))
            })?
        }
    };
    Ok(Some(
        match environment.has_matrix() && !name.contains('.') {
            true => StepKind::Wrapper(Via::Matrix, vec![Step::new(call.text(), &call.scope, kind)]),
            false => kind,
        },
    ))
}

/// The words that would start any program in the same environment, and the command, which is not empty.
fn split(call: &ProgramCall) -> Option<(Vec<Word>, Vec<Word>)> {
    let at = hatch::subcommand(call)?;
    let is_command = |word: &Word| !word.text.starts_with(['+', '-']);
    let start = match &call.words[at..] {
        [run, rest @ ..] if run == "run" => at + 1 + rest.iter().position(is_command)?,
        [env, run, rest @ ..] if env == "env" && run == "run" => {
            at + 2 + first_operand(rest, VALUED)?
        }
        _ => return None,
    };
    let (mut launcher, mut words) = (call.words[..start].to_vec(), call.words[start..].to_vec());
    if call.words[at] == *"env" {
        launcher.retain(|word| word != "--");
        launcher.push(Word::literal("--"));
    } else if let Some((name, command)) = call.words[start].text.rsplit_once(':') {
        launcher.splice(at..at, ["-e", name].map(Word::literal));
        words[0] = Word::literal(command);
    }
    Some((launcher, words))
}
