//! `regress accept`: a run, held against the acceptance criteria of a plan.

use std::path::PathBuf;
use std::process::ExitCode;

use super::Context;
use crate::base::platform::Interrupts;
use crate::cli::call::Call;
use crate::model::note::Note;
use crate::workflows::accept::{self, Checklist};
use crate::workflows::verdict::{Body, Errand, Stop};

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
        Ok(Call::new(context.args).conduct(|call| {
            let checklist = Checklist::read(&self.plan)?;
            let mut result = call.once(&context.cwd)?;
            let Body::Ran(report) = &result.body else {
                return Ok(result);
            };
            let criteria = accept::assess(&checklist, report, &result.analysis);
            let mut ticked = None;
            if self.tick && Interrupts::signal().is_none() {
                match checklist.tick(&criteria) {
                    Ok(count) => ticked = Some((count, self.plan.clone())),
                    Err(error) => {
                        call.note(Note::warning(error.to_string()));
                        result.file_failed = true;
                    }
                }
            }
            result.errand = Some(Errand::Acceptance { criteria, ticked });
            Ok(result)
        }))
    }
}
