//! Which parts of triage a call's options ask for.

use super::{Execute, Retries, Triage};
use crate::execute::checkout::Announce;
use crate::source::{Base, RepoState, Revision};
use crate::workflows::verdict::{Analysis, Baseline, Block, Gate, Report, RunAnalysis, settled};

pub struct Inquiry<'a> {
    pub announce: Announce,
    /// As they were before the call.
    pub repos: &'a [RepoState],
    pub baseline: Option<&'a Baseline>,
    /// The items under Known regressions.
    pub known: &'a [String],
    /// `--retry`.
    pub retries: Option<usize>,
    pub has_base: bool,
    /// `--checks`.
    pub runs_checks: bool,
    pub strict: bool,
    /// `--fail-on regression`.
    pub excuses_explained: bool,
}

impl Inquiry<'_> {
    /// Adds verdicts to `analysis`, and the tests that the base had and `report` lacks.
    pub fn pursue(&self, report: &Report, analysis: &mut Analysis, execute: Execute) {
        let unless_given = |is_due: bool| self.retries.unwrap_or(is_due.into());
        let retries = Retries {
            end_to_end: unless_given(self.has_base || self.runs_checks),
            others: unless_given(self.has_base),
        };
        let known = self.known_in(report);
        let mut triage = Triage::new(retries, self.repos, self.baseline, &known, execute);
        triage.announce = self.announce.clone();
        let wants_verdicts = self.has_base
            || self.baseline.is_some()
            || retries.others > 0
            || !known.is_empty()
            || self.excuses_explained;
        if wants_verdicts {
            triage.judge(report, analysis);
        } else if retries.end_to_end > 0 {
            triage.mark_flaky(report, analysis);
        }
        if self.strict && self.has_base {
            let (baseline, gaps) = triage.base_as_baseline(report);
            analysis.hold_against(&baseline, &gaps, report);
        }
    }

    /// The Known regressions, each tied to the longest name in `report` that it can mean.
    fn known_in(&self, report: &Report) -> Vec<String> {
        let tests = || {
            report
                .blocks
                .iter()
                .flat_map(|block| block.results().tests())
        };
        let names = || tests().map(|test| &*test.name);
        self.known
            .iter()
            .map(|item| settled(item, names()))
            .collect()
    }
}

/// Gives verdicts to the failures of a shard that gave none. Nothing can be run here, so whatever needs a further run stays unexplained.
pub fn judge_saved(report: &Report, analysis: &mut Analysis, baseline: Option<&Baseline>) {
    let mut runs = report.blocks.iter().zip(&analysis.runs);
    if runs.any(|(block, run)| block.gate() == Gate::Fail && run.explanation.is_some()) {
        return;
    }
    let state = |revision: &Revision| {
        let is_its = |(_, run): &(&Block, &RunAnalysis)| run.repo == revision.repo;
        let block = report.blocks.iter().zip(&analysis.runs).find(is_its);
        RepoState {
            name: revision.repo.clone(),
            root: block
                .map(|(block, _)| block.root().to_owned())
                .unwrap_or_default(),
            branch: revision.branch.clone(),
            head: revision.head.clone(),
            fingerprint: revision.worktree_fingerprint.clone(),
            contents: revision.contents.clone(),
            base: Base::NotAsked,
            changed: None,
        }
    };
    let repos: Vec<RepoState> = analysis.repos.iter().map(state).collect();
    Triage::new(Retries::default(), &repos, baseline, &[], &|_| None).judge(report, analysis);
}
