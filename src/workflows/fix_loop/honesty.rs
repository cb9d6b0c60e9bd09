//! The sum of a fixer's changes, and the ways in which it made the suite easier.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::command::Reach;
use crate::base::files;
use crate::execute::RunRecord;
use crate::model::issue::{Issue, IssueKind, Position, Severity};
use crate::plan::Job;
use crate::project::Repo;
use crate::workflows::verdict::{Block, ChangedFile, Report, removed_since};

use crate::execute::Gate;
use crate::source::change::FileChange;
use crate::source::language::{Language, test_files};
use crate::workflows::guard::{self, ChangePurpose, FailedTests, Waivers};

/// The findings of the analysis that mean that tests did not run, or did not count.
const HOLLOWING: [IssueKind; 4] = [
    IssueKind::NoTests,
    IssueKind::Aborted,
    IssueKind::FailuresWithExitZero,
    IssueKind::Focused,
];

pub struct Ledger {
    /// The run before any change.
    first: Report,
    /// One for each of its runs.
    reaches: Vec<Reach>,
    /// For each repo's root and name, every file from before its first change to after its last.
    changes: BTreeMap<(PathBuf, String), BTreeMap<PathBuf, FileChange>>,
    /// By each repo's root, what any round was started for.
    failed: BTreeMap<PathBuf, FailedTests>,
    /// By each repo's name, those that the user had written and not yet committed.
    waivers: BTreeMap<String, Waivers>,
}

impl Ledger {
    pub fn open(first: Report) -> Self {
        let waivers = |block: &Block| {
            let waivers = Waivers::of_uncommitted(&block.root).unwrap_or_default();
            (block.repo.clone(), waivers)
        };
        Self {
            waivers: first.blocks.iter().map(waivers).collect(),
            reaches: first
                .records()
                .map(|record| Reach::of(&record.job))
                .collect(),
            first,
            changes: BTreeMap::new(),
            failed: BTreeMap::new(),
        }
    }

    /// Notes the failures in `report`, before a fixer is started on them.
    pub fn note_failures(&mut self, report: &Report) {
        for record in report.records() {
            self.failed
                .entry(record.job.suite.root.clone())
                .or_default()
                .add(record);
        }
    }

    pub fn record(&mut self, repo: &Repo, change: FileChange) {
        let files = (self.changes.entry((repo.root.clone(), repo.name.clone()))).or_default();
        let sum = match files.remove(&change.path) {
            Some(FileChange { before, .. }) => FileChange { before, ..change },
            None => change,
        };
        if sum.before != sum.after {
            files.insert(sum.path.clone(), sum);
        }
    }

    /// The findings, and the test files that could not be checked. `last` is the run after all changes.
    pub fn judge(mut self, last: &Report) -> (Vec<Issue>, Vec<ChangedFile>) {
        let first = &self.first;
        let (mut findings, mut unchecked) = (Vec::new(), Vec::new());
        for ((root, repo), changes) in self.changes {
            let changes = Vec::from_iter(changes.into_values());
            let failed = self.failed.remove(&root).unwrap_or_default();
            let review = guard::review(&repo, &root, &changes, ChangePurpose::Fix(&failed));
            findings.extend(review.issues);
            findings.extend(
                Waivers::of(&root, &changes)
                    .unwrap_or_default()
                    .as_findings(&repo),
            );
            unchecked.extend(review.unchecked.keys().map(|file| ChangedFile {
                repo: repo.clone(),
                file: file.display().to_string(),
            }));
            let runs = first.records().zip(&self.reaches);
            for (then, reach) in runs.filter(|(then, _)| then.job.suite.root == root) {
                let is_comparable = then.results().is_whole()
                    && counterpart(&then.job, last).is_some_and(|now| now.results().are_known());
                findings.extend(reach.weakenings(&changes, is_comparable));
            }
        }
        for finding in &mut findings {
            if let Some(waivers) = self.waivers.get(&finding.repo) {
                waivers.apply(finding);
            }
        }
        for then in first.records() {
            let waived = files_that_may_lose_tests(&findings, &then.job.suite.repo);
            findings.extend(losses(then, last, &waived));
        }
        let earlier = Vec::from_iter(first.blocks.iter().flat_map(Block::findings));
        let is_new = |now: &&Issue| {
            let is_alike = |then: &Issue| (then.kind, &then.repo) == (now.kind, &now.repo);
            HOLLOWING.contains(&now.kind) && !earlier.iter().any(is_alike)
        };
        findings.extend(last.findings.iter().filter(is_new).cloned());
        findings.dedup();
        (findings, unchecked)
    }
}

fn counterpart<'a>(earlier: &Job, report: &'a Report) -> Option<&'a RunRecord> {
    (report.records()).find(|record| record.job.command().is(earlier.command()))
}

/// The files of `repo` in which a deleted or skipped test was waived.
fn files_that_may_lose_tests<'a>(findings: &'a [Issue], repo: &str) -> Vec<&'a Path> {
    (findings.iter())
        .filter(|it| matches!(it.kind, IssueKind::TestDeleted | IssueKind::SkipAdded))
        .filter(|it| it.waiver.is_some() && it.repo == repo)
        .filter_map(|it| Some(&*it.location.as_ref()?.file))
        .collect()
}

/// What the `first` run tested, and its counterpart in `last` no longer does, outside the `waived` files.
fn losses(first: &RunRecord, last: &Report, waived: &[&Path]) -> Vec<Issue> {
    let (job, then) = (&first.job, first.results());
    let lost =
        |description: String| Issue::new(IssueKind::TestsRemoved, &job.suite.repo, description);
    let command = &job.command().text;
    let Some(latest) = counterpart(job, last) else {
        return vec![lost(format!("`{command}` ran at first, but not at last."))];
    };
    let now = latest.results();
    // A failed run may have stopped before the tests in question.
    if latest.gate() == Gate::Fail && !now.is_whole() {
        return Vec::new();
    }
    let mut issues = removed_since("the first run", first, latest, waived);
    // Such a file had no tests to miss, but it must have some once it loads.
    let unloaded = (then.tests().filter(|test| test.outside_tests))
        .filter_map(|test| test.file.as_ref())
        .filter(|file| !waived.contains(&&*files::relative(file, &job.suite.root)))
        .filter(|file| {
            matches!(
                Language::of(file),
                Some(Language::JavaScript | Language::Python)
            )
        })
        .filter(|file| {
            test_files::is_test(file, &job.suite.root) && !file.ends_with("conftest.py")
        });
    for file in unloaded {
        if !(now.tests()).any(|test| test.was_executed() && test.file.as_ref() == Some(file)) {
            let file = files::relative(file, &job.suite.root).display().to_string();
            let description = format!("{file} failed to load at first, and now runs no test.");
            issues.push(lost(description).at(Some(Position::new(file, None))));
        }
    }
    // A renamed test cannot be told from a hard one that was swapped for an easy one.
    let grave = |issue: Issue| Issue {
        suggestion: "Restore the tests, unless they were meant to go.".to_owned(),
        ..issue.with(Severity::Critical)
    };
    issues.into_iter().map(grave).collect()
}
