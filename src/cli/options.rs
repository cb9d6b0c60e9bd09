//! From the options as typed to the values that the other folders take.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::args::{Args, Format};
use super::commands::Command;
use crate::base::error::InputError;
use crate::base::plugin;
use crate::execute;
use crate::plan::{CommandSource, Focus, GivenCommand, PlanOptions};
use crate::report::files::{ResultFiles, fix_tasks};
use crate::report::output::{Output, OutputOptions};
use crate::report::tail::TailStyle;
use crate::report::terminal::console::Console;
use crate::store::Store;
use crate::usecases::state::StateFile;
use crate::workflows::run::{CallOptions, OwnFiles};
use crate::workflows::triage::WorkPlan;
use crate::workflows::verdict::Baseline;

impl Args {
    /// Empty without `--state`.
    pub fn state(&self) -> Result<StateFile, InputError> {
        let path = self.triage.state.as_deref();
        path.map_or(Ok(StateFile::default()), StateFile::read)
    }

    /// Reads the files that options name. The `state` gives defaults.
    pub fn call_options(
        &self,
        state: StateFile,
        started: Instant,
    ) -> Result<CallOptions, InputError> {
        let work_plan = self.triage.plan.clone().or(state.plan);
        let work_plan = work_plan.filter(|plan| plan != Path::new("none"));
        let read_baseline = match self.shard {
            Some(_) => Baseline::read_any,
            None => Baseline::read,
        };
        let baseline = self.analysis.baseline.as_deref();
        let mut settings = self.settings();
        settings.policy.base = settings.policy.base.or(state.base);
        settings.policy.known = state.known;
        let deadline = self.deadline.filter(|limit| !limit.is_zero());
        Ok(CallOptions {
            settings,
            execution: execute::Options {
                jobs: self.jobs,
                deadline: deadline.and_then(|limit| started.checked_add(limit)),
                tail_lines: self.tail_style().lines(),
                log_dir: self.log_dir.clone(),
                bails: self.bail,
            },
            shard: self.shard,
            baseline: baseline.map(read_baseline).transpose()?,
            work_plan: work_plan.as_deref().map(WorkPlan::read).transpose()?,
            own_files: self.own_files(work_plan),
            needs_repo_state: self.shows_analysis() || self.format == Format::Json,
            ..CallOptions::default()
        })
    }

    pub fn settings(&self) -> PlanOptions {
        PlanOptions {
            command: self.command.clone().map(|text| GivenCommand {
                text,
                source: CommandSource::CommandOption,
            }),
            timeout: self.timeout,
            include: self.include.clone(),
            dry_run: self.dry_run,
            policy: self.policy(),
            checks: self.checks(),
            reports: self.analysis.reports.clone(),
            map: None,
            record: self.record,
            is_sharded: self.shard.is_some(),
            focus: Focus {
                paths: Vec::new(),
                name: self.name.clone(),
                failed: self.failed,
                bail: self.bail,
            },
        }
    }

    pub fn output(&self) -> Output {
        let options = OutputOptions {
            format: self.format,
            progress: self.progress,
            streams: self.stream,
            is_parallel: self.jobs.get() > 1,
            is_dry_run: self.dry_run,
            shows_analysis: self.shows_analysis(),
            is_verifying: matches!(self.subcommand, Some(Command::Verify { .. })),
        };
        Output::new(
            Console::new(self.color, self.quiet),
            options,
            self.result_files(),
        )
    }

    pub fn result_files(&self) -> ResultFiles {
        let tail = self.tail_style();
        if self.dry_run {
            return ResultFiles {
                tail,
                ..ResultFiles::default()
            };
        }
        let (asked, triage) = (&self.analysis, &self.triage);
        let state = self.state().unwrap_or_default();
        let named = [
            &self.map,
            &asked.baseline,
            &triage.plan,
            &triage.state,
            &state.plan,
        ];
        let of_subcommand = self.subcommand.iter().flat_map(Command::input_files);
        let reports = asked.reports.iter().map(|glob| PathBuf::from(&glob.text));
        let inputs = named.into_iter().flatten().chain(of_subcommand).cloned();
        let task_file =
            (asked.task_path.as_ref()).map(|dir| dir.join("verification/test-suite-results.md"));
        ResultFiles {
            json: asked.json.clone(),
            junit: asked.junit.clone(),
            html: asked.html.clone(),
            markdown: asked.markdown.iter().cloned().chain(task_file).collect(),
            github: asked.github,
            fix_tasks: triage.fix_tasks.clone(),
            inputs: inputs.chain(reports).collect(),
            phase: state.phase,
            tail,
        }
    }

    fn tail_style(&self) -> TailStyle {
        TailStyle {
            raw_lines: self.tail,
            is_brief: self.shows_analysis(),
            shows_source: false,
        }
    }

    pub fn own_files(&self, work_plan: Option<PathBuf>) -> OwnFiles {
        let others = [
            self.analysis.baseline.clone(),
            self.triage.state.clone(),
            work_plan,
            env::var_os("GITHUB_STEP_SUMMARY").map(PathBuf::from),
            Some(plugin::FOLDER.into()),
            Store::open().map(|store| store.folder().to_owned()),
        ];
        let is_log = |file: &Path| file.extension().is_some_and(|kind| kind == "log");
        let results = self.result_files();
        OwnFiles::new(results.paths().cloned().chain(others.into_iter().flatten()))
            .with_folder(self.log_dir.as_deref(), is_log)
            .with_folder(self.triage.fix_tasks.as_deref(), fix_tasks::is_own)
    }
}
