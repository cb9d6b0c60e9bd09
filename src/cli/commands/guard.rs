//! `regress guard`: the ways in which a change weakened the tests.

use std::process::ExitCode;

use super::Context;
use crate::workflows::guard;
use crate::workflows::verdict::Stop;

/// List the ways in which a change made tests easier to pass
#[derive(Debug, clap::Args)]
pub struct Guard {
    /// Compare the working tree with its merge base with REF; `auto` finds the target branch
    #[arg(long, value_name = "REF")]
    base: String,

    /// Also report every change outside test files
    #[arg(long)]
    tests_only: bool,
}

impl Guard {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        let guarded = guard::run(&context.cwd, &self.base, self.tests_only, &context.notes())?;
        context.answer(&guarded);
        Ok(guarded.exit().into())
    }
}
