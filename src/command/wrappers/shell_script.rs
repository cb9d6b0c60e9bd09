//! `sh -c`, and the project's own shell scripts.

use std::path::Path;

use crate::base::words::lists;
use crate::base::{files, shell};
use crate::command::follow::Followed;
use crate::command::{Follower, custom};
use crate::runners::arguments::first_operand;
use crate::runners::step::SHELLS;
use crate::runners::{ProgramCall, Step, StepKind, Via};

/// A larger file is a program, not a script that calls one.
const LARGEST_FILE: u64 = 64 * 1024;

pub fn follow(follower: &mut Follower, call: &ProgramCall) -> Followed<Option<StepKind>> {
    let through_shell = lists(SHELLS, call.program());
    let start = if through_shell {
        first_operand(call.arguments(), "-o -eo -euo -euxo").map(|at| at + 1)
    } else {
        Some(0)
    };
    let Some((options, [script, arguments @ ..])) =
        start.and_then(|at| call.words.split_at_checked(at))
    else {
        return Ok(None);
    };
    let flags = shell::join(options);
    if options.iter().skip(1).any(|option| {
        option.text.starts_with('-') && !option.text.starts_with("--") && option.text.contains('c')
    }) {
        let arguments = arguments.get(1..).unwrap_or_default();
        let follow_text = |follower: &mut Follower| {
            Ok(StepKind::Wrapper(
                Via::Sequence,
                follower.script(&script.text, &call.scope, &flags, arguments)?,
            ))
        };
        return follower
            .inside(&call.scope.dir, &script.text, follow_text)
            .map(Some);
    }
    if script.expands || !(through_shell || script.text.contains('/')) {
        return Ok(None);
    }
    let file = call.scope.path(&script.text);
    let Ok(bytes) = files::read_bytes(&file, LARGEST_FILE) else {
        return Ok(None);
    };
    let Some(text) = bytes.map(files::decode) else {
        // Anything else may be a program that an earlier step builds.
        let is_gone =
            call.scope.dir_is_known && file.extension().is_some_and(|ending| ending == "sh");
        return Ok(is_gone.then(|| StepKind::Missing(format!("`{}`", script.text))));
    };
    let shebang = text
        .lines()
        .next()
        .filter(|line| line.starts_with("#!"))
        .unwrap_or_default();
    if !through_shell && !shebang.split(['/', ' ']).any(|word| lists(SHELLS, word)) {
        return Ok(None);
    }
    let options = if through_shell {
        flags.as_str()
    } else {
        shebang
    };
    let follow_file = |follower: &mut Follower| {
        if !follower.is_thorough {
            let steps = follower.script(&text, &call.scope, options, arguments)?;
            return Ok(custom::judge_script_file(call, steps));
        }
        let text = with_own_folder(&text, &file);
        let mut steps = follower.script(&text, &call.scope, options, arguments)?;
        // What its name says counts beside what it is seen to run.
        let judged = custom::judge_script_file(call, steps.clone());
        if !matches!(judged, StepKind::Wrapper(..) | StepKind::Unknown(_)) {
            steps.push(Step::new(call.text(), &call.scope, judged));
        }
        Ok(StepKind::Wrapper(Via::ScriptFile, steps))
    };
    follower.scripts.insert(file.clone());
    follower.inside(&file, "", follow_file).map(Some)
}

/// The `text` of the script `file`, with the usual ways to ask for its folder answered.
fn with_own_folder(text: &str, file: &Path) -> String {
    let folder = file.parent().unwrap_or(file).to_string_lossy();
    if folder.contains(['"', '$', '`', '\\']) {
        return text.to_owned();
    }
    let names = ["$0", "${0}", "${BASH_SOURCE[0]}", "$BASH_SOURCE"];
    names.iter().fold(text.to_owned(), |text, name| {
        text.replace(&format!("$(dirname \"{name}\")"), &folder)
            .replace(&format!("$(dirname {name})"), &folder)
    })
}
