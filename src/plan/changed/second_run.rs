//! What a partial run shows that its plan could not know, so that it must be repeated with more.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use derive_more::Display;
use itertools::Itertools;
use regex::regex;

use crate::base::words::lists;
use crate::base::{files, secrets};
use crate::plan::Job;
use crate::runners::uses::{Skipped, UseScope};
use crate::runners::{Results, TestCase};
use crate::select::changed::{self, Reached};
use crate::select::test_set::TestSet;
use crate::source::language::test_files;
use crate::store::uses::{
    Access, RecordedTest, Standing, Usage, Use, UseRecord, is_read_by_runtimes,
};

const MOST_NAMES: usize = 3;
/// The hook's names for the values that no test need name to meet them: FastAPI's overrides, and the working folder.
const AMBIENT: &str = "dependency_overrides os.getcwd()";

/// It follows "because".
#[derive(Display)]
pub enum WhyAgain {
    #[display("a test now leaves `{_0}` changed, which tests that were left out may read")]
    Values(String),
    #[display(
        "a test now uses a database, a folder or a library's object, which it may share with the others of its file"
    )]
    Store,
    #[display("a file did not load, and may do so after the files that were left out")]
    Loading,
    #[display(
        "a test failed inside a library, which may lack what the files that were left out register"
    )]
    Registry,
    #[display("a library now imports {}, which may change what any test does", _0.display())]
    Imported(PathBuf),
}

impl Job {
    /// The job that must take the place of this one, which has given `results`.
    pub fn second_run(&self, results: &Results) -> Option<(Self, WhyAgain)> {
        let (basis, skipped) = (self.basis.as_ref()?, self.skipped.as_ref()?);
        let (skipped, why) = basis.with_record(|record| {
            record.usage.as_ref().filter(|it| it.shares_state)?;
            let (more, why) = further(record, &basis.root, skipped, results)?;
            Some((
                take_in(record.usage.as_mut()?, &basis.root, skipped, &more)?,
                why,
            ))
        })?;
        let job = match skipped.is_in_command {
            true => Self {
                tests: TestSet::All,
                narrowed: None,
                skipped: None,
                ..self.clone()
            },
            false => Self {
                skipped: Some(Arc::new(skipped)),
                ..self.clone()
            },
        };
        Some((job, why))
    }
}

fn further(
    record: &UseRecord,
    root: &Path,
    skipped: &Skipped,
    results: &Results,
) -> Option<(Reached, WhyAgain)> {
    let usage = record.usage.as_ref()?;
    if let Some(module) = newly_imported(usage, root, results) {
        return Some((Reached::everything(usage), WhyAgain::Imported(module)));
    }
    let recorded = usage.test_files.iter().flat_map(|it| &it.tests);
    let failed_before = recorded.filter(|it| it.standing == Standing::Failed);
    let failed_before = BTreeSet::from_iter(failed_before.map(|it| it.name.as_str()));
    let why_to_load = |test: &TestCase| match test.outside_tests {
        true => Some(WhyAgain::Loading),
        false if failed_before.contains(test.name.as_str()) => None,
        false => ends_in_a_library(&test.trace).then_some(WhyAgain::Registry),
    };
    let mut failed = results.tests().filter(|it| it.has_failed());
    if let Some(why) = failed
        .find_map(why_to_load)
        .filter(|_| !skipped.unloaded.is_empty())
    {
        let more = Reached {
            loads_all: true,
            ..Reached::default()
        };
        return Some((more, why));
    }
    let (mut values, mut test_files) = (BTreeSet::new(), Vec::new());
    let processes = results.uses.iter().flat_map(|it| &it.processes);
    for scope in processes.flat_map(|it| &it.scopes) {
        let file = scope.file.as_ref().filter(|_| !scope.left.is_empty());
        let Some(file) = file.map(|it| files::relative(&files::real_path(it), root)) else {
            continue;
        };
        for name in newly_left(scope, &file, usage) {
            // What cannot be compared ties only the tests of one file.
            match name.is_empty() {
                true => test_files.push(file.clone()),
                false => _ = values.insert(name),
            }
        }
    }
    let reaches_all = |name: &&str| lists(AMBIENT, name) || is_read_by_runtimes(name);
    let readers = || match values.iter().any(reaches_all) {
        true => Reached::everything(usage),
        false => changed::readers(usage, &record.files, &values, &test_files),
    };
    let why = match values.is_empty() {
        true => WhyAgain::Store,
        false => WhyAgain::Values(values.iter().take(MOST_NAMES).join("`, `")),
    };
    (values.len() + test_files.len() > 0).then(|| (readers(), why))
}

