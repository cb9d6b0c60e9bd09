//! `regress init`: whichever of the strategy, the inventory and the map a repo lacks.

use std::process::ExitCode;

use super::Context;
use crate::workflows::init;
use crate::workflows::verdict::Stop;

/// Write a test strategy, an inventory and a test map, where there are none
#[derive(Debug, clap::Args)]
pub struct Init {}

impl Init {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        Ok(context.answer(&init::run(&context.cwd, &context.notes())?))
    }
}
