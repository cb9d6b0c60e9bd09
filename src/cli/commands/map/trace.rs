//! `regress map trace`.

use std::process::ExitCode;

use super::Context;
use crate::analyze::{Stop, StopKind};

/// Measure which tests belong to which use case or domain
#[derive(Debug, clap::Args)]
pub struct Trace {
    /// Also trace the tests whose inputs have not changed
    #[arg(long)]
    all: bool,
}

impl Trace {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        context.product(None)?;
        Err(Stop::new(StopKind::Usage, "Tracing is not available."))
    }
}
