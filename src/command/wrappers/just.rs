//! just.

use std::path::Path;

use crate::base::shell::{self, Word};
use crate::command::Follower;
use crate::command::follow::Followed;
use crate::project::manifest::justfile::{self, Justfile};
use crate::project::manifest::nearest;
use crate::runners::arguments::{Arguments, split_options};
use crate::runners::{NonTestCommand, ProgramCall, Scope, Step, StepKind, Via};

pub fn follow(follower: &mut Follower, call: &ProgramCall) -> Followed<Option<StepKind>> {
    if call.program() != "just" {
        return Ok(None);
    }
    let valued = "-f --justfile --color";
    let (options, words) = split_options(call.arguments(), valued);
    let options = Arguments::parse(options, valued);
    if options.has("-l --list --summary --fmt -n --dry-run --version") {
        return Ok(Some(StepKind::NonTest(NonTestCommand::Idle)));
    }
    let named = options
        .value("-f --justfile")
        .map(|file| call.scope.path(file));
    let Some(file) = named.or_else(|| nearest(&call.scope.dir, justfile::FILE_NAMES)) else {
        return Ok(Some(StepKind::Missing("a justfile".to_owned())));
    };
    let justfile = follower.justfile(&file)?;
    let scope = call.scope.in_dir(file.parent().unwrap_or(&call.scope.dir));
    let mut words: Vec<String> = words
        .iter()
        .skip_while(|word| word.assignment().is_some())
        .map(|word| word.text.clone())
        .collect();
    if words.is_empty() {
        words.extend(justfile.default_recipe().map(str::to_owned));
    }
    Ok(Some(super::in_order(recipes(
        follower, &justfile, &file, &words, &scope,
    )?)))
}

/// `words` are recipes, each followed by the arguments that it takes.
fn recipes(
    follower: &mut Follower,
    justfile: &Justfile,
    file: &Path,
    mut words: &[String],
    scope: &Scope,
) -> Followed<Vec<Step>> {
    let mut steps = Vec::new();
    while let Some((name, rest)) = words.split_first() {
        let Some((recipe, taken)) = justfile.recipe(name, rest) else {
            let missing = format!("the recipe `{name}` with these arguments");
            steps.push(Step::new(name, scope, StepKind::Missing(missing)));
            break;
        };
        let source = format!("just {}", shell::join(&Word::literals(&words[..=taken])));
        let kind = follower.inside(file, &source, |follower| {
            let mut needs = Vec::new();
            for need in &recipe.needs {
                let words: Vec<String> = need
                    .split_whitespace()
                    .map(|word| word.trim_matches(['"', '\'']).to_owned())
                    .collect();
                let found = recipes(follower, justfile, file, &words, scope)?;
                // A recipe of a module is not read; just itself refuses one that is missing.
                needs.extend(
                    found
                        .into_iter()
                        .filter(|step| !matches!(step.kind, StepKind::Missing(_))),
                );
            }
            Ok(StepKind::Wrapper(
                Via::Recipe { skippable: false },
                super::recipe_steps(follower, name, &recipe, needs, scope)?,
            ))
        })?;
        steps.push(Step::new(source, scope, kind));
        words = &rest[taken..];
    }
    Ok(steps)
}
