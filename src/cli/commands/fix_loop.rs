//! `regress loop`: run, hand the failures to the user's fixer, and run again.

use std::path::Path;
use std::process::ExitCode;

use super::Context;
use crate::cli::args::parse_command;
use crate::cli::session::Session;
use crate::workflows::fix_loop::{self, Fixer};
use crate::workflows::verdict::{CallResult, Stop};

/// Drive the suite to green with your own fixer, and check that it left the tests intact
#[derive(Debug, clap::Args)]
#[command(after_help = super::CALL_HELP)]
pub struct Loop {
    /// The fixer: a shell command that reads $REGRESS_FIX_TASKS or $REGRESS_RESULT, and edits the code
    #[arg(long, value_name = "CMD", value_parser = parse_command)]
    fix: String,

    /// How often the fixer may be started
    #[arg(long, value_name = "N", default_value = "3")]
    rounds: u32,
}

impl Loop {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        Ok(Session::conduct(context.args, |session| {
            let output = session.output;
            let brief = |result: &CallResult, tasks: &Path, json: &Path| {
                output
                    .files
                    .write_for_fixer(result, tasks, json, output.console)
            };
            let fixer = Fixer {
                command: &self.fix,
                dir: &context.cwd,
                most_rounds: self.rounds,
                brief: &brief,
            };
            Ok(fix_loop::run(session.plan(&context.cwd)?, &fixer)?)
        }))
    }
}
