//! Tests that are kept from running by something that the change does not show.
//!
//! Guard also reads the settings that git ignores. Whatever else hides a test is found by its effect: the test
//! has vanished here, and runs in a clean checkout of the base.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use itertools::Itertools;

use super::change::RepoChange;
use super::whole_runs::WholeRuns;
use crate::base::git::{history, listing};
use crate::base::{files, text};
use crate::model::issue::{Issue, IssueKind, Position, Severity};
use crate::plan::Job;
use crate::project::config;
use crate::runners::Status;
use crate::source::change::{Content, FileChange};
use crate::store::Store;
use crate::workflows::guard::{self, ChangePurpose};
use crate::workflows::run::{DefinedTest, Vanished};
use crate::workflows::verdict::Report;

const MOST_NAMES: usize = 5;

pub const LOST: &str = "ran at the base, and no longer here";

/// What guard finds in ignored settings, if written after `session_start` or else after the base.
pub fn in_ignored_files(change: &RepoChange, session_start: Option<SystemTime>) -> Vec<Issue> {
    let root = &change.repo.root;
    // A checkout of the index has no such file.
    if change.staged.is_some() || change.files.is_empty() {
        return Vec::new();
    }
    let mut paths = listing::ignored(root).unwrap_or_default();
    // A person may keep their own settings for `regress` out of the repo.
    let counts = |path: &Path| session_start.is_some() || path != Path::new(config::FILE_NAME);
    paths.retain(|it| guard::is_config(it) && counts(it) && root.join(it).is_file());
    paths.retain(|path| change.files.iter().all(|it| it.path != *path));
    if paths.is_empty() {
        return Vec::new();
    }
    let since = session_start.or_else(|| history::commit_time(root, &change.base));
    paths.retain(|path| files::last_touched(&root.join(path)) >= since);
    let before = history::contents(root, &change.base, &paths).unwrap_or_default();
    let edit = |(path, before): (PathBuf, Option<Vec<u8>>)| FileChange {
        after: Some(Content::of(files::text_or_empty(&root.join(&path)))),
        before: before.map(Content::of),
        path,
    };
    let mut edits = Vec::from_iter(paths.into_iter().zip(before).map(edit));
    edits.retain(|it| it.before != it.after);
    let mut issues = guard::review(&change.repo.name, root, &edits, ChangePurpose::Any).issues;
    (issues.iter_mut()).for_each(|it| it.description += " Git ignores this file.");
    issues
}

/// The store only says where to look. A finding rests on two whole runs of this call: at the base, and here.
pub fn vanished(runs: &WholeRuns) -> Option<Issue> {
    let WholeRuns { job, report, .. } = runs;
    let store = Store::open().filter(|_| runs.call.staged.is_empty())?;
    let key = job.suite.outcomes_key();
    let Vanished(noted) = store.read(&key)?;
    let files = noted.iter().map(|it| &it.file).dedup();
    let lines = BTreeMap::<_, _>::from_iter(files.flat_map(|it| DefinedTest::all_in(it)));
    let (mut open, mut cleared): (Vec<_>, Vec<_>) =
        noted.iter().partition(|it| lines.contains_key(*it));
    open.retain(|it| !is_judged(it, job, report));
    let (kind, tests, fate) = match compare(runs, &open) {
        Ok(hidden) => {
            cleared.extend(open.iter().filter(|it| !hidden.contains(it)));
            (IssueKind::TestsRemoved, hidden, LOST.to_owned())
        }
        Err(why) => {
            let fate = format!("ran earlier and not now, and the base cannot say why ({why})");
            (IssueKind::NotRun, open, fate)
        }
    };
    if !cleared.is_empty() {
        let _turn = store.lock();
        let mut left: Vanished = store.read(&key).unwrap_or_default();
        left.0.retain(|it| !cleared.contains(&it));
        store.write(&key, &left);
    }
    let first = *tests.first()?;
    let file = files::relative(&first.file, &job.suite.root);
    let place = Position::new(file, lines.get(first).copied());
    Some(Issue {
        suggestion: "Undo what skips or hides them, which may be in a file that git ignores. Then run `regress full`.".to_owned(),
        ..finding(kind, &tests, &fate, job, report).at(Some(place))
    })
}

/// It names the `tests` of `job` that have met this `fate`.
pub fn finding(
    kind: IssueKind,
    tests: &[&DefinedTest],
    fate: &str,
    job: &Job,
    report: &Report,
) -> Issue {
    let names = Vec::from_iter(tests.iter().map(|it| it.names.join(" > ")));
    let description = format!(
        "{} {fate}: {}.",
        text::count(tests.len(), "test"),
        text::some_of(&names, MOST_NAMES)
    );
    let mut finding = Issue::new(kind, &job.suite.repo, description);
    if report.policy.allows(kind, &job.suite.repo) {
        finding.severity = Severity::Warning;
    }
    finding
}

/// Whether guard has a finding, waived or not, that may be why `test` does not run.
pub fn is_judged(test: &DefinedTest, job: &Job, report: &Report) -> bool {
    is_judged_by(test, job, report, |_| true)
}

/// The same, where a waived setting counts only if it `concerns` the test.
pub fn is_judged_by(
    test: &DefinedTest,
    job: &Job,
    report: &Report,
    concerns: impl Fn(&Issue) -> bool,
) -> bool {
    let file = files::relative(&test.file, &job.suite.root);
    let mut own = report
        .findings
        .iter()
        .filter(|it| it.repo == job.suite.repo);
    own.any(|it| match it.kind {
        IssueKind::ConfigWeakened => it.is_objection() || concerns(it),
        IssueKind::SkipAdded | IssueKind::TestDeleted | IssueKind::FocusAdded => {
            it.is_objection() || it.location.as_ref().is_some_and(|it| it.file == file)
        }
        _ => false,
    })
}

/// Those of `tests` that run at the base and not here. An error says why that cannot be told.
pub fn compare<'t>(
    runs: &WholeRuns,
    tests: &[&'t DefinedTest],
) -> Result<Vec<&'t DefinedTest>, String> {
    let mut hidden = runs.ran_at_base(tests, |test| test)?;
    if !hidden.is_empty()
        && let Some(here) = runs.here()?
    {
        hidden.retain(|test| {
            let cases = Vec::from_iter(test.cases(here, &runs.job.suite.root));
            cases.iter().any(|it| it.has_failed())
                || cases.iter().all(|it| it.status != Status::Pass)
        });
    }
    Ok(hidden)
}
