//! `regress map trace`.

use std::process::ExitCode;

use super::Context;
use crate::base::platform::Interrupts;
use crate::cli::live::Live;
use crate::execute;
use crate::plan::{Plan, Settings};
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
        let settings = Settings {
            checks: crate::plan::Checks::None,
            command: None,
            timeout: args.timeout,
            include: args.include.clone(),
            dry_run: false,
            map: None,
            allow: Default::default(),
            reports: Vec::new(),
        };
        let tracing = Tracing {
            product: &product,
            settings: &settings,
            all: self.all,
        };
        let summary = tracing.run(|plan| execute(plan, context))?;
        answers::show_trace_failures(&summary, context.console);
        context.answer(&summary);
        Ok(match Interrupts::signal() {
            Some(signal) => Exit::Signal(signal).into(),
            None if summary.has_fault() => Exit::Failed.into(),
            None => ExitCode::SUCCESS,
        })
    }
}

fn execute(plan: &Plan, context: &Context) -> execute::Outcome {
    let options = execute::Options {
        jobs: context.args.jobs,
        deadline: None,
        tail_lines: LAST_LINES,
        log_dir: None,
    };
    let live = Live::start(plan, context.args, context.console, None, None);
    execute::execute(plan, &options, &live)
}
