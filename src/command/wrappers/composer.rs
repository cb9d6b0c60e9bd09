//! The scripts of `composer.json`.

use crate::command::Follower;
use crate::command::follow::Followed;
use crate::project::manifest::yaml;
use crate::runners::{ProgramCall, StepKind, Via};

pub fn follow(follower: &mut Follower, call: &ProgramCall) -> Followed<Option<StepKind>> {
    if call.program() != "composer" {
        return Ok(None);
    }
    let parsed = call.parse(1, "");
    let mut operands = parsed.operand_texts();
    let Some(name) = operands.find(|word| !["run", "run-script"].contains(word)) else {
        return Ok(None);
    };
    let file = call.scope.path("composer.json");
    let manifest = follower.json(&file)?;
    let lines: Vec<&str> = yaml::items(&manifest["scripts"][name])
        .into_iter()
        .filter_map(|line| line.as_str())
        .collect();
    if lines.is_empty() {
        return Ok(name
            .contains("test")
            .then(|| StepKind::Missing(format!("the script `{name}`"))));
    }
    // `Class::method` is a PHP callback, and `@name` another script.
    let commands = lines
        .iter()
        .filter(|line| !line.contains("::") || line.contains(' '))
        .map(|line| match line.strip_prefix('@') {
            Some(line) if line.starts_with("php ") || line.starts_with("composer ") => {
                line.to_owned()
            }
            Some(line) => line
                .strip_prefix("putenv ")
                .map_or(format!("composer {line}"), |variable| {
                    format!("export {variable}")
                }),
            None => (*line).to_owned(),
        });
    let body = commands.collect::<Vec<_>>().join(" && ");
    let arguments = call
        .words
        .splitn(2, |word| word == "--")
        .nth(1)
        .unwrap_or_default();
    let mut scope = call.scope.clone();
    scope.bins.push(scope.path("vendor/bin"));
    let follow_body = |follower: &mut Follower| {
        Ok(StepKind::Wrapper(
            Via::Script,
            super::script_steps(follower, name, &body, arguments, &scope)?,
        ))
    };
    follower.inside(&file, name, follow_body).map(Some)
}
