//! `regress list`: the tokens in scope.

use std::process::ExitCode;

use super::Context;
use crate::workflows::map;
use crate::workflows::verdict::Stop;

/// List the use cases and domains, with their tests and freshness
#[derive(Debug, clap::Args)]
pub struct List {}

impl List {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        Ok(context.answer(&map::list(&context.cwd, &context.notes())?))
    }
}
