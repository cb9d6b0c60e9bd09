//! `regress merge`: the shards' results, as the result of the whole.

use std::path::PathBuf;
use std::process::ExitCode;

use super::Context;
use crate::analyze::merge::{self, Record};
use crate::analyze::{
    Analysis, Baseline, Block, Body, CallResult, Gate, Report, Revision, Stop, StopKind,
};
use crate::cli::args::FailOn;
use crate::cli::call::Call;
use crate::plan::Note;
use crate::triage::{Base, RepoState, Triage};

/// The options of a plain call that need no checkout, by their IDs.
pub const OPTIONS: &str =
    "tail analyze strict baseline json junit html markdown task_path github fail_on";

/// Join the results of `--shard` calls into the report and exit code of the whole
#[derive(Debug, clap::Args)]
pub struct Merge {
    /// What each shard wrote with --json, or printed with --format json
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

impl Merge {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        // `--json shard-*.json` must not cost the first shard its result.
        let asked = &context.args.analysis;
        let outputs = [&asked.json, &asked.junit, &asked.html, &asked.markdown];
        if let Some(path) = outputs
            .into_iter()
            .flatten()
            .find(|it| merge::is_of_shard(it))
        {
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
        let analyzed = args.wants_analysis()
            || strict
            || excuses_explained
            || records.iter().any(Record::lacks_variable);
        let judge = |report: &Report, analysis: &mut Analysis| {
            if baseline.is_some() || excuses_explained {
                give_verdicts(report, analysis, baseline.as_ref());
            }
        };
        let merged = merge::merge(records, analyzed, baseline.as_ref(), &judge);
        call.show_plan_notes(&merged.notes);
        if merged.file_failed {
            call.note(Note::warning(
                "A shard could not write a file that it was asked for.",
            ));
        }
        Ok(CallResult {
            analysis: analyzed.then_some(merged.analysis),
            strict,
            excuses_explained,
            rejected_arguments: merged.rejected_arguments,
            file_failed: merged.file_failed,
            ..call.result(Body::Ran(merged.report))
        })
    }
}

/// For a shard that gave none. Nothing can be run here, so whatever needs a further run stays unexplained.
fn give_verdicts(report: &Report, analysis: &mut Analysis, baseline: Option<&Baseline>) {
    let mut runs = report.blocks.iter().zip(&analysis.runs);
    if runs.any(|(block, run)| block.gate() == Gate::Fail && run.explanation.is_some()) {
        return;
    }
    let state = |revision: &Revision| {
        let is_its = |(_, run): &(&Block, &crate::analyze::RunAnalysis)| run.repo == revision.repo;
        let block = report.blocks.iter().zip(&analysis.runs).find(is_its);
        RepoState {
            name: revision.repo.clone(),
            root: block
                .map(|(block, _)| block.root().to_owned())
                .unwrap_or_default(),
            branch: revision.branch.clone(),
            head: revision.head.clone(),
            fingerprint: revision.worktree_fingerprint.clone(),
            base: Base::NotAsked,
            changed: None,
        }
    };
    let repos: Vec<RepoState> = analysis.repos.iter().map(state).collect();
    Triage::new(0, &repos, baseline, &[], &|_| None).judge(report, analysis);
}
