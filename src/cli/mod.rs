//! The command line: it parses and prompts, and leaves the work to a workflow.
//!
//! `args` defines the options, and `options` turns them into the values that other folders take. A `session` asks the
//! `questions` that the arguments leave open, and hands the workflow's result to the report. `commands` has the subcommands.

mod args;
mod autopilot;
mod commands;
mod given_map;
mod help;
pub mod options;
mod picker;
mod prompt;
mod questions;
pub mod session;
mod words;

use std::ffi::OsString;
use std::process::ExitCode;

use args::{Args, Format};
use commands::{Command, Context};
use session::Session;

use crate::report::json;
use crate::report::tail::TailStyle;
use crate::report::terminal::console::{ColorChoice, Console};
use crate::workflows::verdict::{CallResult, Stop, StopKind};

pub fn main() -> ExitCode {
    crate::base::platform::survive_size_limits();
    crate::base::scratch::sweep();
    let arguments: Vec<OsString> = std::env::args_os().collect();
    match Args::read(&arguments) {
        Ok(args) => match &args.subcommand {
            Some(command) => run_subcommand(command, &args),
            None => match session::enter(&args) {
                Ok(cwd) => Session::conduct(&args, |session| Ok(session.plan(&cwd)?.run())),
                Err(stop) => args.output().finish(CallResult::stopped(stop), &[]),
            },
        },
        Err(error) if error.use_stderr() => usage_error(&error, &arguments),
        Err(help) => {
            // A reader such as `head` may leave early.
            let _ = help.print();
            ExitCode::SUCCESS
        }
    }
}

fn run_subcommand(command: &Command, args: &Args) -> ExitCode {
    let console = Console::new(args.color, args.quiet);
    let ended = session::enter(args).and_then(|cwd| command.run(&Context { args, console, cwd }));
    let code = ended.unwrap_or_else(|stop| {
        let is_merge = matches!(command, Command::Merge(_));
        stop_early(stop, Some(args), is_merge, args.format, console)
    });
    console.flush();
    code
}

fn usage_error(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    let stop = Stop {
        kind: StopKind::Usage,
        message: error.to_string().trim_end().to_owned(),
    };
    let salvaged = Args::salvaged(arguments);
    if let Some(args) = &salvaged {
        // The usage error is the one to report; the files go as far as `-C` leads.
        let _ = session::enter(args);
    }
    let is_merge = arguments.iter().any(|word| word == "merge");
    let console = Console::new(ColorChoice::Never, false);
    stop_early(
        stop,
        salvaged.as_ref(),
        is_merge,
        args::format_asked_by(arguments),
        console,
    )
}

/// Reports a stop that comes before there is a [`Session`] to do so.
fn stop_early(
    stop: Stop,
    args: Option<&Args>,
    is_merge: bool,
    format: Format,
    console: Console,
) -> ExitCode {
    stop.message.lines().for_each(|line| console.say(line));
    let mut result = CallResult::stopped(stop);
    // A file of an earlier call must not pass for the result of this one.
    let files = args.map(Args::result_files);
    if let Some(files) = files.filter(|files| !is_merge || files.of_shard().is_none()) {
        files.write(&mut result, console);
    }
    if format == Format::Json {
        console.out(&json::render(
            &result,
            TailStyle::default(),
            json::Detail::Failures,
        ));
    }
    result.exit().into()
}
