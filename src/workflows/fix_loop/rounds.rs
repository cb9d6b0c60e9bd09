//! When the fixer is started, and when the loop ends.

use std::path::Path;
use std::{env, fs};

use super::honesty::Ledger;
use crate::base::error::InputError;
use crate::base::files;
use crate::base::platform::Interrupts;
use crate::base::scratch::Scratch;
use crate::command::ShellCommand;
use crate::execute::{End, last_words};
use crate::model::note::Note;
use crate::plan::{Job, Measure, Purpose, Suite};
use crate::project::Repo;
use crate::project::config::Config;
use crate::source::change::Snapshot;
use crate::workflows::guard;
use crate::workflows::run::Call;
use crate::workflows::verdict::{
    Body, CallResult, ChangedFile, Exit, LoopEnding, Repair, Round, SubcommandResult,
};

/// The user's own command that mends failures.
pub struct Fixer<'a> {
    pub command: &'a str,
    pub dir: &'a Path,
    pub most_rounds: u32,
    pub brief: Brief<'a>,
}

/// Writes a result as fix tasks into a folder, and as JSON into a file.
type Brief<'a> = &'a dyn Fn(&CallResult, &Path, &Path) -> Result<(), InputError>;

/// Alternates between `call` and `fixer`. The call is planned once, so that no fixer chooses what it is tested by.
pub fn run(mut call: Call, fixer: &Fixer) -> Result<CallResult, InputError> {
    if call.options.settings.dry_run {
        return Ok(call.run());
    }
    let mut result = call.execute();
    let Some(first) = result.report() else {
        return Ok(result);
    };
    let log_dir = call.options.execution.log_dir.clone();
    let (mut rounds, mut ledger) = (Vec::new(), Ledger::open(first.clone()));
    let mut numbers = 1..=fixer.most_rounds;
    let ending = loop {
        if Interrupts::signal().is_some() {
            break LoopEnding::Interrupted;
        } else if result.exit() != Exit::Failed {
            break LoopEnding::NothingToFix;
        }
        let Some(number) = numbers.next() else {
            break LoopEnding::RoundsUsedUp;
        };
        call.options.execution.log_dir = log_dir
            .as_ref()
            .map(|dir| dir.join(format!("round-{number}")));
        let mut round = fix(&mut call, &result, fixer, number, &mut ledger)?;
        let stop = early_ending(&round);
        if stop.is_none() {
            let earlier = std::mem::replace(&mut result, call.execute_again());
            if let (Some(before), Some(after)) = (earlier.report(), result.report()) {
                round.compare(before, after);
            }
        }
        rounds.push(round);
        if let Some(ending) = stop {
            break ending;
        }
    };
    let Body::Ran(report) = &mut result.body else {
        return Ok(result);
    };
    let (findings, unchecked) = ledger.judge(report);
    report.findings.retain(|own| !findings.contains(own));
    report.findings.extend(findings.iter().cloned());
    report.findings.sort_by_key(|finding| finding.severity);
    result.subcommand = Some(SubcommandResult::Repair(Repair {
        ending,
        rounds,
        findings,
        unchecked,
    }));
    Ok(result)
}

/// Starts the fixer, and enters what it changed in `ledger`.
fn fix(
    call: &mut Call,
    result: &CallResult,
    fixer: &Fixer,
    number: u32,
    ledger: &mut Ledger,
) -> Result<Round, InputError> {
    let repos = Vec::from_iter(call.repos.iter().map(|state| Repo {
        name: state.name.clone(),
        root: state.root.clone(),
    }));
    result
        .report()
        .into_iter()
        .for_each(|report| ledger.note_failures(report));
    // A runner obeys its settings whether or not git ignores them.
    let snapshots = repos
        .iter()
        .map(|repo| Snapshot::take(&repo.root, guard::is_config));
    let snapshots = snapshots.collect::<Result<Vec<_>, _>>()?;
    let mut round = Round {
        round: number,
        fixer_failure: fixer.start(call, result, number)?,
        ..Round::default()
    };
    for (repo, snapshot) in repos.iter().zip(snapshots) {
        for change in snapshot.change()?.read()? {
            if !call.options.own_files.holds(&repo.root.join(&change.path)) {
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

impl Fixer<'_> {
    /// Starts it on `result`. Returns why it failed, if it did.
    fn start(
        &self,
        call: &mut Call,
        result: &CallResult,
        round: u32,
    ) -> Result<Option<String>, InputError> {
        let folder = Scratch::new().map_err(|error| files::unwritable(&env::temp_dir(), &error))?;
        let [tasks, json] = ["tasks", "result.json"].map(|name| folder.path().join(name));
        fs::create_dir(&tasks).map_err(|error| files::unwritable(&tasks, &error))?;
        (self.brief)(result, &tasks, &json)?;
        let variables = [
            ("REGRESS_FIX_TASKS", tasks.display().to_string()),
            ("REGRESS_RESULT", json.display().to_string()),
            ("REGRESS_ROUND", round.to_string()),
        ];
        let env = variables
            .map(|(name, value)| (name.to_owned(), value))
            .into();
        let (name, command) = (
            format!("round {round}"),
            ShellCommand::new(self.command, self.dir, env),
        );
        // No repo's settings govern it, and it may well call `regress` for the repo that it works on.
        let suite = Suite::new(
            &name,
            self.dir,
            command,
            &Config::default(),
            &call.options.settings,
        );
        let job = Job {
            measure: Measure::Nothing,
            purpose: Purpose::Fix,
            may_nest: true,
            ..Job::of(suite)
        };
        let failure = match call.run_aside(job) {
            Err(_) => return Ok(Some("interrupted".to_owned())),
            Ok(record) => match record.end {
                End::Exited(0) => return Ok(None),
                End::Exited(code) => format!("exit status {code}: {}", last_words(&record)),
                _ => last_words(&record),
            },
        };
        (call.reporter).note(Note::warning(format!("The fixer failed: {failure}")));
        Ok(Some(failure))
    }
}

fn early_ending(round: &Round) -> Option<LoopEnding> {
    if Interrupts::signal().is_some() {
        Some(LoopEnding::Interrupted)
    } else if round.fixer_failure.is_some() {
        Some(LoopEnding::FixerFailed)
    } else {
        round
            .changed
            .is_empty()
            .then_some(LoopEnding::NothingChanged)
    }
}
