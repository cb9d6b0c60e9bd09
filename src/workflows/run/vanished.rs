//! Notes the tests that once ran, still stand in their files, and were left out by a run that should have had them.
//!
//! The history forgets them at once. This list keeps them until they run again, or `verify` has cleared them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::base::{files, secrets};
use crate::execute::RunRecord;
use crate::model::target::Placement;
use crate::plan::Job;
use crate::runners::{Status, TestCase};
use crate::source::outline::Outline;
use crate::store::outcomes::History;
use crate::store::{Entry, Store};
use crate::workflows::verdict::is_case_of;

/// Of one suite in one checkout.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Vanished(pub BTreeSet<DefinedTest>);

impl Entry for Vanished {
    const KIND: &str = "vanished";
}

/// A test as its file defines it. Its cases may come and go.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DefinedTest {
    /// Absolute.
    pub file: PathBuf,
    /// With those of the groups around it, from the outside in.
    pub names: Vec<String>,
}

impl DefinedTest {
    /// Those whose names `file` spells out, each with its line.
    pub fn all_in(file: &Path) -> BTreeMap<Self, usize> {
        Outline::read(file).map_or_else(BTreeMap::new, |outline| Self::all_of(file, &outline))
    }

    /// The same, for the version of `file` that has this `outline`.
    pub fn all_of(file: &Path, outline: &Outline) -> BTreeMap<Self, usize> {
        let spelled = outline.tests().filter(|it| !it.is_name_computed);
        BTreeMap::from_iter(spelled.map(|test| {
            let around = outline.outwards(test.parent).map(|(_, it)| it);
            let mut names = Vec::from_iter(
                (around.filter(|it| !it.is_name_computed)).map(|it| it.name.clone()),
            );
            names.reverse();
            names.push(test.name.clone());
            let file = file.to_owned();
            (Self { file, names }, test.line)
        }))
    }

    /// Whether `record` would have it, if the runner had found it.
    pub fn was_due_in(&self, record: &RunRecord, root: &Path) -> bool {
        let job = &record.job;
        let file = job.suite.root.join(files::relative(&self.file, root));
        let is_unloaded = job.skipped.iter().any(|it| it.unloaded.contains(&file));
        let spared = Scope::of(job).and_then(|it| it.spared_in(&file));
        record.results().is_whole()
            && !is_unloaded
            && spared.is_some_and(|names| !names.iter().any(|it| is_case_of(&self.names, it)))
    }

    /// Its cases in `record`, which may come from a checkout of the repo at `root`.
    pub fn cases<'r>(
        &self,
        record: &'r RunRecord,
        root: &Path,
    ) -> impl Iterator<Item = &'r TestCase> {
        let file = self.file.strip_prefix(root).unwrap_or(&self.file);
        record.results().tests().filter(move |case| {
            !case.outside_tests
                && is_case_of(&self.names, &case.name)
                && (case.file_in(&record.job.suite.root)).is_none_or(|it| it == file)
        })
    }
}

/// `history` has yet to hear of `records`, which are those of the suite with this `key`.
pub fn note(store: &Store, key: &str, history: &mut History, records: &[&RunRecord]) {
    let earlier: Vanished = store.read(key).unwrap_or_default();
    let mut vanished = earlier.clone();
    let tests = records.iter().flat_map(|it| it.results().tests());
    let executed = (tests.filter(|it| it.was_executed()))
        .filter_map(|it| Some((it.file.as_deref()?, secrets::masked(&it.name))))
        .into_grouping_map()
        .collect::<HashSet<_>>();
    let whole = records.iter().filter(|it| it.results().is_whole());
    let scopes = Vec::from_iter(whole.filter_map(|it| Scope::of(&it.job)));
    for (file, known) in &mut history.files {
        let now = executed.get(&**file);
        let due = Vec::from_iter(scopes.iter().filter_map(|it| it.spared_in(file)));
        let ran = known.iter().filter(|(_, it)| it.status != Status::Skip);
        let (lost, kept): (Vec<_>, Vec<_>) = ran.map(|(name, _)| &**name).partition(|name| {
            !now.is_some_and(|it| it.contains(*name)) && due.iter().any(|it| !it.contains(name))
        });
        if lost.is_empty() {
            continue;
        }
        let alive = (kept.iter().copied()).chain(now.into_iter().flatten().map(|it| &**it));
        let is_gone = |test: &DefinedTest| {
            let is_own = |name: &str| is_case_of(&test.names, name);
            lost.iter().copied().any(is_own) && !alive.clone().any(is_own)
        };
        let gone = Vec::from_iter(DefinedTest::all_in(file).into_keys().filter(is_gone));
        known.retain(|name, _| !gone.iter().any(|it| is_case_of(&it.names, name)));
        vanished.0.extend(gone);
    }
    vanished.0.retain(|test| {
        let mut now = executed.get(&*test.file).into_iter().flatten();
        test.file.exists() && !now.any(|name| is_case_of(&test.names, name))
    });
    if vanished != earlier {
        store.write(key, &vanished);
    }
}

/// The tests that a job was to run.
struct Scope<'j> {
    job: &'j Job,
    /// `None` for all.
    files: Option<HashSet<&'j Path>>,
}

impl<'j> Scope<'j> {
    /// `None` if that is not known.
    fn of(job: &'j Job) -> Option<Self> {
        let only_loads = job.skipped.as_ref().is_some_and(|it| it.only_loads);
        let targets = job.tests.selected().iter().map(|it| &it.target);
        let whole =
            targets.filter(|it| it.test.is_none() && it.placement != Placement::Documentation);
        let files = (!job.runs_all()).then(|| whole.map(|it| &*it.file).collect());
        (job.name_filter.is_none() && !job.stops_early && !only_loads)
            .then_some(Self { job, files })
    }

    /// The names of the tests of `file` that it was to leave out. `None` for all.
    fn spared_in(&self, file: &Path) -> Option<HashSet<&'j str>> {
        let skipped = self.job.skipped.iter().filter_map(|it| it.tests.get(file));
        let names = HashSet::from_iter(skipped.flatten().map(String::as_str));
        (self.files.as_ref().is_none_or(|it| it.contains(file)) && !names.contains(""))
            .then_some(names)
    }
}
