//! `regress loop`: run, hand the failures to the user's fixer, and run again.

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use super::Context;
use crate::analyze::{Body, CallResult, Errand, Stop, last_words};
use crate::cli::args::parse_command;
use crate::cli::call::{Call, Printing};
use crate::cli::fix_tasks;
use crate::error::InputError;
use crate::exec::End;
use crate::files;
use crate::plan::{Note, Plan, Run};
use crate::platform::Interrupts;
use crate::render::digest::Digest;
use crate::render::json::{self, Detail};
use crate::repair::{ChangedFile, Ending, Ledger, Repair, Round, Snapshot};
use crate::scratch::Scratch;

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
            Ok(self.drive(call, &plan, &context.cwd)?)
        }))
    }

    fn drive(&self, call: &mut Call, plan: &Plan, cwd: &Path) -> Result<CallResult, InputError> {
        let mut report = call.execute(plan, Printing::AtTheEnd);
        let mut result = call.result(Body::Ran(report.clone()));
        let (mut rounds, mut ledger) = (Vec::new(), Ledger::open(report.clone()));
        let mut numbers = 1..=self.rounds;
        let ending = loop {
            if Interrupts::signal().is_some() {
                break Ending::Interrupted;
            } else if !result.needs_fixing() {
                break Ending::NothingToFix;
            }
            let Some(number) = numbers.next() else {
                break Ending::RoundsUsedUp;
            };
            call.enter_round(number);
            let mut round = self.fix(call, &result, number, cwd, &mut ledger)?;
            let stop = early_ending(&round);
            if stop.is_none() {
                call.investigation.refresh();
                let after = call.execute(plan, Printing::AtTheEnd);
                round.compare(&report, &after);
                result = call.result(Body::Ran(after.clone()));
                report = after;
            }
            rounds.push(round);
            if let Some(ending) = stop {
                break ending;
            }
        };
        let analysis = result.analysis.get_or_insert_default();
        let (findings, unchecked) = ledger.judge(&report, analysis);
        analysis.findings.retain(|own| !findings.contains(own));
        analysis.findings.extend(findings.iter().cloned());
        analysis.findings.sort_by_key(|finding| finding.severity);
        result.errand = Some(Errand::Repair(Repair {
            ending,
            rounds,
            findings,
            unchecked,
        }));
        Ok(result)
    }

    /// Starts the fixer on `result`, and enters what it changed in `ledger`.
    fn fix(
        &self,
        call: &mut Call,
        result: &CallResult,
        number: u32,
        cwd: &Path,
        ledger: &mut Ledger,
    ) -> Result<Round, InputError> {
        let folder = Scratch::new().map_err(|error| files::unwritable(&env::temp_dir(), &error))?;
        let (tasks, saved) = (
            folder.path().join("tasks"),
            folder.path().join("result.json"),
        );
        fs::create_dir(&tasks).map_err(|error| files::unwritable(&tasks, &error))?;
        let (tail, phase) = (call.args.tail, call.investigation.phase.as_deref());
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
                &self.fix,
                cwd,
                call.args.timeout,
            )
        };

        let repos = call.investigation.watched();
        let snapshots = repos.iter().map(|repo| Snapshot::take(&repo.root));
        let snapshots = snapshots.collect::<Result<Vec<_>, _>>()?;
        let mut round = Round {
            round: number,
            fixer_failure: start(call, &fixer),
            ..Round::default()
        };
        for (repo, snapshot) in repos.iter().zip(snapshots) {
            for change in snapshot.changes()? {
                if !call
                    .investigation
                    .own_files
                    .holds(&repo.root.join(&change.path))
                {
                    round.changed.push(ChangedFile {
                        repo: repo.name.clone(),
                        file: change.path.display().to_string(),
                    });
                    ledger.record(repo, change);
                }
            }
        }
        Ok(round)
    }
}

/// Returns why the fixer failed, if it did.
fn start(call: &mut Call, fixer: &Run) -> Option<String> {
    let failure = match call.execute_aside(fixer.clone()) {
        None => return Some("interrupted".to_owned()),
        Some(execution) => match execution.end {
            End::Exited(0) => return None,
            End::Exited(code) => format!("exit status {code}: {}", last_words(fixer, &execution)),
            _ => last_words(fixer, &execution),
        },
    };
    call.note(Note::warning(format!("The fixer failed: {failure}")));
    Some(failure)
}

fn early_ending(round: &Round) -> Option<Ending> {
    if Interrupts::signal().is_some() {
        Some(Ending::Interrupted)
    } else if round.fixer_failure.is_some() {
        Some(Ending::FixerFailed)
    } else {
        round.changed.is_empty().then_some(Ending::NothingChanged)
    }
}
