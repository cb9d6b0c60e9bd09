//! The command line.

mod args;
mod autopilot;
mod call;
mod fix_tasks;
mod given_map;
mod investigation;
mod live;
mod outputs;
mod own_files;
mod picker;
mod prompt;
mod questions;
mod state;
mod words;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

use crate::analyze::{Analysis, Body, CallResult, Stop, StopKind};
use crate::render::console::{ColorChoice, Console};
use crate::render::json;
use args::{Args, Format};
use call::Call;

pub fn main() -> ExitCode {
    crate::scratch::sweep();
    let arguments: Vec<OsString> = std::env::args_os().collect();
    match Args::try_parse_from(&arguments) {
        Ok(args) => Call::new(&args).run(),
        Err(error) if error.use_stderr() => usage_error(&error, &arguments),
        Err(help) => {
            // A reader such as `head` may leave early.
            let _ = help.print();
            ExitCode::SUCCESS
        }
    }
}

fn usage_error(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    let console = Console::new(ColorChoice::Never, false);
    let message = error.to_string().trim_end().to_owned();
    message.lines().for_each(|line| console.say(line));
    let kind = StopKind::Usage;
    let salvaged = Args::salvaged(arguments).filter(|args| args.wants_analysis());
    let mut result = CallResult {
        body: Body::Stopped(Stop { kind, message }),
        analysis: salvaged.as_ref().map(|_| Analysis::default()),
        strict: false,
        excuses_explained: false,
        notes: Vec::new(),
        rejected_arguments: Vec::new(),
        signal: None,
        file_failed: false,
    };
    // A file of an earlier call must not pass for the result of this one.
    if let Some(args) = salvaged {
        // The usage error is the one to report; the files go as far as `-C` leads.
        let _ = call::enter(&args);
        outputs::write(&args, None, &mut result, console);
    }
    if Format::asked_by(arguments) == Format::Json {
        console.out(&json::render(&result, None, json::Detail::Failures));
    }
    exit_code(&result)
}

fn exit_code(result: &CallResult) -> ExitCode {
    let (_, code) = result.verdict();
    ExitCode::from(code)
}
