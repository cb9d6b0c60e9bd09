//! `regress accept`: a run, held against the acceptance criteria of a plan.

use std::path::PathBuf;
use std::process::ExitCode;

use super::Context;
use crate::cli::session::Session;
use crate::workflows::accept::{self, Checklist};
use crate::workflows::verdict::Stop;

/// Run the suite, and show each acceptance criterion of a plan beside its tests
#[derive(Debug, clap::Args)]
#[command(after_help = super::CALL_HELP)]
pub struct Accept {
    /// A Markdown plan with items such as `- [ ] TE-1: ...`
    #[arg(long, value_name = "FILE")]
    pub(super) plan: PathBuf,

    /// Check the boxes of the criteria that passed
    #[arg(long)]
    tick: bool,
}

impl Accept {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        Ok(Session::conduct(context.args, |session| {
            let checklist = Checklist::read(&self.plan)?;
            let call = session.plan(&context.cwd)?;
            Ok(accept::run(
                call,
                &checklist,
                self.tick.then_some(&self.plan),
            ))
        }))
    }
}
