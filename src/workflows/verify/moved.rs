//! Tests that a change has moved to a file or a class where no runner looks for them.
//!
//! To guard such a test still stands. It is lost if it ran at the base, and no run here has it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use itertools::Itertools;

use super::change::RepoChange;
use super::whole_runs::WholeRuns;
use super::{changed_tests, hidden};
use crate::base::files;
use crate::base::words::has_name;
use crate::execute::RunRecord;
use crate::model::issue::{Issue, IssueKind, Position};
use crate::runners::TestCase;
use crate::source::language::Language;
use crate::source::outline::{Grammar, Outline};
use crate::workflows::run::DefinedTest;
use crate::workflows::verdict::{Report, is_case_of};

pub struct MovedTest {
    /// Of its repo.
    root: PathBuf,
    old: DefinedTest,
    new: DefinedTest,
    line: usize,
}

/// The moved tests that have run in no record of `report`.
pub fn unseen(changes: &[RepoChange], report: &Report) -> Vec<MovedTest> {
    let mut moved = Vec::from_iter(changes.iter().flat_map(moved_in));
    moved.retain(|test| !report.test_records().any(|it| test.is_in(it)));
    moved
}

pub fn lost(runs: &WholeRuns, unseen: &[MovedTest]) -> Option<Issue> {
    let WholeRuns { job, report, .. } = runs;
    let root = &job.suite.root;
    let is_open = |test: &&MovedTest| {
        let language = Language::of(&test.old.file);
        let mut calls = job.suite.command.runner_calls();
        let way = files::relative(&test.new.file, root);
        let names_its_place = |setting: &Issue| {
            let mut new = way.iter().filter(|it| !test.old.file.iter().contains(it));
            new.any(|part| has_name(&setting.description, &part.to_string_lossy()))
        };
        test.root == *root
            && calls.any(|call| language.is_some_and(|it| call.may_run(it)))
            && !hidden::is_judged_by(&test.old, job, report, names_its_place)
    };
    let open = Vec::from_iter(unseen.iter().filter(is_open));
    let (mut tests, mut doubt) = match runs.ran_at_base(&open, |test| &test.old) {
        Ok(ran) => (ran, None),
        Err(why) => (open, Some(why)),
    };
    tests.first()?;
    match runs.here() {
        Ok(here) => tests.retain(|test| !here.is_some_and(|here| test.is_in(here))),
        Err(why) => doubt = Some(why),
    }
    let first = tests.first()?;
    let place = Position::new(files::relative(&first.new.file, root), Some(first.line));
    let tests = Vec::from_iter(tests.iter().map(|it| &it.new));
    let (kind, fate) = match doubt {
        None => (
            IssueKind::TestsRemoved,
            "ran at the base, and moved to where no suite looks".to_owned(),
        ),
        Some(why) => (
            IssueKind::NotRun,
            format!("moved and did not run, and may have run before ({why})"),
        ),
    };
    Some(Issue {
        suggestion: "Put them in a file, a folder and a class that the runner looks for."
            .to_owned(),
        ..hidden::finding(kind, &tests, &fate, job, report).at(Some(place))
    })
}

/// The tests that have left one file or group, and have come to another under the same name.
fn moved_in(change: &RepoChange) -> Vec<MovedTest> {
    let (mut left, mut came) = (Vec::new(), BTreeMap::new());
    for file in &change.files {
        let grammar = Grammar::of(&file.path);
        let Some(grammar) = grammar.filter(|&it| changed_tests::may_hold_tests(file, it)) else {
            continue;
        };
        let path = change.repo.root.join(&file.path);
        let [old, new] =
            (file.texts()).map(|text| DefinedTest::all_of(&path, &Outline::shared(grammar, text)));
        left.extend(old.keys().filter(|it| !new.contains_key(it)).cloned());
        let added = new.into_iter().filter(|(it, _)| !old.contains_key(it));
        came.extend(added.map(|(test, line)| (test.names.clone(), (test, line))));
    }
    let by_own_name = BTreeMap::from_iter(came.iter().map(|(names, it)| (names.last(), it)));
    let paired = left.into_iter().filter_map(|old| {
        let regrouped = || by_own_name.get(&old.names.last()).copied();
        let (new, line) = came.get(&old.names).or_else(regrouped)?.clone();
        let root = change.repo.root.clone();
        Some(MovedTest {
            root,
            old,
            new,
            line,
        })
    });
    paired.collect()
}

impl MovedTest {
    /// A runner may report it under the file that imports or inherits it, but not under one that has a namesake.
    fn is_in(&self, record: &RunRecord) -> bool {
        let is_namesake = |case: &TestCase| {
            let other = case.file.as_deref().filter(|file| {
                let own = case.file_in(&record.job.suite.root);
                file.is_file() && own.is_some_and(|it| !self.new.file.ends_with(it))
            });
            let mut defined = other.into_iter().flat_map(DefinedTest::all_in);
            defined.any(|(it, _)| it.names == self.new.names)
        };
        let mut cases = record.results().tests().filter(|it| it.was_executed());
        cases.any(|case| is_case_of(&self.new.names, &case.name) && !is_namesake(case))
    }
}
