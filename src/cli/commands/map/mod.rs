//! `regress map`: the subcommands that keep the test map.

mod check;
mod link;
mod reject;
mod show;
mod stamp;
mod subject;
mod trace;

use std::process::ExitCode;

use super::{Context, Product};
use crate::workflows::verdict::Stop;

const SEE_LIST: &str = "`regress list` shows the tokens.";

/// Build, inspect and check the test map
#[derive(Debug, clap::Args)]
pub struct Map {
    #[command(subcommand)]
    command: MapCommand,
}

subcommands!(MapCommand {
    Trace(trace::Trace),
    Link(link::Link),
    Reject(reject::Reject),
    Show(show::Show),
    Check(check::Check),
    Stamp(stamp::Stamp),
});

impl Map {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        self.command.run(context)
    }
}
