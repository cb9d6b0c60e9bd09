//! When the fixer is started, and when the loop ends.

use std::path::Path;

use super::honesty::Ledger;
use super::{ChangedFile, Ending, Repair, Round};
use crate::base::error::InputError;
use crate::base::platform::Interrupts;
use crate::project::Repo;
use crate::source::change::Snapshot;
use crate::workflows::verdict::{Analysis, Report};

/// The suite and the fixer that the rounds alternate between.
pub trait Workshop {
    /// Whether the latest run has a failure that nothing excuses.
    fn needs_fixing(&self) -> bool;

    /// Starts the fixer on the latest run. Returns why it failed, if it did.
    fn start_fixer(&mut self, round: u32) -> Result<Option<String>, InputError>;

    fn run_again(&mut self) -> Report;

    /// Of the latest run.
    fn analysis(&mut self) -> &mut Analysis;

    /// The repos that the runs can depend on.
    fn repos(&self) -> Vec<Repo>;

    /// Whether the call itself writes this file.
    fn is_own(&self, file: &Path) -> bool;
}

/// Goes on from the first run's `report`, for at most `most` rounds. The findings also join the analysis.
pub fn drive(
    workshop: &mut impl Workshop,
    mut report: Report,
    most: u32,
) -> Result<Repair, InputError> {
    let (mut rounds, mut ledger) = (Vec::new(), Ledger::open(report.clone()));
    let mut numbers = 1..=most;
    let ending = loop {
        if Interrupts::signal().is_some() {
            break Ending::Interrupted;
        } else if !workshop.needs_fixing() {
            break Ending::NothingToFix;
        }
        let Some(number) = numbers.next() else {
            break Ending::RoundsUsedUp;
        };
        let mut round = fix(workshop, number, &mut ledger)?;
        let stop = early_ending(&round);
        if stop.is_none() {
            let after = workshop.run_again();
            round.compare(&report, &after);
            report = after;
        }
        rounds.push(round);
        if let Some(ending) = stop {
            break ending;
        }
    };
    let analysis = workshop.analysis();
    let (findings, unchecked) = ledger.judge(&report, analysis);
    analysis.findings.retain(|own| !findings.contains(own));
    analysis.findings.extend(findings.iter().cloned());
    analysis.findings.sort_by_key(|finding| finding.severity);
    Ok(Repair {
        ending,
        rounds,
        findings,
        unchecked,
    })
}

/// Starts the fixer, and enters what it changed in `ledger`.
fn fix(
    workshop: &mut impl Workshop,
    number: u32,
    ledger: &mut Ledger,
) -> Result<Round, InputError> {
    let repos = workshop.repos();
    let snapshots = repos.iter().map(|repo| Snapshot::take(&repo.root));
    let snapshots = snapshots.collect::<Result<Vec<_>, _>>()?;
    let mut round = Round {
        round: number,
        fixer_failure: workshop.start_fixer(number)?,
        ..Round::default()
    };
    for (repo, snapshot) in repos.iter().zip(snapshots) {
        for change in snapshot.change()?.read()? {
            if !workshop.is_own(&repo.root.join(&change.path)) {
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

fn early_ending(round: &Round) -> Option<Ending> {
    if Interrupts::signal().is_some() {
        Some(Ending::Interrupted)
    } else if round.fixer_failure.is_some() {
        Some(Ending::FixerFailed)
    } else {
        round.changed.is_empty().then_some(Ending::NothingChanged)
    }
}
