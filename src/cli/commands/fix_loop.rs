//! `regress loop`: run, hand the failures to the user's fixer, and run again.

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use super::Context;
use crate::base::error::InputError;
use crate::base::files;
use crate::base::scratch::Scratch;
use crate::cli::args::parse_command;
use crate::cli::call::{Call, Printing};
use crate::cli::fix_tasks;
use crate::execute::End;
use crate::model::note::Note;
use crate::plan::{Plan, Run};
use crate::project::Repo;
use crate::report::digest::Digest;
use crate::report::json::{self, Detail};
use crate::workflows::fix_loop::{self, Workshop};
use crate::workflows::verdict::{Analysis, Body, CallResult, Errand, Report, Stop, last_words};

/// Drive the suite to green with your own fixer, and check that it left the tests intact
#[derive(Debug, clap::Args)]
#[command(after_help = super::CALL_HELP)]
pub struct Loop {
    /// The fixer: a shell command that reads $REGRESS_FIX_TASKS or $REGRESS_RESULT, and edits the code
    #[arg(long, value_name = "CMD", value_parser = parse_command)]
    fix: String,

    /// How often the fixer may be started
    #[arg(long, value_name = "N", default_value = "3")]
    rounds: u32,
}

impl Loop {
    pub fn run(&self, context: &Context) -> Result<ExitCode, Stop> {
        Ok(Call::new(context.args).conduct(|call| {
            // Planned once, so that no fixer chooses what it is tested by.
            let plan = call.plan(&context.cwd)?;
            if context.args.dry_run {
                return Ok(call.result(Body::Planned(plan)));
            }
            let report = call.execute(&plan, Printing::AtTheEnd);
            let result = call.result(Body::Ran(report.clone()));
            let mut bench = Bench {
                call,
                plan: &plan,
                fixer: &self.fix,
                cwd: &context.cwd,
                result,
            };
            let repair = fix_loop::drive(&mut bench, report, self.rounds)?;
            Ok(CallResult {
                errand: Some(Errand::Repair(repair)),
                ..bench.result
            })
        }))
    }
}

struct Bench<'a, 'call> {
    call: &'a mut Call<'call>,
    plan: &'a Plan,
    fixer: &'a str,
    cwd: &'a Path,
    /// Of the latest run.
    result: CallResult,
}

impl Workshop for Bench<'_, '_> {
    fn needs_fixing(&self) -> bool {
        self.result.needs_fixing()
    }

    fn start_fixer(&mut self, number: u32) -> Result<Option<String>, InputError> {
        let (call, result) = (&mut *self.call, &self.result);
        call.enter_round(number);
        let folder = Scratch::new().map_err(|error| files::unwritable(&env::temp_dir(), &error))?;
        let (tasks, saved) = (
            folder.path().join("tasks"),
            folder.path().join("result.json"),
        );
        fs::create_dir(&tasks).map_err(|error| files::unwritable(&tasks, &error))?;
        let (tail, phase) = (call.args.tail_style(), call.investigation.phase.as_deref());
        fix_tasks::write(&tasks, &Digest::new(result, tail), phase, call.console)?;
        files::write_whole(
            &saved,
            json::render(result, tail, Detail::EveryTest).as_bytes(),
        )?;
        let variables = [
            ("REGRESS_FIX_TASKS", tasks.display().to_string()),
            ("REGRESS_RESULT", saved.display().to_string()),
            ("REGRESS_ROUND", number.to_string()),
        ];
        let fixer = Run {
            env: variables
                .map(|(name, value)| (name.to_owned(), value))
                .into(),
            ..Run::fixer(
                &format!("round {number}"),
                self.fixer,
                self.cwd,
                call.args.timeout,
            )
        };

        Ok(start(call, &fixer))
    }

    fn run_again(&mut self) -> Report {
        self.call.investigation.refresh();
        let report = self.call.execute(self.plan, Printing::AtTheEnd);
        self.result = self.call.result(Body::Ran(report.clone()));
        report
    }

    fn analysis(&mut self) -> &mut Analysis {
        &mut self.result.analysis
    }

    fn repos(&self) -> Vec<Repo> {
        self.call.investigation.watched()
    }

    fn is_own(&self, file: &Path) -> bool {
        self.call.investigation.own_files.holds(file)
    }
}

/// Returns why the fixer failed, if it did.
fn start(call: &mut Call, fixer: &Run) -> Option<String> {
    let failure = match call.execute_aside(fixer.clone()) {
        None => return Some("interrupted".to_owned()),
        Some(record) => match record.end {
            End::Exited(0) => return None,
            End::Exited(code) => format!("exit status {code}: {}", last_words(&record)),
            _ => last_words(&record),
        },
    };
    call.note(Note::warning(format!("The fixer failed: {failure}")));
    Some(failure)
}
