//! `deno task`.

use crate::base::shell;
use crate::command::Follower;
use crate::command::follow::Followed;
use crate::project::manifest::{first_present, yaml};
use crate::runners::arguments::first_operand;
use crate::runners::{ProgramCall, StepKind, Via};

pub fn follow(follower: &mut Follower, call: &ProgramCall) -> Followed<Option<StepKind>> {
    let name_at = call
        .starts_with("deno task")
        .and_then(|length| Some(length + first_operand(&call.words[length..], "")?));
    let (Some(name_at), Some(file)) = (
        name_at,
        first_present(&call.scope.dir, &["deno.json", "deno.jsonc"]),
    ) else {
        return Ok(None);
    };
    let name = &call.words[name_at].text;
    let manifest = follower.json(&file)?;
    let task = &manifest["tasks"][name];
    let needs = yaml::items(&task["dependencies"]).into_iter();
    let needs = needs.filter_map(|it| Some(format!("deno task {}", shell::quote(it.as_str()?))));
    let own = task.get("command").unwrap_or(task).as_str();
    let commands = Vec::from_iter(needs.chain(own.map(str::to_owned)));
    if commands.is_empty() {
        return Ok(Some(StepKind::Missing(format!("the task `{name}`"))));
    }
    let follow_body = |follower: &mut Follower| {
        let (body, arguments) = (commands.join(" && "), &call.words[name_at + 1..]);
        let steps = super::script_steps(follower, name, &body, arguments, &call.scope)?;
        Ok(StepKind::Wrapper(Via::Script, steps))
    };
    follower.inside(&file, name, follow_body).map(Some)
}
