//! `regress merge`: the shards' results, as the result of the whole.

use std::path::PathBuf;
use std::process::ExitCode;

use super::Context;
use crate::cli::session::Session;
use crate::workflows::merge;
use crate::workflows::verdict::{Stop, StopKind};

/// Join the results of `--shard` calls into the report and exit code of the whole
#[derive(Debug, clap::Args)]
pub struct Merge {
    /// What each shard wrote with --json, or printed with --format json
    #[arg(value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
}

impl Merge {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        if let Some(path) = context.args.result_files().of_shard() {
            let cause = format!(
                "{} is the result of a shard, and would be overwritten. Name another output file.",
                path.display()
            );
            return Err(Stop::new(StopKind::Usage, &cause));
        }
        let (policy, baseline) = (
            context.args.policy(),
            context.args.analysis.baseline.as_deref(),
        );
        Ok(Session::conduct(context.args, |session| {
            merge::run(&self.files, &policy, baseline, session.output)
        }))
    }
}
