//! Tests that a change keeps from running although they still stand, as with a marker that the settings leave out.
//!
//! There are too many ways for guard to know them all, so the effect counts. This needs no earlier run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::regex;

use super::change::RepoChange;
use super::whole_runs::WholeRuns;
use super::{changed_tests, hidden};
use crate::base::files;
use crate::base::git::listing;
use crate::model::issue::{Issue, IssueKind, Position};
use crate::source::change::FileChange;
use crate::source::language::{Language, test_files};
use crate::source::outline::{Grammar, Outline};
use crate::workflows::guard;
use crate::workflows::run::DefinedTest;

pub fn finding(runs: &WholeRuns) -> Option<Issue> {
    let WholeRuns { job, report, .. } = runs;
    let root = &job.suite.root;
    let change = runs.changes.iter().find(|it| it.repo.root == *root)?;
    let has_new_settings = change.files.iter().any(may_choose_tests);
    let mut standing = in_edited_files(change);
    if has_new_settings {
        standing.extend(in_other_files(change));
    }
    let is_missing = |test: &&DefinedTest| {
        let language = Language::of(&test.file);
        let mut calls = job.suite.command.runner_calls();
        let mut records = report.test_records();
        let cases = Vec::from_iter(report.test_records().flat_map(|it| test.cases(it, root)));
        // One that was skipped before would cost a run of the base at each edit of its file.
        let is_newly_skipped = || {
            let is_edited = change.tests.iter().any(|it| it.names == test.names);
            (is_edited || has_new_settings) && !cases.iter().any(|it| it.was_executed())
        };
        calls.any(|call| language.is_some_and(|it| call.may_run(it)))
            && (cases.is_empty() || is_newly_skipped())
            && records.any(|it| it.job.suite.is(&job.suite) && test.was_due_in(it, root))
            && !hidden::is_judged(test, job, report)
    };
    let missing = Vec::from_iter(standing.keys().filter(is_missing));
    // If the base cannot run, nothing shows that they ever did.
    let lost = hidden::compare(runs, &missing).ok()?;
    let first = *lost.first()?;
    let place = Position::new(files::relative(&first.file, root), Some(standing[first]));
    let finding = hidden::finding(IssueKind::TestsRemoved, &lost, hidden::LOST, job, report);
    Some(Issue {
        suggestion: "Undo what keeps them from running.".to_owned(),
        ..finding.at(Some(place))
    })
}

/// Whether `file` holds settings or commands, and its change speaks of tests.
fn may_choose_tests(file: &FileChange) -> bool {
    let sign = regex!("(?i)test|spec|jest|mocha|addopts|python_|ignore|[ei][xn]clude|member");
    let [old, new] = file.texts().map(|text| BTreeSet::from_iter(text.lines()));
    guard::is_config(&file.path)
        && !files::is_hidden(file.path.parent().unwrap_or(Path::new("")))
        && (sign.is_match(&files::name_of(&file.path))
            || old.symmetric_difference(&new).any(|it| sign.is_match(it)))
}

/// The tests that both versions of a changed file have, each with its line.
fn in_edited_files(change: &RepoChange) -> BTreeMap<DefinedTest, usize> {
    let kept = change.files.iter().filter_map(|file| {
        let grammar = Grammar::of(&file.path);
        let grammar = grammar.filter(|&it| changed_tests::may_hold_tests(file, it))?;
        let path = change.repo.root.join(&file.path);
        let [old, mut new] =
            (file.texts()).map(|text| DefinedTest::all_of(&path, &Outline::shared(grammar, text)));
        new.retain(|test, _| old.contains_key(test));
        Some(new)
    });
    kept.flatten().collect()
}

fn in_other_files(change: &RepoChange) -> impl Iterator<Item = (DefinedTest, usize)> {
    let root = &change.repo.root;
    let mut paths = listing::tracked(root, &[]).unwrap_or_default();
    paths.retain(|path| test_files::is_test(&root.join(path), root));
    paths.retain(|path| change.files.iter().all(|it| it.path != *path));
    (paths.into_iter()).flat_map(|path| DefinedTest::all_in(&root.join(path)))
}
