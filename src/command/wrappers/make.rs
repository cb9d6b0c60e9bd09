//! make.

use std::collections::BTreeSet;
use std::path::Path;

use super::make_flags::{IDLE, IGNORING};
use crate::base::shell::{self, Word};
use crate::command::Follower;
use crate::command::follow::Followed;
use crate::project::manifest::first_present;
use crate::project::manifest::makefile::{self, Makefile};
use crate::runners::{Hiding, NonTestCommand, ProgramCall, Scope, Step, StepKind, Via};

pub fn follow(follower: &mut Follower, call: &ProgramCall) -> Followed<Option<StepKind>> {
    if !["make", "gmake"].contains(&call.program()) {
        return Ok(None);
    }
    let arguments = call.parse(1, "-C --directory -f --file -I -j -l -o -W");
    if IDLE.are_among(call.arguments()) {
        return Ok(Some(StepKind::NonTest(NonTestCommand::Idle)));
    }
    let scope = arguments
        .values("-C --directory")
        .fold(call.scope.clone(), |scope, dir| scope.in_dir(dir));
    let named = arguments.value("-f --file");
    let names = named
        .as_ref()
        .map_or(makefile::FILE_NAMES, std::slice::from_ref);
    let Some(file) = first_present(&scope.dir, names) else {
        let is_computed = !scope.dir_is_known || call.words.iter().any(|word| word.expands);
        return Ok((!is_computed).then(|| StepKind::Missing("a Makefile".to_owned())));
    };
    // After `cd $(PART)`, a recipe means another Makefile than its own.
    if !scope.dir_is_known && follower.file() == file {
        return Ok(None);
    }
    let (overrides, goals): (Vec<&Word>, Vec<&Word>) = arguments
        .operands()
        .partition(|word| word.assignment().is_some());
    // `make test-$shell` is not the default goal.
    if !goals.is_empty()
        && goals
            .iter()
            .all(|goal| goal.expands && goal.text.starts_with("test"))
    {
        return Ok(None);
    }
    let values: Vec<(String, String)> = overrides
        .iter()
        .filter_map(|word| word.assignment())
        .map(|(name, value)| (name, value.text))
        .collect();
    let makefile = follower.makefile(&file, &scope.dir, &values)?;
    makefile.check()?;

    // `-j` takes a number, but may also stand bare before a goal.
    let after_jobs = arguments
        .values("-j")
        .filter(|value| makefile.recipe(value).is_some());
    let mut goals: Vec<String> = after_jobs
        .chain(
            goals
                .iter()
                .filter(|goal| !goal.expands)
                .map(|goal| goal.text.as_str()),
        )
        .map(str::to_owned)
        .collect();
    if goals.is_empty() {
        goals.extend(makefile.default_goal());
    }
    let file_option = named
        .map(|file| format!(" -f {}", shell::quote(file)))
        .unwrap_or_default();
    let mut run = MakeCall {
        makefile: &makefile,
        file: &file,
        scope: &scope,
        command: format!("make{file_option} {}", shell::join(overrides))
            .trim_end()
            .to_owned(),
        forced: arguments.has("-B --always-make")
            || scope
                .variable("MAKEFLAGS")
                .is_some_and(|flags| flags == "B"),
        made: BTreeSet::new(),
    };
    let mut steps = Vec::new();
    for goal in &goals {
        follower.spend(scope.cost())?;
        let missing = StepKind::Missing(format!("the target `{goal}`"));
        let missing = || Step::new(goal, &scope, missing);
        let hidden_by = IGNORING
            .are_among(call.arguments())
            .then_some(Hiding::IgnoredErrors);
        steps.push(Step {
            hidden_by,
            ..run.target(follower, goal)?.unwrap_or_else(missing)
        });
    }
    Ok(Some(StepKind::Wrapper(Via::Sequence, steps)))
}

/// One invocation of `make`.
struct MakeCall<'a> {
    makefile: &'a Makefile,
    file: &'a Path,
    scope: &'a Scope,
    /// The invocation without its goals.
    command: String,
    forced: bool,
    /// `make` makes each target once, which also breaks cycles among prerequisites.
    made: BTreeSet<String>,
}

impl MakeCall<'_> {
    fn target(&mut self, follower: &mut Follower, target: &str) -> Followed<Option<Step>> {
        follower.spend(self.makefile.lookup_cost())?;
        let Some(recipe) = self.makefile.recipe(target) else {
            return Ok(None);
        };
        let source = format!("{} {}", self.command, shell::quote(target));
        self.made.insert(target.to_owned());
        let kind = follower.inside(self.file, &source, |follower| {
            let mut needs = Vec::new();
            for need in &recipe.needs {
                if !self.made.contains(need) {
                    needs.extend(self.target(follower, need)?);
                }
            }
            let skippable = !self.forced && self.makefile.is_shadowed(target);
            // The rule for a file such as `test/a.o` builds it, whatever its name promises.
            let name = if target.contains(['/', '.']) {
                ""
            } else {
                target
            };
            Ok(StepKind::Wrapper(
                Via::Recipe { skippable },
                super::recipe_steps(follower, name, &recipe, needs, self.scope)?,
            ))
        })?;
        Ok(Some(Step::new(source, self.scope, kind)))
    }
}
