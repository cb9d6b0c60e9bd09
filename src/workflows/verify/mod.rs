//! `regress verify`: one verdict on a change.
//!
//! It makes a `--changed` call, and has guard read the `change`. Of the `changed_tests`, `proofs` learns what they do on
//! the base's code, with an `overlay` of today's tests, and `status` says what that proves. `untested` holds the changed
//! lines against those that ran. Where a record spared tests that either needs, `evidence` runs them. `staged` puts the
//! index in the place of the working tree. By `whole_runs`, `hidden` finds tests that were taken out where git does not
//! look, `deselected` those that were in plain sight, and `moved` those that went where no runner looks. `narrowed`
//! finds those that a new command leaves out, and `agent_work` those that an agent has weakened after a block.

mod agent_work;
mod change;
mod changed_tests;
mod deselected;
mod evidence;
mod hidden;
mod moved;
mod narrowed;
mod overlay;
mod proofs;
mod staged;
mod status;
mod untested;
mod whole_runs;

use std::mem;
use std::sync::Arc;

pub use self::agent_work::AgentWork;
use self::change::RepoChange;
use self::evidence::Evidence;
pub use self::staged::Staged;
use self::whole_runs::WholeRuns;
use super::guard::{self, ChangePurpose, Unchecked, Waivers};
use super::run::Call;
use super::verdict::{
    Body, CallResult, ChangedFile, Proof, Report, Stop, SubcommandResult, Verification,
};
use crate::base::git::loose::LooseCommits;
use crate::model::issue::Issue;
use crate::plan::PlanEntry;

/// Which of the questions are asked.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Questions<'a> {
    All,
    /// Only whether anything is broken or weakened.
    Blocking(&'a AgentWork),
}

/// With `staged`, that is judged instead of the working tree.
pub fn run(
    mut call: Call,
    commits: &LooseCommits,
    staged: Option<&Staged>,
    questions: Questions,
) -> Result<CallResult, Stop> {
    if call.options.settings.dry_run {
        return Ok(call.run());
    }
    let changes = RepoChange::all(&call, staged)?;
    let mut verification = Verification {
        changed_files: changes.iter().map(|it| it.files.len()).sum(),
        changes_source: changes.iter().any(|it| it.sources().next().is_some()),
        ..Verification::default()
    };
    let findings = weakenings(&call, &changes, questions, &mut verification)?;
    if let Some(staged) = staged {
        call.staged = staged.stand_ins(&call.repos);
        // The index may differ from the base where the working tree does not.
        for (repo, change) in call.repos.iter_mut().zip(&changes) {
            let files = change.files.iter().map(|it| it.path.clone());
            repo.changed.iter_mut().for_each(|it| it.add(files.clone()));
        }
    }
    if verification.changed_files == 0 {
        // A commit may well change nothing but its message.
        (call.plan.is_vouched_for, call.plan.entries) = (staged.is_some(), Vec::new());
    } else if call.plan.entries.is_empty() {
        call.plan.is_vouched_for = true;
    }
    if questions == Questions::All {
        want_lines(&mut call, &changes);
    }
    // Guard finds removed tests, and heeds waivers. A strict triage would run the whole base to find them again.
    let is_strict = mem::take(&mut call.policy.strict);
    let mut result = call.run();
    if let Body::Ran(report) = &mut result.body {
        report.policy.strict = is_strict;
        report.findings.extend(findings);
        if verification.changed_files > 0 && result.signal.is_none() {
            let moved = moved::unseen(&changes, report);
            let lost =
                WholeRuns::of_each_suite(&call, report, &changes, commits).flat_map(|runs| {
                    let standing = hidden::vanished(&runs).or_else(|| deselected::finding(&runs));
                    [standing, moved::lost(&runs, &moved)]
                });
            let lost = Vec::from_iter(lost.flatten());
            report.findings.extend(lost);
            let recorded = staged.into_iter().flat_map(|it| it.new_snapshots(&changes));
            report.findings.extend(recorded);
        }
        if questions == Questions::All && result.signal.is_none() {
            let evidence = Evidence::gather(&call, report, &changes);
            report
                .findings
                .extend(evidence.overlooked_failures(&changes));
            verification.proofs = proofs::all(&call, &changes, &evidence, commits);
            (changes.iter()).for_each(|it| untested::add(it, &evidence, &mut verification));
        }
        report.findings.sort_by_key(|finding| finding.severity);
    }
    result.subcommand = Some(SubcommandResult::Verification(verification));
    Ok(result)
}

/// For the tests that are new or changed since the base of `call`, which has run and given `report`.
pub fn proofs(call: &Call, report: &Report, commits: &LooseCommits) -> Result<Vec<Proof>, Stop> {
    let mut changes = RepoChange::all(call, None)?;
    (changes.iter_mut()).for_each(|it| it.wanted = Arc::default());
    let evidence = Evidence::gather(call, report, &changes);
    Ok(proofs::all(call, &changes, &evidence, commits))
}

fn weakenings(
    call: &Call,
    changes: &[RepoChange],
    questions: Questions,
    verification: &mut Verification,
) -> Result<Vec<Issue>, Stop> {
    let mut findings = Vec::new();
    let work = match questions {
        Questions::All => &AgentWork::default(),
        Questions::Blocking(work) => work,
    };
    for change @ RepoChange { repo, files, .. } in changes {
        let mut review = guard::review(&repo.name, &repo.root, files, ChangePurpose::Any);
        (review.issues).extend(work.weakened_since_block(change, &review.issues));
        (review.issues).extend(hidden::in_ignored_files(change, work.started));
        review.issues.extend(narrowed::finding(call, change));
        let waivers = Waivers::of(&repo.root, files)?;
        review.issues.iter_mut().for_each(|it| waivers.apply(it));
        for note in waivers.notes(&repo.root, &review.issues) {
            call.reporter.note(note);
        }
        findings.extend(review.issues);
        for (path, why) in review.unchecked {
            // A new file has no test that could have been weakened.
            let is_new = files
                .iter()
                .any(|it| it.path == path && it.before.is_none());
            if !(is_new && why == Unchecked::Language) {
                verification.unchecked.push(ChangedFile {
                    repo: repo.name.clone(),
                    file: path.display().to_string(),
                });
            }
        }
    }
    Ok(findings)
}

fn want_lines(call: &mut Call, changes: &[RepoChange]) {
    for entry in &mut call.plan.entries {
        if let PlanEntry::Job(job) = entry {
            let own = changes.iter().find(|it| it.repo.root == job.suite.root);
            job.lines = own.and_then(|change| change.lines_for(&job.suite));
        }
    }
}