/// A module that a library has found by its name, as Django finds `apps.py`, and that nothing loaded before.
fn newly_imported(usage: &Usage, root: &Path, results: &Results) -> Option<PathBuf> {
    let processes = results.uses.iter().flat_map(|it| &it.processes);
    let modules = processes.flat_map(|it| {
        it.inspected
            .iter()
            .filter(|file| !it.test_files.contains(file))
    });
    let top = files::real_path(root);
    let mut own =
        modules.filter_map(|it| Some(files::real_path(it).strip_prefix(&top).ok()?.to_owned()));
    own.find(|it| {
        !usage.shared.has(Use::path(Access::Loaded, it))
            && usage.file_index(it).is_none()
            && !test_files::is_test(it, Path::new(""))
            && root.join(it).metadata().is_ok_and(|it| it.len() > 0)
    })
}

/// Whether the last frame of a Python `trace` is that of an installed package.
fn ends_in_a_library(trace: &str) -> bool {
    let mut frames = trace
        .lines()
        .filter(|it| regex!(r#"\.py(:|", line )\d"#).is_match(it));
    frames
        .next_back()
        .is_some_and(|it| it.contains("-packages/"))
}

/// The values that a test of `file` has left changed, and did not when it was recorded.
fn newly_left<'s>(
    scope: &'s UseScope,
    file: &Path,
    usage: &Usage,
) -> impl Iterator<Item = &'s str> {
    let name = secrets::masked(scope.name.as_deref().unwrap_or_default());
    let tests = usage.file_index(file).map(|at| &usage.test_files[at].tests);
    let recorded = tests.into_iter().flatten().find(|it| it.name == name);
    let is_known = move |value: &String| {
        recorded.is_some_and(|RecordedTest { values, .. }| {
            // It may only have done what an earlier test does for it in a full run.
            values.has(Use::left(value))
                || (values.has(Use::found(value)) && !scope.found.contains(value))
        })
    };
    let left = scope.left.iter().filter(move |it| !is_known(it));
    left.map(String::as_str)
}

/// `skipped` less the tests and files of `more`, which become due. `None` if that takes nothing out.
fn take_in(usage: &mut Usage, root: &Path, skipped: &Skipped, more: &Reached) -> Option<Skipped> {
    let (mut left, mut is_wider) = (skipped.clone(), false);
    let mut unloaded = BTreeSet::from_iter(left.unloaded.drain(..));
    for (index, file) in usage.test_files.iter_mut().enumerate() {
        let path = root.join(&file.path);
        let wanted = more.tests.range((index, 0)..(index + 1, 0));
        let wanted = Vec::from_iter(wanted.map(|((_, test), _)| *test));
        if (more.loads_all || !wanted.is_empty()) && unloaded.remove(&path) {
            let names = file.tests.iter().map(|it| it.name.clone());
            left.tests.insert(path.clone(), names.collect());
            is_wider |= more.tests.is_empty();
        }
        for test in wanted {
            let test = &mut file.tests[test];
            let names = left.tests.get_mut(&path);
            if let Some(names) = names.filter(|it| it.contains(&test.name)) {
                names.retain(|name| *name != test.name);
                (test.standing, is_wider) = (Standing::Due, true);
            }
        }
    }
    left.unloaded.extend(unloaded);
    is_wider.then_some(left)
}
