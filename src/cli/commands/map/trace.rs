//! `regress map trace`.

use std::process::ExitCode;

use super::Context;
use crate::base::platform::Interrupts;
use crate::execute::{self, Executor};
use crate::report::answers;
use crate::workflows::repos;
use crate::workflows::trace::{LAST_LINES, Tracing};
use crate::workflows::verdict::{Exit, Stop};

/// Measure which tests belong to which use case or domain
#[derive(Debug, clap::Args)]
pub struct Trace {
    /// Also trace the tests whose inputs have not changed
    #[arg(long)]
    all: bool,
}

impl Trace {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        let (product, args) = (repos::product(&context.cwd, None)?, context.args);
        let settings = args.settings();
        let tracing = Tracing {
            product: &product,
            settings: &settings,
            all: self.all,
        };
        let options = execute::Options {
            jobs: args.jobs,
            tail_lines: LAST_LINES,
            ..execute::Options::default()
        };
        let output = args.output();
        let summary = tracing.run(&Executor::new(options, &output, &[]))?;
        answers::show_trace_failures(&summary, context.console);
        context.answer(&summary);
        Ok(match Interrupts::signal() {
            Some(signal) => Exit::Signal(signal).into(),
            None if summary.has_fault() => Exit::Failed.into(),
            None => ExitCode::SUCCESS,
        })
    }
}
