//! Helpers that start several scripts of one package: npm-run-all and concurrently.

use super::package;
use crate::command::Follower;
use crate::command::follow::Followed;
use crate::runners::{ProgramCall, StepKind, Via};

pub fn follow(follower: &mut Follower, call: &ProgramCall) -> Followed<Option<StepKind>> {
    let takes_commands = ["concurrently", "conc"].contains(&call.program());
    if !takes_commands
        && !["run-s", "run-p", "npm-run-all", "npm-run-all2"].contains(&call.program())
    {
        return Ok(None);
    }
    let Some(package) = package::nearest(follower, &call.scope)? else {
        return Ok(None);
    };
    let valued = if takes_commands {
        "-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes"
    } else {
        "--max-parallel"
    };
    let mut steps = Vec::new();
    for task in call.parse(1, valued).operands() {
        let shortcut = ["npm:", "pnpm:", "yarn:", "bun:"]
            .iter()
            .find_map(|prefix| task.text.strip_prefix(prefix));
        if takes_commands && shortcut.is_none() {
            steps.extend(follower.script(&task.text, &call.scope, "", &[])?);
            continue;
        }
        let script = shortcut.unwrap_or(&task.text);
        let pattern = script.split(' ').next().unwrap_or_default();
        let separator = if takes_commands { '/' } else { ':' };
        let wanted = super::matcher(pattern, separator);
        steps.extend(package::run_each(follower, &package, wanted, &call.scope)?);
    }
    let goes_on = call.has("-p --parallel -c --continue-on-error");
    let via = match takes_commands || call.program() == "run-p" || goes_on {
        true => Via::Parallel,
        false => Via::Sequence,
    };
    Ok(Some(StepKind::Wrapper(via, steps)))
}
