//! `regress map`: the subcommands that keep the test map.

mod trace;

use std::process::ExitCode;

use super::Context;
use crate::analyze::Stop;

/// Build, inspect and check the test map
#[derive(Debug, clap::Args)]
pub struct Map {
    #[command(subcommand)]
    command: MapCommand,
}

subcommands!(MapCommand {
    Trace(trace::Trace),
});

impl Map {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        self.command.run(context)
    }
}
