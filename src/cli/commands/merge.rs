//! `regress merge`: the shards' results, as the result of the whole.

use std::path::PathBuf;
use std::process::ExitCode;

use super::Context;
use crate::cli::args::FailOn;
use crate::cli::call::Call;
use crate::cli::outputs;
use crate::model::note::Note;
use crate::workflows::merge::{self, Record};
use crate::workflows::triage;
use crate::workflows::verdict::{Analysis, Baseline, Body, CallResult, Report, Stop, StopKind};

/// The options of a plain call that need no checkout, by their IDs.
pub const OPTIONS: &str =
    "tail allow analyze strict baseline json junit html markdown task_path github fail_on";

/// Join the results of `--shard` calls into the report and exit code of the whole
#[derive(Debug, clap::Args)]
pub struct Merge {
    /// What each shard wrote with --json, or printed with --format json
    #[arg(value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
}

impl Merge {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        if let Some(path) = outputs::of_shard(context.args) {
            let cause = format!(
                "{} is the result of a shard, and would be overwritten. Name another output file.",
                path.display()
            );
            return Err(Stop::new(StopKind::Usage, &cause));
        }
        Ok(Call::new(context.args).conduct(|call| self.result(call)))
    }

    fn result(&self, call: &mut Call) -> Result<CallResult, Stop> {
        if self.files.is_empty() {
            let cause = "There is nothing to merge. Give the JSON result of every shard: `regress merge FILE...`.";
            return Err(Stop::new(StopKind::Usage, cause));
        }
        let args = call.args;
        let records = merge::read_all(&self.files)?;
        let baseline = args.analysis.baseline.as_deref();
        let baseline = baseline.map(Baseline::read_any).transpose()?;
        // What the shards were asked to hold to holds for the whole.
        let strict = args.analysis.strict || records.iter().any(Record::is_strict);
        let excuses_explained = match args.triage.fail_on {
            Some(asked) => asked == FailOn::Regression,
            None => records.iter().all(Record::excuses_explained),
        };
        call.shows_analysis |= strict || excuses_explained;
        let judge = |report: &Report, analysis: &mut Analysis| {
            if baseline.is_some() || excuses_explained {
                triage::judge_saved(report, analysis, baseline.as_ref());
            }
        };
        let merged = merge::merge(records, &args.allowed(), baseline.as_ref(), &judge);
        call.show_plan_notes(&merged.notes);
        if merged.file_failed {
            call.note(Note::warning(
                "A shard could not write a file that it was asked for.",
            ));
        }
        Ok(CallResult {
            analysis: merged.analysis,
            strict,
            excuses_explained,
            rejected_arguments: merged.rejected_arguments,
            file_failed: merged.file_failed,
            ..call.result(Body::Ran(merged.report))
        })
    }
}
