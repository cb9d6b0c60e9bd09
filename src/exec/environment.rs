//! The shell and the variables that a project's command starts with.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::git;
use crate::plan::{Purpose, RUNNING_IN, Run};
use crate::runner::{signs, without_no_op_flags};

/// `script` as a command in `dir`, with the variables of `run`.
pub fn shell(script: &str, dir: &Path, run: &Run) -> Command {
    let mut command = program("/bin/sh", dir, run);
    command.arg("-c").arg(script);
    command
}

/// [`shell`] without the shell, where `script` is plain words and surely names no builtin.
///
/// For a quick script, a shell's start is a large part of the whole.
pub fn direct(script: &str, dir: &Path, run: &Run) -> Option<Command> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" /._-".contains(&byte);
    let mut words = script.split_ascii_whitespace();
    let name =
        (words.next()).filter(|&name| name.contains('/') || name == "sh" || name == "bash")?;
    script.bytes().all(is_plain).then(|| {
        let mut command = program(name, dir, run);
        command.args(words);
        command
    })
}

fn program(name: &str, dir: &Path, run: &Run) -> Command {
    let mut command = Command::new(name);
    command.current_dir(dir).env("PWD", dir);
    for name in git::LOCAL_VARIABLES.iter().copied().chain(signs::unset()) {
        command.env_remove(name);
    }
    for name in ["MAKEFLAGS", "GNUMAKEFLAGS", "MFLAGS"] {
        if let Some(flags) = env::var_os(name) {
            command.env(name, without_no_op_flags(&flags.to_string_lossy()));
        }
    }
    // With no terminal to ask on, npx would install a missing package and run it.
    let is_yes = |name: &str| name.eq_ignore_ascii_case("npm_config_yes");
    if !env::vars_os().any(|(name, _)| name.to_str().is_some_and(is_yes))
        && !run.env.keys().any(|name| is_yes(name))
    {
        command.env("npm_config_yes", "false");
    }
    command.envs(&run.env);
    // A fixer may well call `regress` for the repo that it works on.
    if run.purpose == Purpose::Fix {
        return command;
    }
    let mut roots = env::var_os(RUNNING_IN).unwrap_or_default();
    if !roots.is_empty() {
        roots.push("\n");
    }
    roots.push(&run.root);
    command.env(RUNNING_IN, roots);
    command
}
